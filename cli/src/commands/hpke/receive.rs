//! `hpke open` and `hpke decap`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use eccd_engine::algorithm::{Algorithm, Purpose};
use eccd_engine::error::Reason;
use eccd_engine::keyfile::{self, text};
use eccd_ffi::Kem;
use eccd_proto::v1::{HpkeDecapRequest, HpkeOpenRequest, HpkeOpenResponse};

use super::large::{self, Suite};
use super::options::{OptionArgs, exported};
use crate::args::Globals;
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Encoded, Source};
use crate::key_args::{GivenPublic, JobKey, PrivateArgs, with_key};
use crate::output::{OutArgs, Privacy};
use crate::runner::{LOCAL_MESSAGE_BYTES, Runner};

/// Room for `enc` and the tag beside the longest plaintext.
const MAX_OVERHEAD_BYTES: usize = 4096;

#[derive(Args)]
struct Parties {
    #[command(flatten)]
    recipient: PrivateArgs,

    /// The public key of an authenticated sender, in hex or base64
    #[arg(long, value_name = "KEY")]
    sender_public_key: Option<Encoded>,

    /// The public key file of an authenticated sender
    #[arg(long, value_name = "FILE", conflicts_with = "sender_public_key")]
    sender_public_key_file: Option<PathBuf>,
}

impl Parties {
    /// The request lacks only `enc`.
    async fn resolve(&self, globals: &Globals) -> Result<(Runner, JobKey, HpkeDecapRequest)> {
        let sender = GivenPublic::read(
            self.sender_public_key.as_ref(),
            self.sender_public_key_file.as_deref(),
        )?;
        let (runner, key) = self.recipient.resolve(globals, Purpose::Hpke).await?;
        let algorithm = key.algorithm()?;
        if let Some(sender) = &sender {
            sender.algorithm(Some(algorithm), Purpose::Hpke)?;
        }
        let request = with_key!(key, HpkeDecapRequest.private_key {
            enc: None,
            sender_public_key: sender.map(|sender| sender.bytes),
        });
        Ok((runner, key, request))
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("encapsulation").args(["enc", "enc_file"]).required(true))]
pub struct Decap {
    #[command(flatten)]
    parties: Parties,

    /// The encapsulation in hex or base64
    #[arg(long)]
    enc: Option<Encoded>,

    /// A file that holds the encapsulation in hex, in base64 or as raw bytes
    #[arg(long, value_name = "FILE")]
    enc_file: Option<PathBuf>,

    #[command(flatten)]
    out: OutArgs,
}

impl Decap {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let enc = match &self.enc_file {
            Some(path) => Some(read(path, MAX_OVERHEAD_BYTES, &["enc"])?),
            None => self.enc.map(|enc| enc.0),
        };
        let (runner, _, request) = self.parties.resolve(globals).await?;
        let answer = runner.run(HpkeDecapRequest { enc, ..request }).await?;
        let parts = [("shared_secret", &answer.shared_secret[..])];
        self.out.show(globals, &answer, Privacy::Secret, &parts)
    }
}

#[derive(Args)]
pub struct Open {
    #[command(flatten)]
    parties: Parties,

    /// The sealed message in hex, in base64, as raw bytes or as `seal --json` prints it
    #[arg(value_name = "FILE", default_value = "-")]
    file: PathBuf,

    /// The encapsulation in hex or base64, if the file holds the ciphertext alone
    #[arg(long)]
    enc: Option<Encoded>,

