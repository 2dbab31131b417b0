//! `keygen` and `pubkey`.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, ValueEnum};
use eccd_engine::algorithm::{Algorithm, Purpose};
use eccd_engine::encoding::{check_fits_any_key, key_codec};
use eccd_engine::keyfile::{self, KeyFileError, KeyType, PUBLIC_MARK, choose_algorithm, hex_line};
use eccd_ffi::{Encoding, Representative};
use eccd_proto::json;
use eccd_proto::v1::{KeyPairRequest, VerifyRequest};
use zeroize::Zeroizing;

use crate::args::{Globals, algorithms, encodings};
use crate::failure::{Failure, Result, job_error};
use crate::files;
use crate::key_args::{JobKey, PassphraseArgs, StoredArgs, key_failure};
use crate::output::{OutArgs, Privacy, SecretFile, print};
use crate::runner::Runner;

#[derive(Args)]
pub struct KeyOutArgs {
    /// The new key file, which only its owner can read; `-` is standard output
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl KeyOutArgs {
    pub fn prepare(&self) -> Result<SecretFile<'_>> {
        SecretFile::prepare(&self.out, self.force)
    }
}

/// PKCS#8 where the algorithm has that form, and hex elsewhere.
fn private_text(
    algorithm: &str,
    private_key: &[u8],
    public_key: &[u8],
) -> Result<Zeroizing<String>> {
    Ok(match algorithm.parse().ok().and_then(Algorithm::key_type) {
        Some(key_type) => keyfile::private_key_pem(key_type, private_key, public_key)?,
        None => hex_line(private_key),
    })
}

/// Writes the key file, then prints the public key.
pub fn save_key(
    globals: &Globals,
    file: SecretFile<'_>,
    algorithm: &str,
    private_key: Vec<u8>,
    public_key: &[u8],
) -> Result<()> {
    let text = private_text(algorithm, &Zeroizing::new(private_key), public_key)?;
    let to_stdout = file.is_stdout();
    file.write(&text)?;
    match (to_stdout, globals.json) {
        (true, _) => Ok(()),
        (_, true) => print(public_json(algorithm, public_key)),
        _ => print(public_hex(public_key, stdout_is_private_file())),
    }
}

/// A bare key in a file that only its owner can read would be taken for a private one.
fn stdout_is_private_file() -> bool {
    let stdout = io::stdout().as_fd().try_clone_to_owned();
    let metadata = stdout.and_then(|stdout| File::from(stdout).metadata());
    metadata.is_ok_and(|file| file.is_file() && file.nlink() > 0 && file.mode() & 0o044 == 0)
}

/// A line of hex and, if `marked`, a comment that keeps it from being read as a private key.
fn public_hex(key: &[u8], marked: bool) -> String {
    match marked {
        true => format!("{}{PUBLIC_MARK}\n", *hex_line(key)),
        false => hex_line(key).to_string(),
    }
}

/// The two fields by which any request gives a public key.
fn public_fields(algorithm: &str, public_key: &[u8]) -> VerifyRequest {
    VerifyRequest {
        algorithm: algorithm.into(),
        public_key: Some(public_key.to_vec()),
        ..Default::default()
    }
}

fn public_json(algorithm: &str, public_key: &[u8]) -> String {
    json::to_string(&public_fields(algorithm, public_key)) + "\n"
}

/// An encoded public key, in hex or JSON.
fn encoded_line(
    globals: &Globals,
    algorithm: &str,
    encoding: Encoding,
    key: &[u8],
    marked: bool,
) -> String {
    if !globals.json {
        return public_hex(key, marked);
    }
    let mut fields = serde_json::json!(public_fields(algorithm, key));
    fields["encoding"] = encoding.name().into();
    format!("{fields}\n")
}

#[derive(Args)]
pub struct Keygen {
    /// What the key is for
    #[arg(long, short, default_value = "ed25519", ignore_case = true, value_parser = algorithms())]
    algorithm: Algorithm,

    /// Print the public key as bytes that look random. Keep an elligator2 one: pubkey cannot give it again
    #[arg(long, short, ignore_case = true, value_parser = encodings())]
    encoding: Option<Encoding>,

    #[command(flatten)]
    out: KeyOutArgs,
}

impl Keygen {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let (file, algorithm) = (self.out.prepare()?, self.algorithm.name());
        if self.encoding.is_some() && file.is_stdout() {
            return Err(Failure::usage(
                "the key file and its encoded key cannot share standard output",
            )
            .hint("give --out the name of a file"));
        }
        let request = KeyPairRequest {
            algorithm: algorithm.into(),
            encoding: self.encoding.map(Encoding::name).unwrap_or_default().into(),
            ..Default::default()
        };
        let pair = Runner::local(globals)?.run(request).await?;
        let Some(encoding) = self.encoding else {
            return save_key(globals, file, algorithm, pair.private_key, &pair.public_key);
        };
        let private_key = Zeroizing::new(pair.private_key);
        let key = self
            .algorithm
            .load(&globals.engine()?, &[&private_key])
            .into_single()?;
        file.write(&private_text(algorithm, &private_key, key.public_key())?)?;
        let marked = stdout_is_private_file();
        print(encoded_line(
            globals,
            algorithm,
            encoding,
            &pair.public_key,
            marked,
        ))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Hex,
    Pem,
    Jwk,
    Ssh,
}

