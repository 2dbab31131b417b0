//! GLS254, whose keys are kept in hex.

use crate::desk::{Desk, as_saved, parts};

const ALGORITHM: &str = "--algorithm ecdh-gls254";

#[test]
fn files_stored_keys_and_one_time_keys_agree() {
    let desk = Desk::served(&[]);
    let alice = desk.keygen("alice", "ecdh-gls254");
    desk.ok(&format!("keys create bob {ALGORITHM} --exportable"));
    desk.ok("pubkey --key bob --out bob.pub");
    desk.ok("keys export bob --out bob.key");
    let secret = desk.ok(&format!("exchange --key bob --peer-public-key {alice}"));
    let exchange = format!("exchange {ALGORITHM}");
    let from_file = format!("{exchange} --key-file bob.key --peer-public-key-file alice.pub");
    assert_eq!(desk.ok(&from_file), secret);
    for saved in as_saved(&String::from_utf8(desk.read("alice.key")).unwrap()) {
        desk.write_secret("saved", saved);
        let command = format!("{exchange} --key-file saved --peer-public-key-file bob.pub");
        assert_eq!(desk.ok(&command), secret);
    }

    desk.ok("keys rotate bob");
    let once = desk.ok(&format!("{exchange} --peer-public-key-file bob.pub"));
    let bob = format!(
        "exchange --key bob --peer-public-key {}",
        parts(&once, "public_key")[0]
    );
    let secret = parts(&once, "shared_secret")[0];
    assert_eq!(desk.ok(&format!("{bob} --key-version 1")), secret);
    assert_ne!(desk.ok(&bob), secret);
}

#[test]
fn a_point_comes_back_and_bad_keys_are_refused() {
    for desk in Desk::both() {
        let point = desk.keygen("me", "ecdh-gls254");
        let options = "--curve gls254 --encoding elligator-squared";
        let form = desk.ok(&format!("point encode {options} --file me.pub"));
        assert_eq!(desk.ok(&format!("point decode {options} {form}")), point);

        // x = 0 is the point of order 2.
        let (zero, exchange) = ("00".repeat(32), format!("exchange {ALGORITHM}"));
        desk.write_secret("zero.key", &zero);
        desk.write_secret("large.key", "20".repeat(32));
        desk.keygen("other", "x25519");
        #[rustfmt::skip]
        let rows = [
            (format!("{exchange} --peer-public-key {zero}"), 1, "point on the curve"),
            (format!("point encode {options} {zero}"), 1, "point on the curve"),
            (format!("{exchange} --peer-public-key {point}00"), 2, "must be 32 bytes"),
            (format!("{exchange} --peer-public-key-file other.pub"), 2, "X25519"),
            (format!("pubkey zero.key {ALGORITHM}"), 2, "between 1 and"),
            (format!("pubkey large.key {ALGORITHM}"), 2, "between 1 and"),
            (format!("pubkey me.key {ALGORITHM} --format pem"), 2, "no standard file form"),
            ("pubkey me.key".into(), 2, "add --algorithm"),
        ];
        for (command, code, words) in rows {
            desk.run(&command).fails(code, &[words]);
        }
    }
}
