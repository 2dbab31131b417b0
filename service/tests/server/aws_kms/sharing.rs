//! KMS callers on a busy server.

use eccd_testing::TestServer;
use futures_util::future::join_all;
use serde_json::json;

use super::support::{Kms, signing, verdict};
use crate::client::Client;
use crate::http::{Http, head, until};

async fn start(flags: &[&str]) -> (TestServer, Client, Kms) {
    let server = TestServer::start(flags).await;
    let admin = Client {
        url: server.url(),
        token: Some(server.admin_token().into()),
    };
    admin.create_key("k", "ed25519").await;
    let kms = Kms::manager(&admin, "app", "*").await;
    (server, admin, kms)
}

#[tokio::test]
async fn a_rate_throttles() {
    let (_server, admin, _) = start(&[]).await;
    let kms = Kms::new(
        &admin,
        json!({"name": "slow", "keys": ["k"], "jobs": ["sign"], "rate": 1}),
    )
    .await;
    kms.ok("Sign", signing("alias/k")).await;
    until(async || kms.verdict("Sign", signing("alias/k")).await == "ThrottlingException").await;
}

#[tokio::test]
async fn valid_credentials_take_a_seat_from_a_stranger() {
    let (server, _, kms) = start(&["--max-connections", "2", "--io-timeout", "600s"]).await;
    let mut strangers = Vec::new();
    // Each is in the middle of a request, and so is not idle.
    until(async || {
        let mut stranger = Http::connect(server.address()).await;
        if stranger.get("/v1/info").await.status == 200 {
            stranger.send(head("POST", "/v1/hash", "", 100)).await;
            strangers.push(stranger);
        }
        strangers.len() == 2
    })
    .await;
    let guessed = Kms {
        secret: "guess".into(),
        ..kms.clone()
    };
    let refusal = guessed.send("Sign", signing("alias/k")).await;
    assert!(refusal.status == 400 && refusal.headers.contains("connection: close"));
    let reply = kms.send("Sign", signing("alias/k")).await;
    assert!(
        reply.status == 200 && !reply.headers.contains("connection: close"),
        "{reply:?}"
    );
}

#[tokio::test]
async fn strangers_do_not_crowd_out_a_connection_that_has_shown_credentials() {
    let flags = [
        "--max-body-bytes=65536",
        "--max-queued-bytes=1048576",
        "--io-timeout=600s",
    ];
    let (server, _, kms) = start(&flags).await;
    let mut known = Http::connect(server.address()).await;
    let mut padded = signing("alias/k");
    padded["Message"] = "A".repeat(5000).into();
    let mut sign =
        async |kms: &Kms| verdict(&kms.send_on(&mut known, "Sign", padded.clone()).await);
    assert_eq!(sign(&kms).await, "OK");
    // Unfinished bodies use up the strangers' memory.
    let mut flood = Vec::new();
    until(async || {
        let mut stranger = Http::connect(server.address()).await;
        let unfinished = head("POST", "/", "X-Amz-Target: TrentService.Sign\r\n", 3001);
        stranger.send(unfinished + &" ".repeat(3000)).await;
        flood.push(stranger);
        kms.verdict("Sign", padded.clone()).await == "ThrottlingException"
    })
    .await;
    assert_eq!(sign(&kms).await, "OK");
}

#[tokio::test]
async fn concurrent_signatures_share_kernel_calls() {
    let (server, _, kms) = start(&["--workers=1"]).await;
    let mut connections = join_all([(); 16].map(|()| Http::connect(server.address()))).await;
    let total = |name: &str| {
        let text = server.metrics_text();
        let lines = text
            .lines()
            .filter(|line| line.starts_with(name) && line.contains("ed25519_sign"));
        lines
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum::<f64>()
    };
    if server.metrics_text().contains(r#"backend="portable""#) {
        return eccd_testing::skip("the portable back end has one lane");
    }
    until(async || {
        let calls = connections
            .iter_mut()
            .map(|http| kms.send_on(http, "Sign", signing("alias/k")));
        assert!(
            join_all(calls)
                .await
                .iter()
                .all(|reply| reply.status == 200)
        );
        total("eccd_lane_calls_total") < total("eccd_lane_jobs_total")
    })
    .await;
}
