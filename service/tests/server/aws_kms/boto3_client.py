"""Drives every operation with boto3, and checks the results with `cryptography`."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import boto3
from botocore import xform_name
from botocore.config import Config
from botocore.exceptions import ClientError
from Crypto.Hash import SHA512
from Crypto.PublicKey import ECC
from Crypto.Signature import eddsa
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    load_der_public_key,
)

# The server's checks are under test, so the client's are off.
kms = boto3.client("kms", config=Config(parameter_validation=False))
MODEL = kms.meta.service_model
MESSAGE = bytes(range(256)) * 16
K1_ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
made, served = [], set()


def note_success(http_response: Any, model: Any, **_: object) -> None:
    if http_response.status_code == 200:
        served.add(model.name)


kms.meta.events.register("after-call.kms", note_success)


def raises(exception: str, call: Callable[..., object], **fields: object) -> str:
    try:
        call(**fields)
    except ClientError as error:
        assert error.response["Error"]["Code"] == f"{exception}Exception", (
            error,
            fields,
        )
        assert error.response["ResponseMetadata"]["RequestId"]
        return error.response["Error"]["Message"]
    raise AssertionError(f"{call.__name__} took {fields}")


def create(
    spec: str, usage: str = "SIGN_VERIFY", **more: object
) -> tuple[dict[str, Any], bytes]:
    facts = kms.create_key(KeySpec=spec, KeyUsage=usage, **more)["KeyMetadata"]
    assert (facts["KeySpec"], facts["KeyUsage"], facts["Enabled"]) == (
        spec,
        usage,
        True,
    )
    assert kms.describe_key(KeyId=facts["Arn"])["KeyMetadata"] == facts
    public = kms.get_public_key(KeyId=facts["KeyId"])
    assert (public["KeyId"], public["KeySpec"]) == (facts["Arn"], spec)
    made.append(facts["KeyId"])
    return facts, public["PublicKey"]


def sign(facts: dict[str, Any], algorithm: str, message: bytes, kind: str) -> bytes:
    fields = {
        "KeyId": facts["KeyId"],
        "SigningAlgorithm": algorithm,
        "MessageType": kind,
    }
    signed = kms.sign(Message=message, **fields)
    assert (signed["KeyId"], signed["SigningAlgorithm"]) == (facts["Arn"], algorithm)
    signature = signed["Signature"]
    assert kms.verify(Message=message, Signature=signature, **fields)["SignatureValid"]
    raises(
        "KMSInvalidSignature",
        kms.verify,
        Message=message[::-1],
        Signature=signature,
        **fields,
    )
    raises(
        "KMSInvalidSignature", kms.verify, Message=message, Signature=b"short", **fields
    )
    raises("Validation", kms.sign, Message=message + b"+", **fields)
    return signature


def ecdsa() -> None:
    for spec, bits in [
        ("ECC_NIST_P256", 256),
        ("ECC_NIST_P384", 384),
        ("ECC_NIST_P521", 512),
        ("ECC_SECG_P256K1", 256),
    ]:
        facts, der = create(spec)
        (algorithm,) = facts["SigningAlgorithms"]
        assert algorithm == f"ECDSA_SHA_{bits}"
        digest = hashlib.new(f"sha{bits}", MESSAGE).digest()
        for message, kind in [(MESSAGE, "RAW"), (digest, "DIGEST")]:
            signature = sign(facts, algorithm, message, kind)
            scheme = ec.ECDSA(getattr(hashes, f"SHA{bits}")())
            load_der_public_key(der).verify(signature, MESSAGE, scheme)
    # KMS's own secp256k1 signatures may have either s.
    fields = {"KeyId": facts["KeyId"], "Message": MESSAGE}
    r, s = utils.decode_dss_signature(signature)
    twin = utils.encode_dss_signature(r, K1_ORDER - s)
    kms.verify(Signature=twin, SigningAlgorithm=algorithm, **fields)
    for wrong in ["ECDSA_SHA_384", "RSASSA_PSS_SHA_256"]:
        raises("InvalidKeyUsage", kms.sign, SigningAlgorithm=wrong, **fields)
    fields["SigningAlgorithm"] = algorithm
    raises("DryRunOperation", kms.sign, DryRun=True, **fields)
    raises("InvalidGrantToken", kms.sign, GrantTokens=["grant"], **fields)
    kms.sign(DryRun=False, GrantTokens=[], **fields)


def ed25519() -> None:
    facts, der = create("ECC_NIST_EDWARDS25519")
    pure, prehashed = facts["SigningAlgorithms"]
    load_der_public_key(der).verify(sign(facts, pure, MESSAGE, "RAW"), MESSAGE)
    digest = hashlib.sha512(MESSAGE).digest()
    verifier = eddsa.new(ECC.import_key(der), "rfc8032")
    verifier.verify(SHA512.new(MESSAGE), sign(facts, prehashed, MESSAGE, "RAW"))
    verifier.verify(SHA512.new(MESSAGE), sign(facts, prehashed, digest, "PRE_HASH"))
    verifier.verify(SHA512.new(digest), sign(facts, prehashed, digest, "DIGEST"))
    for kind in ["DIGEST", "PRE_HASH", "EXTERNAL_MU"]:
        fields = {
            "KeyId": facts["KeyId"],
            "SigningAlgorithm": pure,
            "MessageType": kind,
        }
        raises("Validation", kms.sign, Message=digest, **fields)


def ml_dsa() -> None:
    for spec in ["ML_DSA_44", "ML_DSA_65", "ML_DSA_87"]:
        facts, der = create(spec)
        public = load_der_public_key(der)
        key_hash = hashlib.shake_256(public.public_bytes_raw()).digest(64)
        mu = hashlib.shake_256(key_hash + b"\0\0" + MESSAGE).digest(64)
        for message, kind in [(MESSAGE, "RAW"), (mu, "EXTERNAL_MU")]:
            public.verify(sign(facts, "ML_DSA_SHAKE_256", message, kind), MESSAGE)


def ecdh() -> None:
    def spki(
        key: ec.EllipticCurvePrivateKey, encoding: Encoding = Encoding.DER
    ) -> bytes:
        return key.public_key().public_bytes(
            encoding, PublicFormat.SubjectPublicKeyInfo
        )

    for bits in [256, 384, 521]:
        facts, der = create(f"ECC_NIST_P{bits}", "KEY_AGREEMENT")
        public = load_der_public_key(der)
        own = ec.generate_private_key(public.curve)
        fields = {"KeyId": facts["KeyId"], "KeyAgreementAlgorithm": "ECDH"}
        derived = kms.derive_shared_secret(PublicKey=spki(own), **fields)
        assert derived["SharedSecret"] == own.exchange(ec.ECDH(), public)
        off_curve = spki(own)[:-1] + bytes([spki(own)[-1] ^ 1])
        other_curve = spki(ec.generate_private_key(ec.SECP256K1()))
        for bad in [off_curve, other_curve, spki(own, Encoding.PEM)]:
            raises("Validation", kms.derive_shared_secret, PublicKey=bad, **fields)
    recipient = {"AttestationDocument": b"document"}
    fields.update(PublicKey=spki(own), Recipient=recipient)
    raises("UnsupportedOperation", kms.derive_shared_secret, **fields)
    signing = {"Message": b"hi", "SigningAlgorithm": "ECDSA_SHA_512"}
    raises("InvalidKeyUsage", kms.sign, KeyId=facts["KeyId"], **signing)


def ml_kem() -> None:
    for size in [512, 768, 1024]:
        facts, der = create(f"ML_KEM_{size}", "ENCAPSULATE_DECAPSULATE")
        fields = {"KeyId": facts["KeyId"], "EncapsulationAlgorithm": "ML_KEM"}
        sent = kms.encapsulate(**fields)
        pairs = [(sent["SharedSecret"], sent["SharedSecretCiphertextBlob"])]
        if size != 512:  # `cryptography` lacks it
            pairs.append(load_der_public_key(der).encapsulate())
        for secret, blob in pairs:
            received = kms.decapsulate(SharedSecretCiphertextBlob=blob, **fields)
            assert received["SharedSecret"] == secret and len(secret) == 32
        wrong = kms.decapsulate(SharedSecretCiphertextBlob=blob[::-1], **fields)
        assert wrong["SharedSecret"] != secret
        raises(
            "InvalidCiphertext",
            kms.decapsulate,
            SharedSecretCiphertextBlob=blob[1:],
            **fields,
        )


def states() -> None:
    facts, _ = create("ECC_NIST_P256", Description='é "quoted"\n')
    assert facts["Description"] == 'é "quoted"\n'
    key = {"KeyId": facts["KeyId"]}
    signing = {"Message": b"hi", "SigningAlgorithm": "ECDSA_SHA_256", **key}

    def state() -> dict[str, Any]:
        return kms.describe_key(**key)["KeyMetadata"]

    kms.disable_key(**key)
    kms.update_key_description(Description="", **key)
    assert state() == {
        **facts,
        "Description": "",
        "Enabled": False,
        "KeyState": "Disabled",
    }
    raises("Disabled", kms.sign, **signing)
    raises("Disabled", kms.get_public_key, **key)
    raises("KMSInvalidState", kms.cancel_key_deletion, **key)
    for days in [6, 31]:
        raises("Validation", kms.schedule_key_deletion, PendingWindowInDays=days, **key)
    due = kms.schedule_key_deletion(PendingWindowInDays=7, **key)["DeletionDate"]
    assert (due - facts["CreationDate"]) // timedelta(days=1) == 7
    assert (state()["KeyState"], state()["DeletionDate"]) == ("PendingDeletion", due)
    for call in [
        kms.enable_key,
        kms.disable_key,
        kms.schedule_key_deletion,
        kms.get_public_key,
    ]:
        raises("KMSInvalidState", call, **key)
    raises("KMSInvalidState", kms.sign, **signing)
    raises(
        "KMSInvalidState",
        kms.create_alias,
        AliasName="alias/team-x",
        TargetKeyId=key["KeyId"],
    )
    assert kms.cancel_key_deletion(**key)["KeyId"] == facts["Arn"]
    assert state()["KeyState"] == "Disabled" and "DeletionDate" not in state()
    kms.enable_key(**key)
    kms.sign(**signing)


def aliases() -> None:
    first, second, name = made[0], made[1], "alias/team-app/signing"
    kms.create_alias(AliasName=name, TargetKeyId=first)
    raises("AlreadyExists", kms.create_alias, AliasName=name, TargetKeyId=second)
    for bad in ["team-app", "alias/", "alias/aws/team", "alias/team app"]:
        raises("InvalidAliasName", kms.create_alias, AliasName=bad, TargetKeyId=first)
    kms.update_alias(AliasName=name, TargetKeyId=second)
    agreeing = create("ECC_NIST_P256", "KEY_AGREEMENT")[0]["KeyId"]
    raises("Validation", kms.update_alias, AliasName=name, TargetKeyId=agreeing)
    home = "arn:aws-us-gov:kms:us-gov-west-1:111122223333:"
    assert kms.get_public_key(KeyId=home + name)["KeyId"] == f"{home}key/{second}"
    assert kms.list_aliases(KeyId=first)["Aliases"] == []
    (listed,) = kms.list_aliases(KeyId=second)["Aliases"]
    assert kms.describe_key(KeyId=listed["AliasArn"])["KeyMetadata"]["KeyId"] == second
    raises("InvalidArn", kms.disable_key, KeyId=name)
    raises("InvalidArn", kms.describe_key, KeyId="arn:aws:s3:::bucket")
    kms.delete_alias(AliasName=name)
    raises("NotFound", kms.delete_alias, AliasName=name)
    raises("NotFound", kms.describe_key, KeyId=name)


def paging() -> None:
    names = [f"alias/team-{number:02}" for number in range(50)]
    for name in names:
        kms.create_alias(AliasName=name, TargetKeyId=made[0])
    raises(
        "LimitExceeded",
        kms.create_alias,
        AliasName="alias/team-50",
        TargetKeyId=made[0],
    )
    for call, member, field, expected in [
        (kms.list_keys, "Keys", "KeyId", made),
        (kms.list_aliases, "Aliases", "AliasName", names),
    ]:
        pages = list(
            kms.get_paginator(call.__name__).paginate(PaginationConfig={"PageSize": 5})
        )
        assert len(pages) == (len(expected) + 4) // 5
        assert sorted(
            entry[field] for page in pages for entry in page[member]
        ) == sorted(expected)
        raises("InvalidMarker", call, Marker="made up")
        raises("Validation", call, Limit=0)
    assert kms.list_keys(ResourceOwners=["OTHER_ACCOUNTS_VIA_RAM"])["Keys"] == []


def refusals() -> None:
    assert "symmetric" in raises("UnsupportedOperation", kms.create_key)
    for spec in ["RSA_2048", "HMAC_256", "SM2"]:
        assert spec in raises("UnsupportedOperation", kms.create_key, KeySpec=spec)
    raises(
        "Validation",
        kms.create_key,
        KeySpec="ECC_SECG_P256K1",
        KeyUsage="KEY_AGREEMENT",
    )
    for field, value in {
        "Policy": "{}",
        "BypassPolicyLockoutSafetyCheck": True,
        "Tags": [{"TagKey": "a", "TagValue": "b"}],
        "MultiRegion": True,
        "Origin": "EXTERNAL",
        "CustomKeyStoreId": "cks-1",
        "XksKeyId": "1",
    }.items():
        fields = {"KeySpec": "ECC_NIST_P256", "KeyUsage": "SIGN_VERIFY", field: value}
        assert field in raises("UnsupportedOperation", kms.create_key, **fields)
    assert len(kms.list_keys()["Keys"]) == len(made)
    # Whatever has not worked by now is refused: by name, unless it is newer than eccd.
    for name in set(MODEL.operation_names) - served:
        try:
            assert name in raises(
                "UnsupportedOperation", getattr(kms, xform_name(name))
            )
        except AssertionError:
            raises("UnknownOperation", getattr(kms, xform_name(name)))
            assert name not in ("Encrypt", "GenerateMac", "CreateGrant", "PutKeyPolicy")


for part in [ecdsa, ed25519, ml_dsa, ecdh, ml_kem, states, aliases, paging, refusals]:
    part()
