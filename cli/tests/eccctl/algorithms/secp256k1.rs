//! ECDSA and BIP-340 on secp256k1. `openssl.rs` has its key files and ECDH.

use crate::desk::{Desk, Ran, unhex};

#[test]
fn a_key_set_may_hold_curves_whose_signatures_look_alike() {
    let desk = Desk::served(&[]);
    let algorithms = ["ecdsa-p256", "ecdsa-secp256k1", "ecdsa-p384"];
    for algorithm in algorithms {
        desk.ok(&format!("keys create {algorithm} -a {algorithm}"));
    }
    desk.write("jwks", desk.ok("keys jwks"));
    let common = algorithms
        .iter()
        .flat_map(|&key| [(key, ""), (key, "--format raw")]);
    let own =
        ["--format recoverable", "--hash keccak-256"].map(|options| ("ecdsa-secp256k1", options));
    for (key, options) in common.chain(own) {
        desk.ok(&format!("sign --key {key} -m hi --out sig {options}"));
        let verify = format!("verify --public-key-file jwks -s sig {options}");
        desk.ok(&format!("{verify} -m hi"));
        desk.run(&format!("{verify} -m ho")).fails(1, &["invalid"]);
    }
}

#[test]
fn only_secp256k1_has_recoverable_signatures_and_keccak() {
    let desk = Desk::local();
    desk.keygen("k", "ecdsa-secp256k1");
    let mut signature = unhex(&desk.ok("sign --key-file k.key -m hi --format recoverable"));
    desk.write("sig", &signature);
    let verify = "verify --public-key-file k.pub -s sig -m hi";
    desk.run(verify).fails(2, &["--format recoverable"]);
    signature[64] += 27;
    desk.write("sig", &signature);
    desk.run(&format!("{verify} --format recoverable"))
        .fails(1, &["not 27 or 28"]);
    desk.run("pubkey k.key --format ssh").fails(2, &["OpenSSH"]);

    desk.keygen("p", "ecdsa-p256");
    for options in ["--format recoverable", "--hash keccak-256"] {
        desk.run(&format!("sign --key-file p.key -m hi {options}"))
            .fails(2, &["cannot be used with ecdsa-p256"]);
    }
}

#[test]
fn bip340_signs_afresh_with_a_file_or_any_version_of_a_stored_key() {
    let desk = Desk::served(&[]);
    assert_eq!(unhex(&desk.keygen("b", "bip340")).len(), 32);
    desk.ok("keys import b b.key -a bip340");
    let signatures = ["--key b", "--key b", "--key-file b.key -a bip340"]
        .map(|key| desk.ok(&format!("sign {key} -m hi")));
    assert_ne!(signatures[0], signatures[1]);
    desk.ok("keys rotate b");
    for signature in signatures {
        for key in ["--key b", "--public-key-file b.pub -a bip340"] {
            let verify = format!("verify {key} --signature {signature}");
            desk.ok(&format!("{verify} -m hi"));
            desk.run(&format!("{verify} -m ho")).fails(1, &["invalid"]);
        }
    }
    desk.run("sign --key b -m hi --context c")
        .fails(2, &["cannot be used with bip340"]);
}

#[test]
#[ignore = "needs Python with eth-keys"]
fn an_ethereum_library_recovers_the_signers_address() {
    let desk = Desk::served(&[]);
    Ran::of(
        desk.script("python3")
            .args(["-c", include_str!("secp256k1.py")]),
    )
    .ok();
}
