"""The side of Python's `cryptography`. Lines in and out are hexadecimal fields."""

import sys

from cryptography.hazmat.primitives.asymmetric import mlkem

for line in sys.stdin:
    kem_id, seed, ciphertext = map(bytes.fromhex, line.split())
    key: mlkem.MLKEM768PrivateKey | mlkem.MLKEM1024PrivateKey
    if kem_id == b"\x00\x41":
        key = mlkem.MLKEM768PrivateKey.from_seed_bytes(seed)
    else:
        key = mlkem.MLKEM1024PrivateKey.from_seed_bytes(seed)
    public_key = key.public_key()
    new_secret, new_ciphertext = public_key.encapsulate()
    fields = [public_key.public_bytes_raw(), key.decapsulate(ciphertext)]
    print(*(field.hex() for field in [*fields, new_ciphertext, new_secret]))
