//! The generator against a real server, and against fakes that misbehave.

use std::time::Duration;

use eccd_loadtest::jobs::{self, Case, Mix, Reference, StoredKeys};
use eccd_loadtest::load::{Load, Report, Shape, Transport::*};
use eccd_loadtest::target::Target;
use eccd_proto::v1::job::Request;
use eccd_testing::TestServer;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

const SHAPES: [Shape; 9] = [
    Shape::singles(Http, 32),
    Shape::singles(Grpc, 2).deep(16),
    Shape::singles(Stream, 1).deep(32),
    Shape::batches(Http, 40, 2),
    Shape::batches(Grpc, 40, 2),
    Shape::batches(Stream, 40, 1).deep(2),
    Shape::bulk(Http, 40, 16),
    Shape::bulk(Grpc, 40, 2).deep(8),
    Shape::bulk(Stream, 40, 1).deep(16),
];

async fn start(flags: &[&str]) -> (TestServer, Target) {
    let server = TestServer::start(flags).await;
    let metrics = format!("http://{}", server.metrics_address());
    let target = Target::plain(server.url(), metrics, server.admin_token().into());
    (server, target)
}

async fn cases(mix: &str, stored: Option<&mut StoredKeys>) -> Vec<Case> {
    let (reference, mix) = (Reference::new().unwrap(), mix.parse().unwrap());
    jobs::from_mix(&reference, &mix, 32, stored).await.unwrap()
}

/// Every sender gets its first turn before the end.
async fn run(target: &Target, cases: &[Case], shape: Shape) -> Report {
    let mut load = Load::new(target, &Reference::new().unwrap(), cases.to_vec(), shape).unwrap();
    load.check_all = true;
    load.run(None, Duration::from_millis(30)).await.unwrap()
}

#[tokio::test]
async fn every_job_passes_on_every_transport_with_inline_and_stored_keys() {
    let (_server, admin) = start(&[]).await;
    let mut keys = StoredKeys::new(&admin).await.unwrap();
    let target = keys.caller();
    for cases in [
        cases("all,bad", None).await,
        cases("all,bad", Some(&mut keys)).await,
    ] {
        for shape in SHAPES {
            let report = run(&target, &cases, shape).await;
            assert!(
                report.jobs.passed() && report.jobs.undone > 0,
                "{shape}: {report}"
            );
            let server = report.server.unwrap();
            assert!((server.lanes.values().sum::<f64>() - 1.0).abs() < 1e-9);
            assert!(server.fill > 0.0 && server.fill <= 1.0);
        }
    }
    keys.remove().await.unwrap();
    let left = admin
        .control()
        .unwrap()
        .admin()
        .list_keys(eccd_proto::v1::ListKeysRequest::default())
        .await;
    assert!(left.unwrap().into_inner().keys.is_empty());
}

#[tokio::test]
async fn an_answer_to_another_job_is_wrong_even_if_it_is_random() {
    let (_server, target) = start(&[]).await;
    for mix in ["hash", "hpke_encap"] {
        let mut cases = cases(mix, None).await;
        let mut requests: Vec<Request> = cases.iter().map(|case| case.request.clone()).collect();
        requests.rotate_left(1);
        cases
            .iter_mut()
            .zip(requests)
            .for_each(|(case, request)| case.request = request);
        for shape in SHAPES {
            let jobs = run(&target, &cases, shape).await.jobs;
            assert!(
                jobs.wrong > 0 && jobs.wrong == jobs.sent(),
                "{mix}, {shape}: {jobs}"
            );
        }
    }
}

#[tokio::test]
async fn adapters_are_checked_and_no_wrong_answer_is_learnt() {
    let (_server, admin) = start(&[]).await;
    let mut keys = StoredKeys::new(&admin).await.unwrap();
    let right = cases("sign", Some(&mut keys)).await[..2].to_vec();
    let mut wrong = right.clone();
    (wrong[0].expected, wrong[1].expected) = (right[1].expected.clone(), right[0].expected.clone());
    for shape in [
        Shape::singles(Transit, 8),
        Shape::batches(Transit, 5, 2),
        Shape::singles(Kms, 8),
    ] {
        assert!(
            run(&keys.caller(), &right, shape).await.jobs.passed(),
            "{shape}"
        );
        let jobs = run(&keys.caller(), &wrong, shape).await.jobs;
        assert!(
            jobs.wrong > 0 && jobs.wrong == jobs.sent(),
            "{shape}: {jobs}"
        );
    }
}

