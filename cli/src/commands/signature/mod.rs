//! `sign` and `verify`.

mod given;
mod variant;

use std::path::PathBuf;
use std::slice;

use clap::{ArgGroup, Args};
use eccd_engine::algorithm::{Algorithm, Fields, Purpose};
use eccd_ffi::SignatureFormat;
use eccd_proto::v1::{SignRequest, VerifyRequest, VerifyResponse};

use self::given::GivenSignature;
use self::variant::VariantArgs;
use super::shared::message::MessageArgs;
use crate::args::Globals;
use crate::failure::{Exit, Failure, Result, note};
use crate::key_args::{JobKey, PrivateArgs, PublicArgs, with_key};
use crate::output::{OutArgs, Privacy, print_verdict};
use crate::runner::Runner;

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
            .read(&runner, slice::from_ref(&key), &mut message)?
            .next_fields();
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

    /// The keys that may have made `signature`. There is at least one.
    async fn keys(
        &self,
        globals: &Globals,
        signature: &GivenSignature,
    ) -> Result<(Runner, Vec<JobKey>)> {
        let given = self.key.given_verifying_keys()?;
        let algorithms = given.iter().map(|(algorithm, _)| *algorithm);
        let suits = |algorithm| self.variant.suits(algorithm);
        let chosen = signature.choose(algorithms, self.variant.format, suits);
        if chosen.is_empty() {
            let (runner, key) = self.key.resolve(globals, Purpose::Sign).await?;
            // The server cannot try the versions in turn, as each has its own `mu`.
            let keys = match key.algorithm()?.descriptor().fields.contains(Fields::MU) {
                true => key.into_versions()?,
                false => vec![key],
            };
            return Ok((runner.expect("the key is a stored one"), keys));
        }
        let keys = given
            .into_iter()
            .filter(|(algorithm, _)| chosen.contains(algorithm));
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
        let format = self.variant.format;
        let mut signed = self.variant.read(&runner, &keys, &mut message)?;
        let mut answer = VerifyResponse::default();
        for key in &keys {
            let fields = signed.next_fields();
            let request = with_key!(key, VerifyRequest.public_key {
                message: fields.message,
                digest: fields.digest,
                mu: fields.mu,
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
        if !answer.valid && keys.len() > 1 {
            answer.key_version = None;
        }
        message.check_unchanged()?;
        print_verdict(globals, &answer, answer.valid)?;
        if answer.valid {
            Ok(())
        } else {
            Err(invalid(algorithm, format))
        }
    }
}

fn invalid(algorithm: Algorithm, format: Option<SignatureFormat>) -> Failure {
    let hint = match algorithm {
        Algorithm::Eddsa(curve) if curve.has_variants() => {
            "the key, the file, --prehash and --context must be the signer's"
        }
        _ if format == Some(SignatureFormat::Recoverable) => {
            "the key, the file and any --hash must be the signer's, s low, and the last byte 0 or 1, not 27 or 28"
        }
        Algorithm::MlDsa(_) => "the key, the file and --context must be the signer's",
        Algorithm::Ecdsa(_) => "the key, the file and any --hash must be the signer's",
        _ => "the key and the file must be the signer's",
    };
    Failure::new(Exit::Failed, "the signature is invalid").hint(hint)
}
