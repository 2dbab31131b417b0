"""eth-keys recovers the signer's address from a recoverable signature."""

import subprocess

from eth_keys import keys


def eccctl(arguments: str) -> str:
    return subprocess.check_output(["eccctl", *arguments.split()], text=True).strip()


owner = keys.PrivateKey(bytes(range(1, 33)))
subprocess.run(
    ["eccctl", "keys", "import", "wallet", "-", "-a", "ecdsa-secp256k1"],
    input=owner.to_hex().encode(),
    check=True,
)
recovery_bytes = set()
for message in "abcdefgh":
    signed = eccctl(
        f"sign --key wallet --hash keccak-256 --format recoverable -m {message}"
    )
    signature = keys.Signature(bytes.fromhex(signed))
    signer = signature.recover_public_key_from_msg(message.encode())
    assert signer.to_address() == owner.public_key.to_address()
    assert signature == owner.sign_msg(message.encode())
    recovery_bytes.add(signature.v)
assert recovery_bytes == {0, 1}
