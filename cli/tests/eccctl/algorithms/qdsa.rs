//! qDSA, whose keys are kept in hex.

use crate::desk::Desk;

#[test]
fn files_and_stored_keys_sign_alike() {
    let desk = Desk::served(&["--max-message-bytes", "100"]);
    desk.write("note", "hello");
    desk.write("empty", "");
    desk.write("long", [0; 101]);
    let mut signatures = Vec::new();
    desk.keygen("me", "qdsa25519");
    for name in ["qdsa25519", "qdsa25519-strict"] {
        desk.ok(&format!("pubkey me.key -a {name} --out me.pub"));
        desk.ok(&format!("keys import {name} me.key -a {name} --exportable"));
        desk.ok(&format!("keys export {name} --out {name}.key"));
        assert_eq!(desk.read(&format!("{name}.key")), desk.read("me.key"));
        for (message, other) in [("note", "empty"), ("empty", "note")] {
            let signature = desk.ok(&format!("sign --key-file me.key -a {name} {message}"));
            assert_eq!(desk.ok(&format!("sign --key {name} {message}")), signature);
            for key in [
                format!("--key {name}"),
                format!("-a {name} --public-key-file me.pub"),
            ] {
                let verify = format!("verify {key} --signature {signature}");
                assert_eq!(desk.ok(&format!("{verify} {message}")), "valid");
                desk.run(&format!("{verify} {other}"))
                    .fails(1, &["the key and the file must be"]);
            }
            signatures.push(signature);
        }
        desk.ok(&format!("keys rotate {name}"));
        let signature = desk.ok(&format!("sign --key {name} note"));
        assert!(!signatures.contains(&signature));
        desk.ok(&format!("verify --key {name} --signature {signature} note"));
        for (arguments, words) in [
            ("--prehash note", "`prehash` cannot be used"),
            ("--context app note", "context cannot be used"),
            ("long", "sign a hash of the file"),
        ] {
            desk.run(&format!("sign --key {name} {arguments}"))
                .fails(2, &[words]);
        }
    }
    assert_eq!(signatures[..2], signatures[2..]);
    assert_eq!(desk.ok("keys jwks"), r#"{"keys":[]}"#);
}
