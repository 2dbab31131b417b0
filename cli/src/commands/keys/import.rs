//! Sending private keys to the server: one from a key file, or all versions of Vault's export.

use std::path::Path;

use clap::{Args, value_parser};
use eccd_engine::algorithm::{Algorithm, PrivateKey};
use eccd_engine::error::Reason;
use eccd_engine::keyfile::vault;
use eccd_proto::v1::{CreateKeyRequest, GetKeyRequest, Key, RotateKeyRequest};

use super::{NewKey, create, rotate};
use crate::args::Globals;
use crate::failure::{Failure, Result, note, reason_of};
use crate::files;
use crate::key_args::{JobKey, PassphraseArgs};
use crate::server::Server;

#[derive(Args)]
pub struct ImportArgs {
    /// The number for the imported version [default: the next one, or those in Vault's export]
    #[arg(long, alias = "key-version", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    version: Option<u32>,

    #[command(flatten)]
    passphrase: PassphraseArgs,
}

pub enum Imported {
    One(Option<u32>, Box<PrivateKey>),
    /// In ascending order, and at least one.
    Export(Vec<(u32, PrivateKey)>),
}

impl ImportArgs {
    /// Checks every key in the file, so that a bad one stops the import before anything is sent.
    pub fn read(
        &self,
        globals: &Globals,
        path: &Path,
        asked: Option<Algorithm>,
    ) -> Result<Imported> {
        let (file, name) = (files::read_small(path)?, files::name_of(path));
        let refusal = |problem: String| Failure::usage(problem).about(&name);
        let Some(export) = vault::read(&file).map_err(|error| refusal(error.to_string()))? else {
            let key = (self.passphrase).load_read(globals, path, &file, asked, None)?;
            return Ok(Imported::One(self.version, key.into()));
        };
        let (engine, algorithm) = (globals.engine()?, export.algorithm);
        if let Some(asked) = asked.filter(|asked| *asked != algorithm) {
            return Err(refusal(format!("its key is for {algorithm}, not {asked}")));
        }
        if (self.version).is_some_and(|asked| !export.versions.keys().eq([&asked])) {
            let problem =
                "Vault's export numbers its versions itself, and its signatures name them";
            return Err(refusal(problem.into()).hint("leave out --version"));
        }
        let versions = export.versions.iter().map(|(&number, file)| {
            let key = file.load(&engine, algorithm);
            let key = key.map_err(|error| refusal(format!("version {number}: {error}")))?;
            Ok((number, key))
        });
        versions.collect::<Result<_>>().map(Imported::Export)
    }

    /// A new version for the stored key `name`, and its number if it has one.
    pub async fn read_one(
        &self,
        globals: &Globals,
        server: &Server,
        name: &str,
        path: &Path,
    ) -> Result<(Option<u32>, PrivateKey)> {
        let stored = JobKey::Stored {
            key: server.key(name).await?,
            version: None,
        };
        match self.read(globals, path, Some(stored.algorithm()?))? {
            Imported::One(number, key) => Ok((number, *key)),
            Imported::Export(versions) => match &versions[..] {
                [(number, key)] => Ok((Some(*number), key.clone())),
                _ => Err(Failure::usage("it holds several versions")
                    .about(files::name_of(path))
                    .hint("`eccctl keys import` adds those that the key lacks")),
            },
        }
    }
}

impl Imported {
    pub async fn store(self, server: &Server, new: NewKey) -> Result<Key> {
        match self {
            Self::One(version, key) => {
                let request = CreateKeyRequest {
                    private_key: Some(key.secret().into()),
                    version,
                    ..new.request(key.algorithm())
                };
                create_numbered(server, request).await
            }
            Self::Export(versions) => store_export(server, new, &versions).await,
        }
    }
}

