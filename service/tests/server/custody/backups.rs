//! Backups, restores, and the stores that earlier releases wrote.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};

use super::support::*;

#[tokio::test]
async fn a_backup_restores_as_the_manual_says() {
    let ((_process, home), admin) = fresh();
    let key = admin.create_key("k", "ed25519").await;
    let signer = admin.create_token("t", &["k"], &["sign"]).await;
    let file = home.path().join("monday.db");
    let file = file.to_str().unwrap();
    assert!(home.run(&["backup", file]).status.success());
    admin.create_key("later", "ed25519").await;
    assert!(!home.run(&["backup", file]).status.success());
    assert!(!home.run(&["restore", file]).status.success());

    let new = Home::new(&[]);
    assert!(!new.run(&["backup", "nothing.db"]).status.success());
    assert!(
        !new.run(&["restore", home.path().join("master.key").to_str().unwrap()])
            .status
            .success()
    );
    assert_eq!(new.path().read_dir().unwrap().count(), 0);
    assert!(new.run(&["restore", file]).status.success());
    let without_key = new.run(&[]);
    assert!(
        !without_key.status.success()
            && String::from_utf8_lossy(&without_key.stderr).contains("master.key is missing")
    );
    std::fs::copy(
        home.path().join("master.key"),
        new.path().join("master.key"),
    )
    .unwrap();
    assert!(new.run(&["rotate-master-key"]).status.success());
    let restored = new.start();
    assert_eq!(restored.admin.get("/v1/keys").await["keys"], json!([key]));
    assert_eq!(
        restored.admin.with(signer.token.as_deref()).sign("k").await,
        signer.sign("k").await
    );
}