    #[command(flatten)]
    options: OptionArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Open {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let (runner, key, parties) = self.parties.resolve(globals).await?;
        let kem = match key.algorithm()? {
            Algorithm::Hpke(kem) => kem,
            other => return Err(other.wrong_purpose(Purpose::Hpke).into()),
        };
        let suite = Suite::new(kem, self.options.kdf, self.options.aead);
        let most_for_job = runner.max_message_bytes() + self.options.aead.tag_len();
        let export_only = self.options.is_export_only();
        let limit = LOCAL_MESSAGE_BYTES + MAX_OVERHEAD_BYTES;
        let (enc, ciphertext) = match self.enc {
            Some(enc) if export_only => (enc.0, Vec::new()),
            Some(enc) => (enc.0, read(&self.file, limit, &["ciphertext"])?),
            None => {
                let sealed = read(&self.file, limit, &["enc", "ciphertext"])?;
                split(kem, sealed, &self.file)?
            }
        };
        let fits = ciphertext.len() <= most_for_job;
        let options = self.options.fields()?;
        let request = HpkeOpenRequest {
            key: parties.key,
            key_version: parties.key_version,
            algorithm: parties.algorithm,
            private_key: parties.private_key,
            sender_public_key: parties.sender_public_key,
            enc: Some(enc),
            ciphertext: Some(ciphertext),
            kdf: options.kdf,
            aead: options.aead,
            info: options.info,
            aad: options.aad,
            psk: options.psk,
            psk_id: options.psk_id,
            exports: options.exports,
        };
        let answer = match suite.filter(|_| runner.server().is_some()) {
            Some(suite) => open_stored(&runner, key, suite, fits, request).await?,
            None => runner.run(request).await?,
        };
        let plaintext = (!export_only).then_some(("plaintext", &answer.plaintext[..]));
        let parts = plaintext.into_iter().chain(exported(&answer.exported));
        self.out.show(
            globals,
            &answer,
            Privacy::Secret,
            &parts.collect::<Vec<_>>(),
        )
    }
}

/// By `hpke_open` wherever the server takes the request, since a token may have only that job.
async fn open_stored(
    runner: &Runner,
    key: JobKey,
    suite: Suite,
    ciphertext_fits: bool,
    request: HpkeOpenRequest,
) -> Result<HpkeOpenResponse> {
    // The other fields count towards the limit on a whole request.
    let too_large = [Some(Reason::BodyTooLarge), Some(Reason::MessageTooLarge)];
    if ciphertext_fits {
        match runner.run(request.clone()).await {
            Err(failure) if too_large.contains(&failure.reason) => {}
            outcome => return outcome,
        }
    }
    large::open(runner, key, suite, &request).await
}

/// Hex, base64 or raw bytes; or these `members` of what `--json` printed, one after the other.
fn read(path: &Path, limit: usize, members: &[&str]) -> Result<Vec<u8>> {
    // Hex doubles it, and line ends add to that.
    let file = Source::open(path)?.read_all(limit.saturating_mul(3))?;
    let file = match Encoded::of_file(file) {
        Ok(bytes) => return Ok(bytes.0),
        // So few random bytes may all be letters by chance.
        Err(file) if file.len() < 32 => return Ok(file),
        Err(file) => file,
    };
    let member = |name: &&str| {
        let bytes = text::decode_base64(&keyfile::json_member(&file, name)?);
        bytes
            .map(|bytes| bytes.to_vec())
            .ok_or(format!("JSON whose `{name}` is not base64"))
    };
    let parts: Result<Vec<_>, String> = members.iter().map(member).collect();
    parts.map(|parts| parts.concat()).map_err(|what| {
        Failure::usage(format!("{} is {what}", files::name_of(path)))
            .hint("give what `hpke seal` or `hpke encap --secret-out` printed: hex, base64, raw bytes or JSON")
    })
}

/// Cuts a sealed message into `enc` and the ciphertext.
fn split(kem: Kem, mut sealed: Vec<u8>, path: &Path) -> Result<(Vec<u8>, Vec<u8>)> {
    if sealed.len() < kem.enc_len() {
        let problem = format!(
            "{} is too short to be a sealed message",
            files::name_of(path)
        );
        return Err(
            Failure::new(Exit::Failed, problem).hint("if it is a bare ciphertext, pass --enc")
        );
    }
    Ok((sealed.drain(..kem.enc_len()).collect(), sealed))
}
