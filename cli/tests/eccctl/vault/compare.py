"""Runs one script against Vault and against eccd, then moves keys from one to the other."""

import base64
import hashlib
import json
from collections.abc import Callable, Iterator
from typing import Any

import hvac
import jwt
import servers
from cryptography.hazmat.primitives.asymmetric import ec
from hvac.api import AuthMethods
from hvac.api.secrets_engines import Transit
from servers import Server

Note = Callable[..., Any]
# The input, its signature, and the options that made it.
Signed = tuple[str, str, dict[str, Any]]

TYPES = ("ed25519", "ecdsa-p256", "ecdsa-p384", "ecdsa-p521")
MESSAGE = base64.b64encode(b"release 1.0").decode()


def names(text: str) -> set[str]:
    return set(text.split())


# Members whose values are random, or name a time or the server. Only their types must agree.
VARYING = names("""request_id public_key creation_time server_time_utc version cluster_name
    client_token id accessor entity_id display_name path issue_time expire_time ttl lease_duration
    explicit_max_ttl policies token_policies t n build_date storage_type""")
# Members that eccd leaves out, or that the manual says are different.
LEFT_OUT = names("""mount_type warnings metadata meta imported_key hybrid_public_key cluster_id
    supports_derivation min_encryption_version echo_duration_ms clock_skew_ms active_time
    replication_primary_canary_age_ms performance_standby_last_remote_wal""")


def comparable(value: Any, name: str | None = None) -> Any:
    if isinstance(value, dict):
        kept = (member for member in value if member not in LEFT_OUT)
        return {member: comparable(value[member], member) for member in kept}
    if name == "signature":
        return value.rpartition(":")[0]
    if name in VARYING or (name or "").isdigit():
        return type(value).__name__
    return [comparable(item) for item in value] if isinstance(value, list) else value