#[tokio::test]
async fn a_restore_checks_the_master_key_and_the_file_before_it_writes() {
    let ((_process, home), admin) = fresh();
    admin.create_key("k", "ed25519").await;
    let file = home.file("backup.db");
    home.succeeds(&["backup", &file]);
    let whole = fs::read(&file).unwrap();
    fs::write(home.file("cut.db"), &whole[..whole.len() - 4096]).unwrap();
    fs::write(home.file("empty.db"), "").unwrap();
    fs::write(home.file("wrong.key"), "ab".repeat(32)).unwrap();

    let new = Home::new(&[]);
    new.refuses(
        &[
            "restore",
            &file,
            "--master-key-file",
            &home.file("wrong.key"),
        ],
        "wrong master key",
    );
    new.refuses(
        &["restore", &file, "--master-key-file", "absent.key"],
        "absent.key is missing",
    );
    new.refuses(&["restore", &home.file("cut.db")], "as a backup");
    new.refuses(&["restore", &home.file("empty.db")], "as a backup");
    assert_eq!(new.path().read_dir().unwrap().count(), 0);

    let mut restore = new.command();
    restore.args([
        "restore",
        &file,
        "--master-key-file",
        &home.file("master.key"),
    ]);
    assert!(
        restore
            .env("TMPDIR", "/nonexistent")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(fs::read(&file).unwrap(), whole);
}

#[tokio::test]
async fn verifying_a_backup_finds_a_wrong_key_and_any_damaged_record() {
    let ((_process, home), admin) = fresh();
    admin.create_key("precious", "ed25519").await;
    admin.create_token("t", &["precious-*"], &["sign"]).await;
    let said = home.succeeds(&["backup", "backup.db", "--verify"]);
    assert!(said.contains("opens its 1 key and 1 token"), "{said}");
    home.refuses(&["backup", "backup.db", "--verify"], "cannot create");
    home.refuses(&["backup", "--verify"], "name one file");

    let (file, elsewhere) = (home.file("backup.db"), home.sibling(&[]));
    let whole = fs::read(&file).unwrap();
    elsewhere.succeeds(&["backup", "--verify", &file]);
    assert_eq!(fs::read(&file).unwrap(), whole);
    assert_eq!(elsewhere.path().read_dir().unwrap().count(), 1);
    elsewhere.refuses(&["backup", "--verify", "absent.db"], "cannot read");

    // SQLite finds no fault in these.
    for (field, words) in [
        (&b"ed25519"[..], "version 1 of the key \"precious\""),
        (b"precious-*", "the token \"t\""),
    ] {
        let mut damaged = whole.clone();
        let at = whole.windows(field.len()).position(|bytes| bytes == field);
        damaged[at.unwrap()] ^= 1;
        fs::write(elsewhere.file("damaged.db"), damaged).unwrap();
        elsewhere.refuses(&["backup", "--verify", "damaged.db"], words);
    }
    fs::write(elsewhere.file("master.key"), "ab".repeat(32)).unwrap();
    elsewhere.refuses(&["backup", "--verify", &file], "wrong master key");
}

#[tokio::test]
async fn a_killed_restore_leaves_all_or_no_store_and_can_be_repeated() {
    let ((_process, home), admin) = fresh();
    let key = admin.create_key("k", "ed25519").await;
    let file = home.file("backup.db");
    home.succeeds(&["backup", &file]);
    for first_sign in ["store.id", "keys.db", "keys.db-wal"] {
        let new = home.sibling(&[]);
        let mut restore = new.command();
        restore
            .args(["restore", &file])
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = restore.spawn().unwrap();
        while !new.path().join(first_sign).exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        if !new.run(&["backup", "whole.db"]).status.success() {
            new.refuses(&[], "restore a backup");
            new.succeeds(&["restore", &file]);
        }
        assert_eq!(
            new.start().admin.get("/v1/keys").await["keys"],
            json!([key])
        );
    }
}

/// The fixtures' secrets are public test values. Never rewrite one: add one for each new format.
pub const FORMATS: [(&[u8], &str); 2] = [
    (
        include_bytes!("fixtures/format-1.db"),
        include_str!("fixtures/format-1.json"),
    ),
    (
        include_bytes!("fixtures/format-2.db"),
        include_str!("fixtures/format-2.json"),
    ),
];
const FORMAT_2_BACKUP: &[u8] = include_bytes!("fixtures/format-2-backup.db");

pub fn home_with(name: &str, contents: &[u8]) -> Home {
    let home = Home::new(&["--allow-xmss-signing"]);
    fs::write(home.file(name), contents).unwrap();
    fs::write(home.file("master.key"), "01".repeat(32)).unwrap();
    home
}

async fn assert_whole(home: &Home, expected: &str, restored: bool) {
    let mut expected: Value = serde_json::from_str(expected).unwrap();
    let process = home.start();
    let admin = &process.admin;
    let stateful = expected.get("xmss_signature").cloned();
    if stateful.is_some() && restored {
        let version = &mut expected["keys"][2]["versions"][0];
        (version["closed"], version["signatures_left"]) = (json!(true), json!("0"));
    }
    for key in expected["keys"].as_array_mut().unwrap() {
        (key["published"], key["protected"]) = (json!(false), json!(false));
    }
    assert_eq!(admin.get("/v1/keys").await["keys"], expected["keys"]);
    // This seals the key anew, and it must sign as before.
    admin
        .change("signer", "config", json!({"published": true}))
        .await;
    drop(process);
    let process = home.start();
    let admin = &process.admin;
    admin.with(None).get("/v1/keys/signer/jwks").await;
    assert_eq!(admin.get("/v1/tokens").await["tokens"], expected["tokens"]);
    assert_eq!(
        admin.with(expected["token"].as_str()).sign("signer").await,
        expected["signed"]
    );
    assert_eq!(
        admin.create_key("deleted", "ed25519").await["current_version"],
        2
    );
    if let Some(signature) = stateful {
        let job = json!({"key": "stateful", "message": "aGk=", "signature": signature});
        assert_eq!(admin.ok("POST /v1/verify", job).await["valid"], true);
        match restored {
            true => assert_eq!(admin.sign_verdict("stateful").await, "400 VERSION_CLOSED"),
            false => assert_eq!(admin.sign("stateful").await["signatures_left"], "1022"),
        }
    }
}

#[tokio::test]
async fn a_store_of_each_format_opens_whole() {
    for (store, expected) in FORMATS {
        assert_whole(&home_with("keys.db", store), expected, false).await;
    }
}

/// A backup of format 1 is a store of that format.
#[tokio::test]
async fn a_backup_of_each_format_restores_whole() {
    for (backup, expected) in [FORMATS[0], (FORMAT_2_BACKUP, FORMATS[1].1)] {
        let home = home_with("backup.db", backup);
        home.succeeds(&["backup", "--verify", "backup.db"]);
        home.succeeds(&["restore", "backup.db"]);
        assert_whole(&home, expected, true).await;
    }
}

#[tokio::test]
async fn a_backup_leaves_its_source_in_the_format_that_it_has() {
    for (store, expected) in FORMATS {
        let home = home_with("keys.db", store);
        home.succeeds(&["backup", "backup.db"]);
        // SQLite's header, of 100 bytes, notes that its log is turned on.
        assert!(fs::read(home.file("keys.db")).unwrap()[100..] == store[100..]);
        let new = home.sibling(&["--allow-xmss-signing"]);
        new.succeeds(&["restore", &home.file("backup.db")]);
        assert_whole(&new, expected, true).await;
    }
}
