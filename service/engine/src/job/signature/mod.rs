//! The `sign` and `verify` jobs. A family of signatures is a file here and an arm in each match.

mod ecdsa;
mod eddsa;
mod ml_dsa;
mod schnorr;
mod sign;
mod verify;
mod xmss;

use eccd_proto::v1::{SignRequest, SignResponse, VerifyRequest};

use self::sign::sign;
pub use self::sign::{Signed, Wrap};
use self::verify::verify;
use super::Context;
use super::fields::required;
use super::input::Input;
use super::key::{JobKey, key_fields};
use super::run::Prepared;
use crate::algorithm::{Algorithm, Fields, Purpose};
use crate::error::{Error, Result};

/// The fields that say what is signed, and how.
#[derive(Default)]
pub struct SignedFields {
    pub message: Option<Input>,
    pub digest: Option<Input>,
    pub hash: String,
    pub context: Option<Input>,
    pub prehash: bool,
    pub format: String,
    pub mu: Option<Input>,
}

macro_rules! signed_fields {
    ($request:ident, $cx:ident) => {
        SignedFields {
            message: $cx.input("message", $request.message),
            digest: $cx.input("digest", $request.digest),
            hash: $request.hash,
            context: $cx.input("context", $request.context),
            prehash: $request.prehash,
            format: $request.format,
            mu: $cx.input("mu", $request.mu),
        }
    };
}

pub enum Content {
    Message(Input),
    Digest(Input),
}

impl SignedFields {
    /// Refuses the fields that `algorithm` has no use for.
    #[inline]
    fn check(&self, algorithm: Algorithm) -> Result<()> {
        if algorithm.purpose() != Purpose::Sign {
            return Err(algorithm.wrong_purpose(Purpose::Sign));
        }
        // For EdDSA an empty context is none, which its kernel judges row by row.
        let has_context = self.context.is_some() && !matches!(algorithm, Algorithm::Eddsa(_));
        algorithm.check_fields(
            Fields::DIGEST.when(self.digest.is_some())
                | Fields::HASH.when(!self.hash.is_empty())
                | Fields::CONTEXT.when(has_context)
                | Fields::PREHASH.when(self.prehash)
                | Fields::FORMAT.when(!self.format.is_empty())
                | Fields::MU.when(self.mu.is_some()),
        )
    }

    /// Takes out the one of `message` and `digest` that was given.
    #[inline]
    pub fn take_content(&mut self, cx: &mut Context<'_>) -> Result<Content> {
        match (self.message.is_some(), self.digest.take()) {
            (true, Some(_)) => Err(Error::unused("digest", "`message`")),
            (false, Some(digest)) => Ok(Content::Digest(digest)),
            (_, None) => self.take_message(cx).map(Content::Message),
        }
    }

    pub fn take_message(&mut self, cx: &mut Context<'_>) -> Result<Input> {
        let message = required("message", self.message.take())?;
        cx.check_input("message", &message, 0)?;
        Ok(message)
    }
}

pub fn prepare_sign(request: SignRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let (algorithm, key) = key_fields!(request.private_key, cx).one(cx)?;
    let fields = signed_fields!(request, cx);
    fields.check(algorithm)?;
    match algorithm {
        Algorithm::Xmss(set) => xmss::sign(set, key, fields, cx),
        _ => sign_as::<SignResponse>(algorithm, key, fields, None, cx),
    }
}

/// Signs with a key that has no state, and answers with an `R`.
pub fn sign_as<R: Signed>(
    algorithm: Algorithm,
    key: JobKey,
    fields: SignedFields,
    wrap: Option<Wrap>,
    cx: &mut Context<'_>,
) -> Result<Prepared> {
    cx.expect_output(algorithm.descriptor().signature_len)?;
    match algorithm {
        Algorithm::Eddsa(curve) => sign::<R, _>(key, wrap, eddsa::Terms::new(curve, fields, cx)?),
        Algorithm::Ecdsa(curve) => sign::<R, _>(key, wrap, ecdsa::Terms::new(curve, fields, cx)?),
        Algorithm::Schnorr(scheme) => {
            sign::<R, _>(key, wrap, schnorr::Terms::new(scheme, fields, cx)?)
        }
        Algorithm::MlDsa(set) => sign::<R, _>(key, wrap, ml_dsa::Terms::new(set, fields, cx)?),
        _ => Err(algorithm.wrong_purpose(Purpose::Sign)),
    }
}

pub fn prepare_verify(request: VerifyRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let (algorithm, keys) = key_fields!(request.public_key, cx).candidates(cx)?;
    let signature = cx.fixed("signature", request.signature)?;
    let fields = signed_fields!(request, cx);
    fields.check(algorithm)?;
    match algorithm {
        Algorithm::Eddsa(curve) => verify(keys, signature, eddsa::Terms::new(curve, fields, cx)?),
        Algorithm::Ecdsa(curve) => verify(keys, signature, ecdsa::Terms::new(curve, fields, cx)?),
        Algorithm::Schnorr(scheme) => {
            verify(keys, signature, schnorr::Terms::new(scheme, fields, cx)?)
        }
        Algorithm::MlDsa(set) => verify(keys, signature, ml_dsa::Terms::new(set, fields, cx)?),
        Algorithm::Xmss(set) => {
            let terms = xmss::Terms::new(set, fields, cx)?;
            verify(xmss::generated(keys)?, signature, terms)
        }
        _ => Err(algorithm.wrong_purpose(Purpose::Sign)),
    }
}
