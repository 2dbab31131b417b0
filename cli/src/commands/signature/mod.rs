//! `sign` and `verify`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use eccd::algorithm::{Algorithm, Purpose};
use eccd_ffi::{Eddsa, Hash, SignatureFormat};
use eccd_proto::v1::{SignRequest, VerifyRequest};

use super::message::{Message, MessageArgs};
use crate::args::{Globals, one_of};
use crate::digest::Hasher;
use crate::failure::{Exit, Failure, Result, note};
use crate::files::{self, Encoded};
use crate::key_args::{PrivateArgs, PublicArgs, with_key};
use crate::output::{OutArgs, Privacy, print_verdict};
use crate::runner::Runner;

/// Hash-based signatures reach 27 KiB.
const MAX_SIGNATURE_BYTES: usize = 64 << 10;

/// The options that the signer and the verifier must agree on.
#[derive(Args)]
struct VariantArgs {
    /// EdDSA: the ph variant, which signs a hash of the file and so takes any size
    #[arg(long)]
    prehash: bool,

    /// EdDSA: a context of at most 255 bytes
    #[arg(long, value_name = "TEXT")]
    context: Option<OsString>,

    /// ECDSA: the hash function [default: the curve's own]
    #[arg(long, ignore_case = true, value_parser = one_of(Hash::ALL, Hash::name))]
    hash: Option<Hash>,

    /// ECDSA: the signature's form; raw is r then s, as in JWS [default: der]
    #[arg(long, ignore_case = true, value_parser = one_of(SignatureFormat::ALL, SignatureFormat::name))]
    format: Option<SignatureFormat>,
}

impl VariantArgs {
    /// The hash that the scheme starts with, if it can be computed apart from the key.
    fn hasher(&self, algorithm: Algorithm) -> Option<Hasher> {
        match algorithm {
            Algorithm::Eddsa(Eddsa::Ed25519) if self.prehash => Some(Hasher::Sha2(Hash::Sha512)),
            Algorithm::Eddsa(Eddsa::Ed448) if self.prehash => Some(Hasher::Shake256),
            Algorithm::Ecdsa(curve) => Some(Hasher::Sha2(self.hash.unwrap_or(curve.hash()))),
            _ => None,
        }
    }

    /// The fields of a request that say what is signed, and how.
    fn fields(
        self,
        runner: &Runner,
        algorithm: Algorithm,
        message: &mut Message,
    ) -> Result<SignRequest> {
        let way_out = match algorithm {
            Algorithm::Eddsa(curve) if curve.has_variants() => {
                "--prehash takes any size, but is another variant: signer and verifier must both use it"
            }
            _ => "sign a hash of the file instead",
        };
        let (message, digest) = match self.hasher(algorithm) {
            Some(hasher) => (None, Some(message.digest(hasher)?)),
            None => (
                Some(message.take(runner.max_message_bytes(), way_out)?),
                None,
            ),
        };
        Ok(SignRequest {
            message,
            digest,
            hash: self.hash.map(Hash::name).unwrap_or_default().into(),
            context: self.context.map(OsString::into_vec),
            prehash: self.prehash,
            format: self
                .format
                .map(SignatureFormat::name)
                .unwrap_or_default()
                .into(),
            ..Default::default()
        })
    }
}

#[derive(Args)]
pub struct Sign {
    #[command(flatten)]
    key: PrivateArgs,

    #[command(flatten)]
    message: MessageArgs,

    #[command(flatten)]
    variant: VariantArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Sign {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let mut message = self.message.open()?;
        let (runner, mut key) = self.key.resolve(globals, Purpose::Sign).await?;
        // Hashing may take long, and its function must stay that of the key which signs.
        key.pin_version();
        let fields = self
            .variant
            .fields(&runner, key.algorithm()?, &mut message)?;
        message.check_unchanged()?;
        let answer = runner
            .run(with_key!(key, SignRequest.private_key { ..fields }))
            .await?;
        message.check_unchanged()?;
        if let Some(left) = answer.signatures_left.filter(|_| !globals.json) {
            note(format_args!("signatures left: {left}"));
        }
        self.out.show(
            globals,
            &answer,
            Privacy::Public,
            &[("signature", &answer.signature)],
        )
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("given").args(["signature", "signature_file"]).required(true))]
pub struct Verify {
    #[command(flatten)]
    key: PublicArgs,

    /// The signature in hex or base64
    #[arg(long)]
    signature: Option<Encoded>,

    /// A file that holds the signature in hex, in base64 or as raw bytes
    #[arg(long, short, value_name = "FILE")]
    signature_file: Option<PathBuf>,

    #[command(flatten)]
    message: MessageArgs,

    #[command(flatten)]
    variant: VariantArgs,
}

impl Verify {
    fn signature(&self) -> Result<Vec<u8>> {
        let Some(path) = &self.signature_file else {
            return Ok(self
                .signature
                .clone()
                .map(|given| given.0)
                .unwrap_or_default());
        };
        files::read_encoded(path, MAX_SIGNATURE_BYTES)
    }

    pub async fn run(self, globals: &Globals) -> Result<()> {
        let (signature, mut message) = (self.signature()?, self.message.open()?);
        let (runner, key) = match self.key.resolve(globals, Purpose::Sign).await? {
            (Some(runner), key) => (runner, key),
            (None, key) => (Runner::nearest(globals).await?, key),
        };
        let (algorithm, length) = (key.algorithm()?, signature.len());
        let fields = self.variant.fields(&runner, algorithm, &mut message)?;
        let request = with_key!(key, VerifyRequest.public_key {
            message: fields.message,
            digest: fields.digest,
            hash: fields.hash,
            context: fields.context,
            prehash: fields.prehash,
            format: fields.format,
            signature: Some(signature),
        });
        let answer = runner.run(request).await?;
        message.check_unchanged()?;
        print_verdict(globals, &answer, answer.valid)?;
        if answer.valid {
            Ok(())
        } else {
            Err(invalid(algorithm, length))
        }
    }
}

fn invalid(algorithm: Algorithm, length: usize) -> Failure {
    let wrong_length = |expected: usize| {
        format!(
            "it has {length} bytes, not {expected}; give the signature alone, in hex, in base64 or raw"
        )
    };
    let hint = match algorithm {
        Algorithm::Eddsa(curve) if length != curve.signature_len() => {
            wrong_length(curve.signature_len())
        }
        Algorithm::Eddsa(curve) if curve.has_variants() => {
            "the key, the file, --prehash and --context must be the signer's".into()
        }
        Algorithm::Xmss(set) if length != set.signature_len() => wrong_length(set.signature_len()),
        Algorithm::Eddsa(_) | Algorithm::Xmss(_) => {
            "the key and the file must be the signer's".into()
        }
        _ => "the key, the file and any --hash or --format must be the signer's".into(),
    };
    Failure::new(Exit::Failed, "the signature is invalid").hint(hint)
}
