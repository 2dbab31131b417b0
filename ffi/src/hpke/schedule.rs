//! The key schedule and exports.

use std::ptr;

use super::aead::CipherInputs;
use crate::call::{Call, PENDING, peek, raw_jobs, slots};
use crate::named::named_enum;
use crate::{Aead, Error, Field, Hash, Kem, Result, Secret, SecretVec, sys};

named_enum! {
    /// A KDF of HPKE.
    pub enum Kdf("KDF") -> (u16, Hash) {
        HkdfSha256 = "hkdf-sha256" => (0x0001, Hash::Sha256),
        HkdfSha384 = "hkdf-sha384" => (0x0002, Hash::Sha384),
        HkdfSha512 = "hkdf-sha512" => (0x0003, Hash::Sha512),
    }
}

impl Kdf {
    /// Its id in the IANA registry.
    pub const fn id(self) -> u16 {
        self.spec().0
    }

    /// The hash that it is built on.
    pub const fn hash(self) -> Hash {
        self.spec().1
    }

    /// The longest export.
    pub const fn max_export_len(self) -> usize {
        255 * self.hash().digest_len()
    }
}

/// A secret to export from a job's context.
#[derive(Clone, Copy)]
pub struct Export<'a> {
    /// What the secret is for.
    pub context: &'a [u8],
    /// At most [`Kdf::max_export_len`].
    pub length: usize,
}

/// What the two sides of a message must agree on, and what each wants exported.
#[derive(Clone, Copy, Default)]
pub struct HpkeOptions<'a> {
    /// `None` is the KEM's own.
    pub kdf: Option<Kdf>,
    /// AES-128-GCM by default.
    pub aead: Aead,
    /// Bound into the key schedule; of any length.
    pub info: &'a [u8],
    /// Authenticated, but not encrypted.
    pub aad: &'a [u8],
    /// A pre-shared key, which selects the PSK modes. It needs `psk_id`. Sealing takes at least 32
    /// bytes, which must be random: HPKE does not protect a password.
    pub psk: Option<&'a [u8]>,
    /// The name of `psk`. Neither may be empty.
    pub psk_id: Option<&'a [u8]>,
    /// Secrets to derive besides the message's key.
    pub exports: &'a [Export<'a>],
}

impl HpkeOptions<'_> {
    fn kdf(&self, kem: Kem) -> Kdf {
        self.kdf.unwrap_or(kem.kdf())
    }

    fn suite(&self, kem: Kem) -> sys::ecc_hpke_suite {
        sys::ecc_hpke_suite {
            kem_id: kem.id(),
            aead_id: self.aead.id(),
        }
    }

    /// Finds every fault that needs no key to find. `text` is the plaintext or the ciphertext.
    pub(super) fn check(&self, kem: Kem, field: Field, text: &[u8]) -> Result<()> {
        match (self.psk, self.psk_id) {
            (Some([]), _) => Err(Error::Empty(Field::Psk)),
            (_, Some([])) => Err(Error::Empty(Field::PskId)),
            (Some(_), None) => Err(Error::Missing {
                missing: Field::PskId,
                given: Field::Psk,
            }),
            (None, Some(_)) => Err(Error::Missing {
                missing: Field::Psk,
                given: Field::PskId,
            }),
            _ => Ok(()),
        }?;
        for export in self.exports {
            Field::Export.at_most(self.kdf(kem).max_export_len(), export.length)?;
        }
        self.aead.check_inputs(field, text, self.aad)
    }
}

/// What the KEM hands to the key schedule.
#[derive(Clone, Copy)]
pub(super) struct Setup<'a> {
    pub shared_secret: &'a [u8],
    pub authenticated: bool,
    pub options: &'a HpkeOptions<'a>,
}

/// What the key schedule gives.
pub(super) struct Context {
    key: Secret<{ sys::ECC_HPKE_MAX_KEY_BYTES as usize }>,
    base_nonce: Secret<{ sys::ECC_HPKE_NONCE_BYTES as usize }>,
    exporter_secret: Secret<{ sys::ECC_MAX_DIGEST_BYTES as usize }>,
    pub exported: Vec<SecretVec>,
}

impl Context {
    fn blank(kem: Kem, options: &HpkeOptions<'_>) -> Self {
        Self {
            key: Secret::zeroed(options.aead.key_len()),
            base_nonce: Secret::zeroed(sys::ECC_HPKE_NONCE_BYTES as usize),
            exporter_secret: Secret::zeroed(options.kdf(kem).hash().digest_len()),
            exported: Vec::new(),
        }
    }

