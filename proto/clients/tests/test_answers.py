"""Every client gives each caller what the server gives for that caller's job."""

import random
import time
import uuid
from base64 import b64decode
from hashlib import shake_256
from typing import Any

from proxy import Proxy
from support import Driver, Server, Site, b64, call

SEED = bytes(range(32))
RO = "edwards25519_XMD:SHA-512_ELL2_RO_"


def messages(count: int, size: int = 0) -> list[bytes]:
    return [str(i).encode().ljust(size) for i in range(count)]


def signs(count: int, key: str = "ed", size: int = 0) -> list[Any]:
    return [call("sign", key=key, message=m) for m in messages(count, size)]


def repeatable_jobs(server: Server, n: int) -> list[list[Any]]:
    """Lists of like calls, of which some fail, whose answers are the same each time."""
    texts = [b"", *messages(n - 1)]
    exports = [{"context": b"a", "length": 8}, {"context": b"", "length": 20}]

    def made(method: str, field: str, **fields: Any) -> list[Any]:
        answers = server.expected([call(method, **fields, **{field: t}) for t in texts])
        return [
            {k: b64decode(v) for k, v in a.items() if k[-1] != "n" and v != []}
            for a in answers
        ]

    pair = server.post("/v1/key-pair", algorithm="ed25519", private_key=SEED)
    inline = {"algorithm": "ed25519", "public_key": b64decode(pair["public_key"])}
    by_seed = made("sign", "message", algorithm="ed25519", private_key=SEED)
    by_key = made("sign", "message", key="ed")
    sealed = made("hpke_seal", "plaintext", key="hpke")
    blinded = made("oprf_blind", "input", algorithm="oprf-ristretto255")
    for spoilt in (by_seed, by_key, sealed):
        spoilt[2] = (
            spoilt[3] | {"ciphertext": bytes(20)} if spoilt is sealed else spoilt[3]
        )
    return [
        [call("hash", algorithm="sha256", message=t) for t in texts],
        [call("hash", algorithm="md5", message=t) for t in texts],
        [call("hash_to_curve", suite=RO, dst='é "x"\n', message=t) for t in texts],
        [call("hash_to_curve", suite=RO, dst="x", uncompressed=True, message=t) for t in texts],
        [call("key_pair", algorithm="x25519", private_key=t.ljust(32)) for t in texts],
        [call("exchange", algorithm="x25519", private_key=SEED, peer_public_key=t.ljust(32, b"\0")) for t in texts],
        [call("sign", key="ed", message=t) for t in texts],
        [call("sign", key="other", message=t) for t in texts],
        [call("sign", key="ed", key_version=9, message=t) for t in texts],
        [call("sign", key="missing", message=t) for t in texts],
        [call("sign", key="ed", message=b"x", context=t * 200) for t in texts],
        [call("sign", key="p256", format="raw", digest=t * 16) for t in texts],
        [call("sign", key="p256", message=t) for t in texts],
        [call("verify", **inline, message=t, **s) for t, s in zip(texts, by_seed, strict=True)],
        [call("verify", key="ed", message=t, **s) for t, s in zip(texts, by_key, strict=True)],
        [call("jwt_sign", key="ed", claims=f'{{"é": {t.decode()}}}') for t in texts],
        [call("hpke_open", key="hpke", **s) for s in sealed],
        [call("hpke_open", key="hpke", exports=exports, **s) for s in sealed],
        [call("multiply", key="group", dst="x", message=t) for t in texts],
        [call("oprf_evaluate", key="oprf", input=t) for t in texts],
        [call("oprf_blind_evaluate", key="oprf", blinded_elements=[b["blinded_element"]]) for b in blinded],
        [call("point_decode", curve="curve25519", encoding="elligator2", representative=t.ljust(32)) for t in texts],
    ]  # fmt: skip


def test_a_job_gives_the_same_alone_in_bulk_and_in_a_mix(
    client: Driver, server: Server
) -> None:
    lists = repeatable_jobs(server, 40)
    for like in lists:
        expected = server.expected(like)
        assert client.calls(like[:4], workers=1) == expected[:4]
        assert client.calls(like) == expected
    mixed = [one for like in lists for one in like]
    random.Random(1).shuffle(mixed)
    for workers in (7, 0):
        assert client.calls(mixed, workers) == server.expected(mixed)


