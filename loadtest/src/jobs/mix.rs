//! The value of `--mix`, such as `sign=3,verify:ecdsa-p256`.

use std::fmt;
use std::str::FromStr;

use eccd_proto::JobKind;

const MAX_WEIGHT: usize = 100;
const BAD: &str = "bad";

/// The jobs that a mix can name, each with its default algorithm or suite.
const JOBS: &[(JobKind, &str)] = &[
    (JobKind::Hash, "sha256"),
    (JobKind::HashToCurve, "edwards25519_XMD:SHA-512_ELL2_RO_"),
    (JobKind::KeyPair, "x25519"),
    (JobKind::Exchange, "x25519"),
    (JobKind::Sign, "ed25519"),
    (JobKind::Verify, "ed25519"),
    (JobKind::JwtSign, "ed25519"),
    (JobKind::HpkeEncap, "hpke-x25519"),
    (JobKind::HpkeDecap, "hpke-x25519"),
    (JobKind::HpkeSeal, "hpke-x25519"),
    (JobKind::HpkeOpen, "hpke-x25519"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// None for jobs that are bad on purpose.
    pub kind: Option<JobKind>,
    pub algorithm: String,
    pub weight: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mix(Vec<Entry>);

impl Mix {
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn total_weight(&self) -> usize {
        self.0.iter().map(|entry| entry.weight).sum()
    }
}

impl FromStr for Entry {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (job, weight) = text.split_once('=').unwrap_or((text, "1"));
        let weight = (weight.trim().parse().ok())
            .filter(|weight| (1..=MAX_WEIGHT).contains(weight))
            .ok_or(format!(
                "the weight of {job} must be from 1 to {MAX_WEIGHT}"
            ))?;
        let (name, algorithm) = job.split_once(':').unwrap_or((job, ""));
        let (name, algorithm) = (name.trim(), algorithm.trim());
        if name.eq_ignore_ascii_case(BAD) {
            return Ok(Self {
                kind: None,
                algorithm: String::new(),
                weight,
            });
        }
        let known = JOBS
            .iter()
            .find(|(kind, _)| kind.name().eq_ignore_ascii_case(name));
        let &(kind, default) = known.ok_or_else(|| {
            let names: Vec<_> = JOBS.iter().map(|(kind, _)| kind.name()).collect();
            format!(
                "the jobs are {}, {BAD} and all; for others use --jobs-file",
                names.join(", ")
            )
        })?;
        let algorithm = if algorithm.is_empty() {
            default
        } else {
            algorithm
        };
        Ok(Self {
            kind: Some(kind),
            algorithm: algorithm.into(),
            weight,
        })
    }
}

impl FromStr for Mix {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names =
            text.split(',')
                .flat_map(|entry| match entry.trim().eq_ignore_ascii_case("all") {
                    true => JOBS.iter().map(|(kind, _)| kind.name()).collect(),
                    false => vec![entry],
                });
        names.map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Some(kind) => write!(f, "{}:{}", kind.name(), self.algorithm)?,
            None => f.write_str(BAD)?,
        }
        match self.weight {
            1 => Ok(()),
            weight => write!(f, "={weight}"),
        }
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries: Vec<_> = self.0.iter().map(Entry::to_string).collect();
        f.write_str(&entries.join(","))
    }
}