class Transcript(list[tuple[str, Any, Any]]):
    def note(self, call: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Gives the call's answer, and keeps what must be the same on both servers."""
        try:
            answer = call(*args, **options)
        except hvac.exceptions.VaultError as error:
            answer = type(error).__name__
            assert error.url, f"hvac has sent nothing: {error}"
        answer = getattr(answer, "status_code", answer)
        self.append((call.__name__, args, comparable(answer)))
        return answer


def key_life(transit: Transit, name: str, note: Note) -> None:
    def configure(**settings: Any) -> None:
        note(transit.update_key_configuration, name, **settings)

    note(transit.read_key, name)
    note(transit.create_key, name, key_type=name, exportable=True)
    first = note(transit.sign_data, name, MESSAGE)["data"]["signature"]
    note(transit.rotate_key, name)
    note(transit.rotate_key, name)
    for message in (MESSAGE, "AAAA", "!"):
        note(transit.verify_signed_data, name, message, signature=first)
    for version in (None, 2, "latest", 9):
        note(transit.export_key, name, "signing-key", version)
    note(transit.export_key, name, "encryption-key")
    note(transit.trim_key, name, 2)
    configure(min_decryption_version=4)
    configure(auto_rotate_period="59m")
    configure(min_decryption_version=2)
    configure(min_encryption_version=2)
    configure(auto_rotate_period="720h", exportable=False)
    note(transit.verify_signed_data, name, MESSAGE, signature=first)
    note(transit.export_key, name, "signing-key")
    note(transit.trim_key, name, 2)
    note(transit.trim_key, name, 1)
    note(transit.list_keys)
    note(transit.delete_key, name)
    configure(deletion_allowed=True)
    assert note(transit.delete_key, name) == 204
    note(transit.delete_key, name)


def logins(server: Server, note: Note) -> str:
    token = jwt.encode(servers.CLAIMS, servers.ISSUER_KEY, "ES256")
    identity = ("client.pem", "client.key")
    server.admin.secrets.transit.create_key("shared", key_type="ed25519")

    def by_kubernetes(auth: AuthMethods) -> Any:
        return auth.kubernetes.login("app", token)

    def by_jwt(auth: AuthMethods) -> Any:
        return auth.jwt.jwt_login("app", token, path="ci")

    def by_certificate(auth: AuthMethods, name: str = "") -> Any:
        files = {"cert_pem": identity[0], "key_pem": identity[1]}
        return auth.cert.login(name, **files)

    def by_named_certificate(auth: AuthMethods) -> Any:
        return by_certificate(auth, "host")

    for way in (by_kubernetes, by_jwt, by_certificate, by_named_certificate):
        client = server.client("stale", cert=identity)
        note(client.is_authenticated)

        def log_in(way: Callable[..., Any] = way, client: hvac.Client = client) -> Any:
            return way(client.auth)

        assert 0 < note(log_in)["auth"]["lease_duration"] <= 900
        note(client.auth.token.lookup_self)
        assert note(client.secrets.transit.sign_data, "shared", MESSAGE)["data"]
        note(client.secrets.transit.rotate_key, "shared")
        note(client.secrets.transit.export_key, "shared", "signing-key")

    def forged_login() -> Any:
        forged = jwt.encode(
            servers.CLAIMS, ec.generate_private_key(ec.SECP256R1()), "ES256"
        )
        return server.client("").auth.kubernetes.login("app", forged)

    assert note(forged_login) == "Forbidden"
    return client.token


def tools(server: Server, login_token: str, note: Note) -> None:
    def vault(
        words: str, given: str | None = None, token: str | None = None
    ) -> list[Any]:
        command, _, rest = words.partition(": ")
        done = server.run(f"vault {command} -format=json {rest}", given, False, token)
        answer = json.loads(done.stdout) if done.stdout.startswith("{") else None
        return [done.returncode, answer]

    def status() -> list[Any]:
        code, answer = vault("status")
        return [code, answer["initialized"], answer["sealed"], answer["ha_enabled"]]

    def log_in() -> list[Any]:
        identity = "-client-cert=client.pem -client-key=client.key"
        by_token = vault("login: -no-store -", login_token)
        return [by_token, vault(f"login: -no-store -method=cert {identity}")]

    assert note(status)[0] == 0
    assert [code for code, _ in note(log_in)] == [0, 0]
    for words, code in [
        ("write: team/signing/keys/tool type=ecdsa-p256", 0),
        (f"write: team/signing/sign/tool input={MESSAGE}", 0),
        ("read: team/signing/export/public-key/tool", 0),
        ("read: team/signing/export/signing-key/tool", 2),
        ("delete: team/signing/keys/tool", 2),
    ]:
        assert note(vault, words)[0] == code, words

    server.run("cosign generate-key-pair --kms hashivault://images")
    server.cosign_sign("images", "own.json")
    assert server.cosign_verifies("images", "own.json")
    assert not server.cosign_verifies("images", "own.json", "client.pem")


def script(server: Server) -> Transcript:
    transcript = Transcript()
    note, stranger = transcript.note, server.client("stale")
    note(stranger.sys.read_health_status)
    note(stranger.sys.read_health_status, method="GET")
    note(stranger.sys.read_health_status, active_code=299)
    note(stranger.sys.is_sealed)
    note(stranger.sys.is_initialized)
    note(stranger.sys.read_leader_status)
    assert set(stranger.sys.read_seal_status()) >= names("type t n progress version")
    for name in TYPES:
        key_life(server.admin.secrets.transit, name, note)
    tools(server, logins(server, note), note)
    return transcript


def ways_to_sign(key_type: str) -> Iterator[tuple[str, dict[str, Any]]]:
    yield MESSAGE, {}
    yield MESSAGE, {"marshaling_algorithm": "jws"}
    if key_type != "ed25519":
        yield MESSAGE, {"hash_algorithm": "sha2-512"}
        for hash_name in ("sha1", "sha224", "sha256", "sha384", "sha3_512"):
            digest = hashlib.new(hash_name, b"release 1.0").digest()
            yield base64.b64encode(digest).decode(), {"prehashed": True}


def move(key_type: str, vault: Server, eccd: Server) -> None:
    name, mount = f"moved-{key_type}", {"mount_point": "team/signing"}
    old, new = vault.admin.secrets.transit, eccd.admin.secrets.transit

    def signatures(transit: Transit) -> Iterator[Signed]:
        for version in (2, 10, 0):
            for data, way in ways_to_sign(key_type):
                signed = transit.sign_data(name, data, version, **way, **mount)
                yield data, signed["data"]["signature"], way

    def check(transit: Transit, made: list[Signed]) -> None:
        for data, signature, way in made:
            verdict = transit.verify_signed_data(name, data, signature, **way, **mount)
            assert verdict["data"]["valid"], (name, signature, way)

    old.create_key(name, key_type=key_type, exportable=True, **mount)
    for _ in range(10):
        old.rotate_key(name, **mount)
    old.update_key_configuration(name, min_decryption_version=2, **mount)
    before = list(signatures(old))
    export = vault.run(
        f"vault read -format=json team/signing/export/signing-key/{name}"
    )
    eccd.run(f"eccctl keys import {name} - --exportable", export.stdout)

    after = list(signatures(new))
    check(new, before)
    check(old, after)
    assert before == after or key_type != "ed25519"
    assert after[-1][1].startswith("vault:v11:")
    for kind in ("signing-key", "public-key"):
        path = f"team/signing/export/{kind}/{name}"
        assert vault.admin.read(path)["data"] == eccd.admin.read(path)["data"]


with servers.vault() as real:
    ours = servers.eccd()
    pairs = zip(script(real), script(ours), strict=True)
    differences = [f"Vault: {a}\neccd:  {b}" for a, b in pairs if a != b]
    assert not differences, "\n" + "\n\n".join(differences)

    for moved in TYPES:
        move(moved, real, ours)
    real.cosign_sign("moved-ecdsa-p256", "before.json")
    assert ours.cosign_verifies("moved-ecdsa-p256", "before.json", version=11)

    # Vault refuses to renew such a token.
    renewed = ours.run("vault token renew -format=json -increment=1h")
    assert json.loads(renewed.stdout)["auth"]["renewable"] is False
