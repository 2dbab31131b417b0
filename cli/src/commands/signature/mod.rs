//! `sign` and `verify`.

mod given;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use eccd_engine::algorithm::{Algorithm, Purpose};
use eccd_ffi::{Eddsa, Hash, SignatureFormat};
use eccd_proto::v1::{SignRequest, VerifyRequest, VerifyResponse};

use self::given::GivenSignature;
use super::message::{Message, MessageArgs};
use crate::args::{Globals, one_of};
use crate::digest::Hasher;
use crate::failure::{Exit, Failure, Result, note};
use crate::key_args::{JobKey, PrivateArgs, PublicArgs, with_key};
use crate::output::{OutArgs, Privacy, print_verdict};
use crate::runner::Runner;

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
            Algorithm::Eddsa(Eddsa::Ed25519) if self.prehash => Some(Hasher::Fixed(Hash::Sha512)),
            Algorithm::Eddsa(Eddsa::Ed448) if self.prehash => Some(Hasher::Shake256),
            Algorithm::Ecdsa(curve) => Some(Hasher::Fixed(self.hash.unwrap_or(curve.hash()))),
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

    /// The signature in hex, in base64 or as Transit's vault:vN:…
    #[arg(long)]
    signature: Option<String>,

    /// A file that holds the signature in one of those forms, as raw bytes or in JSON
    #[arg(long, short, value_name = "FILE")]
    signature_file: Option<PathBuf>,

    #[command(flatten)]
    message: MessageArgs,

    #[command(flatten)]
    variant: VariantArgs,
}

impl Verify {
    fn signature(&self) -> Result<GivenSignature> {
        match &self.signature_file {
            Some(path) => GivenSignature::read(path),
            None => {
                let text = self.signature.clone().unwrap_or_default();
                GivenSignature::parse(text.into(), "--signature".into())
            }
        }
    }

    /// The keys that may have made `signature`. There is at least one, and all have one algorithm.
    async fn keys(
        &self,
        globals: &Globals,
        signature: &GivenSignature,
    ) -> Result<(Runner, Vec<JobKey>)> {
        let given = self.key.given_verifying_keys()?;
        let algorithms = given.iter().map(|(algorithm, _)| *algorithm);
        let Some(chosen) = signature.choose(algorithms, self.variant.format) else {
            let (runner, key) = self.key.resolve(globals, Purpose::Sign).await?;
            return Ok((runner.expect("the key is a stored one"), vec![key]));
        };
        let keys = given
            .into_iter()
            .filter(|(algorithm, _)| *algorithm == chosen);
        let keys = keys.map(|(algorithm, key)| JobKey::Public(algorithm, key));
        Ok((Runner::nearest(globals).await?, keys.collect()))
    }

    pub async fn run(mut self, globals: &Globals) -> Result<()> {
        let (signature, mut message) = (self.signature()?, self.message.open()?);
        let (runner, keys) = self.keys(globals, &signature).await?;
        let algorithm = keys[0].algorithm()?;
        signature.check_fits(algorithm, self.variant.format)?;
        if let Algorithm::Ecdsa(curve) = algorithm {
            self.variant.format = signature.format(curve, self.variant.format);
            self.variant.hash = self.variant.hash.or(signature.hash);
        }
        let mut fields = self.variant.fields(&runner, algorithm, &mut message)?;
        let mut answer = VerifyResponse::default();
        for (i, key) in keys.iter().enumerate() {
            // A message may be large, so the last key gets it uncopied.
            let fields = match i + 1 == keys.len() {
                true => std::mem::take(&mut fields),
                false => fields.clone(),
            };
            let request = with_key!(key, VerifyRequest.public_key {
                message: fields.message,
                digest: fields.digest,
                hash: fields.hash,
                context: fields.context,
                prehash: fields.prehash,
                format: fields.format,
                signature: Some(signature.bytes.clone()),
            });
            answer = runner.run(request).await?;
            if answer.valid {
                break;
            }
        }
        message.check_unchanged()?;
        print_verdict(globals, &answer, answer.valid)?;
        if answer.valid {
            Ok(())
        } else {
            Err(invalid(algorithm))
        }
    }
}

fn invalid(algorithm: Algorithm) -> Failure {
    let hint = match algorithm {
        Algorithm::Eddsa(curve) if curve.has_variants() => {
            "the key, the file, --prehash and --context must be the signer's"
        }
        Algorithm::Ecdsa(_) => "the key, the file and any --hash must be the signer's",
        _ => "the key and the file must be the signer's",
    };
    Failure::new(Exit::Failed, "the signature is invalid").hint(hint)
}
