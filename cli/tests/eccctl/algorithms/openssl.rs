//! Key files, signatures and shared secrets, both ways with the `openssl` command.

use eccd_engine::algorithm::{Algorithm, Purpose};

use crate::desk::{Desk, algorithms, hex};

/// An algorithm, our options, and openssl's for the same variant.
const SIGNATURES: &[(&str, &str, &str)] = &[
    ("ed25519", "", ""),
    ("ed448", "", ""),
    ("ecdsa-p256", "", "-digest sha256"),
    ("ecdsa-p256", "--hash sha512", "-digest sha512"),
    ("ecdsa-p384", "", "-digest sha384"),
    ("ecdsa-secp256k1", "", "-digest sha256"),
    ("ecdsa-p521", "", "-digest sha512"),
    ("ecdsa-p521", "--hash SHA256 --format der", "-digest sha256"),
];

/// Makes `theirs.key` and `theirs.pub` with openssl and `ours.key` and `ours.pub` with eccctl, and
/// has each derive the other's public key.
fn make_keys(desk: &Desk, algorithm: Algorithm) {
    let key_type = algorithm.key_type().unwrap();
    let curve = if key_type.is_weierstrass() {
        "EC -pkeyopt ec_paramgen_curve:"
    } else {
        ""
    };
    desk.openssl(&format!(
        "genpkey -algorithm {curve}{key_type} -out theirs.key"
    ));
    desk.openssl("pkey -in theirs.key -pubout -out theirs.pub");
    desk.ok("pubkey theirs.key --out derived.pub");
    assert_eq!(
        desk.read("derived.pub"),
        desk.read("theirs.pub"),
        "{algorithm}"
    );
    desk.keygen("ours", algorithm);
    assert_eq!(
        desk.openssl("pkey -in ours.key -pubout"),
        desk.read("ours.pub"),
        "{algorithm}"
    );
}

#[test]
#[ignore = "needs openssl"]
fn signatures_go_both_ways() {
    let desk = Desk::local();
    desk.write("file", "contents\r\n");
    for (algorithm, ours, theirs) in SIGNATURES {
        make_keys(&desk, algorithm.parse().unwrap());
        let pkeyutl =
            |action: &str| desk.openssl(&format!("pkeyutl -rawin -in file {theirs} {action}"));
        desk.ok(&format!("sign --key-file theirs.key file --out sig {ours}"));
        pkeyutl("-verify -pubin -inkey theirs.pub -sigfile sig");
        pkeyutl("-sign -inkey ours.key -out sig");
        desk.ok(&format!(
            "verify --public-key-file ours.pub --signature-file sig file {ours}"
        ));
    }
}

#[test]
#[ignore = "needs openssl"]
fn shared_secrets_agree() {
    let desk = Desk::local();
    for algorithm in algorithms(Purpose::Exchange) {
        make_keys(&desk, algorithm);
        assert_eq!(
            desk.ok("exchange --key-file theirs.key --peer-public-key-file ours.pub"),
            hex(desk.openssl("pkeyutl -derive -inkey ours.key -peerkey theirs.pub")),
            "{algorithm}"
        );
    }
}

#[test]
#[ignore = "needs openssl"]
fn sec1_files_with_compressed_points_are_read() {
    let desk = Desk::local();
    desk.write("file", "");
    for curve in ["prime256v1", "secp384r1", "secp521r1"] {
        desk.openssl(&format!("ecparam -name {curve} -genkey -out plain.key"));
        desk.openssl("ec -in plain.key -conv_form compressed -out short.key");
        desk.openssl("ec -in short.key -pubout -conv_form compressed -out short.pub");
        for format in ["hex", "pem", "jwk", "ssh"] {
            let public_key = |file: &str| desk.ok(&format!("pubkey {file} --format {format}"));
            assert_eq!(public_key("short.key"), public_key("plain.key"));
            assert_eq!(public_key("short.pub"), public_key("plain.key"));
        }
        desk.ok("sign --key-file short.key file --format raw --out sig");
        desk.ok("verify --public-key-file short.pub --signature-file sig file --format raw");
        desk.run("verify --public-key-file short.pub --signature-file sig file")
            .fails(2, &["--format raw"]);
    }
}

#[test]
#[ignore = "needs openssl"]
fn an_encrypted_key_opens_with_its_passphrase() {
    let desk = Desk::local();
    let public_key = desk.keygen("a", "ed25519");
    desk.write("passphrase", " grüne Tür \n");
    desk.openssl("pkey -in a.key -aes256 -passout file:passphrase -out locked");
    desk.run("pubkey locked")
        .fails(2, &["encrypted", "--passphrase-file"]);
    for file in crate::desk::as_saved(" grüne Tür \n") {
        desk.write("passphrase", file);
        assert_eq!(
            desk.ok("pubkey locked --passphrase-file passphrase"),
            public_key
        );
    }
    desk.write("passphrase", "grüne Tür");
    desk.run("sign --key-file locked --passphrase-file passphrase")
        .fails(2, &["wrong passphrase"]);
    desk.openssl("pkey -in a.key -aes256 -passout file:passphrase -out locked");
    desk.write("passphrase", "grüne Tür  \n");
    desk.ok("sign --key-file locked --passphrase-file passphrase");
    desk.run("hash --out locked")
        .fails(2, &["holds a private key"]);
}
