//! `hpke`.

use eccd_engine::algorithm::Purpose;

use crate::desk::{Desk, algorithms, hex, parts};

#[test]
fn what_is_sealed_opens_in_each_form() {
    for desk in Desk::both() {
        for algorithm in algorithms(Purpose::Hpke) {
            desk.keygen("to", algorithm);
            for plaintext in [&b""[..], b"\xff\x00 binary\r\n"] {
                desk.write("plain", plaintext);
                desk.write("hex", desk.ok("hpke seal --public-key-file to.pub plain"));
                assert_eq!(desk.ok("hpke open --key-file to.key hex"), hex(plaintext));
                desk.write(
                    "json",
                    desk.ok("hpke seal --public-key-file to.pub plain --json"),
                );
                assert_eq!(desk.ok("hpke open --key-file to.key json"), hex(plaintext));
                desk.ok("hpke seal --public-key-file to.pub plain --out raw");
                desk.ok("hpke open --key-file to.key raw --out opened");
                assert_eq!(
                    (&desk.read("opened")[..], desk.mode("opened")),
                    (plaintext, 0o600)
                );
            }
        }
    }
}

#[test]
fn the_first_message_of_rfc_9180_opens() {
    let desk = Desk::local();
    desk.write_secret(
        "key",
        "4612c550263fc8ad58375df3f557aac531d26850903e55a9f23f21d8534e8ac8",
    );
    desk.write("ct", "f938558b5d72f1a23810b4be2ab4f84331acc02fc97babc53a52ae8218a355a96d8770ac83d07bea87e13c512a");
    let key = "--key-file key -a hpke-x25519 --enc 37fda3567bdbd628e88668c3c8d7e97d1d1253b6d4ea6d44c150f741f1bf4431";
    let options = format!("--info-hex {} --aad Count-0", hex("Ode on a Grecian Urn"));
    assert_eq!(
        desk.ok(&format!("hpke open {key} {options} ct --out -")),
        "Beauty is truth, truth beauty"
    );
    assert_eq!(
        desk.ok(&format!("hpke decap {key}")),
        "fe0e18c9f024ce43799ae393c7e8fe8fce9d218875e8227b0187c04e7d2ea1fc"
    );
}

#[test]
fn every_option_must_match() {
    let desk = Desk::served(&[]);
    desk.keygen("to", "hpke-x25519");
    desk.keygen("from", "hpke-x25519");
    desk.write("psk", "ab".repeat(32) + "\r\n");
    let options = [
        "--kdf hkdf-sha512",
        "--aead chacha20-poly1305",
        "--info i",
        "--aad a",
        "--psk-file psk --psk-id p",
    ];
    desk.ok(&format!(
        "hpke seal --public-key-file to.pub --sender-key-file from.key -m hi -o sealed {}",
        options.join(" ")
    ));
    assert_eq!(desk.served_jobs("hpke_seal"), 0, "key files stay here");

    let options = [&options[..], &["--sender-public-key-file from.pub"]].concat();
    let open = |options: &[&str]| {
        desk.run(&format!(
            "hpke open --key-file to.key sealed {}",
            options.join(" ")
        ))
    };
    assert_eq!(open(&options).ok(), hex("hi"));
    for left_out in 0..options.len() {
        let mut fewer = options.clone();
        fewer.remove(left_out);
        assert_eq!(open(&fewer).fails(1, &["those of the seal"]), "");
    }
    open(&["--psk-file psk"]).fails(2, &["--psk-id"]);
    open(&["--psk-file to.pub --psk-id p"]).fails(2, &["not in hex"]);
    desk.write("sealed", "abcd");
    open(&[]).fails(1, &["too short"]);
    desk.write("sealed", desk.read("to.pub"));
    open(&[]).fails(2, &["a PEM block labelled PUBLIC KEY"]);
}

#[test]
fn both_sides_derive_the_same_secrets() {
    let desk = Desk::served(&[]);
    desk.keygen("to", "hpke-x25519");
    let made = desk.ok("hpke encap --public-key-file to.pub");
    desk.write("enc", parts(&made, "enc")[0]);
    assert_eq!(
        parts(&made, "shared_secret"),
        [desk.ok("hpke decap --key-file to.key --enc-file enc")]
    );

    let options = "--aead export-only --export 16:a --export 40";
    let sent = desk.ok(&format!("hpke seal --public-key-file to.pub {options}"));
    let received = desk.ok(&format!(
        "hpke open --key-file to.key --enc {} {options}",
        parts(&sent, "sealed")[0]
    ));
    let exported = parts(&sent, "exported");
    assert_eq!(
        exported
            .iter()
            .map(|secret| secret.len() / 2)
            .collect::<Vec<_>>(),
        [16, 40]
    );
    assert_eq!(parts(&received, "exported"), exported);
    desk.run(&format!(
        "hpke seal --public-key-file to.pub {options} -m hi"
    ))
    .fails(2, &["encrypts nothing"]);
}

#[test]
fn encap_never_puts_its_secret_where_seal_puts_what_is_sent() {
    let desk = Desk::local();
    desk.keygen("to", "hpke-x25519");
    let encap = |options: &str| desk.run(&format!("hpke encap --public-key-file to.pub {options}"));
    encap("--out sent").fails(2, &["--secret-out"]);
    assert!(!desk.path("sent").exists());
    for options in ["", "--json --force"] {
        let sent = encap(&format!("--secret-out secret {options}")).ok();
        assert!(
            !sent.contains("secret") || sent.contains(r#""shared_secret":"""#),
            "{sent}"
        );
        desk.write("sent", sent);
        let received = desk.ok("hpke decap --key-file to.key --enc-file sent");
        assert_eq!(
            (hex(desk.read("secret")), desk.mode("secret")),
            (received, 0o600)
        );
    }
    encap("--secret-out secret").fails(2, &["secret exists"]);
}

#[test]
fn only_the_flag_sends_a_server_what_could_stay_here() {
    let desk = Desk::served(&[]);
    let peer = desk.keygen("to", "hpke-x25519");
    desk.keygen("a", "ed25519");
    desk.ok("sign --key-file a.key -m hi --out sig");
    for (job, command) in [
        ("hpke_seal", "hpke seal --public-key-file to.pub -m hi"),
        ("hpke_encap", "hpke encap --public-key-file to.pub"),
        (
            "exchange",
            &format!("exchange -a x25519 --peer-public-key {peer}"),
        ),
        ("verify", "verify --public-key-file a.pub -s sig -m hi"),
    ] {
        desk.ok(command);
        assert_eq!(desk.served_jobs(job), 0, "{command}");
        desk.ok(&format!("{command} --server {}", desk.server().url()));
        assert_eq!(desk.served_jobs(job), 1, "{command}");
    }
}
