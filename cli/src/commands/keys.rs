//! `keys`: the keys that the server stores.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Subcommand};
use eccd_engine::algorithm::Algorithm;
use eccd_proto::v1::{
    ConfigureKeyRequest, CreateKeyRequest, GetJwksRequest, GetKeyRequest, Key, KeyVersionRequest,
    ListKeysRequest, ListKeysResponse, RotateKeyRequest,
};

use super::generation::await_generation;
use super::key_files::{KeyOutArgs, save_key};
use crate::args::{Globals, algorithms};
use crate::failure::{Failure, Result, note};
use crate::key_args::{JobKey, PassphraseArgs};
use crate::output::{hex, print, print_json};
use crate::server::{Need, Server};
use crate::table;

#[derive(Subcommand)]
pub enum Keys {
    /// Generate a key on the server
    Create {
        #[command(flatten)]
        new: NewKey,

        /// What the key is for
        #[arg(long, short, default_value = "ed25519", ignore_case = true, value_parser = algorithms())]
        algorithm: Algorithm,
    },
    /// Send the private key in a file to the server, to be stored
    Import {
        #[command(flatten)]
        new: NewKey,

        /// The private key file
        file: PathBuf,

        /// What the key is for, where its file does not say
        #[arg(long, short, ignore_case = true, value_parser = algorithms())]
        algorithm: Option<Algorithm>,

        #[command(flatten)]
        passphrase: PassphraseArgs,
    },
    /// List the keys in the token's scope
    List,
    /// Show a key's versions and their public keys
    #[command(alias = "get")]
    Show {
        /// The key's name
        name: String,
    },
    /// Change whether a key is published or protected, and how often it rotates
    #[command(alias = "configure")]
    Config {
        /// The key's name
        name: String,

        #[command(flatten)]
        settings: Settings,
    },
    /// Add a version and make it the current one; a published key's waits until caches have it
    Rotate {
        /// The key's name
        name: String,

        /// Only stage the version, for `keys activate` to follow
        #[arg(long, alias = "staged")]
        stage: bool,

        /// Make it current at once, though verifiers of a published key may not have it yet
        #[arg(long, conflicts_with = "stage")]
        now: bool,

        /// Send the private key in this file instead of generating one
        #[arg(long, value_name = "FILE")]
        import: Option<PathBuf>,

        #[command(flatten)]
        passphrase: PassphraseArgs,
    },
    /// Make a version the current one
    #[command(mut_arg("version", |version| version.required(true)))]
    Activate(Version),
    /// Take a version out of service. Retiring the current one disables the key
    #[command(mut_arg("version", |version| version.required(true)))]
    Retire(Version),
    /// Undo a retirement
    #[command(mut_arg("version", |version| version.required(true)))]
    Restore(Version),
    /// Save the private key, by default the current version's, if it was made exportable
    Export {
        #[command(flatten)]
        version: Version,

        #[command(flatten)]
        out: KeyOutArgs,
    },
    /// Destroy a key, or one version of it, for good
    Delete {
        #[command(flatten)]
        version: Version,

        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Print public signing keys as a JWK Set
    Jwks {
        /// One key [default: all in the token's scope]
        name: Option<String>,
    },
}

#[derive(Args)]
pub struct NewKey {
    /// The key's name
    name: String,

    /// Allow `keys export`. This cannot be changed later
    #[arg(long)]
    exportable: bool,

    #[command(flatten)]
    settings: Settings,
}

#[derive(Args)]
pub struct Settings {
    /// Serve its JWK Set to anyone, with no token
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    published: Option<bool>,

    /// Refuse to delete it or a version of it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    protected: Option<bool>,

    /// Rotate it this often, such as 30d; 0 is never
    #[arg(long, value_name = "TIME", value_parser = period)]
    rotation_period: Option<eccd_proto::Duration>,
}

fn period(text: &str) -> Result<eccd_proto::Duration, String> {
    let period = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    period.try_into().map_err(|_| "it is too long".into())
}

#[derive(Args)]
pub struct Version {
    /// The key's name
    name: String,

