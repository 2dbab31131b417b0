//! The batcher against a server in memory, which the test answers by hand.

mod errands;
mod session;

use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::driver::{Answers, Link, Results};
use super::*;
use crate::v1::job::Request;
use crate::v1::{
    self, BatchResponse, BulkResponse, Column, HashRequest, HashResponse, Limits, RowError,
    SignRequest,
};
use crate::{JobKind, json};

const SERVER_BATCH_JOBS: usize = 5;
const ALONE_TIME: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct Fake(UnboundedSender<Opened>);

struct Opened {
    batches: UnboundedReceiver<BatchRequest>,
    answers: UnboundedSender<Result<BatchResponse, Error>>,
}

impl Opened {
    async fn next(&mut self) -> Vec<Job> {
        self.batches.recv().await.unwrap().jobs
    }

    fn answer(&self, jobs: Vec<Job>) {
        let results = echo(jobs);
        self.answers.send(Ok(BatchResponse { results })).unwrap();
    }
}

impl Link for Fake {
    async fn limits(&self) -> Result<Option<Limits>, Error> {
        Ok(Some(Limits {
            max_batch_jobs: SERVER_BATCH_JOBS as u32,
            max_body_bytes: 1000,
            max_queued_jobs: u32::MAX,
            max_queued_bytes: u32::MAX,
            ..Default::default()
        }))
    }

    fn open(&self, batches: UnboundedReceiver<BatchRequest>) -> Answers {
        let (answers, mut outgoing) = mpsc::unbounded_channel();
        let _ = self.0.send(Opened { batches, answers });
        stream::poll_fn(move |context| outgoing.poll_recv(context)).boxed()
    }

    async fn alone(&self, jobs: Vec<Job>) -> Result<Vec<JobResult>, Error> {
        tokio::time::sleep(ALONE_TIME).await;
        Ok(echo(jobs))
    }

    fn token_time_left(&self) -> Option<Duration> {
        None
    }

    /// Answers each row with its message and the algorithm.
    async fn rows(&self, mut request: BulkRequest) -> Results {
        let Some(Request::Hash(shared)) = request.job.unwrap().request else {
            panic!("not a hash job");
        };
        if let Some(code) = shared.algorithm.strip_prefix("fails with ") {
            let code = code.into();
            return Err(v1::Error {
                code,
                reason: "A_REASON".into(),
                ..Default::default()
            }
            .into());
        }
        let mut column = request.columns.remove(0);
        column.field = "digest".into();
        column
            .values
            .iter_mut()
            .for_each(|value| value.extend(shared.algorithm.as_bytes()));
        let (rows, columns) = (column.values.len(), vec![column]);
        bulk::results(
            JobKind::Hash,
            rows,
            BulkResponse {
                columns,
                ..Default::default()
            },
        )
    }
}

/// Answers each job with its own message.
fn echo(jobs: Vec<Job>) -> Vec<JobResult> {
    let result = |job: Job| {
        let Some(Request::Hash(request)) = job.request else {
            panic!("not a hash job");
        };
        let digest = request.message.unwrap();
        JobResult {
            response: Some(HashResponse { digest }.into()),
        }
    };
    jobs.into_iter().map(result).collect()
}

fn request(message: impl Into<Vec<u8>>) -> HashRequest {
    HashRequest {
        message: Some(message.into()),
        ..Default::default()
    }
}

fn jobs(message: &str) -> Vec<Job> {
    vec![request(message).into()]
}

fn start(max_in_flight: usize, max_queued_calls: usize) -> (Batcher, UnboundedReceiver<Opened>) {
    let (opened, streams) = mpsc::unbounded_channel();
    let batching = Batching {
        max_in_flight,
        max_queued_calls,
        ..Default::default()
    };
    let timeout = Some(Duration::from_secs(60));
    (Batcher::start(Fake(opened), batching, timeout), streams)
}

