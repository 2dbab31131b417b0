//! Seal and open, one message a context.

use std::mem;

use super::aead::wiping_keys;
use super::schedule::{Context, Setup};
use crate::call::{Call, peek};
use crate::key_table::Tables;
use crate::{
    Batch, DecapJob, Enc, EncapJob, Engine, Error, Field, HpkeOptions, Kem, KeyTable, Result,
    SecretVec,
};

/// RFC 9180, 5.1.2. Opening takes any length, so that no sealed message is lost.
const MIN_PSK_BYTES: usize = 32;

/// A job of [`Engine::hpke_seal`]. Its mode follows from `keys.sender` and `options.psk`.
#[derive(Clone, Copy)]
pub struct SealJob<'a> {
    /// The recipient, and the sender if there is one.
    pub keys: EncapJob<'a>,
    /// May be empty, and must be for [`Aead::ExportOnly`](crate::Aead).
    pub plaintext: &'a [u8],
    /// The rest of the suite, and its inputs.
    pub options: HpkeOptions<'a>,
}

/// The result of [`Engine::hpke_seal`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sealed {
    /// The encapsulated key, which travels with the ciphertext.
    pub enc: Enc,
    /// The encrypted plaintext, then the tag.
    pub ciphertext: Vec<u8>,
    /// One for each of the job's exports.
    pub exported: Vec<SecretVec>,
}

/// A job of [`Engine::hpke_open`].
#[derive(Clone, Copy)]
pub struct OpenJob<'a> {
    /// The recipient, the encapsulated key, and the sender if there is one.
    pub keys: DecapJob<'a>,
    /// Empty for [`Aead::ExportOnly`](crate::Aead).
    pub ciphertext: &'a [u8],
    /// As they were when sealing; only the exports may differ.
    pub options: HpkeOptions<'a>,
}

/// The result of [`Engine::hpke_open`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opened {
    /// The message.
    pub plaintext: SecretVec,
    /// One for each of the job's exports.
    pub exported: Vec<SecretVec>,
}

/// Gives each job's context to `finish`, with the job's index.
fn with_contexts<'a, T>(
    call: &Call,
    kem: Kem,
    setups: impl Iterator<Item = Result<Setup<'a>>>,
    finish: impl Fn(usize, &mut Context) -> Result<T>,
) -> Vec<Result<T>> {
    let mut contexts = call.uncounted().contexts(kem, &setups.collect::<Vec<_>>());
    let contexts = contexts.iter_mut().enumerate();
    let results = contexts.map(|(i, context)| finish(i, context.as_mut().map_err(|error| *error)?));
    wiping_keys(|| results.collect())
}

fn seal(
    call: &mut Call,
    kem: Kem,
    jobs: &[SealJob<'_>],
    ephemeral_keys: &[&[u8]],
    tables: Tables<'_>,
) -> Vec<Result<Sealed>> {
    let checked = jobs.iter().map(|job| {
        job.options.check(kem, Field::Plaintext, job.plaintext)?;
        match job.options.psk.map(<[u8]>::len) {
            Some(actual @ ..MIN_PSK_BYTES) => Err(Error::TooShort {
                field: Field::Psk,
                min: MIN_PSK_BYTES,
                actual,
            }),
            _ => Ok(job.keys),
        }
    });
    let encapsulated = call.encap(kem, ephemeral_keys, &checked.collect::<Vec<_>>(), tables);
    let setups = jobs.iter().zip(&encapsulated).map(|(job, encapsulated)| {
        Ok(Setup {
            shared_secret: &peek(encapsulated)?.shared_secret,
            authenticated: job.keys.sender.is_some(),
            options: &job.options,
        })
    });
    with_contexts(call, kem, setups, |i, context| {
        let SealJob {
            plaintext, options, ..
        } = &jobs[i];
        Ok(Sealed {
            enc: peek(&encapsulated[i])?.enc.clone(),
            ciphertext: options
                .aead
                .seal(context.cipher_inputs(options.aad), plaintext)?,
            exported: mem::take(&mut context.exported),
        })
    })
}

fn open(call: &mut Call, kem: Kem, jobs: &[OpenJob<'_>]) -> Vec<Result<Opened>> {
    let checked = jobs.iter().map(|job| {
        job.options.check(kem, Field::Ciphertext, job.ciphertext)?;
        Ok(job.keys)
    });
    let secrets = call.decap(kem, &checked.collect::<Vec<_>>());
    let setups = jobs.iter().zip(&secrets).map(|(job, secret)| {
        Ok(Setup {
            shared_secret: peek(secret).map_err(|error| match error {
                Error::LowOrderPoint | Error::InvalidPoint => Error::OpenFailed,
                other => other,
            })?,
            authenticated: job.keys.sender_public_key.is_some(),
            options: &job.options,
        })
    });
    with_contexts(call, kem, setups, |i, context| {
        let OpenJob {
            ciphertext,
            options,
            ..
        } = &jobs[i];
        Ok(Opened {
            plaintext: options
                .aead
                .open(context.cipher_inputs(options.aad), ciphertext)?,
            exported: mem::take(&mut context.exported),
        })
    })
}

impl Engine {
    /// Seals each plaintext under a fresh ephemeral key. One call may mix modes, KDFs and AEADs.
    pub fn hpke_seal(&self, kem: Kem, jobs: &[SealJob<'_>]) -> Batch<Sealed> {
        self.hpke_seal_with_tables(kem, jobs, &[])
    }

    /// As [`Self::hpke_seal`], and faster for each job that has its recipient's table in `tables`.
    ///
    /// # Panics
    ///
    /// Unless `tables` is empty or as long as `jobs`.
    pub fn hpke_seal_with_tables(
        &self,
        kem: Kem,
        jobs: &[SealJob<'_>],
        tables: &[Option<&KeyTable>],
    ) -> Batch<Sealed> {
        let tables = Tables::new(self, kem, jobs.len(), tables);
        self.batch(|call| {
            kem.with_ephemeral_keys(jobs.len(), |keys| seal(call, kem, jobs, keys, tables))
        })
    }

    /// For known-answer tests only: whoever knows an ephemeral key can read the message.
    #[cfg(feature = "fixed-randomness")]
    pub fn insecure_hpke_seal_with_ephemeral_keys(
        &self,
        kem: Kem,
        jobs: &[SealJob<'_>],
        ephemeral_keys: &[&[u8]],
    ) -> Batch<Sealed> {
        let tables = Tables::new(self, kem, jobs.len(), &[]);
        self.batch(|call| seal(call, kem, jobs, ephemeral_keys, tables))
    }

    /// Opens each ciphertext. One call may mix modes, KDFs and AEADs.
    ///
    /// Whatever keeps a well-formed job from opening gives [`Error::OpenFailed`]. An export-only
    /// job has nothing to check, so a wrong key or option gives it wrong exports.
    pub fn hpke_open(&self, kem: Kem, jobs: &[OpenJob<'_>]) -> Batch<Opened> {
        self.batch(|call| open(call, kem, jobs))
    }
}