    /// The version's number
    #[arg(long, alias = "key-version", value_name = "N")]
    version: Option<u32>,
}

impl Version {
    fn request(self) -> KeyVersionRequest {
        let Self { name, version } = self;
        KeyVersionRequest { name, version }
    }
}

impl Keys {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let server = Server::connect(globals, Need::Certain).await?;
        let generates = matches!(self, Self::Create { .. } | Self::Rotate { .. });
        let key = match self {
            Self::Create { new, algorithm } => create(&server, new, algorithm, None).await?,
            Self::Import {
                new,
                file,
                algorithm,
                passphrase,
            } => {
                let key = passphrase.load(globals, &file, algorithm, None)?;
                create(&server, new, key.algorithm(), Some(key.secret().to_vec())).await?
            }
            Self::Show { name } => server.key(&name).await?,
            Self::Config { name, settings } => {
                let request = ConfigureKeyRequest {
                    name,
                    published: settings.published,
                    protected: settings.protected,
                    rotation_period: settings.rotation_period,
                };
                server
                    .admin(async |admin| admin.configure_key(request).await)
                    .await?
            }
            Self::Rotate {
                name,
                stage,
                now,
                import,
                passphrase,
            } => {
                let private_key = match import {
                    Some(file) => {
                        Some(read_version(globals, &server, &name, &file, &passphrase).await?)
                    }
                    None => None,
                };
                let request = RotateKeyRequest {
                    name,
                    activate: (stage || now).then_some(now),
                    private_key,
                    key_file: None,
                    version: None,
                };
                server
                    .admin(async |admin| admin.rotate_key(request).await)
                    .await?
            }
            Self::Activate(version) => {
                server
                    .admin(async |admin| admin.activate_key(version.request()).await)
                    .await?
            }
            Self::Retire(version) => {
                server
                    .admin(async |admin| admin.retire_key(version.request()).await)
                    .await?
            }
            Self::Restore(version) => {
                server
                    .admin(async |admin| admin.restore_key(version.request()).await)
                    .await?
            }
            Self::List => return list(globals, &server).await,
            Self::Export { version, out } => return export(globals, &server, version, &out).await,
            Self::Delete { version, yes } => return delete(globals, &server, version, yes).await,
            Self::Jwks { name } => return jwks(&server, name).await,
        };
        let key = match generates {
            true => await_generation(&server, key).await?,
            false => key,
        };
        if globals.json {
            print_json(&key)
        } else {
            print(describe(key))
        }
    }
}

async fn create(
    server: &Server,
    new: NewKey,
    algorithm: Algorithm,
    private_key: Option<Vec<u8>>,
) -> Result<Key> {
    let request = CreateKeyRequest {
        name: new.name,
        algorithm: algorithm.name().into(),
        exportable: new.exportable,
        published: new.settings.published.unwrap_or_default(),
        protected: new.settings.protected.unwrap_or_default(),
        rotation_period: new.settings.rotation_period,
        private_key,
        key_file: None,
        version: None,
    };
    server
        .admin(async |admin| admin.create_key(request).await)
        .await
}

/// The private key in `file`, which must suit the stored key `name`.
async fn read_version(
    globals: &Globals,
    server: &Server,
    name: &str,
    file: &Path,
    passphrase: &PassphraseArgs,
) -> Result<Vec<u8>> {
    let stored = JobKey::Stored {
        key: server.key(name).await?,
        version: None,
    };
    let key = passphrase.load(globals, file, Some(stored.algorithm()?), None)?;
    Ok(key.secret().to_vec())
}

