//! Signing and verification with BIP-340.

use eccd_ffi::{Batch, Engine, Schnorr, SchnorrSignJob, SchnorrSignature, SchnorrVerifyJob};

use super::SignedFields;
use super::sign::{Signing, Stateless};
use super::verify::{Claim, Scheme};
use crate::algorithm::PrivateKey;
use crate::error::Result;
use crate::job::Context;
use crate::job::expansion::tables;
use crate::job::input::Input;

pub struct Terms {
    scheme: Schnorr,
    message: Input,
}

impl Terms {
    pub fn new(scheme: Schnorr, mut fields: SignedFields, cx: &mut Context<'_>) -> Result<Self> {
        let message = fields.take_message(cx)?;
        Ok(Self { scheme, message })
    }
}

impl Scheme for Terms {
    fn algorithm(&self) -> &'static str {
        self.scheme.name()
    }

    fn weight(&self, row: usize) -> usize {
        self.message.at(row).len()
    }

    fn verify(engine: &Engine, claims: &[Claim<'_, '_, Self>]) -> Batch<bool> {
        let jobs = claims.iter().map(|claim| SchnorrVerifyJob {
            public_key: claim.key.public(),
            message: claim.terms().message.at(claim.row.index),
            signature: claim.signature(),
        });
        let tables = tables(claims.iter().map(|claim| &claim.key));
        engine.schnorr_verify_with_tables(claims[0].terms().scheme, &Vec::from_iter(jobs), &tables)
    }
}

impl Stateless for Terms {
    type Signature = SchnorrSignature;

    fn content(&self, row: usize) -> &[u8] {
        self.message.at(row)
    }

    /// The message is hashed twice.
    fn signing_weight(&self, row: usize) -> usize {
        2 * self.weight(row)
    }

    fn sign(engine: &Engine, jobs: &[Signing<'_, '_, Self>]) -> Batch<SchnorrSignature> {
        let borrowed = jobs.iter().map(|job| SchnorrSignJob {
            key: job.key().loaded(|key| match key {
                PrivateKey::Schnorr(key) => Some(key),
                _ => None,
            }),
            message: job.content(),
        });
        engine.schnorr_sign(jobs[0].terms().scheme, &Vec::from_iter(borrowed))
    }
}
