//! Moving keys from Vault, and the same clients against both servers.

use base64ct::{Base64, Encoding};
use serde_json::{Value, json};

use crate::desk::{Desk, Ran, as_saved, hex, unhex};

/// An Ed25519 key as Vault exports it, and its public key in hex.
fn version(desk: &Desk, number: u8) -> (String, String) {
    desk.write_secret("seed", hex([number; 32]));
    let public_key = desk.ok("pubkey seed -a ed25519");
    let pair = [vec![number; 32], unhex(&public_key)].concat();
    (Base64::encode_string(&pair), public_key)
}

fn export(desk: &Desk, numbers: &[u8]) -> Value {
    let keys = (numbers.iter()).map(|&number| (number.to_string(), version(desk, number).0));
    json!({"request_id": "1", "data": {"keys": Value::from_iter(keys), "name": "k", "type": "ed25519"}})
}

/// The current version, and the numbers of all.
fn held(desk: &Desk, name: &str) -> Value {
    let key: Value = serde_json::from_str(&desk.ok(&format!("keys show {name} --json"))).unwrap();
    let versions = key["versions"].as_array().unwrap().iter();
    let numbers = Value::from_iter(versions.map(|version| version["version"].clone()));
    json!([key["current_version"], numbers])
}

#[test]
fn an_export_keeps_its_numbers_and_a_second_run_adds_the_rest() {
    let desk = Desk::served(&[]);
    let whole = format!("{:#}\n", export(&desk, &[2, 9, 10, 11]));
    for (i, file) in as_saved(&whole).into_iter().enumerate() {
        desk.pipe(&format!("keys import saved-{i} -"), file).ok();
        assert_eq!(
            held(&desk, &format!("saved-{i}")),
            json!([11, [2, 9, 10, 11]])
        );
    }

    // What a run that was cut off leaves.
    desk.write("part", export(&desk, &[2, 9])["data"].to_string());
    desk.ok("keys import k part");
    desk.write("whole", whole);
    for _ in 0..2 {
        let shown = desk.ok("keys import k whole --published --protected");
        assert!(shown.contains("published, protected"));
        assert_eq!(held(&desk, "k"), json!([11, [2, 9, 10, 11]]));
    }
    assert_eq!(
        desk.ok("pubkey --key k --key-version 10"),
        version(&desk, 10).1
    );

    desk.run("keys rotate k --import whole")
        .fails(2, &["keys import"]);
    desk.write("latest", export(&desk, &[20]).to_string());
    desk.ok("keys rotate k --import latest --now");
    desk.ok("keys import k whole");
    assert_eq!(held(&desk, "k"), json!([20, [2, 9, 10, 11, 20]]));
}

#[test]
fn an_export_that_does_not_fit_changes_nothing() {
    let desk = Desk::served(&[]);
    let sound = export(&desk, &[1, 2, 3]);
    let with = |place: &str, value: &str| {
        let mut changed = sound.clone();
        *changed.pointer_mut(place).unwrap() = value.into();
        changed.to_string()
    };
    let (text, first) = (sound.to_string(), version(&desk, 1).0);
    for (file, options, words) in [
        (
            with("/data/keys/3", &Base64::encode_string(&[7; 64])),
            "",
            "version 3: the public key",
        ),
        (
            with("/data/keys/3", &Base64::encode_string(&[7; 32])),
            "",
            "`signing-key`",
        ),
        (
            with("/data/keys/2", ""),
            "",
            "version 2: Vault holds no private key",
        ),
        (
            with("/data/type", "rsa-2048"),
            "",
            "rsa-2048 keys are not supported",
        ),
        (
            with("/data/type", "aes256-gcm96"),
            "",
            "aes256-gcm96 keys are not",
        ),
        (with("/data/type", "ecdsa-p256"), "", "`signing-key`"),
        (text.replace("\"3\"", "\"02\""), "", "no version's number"),
        (text[..text.len() / 2].into(), "", "malformed JSON"),
        (sound["data"]["keys"].to_string(), "", "-format=json"),
        (
            format!("Key  Value\nkeys  map[4:{first}]"),
            "",
            "-format=json",
        ),
        (
            format!("data:\n  keys:\n    \"4\": {first}"),
            "",
            "-format=json",
        ),
        (text.clone(), "--version 7", "leave out --version"),
        (text.clone(), "-a ed448", "not ed448"),
    ] {
        desk.pipe(&format!("keys import k - {options}"), file)
            .fails(2, &[words]);
    }
    desk.run("keys show k").fails(2, &["no key"]);

    desk.ok("keys create other");
    desk.pipe("keys import other -", &text)
        .fails(2, &["version 1 is another key"]);
    desk.pipe("keys import other -", export(&desk, &[2]).to_string())
        .fails(2, &["none of these", "keys rotate other"]);
    assert_eq!(held(&desk, "other"), json!([1, [1]]));
    desk.pipe("keys import k -", export(&desk, &[2]).to_string())
        .ok();
    desk.pipe("keys import k -", export(&desk, &[1]).to_string())
        .fails(2, &["none of these", "newer than this export"]);
    desk.pipe(
        "keys import k - --exportable",
        export(&desk, &[2, 3]).to_string(),
    )
    .fails(2, &["exportable"]);
    assert_eq!(held(&desk, "k"), json!([2, [2]]));
}