    /// For the context's first and only message, whose nonce is the base nonce.
    pub fn cipher_inputs<'a>(&'a self, aad: &'a [u8]) -> CipherInputs<'a> {
        CipherInputs {
            key: &self.key,
            nonce: &self.base_nonce,
            aad,
        }
    }
}

raw_jobs!(sys::ecc_hpke_schedule_job, sys::ecc_hpke_export_job);

impl Call {
    /// The context of each setup, with its exports. A setup that is `Err` stays so.
    pub(super) fn contexts(
        &mut self,
        kem: Kem,
        setups: &[Result<Setup<'_>>],
    ) -> Vec<Result<Context>> {
        let blank = |setup: &Result<Setup<'_>>| Ok(Context::blank(kem, (*setup)?.options));
        let mut contexts: Vec<_> = setups.iter().map(blank).collect();
        for &kdf in Kdf::ALL {
            let uses_kdf = |setup: &&Setup<'_>| setup.options.kdf(kem) == kdf;
            let setup = |i: usize| setups[i].as_ref().ok().filter(uses_kdf).copied();
            if (0..setups.len()).any(|i| setup(i).is_some()) {
                self.schedule(kem, kdf, setup, &mut contexts);
                self.export(kem, kdf, setup, &mut contexts);
            }
        }
        contexts
    }

    /// Fills the contexts for which `setup` gives something.
    fn schedule<'a>(
        &mut self,
        kem: Kem,
        kdf: Kdf,
        setup: impl Fn(usize) -> Option<Setup<'a>>,
        contexts: &mut [Result<Context>],
    ) {
        let describe = |i: usize, context: &mut Context| {
            Ok(setup(i).map(
                |Setup {
                     shared_secret,
                     authenticated,
                     options,
                 }| {
                    sys::ecc_hpke_schedule_job {
                        suite: options.suite(kem),
                        mode: u8::from(authenticated) << 1 | u8::from(options.psk.is_some()),
                        shared_secret: shared_secret.into(),
                        info: options.info.into(),
                        psk: options.psk.unwrap_or_default().into(),
                        psk_id: options.psk_id.unwrap_or_default().into(),
                        key_bytes: context.key.len(),
                        key: context.key.as_mut_ptr(),
                        base_nonce: context.base_nonce.as_mut_ptr(),
                        exporter_secret: match options.exports {
                            [] => ptr::null_mut(),
                            _ => context.exporter_secret.as_mut_ptr(),
                        },
                        status: PENDING,
                    }
                },
            ))
        };
        // SAFETY: the inputs are borrowed for 'a, and a context has room for any suite's outputs.
        unsafe { self.run(sys::ecc_hpke_schedule, kdf.hash().raw(), contexts, describe) };
    }

    /// Adds their exports to the contexts for which `setup` gives something.
    fn export<'a>(
        &mut self,
        kem: Kem,
        kdf: Kdf,
        setup: impl Fn(usize) -> Option<Setup<'a>>,
        contexts: &mut [Result<Context>],
    ) {
        let mut wanted = Vec::new();
        for i in 0..contexts.len() {
            if let Some(Setup { options, .. }) = setup(i) {
                wanted.extend(options.exports.iter().map(|export| (i, options, export)));
            }
        }
        let mut secrets = slots(wanted.len(), SecretVec::default);
        let describe = |i: usize, secret: &mut SecretVec| {
            let (owner, options, export) = wanted[i];
            let context = peek(&contexts[owner])?;
            *secret = SecretVec::zeroed(export.length);
            Ok(Some(sys::ecc_hpke_export_job {
                suite: options.suite(kem),
                exporter_secret: context.exporter_secret.as_ref().into(),
                context: export.context.into(),
                length: export.length,
                exported: secret.0.as_mut_ptr(),
                status: PENDING,
            }))
        };
        // SAFETY: the contexts and options are borrowed, and a slot holds `length` bytes.
        unsafe {
            self.run(
                sys::ecc_hpke_export,
                kdf.hash().raw(),
                &mut secrets,
                describe,
            )
        };
        for ((owner, ..), secret) in wanted.into_iter().zip(secrets) {
            match (&mut contexts[owner], secret) {
                (Ok(context), Ok(secret)) => context.exported.push(secret),
                (context, Err(error)) => *context = Err(error),
                (Err(_), Ok(_)) => {}
            }
        }
    }
}