#[tokio::test]
async fn concurrent_callers_share_batches_and_get_their_own_answers() {
    let (batcher, mut streams) = start(2, 16);
    let callers: Vec<_> = (0..200)
        .map(|caller| {
            let batcher = batcher.clone();
            tokio::spawn(async move {
                let message = format!("caller {caller}");
                let answer = batcher.call(request(&*message)).await.unwrap();
                assert_eq!(answer.digest, message.as_bytes());
            })
        })
        .collect();
    drop(batcher);
    let mut stream = streams.recv().await.unwrap();
    let mut sizes = Vec::new();
    while let Some(batch) = stream.batches.recv().await {
        sizes.push(batch.jobs.len());
        stream.answer(batch.jobs);
    }
    for caller in callers {
        caller.await.unwrap();
    }
    assert_eq!(sizes.iter().max(), Some(&SERVER_BATCH_JOBS));
}

#[tokio::test]
async fn a_caller_that_leaves_shifts_nobody_else() {
    let (batcher, mut streams) = start(1, 16);
    let before_sending = batcher.submit(jobs("never sent")).await;
    let after_sending = batcher.submit(jobs("sent")).await;
    let stays = batcher.submit(jobs("stays")).await;
    drop(before_sending);
    let mut stream = streams.recv().await.unwrap();
    let batch = stream.next().await;
    assert_eq!(batch, [jobs("sent"), jobs("stays")].concat());
    drop(after_sending);
    stream.answer(batch);
    assert_eq!(stays.await, Ok(echo(jobs("stays"))));
}

#[tokio::test(start_paused = true)]
async fn callers_wait_once_the_stream_and_the_queue_are_full() {
    let (batcher, mut streams) = start(1, 1);
    let _in_flight = batcher.submit(jobs("a")).await;
    let mut stream = streams.recv().await.unwrap();
    let batch = stream.next().await;
    let _queued = batcher.submit(jobs("b")).await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert!(batcher.submit(jobs("c")).now_or_never().is_none());
    assert!(stream.batches.is_empty());
    stream.answer(batch);
    assert_eq!(stream.next().await, jobs("b"));
}

#[tokio::test(start_paused = true)]
async fn a_failed_stream_fails_what_was_in_flight_and_is_replaced() {
    type Fault = fn(&mut Option<Opened>);
    let faults: [(Fault, &str); 3] = [
        (|stream| *stream = None, Error::CONNECTION_FAILED),
        (
            |stream| stream.as_ref().unwrap().answer(vec![]),
            Error::BAD_ANSWER,
        ),
        (|_| {}, Error::TIMED_OUT),
    ];
    let (batcher, mut streams) = start(1, 16);
    for (fault, reason) in faults {
        let lost = batcher.submit(jobs("lost")).await;
        let mut stream = streams.recv().await;
        stream.as_mut().unwrap().next().await;
        let queued = batcher.submit(jobs("queued")).await;
        fault(&mut stream);
        assert_eq!(lost.await.unwrap_err().reason, reason);

        let mut stream = streams.recv().await.unwrap();
        let batch = stream.next().await;
        stream.answer(batch);
        assert_eq!(queued.await, Ok(echo(jobs("queued"))));
        assert!(stream.batches.recv().await.is_none(), "closed when idle");
    }
}

#[tokio::test(start_paused = true)]
async fn outsized_calls_count_as_in_flight() {
    let (batcher, _streams) = start(2, 1);
    let outsized = || vec![request([7; 1000]).into()];
    let mut pending = Vec::new();
    // Two in flight and one queued; the driver may hold one more.
    while let Ok(call) = tokio::time::timeout(ALONE_TIME / 100, batcher.submit(outsized())).await {
        pending.push(call);
        assert!(pending.len() <= 4);
    }
    drop(batcher);
    for call in pending {
        assert_eq!(call.await, Ok(echo(outsized())));
    }
}

