//! `keys`: the keys that the server stores.

mod import;
mod show;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, Subcommand};
use eccd_engine::algorithm::Algorithm;
use eccd_engine::settings::parse_time;
use eccd_proto::v1::{
    ConfigureKeyRequest, CreateKeyRequest, GetJwksRequest, GetKeyRequest, Key, KeyVersionRequest,
    RotateKeyRequest,
};

use self::import::ImportArgs;
use self::show::{describe, list};
use super::key_files::{KeyOutArgs, save_key};
use super::shared::generation::await_generation;
use crate::args::{Globals, algorithms};
use crate::failure::{Failure, Result, note};
use crate::output::{print, print_json};
use crate::server::{Need, Server};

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
    /// Send the private key in a file to the server, or every version in Vault's export
    Import {
        #[command(flatten)]
        new: NewKey,

        /// The private key file, or the JSON of Vault's export
        file: PathBuf,

        /// What the key is for, where its file does not say
        #[arg(long, short, ignore_case = true, value_parser = algorithms())]
        algorithm: Option<Algorithm>,

        #[command(flatten)]
        how: ImportArgs,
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
    #[command(mut_arg("version", |version| version.requires("import")))]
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
        how: ImportArgs,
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

impl NewKey {
    fn request(self, algorithm: Algorithm) -> CreateKeyRequest {
        CreateKeyRequest {
            name: self.name,
            algorithm: algorithm.name().into(),
            exportable: self.exportable,
            published: self.settings.published.unwrap_or_default(),
            protected: self.settings.protected.unwrap_or_default(),
            rotation_period: self.settings.rotation_period,
            ..CreateKeyRequest::default()
        }
    }
}

impl Settings {
    async fn apply(self, server: &Server, name: String) -> Result<Key> {
        let request = ConfigureKeyRequest {
            name,
            published: self.published,
            protected: self.protected,
            rotation_period: self.rotation_period,
        };
        server
            .admin(async |admin| admin.configure_key(request).await)
            .await
    }
}

fn period(text: &str) -> Result<eccd_proto::Duration, String> {
    let period = parse_time(text).ok_or("give a time with its unit, such as 30d")?;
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
            Self::Create { new, algorithm } => create(&server, new.request(algorithm)).await?,
            Self::Import {
                new,
                file,
                algorithm,
                how,
            } => {
                how.read(globals, &file, algorithm)?
                    .store(&server, new)
                    .await?
            }
            Self::Show { name } => server.key(&name).await?,
            Self::Config { name, settings } => settings.apply(&server, name).await?,
            Self::Rotate {
                name,
                stage,
                now,
                import,
                how,
            } => {
                let mut request = RotateKeyRequest {
                    name,
                    activate: (stage || now).then_some(now),
                    ..RotateKeyRequest::default()
                };
                if let Some(file) = import {
                    let (version, key) =
                        how.read_one(globals, &server, &request.name, &file).await?;
                    (request.version, request.private_key) = (version, Some(key.secret().into()));
                }
                rotate(&server, request).await?
            }
            Self::Activate(version) => {
                server
                    .admin(async |admin| admin.activate_key(version.request()).await)
                    .await?
            }
            Self::Retire(version) => retire(&server, version).await?,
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

async fn create(server: &Server, request: CreateKeyRequest) -> Result<Key> {
    server
        .admin(async |admin| admin.create_key(request).await)
        .await
}

async fn rotate(server: &Server, request: RotateKeyRequest) -> Result<Key> {
    server
        .admin(async |admin| admin.rotate_key(request).await)
        .await
}

async fn retire(server: &Server, version: Version) -> Result<Key> {
    let number = version.version;
    let key = server
        .admin(async |admin| admin.retire_key(version.request()).await)
        .await?;
    if number == Some(key.current_version) {
        note(format_args!(
            "that was the current version, so `{}` is disabled until `keys restore`, `activate` or `rotate`",
            key.name
        ));
    }
    Ok(key)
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