#[tokio::test]
async fn an_answer_may_come_in_chunks() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut target = Target::default();
    target.url = listener.local_addr().unwrap().to_string();
    let mut connection = target.http().unwrap().connection();
    let fake = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        let answer =
            b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n";
        for &byte in answer {
            socket.write_u8(byte).await.unwrap();
            tokio::task::yield_now().await;
        }
        socket
    };
    let (answer, _socket) = tokio::join!(connection.exchange(b""), fake);
    assert_eq!(answer.unwrap(), (200, &b"abc"[..]));
}

#[tokio::test]
async fn refusals_are_told_from_failures() {
    let (_server, target) = start(&["--max-connections=1"]).await;
    let cases = cases("hash", None).await;
    let jobs = run(&target, &cases, Shape::singles(Http, 4)).await.jobs;
    assert!(
        jobs.refused > 0 && jobs.reasons["TOO_MANY_CONNECTIONS"] == jobs.refused,
        "{jobs}"
    );

    let (_server, target) = start(&["--max-batch-jobs=5"]).await;
    let jobs = run(&target, &cases, Shape::batches(Grpc, 6, 1)).await.jobs;
    assert!(
        jobs.failed == jobs.sent() && jobs.reasons["TOO_MANY_JOBS"] == jobs.failed,
        "{jobs}"
    );
}

#[tokio::test]
async fn an_open_loop_counts_the_calls_that_a_stall_held_back() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut target = Target::default();
    target.url = listener.local_addr().unwrap().to_string();
    let (cases, shape) = (cases("hash", None).await, Shape::singles(Http, 1));
    let mut load = Load::new(&target, &Reference::new().unwrap(), cases, shape).unwrap();
    // The fake answers its first request only as the run ends.
    let stall = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        socket.read_u8().await.unwrap();
        tokio::time::sleep(Duration::from_millis(20)).await;
        tokio::task::yield_now().await;
        socket
            .write_all(b"HTTP/1.1 503 No\r\ncontent-length: 0\r\n\r\n")
            .await
            .unwrap();
    };
    let jobs = load.run_until(Some(10_000.0), stall).await.unwrap().jobs;
    assert!(jobs.sent() == 1 && jobs.unsent > 0, "{jobs}");
}

#[tokio::test]
async fn a_jobs_file_may_have_a_bom_crlf_and_blank_lines_but_no_bad_job() {
    let (reference, file) = (
        Reference::new().unwrap(),
        tempfile::NamedTempFile::new().unwrap(),
    );
    let good = "\u{feff}\r\n{\"hash\": {\"algorithm\": \"SHA256\", \"message\": \"\"}}\r\n\r\n\
        {\"key_pair\": {\"algorithm\": \"x25519\"}}\r\n";
    std::fs::write(&file, good).unwrap();
    let cases = jobs::from_file(&reference, file.path()).await.unwrap();
    let random: Vec<_> = cases.iter().map(|case| case.random.is_some()).collect();
    assert_eq!(random, [false, true]);

    std::fs::write(&file, format!("{good}{{\"hash\": {{}}}}")).unwrap();
    let error = jobs::from_file(&reference, file.path())
        .await
        .err()
        .unwrap();
    assert!(error.to_string().ends_with("line 5"), "{error:#}");
}

#[test]
fn a_mix_is_read_loosely_and_refused_clearly() {
    let mix: Mix = "SIGN=3, hash_to_curve:P256_XMD:SHA-256_SSWU_RO_,bad"
        .parse()
        .unwrap();
    assert_eq!(
        mix.to_string(),
        "sign:ed25519=3,hash_to_curve:P256_XMD:SHA-256_SSWU_RO_,bad"
    );
    assert!("sing".parse::<Mix>().unwrap_err().contains("sign, verify"));
    assert!(
        "sign=0"
            .parse::<Mix>()
            .unwrap_err()
            .contains("from 1 to 100")
    );
}