#[tokio::test(start_paused = true)]
async fn an_outsized_call_stays_off_the_stream() {
    let (batcher, mut streams) = start(1, 16);
    let answer = batcher.call(request([7; 1000])).await.unwrap();
    assert_eq!(answer.digest, [7; 1000]);
    assert!(streams.recv().await.unwrap().batches.is_empty());
}

/// The answers to these calls, made together. A row's is longer by its algorithm.
async fn merged(calls: &[(&str, &str)]) -> Vec<Result<String, Code>> {
    let (opened, mut streams) = mpsc::unbounded_channel();
    let batching = Batching {
        min_bulk_jobs: 2,
        ..Default::default()
    };
    let batcher = Batcher::start(Fake(opened), batching, None);
    tokio::spawn(async move {
        while let Some(mut stream) = streams.recv().await {
            while let Some(batch) = stream.batches.recv().await {
                stream.answer(batch.jobs);
            }
        }
    });
    let calls = calls.iter().map(async |&(algorithm, message)| {
        let algorithm = algorithm.into();
        let answer = batcher
            .call(HashRequest {
                algorithm,
                ..request(message)
            })
            .await;
        answer
            .map(|answer| String::from_utf8(answer.digest).unwrap())
            .map_err(|error| error.code)
    });
    futures_util::future::join_all(calls).await
}

#[tokio::test(start_paused = true)]
async fn like_jobs_go_as_rows_and_the_rest_as_a_batch() {
    let answers = merged(&[("A", "1"), ("B", "2"), ("C", "3"), ("B", "4"), ("A", "5")]).await;
    assert_eq!(
        answers,
        ["1A", "2B", "3", "4B", "5A"].map(|text| Ok(text.into()))
    );
}

#[tokio::test(start_paused = true)]
async fn rows_are_sent_again_only_after_a_fault_in_their_job() {
    let (fault, late) = ("fails with NOT_FOUND", "fails with DEADLINE_EXCEEDED");
    let answers = merged(&[(fault, "1"), (late, "2"), (fault, "3"), (late, "4")]).await;
    let late = || Err(Code::DeadlineExceeded);
    assert_eq!(answers, [Ok("1".into()), late(), Ok("3".into()), late()]);
}

#[test]
fn only_what_varies_becomes_a_column() {
    let sign = |message: &[u8], context: Option<&[u8]>, key_version| -> Job {
        let (message, context) = (Some(message.into()), context.map(Vec::from));
        SignRequest {
            key: "k".into(),
            key_version,
            message,
            context,
            ..Default::default()
        }
        .into()
    };
    let text = |mut jobs: [Job; 2]| bulk::request(&mut jobs).map(|bulk| json::to_string(&bulk));
    assert_eq!(
        text([sign(b"a", Some(b"c"), None), sign(b"", Some(b"c"), None)]).unwrap(),
        r#"{"job":{"sign":{"key":"k","context":"Yw=="}},"columns":[{"field":"message","values":["YQ==",""]}]}"#
    );
    assert_eq!(
        text([sign(b"a", None, None), sign(b"a", None, None)]).unwrap(),
        r#"{"job":{"sign":{"key":"k"}},"columns":[{"field":"message","values":["YQ==","YQ=="]}]}"#
    );
    let evaluate = Job::from(crate::v1::OprfEvaluateRequest {
        private_key: Some(vec![1]),
        input: Some(vec![2]),
        info: Some(vec![3]),
        ..Default::default()
    });
    assert_eq!(
        text([evaluate.clone(), evaluate]).unwrap(),
        r#"{"job":{"oprf_evaluate":{"private_key":"AQ==","info":"Aw=="}},"columns":[{"field":"input","values":["Ag==","Ag=="]}]}"#
    );
    for other in [
        sign(b"a", Some(b""), None),
        sign(b"a", None, Some(0)),
        request("a").into(),
    ] {
        assert_eq!(text([sign(b"a", None, None), other]), None);
    }
}