#[derive(Args)]
#[command(group = ArgGroup::new("source").args(["file", "key"]).required(true))]
#[command(mut_arg("out", |out| out.help("Write the key to this file")))]
pub struct Pubkey {
    /// A private or a public key file. Bare hex or base64 must be a private key that only you can read
    file: Option<PathBuf>,

    #[command(flatten)]
    stored: StoredArgs,

    /// The form to write [default: hex, or pem with --out]
    #[arg(long, short, ignore_case = true)]
    format: Option<Format>,

    /// Write it in hex as bytes that look random, afresh each time
    #[arg(long, short, conflicts_with = "format", ignore_case = true, value_parser = encodings())]
    encoding: Option<Encoding>,

    #[command(flatten)]
    passphrase: PassphraseArgs,

    #[command(flatten)]
    out: OutArgs,
}

fn encode_key(
    globals: &Globals,
    algorithm: Algorithm,
    encoding: Encoding,
    public_key: &[u8],
) -> Result<Representative> {
    let codec = key_codec(algorithm, encoding)?;
    check_fits_any_key(encoding).map_err(|error| {
        Failure::from(error).hint("`eccctl keygen --encoding` makes a key that has one")
    })?;
    let encoded = globals.engine()?.encode_public_keys(codec, &[public_key]);
    Ok(encoded.into_single().map_err(job_error)?)
}

impl Pubkey {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let key = match (&self.file, &self.stored.key) {
            (Some(path), _) => self.read(globals, path)?,
            (_, name) => {
                let name = name.as_deref().unwrap_or_default();
                JobKey::stored(globals, name, self.stored.key_version)
                    .await?
                    .1
            }
        };
        let (algorithm, public_key) = (key.algorithm()?, key.public_key()?);
        let marked = self.out.is_given() || stdout_is_private_file();
        if let Some(encoding) = self.encoding {
            let encoded = encode_key(globals, algorithm, encoding, public_key)?;
            let line = encoded_line(globals, algorithm.name(), encoding, &encoded, marked);
            return self.out.open(Privacy::Public)?.write(line);
        }
        let key_type = algorithm.key_type();
        let default =
            (self.out.is_given() && key_type.is_some() && !globals.json).then_some(Format::Pem);
        let text = match (self.format.or(default), key_type) {
            (None, _) if globals.json => public_json(algorithm.name(), public_key),
            (None | Some(Format::Hex), _) => public_hex(public_key, marked),
            (Some(Format::Pem), Some(key_type)) => keyfile::public_key_pem(key_type, public_key)?,
            (Some(Format::Jwk), Some(key_type)) => keyfile::public_key_jwk(key_type, public_key)?,
            (Some(Format::Ssh), Some(key_type)) => keyfile::public_key_ssh(key_type, public_key)?,
            (Some(_), None) => {
                let problem = format!("{algorithm} keys have no standard file form");
                return Err(Failure::usage(problem).hint("use --format hex"));
            }
        };
        self.out
            .open(Privacy::Public)?
            .write(format!("{}\n", text.trim_end()))
    }

    fn read(&self, globals: &Globals, path: &Path) -> Result<JobKey> {
        let (bytes, name) = (files::read_small(path)?, files::name_of(path));
        // Whichever purpose a file's key serves, its public key is the same.
        let algorithm = |key_type: Option<KeyType>, named: Option<Algorithm>| {
            let fits = |known: &Algorithm| key_type.is_some() && known.key_type() == key_type;
            let purpose = self.encoding.map(|_| Purpose::Exchange);
            let any = || Algorithm::all().find(fits).filter(|_| purpose.is_none());
            choose_algorithm(
                key_type,
                self.stored.algorithm.or(named).or_else(any),
                purpose,
            )
            .map_err(|error| key_failure(error, &name))
        };
        if matches!(
            keyfile::read_private(&bytes, None),
            Err(KeyFileError::NotPrivate)
        ) {
            let file =
                keyfile::read_public(&bytes).map_err(|error| Failure::from(error).about(&name))?;
            if file.is_encoded {
                return Err(Failure::usage("it holds an encoded key")
                    .about(&name)
                    .hint("use `eccctl point decode`"));
            }
            let algorithm = algorithm(file.key_type, file.algorithm)?;
            let public_key = algorithm.normalize_public_key(&globals.engine()?, file.bytes);
            return Ok(JobKey::Public(
                algorithm,
                public_key.map_err(|error| key_failure(error, &name))?,
            ));
        }
        let file = self.passphrase.unlock(path, &bytes)?;
        let key = file.load(&globals.engine()?, algorithm(file.key_type(), None)?);
        Ok(JobKey::Private(Box::new(
            key.map_err(|error| key_failure(error, &name))?,
        )))
    }
}
