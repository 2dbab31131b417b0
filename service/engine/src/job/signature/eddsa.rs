//! Signing and verification with EdDSA.

use eccd_ffi::{Batch, Eddsa, EddsaInput, EddsaMode, Engine, SignJob, Signature, VerifyJob};

use super::sign::{Signing, Stateless};
use super::verify::{Claim, Scheme};
use super::{Content, SignedFields};
use crate::algorithm::PrivateKey;
use crate::error::{Error, Result};
use crate::job::Context;
use crate::job::expansion::tables;
use crate::job::input::Input;

pub struct Terms {
    curve: Eddsa,
    message: Input,
    context: Input,
    mode: EddsaMode,
}

impl Terms {
    #[inline]
    pub fn new(curve: Eddsa, mut fields: SignedFields, cx: &mut Context<'_>) -> Result<Self> {
        let (message, mode) = match (fields.take_content(cx)?, fields.prehash) {
            (Content::Message(message), false) => (message, EddsaMode::Pure),
            (Content::Message(message), true) => (message, EddsaMode::Prehash),
            (Content::Digest(digest), true) => (digest, EddsaMode::Prehashed),
            (Content::Digest(_), false) => {
                return Err(Error::unused(
                    "digest",
                    format_args!("{curve} unless `prehash` is true"),
                ));
            }
        };
        Ok(Self {
            curve,
            message,
            context: fields.context.unwrap_or_default(),
            mode,
        })
    }

    fn at(&self, row: usize) -> EddsaInput<'_> {
        EddsaInput {
            message: self.message.at(row),
            context: self.context.at(row),
            mode: self.mode,
        }
    }
}

impl Scheme for Terms {
    fn algorithm(&self) -> &'static str {
        self.curve.name()
    }

    fn weight(&self, row: usize) -> usize {
        self.message.at(row).len()
    }

    fn verify(engine: &Engine, claims: &[Claim<'_, '_, Self>]) -> Batch<bool> {
        let jobs = claims.iter().map(|claim| VerifyJob {
            public_key: claim.key.public(),
            input: claim.terms().at(claim.row.index),
            signature: claim.signature(),
        });
        let tables = tables(claims.iter().map(|claim| &claim.key));
        engine.verify_with_tables(claims[0].terms().curve, &Vec::from_iter(jobs), &tables)
    }
}

impl Stateless for Terms {
    type Signature = Signature;

    fn content(&self, row: usize) -> &[u8] {
        self.message.at(row)
    }

    /// The message is hashed twice.
    fn signing_weight(&self, row: usize) -> usize {
        2 * self.weight(row)
    }

    fn sign(engine: &Engine, jobs: &[Signing<'_, '_, Self>]) -> Batch<Signature> {
        let curve = jobs[0].terms().curve;
        let jobs = jobs.iter().map(|job| SignJob {
            key: job.key().loaded(|key| match key {
                PrivateKey::Eddsa(key) => Some(key),
                _ => None,
            }),
            input: EddsaInput {
                message: job.content(),
                ..job.terms().at(job.row.index)
            },
        });
        engine.sign(curve, &Vec::from_iter(jobs))
    }
}
