//! `sign` and `verify`.

use std::fs::File;
use std::io::Write;
use std::process::{Command, Stdio};

use eccd_engine::algorithm::Purpose;
use serde_json::Value;

use crate::desk::{Desk, Ran, algorithms, as_saved, unhex};

const VERIFY: &str = "verify --public-key-file a.pub --signature-file sig";

#[test]
fn signatures_are_those_of_rfc_8032() {
    let desk = Desk::local();
    let sign = |key: &str, options: &str| {
        desk.write_secret("key", key);
        desk.ok(&format!(
            "sign --key-file key --algorithm ed25519 {options}"
        ))
    };
    let empty = sign(
        "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
        "",
    );
    assert!(
        empty.starts_with("e5564300c360ac729086e2cc806e828a")
            && empty.ends_with("655141438e7a100b")
    );
    let ph = sign(
        "833fe62409237b9d62ec77587520911e9a759cec1d19755b7da901b96dca3d42",
        "--prehash -m abc",
    );
    assert!(ph.starts_with("98a70222f0b8121aa9d30f813d683f80") && ph.ends_with("aad11c2a26083406"));
}

#[test]
fn every_algorithm_signs_here_and_verifies_anywhere() {
    for desk in Desk::both() {
        desk.write("file", "contents");
        for algorithm in algorithms(Purpose::Sign) {
            desk.keygen("a", algorithm);
            desk.ok("sign --key-file a.key file --out sig");
            assert_eq!(desk.ok(&format!("{VERIFY} file")), "valid", "{algorithm}");
            assert_eq!(
                desk.run(&format!("{VERIFY} -m other"))
                    .fails(1, &["invalid"]),
                "invalid\n"
            );
        }
    }
}

