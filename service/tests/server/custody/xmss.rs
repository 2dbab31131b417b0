//! XMSS keys: who may sign, and that no leaf is ever used twice.

use std::collections::HashSet;
use std::time::Duration;

use eccd_testing::Postgres;
use serde_json::{Value, json};
use sqlx::{Connection, Executor, SqliteConnection};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::support::*;
use crate::http::Http;

const ALLOW: &str = "--allow-xmss-signing";
const SMALL: &str = "xmss-sha2-10-256";
/// Trees of 32 leaves, so that a test passes through several.
const LAYERED: &str = "xmssmt-sha2-20-4-256";

fn index_of(signed: &Value) -> u64 {
    let signature = bytes(&signed["signature"]);
    let width = signature.len() % 32;
    signature[..width]
        .iter()
        .fold(0, |index, &byte| index << 8 | u64::from(byte))
}

fn left(value: &Value) -> u64 {
    text(&value["signatures_left"]).parse().unwrap()
}

fn batch(jobs: usize) -> Value {
    json!({"jobs": vec![json!({"sign": {"key": "k", "message": "aGk="}}); jobs]})
}

async fn first_version(admin: &Client) -> Value {
    admin.get("/v1/keys/k").await["versions"][0].clone()
}

async fn assert_valid_and_distinct(admin: &Client, signed: &[Value]) {
    let indices: HashSet<_> = signed.iter().map(index_of).collect();
    assert_eq!(indices.len(), signed.len(), "a leaf was used twice");
    let verify = |signed: &Value| json!({"verify": {"key": "k", "message": "aGk=", "signature": signed["signature"]}});
    let jobs: Vec<_> = signed.iter().map(verify).collect();
    let answer = admin.ok("POST /v1/batch", json!({"jobs": jobs})).await;
    let valid = column(&column(&answer["results"], "verify"), "valid");
    assert_eq!(valid, json!(vec![true; signed.len()]));
}

/// Signs from three connections until the server is gone.
fn load(admin: &Client, signed: &UnboundedSender<Value>) {
    for jobs in [1, 2, 5] {
        let (admin, signed) = (admin.clone(), signed.clone());
        tokio::spawn(async move {
            let body = batch(jobs).to_string();
            while let Some((_, answer)) = admin.try_send("POST /v1/batch", body.clone()).await {
                for result in answer["results"].as_array().unwrap() {
                    signed
                        .send(result.get("sign").unwrap_or(result).clone())
                        .unwrap();
                }
            }
        });
    }
}

/// Kills `replicas` servers under load, again and again. Gives every signature that left one.
async fn sign_through_crashes(home: &Home, replicas: usize, rounds: u64) -> Vec<Value> {
    let (sender, mut received) = unbounded_channel();
    let mut signed = Vec::new();
    for round in 0..rounds {
        let processes: Vec<_> = (0..replicas).map(|_| home.start()).collect();
        for process in &processes {
            load(&process.admin, &sender);
            signed.push(process.admin.sign("k").await);
        }
        for process in processes {
            for _ in 0..30 {
                signed.push(received.recv().await.unwrap());
            }
            tokio::time::sleep(Duration::from_millis(3 * round)).await;
            drop(process);
        }
    }
    drop(sender);
    while received.recv_many(&mut signed, 100).await > 0 {}
    signed
}

