//! ML-DSA and ML-KEM keys, wherever a key goes.

use std::process::Command;

use serde_json::Value;

use crate::desk::{Desk, Ran, hex};

const ML_DSA: [&str; 3] = ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87"];
const ML_KEM: [&str; 3] = ["ml-kem-512", "ml-kem-768", "ml-kem-1024"];

#[test]
fn a_stored_key_signs_a_file_past_the_message_limit_through_every_rotation() {
    let desk = Desk::served(&["--max-message-bytes", "1024"]);
    desk.write("file", vec![7; 2000]);
    desk.write("other", vec![7; 1999]);
    for algorithm in ML_DSA {
        desk.ok(&format!(
            "keys create {algorithm} -a {algorithm} --exportable"
        ));
        desk.ok(&format!(
            "sign --key {algorithm} --context c file --out 1.sig"
        ));
        desk.ok(&format!("keys export {algorithm} --out 1.key --force"));
        desk.keygen("2", algorithm);
        desk.ok(&format!("keys rotate {algorithm} --import 2.key"));
        desk.ok(&format!(
            "sign --key {algorithm} --context c file --out 2.sig"
        ));
        desk.ok("pubkey 1.key --out 1.pub");
        desk.write("jwks", desk.ok("keys jwks"));
        for version in 1..=2 {
            let (stored, own) = (
                format!("--key {algorithm}"),
                format!("--public-key-file {version}.pub"),
            );
            for key in [&stored, &own, "--public-key-file jwks"] {
                let verify = format!("verify {key} -s {version}.sig");
                desk.ok(&format!("{verify} --context c file"));
                desk.run(&format!("{verify} --context c other"))
                    .fails(1, &["invalid"]);
                desk.run(&format!("{verify} file")).fails(1, &["--context"]);
            }
        }
        let verify = format!("verify --key {algorithm} -s 1.sig --context c file --json");
        let verdict: Value = serde_json::from_str(&desk.ok(&verify)).unwrap();
        assert_eq!(verdict["key_version"], 1);
        desk.ok(&format!("keys retire {algorithm} --version 1"));
        desk.run(&verify).fails(1, &["invalid"]);
    }
    let metrics = desk.server().metrics_text();
    assert!(metrics.contains(r#"kernel="mldsa65_sign""#));
}

#[test]
fn what_ml_dsa_lacks_is_refused() {
    let desk = Desk::local();
    desk.keygen("a", "ml-dsa-44");
    desk.keygen("b", "ml-dsa-65");
    let sign = "sign --key-file a.key -m hi";
    for option in ["prehash", "hash sha256", "format raw"] {
        desk.run(&format!("{sign} --{option}"))
            .fails(2, &["cannot be used with ml-dsa-44"]);
    }
    desk.run(&format!("{sign} --context {}", "c".repeat(256)))
        .fails(2, &["context", "255"]);
    desk.run("pubkey a.key --format ssh").fails(2, &["OpenSSH"]);
    desk.ok(&format!("{sign} --out sig"));
    desk.run("verify --public-key-file b.pub -s sig -m hi")
        .fails(2, &["3309 bytes"]);
}

#[test]
fn every_lattice_kem_opens_with_a_file_or_any_version_of_a_stored_key() {
    let desk = Desk::served(&[]);
    desk.write("plain", "hello");
    for name in ML_KEM
        .into_iter()
        .chain(["ml-kem-768-p256", "ml-kem-1024-p384"])
    {
        let algorithm = format!("hpke-{name}");
        let public_key = desk.keygen("to", &algorithm);
        // The hybrids have no standard file form, and must not pass for keys of their curves.
        let is_pem = desk.read("to.key").starts_with(b"-----BEGIN PRIVATE KEY");
        assert_eq!(is_pem, ML_KEM.contains(&name));
        let named = if is_pem {
            String::new()
        } else {
            format!("-a {algorithm}")
        };
        desk.ok(&format!("keys import {name} to.key {named} --exportable"));
        assert_eq!(desk.ok(&format!("pubkey --key {name}")), public_key);
        desk.ok(&format!("keys export {name} --out copy.key --force"));
        assert_eq!(desk.read("copy.key"), desk.read("to.key"));
        desk.ok(&format!(
            "hpke seal {named} --public-key-file to.pub plain --out sealed"
        ));
        desk.ok(&format!("keys rotate {name}"));
        for key in [
            format!("--key {name}"),
            format!("{named} --key-file to.key"),
        ] {
            assert_eq!(desk.ok(&format!("hpke open {key} sealed")), hex("hello"));
        }
    }
}

/// Version 3.5 or later, which `ECC_OPENSSL` names if it is not the one on the path.
#[track_caller]
fn openssl(desk: &Desk, arguments: &str) -> String {
    let mut command = Command::new(std::env::var_os("ECC_OPENSSL").unwrap_or("openssl".into()));
    Ran::of(
        command
            .args(arguments.split_whitespace())
            .current_dir(desk.path("")),
    )
    .ok()
}

/// Makes `theirs` and `ours`, each `.key` and `.pub`, and has each tool read the other's.
fn make_keys(desk: &Desk, name: &str, algorithm: &str) {
    openssl(desk, &format!("genpkey -algorithm {name} -out theirs.key"));
    openssl(desk, "pkey -in theirs.key -pubout -out theirs.pub");
    let family = &name[..6];
    let convert = |form| {
        openssl(
            desk,
            &format!("pkey -in theirs.key -provparam {family}.output_formats={form} -out {form}"),
        )
    };
    for form in ["seed-priv", "seed-only", "bare-seed"] {
        convert(form);
        desk.ok(&format!("pubkey {form} --out derived.pub"));
        assert_eq!(
            desk.read("derived.pub"),
            desk.read("theirs.pub"),
            "{name} {form}"
        );
    }
    for form in ["priv-only", "bare-priv", "oqskeypair"] {
        convert(form);
        let words = format!("the {} key has no seed", name.to_uppercase());
        desk.run(&format!("pubkey {form}")).fails(2, &[&words]);
    }
    // One key's seed beside another's expansion
    openssl(desk, "pkey -in theirs.key -outform DER -out mixed");
    let whole = desk.read("mixed");
    // The second is in the half of an ML-KEM seed that its public key does not depend on.
    for at in [40, 80]
        .into_iter()
        .take(if name.contains("kem") { 2 } else { 1 })
    {
        let mut mixed = whole.clone();
        mixed[at] ^= 1;
        desk.write("mixed", mixed);
        desk.run("pubkey mixed").fails(2, &["does not belong"]);
    }

    desk.keygen("ours", algorithm);
    let rewritten = openssl(
        desk,
        &format!("pkey -in ours.key -provparam {family}.output_formats=seed-only"),
    );
    assert_eq!((rewritten + "\n").as_bytes(), desk.read("ours.key"));
    assert_eq!(
        (openssl(desk, "pkey -in ours.key -pubout") + "\n").as_bytes(),
        desk.read("ours.pub")
    );
}

#[test]
#[ignore = "needs OpenSSL 3.5"]
fn keys_signatures_and_ciphertexts_go_both_ways_with_openssl() {
    let desk = Desk::local();
    desk.write("file", "contents\r\n");
    for name in ML_DSA {
        make_keys(&desk, name, name);
        let pkeyutl = "pkeyutl -rawin -in file -pkeyopt context-string:c";
        desk.ok("sign --key-file theirs.key --context c file --out sig");
        openssl(
            &desk,
            &format!("{pkeyutl} -verify -pubin -inkey theirs.pub -sigfile sig"),
        );
        openssl(&desk, &format!("{pkeyutl} -sign -inkey ours.key -out sig"));
        desk.ok("verify --public-key-file ours.pub -s sig --context c file");
    }
    for name in ML_KEM {
        make_keys(&desk, name, &format!("hpke-{name}"));
        openssl(
            &desk,
            "pkeyutl -encap -pubin -inkey ours.pub -out enc -secret secret",
        );
        assert_eq!(
            desk.ok("hpke decap --key-file ours.key --enc-file enc"),
            hex(desk.read("secret"))
        );
        let enc = desk.ok(&format!(
            "hpke encap --public-key-file theirs.pub --secret-out {name}"
        ));
        desk.write("enc", crate::desk::unhex(&enc));
        openssl(
            &desk,
            "pkeyutl -decap -inkey theirs.key -in enc -secret secret",
        );
        assert_eq!(desk.read("secret"), desk.read(name));
    }
}

#[test]
#[ignore = "needs Python with cryptography"]
fn they_go_both_ways_with_pythons_cryptography() {
    let desk = Desk::served(&[]);
    Ran::of(
        desk.script("python3")
            .args(["-c", include_str!("lattices.py")]),
    )
    .ok();
}
