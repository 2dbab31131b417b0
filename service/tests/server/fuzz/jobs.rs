//! Jobs as JSON and as protobuf, alone and in batches, and on every back end.

use std::sync::LazyLock;

use eccd_ffi::Backend;
use eccd_fuzz::{fuzz, tagged, untag};
use eccd_proto::JobKind;
use eccd_proto::json::{self, BatchSplitter};
use eccd_proto::v1::job::Request;
use eccd_proto::v1::{BatchRequest, BatchResponse, ErrorResponse, Job, JobResult};
use prost::Message;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::rig::{Answer, Rig, answer_of};
use super::seeds;

const BATCH_RPC: &str = "/ecc.v1.Ecc/Batch";

pub static JOBS: LazyLock<Vec<Request>> = LazyLock::new(|| seeds::jobs(&Rig::new()));

fn job(request: &Request) -> Job {
    Job {
        request: Some(request.clone()),
    }
}

/// Every fifth job, in threes: the targets for single jobs have them all.
fn batches() -> impl Iterator<Item = BatchRequest> {
    let small = JOBS.iter().map(job).filter(|job| job.encoded_len() < 900);
    let jobs: Vec<_> = small.step_by(5).collect();
    let batches: Vec<_> = jobs.chunks(3).map(<[Job]>::to_vec).collect();
    batches.into_iter().map(|jobs| BatchRequest { jobs })
}

/// The job as its own route takes it.
fn bare_json(request: &Request) -> Value {
    serde_json::to_value(job(request)).unwrap()[request.kind().name()].take()
}

/// A list of undecoded messages in field 1, as in a batch.
#[derive(Message)]
struct Unread {
    #[prost(bytes = "vec", repeated, tag = "1")]
    jobs: Vec<Vec<u8>>,
}

/// The job as its own RPC takes it.
fn bare_protobuf(request: &Request) -> Vec<u8> {
    let bytes = job(request).encode_to_vec();
    let mut rest = &bytes[..];
    prost::encoding::decode_key(&mut rest).unwrap();
    prost::encoding::decode_varint(&mut rest).unwrap();
    rest.to_vec()
}

/// Whether `written`, our JSON for what we read from `given`, says the same.
fn means_the_same(given: &Value, written: &Value) -> bool {
    let plain = |text: &str| {
        text.replace(['\r', '\n'], "")
            .trim_end_matches('=')
            .replace('-', "+")
            .replace('_', "/")
    };
    let snake_case = |name: &str| {
        let words = name.chars().map(|c| match c.is_ascii_uppercase() {
            true => format!("_{}", c.to_ascii_lowercase()),
            false => c.into(),
        });
        words.collect::<String>()
    };
    match (given, written) {
        (Value::Object(members), Value::Object(others)) => {
            let given: Value = members
                .iter()
                .map(|(name, value)| (snake_case(name), value.clone()))
                .collect();
            let mut names = given.as_object().unwrap().keys().chain(others.keys());
            names.all(|name| means_the_same(&given[name], &written[name]))
        }
        (Value::Array(items), Value::Array(others)) => {
            items.len() == others.len()
                && (items.iter().zip(others)).all(|(item, other)| means_the_same(item, other))
        }
        (Value::String(text), Value::String(other)) => plain(text) == plain(other),
        (Value::String(text), Value::Number(number)) => text.parse().ok() == number.as_u64(),
        (Value::Number(number), Value::Number(other)) => number.as_f64() == other.as_f64(),
        // A default is left out.
        (Value::String(text), Value::Null) => text.is_empty(),
        (Value::Array(items), Value::Null) => items.is_empty(),
        (Value::Bool(flag), Value::Null) => !flag,
        _ => given == written,
    }
}

fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

fn check_reading(text: &[u8], written: &Value) {
    let given = serde_json::from_slice(without_bom(text)).expect("what we accept is JSON");
    assert!(means_the_same(&given, written), "it was read as {written}");
}

pub fn post(rig: &Rig, route: &str, body: &[u8]) -> Result<Vec<u8>, String> {
    match rig.http(route, body) {
        (200, answer) => Ok(answer.into()),
        (_, answer) => Err(json::from_slice::<ErrorResponse>(&answer)
            .unwrap()
            .error
            .unwrap()
            .reason),
    }
}

