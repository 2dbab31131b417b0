//! Signing and verification with ML-DSA.

use eccd_ffi::{
    Batch, Engine, Key, MlDsa, MlDsaInput, MlDsaPublicKey, MlDsaSignJob, MlDsaVerifyJob,
};

use super::SignedFields;
use super::sign::{Signing, Stateless};
use super::verify::{Claim, Scheme};
use crate::error::Result;
use crate::job::Context;
use crate::job::fields::unused;
use crate::job::input::Input;
use crate::keys::Expanded;
use crate::scheduler::OPERATION_WEIGHT;

pub struct Terms {
    set: MlDsa,
    /// The message, or mu.
    content: Input,
    /// `None` with mu, which covers it.
    context: Option<Input>,
}

impl Terms {
    pub fn new(set: MlDsa, mut fields: SignedFields, cx: &mut Context<'_>) -> Result<Self> {
        let (content, context) = match fields.mu.take() {
            Some(mu) => {
                unused("message", fields.message.is_some(), "`mu`, which covers it")?;
                unused("context", fields.context.is_some(), "`mu`, which covers it")?;
                (mu, None)
            }
            None => (
                fields.take_message(cx)?,
                Some(fields.context.unwrap_or_default()),
            ),
        };
        Ok(Self {
            set,
            content,
            context,
        })
    }

    fn input<'a>(&'a self, row: usize, content: &'a [u8]) -> MlDsaInput<'a> {
        match &self.context {
            Some(context) => MlDsaInput::Message {
                message: content,
                context: context.at(row),
            },
            None => MlDsaInput::Mu(content),
        }
    }

    /// The curve operations that a verification and a signature take as long as, each with the
    /// expansion of its key. A signature's is the mean: its attempts are random, and no input
    /// makes them more likely.
    fn operations(&self) -> (usize, usize) {
        match self.set {
            MlDsa::MlDsa44 => (1, 4),
            MlDsa::MlDsa65 => (2, 6),
            MlDsa::MlDsa87 => (3, 9),
        }
    }

    /// SHAKE256 takes about twice as long as SHA-512.
    fn weight_of(&self, operations: usize, row: usize) -> usize {
        (operations - 1) * OPERATION_WEIGHT + 2 * self.content.at(row).len()
    }
}

impl Scheme for Terms {
    fn algorithm(&self) -> &'static str {
        self.set.name()
    }

    fn weight(&self, row: usize) -> usize {
        self.weight_of(self.operations().0, row)
    }

    fn verify(engine: &Engine, claims: &[Claim<'_, '_, Self>]) -> Batch<bool> {
        let jobs = claims.iter().map(|claim| MlDsaVerifyJob {
            public_key: match claim.key.expanded() {
                Some(Expanded::MlDsa(key)) => MlDsaPublicKey::Expanded(key.public()),
                Some(Expanded::MlDsaPublic(key)) => MlDsaPublicKey::Expanded(key),
                _ => MlDsaPublicKey::Encoded(claim.key.public()),
            },
            input: claim
                .terms()
                .input(claim.row.index, claim.terms().content(claim.row.index)),
            signature: claim.signature(),
        });
        engine.ml_dsa_verify(claims[0].terms().set, &Vec::from_iter(jobs))
    }
}

impl Stateless for Terms {
    type Signature = Vec<u8>;

    fn content(&self, row: usize) -> &[u8] {
        self.content.at(row)
    }

    fn signing_weight(&self, row: usize) -> usize {
        self.weight_of(self.operations().1, row)
    }

    fn sign(engine: &Engine, jobs: &[Signing<'_, '_, Self>]) -> Batch<Vec<u8>> {
        let borrowed = jobs.iter().map(|job| MlDsaSignJob {
            key: match job.key().expanded() {
                Some(Expanded::MlDsa(key)) => Key::Loaded(key),
                _ => Key::Raw(job.key().secret()),
            },
            input: job.terms().input(job.row.index, job.content()),
        });
        engine.ml_dsa_sign(jobs[0].terms().set, &Vec::from_iter(borrowed))
    }
}
