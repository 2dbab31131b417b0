//! Signing and verification with ECDSA.

use eccd_ffi::{
    Batch, Ecdsa, EcdsaInput, EcdsaSignJob, EcdsaSignature, EcdsaVerifyJob, Engine, Hash,
    SignatureFormat,
};

use super::sign::{Signing, Stateless};
use super::verify::{Claim, Scheme};
use super::{Content, SignedFields};
use crate::error::Result;
use crate::job::Context;
use crate::job::expansion::tables;
use crate::job::fields::optional_name;
use crate::job::input::Input;

pub struct Terms {
    curve: Ecdsa,
    message: Input,
    is_digest: bool,
    hash: Hash,
    format: SignatureFormat,
}

impl Terms {
    pub fn new(curve: Ecdsa, mut fields: SignedFields, cx: &mut Context<'_>) -> Result<Self> {
        let (message, is_digest) = match fields.take_content(cx)? {
            Content::Message(message) => (message, false),
            Content::Digest(digest) => (digest, true),
        };
        Ok(Self {
            curve,
            message,
            is_digest,
            hash: optional_name("hash", &fields.hash)?.unwrap_or(curve.hash()),
            format: optional_name("format", &fields.format)?.unwrap_or_default(),
        })
    }

    fn at(&self, row: usize) -> EcdsaInput<'_> {
        EcdsaInput {
            message: self.message.at(row),
            hash: self.hash,
            is_digest: self.is_digest,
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
        let jobs = claims.iter().map(|claim| EcdsaVerifyJob {
            public_key: claim.key.public(),
            input: claim.terms().at(claim.row.index),
            signature: claim.signature(),
            format: claim.terms().format,
        });
        let tables = tables(claims.iter().map(|claim| &claim.key));
        engine.ecdsa_verify_with_tables(claims[0].terms().curve, &Vec::from_iter(jobs), &tables)
    }
}

impl Stateless for Terms {
    type Signature = EcdsaSignature;

    fn content(&self, row: usize) -> &[u8] {
        self.message.at(row)
    }

    fn sign(engine: &Engine, jobs: &[Signing<'_, '_, Self>]) -> Batch<EcdsaSignature> {
        let curve = jobs[0].terms().curve;
        let jobs = jobs.iter().map(|job| EcdsaSignJob {
            private_key: job.key().secret(),
            input: EcdsaInput {
                message: job.content(),
                ..job.terms().at(job.row.index)
            },
            format: job.terms().format,
        });
        engine.ecdsa_sign(curve, &Vec::from_iter(jobs))
    }
}
