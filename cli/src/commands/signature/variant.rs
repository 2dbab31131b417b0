//! What is signed, and how.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use clap::Args;
use eccd_engine::algorithm::{Algorithm, Fields};
use eccd_ffi::{Eddsa, Hash, MlDsa, MlDsaMu, SignatureFormat};
use eccd_proto::v1::SignRequest;

use crate::args::one_of;
use crate::commands::shared::message::Message;
use crate::digest::Hasher;
use crate::failure::{Result, job_error};
use crate::key_args::JobKey;
use crate::runner::Runner;

/// The options that the signer and the verifier must agree on.
#[derive(Args)]
pub struct VariantArgs {
    /// EdDSA: the ph variant, which signs a hash of the file and so takes any size
    #[arg(long)]
    prehash: bool,

    /// EdDSA and ML-DSA: a context of at most 255 bytes
    #[arg(long, value_name = "TEXT")]
    context: Option<OsString>,

    /// ECDSA: the hash function [default: the curve's own]
    #[arg(long, ignore_case = true, value_parser = one_of(Hash::ALL, Hash::name))]
    pub hash: Option<Hash>,

    /// ECDSA: the signature's form; raw is r then s, as in JWS, and recoverable (secp256k1) adds a byte, 0 or 1 [default: der]
    #[arg(long, ignore_case = true, value_parser = one_of(SignatureFormat::ALL, SignatureFormat::name))]
    pub format: Option<SignatureFormat>,
}

impl VariantArgs {
    /// The hash that the scheme starts with, if it can be computed apart from the key.
    fn hasher(&self, algorithm: Algorithm) -> Option<Hasher> {
        match algorithm {
            Algorithm::Eddsa(Eddsa::Ed25519) if self.prehash => Some(Hasher::Fixed(Hash::Sha512)),
            Algorithm::Eddsa(Eddsa::Ed448) if self.prehash => Some(Hasher::Shake256),
            Algorithm::Ecdsa(curve) => Some(Hasher::Fixed(self.hash.unwrap_or(curve.hash()))),
            _ => None,
        }
    }

    /// Whether `algorithm` has these options.
    pub fn suits(&self, algorithm: Algorithm) -> bool {
        let given = Fields::PREHASH.when(self.prehash)
            | Fields::CONTEXT.when(self.context.is_some())
            | Fields::HASH.when(self.hash.is_some())
            | Fields::FORMAT.when(self.format.is_some());
        let lacks_hash = matches!((algorithm, self.hash), (Algorithm::Ecdsa(curve), Some(hash)) if !curve.hashes().contains(&hash));
        algorithm.check_fields(given).is_ok() && !lacks_hash
    }

    /// Reads the message once, for `keys` whose algorithms start with the same hash, or with none.
    pub fn read(self, runner: &Runner, keys: &[JobKey], message: &mut Message) -> Result<Signed> {
        let algorithm = keys[0].algorithm()?;
        let hasher = self.hasher(algorithm);
        let mut fields = SignRequest {
            hash: self.hash.map(Hash::name).unwrap_or_default().into(),
            context: self.context.map(OsString::into_vec),
            prehash: self.prehash,
            format: self
                .format
                .map(SignatureFormat::name)
                .unwrap_or_default()
                .into(),
            ..Default::default()
        };
        let mut mus = Vec::new();
        match (algorithm, hasher) {
            (Algorithm::MlDsa(set), _) => {
                mus = mu_of_each(
                    set,
                    keys,
                    &fields.context.take().unwrap_or_default(),
                    message,
                )?;
            }
            (_, Some(hasher)) => fields.digest = Some(message.digest(hasher)?),
            (_, None) => {
                let way_out = match algorithm.descriptor().fields.contains(Fields::PREHASH) {
                    true => {
                        "--prehash takes any size, but is another variant: signer and verifier must both use it"
                    }
                    false => "sign a hash of the file instead",
                };
                fields.message = Some(message.take(runner.max_message_bytes(), way_out)?);
            }
        }
        Ok(Signed {
            fields,
            mus: mus.into_iter(),
            keys_left: keys.len(),
        })
    }
}

/// ML-DSA's hash of a message starts with the public key.
fn mu_of_each(
    set: MlDsa,
    keys: &[JobKey],
    context: &[u8],
    message: &mut Message,
) -> Result<Vec<Vec<u8>>> {
    let start =
        |key: &JobKey| Ok(MlDsaMu::new(set, key.public_key()?, context).map_err(job_error)?);
    let mut states = keys.iter().map(start).collect::<Result<Vec<_>>>()?;
    message.read_through(|piece| states.iter_mut().for_each(|state| state.update(piece)))?;
    Ok(states
        .into_iter()
        .map(|state| state.finish().into())
        .collect())
}

/// A message that has been read.
pub struct Signed {
    fields: SignRequest,
    mus: std::vec::IntoIter<Vec<u8>>,
    keys_left: usize,
}

impl Signed {
    /// The fields of the next key's request, apart from that key.
    pub fn next_fields(&mut self) -> SignRequest {
        self.keys_left -= 1;
        // A message may be large, so the last key gets it uncopied.
        let fields = match self.keys_left {
            0 => std::mem::take(&mut self.fields),
            _ => self.fields.clone(),
        };
        SignRequest {
            mu: self.mus.next(),
            ..fields
        }
    }
}
