//! `hpke seal` and `hpke encap`.

use std::path::PathBuf;

use clap::Args;
use eccd_engine::algorithm::Purpose;
use eccd_proto::v1::{HpkeEncapRequest, HpkeSealRequest};
use zeroize::Zeroizing;

use super::options::{OptionArgs, exported};
use crate::args::Globals;
use crate::commands::shared::message::MessageArgs;
use crate::failure::{Failure, Result};
use crate::key_args::{JobKey, PassphraseArgs, PublicArgs, with_key};
use crate::output::{OutArgs, Privacy, SecretFile};
use crate::runner::Runner;
use crate::server::Need;

#[derive(Args)]
struct Parties {
    #[command(flatten)]
    recipient: PublicArgs,

    /// Authenticate as this stored key
    #[arg(long, value_name = "NAME")]
    sender_key: Option<String>,

    /// That key's version
    #[arg(long, value_name = "N", requires = "sender_key")]
    sender_key_version: Option<u32>,

    /// Authenticate with this private key file. It is used in this process and never sent
    #[arg(long, value_name = "FILE", conflicts_with = "sender_key")]
    sender_key_file: Option<PathBuf>,

    #[command(flatten)]
    passphrase: PassphraseArgs,
}

impl Parties {
    async fn resolve(self, globals: &Globals) -> Result<(Runner, HpkeEncapRequest)> {
        let (runner, mut recipient) = self.recipient.resolve(globals, Purpose::Hpke).await?;
        let mut sender_private_key = None;
        let runner = match (&self.sender_key_file, runner) {
            (Some(path), _) => {
                // A stored recipient's public key comes to the sender's key, never the reverse.
                let algorithm = recipient.algorithm()?;
                recipient = JobKey::Public(algorithm, recipient.public_key()?.to_vec());
                let sender =
                    self.passphrase
                        .load(globals, path, Some(algorithm), Some(Purpose::Hpke))?;
                sender_private_key = Some(sender.secret().to_vec());
                Runner::local(globals)?
            }
            (None, Some(runner)) => runner,
            (None, None) if self.sender_key.is_some() => {
                Runner::remote(globals, Need::Certain).await?
            }
            (None, None) => Runner::nearest(globals).await?,
        };
        let request = with_key!(recipient, HpkeEncapRequest.public_key {
            sender_key: self.sender_key.unwrap_or_default(),
            sender_key_version: self.sender_key_version,
            sender_private_key,
        });
        Ok((runner, request))
    }
}

#[derive(Args)]
pub struct Encap {
    #[command(flatten)]
    parties: Parties,

    /// Keep the shared secret in this file, as raw bytes, and print only what is to be sent
    #[arg(long, value_name = "FILE")]
    secret_out: Option<PathBuf>,

    /// Replace that file if it exists
    #[arg(long)]
    force: bool,

    /// Refused: `seal --out` writes what is to be sent, so nobody should find a secret under it.
    #[arg(long, short, hide = true)]
    out: Option<PathBuf>,
}

impl Encap {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        if self.out.is_some() {
            return Err(Failure::usage("encap makes a secret to keep and an encapsulation to send, and --out does not say which")
                .hint("write `--secret-out SECRET > TO-SEND`"));
        }
        let file = self
            .secret_out
            .as_deref()
            .map(|path| SecretFile::prepare(path, self.force));
        let file = file.transpose()?;
        if file.as_ref().is_some_and(SecretFile::is_stdout) {
            return Err(Failure::usage(
                "the secret and the encapsulation cannot share standard output",
            )
            .hint("give --secret-out the name of a file"));
        }
        let (runner, request) = self.parties.resolve(globals).await?;
        let mut answer = runner.run(request).await?;
        if let Some(file) = file {
            file.write(&Zeroizing::new(std::mem::take(&mut answer.shared_secret)))?;
        }
        let parts = [
            ("shared_secret", &answer.shared_secret[..]),
            ("enc", &answer.enc),
        ];
        let shown = &parts[usize::from(self.secret_out.is_some())..];
        OutArgs::default().show(globals, &answer, Privacy::Secret, shown)
    }
}

#[derive(Args)]
pub struct Seal {
    #[command(flatten)]
    parties: Parties,

    #[command(flatten)]
    plaintext: MessageArgs,

    #[command(flatten)]
    options: OptionArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Seal {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let message = match self.options.is_export_only() {
            true if self.plaintext.is_given() => {
                return Err(Failure::usage("export-only encrypts nothing")
                    .hint("leave out the message, or choose another --aead"));
            }
            true => None,
            false => Some(self.plaintext.open()?),
        };
        let options = self.options.fields()?;
        let (runner, parties) = self.parties.resolve(globals).await?;
        let way_out = "encrypt a large file with a stream cipher, under a secret from `hpke encap`";
        let plaintext =
            message.map(|mut message| message.take(runner.max_message_bytes(), way_out));
        let request = HpkeSealRequest {
            key: parties.key,
            key_version: parties.key_version,
            algorithm: parties.algorithm,
            public_key: parties.public_key,
            sender_key: parties.sender_key,
            sender_key_version: parties.sender_key_version,
            sender_private_key: parties.sender_private_key,
            plaintext: plaintext.transpose()?,
            ..options
        };
        let answer = runner.run(request).await?;
        let sealed = [&answer.enc[..], &answer.ciphertext].concat();
        let parts = [("sealed", &sealed[..])]
            .into_iter()
            .chain(exported(&answer.exported));
        self.out.show(
            globals,
            &answer,
            Privacy::Public,
            &parts.collect::<Vec<_>>(),
        )
    }
}
