//! `hpke open --key` of what is too large for the server. The sealing side is the C core's.

use eccd_ffi::{Aead, Kdf, Kem};
use serde_json::Value;

use crate::desk::{Desk, hex, parts};

const LIMIT: usize = 4096;

fn small_server() -> Desk {
    let desk = Desk::served(&["--max-message-bytes", "4096", "--max-body-bytes", "6000"]);
    desk.write("plain", [0xa5; LIMIT + 1]);
    desk
}

/// Makes the stored key `to`, and `to.pub`.
fn stored_key() -> Desk {
    let desk = small_server();
    desk.ok("keys create to -a hpke-x25519");
    desk.ok("pubkey --key to --out to.pub");
    desk
}

#[test]
fn twenty_megabytes_open() {
    let desk = Desk::served(&[]);
    desk.ok("keys create to -a hpke-x25519");
    desk.ok("pubkey --key to --out to.pub");
    let plaintext = b"twenty bytes of text".repeat(1_000_000);
    desk.write("plain", &plaintext);
    desk.ok("hpke seal --public-key-file to.pub plain --out sealed");
    desk.ok("hpke open --key to sealed --out opened");
    assert!(desk.read("opened") == plaintext);
    assert_eq!(desk.mode("opened"), 0o600);
}

#[test]
fn every_kem_mode_kdf_and_cipher_opens() {
    let desk = small_server();
    desk.write("psk", "ab".repeat(32));
    let ciphers = Aead::ALL.iter().filter(|&&aead| aead != Aead::ExportOnly);
    let kdfs = Kdf::ALL.iter().map(|kdf| format!("--kdf {kdf}"));
    // Four and three have no common factor, so every pair comes up.
    let mut suites = (kdfs.chain([String::new()]).cycle()).zip(ciphers.cycle());
    let mut opened = 0;
    for (index, kem) in Kem::ALL.iter().enumerate() {
        let algorithm = eccd_engine::algorithm::Algorithm::Hpke(*kem);
        let name = format!("to{index}");
        desk.ok(&format!("keys create {name} -a {algorithm}"));
        desk.ok(&format!("pubkey --key {name} --format hex --out to.pub"));
        let mut senders = vec![("", "")];
        if kem.has_authenticated_mode() {
            desk.keygen("from", algorithm);
            senders.push((
                "--sender-key-file from.key",
                "--sender-public-key-file from.pub",
            ));
        }
        for (sender, sender_public) in senders {
            for psk in ["", "--psk-file psk --psk-id p --info i --aad a"] {
                let (kdf, aead) = suites.next().unwrap();
                let options = format!("{kdf} --aead {aead} {psk} --export 70:c --export 0");
                let sent = desk.ok(&format!(
                    "hpke seal -a {algorithm} --public-key-file to.pub {sender} {options} plain -o sealed"
                ));
                let received = desk.ok(&format!(
                    "hpke open --key {name} {sender_public} {options} sealed"
                ));
                let case = format!("{algorithm} {sender} {options}");
                assert_eq!(
                    parts(&received, "plaintext"),
                    [hex(desk.read("plain"))],
                    "{case}"
                );
                assert_eq!(parts(&sent, "exported")[0].len(), 140);
                assert_eq!(
                    parts(&received, "exported"),
                    parts(&sent, "exported"),
                    "{case}"
                );
                opened += 1;
            }
        }
    }
    assert_eq!(desk.served_jobs("hpke_decap"), opened);
}

#[test]
fn each_version_that_is_not_retired_is_tried() {
    let desk = stored_key();
    desk.ok("hpke seal --public-key-file to.pub plain -o sealed");
    desk.ok("keys rotate to");
    desk.ok("keys rotate to --stage");
    let open = |options: &str| desk.run(&format!("hpke open --key to sealed {options}"));
    let answer: Value = serde_json::from_str(&open("--json").ok()).unwrap();
    assert_eq!(answer["key_version"], 1);
    assert_eq!(open("--key-version 1").ok(), hex(desk.read("plain")));
    open("--key-version 2").fails(1, &["could not be opened"]);
    desk.ok("keys retire to --version 1");
    open("").fails(1, &["could not be opened"]);
    open("--key-version 1").fails(1, &["retired"]);
}

#[test]
fn trying_the_versions_keeps_to_a_rate() {
    let desk = stored_key();
    desk.ok("hpke seal --public-key-file to.pub plain -o sealed");
    for _ in 0..8 {
        desk.ok("keys rotate to");
    }
    desk.ok("tokens create slow --keys to --jobs * --rate 5 --out token");
    let opened = desk.ok("hpke open --key to sealed --token-file token");
    assert_eq!(opened, hex(desk.read("plain")));
}

#[test]
fn what_is_wrong_gives_no_plaintext() {
    let desk = stored_key();
    desk.ok("hpke seal --public-key-file to.pub plain -o sealed");
    desk.write("psk", "ab".repeat(32));
    let open = |options: &str| desk.run(&format!("hpke open --key to sealed -o opened {options}"));
    for options in ["--info i", "--aad a", "--psk-file psk --psk-id p"] {
        open(options).fails(1, &["those of the seal"]);
    }
    open("--psk-file psk --psk-id=").fails(2, &["psk_id"]);
    open("--export 8161").fails(2, &["8160"]);
    let sealed = desk.read("sealed");
    let low_order = [&[0; 32], &sealed[32..]].concat();
    for damaged in [low_order, [&sealed[..], b"x"].concat()] {
        desk.write("sealed", damaged);
        open("").fails(1, &["could not be opened"]);
    }
    assert!(!desk.path("opened").exists());
}

#[test]
fn only_what_the_server_would_refuse_needs_hpke_decap() {
    let desk = stored_key();
    desk.ok("tokens create opener --keys to --jobs hpke_open --out opener");
    desk.ok("tokens create both --keys to --jobs hpke_open,hpke_decap --out both");
    // The last is within the limit on a message, and past that on a request.
    let long_aad = format!("--aad {}", "a".repeat(LIMIT));
    for (length, options, fits) in [
        (LIMIT, "", true),
        (LIMIT + 1, "", false),
        (LIMIT, &long_aad, false),
    ] {
        desk.write("plain", vec![1; length]);
        desk.ok(&format!(
            "hpke seal --public-key-file to.pub plain -o sealed {options}"
        ));
        let open = |token| {
            desk.run(&format!(
                "hpke open --key to sealed {options} --token-file {token}"
            ))
        };
        assert_eq!(open("both").ok(), "01".repeat(length));
        match fits {
            true => assert_eq!(open("opener").ok(), "01".repeat(length)),
            false => drop(open("opener").fails(3, &["too large for the server", "hpke_decap"])),
        }
    }
}