#[test]
fn a_later_export_passes_over_trimmed_versions_but_no_number_comes_twice() {
    let desk = Desk::served(&[]);
    let import = |numbers| desk.pipe("keys import k -", export(&desk, numbers).to_string());
    import(&[1, 2, 4]).ok();
    desk.ok("keys delete k --version 1 --yes");
    import(&[1, 2, 3, 4]).fails(2, &["version 3 cannot go below"]);
    import(&[1, 2, 4, 5]).fails(0, &["below 2"]);
    assert_eq!(held(&desk, "k"), json!([5, [2, 4, 5]]));
    desk.ok("keys delete k --yes");
    import(&[1, 2]).fails(2, &["above 5", "another name"]);
}

#[test]
fn a_key_file_takes_the_number_that_it_is_given_and_shows_its_use() {
    let desk = Desk::served(&[]);
    desk.keygen("a", "ed25519");
    desk.ok("keys import k a.key --version 5");
    desk.ok("keys rotate k --import a.key --version 8");
    desk.run("keys rotate k --import a.key --version 7")
        .fails(2, &["above 8"]);
    desk.run("keys rotate k --version 9")
        .fails(2, &["--import"]);
    assert_eq!(held(&desk, "k"), json!([8, [5, 8]]));

    desk.ok("sign --key k");
    let shown = desk.ok("keys show k");
    let rows = shown.lines().skip(2);
    let is_used = rows.map(|row| row.split_whitespace().nth(3) != Some("-"));
    assert!(
        shown.contains("LAST USED") && is_used.eq([false, true]),
        "{shown}"
    );
}

#[test]
#[ignore = "needs vault, cosign, openssl, and Python with hvac and PyJWT"]
fn clients_get_the_same_answers_from_vault_and_eccd() {
    let desk = Desk::local();
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    desk.openssl(&format!(
        "{new} -subj /CN=ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign"
    ));
    for (name, san) in [
        ("server", "IP:127.0.0.1"),
        ("client", "DNS:api.team.example"),
    ] {
        desk.openssl(&format!(
            "{new} -subj /CN={name} -keyout {name}.key -out {name}.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName={san} -addext basicConstraints=CA:FALSE"
        ));
    }
    let flags = [
        ("cert", "server.pem"),
        ("key", "server.key"),
        ("client-ca", "ca.pem"),
    ];
    let [cert, key, ca] =
        flags.map(|(flag, file)| format!("--tls-{flag}={}", desk.path(file).display()));
    let desk = desk.serve(&[&cert, &key, &ca, "--tls-client-optional"]);
    desk.write("servers.py", include_str!("vault/servers.py"));
    desk.write("compare.py", include_str!("vault/compare.py"));
    let ran = Ran::of(desk.script("python3").arg("compare.py"));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
}
