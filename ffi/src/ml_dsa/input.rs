//! What ML-DSA signs: a message with its context, or mu, their hash with the public key.

use std::io;

use shake::{ExtendableOutput, Shake256, Update};

use super::MlDsa;
use crate::{Field, Result, sys};

/// What is signed or verified. The two forms of one message give the same signatures.
#[derive(Clone, Copy)]
pub enum MlDsaInput<'a> {
    /// A whole message.
    Message {
        /// Of any length.
        message: &'a [u8],
        /// At most [`MlDsa::MAX_CONTEXT_LEN`] bytes.
        context: &'a [u8],
    },
    /// The [`MlDsa::MU_LEN`] bytes that [`MlDsaMu`] gives for the signer's public key.
    Mu(&'a [u8]),
}

impl<'a> MlDsaInput<'a> {
    /// A message with no context.
    pub fn new(message: &'a [u8]) -> Self {
        let context = &[];
        Self::Message { message, context }
    }

    pub(super) fn raw(self) -> Result<sys::ecc_mldsa_input> {
        let (message, context) = match self {
            Self::Message { message, context } => (message, context),
            Self::Mu(mu) => (Field::Mu.exactly(MlDsa::MU_LEN, mu)?, &[][..]),
        };
        Field::Context.at_most(MlDsa::MAX_CONTEXT_LEN, context.len())?;
        Ok(sys::ecc_mldsa_input {
            message: message.into(),
            context: context.into(),
            is_mu: matches!(self, Self::Mu(_)),
        })
    }
}

/// Computes mu from a message that comes in pieces, so that the signer never needs the message.
///
/// ```
/// use eccd_ffi::{Engine, Key, MlDsa, MlDsaInput, MlDsaMu, MlDsaSignJob};
///
/// let (engine, set) = (Engine::default(), MlDsa::MlDsa65);
/// let key = engine.generate_ml_dsa_keys(set, 1).into_single()?;
/// let mut file: &[u8] = b"anything that can be read";
///
/// let mut mu = MlDsaMu::new(set, key.public_key(), b"a context")?;
/// std::io::copy(&mut file, &mut mu)?;
/// let job = MlDsaSignJob {
///     key: Key::Raw(key.private_key()),
///     input: MlDsaInput::Mu(&mu.finish()),
/// };
/// let signature = engine.ml_dsa_sign(set, &[job]).into_single()?;
/// assert_eq!(signature.len(), set.signature_len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct MlDsaMu(Shake256);

impl MlDsaMu {
    /// Starts a message that is signed under `public_key`.
    pub fn new(set: MlDsa, public_key: &[u8], context: &[u8]) -> Result<Self> {
        Field::PublicKey.exactly(set.public_key_len(), public_key)?;
        Field::Context.at_most(MlDsa::MAX_CONTEXT_LEN, context.len())?;
        let mut tr = [0; 64];
        Shake256::digest_xof(public_key, &mut tr);
        let head = [0, context.len() as u8];
        Ok(Self(
            Shake256::default().chain(tr).chain(head).chain(context),
        ))
    }

    /// Adds the next piece of the message.
    pub fn update(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    /// The value for [`MlDsaInput::Mu`].
    pub fn finish(self) -> [u8; MlDsa::MU_LEN] {
        let mut mu = [0; _];
        self.0.finalize_xof_into(&mut mu);
        mu
    }
}

impl io::Write for MlDsaMu {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.update(piece);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
