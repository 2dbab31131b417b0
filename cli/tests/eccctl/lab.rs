//! `lab`.

use eccd_lab::sqisign::{Job, samples};
use serde_json::{Value, json};

use crate::desk::{Desk, as_saved, hex};

fn json_lines(text: &str) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap();
    text.lines().map(parse).collect()
}

#[test]
fn every_listed_experiment_is_right_and_fills_its_tables() {
    let desk = Desk::local();
    let listed = json_lines(&desk.ok("lab --json"));
    let ran = json_lines(&desk.ok("lab --all --json --time 0ms"));
    assert!(!listed.is_empty() && listed.len() == ran.len());
    for (listed, ran) in listed.iter().zip(&ran) {
        assert_eq!(listed["name"], ran["name"]);
        if ran["outcome"] == "skipped" {
            assert_eq!(ran["name"], "sha256-streams");
            continue;
        }
        assert_eq!(ran["outcome"], "passed");
        let tables = ran["tables"].as_array().unwrap();
        assert!(!tables.is_empty(), "{ran}");
        for table in tables {
            let cells = table["rows"][0].as_array().unwrap();
            assert!(cells.iter().any(Value::is_number), "{table}");
        }
    }
}

#[test]
fn experiments_are_chosen_by_name() {
    let desk = Desk::local();
    assert!(desk.ok("lab").contains("sha256-streams "));
    let checked = desk.ok("lab --check SHA256-Streams");
    assert!(checked.starts_with("sha256-streams: ") && checked.lines().count() == 1);
    desk.run("lab sha256-streams md5")
        .fails(2, &["md5", "sha256-streams"]);
    desk.run("lab --check").fails(2, &["--all"]);
    desk.run("lab --all sha256-streams").fails(2, &["--all"]);
}

fn signed_line(job: Job) -> String {
    let [pk, msg, sig] = [job.public_key, job.message, job.signature].map(hex);
    json!({"pk": pk, "msg": msg, "sig": sig}).to_string() + "\n"
}

#[test]
fn sqisign_verify_gives_a_verdict_for_each_line_in_order() {
    let desk = Desk::local();
    let jobs: Vec<_> = samples().map(|sample| sample.job).collect();
    let (low, high) = (jobs[0], jobs[jobs.len() - 1]);
    let valid = [signed_line(high), "\n".into(), signed_line(low)].concat();
    for saved in as_saved(&valid) {
        desk.write("valid.jsonl", saved);
        assert_eq!(desk.ok("lab sqisign-verify valid.jsonl"), "valid\nvalid");
    }
    let verdicts = json_lines(&desk.pipe("lab sqisign-verify --json -", &valid).ok());
    assert_eq!(verdicts[1], json!({"line": 3, "valid": true}));

    // More than one batch, most of it of a size that no level has.
    let unsigned = signed_line(Job {
        message: b"",
        ..low
    });
    let mixed = signed_line(Job {
        signature: high.signature,
        ..low
    })
    .repeat(64);
    desk.write("mixed.jsonl", [unsigned, mixed, valid].concat());
    let ran = desk.run("lab sqisign-verify mixed.jsonl");
    assert_eq!(ran.stdout, "invalid\n".repeat(65) + "valid\nvalid\n");
    ran.fails(1, &["65 of 67", "line 2: no level", "signature of 406"]);
}

#[test]
fn sqisign_verify_stops_at_a_line_that_it_cannot_read() {
    let desk = Desk::local();
    let valid = signed_line(samples().next().unwrap().job);
    for (line, cause) in [
        (r#"{"pk": "0", "msg": "", "sig": ""}"#, "pk is not hex"),
        (r#"{"pk": "", "sig": ""}"#, "missing field `msg`"),
        ("[", "EOF"),
    ] {
        let ran = desk.pipe("lab sqisign-verify -", format!("{valid}{line}\n{valid}"));
        assert_eq!(ran.stdout, "valid\n");
        ran.fails(2, &["line 2", cause]);
    }
    desk.pipe("lab sqisign-verify -", "\n")
        .fails(2, &["no signatures"]);
}
