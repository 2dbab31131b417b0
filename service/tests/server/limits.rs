//! Overload, slow peers, cancellation and shutdown.

use std::pin::pin;

use eccd::Caller;
use eccd_proto::v1::{BatchRequest, VerifyRequest};
use eccd_testing::{TestServer, metric};
use futures_util::FutureExt;
use prost::Message;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::client::Client;
use crate::http::{Http, head, until};
use crate::program::{ECCD, Home};
use crate::protocols::{framed, hash_batch, raw_answer, raw_call, raw_call_within};
use crate::ways::{base64, grpc, typed};

pub fn batch(jobs: usize) -> Value {
    serde_json::to_value(hash_batch(jobs)).unwrap()
}

pub fn admin_of(server: &TestServer) -> Client {
    Client {
        url: server.url(),
        token: Some(server.admin_token().into()),
    }
}

pub fn value(server: &TestServer, series: &str) -> f64 {
    metric(&server.metrics_text(), series)
}

pub async fn until_value(server: &TestServer, series: &str, wanted: impl Fn(f64) -> bool) {
    until(async || wanted(value(server, series))).await;
}

/// Every CPU has this back end, and none runs a [`slow_batch`] on it quickly.
pub const SLOW_FLAGS: [&str; 2] = ["--backend=portable", "--workers=1"];

/// Slow jobs that take several seconds together. Tests cancel them long before their end.
pub const ENDLESS: usize = 10_000;

async fn slow_server() -> TestServer {
    TestServer::start(&SLOW_FLAGS).await
}

fn slow_job() -> Value {
    json!({"oprf_blind": {"algorithm": "oprf-p521", "input": ""}})
}

pub fn slow_batch(jobs: usize) -> Value {
    json!({"jobs": vec![slow_job(); jobs]})
}

/// Waits for the queue to empty, and checks that it did so before an [`ENDLESS`] batch could end.
async fn until_cancelled(server: &TestServer) {
    until_value(server, "eccd_queued_jobs", |jobs| jobs == 0.0).await;
    assert!(value(server, "eccd_lane_jobs_total") < ENDLESS as f64);
}

/// Sends a batch, and leaves its answer unread.
async fn park(server: &TestServer, body: Value) -> Http {
    let (mut http, body) = (Http::connect(server.address()).await, body.to_string());
    http.send(head("POST", "/v1/batch", "", body.len()) + &body)
        .await;
    http
}