async fn list(globals: &Globals, server: &Server) -> Result<()> {
    let mut all = ListKeysResponse::default();
    loop {
        let request = ListKeysRequest {
            page_token: all.next_page_token,
            ..Default::default()
        };
        let page = server
            .admin(async |admin| admin.list_keys(request).await)
            .await?;
        all.keys.extend(page.keys);
        all.next_page_token = page.next_page_token;
        if all.next_page_token.is_empty() {
            break;
        }
    }
    if globals.json {
        return print_json(&all);
    }
    let rows = all.keys.into_iter().map(|key| {
        let exportable = if key.exportable { "yes" } else { "no" };
        [
            key.name,
            key.algorithm,
            key.current_version.to_string(),
            key.versions.len().to_string(),
            exportable.into(),
        ]
    });
    print(table::titled(
        ["NAME", "ALGORITHM", "CURRENT", "VERSIONS", "EXPORTABLE"],
        rows,
        &[2, 3],
    ))
}

async fn export(
    globals: &Globals,
    server: &Server,
    version: Version,
    out: &KeyOutArgs,
) -> Result<()> {
    let file = out.prepare()?;
    let key = server
        .admin(async |admin| admin.export_key(version.request()).await)
        .await?;
    save_key(
        globals,
        file,
        &key.algorithm,
        key.private_key,
        &key.public_key,
    )
}

async fn delete(globals: &Globals, server: &Server, version: Version, yes: bool) -> Result<()> {
    let what = match version.version {
        Some(number) => format!("version {number} of the key `{}`", version.name),
        None => format!("the key `{}`", version.name),
    };
    if !yes && !confirms(&what, &version.name) {
        return Err(
            Failure::usage(format!("{what} was not deleted: that cannot be undone"))
                .hint("pass --yes to delete it, or use `keys retire`, which can be undone"),
        );
    }
    let answer = server
        .admin(async |admin| admin.delete_key(version.request()).await)
        .await?;
    note(format_args!("deleted {what}"));
    if globals.json {
        print_json(&answer)
    } else {
        Ok(())
    }
}

fn confirms(what: &str, name: &str) -> bool {
    if !io::stdin().is_terminal() {
        return false;
    }
    note(format_args!(
        "This destroys {what} for good. Type the key's name to go on:"
    ));
    let mut typed = String::new();
    io::stdin().read_line(&mut typed).is_ok() && typed.trim() == name
}

async fn jwks(server: &Server, name: Option<String>) -> Result<()> {
    let set = server.admin(async |admin| match name {
        Some(name) => admin.get_key_jwks(GetKeyRequest { name }).await,
        None => admin.get_jwks(GetJwksRequest {}).await,
    });
    print_json(&set.await?)
}

fn describe(key: Key) -> String {
    let exportable = if key.exportable {
        "exportable"
    } else {
        "not exportable"
    };
    let period = key
        .rotation_period
        .and_then(|period| Duration::try_from(period).ok());
    let settings = [
        key.published.then(|| ", published".into()),
        key.protected.then(|| ", protected".into()),
        period.map(|period| format!(", rotates every {}", humantime::format_duration(period))),
    ];
    let settings: String = settings.into_iter().flatten().collect();
    let waiting = key
        .versions
        .iter()
        .filter(|version| version.activates_at.is_some());
    let waiting = waiting.map(|version| {
        let time = table::time(version.activates_at);
        format!("version {}: becomes current at {time}\n", version.version)
    });
    let waiting: String = waiting.collect();
    let stateful = key.versions.iter().filter_map(|version| {
        let state = match (version.generated_percent?, version.signatures_left?) {
            _ if version.closed() => "closed; it only verifies".into(),
            (100, 0) => "exhausted".into(),
            (100, left) => format!("signatures left: {left}"),
            (percent, _) => format!("{percent}% generated"),
        };
        Some(format!("version {}: {state}\n", version.version))
    });
    let stateful: String = stateful.collect();
    let rows = key.versions.into_iter().map(|version| {
        [
            version.version.to_string(),
            version.state,
            table::time(version.created_at),
            hex(&version.public_key),
        ]
    });
    let versions = table::titled(["VERSION", "STATE", "CREATED", "PUBLIC KEY"], rows, &[0]);
    format!(
        "{}: {}, {exportable}{settings}\n{versions}{waiting}{stateful}",
        key.name, key.algorithm
    )
}
