//! Many clients at once. No two jobs share a key, so an answer that strays fails its check.

use eccd_ffi::Backend;
use eccd_proto::client::Batching;
use eccd_testing::{TestServer, metric};
use fastrand::Rng;
use serde_json::json;
use tokio::task::JoinSet;

use crate::oracle::{self, Case};
use crate::ways::{Sender, Way, grpc, typed};

pub async fn send_and_check(sender: &mut Sender, way: Way, cases: &[Case]) {
    let jobs: Vec<_> = cases.iter().map(|case| case.job.clone()).collect();
    for (case, result) in cases.iter().zip(sender.send(way, &jobs).await) {
        case.check(&result);
    }
}

/// Gives each way `clients` clients, all of which start together.
async fn crowd(server: &TestServer, clients: usize, jobs: usize, case: impl Fn(&mut Rng) -> Case) {
    let mut rng = Rng::with_seed(7748);
    let mut crowd = Vec::new();
    for way in Way::ALL.repeat(clients) {
        let cases: Vec<_> = (0..jobs).map(|_| case(&mut rng)).collect();
        let mut sender = Sender::new(server).await;
        crowd.push(async move { send_and_check(&mut sender, way, &cases).await });
    }
    JoinSet::from_iter(crowd).join_all().await;
    let metrics = server.metrics_text();
    assert_eq!(
        metric(&metrics, "eccd_jobs_total"),
        (Way::ALL.len() * clients * jobs) as f64
    );
    assert_eq!(metric(&metrics, "eccd_queued_jobs"), 0.0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn every_client_gets_its_own_answers() {
    crowd(
        &TestServer::start(&["--workers", "4"]).await,
        8,
        40,
        oracle::any,
    )
    .await;
}

#[tokio::test]
async fn the_batcher_gives_a_row_what_a_batch_would() {
    let (server, mut rng) = (TestServer::start(&[]).await, Rng::with_seed(1));
    let client = grpc(&server);
    let batcher = client.batcher_with(Batching {
        min_bulk_jobs: 1,
        ..Batching::default()
    });
    let mut cases = Vec::new();
    for case in (0..200).map(|_| oracle::any(&mut rng)) {
        cases.push((batcher.submit(vec![typed(&case.job)]).await, case));
    }
    for (results, case) in cases {
        case.check(&json!(results.await.unwrap()[0]));
    }
    let requests = r#"eccd_request_duration_seconds_count{method="bulk"}"#;
    assert!(metric(&server.metrics_text(), requests) > 10.0);

    for faulty in [
        json!({"hash": {"algorithm": "md5", "message": ""}}),
        json!({"sign": {"key": "k", "message": ""}}),
    ] {
        let jobs = vec![typed(&faulty); 3];
        assert_eq!(
            batcher.batch(jobs.clone()).await,
            Ok(client.batch(jobs).await.unwrap())
        );
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn so_it_is_on_every_back_end_and_with_fewer_lanes() {
    for backend in Backend::available() {
        let flags = [
            "--backend",
            backend.name(),
            "--max-lanes",
            "2",
            "--max-wait",
            "1ms",
        ];
        crowd(&TestServer::start(&flags).await, 1, 25, oracle::any).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn long_batches_stay_in_order() {
    let server = TestServer::start(&["--workers", "2"]).await;
    crowd(&server, 1, 900, |rng| {
        let message = oracle::text(rng, 9);
        oracle::hash(rng, &message)
    })
    .await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn large_messages_mix_with_small_ones() {
    let server = TestServer::start(&["--workers", "2"]).await;
    crowd(&server, 1, 10, |rng| {
        let length = [10, 10, 10, 40_000, 140_000][rng.usize(..5)];
        let message = oracle::text(rng, length);
        match rng.u8(..3) {
            0 => oracle::sign(rng, &message),
            job => oracle::hpke(rng, job == 1, message, Vec::new()),
        }
    })
    .await;
}

/// With an hour's `--max-wait`, a call leaves only when it is full.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn single_requests_from_different_connections_share_one_call() {
    let server = TestServer::start(&["--max-wait", "1h"]).await;
    let (lanes, mut rng) = (server.service().engine().lanes(), Rng::with_seed(1));
    let mut clients = JoinSet::new();
    for way in Way::ALL.into_iter().cycle().take(lanes as usize) {
        let (mut sender, case) = (
            Sender::new(&server).await,
            oracle::sign(&mut rng, b"together"),
        );
        clients.spawn(async move { send_and_check(&mut sender, way, &[case]).await });
    }
    clients.join_all().await;
    let metrics = server.metrics_text();
    let series = format!("{{kernel=\"ed25519_sign\",lanes=\"{lanes}\"}}");
    assert_eq!(metric(&metrics, "eccd_lane_calls_total"), 1.0);
    assert_eq!(
        metric(&metrics, &format!("eccd_lane_jobs_total{series}")),
        f64::from(lanes)
    );
    assert!(metric(&metrics, &format!("eccd_lane_busy_seconds_total{series}")) > 0.0);
}
