//! The `sign` and `verify` jobs: what all signature schemes share.

use eccd_proto::v1::{SignRequest, VerifyRequest};

use super::fields::required;
use super::key::key_fields;
use super::{Context, Prepared, ecdsa, eddsa, xmss};
use crate::algorithm::{Algorithm, Purpose};
use crate::error::{Error, Result};
use crate::scheduler::Work;

/// The fields that say what is signed, and how. Each scheme refuses those that it has no use for.
pub struct SignedFields {
    pub message: Option<Vec<u8>>,
    pub digest: Option<Vec<u8>>,
    pub hash: String,
    pub context: Option<Vec<u8>>,
    pub prehash: bool,
    pub format: String,
}

macro_rules! signed_fields {
    ($request:ident) => {
        SignedFields {
            message: $request.message,
            digest: $request.digest,
            hash: $request.hash,
            context: $request.context,
            prehash: $request.prehash,
            format: $request.format,
        }
    };
}

pub enum Content {
    Message(Vec<u8>),
    Digest(Vec<u8>),
}

impl SignedFields {
    /// Takes out the one of `message` and `digest` that was given.
    #[inline]
    pub fn take_content(&mut self, cx: &Context<'_>) -> Result<Content> {
        match (self.message.take(), self.digest.take()) {
            (Some(_), Some(_)) => Err(Error::unused("digest", "`message`")),
            (None, Some(digest)) => Ok(Content::Digest(digest)),
            (message, None) => cx.message("message", message).map(Content::Message),
        }
    }
}

pub fn prepare_sign(request: SignRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let (algorithm, key) = key_fields!(request.private_key).one(cx)?;
    let fields = signed_fields!(request);
    match algorithm {
        Algorithm::Eddsa(curve) => eddsa::sign(curve, key, fields, cx).map(Prepared::Ready),
        Algorithm::Ecdsa(curve) => ecdsa::sign(curve, key, fields, cx).map(Prepared::Ready),
        Algorithm::Xmss(set) => xmss::sign(set, key, fields, cx),
        _ => Err(algorithm.wrong_purpose(Purpose::Sign)),
    }
}

pub fn prepare_verify(request: VerifyRequest, cx: &mut Context<'_>) -> Result<Work> {
    let (algorithm, keys) = key_fields!(request.public_key).candidates(cx)?;
    let signature = required("signature", request.signature)?;
    let fields = signed_fields!(request);
    Ok(match algorithm {
        Algorithm::Eddsa(curve) => keys.verify(signature, eddsa::Input::new(curve, fields, cx)?),
        Algorithm::Ecdsa(curve) => keys.verify(signature, ecdsa::Input::new(curve, fields, cx)?),
        Algorithm::Xmss(set) => {
            let input = xmss::Input::new(set, fields, cx)?;
            xmss::generated(keys)?.verify(signature, input)
        }
        _ => return Err(algorithm.wrong_purpose(Purpose::Sign)),
    })
}
