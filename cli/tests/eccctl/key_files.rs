//! `keygen`, `pubkey`, and the care that key files get.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::desk::{Desk, Ran, as_saved};

impl Desk {
    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), Permissions::from_mode(mode)).unwrap();
    }

    /// Writes a file that only its owner can read, as a bare private key needs.
    pub fn write_secret(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.write(name, contents);
        self.set_mode(name, 0o600);
    }
}

/// RFC 8037, appendix A.
const SEED: &str = "nWGxne/9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A=";
const SEED_HEX: &str = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
const PUBLIC_HEX: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";

#[test]
fn a_key_file_is_private_and_never_replaced_unasked() {
    let desk = Desk::local();
    let public_key = desk.ok("keygen --out key.pem");
    let saved = desk.read("key.pem");
    assert_eq!(desk.mode("key.pem"), 0o600);
    assert_eq!(desk.ok("pubkey key.pem"), public_key);

    desk.run("keygen --out key.pem")
        .fails(2, &["key.pem exists", "--force"]);
    desk.run("hash -m a --out key.pem")
        .fails(2, &["holds a private key", "--force"]);
    desk.run("pubkey key.pem --out key.pem")
        .fails(2, &["both an input and the output"]);
    desk.run("keygen --out absent/key.pem")
        .fails(2, &["cannot write absent/key.pem"]);
    assert_eq!(desk.read("key.pem"), saved);

    desk.write("shared.pem", "readable by all");
    desk.ok("keygen --out shared.pem --force");
    assert_eq!(desk.mode("shared.pem"), 0o600);
    assert_eq!(
        fs::read_dir(desk.path(".")).unwrap().count(),
        2,
        "no draft is left"
    );
}

#[test]
fn every_form_of_a_public_key_is_read_back() {
    let desk = Desk::local();
    let public_key = desk.keygen("a", "ed25519");
    desk.ok("sign --key-file a.key -m hi --out sig");
    for (format, start) in [
        ("hex", &*public_key),
        ("pem", "-----BEGIN PUBLIC"),
        ("jwk", "{"),
        ("ssh", "ssh-ed25519 "),
    ] {
        let text = desk.ok(&format!("pubkey a.pub --format {format}"));
        assert!(text.starts_with(start), "{text}");
        desk.write("pub", text);
        desk.ok("verify --public-key-file pub -a ed25519 --signature-file sig -m hi");
    }
    for file in as_saved(str::from_utf8(&desk.read("a.key")).unwrap()) {
        desk.write("saved", file);
        assert_eq!(desk.ok("pubkey saved"), public_key);
    }
}

#[test]
fn a_wrong_key_is_named_with_the_next_step() {
    let desk = Desk::local();
    desk.keygen("exchange", "x25519");
    desk.write_secret("hex", "11".repeat(32));
    desk.write("junk", "not a key!");
    for (options, words) in [
        (
            "--key-file exchange.key",
            &["exchange.key", "X25519", "x25519"][..],
        ),
        ("--key-file exchange.pub", &["a private key is needed"]),
        ("--key-file hex", &["--algorithm"]),
        ("--key-file junk", &["junk", "PKCS#8"]),
        ("--key-file absent", &["cannot read absent"]),
        ("--key-file -", &["two inputs"]),
        ("--key stored", &["--local", "--key-file"]),
        ("", &["--key <NAME>", "--key-file"]),
    ] {
        desk.run(&format!("sign {options}")).fails(2, words);
    }
    desk.run("pubkey exchange.key --format ssh")
        .fails(2, &["X25519"]);
}

#[test]
fn a_bare_private_key_that_others_can_read_is_refused_by_every_reader() {
    let desk = Desk::served(&[]);
    desk.keygen("to", "hpke-x25519");
    desk.ok("keys create stored");
    let commands = [
        "pubkey key -a ed25519",
        "sign --key-file key -a ed25519 -m hi",
        "keys rotate stored --import key",
        "hpke encap --public-key-file to.pub --sender-key-file key",
    ];
    for (name, text) in [("hex", SEED_HEX), ("base64", SEED)] {
        desk.write_secret("key", text);
        let import = format!("keys import {name} key -a ed25519");
        for command in commands.into_iter().chain([&*import]) {
            for mode in [0o640, 0o604] {
                desk.set_mode("key", mode);
                desk.run(command)
                    .fails(2, &["key: others can read", "chmod 600"]);
            }
            desk.set_mode("key", 0o400);
            desk.ok(command);
        }
        assert_eq!(desk.ok("pubkey key -a ed25519"), PUBLIC_HEX);
        desk.set_mode("key", 0o644);
        let mut redirected = desk.command("pubkey - -a ed25519");
        Ran::of(redirected.stdin(File::open(desk.path("key")).unwrap()))
            .fails(2, &["others can read"]);
    }
    desk.set_mode("to.key", 0o644);
    desk.ok("pubkey to.key");
}

