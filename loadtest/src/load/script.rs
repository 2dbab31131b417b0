//! The requests of a test, built before it starts.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use eccd_proto::client::bulk;
use eccd_proto::json;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{BatchRequest, BulkRequest, Job, JobResult};
use serde_json::value::RawValue;

use super::http::Endpoint;
use super::{Shape, Transport, kms, transit};
use crate::jobs::Case;
use crate::target::Target;

/// Batches are made until they hold about this many jobs together.
const BATCHED_JOBS: usize = 16_384;

pub struct Script {
    pub cases: Vec<Case>,
    pub calls: Vec<Call>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Single,
    Batch,
    Bulk,
    Transit,
    Kms,
    /// It has no cases.
    Probe,
}

#[derive(Default)]
pub struct Call {
    /// Positions in [`Script::cases`].
    pub cases: Vec<usize>,
    pub has_random_answers: bool,
    /// Empty for gRPC.
    pub http: HttpCall,
    /// Empty in the other forms.
    pub bulk: BulkRequest,
}

#[derive(Default)]
pub struct HttpCall {
    pub request: Vec<u8>,
    answer: OnceLock<Expected>,
}

#[derive(Default)]
struct Expected {
    text: Vec<u8>,
    /// The parts of `text` that are not random.
    fixed: Vec<Range<usize>>,
}

impl Expected {
    fn add(&mut self, text: &[u8], fixed: bool) {
        let range = self.text.len()..self.text.len() + text.len();
        self.text.extend(text);
        match self.fixed.last_mut() {
            _ if !fixed => {}
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.fixed.push(range),
        }
    }
}

impl HttpCall {
    /// The quick check. An answer that fails it may still be right, in other white space.
    pub fn matches(&self, body: &[u8]) -> bool {
        self.answer.get().is_some_and(|Expected { text, fixed }| {
            let same = |range: &Range<usize>| body[range.clone()] == text[range.clone()];
            body.len() == text.len() && fixed.iter().all(same)
        })
    }

    /// Its answer is learnt from the first one that is right.
    fn unknown(request: Vec<u8>) -> Self {
        Self {
            request,
            answer: OnceLock::new(),
        }
    }

    fn known(request: Vec<u8>, text: &[u8], fixed: bool) -> Self {
        let mut answer = Expected::default();
        answer.add(text, fixed);
        Self {
            request,
            answer: answer.into(),
        }
    }

    fn single(endpoint: &Endpoint, case: &Case) -> Self {
        let job = json::to_string(&case.job());
        let by_kind: std::collections::HashMap<&str, &RawValue> =
            serde_json::from_str(&job).expect("a job is a JSON object");
        let kind = case.request.kind();
        let request = endpoint.post(kind.route(), by_kind[kind.name()].get().as_bytes());
        let mut answer = Vec::new();
        case.expected.write_bare_json(&mut answer);
        Self::known(request, &answer, case.random.is_none())
    }