def test_optional_answer_fields_survive_merging(client: Driver, server: Server) -> None:
    peers = [m.ljust(32) for m in messages(60)]
    for answer in client.calls(
        [call("exchange", algorithm="x25519", peer_public_key=p) for p in peers]
    ):
        assert set(answer) == {"shared_secret", "public_key"}
    seals = [
        call("hpke_seal", key="hpke", sender_key="sender", plaintext=p) for p in peers
    ]
    for answer in client.calls(seals):
        assert answer["key_version"] == answer["sender_key_version"] == "1"
    left = {answer["signatures_left"] for answer in client.calls(signs(20, "xmss"))}
    assert len(left) == 20


def test_like_calls_share_bulk_requests(
    client: Driver, proxy: Proxy, server: Server
) -> None:
    client.one("sign", key="ed", message=b"")
    assert [request.jobs for request in proxy.requests] == [1]

    def slowly(_: object, forward: Any) -> Any:
        time.sleep(0.1)
        return forward()

    proxy.spoil(slowly, times=1000)
    pair = server.post("/v1/key-pair", algorithm="ed25519")
    key = {"algorithm": "ed25519", "public_key": b64decode(pair["public_key"])}
    client.calls([call("verify", **key, message=m, signature=m) for m in messages(600)])
    assert proxy.jobs() == 600 and len(proxy.with_jobs()) < 100
    for request in proxy.with_jobs():
        if request.jobs > 1:
            assert request.body["job"]["verify"]["public_key"] == pair["public_key"]

    proxy.spoil(slowly, times=1000)
    client.calls(
        [call("multiply", key="group", dst=str(i), message=b"") for i in range(600)]
    )
    assert {request.route for request in proxy.with_jobs()} == {"POST /v1/batch"}
    assert proxy.jobs() == 600 and len(proxy.with_jobs()) < 100


def test_bulk_keeps_each_row_in_its_place(client: Driver, server: Server) -> None:
    many = messages(3000)
    assert client.bulk("sign", {"message": many}, key="ed") == server.expected(
        signs(3000)
    )
    for like in repeatable_jobs(server, 20):
        job, fields = like[0]["method"], like[0]["fields"]
        if job in ("verify", "hpke_open", "oprf_blind_evaluate"):
            varying = [k for k in fields if fields[k] != like[1]["fields"][k]]
            columns = {k: [one["fields"][k] for one in like] for k in varying}
            if lists := columns.get("blinded_elements"):
                columns["blinded_elements"] = [only for [only] in lists]
            shared = {k: v for k, v in fields.items() if k not in varying}
            assert client.bulk(job, columns, **shared) == server.expected(like)
    digests = [bytes(32 - (i % 1100 == 7)) for i in range(2500)]
    answers = client.bulk("sign", {"digest": digests}, key="p256")
    assert [i for i, a in enumerate(answers) if a == "INVALID_LENGTH"] == [
        7,
        1107,
        2207,
    ]
    claims = ['{"a": "é\\n"}', "[]", "{}"]
    tokens = server.expected([call("jwt_sign", key="ed", claims=c) for c in claims])
    assert client.bulk("jwt_sign", {"claims": claims}, key="ed") == tokens
    assert client.bulk("sign", {"message": []}, key="ed") == []
    assert client.bulk("sign", {"message": many}, key="missing") == "KEY_NOT_FOUND"


def test_requests_are_cut_to_the_limits(
    driver: Driver, server: Server, site: Site
) -> None:
    small = Server(
        site,
        "--allow-xmss-signing",
        "--max-batch-jobs=50",
        "--max-body-bytes=64KiB",
        "--max-message-bytes=32KiB",
    )
    driver.open(small.url, small.token)
    sizes = [1] * 200 + [3000] * 60 + [40_000, 5_000_000] + [1] * 20
    texts = [str(i).encode().ljust(size) for i, size in enumerate(sizes)]
    hashes = [call("hash", algorithm="sha256", message=text) for text in texts]
    expected = server.expected(hashes)
    expected[260:262] = ["MESSAGE_TOO_LARGE", "BODY_TOO_LARGE"]
    assert driver.calls(hashes) == expected
    assert driver.bulk("hash", {"message": texts}, algorithm="sha256") == expected

    # Only the answers are too large together.
    fields = {"algorithm": "hpke-x25519", "private_key": SEED, "aead": "export-only"}
    shared = fields | {"exports": [{"context": b"", "length": 8000}]}
    encs = [m.ljust(32) for m in messages(40)]
    opens = [call("hpke_open", enc=enc, **shared) for enc in encs]
    assert driver.calls(opens) == server.expected(opens)
    assert driver.bulk("hpke_open", {"enc": encs}, **shared) == server.expected(opens)

    # No leaf is spent on a signature that has no room in its answer.
    small.post("/v1/keys", name="xmss", algorithm="xmssmt-sha2-40-8-256")
    signed = driver.calls(signs(8, "xmss"))
    signed += driver.bulk("sign", {"message": messages(8)}, key="xmss")
    leaves = [int.from_bytes(b64decode(s["signature"])[:5]) for s in signed]
    assert sorted(leaves) == list(range(16))