fn post_job(rig: &Rig, kind: JobKind, body: &[u8]) -> Answer {
    let answer = String::from_utf8(post(rig, kind.route(), body)?).unwrap();
    let result = format!(r#"{{"{}": {answer}}}"#, kind.name());
    answer_of(
        json::from_slice::<JobResult>(result.as_bytes())
            .unwrap()
            .response
            .unwrap(),
    )
}

fn answers(batch: BatchResponse) -> Vec<Answer> {
    let responses = batch.results.into_iter().map(|result| result.response);
    responses.map(Option::unwrap).map(answer_of).collect()
}

pub fn assert_refused<T: std::fmt::Debug>(answer: &Result<T, String>) {
    let refused = answer.as_ref().is_err_and(|reason| reason != "INTERNAL");
    assert!(refused, "{answer:?}");
}

/// Each job that can be read gets the answer that it gets alone. True if any succeeds.
fn check_batch(rig: &Rig, jobs: &[Option<Job>], answers: Vec<Answer>) -> bool {
    assert_eq!(answers.len(), jobs.len());
    let mut any = false;
    for (job, answer) in jobs.iter().zip(answers) {
        match job.as_ref().and_then(|job| job.request.as_ref()) {
            Some(request) => any |= rig.check(request, [answer]),
            None => assert_refused(&answer),
        }
    }
    any
}

/// The reader of whole batches must take just those whose jobs can each be read.
fn check_whole(whole: Option<BatchRequest>, jobs: &[Option<Job>]) {
    let sliced: Option<Vec<_>> = jobs.iter().cloned().collect();
    assert_eq!(whole.map(|batch| batch.jobs), sliced);
}

#[test]
fn json_job() {
    let rig = Rig::new();
    let seed = |job: &Request| tagged(job.kind() as usize, bare_json(job).to_string().as_bytes());
    fuzz(&Vec::from_iter(JOBS.iter().map(seed)), 300, |input| {
        let (&kind, body) = untag(JobKind::ALL, input);
        let answer = post_job(&rig, kind, body);
        let Ok(request) = kind.request_from_json(body) else {
            assert_refused(&answer);
            return false;
        };
        check_reading(body, &bare_json(&request));
        rig.check(&request, [answer])
    });
}

#[test]
fn grpc_job() {
    let rig = Rig::new();
    let seed = |job: &Request| tagged(job.kind() as usize, &bare_protobuf(job));
    fuzz(&Vec::from_iter(JOBS.iter().map(seed)), 200, |input| {
        let (&kind, message) = untag(JobKind::ALL, input);
        let answer = rig.grpc(kind.rpc(), message);
        let Ok(request) = kind.request_from_protobuf(message) else {
            assert_eq!(answer, Err("INVALID_PROTOBUF".into()));
            return false;
        };
        // JSON refuses a job that lacks a required field as it reads it, and protobuf later.
        match json::from_slice::<Job>(&json::to_vec(&job(&request))) {
            Ok(read_back) => assert_eq!(read_back, job(&request)),
            Err(error) => assert!(error.fault == json::Fault::MissingField && answer.is_err()),
        }
        rig.check(&request, [answer])
    });
}

/// The number of jobs in a well-formed batch, by serde_json's own reading.
fn count_json_jobs(body: &[u8]) -> Option<usize> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Batch {
        jobs: Vec<IgnoredAny>,
    }
    let body = without_bom(body);
    let batch: Batch = serde_json::from_slice(body).ok()?;
    // serde would also take the members as a list.
    (body.trim_ascii_start()[0] == b'{').then_some(batch.jobs.len())
}

#[test]
fn json_batch() {
    let rig = Rig::new();
    let seeds: Vec<_> = batches().map(|batch| json::to_vec(&batch)).collect();
    fuzz(&seeds, 150, |body| {
        let reply = post(&rig, "/v1/batch", body);
        let Some(count) = count_json_jobs(body) else {
            assert_refused(&reply);
            return false;
        };
        let read = |text: &[u8]| {
            let job = json::from_slice::<Job>(text).ok()?;
            check_reading(text, &serde_json::to_value(&job).unwrap());
            Some(job)
        };
        let slices = BatchSplitter::new(body).map(|range| &body[range.unwrap()]);
        let jobs: Vec<_> = slices.map(read).collect();
        assert_eq!(jobs.len(), count);
        check_whole(json::from_slice(body).ok(), &jobs);
        check_batch(
            &rig,
            &jobs,
            answers(json::from_slice(&reply.unwrap()).unwrap()),
        )
    });
}

#[test]
fn grpc_batch() {
    let rig = Rig::new();
    let seeds: Vec<_> = batches().map(|batch| batch.encode_to_vec()).collect();
    fuzz(&seeds, 100, |message| {
        let reply = rig.grpc(BATCH_RPC, message);
        let Ok(unread) = Unread::decode(message) else {
            assert_eq!(reply, Err("INVALID_PROTOBUF".into()));
            return false;
        };
        let slices = unread.jobs.iter();
        let jobs: Vec<_> = slices.map(|job| Job::decode(&job[..]).ok()).collect();
        check_whole(BatchRequest::decode(message).ok(), &jobs);
        check_batch(
            &rig,
            &jobs,
            answers(Message::decode(&reply.unwrap()[..]).unwrap()),
        )
    });
}

/// An input is a count, and jobs that take turns to fill a batch of that length. A seed has one job
/// twice, so that a mutant has a changed job in the lanes beside a good one.
#[test]
fn back_ends() {
    let rig = Rig::new();
    let services: Vec<_> = Backend::available()
        .map(|backend| rig.service(backend.name(), "8"))
        .collect();
    let lengths = [2, 3, 4, 5, 8, 9, 17];
    let seed = |(i, request): (usize, &Request)| {
        let jobs = vec![job(request); 2];
        tagged(i % 4, &BatchRequest { jobs }.encode_to_vec())
    };
    let seeds: Vec<_> = JOBS.iter().enumerate().map(seed).collect();
    fuzz(&seeds, 60, |input| {
        let (&length, message) = untag(&lengths, input);
        let jobs = BatchRequest::decode(message).unwrap_or_default().jobs;
        let requests: Vec<_> = jobs.into_iter().filter_map(|job| job.request).collect();
        let batch: Vec<_> = requests.iter().cycle().take(length).cloned().collect();
        let run = |service| rig.run_on(service, &batch);
        let outcomes: Vec<_> = services.iter().map(run).collect();
        let mut any = false;
        for (i, request) in requests.iter().take(length).enumerate() {
            let copies = (outcomes.iter()).flat_map(|all| all[i..].iter().step_by(requests.len()));
            any |= rig.check(request, copies.cloned().map(answer_of));
        }
        any
    });
}
