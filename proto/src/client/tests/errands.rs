//! Which jobs the batcher sends again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::super::error::{INVALID_TOKEN, RATE_EXCEEDED};
use super::*;

/// Its requests beside the stream get the `refusals` in turn, where `""` lets one run.
#[derive(Clone)]
struct Scripted {
    fake: Fake,
    logs_in: bool,
    refusals: Arc<Mutex<VecDeque<&'static str>>>,
    ran: Arc<Mutex<Vec<Job>>>,
}

fn refusal(reason: &str) -> v1::Error {
    v1::Error {
        reason: reason.into(),
        ..Default::default()
    }
}

impl Link for Scripted {
    async fn limits(&self) -> Result<Option<Limits>, Error> {
        self.fake.limits().await
    }

    fn open(&self, batches: UnboundedReceiver<BatchRequest>) -> Answers {
        self.fake.open(batches)
    }

    async fn alone(&self, jobs: Vec<Job>) -> Results {
        match self.refusals.lock().unwrap().pop_front() {
            None | Some("") if jobs.len() <= SERVER_BATCH_JOBS => {}
            reason => return Err(refusal(reason.unwrap_or(RATE_EXCEEDED)).into()),
        }
        self.ran.lock().unwrap().extend(jobs.clone());
        Ok(echo(jobs))
    }

    async fn rows(&self, _: BulkRequest) -> Results {
        unreachable!("no test has that many jobs")
    }

    fn token_time_left(&self) -> Option<Duration> {
        self.logs_in.then_some(Duration::from_secs(900))
    }
}

/// The calls `a`, `b` and `c` in one batch, on which the stream has its `say`. Gives the reason of
/// each one's error or `""`, and the jobs that then ran beside the stream.
async fn three_calls(
    logs_in: bool,
    refusals: &[&'static str],
    say: impl FnOnce(Vec<JobResult>) -> Results,
) -> (Vec<String>, Vec<Job>) {
    let (opened, mut streams) = mpsc::unbounded_channel();
    let link = Scripted {
        fake: Fake(opened),
        logs_in,
        refusals: Arc::new(Mutex::new(refusals.iter().copied().collect())),
        ran: Arc::default(),
    };
    let batcher = Batcher::start(link.clone(), Batching::default(), None);
    let mut calls = Vec::new();
    for message in ["a", "b", "c"] {
        calls.push((message, batcher.submit(jobs(message)).await));
    }
    let mut stream = streams.recv().await.unwrap();
    let answer = say(echo(stream.next().await)).map(|results| BatchResponse { results });
    stream.answers.send(answer).unwrap();
    let mut reasons = Vec::new();
    for (message, call) in calls {
        let answer = call
            .await
            .and_then(|mut results| super::answer::<HashRequest>(results.remove(0)));
        reasons.push(match answer {
            Ok(answer) => {
                assert_eq!(answer.digest, message.as_bytes());
                String::new()
            }
            Err(error) => error.reason,
        });
    }
    (reasons, link.ran.lock().unwrap().clone())
}

fn each(messages: &str) -> Vec<Job> {
    messages
        .bytes()
        .map(|byte| request([byte]).into())
        .collect()
}

#[tokio::test(start_paused = true)]
async fn only_what_a_stream_has_surely_not_run_goes_again() {
    for (logs_in, reason, goes_again) in [
        (true, INVALID_TOKEN, true),
        (false, INVALID_TOKEN, false),
        (false, RATE_EXCEEDED, true),
        (true, Error::CONNECTION_FAILED, false),
    ] {
        let (reasons, ran) = three_calls(logs_in, &[], |_| Err(refusal(reason).into())).await;
        assert_eq!(reasons, [if goes_again { "" } else { reason }; 3]);
        assert_eq!(ran, each(if goes_again { "abc" } else { "" }));
    }
}

#[tokio::test(start_paused = true)]
async fn a_token_that_ends_within_a_batch_costs_no_job_and_repeats_none() {
    let cut_short = |mut results: Vec<JobResult>| {
        results[2].response = Some(Response::Error(refusal(INVALID_TOKEN)));
        Ok(results)
    };
    let (reasons, ran) = three_calls(true, &[], cut_short).await;
    assert_eq!((reasons, ran), (vec![String::new(); 3], each("c")));
    let (reasons, _) = three_calls(true, &["LOGIN_REFUSED"], cut_short).await;
    assert_eq!(reasons, ["", "", INVALID_TOKEN]);
}

#[tokio::test(start_paused = true)]
async fn a_rate_that_lets_nothing_more_through_fails_only_the_calls_that_have_not_run() {
    let refusals = [[RATE_EXCEEDED, ""].as_slice(), &[RATE_EXCEEDED; 1000]].concat();
    let (reasons, ran) =
        three_calls(false, &refusals, |_| Err(refusal(RATE_EXCEEDED).into())).await;
    assert_eq!(reasons, ["", "", RATE_EXCEEDED]);
    assert_eq!(ran, each("ab"));
}