#[tokio::test]
async fn kill_9_under_load_never_repeats_a_leaf() {
    let home = Home::new(&[ALLOW]);
    home.start().admin.create_key("k", LAYERED).await;
    let signed = sign_through_crashes(&home, 1, 5).await;
    let process = home.start();
    assert_valid_and_distinct(&process.admin, &signed).await;
    let highest = signed.iter().map(index_of).max().unwrap();
    assert!(index_of(&process.admin.sign("k").await) > highest);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn two_replicas_never_share_a_leaf() {
    let postgres = Postgres::start();
    let home = Home::new(&[ALLOW, "--database-url", &postgres.url()]);
    home.start().admin.create_key("k", LAYERED).await;
    let mut signed = sign_through_crashes(&home, 2, 2).await;

    let process = home.start();
    postgres.stop();
    assert_eq!(
        process.admin.sign_verdict("k").await,
        "503 STORE_UNAVAILABLE"
    );
    postgres.resume();
    eventually(async || process.admin.sign_verdict("k").await == "200").await;
    signed.push(process.admin.sign("k").await);
    assert_valid_and_distinct(&process.admin, &signed).await;

    process.admin.ok("DELETE /v1/keys/k", Value::Null).await;
    assert_eq!(postgres.sql("SELECT count(*) FROM xmss_trees"), "0");
}

#[tokio::test]
async fn an_exhausted_key_stays_exhausted_and_still_verifies() {
    let home = Home::new(&[ALLOW]);
    let process = home.start();
    let key = process.admin.create_key("k", SMALL).await;
    assert_eq!(left(&key["versions"][0]), 1024);
    assert_eq!(left(&process.admin.sign("k").await), 1023);
    let answer = process.admin.ok("POST /v1/batch", batch(1025)).await;
    let (signed, refused) = answer["results"].as_array().unwrap().split_at(1023);
    let signed: Vec<_> = signed.iter().map(|result| result["sign"].clone()).collect();
    assert!(signed.iter().map(index_of).eq(1..1024));
    assert_eq!(left(&signed[1022]), 0);
    assert!(
        refused
            .iter()
            .all(|result| result["error"]["reason"] == "KEY_EXHAUSTED")
    );

    drop(process);
    assert!(home.run(&["rotate-master-key"]).status.success());
    let process = home.start();
    assert_eq!(left(&first_version(&process.admin).await), 0);
    assert_eq!(process.admin.sign_verdict("k").await, "400 KEY_EXHAUSTED");
    process.admin.change("k", "rotate", Value::Null).await;
    assert_eq!(index_of(&process.admin.sign("k").await), 0);
    assert_valid_and_distinct(&process.admin, &signed[1000..]).await;
}

/// It verifies `signed`, signs no more, and a new version takes over.
async fn assert_closed(admin: &Client, signed: Value) {
    let (status, answer) = admin
        .send("POST /v1/sign", json!({"key": "k", "message": ""}))
        .await;
    assert_eq!(
        (status, text(&answer["error"]["reason"])),
        (400, "VERSION_CLOSED")
    );
    let version = first_version(admin).await;
    assert_eq!((&version["closed"], left(&version)), (&json!(true), 0));
    admin.change("k", "rotate", Value::Null).await;
    assert_eq!(admin.sign("k").await["key_version"], 2);
    assert_valid_and_distinct(admin, &[signed]).await;
}

#[tokio::test]
async fn a_server_that_sees_a_counter_go_back_closes_the_version_for_good() {
    let home = Home::new(&[ALLOW]);
    let process = home.start();
    let admin = &process.admin;
    admin.create_key("k", LAYERED).await;
    let signed = admin.sign("k").await;
    let url = format!("sqlite:{}", home.file("keys.db"));
    let mut db = SqliteConnection::connect(&url).await.unwrap();
    db.execute("UPDATE key_versions SET next_leaf = 0")
        .await
        .unwrap();

    assert_eq!(admin.sign_verdict("k").await, "400 XMSS_SIGNING_OFF");
    eventually(async || admin.sign_verdict("k").await == "400 VERSION_CLOSED").await;
    drop(process);
    assert_closed(&home.start().admin, signed).await;
}

#[tokio::test]
async fn no_way_of_putting_a_copy_back_repeats_a_leaf() {
    let home = Home::new(&[ALLOW]);
    let process = home.start();
    process.admin.create_key("k", LAYERED).await;
    home.succeeds(&["backup", "backup.db"]);
    std::fs::copy(home.file("keys.db"), home.file("copy.db")).unwrap();
    let signed = process.admin.sign("k").await;
    drop(process);

    for file in ["backup.db", "copy.db"] {
        let restored = home.sibling(&[ALLOW]);
        assert!(
            restored
                .succeeds(&["restore", &home.file(file)])
                .contains("XMSS")
        );
        assert_closed(&restored.start().admin, signed.clone()).await;
    }
    let by_hand = home.sibling(&[ALLOW]);
    std::fs::copy(home.file("backup.db"), by_hand.file("keys.db")).unwrap();
    assert_closed(&by_hand.start().admin, signed.clone()).await;

    std::fs::copy(home.file("copy.db"), home.file("keys.db")).unwrap();
    assert_closed(&home.start().admin, signed).await;
    // The version that was made since stays open.
    home.start().admin.sign("k").await;
}

/// `to` names the place where a server with the flags `there` finds the store.
async fn moves(to: &[&str], there: &[&str]) {
    let home = Home::new(&[ALLOW]);
    let process = home.start();
    process.admin.create_key("k", LAYERED).await;
    let mut signed = vec![process.admin.sign("k").await];
    home.refuses(&["move", "--to-data-dir", "."], "already holds");
    signed.push(process.admin.sign("k").await);

    let new = home.sibling(&[&[ALLOW], there].concat());
    let (directory, again) = (new.file(""), home.sibling(&[ALLOW]));
    let to = Vec::from_iter(
        to.iter()
            .map(|word| if *word == "DIR" { &directory } else { *word }),
    );
    home.succeeds(&[&["move"], &to[..]].concat());
    let moved = new.start();
    signed.push(moved.admin.sign("k").await);
    assert_valid_and_distinct(&moved.admin, &signed).await;

    home.succeeds(&["move", "--to-data-dir", &again.file("")]);
    assert_closed(&again.start().admin, signed[0].clone()).await;
    eventually(async || first_version(&process.admin).await["closed"] == true).await;
    assert_closed(&process.admin, signed[0].clone()).await;
}

#[tokio::test]
async fn a_move_leaves_one_store_that_signs() {
    moves(&["--to-data-dir", "DIR"], &[]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_move_to_postgres_leaves_one_store_that_signs() {
    let postgres = Postgres::start();
    let url = postgres.url();
    moves(&["--to-database-url", &url], &["--database-url", &url]).await;
}

#[tokio::test]
async fn a_closed_version_reopens_only_above_its_counter() {
    let home = Home::new(&[ALLOW]);
    let process = home.start();
    let admin = &process.admin;
    admin.create_key("k", LAYERED).await;
    admin.sign("k").await;
    let reopen = |leaf| ["reopen-xmss", "k", "--key-version=1", "--next-leaf", leaf];
    home.refuses(&reopen("500"), "no closed XMSS version");
    assert!(
        home.succeeds(&["close-xmss"])
            .contains("Closed 1 XMSS version.")
    );
    assert_eq!(admin.sign_verdict("k").await, "400 VERSION_CLOSED");
    home.refuses(&reopen("0"), "at least 1,");
    home.refuses(&reopen("1048576"), "below 1048576");
    home.succeeds(&reopen("500"));
    eventually(async || left(&first_version(admin).await) == (1 << 20) - 500).await;
    tokio::time::sleep(Duration::from_millis(100)).await; // The last refusal stands that long.
    assert_eq!(index_of(&admin.sign("k").await), 500);
}

#[tokio::test]
async fn a_reservation_outlives_the_job_that_began_it() {
    let home = Home::new(&[ALLOW]);
    let process = home.start();
    let admin = &process.admin;
    let capacity = left(&admin.create_key("k", LAYERED).await["versions"][0]);
    let url = format!("sqlite:{}", home.path().join("keys.db").display());
    let mut db = SqliteConnection::connect(&url).await.unwrap();
    db.execute("BEGIN IMMEDIATE").await.unwrap();
    let token = admin.token.as_ref().unwrap();
    let headers = format!("Authorization: Bearer {token}\r\ngrpc-timeout: 300m\r\n");
    let mut http = Http::connect(admin.url.trim_start_matches("http://").parse().unwrap()).await;
    let job = r#"{"key": "k", "message": ""}"#;
    let reply = http.request("POST", "/v1/sign", &headers, job).await;
    reply.assert_error(504, "DEADLINE_EXCEEDED");
    db.execute("ROLLBACK").await.unwrap();
    eventually(async || left(&first_version(admin).await) < capacity).await;
    assert_eq!(index_of(&admin.sign("k").await), 0);
}

#[tokio::test]
async fn a_private_key_never_enters_or_leaves() {
    let home = Home::new(&[ALLOW]);
    let process = home.start();
    let (admin, seeds) = (&process.admin, base64([7; 96]));
    admin.create_key("k", LAYERED).await;
    for (route, body) in [
        (
            "sign",
            json!({"algorithm": LAYERED, "private_key": seeds, "message": ""}),
        ),
        ("key-pair", json!({"algorithm": LAYERED})),
        (
            "key-pair",
            json!({"algorithm": LAYERED, "private_key": seeds}),
        ),
        (
            "keys",
            json!({"name": "n", "algorithm": LAYERED, "private_key": seeds}),
        ),
        (
            "keys",
            json!({"name": "n", "algorithm": LAYERED, "key_file": base64("07".repeat(96))}),
        ),
        (
            "keys",
            json!({"name": "n", "algorithm": LAYERED, "exportable": true}),
        ),
        ("keys/k/rotate", json!({"private_key": seeds})),
    ] {
        let verdict = admin
            .verdict(&format!("POST /v1/{route}"), body.clone())
            .await;
        assert_eq!(verdict, "400 STORED_KEY_ONLY", "{route} {body}");
    }
    assert_eq!(
        admin.verdict("POST /v1/keys/k/export", Value::Null).await,
        "403 NOT_EXPORTABLE"
    );

    // A refused job costs no leaf.
    let with_context = json!({"key": "k", "message": "", "context": ""});
    assert_eq!(
        admin.verdict("POST /v1/sign", with_context).await,
        "400 UNUSED_FIELD"
    );
    assert_eq!(index_of(&admin.sign("k").await), 0);
}

#[tokio::test]
async fn without_the_flag_a_server_only_verifies() {
    let home = Home::new(&[]);
    let process = home.start_with(home.command().arg(ALLOW));
    let key = process.admin.create_key("k", LAYERED).await;
    let signed = process.admin.sign("k").await;
    drop(process);

    let process = home.start();
    let admin = &process.admin;
    assert_eq!(left(&first_version(admin).await), left(&signed));
    assert_eq!(admin.sign_verdict("k").await, "400 XMSS_SIGNING_OFF");
    let new = json!({"name": "n", "algorithm": SMALL});
    assert_eq!(
        admin.verdict("POST /v1/keys", new).await,
        "400 XMSS_SIGNING_OFF"
    );

    let (anyone, public_key) = (admin.with(None), &key["versions"][0]["public_key"]);
    let job = |algorithm, message| json!({"algorithm": algorithm, "public_key": public_key, "message": message, "signature": signed["signature"]});
    for (message, valid) in [("aGk=", true), ("aGo=", false)] {
        assert_eq!(
            anyone.ok("POST /v1/verify", job(LAYERED, message)).await["valid"],
            valid
        );
    }
    assert_eq!(
        anyone.verdict("POST /v1/verify", job(SMALL, "aGk=")).await,
        "400 INVALID_FIELD"
    );
}

#[tokio::test]
#[ignore = "needs 6 to 30 seconds of CPU"]
async fn generation_reports_progress_and_resumes_after_kill_9() {
    let home = Home::new(&[ALLOW]);
    let process = home.start();
    let percent = async |admin| {
        first_version(admin).await["generated_percent"]
            .as_u64()
            .unwrap()
    };
    let key = process.admin.create_key("k", "xmss-sha2-16-256").await;
    assert_eq!(key["versions"][0]["public_key"], "");
    assert_eq!(process.admin.sign_verdict("k").await, "503 KEY_NOT_READY");
    process.admin.create_key("other", "ed25519").await;
    process.admin.sign("other").await;
    eventually(async || percent(&process.admin).await > 0).await;
    let before = percent(&process.admin).await;
    drop(process);

    let process = home.start();
    let percent = async || {
        first_version(&process.admin).await["generated_percent"]
            .as_u64()
            .unwrap()
    };
    assert!(percent().await >= before);
    for goal in (10..=100).step_by(10) {
        eventually(async || percent().await >= goal).await;
    }
    // Into the second branch of 64 leaves.
    let answer = process.admin.ok("POST /v1/batch", batch(70)).await;
    let signed = column(&answer["results"], "sign");
    assert_valid_and_distinct(&process.admin, signed.as_array().unwrap()).await;
    let log = process.log_so_far.clone() + &process.kill().concat();
    assert!(log.contains("resumes") || before == 100, "{log}");
}
