//! Nothing that happens to the log stops the server.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{ChildStderr, Stdio};
use std::sync::mpsc;

use eccd_testing::metric;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::http::{Http, head, until};
use crate::limits::{ENDLESS, SLOW_FLAGS, slow_batch};
use crate::program::{Home, Process};

/// Reads the log only as far as the server's addresses.
fn start_unread(home: &Home) -> (Process, BufReader<ChildStderr>) {
    let mut child = home.command().stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap());
    let mut records = (&mut log)
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let listening = records
        .find(|record| record["message"] == "listening")
        .unwrap();
    let mut process = Process::new(child, mpsc::channel().1);
    process.listens(home, &listening);
    (process, log)
}

async fn counter(metrics: SocketAddr, name: &str) -> f64 {
    metric(
        &Http::connect(metrics).await.get("/metrics").await.body,
        name,
    )
}

#[tokio::test]
async fn a_pipe_that_nobody_reads_stops_neither_requests_nor_sigterm() {
    let home = Home::new(&["--audit-requests"]);
    let (mut server, _unread) = start_unread(&home);
    let mut http = Http::connect(server.address()).await;
    while counter(server.metrics, "eccd_log_dropped_total").await == 0.0 {
        for _ in 0..1000 {
            assert_eq!(http.get("/v1/info").await.status, 200);
        }
    }
    server.admin.create_key("k", "ed25519").await;
    kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
    assert!(server.child.wait().unwrap().success());
}

#[tokio::test]
async fn with_a_closed_pipe_a_replica_still_follows_revocations() {
    let home = Home::new(&[]);
    let other = home.start();
    let (server, log) = start_unread(&home);
    drop(log);
    // Taking up a new admin token is logged by a background task.
    assert!(home.run(&["replace-admin-token"]).status.success());
    until(async || counter(server.metrics, "eccd_log_dropped_total").await > 0.0).await;
    assert!(home.run(&["replace-admin-token"]).status.success());
    let admins = [&other, &server].map(|process| process.admin.with(Some(&home.admin_token())));
    for admin in &admins {
        until(async || admin.verdict("GET /v1/tokens", Value::Null).await == "200").await;
    }
    let token = admins[0].create_token("app", &[], &["*"]).await.token;
    let app = server.admin.with(token.as_deref());
    until(async || app.verdict("GET /v1/info", Value::Null).await == "200").await;
    admins[0].ok("DELETE /v1/tokens/app", Value::Null).await;
    until(async || app.verdict("GET /v1/info", Value::Null).await == "401 INVALID_TOKEN").await;
}

#[tokio::test]
async fn a_flood_of_refusals_is_counted_and_hides_no_other_record() {
    let home = Home::new(&[]);
    let mut server = home.start();
    let app = server.admin.create_token("app", &[], &[]).await;
    let (mut http, mut sent) = (Http::connect(server.address()).await, 0.0);
    while counter(server.metrics, "eccd_log_omitted_total").await < 500.0 {
        for _ in 0..100 {
            http.request("GET", "/v1/info", "Authorization: Bearer guess\r\n", "")
                .await;
        }
        sent += 100.0;
    }
    let omitted = counter(server.metrics, "eccd_log_omitted_total").await;
    app.sign_verdict("k").await;
    assert_eq!(
        server.record("caller", "token:app")["reason"],
        "JOB_FORBIDDEN"
    );
    let written = server.log_so_far.matches("INVALID_TOKEN").count();
    assert_eq!(written as f64 + omitted, sent);
}

#[tokio::test]
async fn a_caller_who_hangs_up_still_leaves_a_record() {
    let home = Home::new(&SLOW_FLAGS);
    let mut server = home.start();
    let mut http = Http::connect(server.address()).await;
    let mut batch = slow_batch(ENDLESS);
    batch["jobs"][0] = json!({"sign": {"key": "k", "message": ""}});
    let body = batch.to_string();
    http.send(head("POST", "/v1/batch", "", body.len()) + &body)
        .await;
    until(async || counter(server.metrics, "eccd_lane_jobs_total").await > 0.0).await;
    drop(http);
    let record = server.record("action", "refusal");
    assert_eq!(
        (&record["code"], &record["denied_jobs"]),
        (&json!("CANCELLED"), &json!(1))
    );
}