#[test]
fn a_public_key_that_the_tool_wrote_is_no_private_key_whatever_its_mode() {
    let desk = Desk::local();
    let algorithm = "-a qdsa25519";
    let into = |name: &str, arguments: &str| {
        desk.write_secret(name, "");
        let mut command = desk.command(&format!("{arguments} {algorithm}"));
        Ran::of(command.stdout(File::create(desk.path(name)).unwrap())).ok();
    };
    into("by-keygen", "keygen --out key");
    into("by-pubkey", "pubkey key");
    into("as-json", "pubkey key --json");
    desk.ok(&format!("pubkey key {algorithm} --out by-out"));
    desk.set_mode("by-out", 0o600);
    desk.ok(&format!("sign --key-file key {algorithm} -m hi --out sig"));
    for file in ["by-keygen", "by-pubkey", "as-json", "by-out"] {
        desk.run(&format!("sign --key-file {file} {algorithm} -m hi"))
            .fails(2, &["holds a public key"]);
        desk.ok(&format!(
            "verify --public-key-file {file} {algorithm} -s sig -m hi"
        ));
    }
}

#[test]
fn the_answers_of_eccd_and_of_other_key_services_serve_as_public_keys() {
    let desk = Desk::served(&[]);
    desk.ok("keys create k -a ecdsa-p256");
    desk.ok("sign --key k -m hi --out sig");
    let [pem, jwk] = ["pem", "jwk"].map(|format| desk.ok(&format!("pubkey --key k -f {format}")));
    let spki: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    let mut jwk: Value = serde_json::from_str(&jwk).unwrap();
    jwk["kty"] = "EC-HSM".into();
    let transit = json!({"data": {"type": "ecdsa-p256", "keys": {"1": {"public_key": pem}}}});
    let others = [
        json!({"PublicKey": spki}),
        json!({"pem": pem}),
        json!({"key": jwk}),
        transit,
    ];
    let mut files = Vec::from(others.map(|file| file.to_string()));
    files.push(desk.ok("pubkey --key k --json"));
    desk.ok("keys rotate k");
    files.push(desk.ok("keys show k --json"));
    let verify = "verify --public-key-file pub -s sig -m";
    for file in files {
        desk.write("pub", &file);
        assert_eq!(desk.ok(&format!("{verify} hi")), "valid", "{file}");
        desk.run(&format!("{verify} other")).fails(1, &["invalid"]);
    }
    desk.ok(&format!(
        "verify --public-key {spki} -a ecdsa-p256 -s sig -m hi"
    ));

    desk.ok("keys retire k --version 1");
    desk.write("pub", desk.ok("keys show k --json"));
    desk.run(&format!("{verify} hi")).fails(1, &["invalid"]);
}

#[test]
fn any_key_of_a_set_verifies() {
    let desk = Desk::served(&[]);
    let algorithms = ["ecdsa-p521", "ecdsa-p384", "ecdsa-p256", "ed448", "ed25519"];
    let mut signatures = Vec::new();
    for name in algorithms {
        desk.ok(&format!("keys create {name} -a {name}"));
        signatures.push((desk.ok(&format!("sign --key {name} -m hi")), ""));
        desk.ok(&format!("keys rotate {name}"));
        signatures.push((desk.ok(&format!("sign --key {name} -m hi")), ""));
    }
    signatures.push((
        desk.ok("sign --key ecdsa-p256 -m hi --format raw"),
        "--format raw",
    ));
    let mut set: Value = serde_json::from_str(&desk.ok("keys jwks")).unwrap();
    set["keys"]
        .as_array_mut()
        .unwrap()
        .push(json!({"kty": "RSA"}));
    desk.write("set", set.to_string());
    let verify = |(signature, flag): &(String, &str), message| {
        desk.run(&format!(
            "verify --public-key-file set --signature {signature} {flag} -m {message}"
        ))
    };
    for signature in &signatures {
        verify(signature, "hi").ok();
        verify(signature, "other").fails(1, &["invalid"]);
    }
    desk.run("hpke encap --public-key-file set")
        .fails(2, &["several keys"]);
    desk.write("set", set.to_string().replacen("OKP", "OKP.", 1));
    verify(&signatures[0], "hi").fails(2, &["malformed JWK"]);
    desk.write("set", set.to_string().replace("\"sig\"", "\"enc\""));
    verify(&signatures[0], "hi").fails(2, &["no signing key"]);
}

#[test]
#[ignore = "needs openssl"]
fn a_passphrase_is_the_one_that_openssl_read() {
    let desk = Desk::local();
    let public_key = desk.keygen("a", "ed25519");
    let encrypt = |how: &str| {
        desk.openssl(&format!(
            "pkcs8 -topk8 -in a.key -out locked -passout {how}"
        ))
    };
    let open = || desk.run("pubkey locked --passphrase-file pass");
    for file in [&b"secret\r\n"[..], b"cl\xe9\n", b"\xef\xbb\xbfsecret\r\n"] {
        desk.write("pass", file);
        encrypt("file:pass");
        assert_eq!(open().ok(), public_key);
    }
    encrypt("pass:clé");
    for file in as_saved("clé\n") {
        desk.write("pass", file);
        assert_eq!(open().ok(), public_key);
    }
    desk.write("pass", b"cl\xe9\n");
    open().fails(2, &["not UTF-8"]);
    desk.write("pass", "other\n");
    open().fails(2, &["wrong passphrase"]);
}
