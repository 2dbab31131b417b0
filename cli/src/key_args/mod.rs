//! How a job's key is named, and what that means for where the job runs.
//!
//! A stored key sends the job to the server. A private key from a file keeps it in this process.

mod given_public;
mod job_key;
mod private_file;

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use eccd_engine::algorithm::{Algorithm, Purpose};
use eccd_engine::error::{Error, Reason};

use crate::args::{Globals, algorithms};
use crate::failure::{Failure, Result};
use crate::files::Encoded;
use crate::runner::Runner;
pub use given_public::GivenPublic;
pub(crate) use job_key::with_key;
pub use job_key::{JobKey, usable_versions};
pub use private_file::PassphraseArgs;

pub fn key_failure(error: Error, name: &str) -> Failure {
    let lacks_algorithm = error.reason == Reason::MissingField;
    let failure = Failure::usage(error).about(name);
    if lacks_algorithm {
        failure.hint("add --algorithm")
    } else {
        failure
    }
}

/// A stored key, or the algorithm of a key that is given in another way.
#[derive(Args)]
pub struct StoredArgs {
    /// A key stored on the server
    #[arg(long, short, value_name = "NAME")]
    pub key: Option<String>,

    /// The stored key's version
    #[arg(long, value_name = "N", requires = "key")]
    pub key_version: Option<u32>,

    /// The key's algorithm, where its file does not say
    #[arg(long, short, conflicts_with = "key", ignore_case = true, hide_possible_values = true, value_parser = algorithms())]
    pub algorithm: Option<Algorithm>,
}

/// A command that can do without a key makes the group `private` optional.
#[derive(Args)]
#[command(group = ArgGroup::new("private").args(["key", "key_file"]).required(true))]
pub struct PrivateArgs {
    #[command(flatten)]
    pub stored: StoredArgs,

    /// A private key file. It is used in this process and never sent
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,

    #[command(flatten)]
    passphrase: PassphraseArgs,
}

impl PrivateArgs {
    pub fn is_given(&self) -> bool {
        self.stored.key.is_some() || self.key_file.is_some()
    }

    pub async fn resolve(&self, globals: &Globals, purpose: Purpose) -> Result<(Runner, JobKey)> {
        let StoredArgs {
            key,
            key_version,
            algorithm,
        } = &self.stored;
        let Some(path) = &self.key_file else {
            return JobKey::stored(globals, key.as_deref().unwrap_or_default(), *key_version).await;
        };
        let key = self
            .passphrase
            .load(globals, path, *algorithm, Some(purpose))?;
        Ok((Runner::local(globals)?, JobKey::Private(Box::new(key))))
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("public").args(["key", "public_key", "public_key_file"]).required(true))]
pub struct PublicArgs {
    #[command(flatten)]
    stored: StoredArgs,

    /// A public key in hex or base64
    #[arg(long, value_name = "KEY")]
    public_key: Option<Encoded>,

    /// A public key file
    #[arg(long, value_name = "FILE")]
    public_key_file: Option<PathBuf>,
}

impl PublicArgs {
    /// Each key for signatures that was given: none for a stored key, and several for a key set.
    pub fn given_verifying_keys(&self) -> Result<Vec<(Algorithm, Vec<u8>)>> {
        let given =
            GivenPublic::read_set(self.public_key.as_ref(), self.public_key_file.as_deref())?;
        let (mut keys, mut refusal) = (Vec::new(), None);
        for key in given {
            match key.algorithm(self.stored.algorithm, Purpose::Sign) {
                Ok(algorithm) => keys.push((algorithm, key.bytes)),
                Err(failure) => refusal = Some(failure),
            }
        }
        refusal.filter(|_| keys.is_empty()).map_or(Ok(keys), Err)
    }

    /// The runner is there if the key is a stored one.
    pub async fn resolve(
        &self,
        globals: &Globals,
        purpose: Purpose,
    ) -> Result<(Option<Runner>, JobKey)> {
        let StoredArgs {
            key,
            key_version,
            algorithm,
        } = &self.stored;
        if let Some(given) =
            GivenPublic::read(self.public_key.as_ref(), self.public_key_file.as_deref())?
        {
            return Ok((
                None,
                JobKey::Public(given.algorithm(*algorithm, purpose)?, given.bytes),
            ));
        }
        let (runner, key) =
            JobKey::stored(globals, key.as_deref().unwrap_or_default(), *key_version).await?;
        Ok((Some(runner), key))
    }
}
