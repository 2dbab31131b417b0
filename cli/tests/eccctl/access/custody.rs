//! `keys`, `tokens`, and jobs with stored keys.

use serde_json::Value;

use crate::desk::{Desk, Ran, as_saved, hex, parts};

fn json(desk: &Desk, arguments: &str) -> Value {
    serde_json::from_str(&desk.ok(&format!("{arguments} --json"))).unwrap()
}

#[test]
fn a_key_is_published_protected_and_given_a_period() {
    let desk = Desk::served(&[]);
    let made = desk.ok("keys create --published k --protected --rotation-period 30d");
    assert!(made.contains("published, protected, rotates every 30d\n"));
    assert!(
        desk.ok("keys rotate k")
            .contains("version 2: becomes current at")
    );
    assert_eq!(json(&desk, "keys rotate k --now")["current_version"], 3);
    assert_eq!(desk.run("keys retire k --version 1").stderr, "");
    desk.run("keys retire k --version 3")
        .fails(0, &["`k` is disabled"]);
    desk.run("keys delete k --yes").fails(1, &["protected"]);
    let key = json(&desk, "keys config k --protected=false --rotation-period 0");
    assert!(key["published"] == true && key["rotation_period"].is_null());
    desk.ok("keys delete k --yes");
}

#[test]
fn a_key_goes_through_its_life() {
    let desk = Desk::served(&[]);
    let states = |key: Value| -> Vec<String> {
        let versions = key["versions"].as_array().unwrap().iter();
        versions
            .map(|version| version["state"].as_str().unwrap().into())
            .collect()
    };
    let verify = || desk.run("verify --key k --signature-file sig -m hi");
    desk.run("sign --key k").fails(2, &["eccctl keys create"]);
    assert!(
        desk.ok("keys create k")
            .contains(&desk.ok("pubkey --key k"))
    );
    desk.run("keys create k").fails(2, &["exists"]);
    desk.ok("sign --key k -m hi --out sig");

    assert_eq!(
        states(json(&desk, "keys rotate k --stage")),
        ["current", "staged"]
    );
    assert_eq!(
        states(json(&desk, "keys activate k --version 2")),
        ["previous", "current"]
    );
    assert_eq!(json(&desk, "sign --key k --prehash")["key_version"], 2);
    assert_eq!(
        json(&desk, "keys jwks k")["keys"].as_array().unwrap().len(),
        2
    );
    verify().ok();
    desk.ok("keys retire k --version 1");
    verify().fails(1, &["invalid"]);
    desk.run("sign --key k --key-version 1")
        .fails(1, &["keys restore"]);
    desk.run("pubkey --key k --key-version 1")
        .fails(1, &["keys restore"]);
    desk.ok("keys restore k --version 1");
    verify().ok();

    desk.run("keys export k --out copy").fails(3, &["export"]);
    assert!(!desk.path("copy").exists());
    desk.run("keys delete k").fails(2, &["--yes"]);
    desk.ok("keys delete k --version 1 --yes");
    let list = desk.ok("keys list");
    let row: Vec<_> = list.lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(row, ["k", "ed25519", "2", "1", "no"]);
    desk.ok("keys delete k --yes");
    desk.run("keys show k").fails(2, &["keys list"]);
}

#[test]
fn an_imported_key_is_the_files_key() {
    let desk = Desk::served(&[]);
    desk.keygen("first", "ed25519");
    desk.keygen("second", "ed25519");
    desk.keygen("exchange", "x25519");
    desk.ok("keys import k first.key --exportable");
    assert_eq!(
        desk.ok("sign --key k"),
        desk.ok("sign --key-file first.key")
    );
    desk.run("keys rotate k --import exchange.key")
        .fails(2, &["X25519"]);
    desk.ok("keys rotate k --import second.key");
    assert_eq!(
        desk.ok("sign --key k"),
        desk.ok("sign --key-file second.key")
    );
    desk.ok("keys export k --version 1 --out copy");
    assert_eq!(
        (desk.read("copy"), desk.mode("copy")),
        (desk.read("first.key"), 0o600)
    );

    desk.run("keys import x exchange.key")
        .fails(2, &["x25519 or hpke-x25519", "--algorithm"]);
    desk.ok("keys import x exchange.key --algorithm x25519");
    let peer = format!("--peer-public-key {}", desk.keygen("peer", "x25519"));
    assert_eq!(
        desk.ok(&format!("exchange --key x {peer}")),
        desk.ok(&format!("exchange --key-file exchange.key {peer}"))
    );
}