    fn batch(endpoint: &Endpoint, cases: &[&Case]) -> Self {
        let jobs = cases.iter().copied().map(Case::job).collect();
        let request = endpoint.post("/v1/batch", &json::to_vec(&BatchRequest { jobs }));
        let mut answer = Expected::default();
        for (index, case) in cases.iter().enumerate() {
            answer.add(if index == 0 { br#"{"results":["# } else { b"," }, true);
            let response = Some(case.expected.clone());
            answer.add(
                &json::to_vec(&JobResult { response }),
                case.random.is_none(),
            );
        }
        answer.add(b"]}", true);
        Self {
            request,
            answer: answer.into(),
        }
    }
}

/// The positions of the cases that can be rows, in groups that can share a request.
fn like_groups(cases: &[Case]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let is_like = |other: usize| bulk::request(&mut [case.job(), cases[other].job()]).is_some();
        if matches!(case.expected, Response::Error(_)) || !is_like(index) {
            continue;
        }
        match groups.iter_mut().find(|group| is_like(group[0])) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

/// The cases of each call.
fn pick(cases: &[Case], shape: Shape) -> Result<Vec<Vec<usize>>> {
    let groups = match shape.bulk {
        true => like_groups(cases),
        false => vec![(0..cases.len()).collect()],
    };
    ensure!(
        !groups.is_empty(),
        "none of the jobs can be a row of a bulk request"
    );
    let Some(jobs @ 2..) = shape.batch else {
        return Ok(groups
            .into_iter()
            .flatten()
            .map(|index| vec![index])
            .collect());
    };
    let (mut random, all) = (
        fastrand::Rng::with_seed(1),
        groups.iter().map(Vec::len).sum::<usize>(),
    );
    let (calls, mut picks) = ((BATCHED_JOBS / jobs).clamp(2, 256), Vec::new());
    for group in &groups {
        for _ in 0..(calls * group.len()).div_ceil(all) {
            picks.push(
                (0..jobs)
                    .map(|_| group[random.usize(..group.len())])
                    .collect(),
            );
        }
    }
    random.shuffle(&mut picks);
    Ok(picks)
}

impl Script {
    /// For HTTP, the bytes of each request are made here.
    pub fn new(cases: Vec<Case>, shape: Shape, target: &Target) -> Result<Self> {
        let form = match (shape.transport, shape.batch) {
            (Transport::Transit, _) => Form::Transit,
            (Transport::Kms, _) => Form::Kms,
            _ if shape.bulk => Form::Bulk,
            (_, Some(_)) => Form::Batch,
            (_, None) => Form::Single,
        };
        ensure!(
            !shape.bulk || form == Form::Bulk,
            "Transit and KMS have no bulk requests"
        );
        let http = shape
            .transport
            .is_http()
            .then(|| target.http())
            .transpose()?;
        let call = |picks: Vec<usize>| {
            let picked: Vec<_> = picks.iter().map(|&index| &cases[index]).collect();
            let rows = || bulk::request(&mut Vec::from_iter(picked.iter().map(|case| case.job())));
            let bulk = shape.bulk.then(rows).flatten().unwrap_or_default();
            Ok(Call {
                has_random_answers: picked.iter().any(|case| case.random.is_some()),
                http: match (&http, form) {
                    (None, _) => HttpCall::default(),
                    (Some(endpoint), Form::Single) => HttpCall::single(endpoint, picked[0]),
                    (Some(endpoint), Form::Bulk) => {
                        HttpCall::unknown(endpoint.post("/v1/bulk", &json::to_vec(&bulk)))
                    }
                    (Some(endpoint), Form::Transit) => HttpCall::unknown(transit::request(
                        endpoint,
                        &picked,
                        shape.batch.is_some(),
                    )?),
                    (_, Form::Kms) => HttpCall::unknown(kms::request(target, &picked)?),
                    (Some(endpoint), _) => HttpCall::batch(endpoint, &picked),
                },
                bulk,
                cases: picks,
            })
        };
        let calls = pick(&cases, shape)?
            .into_iter()
            .map(call)
            .collect::<Result<_>>()?;
        Ok(Self { cases, calls, form })
    }

    pub fn probe(endpoint: &Endpoint) -> Self {
        let call = Call {
            cases: vec![0],
            http: HttpCall::known(endpoint.get("/healthz"), b"ok\n", true),
            ..Call::default()
        };
        Self {
            cases: Vec::new(),
            calls: vec![call],
            form: Form::Probe,
        }
    }

    /// Keeps `body` for the quick check, if `results`, which were read from it, are right.
    pub fn learn(&self, call: &Call, results: &[JobResult], body: &[u8]) {
        let expected = call
            .cases
            .iter()
            .map(|&index| Some(&self.cases[index].expected));
        if call.http.answer.get().is_none()
            && expected.eq(results.iter().map(|result| result.response.as_ref()))
        {
            let random = if self.form == Form::Transit {
                transit::RANDOM_BYTES
            } else {
                0
            };
            let (mut answer, (head, rest)) =
                (Expected::default(), body.split_at(random.min(body.len())));
            answer.add(head, false);
            answer.add(rest, true);
            let _ = call.http.answer.set(answer);
        }
    }

    pub fn jobs_in_a_call(&self) -> usize {
        self.calls[0].cases.len()
    }

    pub fn jobs(&self, call: &Call) -> Vec<Job> {
        call.cases
            .iter()
            .map(|&index| self.cases[index].job())
            .collect()
    }
}
