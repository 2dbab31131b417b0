//! A master key that a command prints.

use std::fs;

use serde_json::json;

use super::support::*;

const FLAG: &str = "--master-key-command";

#[test]
fn a_command_that_gives_no_key_stops_the_start_and_nothing_of_it_is_shown() {
    let home = Home::new(&[]);
    let key = "c0ffee00".repeat(8);
    let right = format!("echo {key}");
    home.refuses(&[FLAG, "head -c 32 /dev/urandom"], "another key each time");
    home.succeeds(&["init", FLAG, &right]);
    assert!(!home.path().join("master.key").exists());
    for (command, words) in [
        (
            format!("set -x; {right}; {right} >&2; exit 3"),
            "exit status: 3",
        ),
        (format!("{right} and more"), "is not a master key"),
        (format!("echo {}11", &key[..62]), "wrong master key"),
        (format!("yes {key}"), "far more than a key"),
        (format!("/nonexistent/{key}"), "exit status: 127"),
    ] {
        let output = home.run(&["init", FLAG, &command]);
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!output.status.success() && shown.contains(words), "{shown}");
        assert!(shown.contains(FLAG) && !shown.contains("c0ffee"), "{shown}");
    }
    let unlisted = format!("[ -r /proc/$$/cmdline ] && grep -q c0ffee /proc/$$/cmdline || {right}");
    home.succeeds(&["init", FLAG, &unlisted]);
    home.refuses(&[FLAG, &right, "--master-key-file", "k"], "not both");
}

#[tokio::test]
async fn the_master_key_moves_to_a_command_and_rotates_under_a_running_server() {
    let home = Home::new(&[]);
    let key = home.start().admin.create_key("k", "ed25519").await;
    fs::write(home.file("held"), "ab".repeat(32)).unwrap();
    fs::write(home.file("next"), [0xcd; 32]).unwrap();
    home.succeeds(&["rotate-master-key", "--new-key-command", "cat held"]);
    home.refuses(&[], "wrong master key");
    let process = home.start_with(home.command().args([FLAG, "cat held"]));
    let admin = &process.admin;
    let signed = admin.sign("k").await;

    let rotate = ["rotate-master-key", FLAG, "cat held"];
    let to = |command| [&rotate[..], &["--new-key-command", command]].concat();
    home.refuses(&rotate, "give --new-key-command");
    home.refuses(&to("cat held"), "already in use");
    home.refuses(&to("head -c 32 /dev/urandom"), "another key each time");
    home.succeeds(&to("cat next"));
    let change = async || admin.verdict("POST /v1/keys/k/config", json!({})).await;
    assert_eq!(change().await, "503 STORE_UNAVAILABLE");
    assert_eq!(admin.sign("k").await, signed);
    fs::copy(home.file("next"), home.file("held")).unwrap();
    eventually(async || change().await == "200").await;

    home.succeeds(&["backup", "backup.db", "--verify", FLAG, "cat held"]);
    let (backup, command) = (
        home.file("backup.db"),
        format!("cat '{}'", home.file("held")),
    );
    let new = Home::new(&[FLAG, &command]);
    assert!(
        new.succeeds(&["restore", &backup])
            .contains("master key opens")
    );
    assert_eq!(
        new.start().admin.get("/v1/keys").await["keys"],
        json!([key])
    );
}
