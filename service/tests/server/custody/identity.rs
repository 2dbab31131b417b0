//! A server keeps to its own store, and makes one only where there has been none.

use std::fs;

use serde_json::{Value, json};

use super::support::*;

#[tokio::test]
async fn a_server_takes_no_file_that_is_put_in_the_place_of_its_store() {
    let deleted = |_: &str, store: &str| fs::remove_file(store).unwrap();
    let renamed = |other: &str, store: &str| fs::rename(other, store).unwrap();
    let overwritten = |other: &str, store: &str| fs::copy(other, store).map(drop).unwrap();
    let ways = [
        ("older.db", deleted as fn(&str, &str)),
        ("older.db", renamed),
        ("other.db", renamed),
        ("older.db", overwritten),
        ("other.db", overwritten),
        ("backup.db", overwritten),
        ("restored.db", overwritten),
        ("master.key", overwritten),
    ];
    for (case, (file, replace)) in ways.into_iter().enumerate() {
        let ((_process, home), admin) = fresh();
        let (other, restored) = (home.sibling(&[]), home.sibling(&[]));
        let revoked = admin.create_token("revoked", &["*"], &["*"]).await;
        admin.create_token("t", &["*"], &["*"]).await;
        home.succeeds(&["backup", "backup.db"]);
        other.succeeds(&["init"]);
        restored.succeeds(&["restore", &home.file("backup.db")]);
        for (from, name) in [
            (&home, "older.db"),
            (&other, "other.db"),
            (&restored, "restored.db"),
        ] {
            fs::copy(from.file("keys.db"), home.file(name)).unwrap();
        }
        admin.ok("DELETE /v1/tokens/revoked", Value::Null).await;
        admin.create_key("k", "ed25519").await;

        replace(&home.file(file), &home.file("keys.db"));
        let placed = fs::read(home.file("keys.db")).ok();
        // The second time, it has to connect again.
        for _ in 0..2 {
            let key = json!({"name": "lost", "algorithm": "ed25519"});
            for (route, body) in [("POST /v1/keys", key), ("DELETE /v1/tokens/t", Value::Null)] {
                assert_eq!(
                    admin.verdict(route, body).await,
                    "503 STORE_UNAVAILABLE",
                    "case {case}"
                );
            }
        }
        admin.sign("k").await;
        assert_eq!(revoked.sign_verdict("k").await, "401 INVALID_TOKEN");
        assert!(
            fs::read(home.file("keys.db")).ok() == placed,
            "case {case} was written to"
        );
    }
}

#[tokio::test]
async fn a_store_that_comes_back_is_taken_up_again() {
    let ((process, home), admin) = fresh();
    let rotate = async || admin.verdict("POST /v1/keys/k/rotate", Value::Null).await;
    admin.create_key("k", "ed25519").await;
    fs::rename(home.file("keys.db"), home.file("away.db")).unwrap();
    assert_eq!(rotate().await, "503 STORE_UNAVAILABLE");
    fs::rename(home.file("away.db"), home.file("keys.db")).unwrap();
    eventually(async || rotate().await == "200").await;
    fs::remove_file(home.file("keys.db-wal")).unwrap();
    eventually(async || rotate().await == "200").await;
    drop(process);
    assert_eq!(home.start().admin.sign("k").await["key_version"], 3);
}

#[tokio::test]
async fn a_directory_that_has_lost_its_store_gets_no_new_one_by_itself() {
    let ((process, home), admin) = fresh();
    let key = admin.create_key("k", "ed25519").await;
    home.succeeds(&["backup", "backup.db"]);
    drop(process);
    fs::write(home.file("keys.db"), "").unwrap();
    home.refuses(&[], "store.id remembers one");
    fs::remove_file(home.file("keys.db")).unwrap();
    home.refuses(&[], "store.id remembers one");
    home.refuses(&["init"], "store.id remembers one");
    assert!(!home.path().join("keys.db").exists());

    let other = home.sibling(&[]);
    other.succeeds(&["init"]);
    other.succeeds(&["backup", "backup.db"]);
    home.refuses(&["restore", &other.file("backup.db")], "another key store");
    fs::copy(other.file("keys.db"), home.file("keys.db")).unwrap();
    home.refuses(&[], "another key store");
    fs::remove_file(home.file("keys.db")).unwrap();
    home.succeeds(&["restore", "backup.db"]);
    assert_eq!(home.start().admin.get("/v1/keys/k").await, key);

    // As a directory of format 2 is left.
    for name in ["keys.db", "store.id"] {
        fs::remove_file(home.file(name)).unwrap();
    }
    home.refuses(&[], "admin.token was made for one");
    home.succeeds(&["init"]);
    assert_eq!(home.start().admin.get("/v1/keys").await["keys"], json!([]));
}

#[tokio::test]
async fn an_operator_s_own_secrets_do_not_stop_the_first_start() {
    let home = Home::new(&[]);
    for name in ["master.key", "admin.token"] {
        fs::write(home.file(name), "ab".repeat(32)).unwrap();
    }
    home.start().admin.create_key("k", "ed25519").await;
}

#[tokio::test]
async fn require_store_makes_nothing() {
    let home = Home::new(&[]);
    home.refuses(&["--require-store"], "--require-store forbids");
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
    assert!(home.succeeds(&["init"]).contains("Made"));
    let process = home.start_with(home.command().arg("--require-store"));
    process.admin.create_key("k", "ed25519").await;
    assert!(home.succeeds(&["init"]).contains("already"));
    process.admin.sign("k").await;
}

#[tokio::test]
async fn first_starts_on_one_directory_make_one_store() {
    for _ in 0..5 {
        let home = Home::new(&[]);
        let servers = std::thread::scope(|scope| {
            let starts = [(); 4].map(|()| scope.spawn(|| home.start()));
            starts.map(|start| start.join().unwrap())
        });
        servers[0].admin.create_key("k", "ed25519").await;
        for server in &servers {
            server.admin.change("k", "rotate", Value::Null).await;
        }
    }
}