#[test]
fn a_bulk_answer_that_does_not_fit_is_trusted_in_no_row() {
    let answer = |rows, failed: &[u32]| {
        let error = |&row| RowError {
            row,
            error: Some(v1::Error::default()),
        };
        let column = Column {
            field: "digest".into(),
            values: vec![vec![1]; rows],
            texts: Vec::new(),
        };
        let answer = BulkResponse {
            columns: vec![column],
            errors: failed.iter().map(error).collect(),
            ..Default::default()
        };
        let results = bulk::results(JobKind::Hash, 2, answer).ok()?;
        Some(Vec::from_iter(
            results.into_iter().map(|result| outcome(result).is_ok()),
        ))
    };
    assert_eq!(answer(2, &[1]), Some(vec![true, false]));
    for (rows, failed) in [(0, &[][..]), (1, &[1]), (3, &[]), (2, &[2]), (2, &[1, 0])] {
        assert_eq!(answer(rows, failed), None, "{rows} {failed:?}");
    }
}

#[test]
fn urls_are_completed_or_refused() {
    let resolve = |options: &Options, url| options.resolve(url).map(|uri| uri.to_string()).ok();
    let (plain, tls) = (Options::default(), Options::default().ca(""));
    assert_eq!(resolve(&plain, "a:1").unwrap(), "http://a:1/");
    assert_eq!(resolve(&plain, "HTTPS://[::1]/").unwrap(), "https://[::1]/");
    assert_eq!(resolve(&tls, "a:1").unwrap(), "https://a:1/");
    assert_eq!(resolve(&tls, "http://a:1"), None);
    for url in ["", "ftp://a", "http://a/v1", "u:p@a:1", "a:99999", "a b"] {
        assert_eq!(resolve(&plain, url), None, "{url}");
    }
}

/// An endpoint is only a description: nothing is looked up or connected to.
#[test]
fn plain_text_stays_on_this_machine_unless_it_is_allowed() {
    let (plain, allowed) = (Options::default(), Options::default().allow_plaintext(true));
    for host in [
        "127.0.0.1",
        "127.8.9.1",
        "[::1]",
        "[::ffff:127.0.0.1]",
        "LocalHost",
    ] {
        assert!(
            plain.endpoint(&format!("http://{host}:1")).is_ok(),
            "{host}"
        );
    }
    for host in [
        "localhost.example",
        "127.0.0.1.example",
        "192.0.2.1",
        "0.0.0.0",
        "[2001:db8::1]",
    ] {
        for url in [format!("http://{host}:1"), format!("{host}:1")] {
            let error = plain.endpoint(&url).unwrap_err();
            assert!(error.message.contains("not loopback"), "{url}: {error}");
            assert!(allowed.endpoint(&url).is_ok(), "{url}");
        }
        let secure = plain.resolve(&format!("https://{host}:1")).unwrap();
        assert_eq!(plain.check_private(&secure), Ok(()));
    }
}

#[tokio::test]
async fn debug_output_hides_the_token() {
    let options = Options::default().token("hunter2");
    let client = Client::new("127.0.0.1:1", &options).unwrap();
    assert!(!format!("{client:?} {:?}", options.bearer()).contains("hunter2"));
}

#[tokio::test(start_paused = true)]
async fn a_busy_stream_is_replaced_in_time_and_loses_no_call() {
    let (batcher, mut streams) = start(2, 16);
    let calls = tokio::spawn(async move {
        for second in 0..90 {
            let answer = batcher.call(request([second])).await.unwrap();
            assert_eq!(answer.digest, [second]);
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    });
    let mut opened = 0;
    while let Some(mut stream) = streams.recv().await {
        opened += 1;
        while let Some(batch) = stream.batches.recv().await {
            stream.answer(batch.jobs);
        }
    }
    calls.await.unwrap();
    assert_eq!(opened, 2);
}
