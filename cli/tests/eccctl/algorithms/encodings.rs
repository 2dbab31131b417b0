//! `--encoding`, and `point`.

use std::collections::HashSet;

use eccd_ffi::Codec;

use crate::desk::{Desk, as_saved, hex, parts, unhex, unmarked};

fn key_options(codec: Codec) -> String {
    format!("-a {} --encoding {}", codec.curve(), codec.encoding())
}

fn point_options(codec: Codec) -> String {
    format!("--curve {} -e {}", codec.curve_name(), codec.encoding())
}

#[test]
fn encoded_keys_exchange_from_files_stored_and_once() {
    let desk = Desk::served(&[]);
    for &codec in Codec::ALL {
        let (options, curve) = (key_options(codec), codec.curve());
        for name in ["alice", "bob"] {
            let public = desk.ok(&format!("keygen {options} --out {name}.key --force"));
            assert_eq!(unhex(&public).len(), codec.representative_len());
            desk.write(&format!("{name}.pub"), public);
        }
        let exchange = format!("exchange {options}");
        let secret = desk.ok(&format!(
            "{exchange} --key-file alice.key --peer-public-key-file bob.pub"
        ));
        desk.ok(&format!("keys import {codec} bob.key -a {curve}"));
        let bob = format!("exchange --key {codec} -e {}", codec.encoding());
        assert_eq!(
            desk.ok(&format!("{bob} --peer-public-key-file alice.pub")),
            secret
        );

        for place in ["--local", ""] {
            let once = desk.ok(&format!(
                "{exchange} {place} --peer-public-key-file bob.pub"
            ));
            let public = parts(&once, "public_key")[0];
            let secret = desk.ok(&format!("{bob} --peer-public-key {public}"));
            assert_eq!(parts(&once, "shared_secret"), [secret]);
        }
    }
    assert_eq!(desk.served_jobs("key_pair"), 0);
}

#[test]
fn pubkey_encodes_a_file_or_a_stored_key_afresh() {
    let desk = Desk::served(&[]);
    let encoding = "--encoding elligator-squared";
    desk.keygen("peer", "x25519");
    desk.keygen("own", "x25519");
    desk.ok("keys import own own.key -a x25519");
    let peer = "exchange --key-file peer.key";
    let secret = desk.ok(&format!("{peer} --peer-public-key-file own.pub"));
    let mut forms = String::new();
    for source in ["own.key", "own.pub", "--key own"].repeat(4) {
        let form = desk.ok(&format!("pubkey {source} {encoding}"));
        assert_eq!(
            desk.ok(&format!("{peer} {encoding} --peer-public-key {form}")),
            secret
        );
        forms += &(form + "\n");
    }
    // Twelve draws of one part of small order among eight agree once in 2^33.
    desk.write("forms", forms);
    let points = desk.ok(&format!(
        "point decode -c curve25519 {encoding} --lines forms"
    ));
    assert!(points.lines().collect::<HashSet<_>>().len() > 1);

    let json = desk.ok(&format!("pubkey own.key {encoding} --json"));
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["encoding"], "elligator-squared");
    let form = json["public_key"].as_str().unwrap();
    assert_eq!(
        desk.ok(&format!("{peer} {encoding} --peer-public-key {form}")),
        secret
    );
}

#[test]
fn points_come_back_from_any_form_of_file() {
    for desk in Desk::both() {
        let point = desk.keygen("key", "ecdh-p256");
        let options = point_options(Codec::P256Squared);
        let decode = format!("point decode {options}");
        desk.ok(&format!("point encode {options} --file key.pub --out raw"));
        assert_eq!(desk.ok(&format!("{decode} --file raw")), point);
        let form = desk.ok(&format!("point encode {options} {point}"));
        assert_eq!(desk.ok(&format!("{decode} {form}")), point);
        for saved in as_saved(&format!("{}\n", form.to_uppercase())) {
            desk.write("saved", saved);
            assert_eq!(desk.ok(&format!("{decode} --file saved")), point);
        }
        desk.write("lines", format!("{form}\r\nabcd\r\n{form}"));
        let output = desk
            .run(&format!("{decode} --lines lines"))
            .fails(1, &["96 bytes"]);
        assert_eq!(
            unmarked(&output),
            format!("{point}\nfailed:line-2\n{point}\n")
        );

        // Raw bytes that a lenient reader would take for a comment and then for hex.
        let tricky = [&b"#"[..], &[0x80; 92], b"\nab"].concat();
        desk.write("raw", &tricky);
        let expected = desk.ok(&format!("{decode} {}", hex(tricky)));
        assert_eq!(desk.ok(&format!("{decode} --file raw")), expected);
    }
}

#[test]
fn mistakes_are_named() {
    let desk = Desk::local();
    desk.keygen("x", "x25519");
    desk.keygen("ed", "ed25519");
    desk.write("prose", "my key?");
    desk.write("short", "abcd");
    let exchange = "exchange --key-file x.key -e elligator2 --peer-public-key-file";
    let point = point_options(Codec::Curve25519Elligator2);
    #[rustfmt::skip]
    let rows = [
        ("keygen -e elligator2 --out new", "only with x25519, x448"),
        ("keygen -a x25519 -e elligator2 --out -", "standard output"),
        ("pubkey x.key -e elligator2", "keygen --encoding"),
        ("pubkey ed.key -e elligator-squared", "Ed25519"),
        (&format!("{exchange} x.pub"), "a plain X25519 key"),
        (&format!("{exchange} ed.key"), "holds a private key"),
        (&format!("{exchange} prose"), "no key found"),
        (&format!("point decode {point} --file x.pub"), "a plain X25519 key"),
        (&format!("point encode {point} --file ed.pub"), "Ed25519"),
        (&format!("point decode {point} --file short"), "short: "),
        (&format!("exchange --key-file x.key --peer-public-key {}", "ab".repeat(64)), "`encoding` elligator-squared"),
        ("point encode -c p256 -e elligator2 00", "only with curve25519, curve448"),
    ];
    for (command, words) in rows {
        desk.run(command).fails(2, &[words]);
    }
    assert!(!desk.path("new").exists());
    let no_form = format!("08{}", "00".repeat(31));
    desk.run(&format!("point encode {point} {no_form}"))
        .fails(1, &["no elligator2 form"]);
}

#[test]
fn the_halves_of_a_pair_in_hex_are_not_mistaken_for_each_other() {
    let desk = Desk::local();
    let public_key = desk.keygen("key", "qdsa25519");
    let options = point_options(Codec::Curve25519Squared);
    desk.run(&format!("point encode {options} --file key.key"))
        .fails(2, &["looks like a private key"]);
    desk.run(&format!("point encode {options} {}", &public_key[1..]))
        .fails(2, &["odd number of hex digits"]);
}

#[test]
fn a_key_whose_json_says_that_it_is_encoded_is_not_taken_for_a_plain_one() {
    let desk = Desk::local();
    desk.keygen("own", "x25519");
    desk.write(
        "peer",
        desk.ok("keygen -a x25519 -e elligator2 --out peer.key --json"),
    );
    let exchange = "exchange --key-file own.key --peer-public-key-file peer";
    desk.run(exchange)
        .fails(2, &["an encoded key", "--encoding"]);
    let secret = desk.ok("exchange --key-file peer.key --peer-public-key-file own.pub");
    assert_eq!(desk.ok(&format!("{exchange} -e elligator2")), secret);
}
