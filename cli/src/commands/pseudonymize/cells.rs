//! The job that turns one cell into a pseudonym.

use eccd_engine::algorithm::Purpose;
use eccd_engine::error::{Error, Reason};
use eccd_proto::client::Error as JobError;
use eccd_proto::v1::job::Request;
use eccd_proto::v1::{MultiplyRequest, OprfEvaluateRequest};

use super::pseudonym::{DST, OPRF_BYTES, Origin, Pseudonym};
use crate::failure::{Failure, Result, reason_of};
use crate::key_args::{JobKey, with_key};
use crate::lines::{Marker, answer, refusal};
use crate::runner::Outcome;
use crate::spelling::Spelling;

/// What a key file counts as, so that importing it changes no pseudonym.
const FILE_VERSION: u32 = 1;

pub struct Cells {
    key: JobKey,
    is_oprf: bool,
    /// Of what this run writes.
    current: Origin,
    /// Every version of the key, and whether it is retired.
    versions: Vec<(Origin, bool)>,
    pub spellings: Vec<Spelling>,
    pub rekey: bool,
}

impl Cells {
    pub fn new(mut key: JobKey, spellings: Vec<Spelling>, rekey: bool) -> Result<Self> {
        key.pin_version();
        let algorithm = key.algorithm()?;
        let is_oprf = match algorithm.purpose() {
            Purpose::Multiply => false,
            Purpose::Oprf if !rekey => true,
            Purpose::Oprf => {
                return Err(Failure::usage("an OPRF's outputs cannot be re-keyed")
                    .hint("start again from the identifiers, with a group-ristretto255 key"));
            }
            _ => {
                return Err(Failure::usage(format!("an {algorithm} key makes no pseudonyms"))
                    .hint("`eccctl keys create NAME --algorithm group-ristretto255` makes one that does"));
            }
        };
        let origin = |version, public_key: &[u8]| Origin::of(algorithm.name(), version, public_key);
        let current = origin(key.fields().1.unwrap_or(FILE_VERSION), key.public_key()?);
        let versions = match &key {
            JobKey::Stored { key, .. } => (key.versions.iter())
                .map(|known| {
                    (
                        origin(known.version, &known.public_key),
                        known.state == "retired",
                    )
                })
                .collect(),
            _ => vec![(current, false)],
        };
        Ok(Self {
            key,
            is_oprf,
            current,
            versions,
            spellings,
            rekey,
        })
    }

    /// Refuses a cell which shows that the whole run is a mistake.
    pub fn check(&self, cell: &[u8]) -> Result<()> {
        let Some(Pseudonym { origin, .. }) = Pseudonym::parse(cell) else {
            return Ok(());
        };
        let (version, current) = (origin.version, self.current.version);
        let known = self
            .versions
            .iter()
            .find(|(known, _)| known.version == version);
        let (problem, hint) = match known {
            Some((known, _)) if !self.rekey && *known == origin => (
                "it is already a pseudonym of this key".into(),
                "--rekey moves pseudonyms to the current version",
            ),
            _ if !self.rekey => return Ok(()),
            None => (
                format!(
                    "the pseudonym is of another key, or of a deleted version: this key has no version {version}"
                ),
                "give --key the key that made it",
            ),
            Some((known, _)) if *known != origin => (
                "the pseudonym was made with another key".into(),
                "give --key the key that made it",
            ),
            Some(_) if version > current => (
                format!(
                    "the pseudonym is of version {version}, which is newer than the current one, {current}"
                ),
                "pseudonyms move only forwards; see `eccctl keys activate`",
            ),
            Some((_, true)) => (
                format!("the pseudonym is of version {version}, which is retired"),
                "`eccctl keys restore` undoes a retirement",
            ),
            Some(_) => return Ok(()),
        };
        Err(Failure::usage(problem).hint(hint))
    }

    /// `None` for a blank cell, and for one that `--rekey` leaves as it is.
    pub fn request(
        &self,
        cell: &[u8],
        column: usize,
    ) -> eccd_engine::error::Result<Option<Request>> {
        let multiply = |point, message, dst: &str, from_key_version| {
            let dst = dst.into();
            with_key!(self.key, MultiplyRequest.private_key { point, message, dst, from_key_version }).into()
        };
        if self.rekey {
            return match Pseudonym::parse(cell) {
                Some(old) if old.origin == self.current => Ok(None),
                Some(old) => Ok(Some(multiply(
                    Some(old.value),
                    None,
                    "",
                    Some(old.origin.version),
                ))),
                None if cell.trim_ascii().is_empty() || Marker::is_one(cell) => Ok(None),
                None => Err(Error::new(Reason::InvalidPoint, "it is not a pseudonym")),
            };
        }
        let identifier = self.spellings[column].spell(cell).map_err(refusal)?;
        let input = Some(identifier.into_owned().into_bytes()).filter(|input| !input.is_empty());
        Ok(match (input.is_some(), self.is_oprf) {
            (false, _) => None,
            (true, false) => Some(multiply(None, input, DST, None)),
            (true, true) => Some(
                with_key!(self.key, OprfEvaluateRequest.private_key { input, info: None }).into(),
            ),
        })
    }

    /// As [`answer`].
    pub fn pseudonym(&self, outcome: Outcome) -> Result<Result<Pseudonym, JobError>, JobError> {
        let value = match self.is_oprf {
            false => answer::<MultiplyRequest>(outcome)?.map(|answer| answer.point),
            true => answer::<OprfEvaluateRequest>(outcome)?
                .map(|answer| answer.output.into_iter().take(OPRF_BYTES).collect()),
        };
        match value {
            // The key was rotated during the run. Going on would lose every pseudonym that is left.
            Err(error) if self.rekey && reason_of(&error) == Some(Reason::InvalidField) => {
                Err(error)
            }
            value => Ok(value.map(|value| Pseudonym {
                origin: self.current,
                value,
            })),
        }
    }
}