/// A batch hands the service the whole message, so this checks the hashing done by the tool.
#[test]
fn a_file_hashed_here_gives_the_signature_of_the_whole_message() {
    let desk = Desk::local();
    for algorithm in algorithms(Purpose::Sign).filter(|known| known.descriptor().is_deterministic) {
        let prehash = algorithm.name().starts_with("ed");
        desk.write(
            "job",
            format!(r#"{{"key_pair": {{"algorithm": "{algorithm}"}}}}"#),
        );
        let pair: Value = serde_json::from_str(&desk.ok("batch job")).unwrap();
        let private_key = &pair["key_pair"]["private_key"];
        let raw = eccd_engine::keyfile::text::decode_base64(private_key.as_str().unwrap()).unwrap();
        desk.write_secret("key", crate::desk::hex(raw));
        let job = format!(
            r#""algorithm": "{algorithm}", "private_key": {private_key}, "message": "YWJj", "prehash": {prehash}"#
        );
        desk.write("job", format!(r#"{{"sign": {{{job}}}}}"#));
        let flag = if prehash { "--prehash" } else { "" };
        let ours = desk.ok(&format!(
            "sign --key-file key -a {algorithm} -m abc --json {flag}"
        ));
        assert_eq!(desk.ok("batch job"), format!(r#"{{"sign":{ours}}}"#));
    }
}

#[test]
fn a_signature_file_may_be_hex_base64_or_raw() {
    let desk = Desk::local();
    desk.keygen("a", "ed25519");
    let hex = desk.ok("sign --key-file a.key -m hi");
    let json: Value = serde_json::from_str(&desk.ok("sign --key-file a.key -m hi --json")).unwrap();
    let base64 = json["signature"].as_str().unwrap();
    let url_safe = base64.replace('+', "-").replace('/', "_").replace('=', "");
    let texts = [
        format!("{hex}\n"),
        format!("\n {} \n", hex.to_uppercase()),
        format!("{}\n{}\n", &base64[..76], &base64[76..]),
        url_safe,
    ];
    for file in texts
        .iter()
        .flat_map(|text| as_saved(text))
        .chain([unhex(&hex)])
    {
        desk.write("sig", file);
        desk.ok(&format!("{VERIFY} -m hi"));
    }
    desk.ok(&format!(
        "verify --public-key-file a.pub --signature={base64} -m hi"
    ));
    desk.write("sig", [unhex(&hex), vec![b'\n']].concat());
    desk.run(&format!("{VERIFY} -m hi"))
        .fails(2, &["65 bytes", "has 64 bytes"]);
}

#[test]
fn a_signature_is_read_as_transit_openssl_and_json_write_it() {
    let desk = Desk::local();
    desk.keygen("a", "ecdsa-p384");
    let sign = |options: &str| desk.ok(&format!("sign --key-file a.key -m hi {options}"));
    let in_vault_form = |options: &str| {
        let answer: Value =
            serde_json::from_str(&sign(&format!("--json --hash sha256 {options}"))).unwrap();
        format!("vault:v3:{}", answer["signature"].as_str().unwrap())
    };
    let vault = in_vault_form("");
    for text in [
        sign("--json"),
        format!("```json\n{}\n```", sign("--json")),
        format!("EC-SHA2-512(résumé (1).txt)= {}", sign("--hash sha512")),
        format!(r#"{{"data": {{"key_version": 3, "signature": "{vault}"}}}}"#),
        format!("Key            Value\n---            -----\nsignature      {vault}"),
        in_vault_form("--format raw"),
    ] {
        for file in as_saved(&format!("{text}\n")) {
            desk.write("sig", file);
            assert_eq!(desk.ok(&format!("{VERIFY} -m hi")), "valid", "{text}");
        }
        desk.run(&format!("{VERIFY} -m other"))
            .fails(1, &["invalid"]);
    }
    desk.ok(&format!(
        "verify --public-key-file a.pub --signature {vault} -m hi"
    ));
}

#[test]
fn any_other_file_is_named_and_gets_no_verdict() {
    let desk = Desk::local();
    desk.keygen("p", "ecdsa-p256");
    desk.keygen("a", "ed25519");
    let der = unhex(&desk.ok("sign --key-file p.key -m hi"));
    let through_powershell = der.iter().flat_map(|&byte| [byte, 0]);
    for (file, words) in [
        (Vec::new(), "empty"),
        (b"Not Found".into(), "text that is neither"),
        (b"<html>Not Found</html>".into(), "HTML"),
        (br#"{"errors": []}"#.into(), "JSON with no `signature`"),
        (
            b"-----BEGIN PGP SIGNATURE-----\n\nAAAA\n".into(),
            "PGP SIGNATURE",
        ),
        (br#"{"signature": "AAAA",}"#.into(), "malformed JSON"),
        (desk.read("a.pub"), "a key"),
        (desk.read("p.key"), "a key"),
        (b"\x1f\x8b\x08\x00".into(), "gzip"),
        (
            [0xff, 0xfe].into_iter().chain(through_powershell).collect(),
            "PowerShell",
        ),
        ("ab".repeat(32).into(), "32 bytes"),
    ] {
        desk.write("sig", file);
        for key in ["a.pub", "p.pub"] {
            let ran = desk.run(&format!("verify --public-key-file {key} -s sig -m hi"));
            assert!(!ran.stderr.contains("invalid"), "{ran:?}");
            assert_eq!(ran.fails(2, &[words]), "");
        }
    }
    desk.write("sig", der);
    desk.run(&format!("{VERIFY} -m hi"))
        .fails(2, &["an ECDSA signature"]);
}

#[test]
fn the_variant_is_never_changed_unasked() {
    let desk = Desk::served(&["--max-message-bytes", "1000"]);
    desk.keygen("a", "ed25519");
    desk.write("large", [1; 2000]);
    desk.ok("sign --key-file a.key large --out sig");
    desk.run(&format!("{VERIFY} large --server {}", desk.server().url()))
        .fails(2, &["larger than the limit", "--prehash"]);
    desk.ok(&format!("{VERIFY} large"));
    desk.run(&format!("{VERIFY} large --prehash")).fails(1, &[]);

    desk.ok("sign --key-file a.key large --prehash --context app --out sig");
    desk.ok(&format!("{VERIFY} large --prehash --context app"));
    assert_eq!(
        desk.run(&format!("{VERIFY} large --prehash --json"))
            .fails(1, &["--context"]),
        "{\"valid\":false}\n"
    );
    desk.run("sign --key-file a.key large --hash sha512")
        .fails(2, &["`hash`", "ed25519"]);
    assert_eq!(desk.served_jobs("sign"), 0, "key files stay here");

    File::create(desk.path("huge"))
        .unwrap()
        .set_len(3 << 30)
        .unwrap();
    desk.run("sign --key-file a.key huge")
        .fails(2, &["1.00 GiB", "--prehash"]);
}

#[test]
fn ecdsa_takes_any_size_and_keeps_to_the_format_asked_for() {
    let desk = Desk::served(&["--max-message-bytes", "1000"]);
    desk.write("large", [1; 2000]);
    desk.ok("keys create k --algorithm ecdsa-p384");
    desk.ok("pubkey --key k --out a.pub");
    desk.ok("sign --key k large --format RAW --out sig");
    assert_eq!(desk.read("sig").len(), 96);
    desk.ok(&format!("{VERIFY} large --format raw"));
    desk.run(&format!("{VERIFY} large"))
        .fails(2, &["--format raw"]);
    desk.run("sign --key k large --prehash")
        .fails(2, &["`prehash`"]);
}

#[test]
fn a_file_that_changes_is_not_signed() {
    let desk = Desk::local();
    desk.keygen("a", "ed25519");
    assert!(
        Command::new("mkfifo")
            .arg(desk.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    for options in ["", "--prehash"] {
        desk.write("file", "before");
        let mut command = desk.command(&format!("sign --key-file pipe file {options}"));
        let child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The tool opens the file, then the key: so this returns between the two.
        let mut key = File::create(desk.path("pipe")).unwrap();
        desk.write("file", "and after");
        key.write_all(&desk.read("a.key")).unwrap();
        drop(key);
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!(ran.fails(2, &["file changed while"]), "");
    }
}
