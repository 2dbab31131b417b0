//! Jobs whose answers are known before they are sent.

mod mix;
mod recipes;
mod reference;
mod stored;

use std::mem::discriminant;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use eccd_proto::JobKind;
use eccd_proto::v1::{Job, job::Request, job_result::Response};

pub use mix::Mix;
pub use reference::Reference;
pub use stored::{StoredKey, StoredKeys};

use recipes::Kitchen;

/// Enough different jobs that an answer which reaches the wrong caller is noticed.
const CASES: usize = 512;

#[derive(Clone)]
pub struct Case {
    pub request: Request,
    /// The reference's answer, which is an error for a job that is bad on purpose.
    pub expected: Response,
    /// Set if the answer has random parts, and so differs from `expected`.
    pub random: Option<Undo>,
}

/// What it takes to check a random answer by running the opposite job.
#[derive(Clone, Default)]
pub struct Undo {
    algorithm: String,
    /// The signer's, or the recipient's.
    private_key: Option<Vec<u8>>,
}

impl Case {
    pub fn job(&self) -> Job {
        Job {
            request: Some(self.request.clone()),
        }
    }

    /// A random answer passes if it is of the right kind; [`Reference::confirms`] does the rest.
    pub fn accepts(&self, answer: &Response) -> bool {
        match (&self.expected, answer) {
            (Response::Error(expected), Response::Error(error)) => expected.reason == error.reason,
            (expected, _) if self.random.is_some() => {
                discriminant(expected) == discriminant(answer)
            }
            (expected, _) => expected == answer,
        }
    }
}

/// Jobs in the proportions of `mix`, shuffled. Without `stored`, each has an inline key of its own,
/// and there is no `jwt_sign`.
pub async fn from_mix(
    reference: &Reference,
    mix: &Mix,
    message_bytes: usize,
    stored: Option<&mut StoredKeys>,
) -> Result<Vec<Case>> {
    /// Long messages get fewer cases, so that they fit in memory.
    const ALL_MESSAGES_BYTES: usize = 64 << 20;
    let wanted = CASES.min(ALL_MESSAGES_BYTES / message_bytes.max(1));
    let has_keys = stored.is_some();
    let mut kitchen = Kitchen::new(reference, message_bytes, stored);
    let mut cases = Vec::new();
    for entry in mix
        .entries()
        .iter()
        .filter(|entry| has_keys || entry.kind != Some(JobKind::JwtSign))
    {
        for _ in 0..entry.weight * wanted.div_ceil(mix.total_weight()) {
            let case = kitchen.make(entry).await;
            cases.push(case.with_context(|| format!("cannot make a job for {entry}"))?);
        }
    }
    ensure!(!cases.is_empty(), "jwt_sign needs --stored");
    fastrand::Rng::with_seed(1).shuffle(&mut cases);
    Ok(cases)
}

/// The jobs of a file with one on each line, written as in a batch.
pub async fn from_file(reference: &Reference, path: &Path) -> Result<Vec<Case>> {
    let (text, mut cases) = (crate::target::read(path)?, Vec::new());
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    for (index, line) in text.split(|&byte| byte == b'\n').enumerate() {
        if !line.trim_ascii().is_empty() {
            let place = || format!("{}, line {}", path.display(), index + 1);
            cases.push(from_line(reference, line).await.with_context(place)?);
        }
    }
    ensure!(!cases.is_empty(), "{} has no jobs", path.display());
    Ok(cases)
}

async fn from_line(reference: &Reference, line: &[u8]) -> Result<Case> {
    let job: Job = eccd_proto::json::from_slice(line)?;
    from_request(reference, job.request.context("the job is empty")?).await
}

pub async fn from_request(reference: &Reference, request: Request) -> Result<Case> {
    let advice = "its answer cannot be worked out here; jobs must be valid, with inline keys";
    let expected = reference.run(request.clone()).await.context(advice)?;
    let again = reference.run(request.clone()).await?;
    let random = (again != expected).then(Undo::default);
    Ok(Case {
        request,
        expected,
        random,
    })
}