def test_keys_and_tokens(client: Driver, server: Server) -> None:
    name = f"key-{uuid.uuid4()}"
    key = client.one("create_key", name=name, algorithm="ed25519", private_key=SEED)
    assert key["versions"][0]["created_at"].startswith(
        time.strftime("%Y", time.gmtime())
    )
    assert client.one("create_key", name=name, algorithm="ed25519") == "KEY_EXISTS"
    assert client.one("rotate_key", name=name, activate=False)["current_version"] == "1"
    assert client.one("activate_key", name=name, version=2)["current_version"] == "2"
    assert client.one("delete_key", name=name, version=1) == {}
    assert [v["version"] for v in client.one("get_key", name=name)["versions"]] == ["2"]
    page = client.one("list_keys", page_size=1)
    rest = client.one("list_keys", page_token=page["next_page_token"])["keys"]
    assert len(page["keys"]) == 1 and rest and page["keys"][0] not in rest
    for odd in (f"{name}/jwks", f"{name}?x", "a b\r\n", ".."):
        assert client.one("get_key", name=odd) in ("INVALID_FIELD", "KEY_NOT_FOUND")
    assert client.one("delete_key") == "MISSING_FIELD"

    token = client.one("create_token", name=name, keys=[name], jobs=[], ttl="600s")
    assert token["expires_at"] > token["created_at"]
    client.open(server.url, token["token"])
    assert client.calls(signs(30, name)) == ["JOB_FORBIDDEN"] * 30
    assert client.reply["outcomes"][0]["code"] == "PERMISSION_DENIED"
    client.open(server.url, "eccd_wrong")
    assert client.calls(signs(30)) == ["INVALID_TOKEN"] * 30
    client.send(close=True)
    assert client.one("info") == client.one("sign") == "CLIENT_CLOSED"


def test_rotation_can_be_turned_off(client: Driver) -> None:
    name = f"key-{uuid.uuid4()}"
    client.one("create_key", name=name, algorithm="ed25519", rotation_period="86400s")
    assert "rotation_period" in client.one("configure_key", name=name, protected=True)
    key = client.one("configure_key", name=name, rotation_period="0s")
    assert key["name"] == name and "rotation_period" not in key


def test_ml_dsa_signs_mu(client: Driver, server: Server) -> None:
    pair = server.post("/v1/key-pair", algorithm="ml-dsa-44", private_key=SEED)
    tr = shake_256(b64decode(pair["public_key"])).digest(64)
    mu = shake_256(tr + bytes(2) + b"hi").digest(64)
    signed = client.one("sign", algorithm="ml-dsa-44", private_key=SEED, mu=mu)
    fields = {"public_key": pair["public_key"], "signature": signed["signature"]}
    verdict = server.post("/v1/verify", algorithm="ml-dsa-44", message=b"hi", **fields)
    assert verdict["valid"]


def test_no_secret_is_shown(client: Driver, server: Server) -> None:
    secret = b"SECRETSECRETSECRETSECRETSECRET!!"
    pair = call("key_pair", algorithm="ed25519", private_key=secret)
    token = call("create_token", name=f"t-{uuid.uuid4()}", keys=[], jobs=[])
    answers = client.calls(
        [pair, token, call("key_pair", algorithm="x448", private_key=secret)]
    )
    assert answers[0]["private_key"] == b64(secret) and answers[2] == "INVALID_LENGTH"
    shown, head = client.reply["shown"], secret[:6]
    assert token["fields"]["name"] in shown and "INVALID_LENGTH" in shown
    forms = [
        head.decode(),
        b64(head),
        head.hex(),
        head.hex(" "),
        "83 69 67 82",
        "0x53, 0x45, 0x43",
    ]
    for form in [*forms, server.token, answers[1]["token"]]:
        assert form not in shown