#[tokio::test]
async fn an_oversized_body_is_refused_by_its_header() {
    let server = TestServer::start(&["--max-body-bytes", "1000"]).await;
    let mut http = Http::connect(server.address()).await;
    http.send(head(
        "POST",
        "/v1/hash",
        "Expect: 100-continue\r\n",
        1 << 40,
    ))
    .await;
    http.reply().await.assert_error(413, "BODY_TOO_LARGE");

    // A client that sends everything first still reads the answer, and keeps its connection.
    let mut http = Http::connect(server.address()).await;
    http.post("/v1/hash", " ".repeat(8 << 20))
        .await
        .assert_error(413, "BODY_TOO_LARGE");
    http.post("/v1/hash", " ".repeat(1000))
        .await
        .assert_error(400, "INVALID_JSON");
    http.send(format!(
        "POST /v1/hash HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3e9\r\n{:1001}\r\n",
        ""
    ))
    .await;
    http.reply().await.assert_error(413, "BODY_TOO_LARGE");
    assert_eq!(
        value(&server, r#"eccd_rejected_total{reason="BODY_TOO_LARGE"}"#),
        3.0
    );
}

#[tokio::test]
async fn a_batch_past_the_limit_runs_none_of_its_jobs() {
    let server = TestServer::start(&["--max-batch-jobs", "300"]).await;
    let mut http = Http::connect(server.address()).await;
    http.post("/v1/batch", batch(301))
        .await
        .assert_error(413, "TOO_MANY_JOBS");
    assert_eq!(
        grpc(&server)
            .batch(hash_batch(301).jobs)
            .await
            .unwrap_err()
            .code_name(),
        "OUT_OF_RANGE"
    );
    assert_eq!(
        (
            value(&server, "eccd_jobs_total"),
            value(&server, "eccd_queued_jobs")
        ),
        (0.0, 0.0)
    );
    assert_eq!(http.post("/v1/batch", batch(300)).await.status, 200);
}

#[tokio::test]
async fn exports_cannot_blow_up_a_response() {
    let server = TestServer::start(&["--max-body-bytes", "10000"]).await;
    let seal = json!({"hpke_seal": {"algorithm": "hpke-x25519", "public_key": base64([9; 32]), "plaintext": "", "exports": [{"length": 8000}]}});
    let results = Http::connect(server.address())
        .await
        .post("/v1/batch", json!({"jobs": [seal, seal]}))
        .await
        .json();
    assert!(results["results"][0]["hpke_seal"].is_object());
    assert_eq!(
        results["results"][1]["error"]["reason"],
        "RESPONSE_TOO_LARGE"
    );
}

#[tokio::test]
async fn memory_is_shared_by_all_connections_and_small_requests_still_pass() {
    let server = TestServer::start(&["--max-queued-bytes", "1MiB", "--io-timeout", "1h"]).await;
    let mut holder = Http::connect(server.address()).await;
    holder
        .send(head("POST", "/v1/batch", "", 300_001) + &" ".repeat(300_000))
        .await;
    until_value(&server, "eccd_queued_bytes", |bytes| bytes > 900_000.0).await;

    let mut http = Http::connect(server.address()).await;
    let large = format!("{:30000}", batch(1).to_string());
    let reply = http.post("/v1/batch", &large).await;
    reply.assert_error(429, "MEMORY_FULL");
    assert!(reply.headers.contains("retry-after: 1"));
    assert_eq!(http.post("/v1/batch", batch(1)).await.status, 200);

    drop(holder);
    until_value(&server, "eccd_queued_bytes", |bytes| bytes == 0.0).await;
    assert_eq!(http.post("/v1/batch", &large).await.status, 200);
}

#[tokio::test]
async fn a_full_queue_refuses_whole_batches() {
    let server = TestServer::start(&["--max-queued-jobs", "8"]).await;
    let waiting = server.service().share(&Caller::anonymous());
    waiting.add_jobs(1).unwrap();
    Http::connect(server.address())
        .await
        .post("/v1/batch", batch(8))
        .await
        .assert_error(429, "QUEUE_FULL");
    let error = grpc(&server).batch(hash_batch(8).jobs).await.unwrap_err();
    assert_eq!(
        (error.code_name(), &*error.reason),
        ("RESOURCE_EXHAUSTED", "QUEUE_FULL")
    );
    assert_eq!(value(&server, "eccd_lane_jobs_total"), 0.0);
    drop(waiting);
    grpc(&server).batch(hash_batch(8).jobs).await.unwrap();
}

#[tokio::test]
async fn a_deadline_cancels_the_jobs_of_a_batch() {
    let (server, body) = (slow_server().await, slow_batch(ENDLESS).to_string());
    let mut http = Http::connect(server.address()).await;
    let reply = http
        .request("POST", "/v1/batch", "grpc-timeout: 300m\r\n", body)
        .await;
    reply.assert_error(504, "DEADLINE_EXCEEDED");
    until_cancelled(&server).await;
    let answer = http.post("/v1/batch", slow_batch(1)).await.json();
    assert!(answer["results"][0]["oprf_blind"].is_object(), "{answer}");
}

#[tokio::test]
async fn a_deadline_cancels_the_jobs_of_a_stream() {
    let (server, jobs) = (slow_server().await, vec![typed(&slow_job()); ENDLESS]);
    let message = framed(&BatchRequest { jobs }.encode_to_vec());
    let (response, mut sender) = raw_call_within(&server, "Stream", Some("300m")).await;
    sender.send_data(message.into(), false).unwrap();
    assert_eq!(
        raw_answer(response).await,
        (Vec::new(), Some("DEADLINE_EXCEEDED".into()))
    );
    until_cancelled(&server).await;
}

#[tokio::test]
async fn a_disconnect_cancels_the_jobs_of_a_batch() {
    let server = slow_server().await;
    let leaver = park(&server, slow_batch(ENDLESS)).await;
    until_value(&server, "eccd_lane_jobs_total", |jobs| jobs > 0.0).await;
    drop(leaver);
    until_cancelled(&server).await;
}

#[tokio::test]
async fn a_token_revoked_during_a_batch_runs_none_of_its_later_windows() {
    let server = slow_server().await;
    let admin = admin_of(&server);
    let app = admin.create_token("app", &[], &["oprf_blind"]).await;
    let answer = tokio::spawn(async move { app.ok("POST /v1/batch", slow_batch(ENDLESS)).await });
    until_value(&server, "eccd_lane_jobs_total", |jobs| jobs > 0.0).await;
    admin.ok("DELETE /v1/tokens/app", Value::Null).await;
    let results = &answer.await.unwrap()["results"];
    assert!(results[0]["oprf_blind"].is_object());
    assert_eq!(results[ENDLESS - 1]["error"]["reason"], "INVALID_TOKEN");
}

#[tokio::test]
async fn an_answer_that_waits_behind_a_slow_one_is_not_the_readers_fault() {
    let server = TestServer::start(&["--max-wait", "3s", "--io-timeout", "1s"]).await;
    if server.service().engine().lanes() == 1 {
        return eccd_testing::skip("with one lane, no job waits for company");
    }
    let (response, mut sender) = raw_call(&server, "Stream").await;
    let slow = framed(&hash_batch(1).encode_to_vec());
    sender.send_data(slow.into(), false).unwrap();
    let begun = |series| value(&server, series) > 0.0;
    until(async || begun("eccd_queued_jobs") || begun("eccd_jobs_total")).await;
    sender.send_data(framed(b"").into(), true).unwrap();
    let (answers, reason) = raw_answer(response).await;
    assert!(answers.ends_with(&framed(b"")) && reason.is_none());
}

#[tokio::test]
async fn connections_and_streams_past_their_limits_are_told_so() {
    let server = TestServer::start(&["--max-streams", "1"]).await;
    let (open, _sender) = raw_call(&server, "Stream").await;
    let _open = open.await.unwrap();
    let (second, _sender) = raw_call(&server, "Stream").await;
    assert_eq!(raw_answer(second).await.1.unwrap(), "TOO_MANY_STREAMS");

    // Its only seat is busy, so no wait of the test's can make it idle.
    let server = TestServer::start(&["--max-connections", "1"]).await;
    let (open, _sender) = raw_call(&server, "Stream").await;
    let _open = open.await.unwrap();
    let mut extra = Http::connect(server.address()).await;
    extra
        .get("/v1/info")
        .await
        .assert_error(429, "TOO_MANY_CONNECTIONS");
    assert!(extra.try_reply().await.is_none());
}

#[tokio::test]
async fn slow_senders_and_idle_connections_are_dropped() {
    let server = TestServer::start(&["--io-timeout", "100ms", "--idle-timeout", "100ms"]).await;
    let mut peers = Vec::new();
    for start in [
        "",
        "POST /v1/hash HTTP/1.1\r\nHost: loc",
        "PRI * HTTP/2.0\r\n",
    ] {
        peers.push(Http::connect(server.address()).await);
        peers.last_mut().unwrap().send(start).await;
    }
    let mut http = Http::connect(server.address()).await;
    http.send(head("POST", "/v1/hash", "", 100) + "{").await;
    http.reply().await.assert_error(400, "SLOW_SENDER");
    for mut peer in peers.into_iter().chain([http]) {
        while let Some(reply) = peer.try_reply().await {
            assert!((400..500).contains(&reply.status));
        }
    }
    assert_eq!(value(&server, "eccd_queued_bytes"), 0.0);
}

#[tokio::test]
async fn a_reader_that_never_reads_is_dropped_and_its_memory_freed() {
    let server = TestServer::start(&["--io-timeout", "1s"]).await;
    let mut unread = Vec::new();
    for rpc in ["Batch", "Stream"] {
        let (response, mut sender) = raw_call(&server, rpc).await;
        sender
            .send_data(
                framed(&hash_batch(1000).encode_to_vec()).into(),
                rpc == "Batch",
            )
            .unwrap();
        unread.push((response, sender));
    }
    until_value(
        &server,
        r#"eccd_rejected_total{reason="SLOW_READER"}"#,
        |readers| readers == 2.0,
    )
    .await;
    until_value(&server, "eccd_queued_bytes", |bytes| bytes == 0.0).await;
}

#[tokio::test]
async fn a_shutdown_finishes_accepted_work_and_ends_streams() {
    let server = TestServer::start(&["--shutdown-timeout", "1h", "--io-timeout", "1h"]).await;
    let (address, metrics_address, body) = (
        server.address(),
        server.metrics_address(),
        batch(3).to_string(),
    );
    let mut idle = Http::connect(address).await;
    idle.get("/healthz").await;
    let (stream, mut sender) = raw_call(&server, "Stream").await;
    sender
        .send_data(framed(&hash_batch(1).encode_to_vec()).into(), false)
        .unwrap();
    until_value(&server, "eccd_jobs_total", |jobs| jobs == 1.0).await;
    let mut accepted = Http::connect(address).await;
    accepted
        .send(head(
            "POST",
            "/v1/batch",
            "Expect: 100-continue\r\n",
            body.len(),
        ))
        .await;
    assert_eq!(accepted.reply().await.status, 100);

    let shutdown = tokio::spawn(server.shut_down());
    assert!(idle.try_reply().await.is_none());
    let (answers, reason) = raw_answer(stream).await;
    assert_eq!(
        (answers.is_empty(), reason.as_deref()),
        (false, Some("SHUTTING_DOWN"))
    );
    Http::connect(metrics_address)
        .await
        .get("/readyz")
        .await
        .assert_error(503, "SHUTTING_DOWN");
    assert!(!shutdown.is_finished());

    accepted.send(body).await;
    assert_eq!(
        accepted.reply().await.json()["results"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert!(shutdown.await.unwrap());
}

#[tokio::test]
async fn a_half_closed_request_gets_its_answer_however_long_it_takes() {
    let server = slow_server().await;
    for first in [1, ENDLESS / 100] {
        let (mut http, body) = (park(&server, slow_batch(first)).await, batch(2).to_string());
        http.send(head("POST", "/v1/batch", "", body.len()) + &body)
            .await;
        http.0.shutdown().await.unwrap();
        for jobs in [first, 2] {
            let reply = http.reply().await;
            assert!(
                reply.headers.starts_with("http/1.1 200 ok\r\n"),
                "{reply:?}"
            );
            assert_eq!(reply.json()["results"].as_array().unwrap().len(), jobs);
        }
        assert!(http.try_reply().await.is_none());
    }
}

#[tokio::test]
async fn an_old_http2_connection_is_asked_to_leave_and_its_stream_goes_on() {
    let server = TestServer::start(&["--max-connection-age", "100ms"]).await;
    let socket = tokio::net::TcpStream::connect(server.address())
        .await
        .unwrap();
    let (client, connection) = h2::client::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let request = http::Request::post(server.url() + "/ecc.v1.Ecc/Stream");
    let request = request.header("content-type", "application/grpc").body(());
    let mut client = client.ready().await.unwrap();
    let (response, mut sender) = client.send_request(request.unwrap(), false).unwrap();
    until(async || {
        client
            .clone()
            .ready()
            .await
            .is_err_and(|error| error.is_go_away())
    })
    .await;
    sender.send_data(framed(b"").into(), true).unwrap();
    assert_eq!(raw_answer(response).await, (framed(b""), None));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_rust_client_loses_no_call_to_connections_that_age_out() {
    let server = TestServer::start(&["--max-connection-age", "50ms"]).await;
    let client = grpc(&server);
    let callers = (0..16).map(|_| {
        let client = client.clone();
        async move {
            for _ in 0..500 {
                client.batch(hash_batch(1).jobs).await.unwrap();
            }
        }
    });
    tokio::task::JoinSet::from_iter(callers).join_all().await;
}

#[tokio::test]
async fn a_low_limit_on_files_lowers_the_connections_and_spares_the_probes() {
    let home = Home::new(&[]);
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", r#"ulimit -n 200 && exec "$@""#, "sh", ECCD]);
    let server = home.start_with(&mut home.prepare(shell));
    let limits = server.admin.get("/v1/info").await;
    assert_eq!(limits["limits"]["max_connections"], 40);
    let mut silent = Vec::new();
    for _ in 0..220 {
        silent.push(Http::connect(server.address()).await);
    }
    assert_eq!(
        Http::connect(server.metrics)
            .await
            .get("/readyz")
            .await
            .status,
        200
    );
    server.admin.create_key("k", "ed25519").await;
    assert!(!server.kill().concat().contains("cannot accept"));
}

#[tokio::test]
async fn a_queued_verify_holds_no_copy_of_the_versions_that_it_may_try() {
    let server = TestServer::start(&[]).await;
    let admin = admin_of(&server);
    admin.create_key("k", "ed25519").await;
    admin.change("k", "rotate", Value::Null).await;
    let key = server.custody().key("k").unwrap();
    let holders = || {
        let versions = key.versions.iter();
        Vec::from_iter(versions.map(|version| std::sync::Arc::strong_count(&version.key)))
    };
    let before = holders();
    let job = VerifyRequest {
        key: "k".into(),
        message: Some(Vec::new()),
        signature: Some(vec![0; 64]),
        ..Default::default()
    };
    let caller = Caller::authenticate(server.custody(), server.admin_token()).unwrap();
    let mut verify = pin!(server.service().run(&caller, job));
    // The test has the runtime's only thread, so nothing takes the job until it waits.
    assert!(verify.as_mut().now_or_never().is_none());
    assert_eq!(holders(), [before[0], before[1] + 1]);
    assert!(!verify.await.unwrap().valid);
}
