//! The two state machines of c2sp.org/age-plugin. In each, age first says all that it has, and
//! then the plugin gives its results or an error.

use std::collections::BTreeMap;
use std::io::{self, StdinLock};
use std::path::Path;

use clap::{Args, ValueEnum};
use eccd_engine::error::Reason;
use eccd_engine::keyfile::Secret;
use eccd_proto::v1::Key;

use super::names;
use super::stanza::{self, Stanza, malformed};
use super::x25519::{Wrapped, check_algorithm};
use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::key_args::JobKey;
use crate::runner::Runner;
use crate::server::Need;

/// In one file. Each costs a job for each version, and whoever made the file chose their number.
const MAX_RECIPIENTS: usize = 1024;

type Client = stanza::Client<StdinLock<'static>>;

#[derive(Clone, Copy, ValueEnum)]
enum Machine {
    IdentityV1,
    RecipientV1,
}

#[derive(Args)]
pub struct Plugin {
    /// What age asks for. `eccctl age identity --key NAME` prints a file for `age -i`
    #[arg(long, value_name = "STATE_MACHINE")]
    age_plugin: Machine,
}

/// A failure, and what it is laid to in the words of the `error` command.
struct Blamed(String, Failure);

impl From<Failure> for Blamed {
    fn from(failure: Failure) -> Self {
        Self("internal".into(), failure)
    }
}

fn on_identity(index: usize) -> impl Fn(Failure) -> Blamed {
    move |failure| Blamed(format!("identity {index}"), failure)
}

fn on_stanza(file: usize, index: usize) -> impl Fn(Failure) -> Blamed {
    move |failure| Blamed(format!("stanza {file} {index}"), failure)
}

impl Plugin {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let mut client = Client::new(io::stdin().lock());
        let asked = Asked::read(&mut client)?;
        let outcome = match self.age_plugin {
            Machine::IdentityV1 => asked.unwrap_keys(globals, &mut client).await,
            Machine::RecipientV1 => asked.wrap_keys(globals, &mut client).await,
        };
        if let Err(Blamed(culprit, failure)) = outcome {
            let message = failure.in_one_line();
            // After an error age tries no further identity, and one of those may need no server.
            let command = match self.age_plugin {
                Machine::IdentityV1 if failure.is_outage => "msg".into(),
                _ => format!("error {culprit}"),
            };
            client.tell(&command, message.as_bytes())?;
        }
        stanza::write("done", &[])
    }
}

#[derive(Default)]
struct Asked {
    identities: Vec<String>,
    has_recipient: bool,
    file_keys: Vec<Secret>,
    /// The stanzas of each file's header, by the file's index.
    headers: BTreeMap<usize, Vec<Stanza>>,
}

impl Asked {
    fn read(client: &mut Client) -> Result<Self> {
        let mut asked = Self::default();
        loop {
            let Stanza { words, body } = client.read()?;
            match (words[0].as_str(), &words[1..]) {
                ("done", _) => return Ok(asked),
                ("add-identity", identity) => asked.identities.push(identity.join(" ")),
                ("add-recipient", _) => asked.has_recipient = true,
                ("wrap-file-key", _) => asked.file_keys.push(body),
                ("recipient-stanza", words) => {
                    let file = words.first().and_then(|index| index.parse().ok());
                    let file = file.ok_or_else(|| malformed("a stanza of no file"))?;
                    let words = words[1..].to_vec();
                    if words.is_empty() {
                        return Err(malformed("a stanza of no type"));
                    }
                    let header = asked.headers.entry(file).or_default();
                    header.push(Stanza { words, body });
                }
                _ => {}
            }
        }
    }

    fn key_names(&self) -> Result<Vec<String>, Blamed> {
        let identities = self.identities.iter().enumerate();
        identities
            .map(|(index, identity)| names::key_name(identity).map_err(on_identity(index)))
            .collect()
    }