async fn create_numbered(server: &Server, request: CreateKeyRequest) -> Result<Key> {
    const USED: &str = "a deleted key of this name had that number; import under another name";
    let explain = |failure: Failure| match failure.message.contains("`version` must be above") {
        true => failure.hint(USED),
        false => failure,
    };
    create(server, request).await.map_err(explain)
}

async fn find(server: &Server, name: &str) -> Result<Option<Key>> {
    let request = GetKeyRequest { name: name.into() };
    let found = server.admin(async |admin| match admin.get_key(request).await {
        Err(status) if reason_of(&status.clone().into()) == Some(Reason::KeyNotFound) => {
            Ok(tonic::Response::new(None))
        }
        found => found.map(|key| key.map(Some)),
    });
    found.await
}

/// How many of `versions` an earlier import has dealt with. Refuses any other key.
fn already_stored(key: &Key, new: &NewKey, versions: &[(u32, PrivateKey)]) -> Result<usize> {
    const RENAME: &str = "import under another name";
    let refusal = |problem: &str, hint: &str| {
        let problem = format!("the key `{}` exists, and {problem}", key.name);
        Err(Failure::usage(problem).hint(format!("nothing was changed; {hint}")))
    };
    if key.algorithm != versions[0].1.algorithm().name() {
        return refusal(&format!("is for {}", key.algorithm), RENAME);
    }
    let [oldest, newest] =
        [key.versions.first(), key.versions.last()].map(|held| held.map_or(0, |held| held.version));
    let trimmed = versions.partition_point(|(number, _)| *number < oldest);
    let count = versions.partition_point(|(number, _)| *number <= newest);
    // Only a version that both have shows that they are one key.
    if trimmed == count {
        let if_same = match versions.get(count) {
            Some((next, _)) => format!(
                "export version {next} alone, add it with `eccctl keys rotate {} --now --import FILE`, and run this again",
                key.name
            ),
            None => "it is newer than this export".into(),
        };
        let hint = format!("if it is the same key, {if_same}; if not, {RENAME}");
        return refusal("has none of these versions", &hint);
    }
    for (number, given) in &versions[trimmed..count] {
        let problem = match key.versions.iter().find(|held| held.version == *number) {
            Some(held) if held.public_key == given.public_key() => continue,
            Some(_) => format!("its version {number} is another key"),
            None => format!("version {number} cannot go below its {newest}"),
        };
        return refusal(&problem, RENAME);
    }
    if new.exportable && !key.exportable {
        return refusal("cannot become exportable", RENAME);
    }
    if trimmed > 0 {
        note(format_args!(
            "left out the versions below {oldest}, the oldest that the key has here"
        ));
    }
    Ok(count)
}

/// Each version is one change to the store, so a second run goes on where the first has stopped.
async fn store_export(server: &Server, new: NewKey, versions: &[(u32, PrivateKey)]) -> Result<Key> {
    const AGAIN: &str = "run the same command again, which adds the rest; until then an older version may be current";
    let done = match find(server, &new.name).await? {
        Some(key) => already_stored(&key, &new, versions)?,
        None => {
            let (number, key) = &versions[0];
            let request = CreateKeyRequest {
                name: new.name.clone(),
                algorithm: key.algorithm().name().into(),
                exportable: new.exportable,
                private_key: Some(key.secret().into()),
                version: Some(*number),
                ..CreateKeyRequest::default()
            };
            create_numbered(server, request).await?;
            1
        }
    };
    for (number, key) in &versions[done..] {
        let request = RotateKeyRequest {
            name: new.name.clone(),
            activate: Some(true),
            private_key: Some(key.secret().into()),
            version: Some(*number),
            key_file: None,
        };
        let stopped = |failure: Failure| failure.about(format!("version {number}")).hint(AGAIN);
        rotate(server, request).await.map_err(stopped)?;
    }
    // Last, or a key that was left half done could rotate into a number that is still to come.
    let configured = new.settings.apply(server, new.name).await;
    configured.map_err(|failure| failure.about("every version is stored, but not the settings"))
}