#[test]
fn stored_keys_and_key_files_mix_in_hpke() {
    let desk = Desk::served(&[]);
    desk.keygen("file", "hpke-x25519");
    desk.ok("keys create stored -a hpke-x25519");
    desk.ok("pubkey --key stored --out stored.pub");

    desk.ok("hpke seal --key stored --sender-key-file file.key -m hi --out sealed");
    assert_eq!(desk.served_jobs("hpke_seal"), 0, "key files stay here");
    assert_eq!(
        desk.ok("hpke open --key stored --sender-public-key-file file.pub sealed"),
        hex("hi")
    );

    let made = desk.ok("hpke encap --public-key-file file.pub --sender-key stored");
    let decap = format!(
        "hpke decap --key-file file.key --sender-public-key-file stored.pub --enc {}",
        parts(&made, "enc")[0]
    );
    assert_eq!(parts(&made, "shared_secret"), [desk.ok(&decap)]);
    desk.run("sign --key stored").fails(2, &["HPKE"]);
}

#[test]
fn a_token_does_what_its_scope_says() {
    let desk = Desk::served(&[]);
    desk.ok("keys create app-1");
    desk.ok("keys create other");
    desk.ok("tokens create app --keys app-* --jobs sign,hash --ttl 1h --out token");
    assert_eq!(desk.mode("token"), 0o600);
    desk.run("tokens create late --keys= --jobs= --out token")
        .fails(2, &["--force"]);
    let token = String::from_utf8(desk.read("token")).unwrap();
    let list = desk.ok("tokens list");
    assert!(
        list.contains("sign,hash") && !list.contains("late") && !list.contains(token.trim()),
        "{list}"
    );

    for file in as_saved(&format!("# for the app\n{token}")) {
        desk.write("saved", file);
        desk.ok("sign --key app-1 --token-file saved");
    }
    let run = |arguments: &str| Ran::of(desk.command(arguments).env("ECCCTL_TOKEN", &token));
    run("sign --key app-1").ok();
    run("sign --key other").fails(3, &["scope"]);
    run(&format!(
        "verify --key app-1 --signature {}",
        "00".repeat(64)
    ))
    .fails(3, &["scope"]);
    run("keys rotate app-1").fails(3, &["admin.token"]);
    desk.write("saved", token.repeat(2));
    desk.run("status --token-file saved")
        .fails(2, &["one token"]);

    desk.ok("tokens revoke app");
    let refused = run("sign --key app-1");
    assert!(!refused.stderr.contains(token.trim()));
    refused.fails(3, &["came from ECCCTL_TOKEN"]);
}

#[test]
fn the_local_admin_token_is_a_fallback() {
    let strict = Desk::served(&["--require-token"]);
    strict.ok("hash");
    Ran::of(strict.command("hash").env_remove("ECCD_DATA_DIR")).fails(3, &["ECCCTL_TOKEN"]);

    // Another server's token spoils only what needs one.
    let open = Desk::served(&[]);
    open.ok("keys create k");
    open.write("jobs", r#"{"sign": {"key": "k", "message": ""}}"#);
    open.ok("batch jobs");
    let run = |arguments: &str| {
        Ran::of(
            open.command(arguments)
                .env("ECCD_DATA_DIR", strict.server().directory()),
        )
    };
    run("hash").ok();
    assert!(run("batch jobs").fails(1, &[]).contains("TOKEN_REQUIRED"));
    run("keys list").fails(3, &["admin.token", "--token-file"]);
}