    /// For `age -e -i`, which encrypts to an identity: that is to its key's current version.
    async fn wrap_keys(&self, globals: &Globals, client: &mut Client) -> Result<(), Blamed> {
        if self.has_recipient {
            let failure = Failure::usage("this plugin has no recipients of its own")
                .hint("`eccctl age recipient --key NAME` prints a plain one");
            return Err(Blamed("recipient 0".into(), failure));
        }
        let (_, keys) = fetch(globals, &self.key_names()?).await?;
        let (local, mut stanzas) = (Runner::local(globals)?, Vec::new());
        for (index, key) in keys.into_iter().enumerate() {
            let key = JobKey::Stored { key, version: None };
            let recipient = key.public_key().map_err(on_identity(index))?;
            for (file, file_key) in self.file_keys.iter().enumerate() {
                stanzas.push((file, Wrapped::new(&local, recipient, file_key).await?));
            }
        }
        for (file, wrapped) in stanzas {
            let words = format!("recipient-stanza {file} {}", wrapped.words());
            client.tell(&words, &wrapped.body)?;
        }
        Ok(())
    }

    async fn unwrap_keys(&self, globals: &Globals, client: &mut Client) -> Result<(), Blamed> {
        let names = self.key_names()?;
        let mut files = Vec::new();
        for (&file, header) in &self.headers {
            let stanzas = x25519_stanzas(file, header)?;
            if !stanzas.is_empty() {
                files.push((file, stanzas));
            }
        }
        // age may have another identity for these, and must not then depend on the server.
        if files.is_empty() {
            return Ok(());
        }
        let (runner, keys) = fetch(globals, &names).await?;
        for (file, stanzas) in files {
            match file_key(&runner, &keys, file, &stanzas).await? {
                Some(file_key) => client.tell(&format!("file-key {file}"), &file_key)?,
                None => mention_retired(&keys, client)?,
            }
        }
        Ok(())
    }
}

/// Each with its place in the header.
fn x25519_stanzas(file: usize, header: &[Stanza]) -> Result<Vec<(usize, Wrapped)>, Blamed> {
    let mut stanzas = Vec::new();
    for (index, stanza) in header.iter().enumerate() {
        let wrapped = Wrapped::parse(stanza).transpose();
        if let Some(wrapped) = wrapped.map_err(on_stanza(file, index))? {
            stanzas.push((index, wrapped));
        }
    }
    if stanzas.len() > MAX_RECIPIENTS {
        let problem = format!("the file has more than {MAX_RECIPIENTS} X25519 recipients");
        return Err(Failure::usage(problem).into());
    }
    Ok(stanzas)
}

async fn file_key(
    runner: &Runner,
    keys: &[Key],
    file: usize,
    stanzas: &[(usize, Wrapped)],
) -> Result<Option<Secret>, Blamed> {
    for (place, wrapped) in stanzas {
        for (index, key) in keys.iter().enumerate() {
            match wrapped.open(runner, key).await {
                Ok(None) => {}
                Ok(file_key) => return Ok(file_key),
                Err(failure) if failure.reason == Some(Reason::LowOrderPoint) => {
                    let failure = Failure::usage("the file has an X25519 share of low order");
                    return Err(on_stanza(file, *place)(failure));
                }
                Err(failure) => return Err(on_identity(index)(failure)),
            }
        }
    }
    Ok(None)
}

/// age would say only that no identity matched.
fn mention_retired(keys: &[Key], client: &mut Client) -> Result<()> {
    for Key { name, versions, .. } in keys {
        if versions.iter().any(|version| version.state == "retired") {
            let message = format!("the retired versions of `{name}` were not tried");
            client.tell("msg", message.as_bytes())?;
        }
    }
    Ok(())
}

async fn fetch(globals: &Globals, names: &[String]) -> Result<(Runner, Vec<Key>), Blamed> {
    check_paths()?;
    let runner = Runner::remote(globals, Need::Certain).await?;
    let mut keys = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let key = runner.stored_key(name).await;
        let key = key.map_err(on_identity(index))?;
        check_algorithm(name, &key.algorithm).map_err(on_identity(index))?;
        keys.push(key);
    }
    Ok((runner, keys))
}

/// age does not start a plugin in the user's directory, so a relative path would find another file.
fn check_paths() -> Result<()> {
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        let is_path = match name.strip_prefix("ECCCTL_") {
            Some(rest) => rest.ends_with("_FILE") || rest.starts_with("TLS_"),
            None => name == "ECCD_DATA_DIR" || name == "ECCD_ADMIN_TOKEN_FILE",
        };
        if is_path && !value.is_empty() && Path::new(&value).is_relative() {
            return Err(Failure::usage(format!("{name} must be an absolute path"))
                .hint("age runs its plugins in another directory"));
        }
    }
    Ok(())
}
