//! `roles`: which workloads may log in, and what their tokens may do.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser as NonEmpty;
use clap::{ArgGroup, Args, Subcommand};
use eccd_engine::keyfile::{is_secret_jwk, text};
use eccd_proto::v1::{
    CreateRoleRequest, DeleteRoleRequest, ListRolesRequest, ListRolesResponse, Role,
};
use serde_json::Value;

use super::shared::pages::all_pages;
use super::shared::scope::{self, ScopeArgs, cell};
use crate::args::Globals;
use crate::failure::{Failure, Result, note};
use crate::output::{print, print_json};
use crate::server::{Need, Server};
use crate::{files, table};

#[derive(Subcommand)]
pub enum Roles {
    /// Make a role, or replace your own of that name. A change in whom it admits ends its tokens
    Create(Box<Create>),
    /// List the roles
    List,
    /// Delete a role, which ends its tokens
    Delete {
        /// The role's name
        name: String,
    },
}

#[derive(Args)]
#[command(group(ArgGroup::new("admits").required(true).args(["issuer", "certificate_san"])))]
#[command(
    after_help = "Without --jwks or --jwks-url, the server finds the keys by OIDC discovery at the issuer."
)]
pub struct Create {
    /// The role's name
    name: String,

    #[command(flatten)]
    scope: ScopeArgs,

    /// How long a login lasts, up to a day [default: 15m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    ttl: Option<Duration>,

    /// Admit JSON Web Tokens with exactly this `iss`
    #[arg(long, value_name = "URL", requires_all = ["audience", "subject"], value_parser = NonEmpty::new())]
    issuer: Option<String>,

    /// Their `aud` must include this
    #[arg(long, value_name = "TEXT", value_parser = NonEmpty::new())]
    audience: Option<String>,

    /// Their `sub` must match this, such as 'system:serviceaccount:billing:*'
    #[arg(long, value_name = "PATTERN", value_parser = NonEmpty::new())]
    subject: Option<String>,

    /// A further claim that must match; may be repeated. A name that begins with / is a JSON Pointer
    #[arg(long, value_name = "NAME=PATTERN", value_parser = claim)]
    claim: Vec<(String, String)>,

    /// The issuer's public keys, as a JWK Set. The server then fetches nothing
    #[arg(long, alias = "jwks-file", value_name = "FILE", conflicts_with_all = ["jwks_url", "issuer_ca"])]
    jwks: Option<PathBuf>,

    /// Where the server fetches the issuer's keys
    #[arg(long, value_name = "URL", value_parser = NonEmpty::new())]
    jwks_url: Option<String>,

    /// The authorities that the server trusts when it fetches, in PEM, instead of the system's
    #[arg(long, value_name = "FILE")]
    issuer_ca: Option<PathBuf>,

    /// Instead, admit client certificates with a DNS name or a URI that matches this
    #[arg(long, value_name = "PATTERN", value_parser = NonEmpty::new(),
        conflicts_with_all = ["audience", "subject", "claim", "jwks", "jwks_url", "issuer_ca"])]
    certificate_san: Option<String>,
}

fn claim(given: &str) -> Result<(String, String), &'static str> {
    let parts = given.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, pattern) = parts.ok_or("write it as NAME=PATTERN, such as ref=refs/heads/main")?;
    Ok((name.into(), pattern.into()))
}

impl Roles {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let server = Server::connect(globals, Need::Certain).await?;
        match self {
            Self::Create(command) => {
                let request = command.request()?;
                let role = server
                    .admin(async |admin| admin.create_role(request).await)
                    .await?;
                match globals.json {
                    true => print_json(&role),
                    false => print_table([role]),
                }
            }
            Self::List => list(globals, &server).await,
            Self::Delete { name } => {
                let request = DeleteRoleRequest { name: name.clone() };
                let answer = server
                    .admin(async |admin| admin.delete_role(request).await)
                    .await?;
                note(format_args!("deleted the role `{name}`"));
                match globals.json {
                    true => print_json(&answer),
                    false => Ok(()),
                }
            }
        }
    }
}

impl Create {
    fn request(self) -> Result<CreateRoleRequest> {
        let mut claims = BTreeMap::new();
        for (name, pattern) in self.claim {
            if claims.insert(name.clone(), pattern).is_some() {
                return Err(Failure::usage(format!("--claim names `{name}` twice"))
                    .hint("a claim has one pattern; make a role for each"));
            }
        }
        let [keys, jobs, manage] = self.scope.patterns();
        Ok(CreateRoleRequest {
            name: self.name,
            keys,
            jobs,
            manage,
            rate: self.scope.rate,
            ttl: scope::ttl(self.ttl)?,
            issuer: self.issuer.unwrap_or_default(),
            audience: self.audience.unwrap_or_default(),
            subject: self.subject.unwrap_or_default(),
            claims,
            jwks: self.jwks.as_deref().map_or(Ok(String::new()), read_jwks)?,
            jwks_url: self.jwks_url.unwrap_or_default(),
            issuer_ca: self
                .issuer_ca
                .as_deref()
                .map_or(Ok(String::new()), read_authorities)?,
            certificate_san: self.certificate_san.unwrap_or_default(),
        })
    }
}

fn holds_a_secret(path: &Path) -> Failure {
    let name = files::name_of(path);
    Failure::usage(format!(
        "{name} holds a private or symmetric key, and was not sent"
    ))
    .hint("give only what is public")
}

/// In one spelling, since any change in a role's set ends its tokens.
fn read_jwks(path: &Path) -> Result<String> {
    let file = text::decode(&files::read_small(path)?);
    let set = serde_json::from_str::<Value>(file.trim_end_matches('\u{1a}'));
    let problem = match &set {
        Err(error) => format!("its JSON is broken at line {}", error.line()),
        Ok(set) => match set["keys"].as_array() {
            Some(keys) if keys.iter().any(is_secret_jwk) => return Err(holds_a_secret(path)),
            Some(keys) => return Ok(serde_json::json!({"keys": keys}).to_string()),
            None => "it has no list of `keys`".into(),
        },
    };
    let name = files::name_of(path);
    Err(
        Failure::usage(format!("{name} is not a JWK Set: {problem}")).hint(
            "save what the issuer's `jwks_uri` gives, or `kubectl get --raw /openid/v1/jwks`",
        ),
    )
}

fn read_authorities(path: &Path) -> Result<String> {
    let pem = files::read_pem(path, "CERTIFICATE")?;
    match pem.contains("PRIVATE KEY") {
        true => Err(holds_a_secret(path)),
        false => Ok(pem.to_string()),
    }
}

async fn list(globals: &Globals, server: &Server) -> Result<()> {
    let roles = all_pages(async |page_token| {
        let request = ListRolesRequest {
            page_token,
            page_size: None,
        };
        let page = server.admin(async |admin| admin.list_roles(request).await);
        page.await.map(|page| (page.roles, page.next_page_token))
    });
    let roles = roles.await?;
    match globals.json {
        true => print_json(&ListRolesResponse {
            roles,
            ..Default::default()
        }),
        false => print_table(roles),
    }
}

fn print_table(roles: impl IntoIterator<Item = Role>) -> Result<()> {
    let rows = roles.into_iter().map(|role| {
        let named = [
            ("san", role.certificate_san),
            ("iss", role.issuer),
            ("aud", role.audience),
            ("sub", role.subject),
        ];
        let named = (named.into_iter()).filter_map(|(name, text)| Some((name.into(), text?)));
        let admits = named.chain(role.claims);
        let ttl = role.ttl.and_then(|ttl| Duration::try_from(ttl).ok());
        [
            role.name,
            cell(role.keys),
            cell(role.jobs),
            cell(role.manage),
            cell(role.rate),
            cell(ttl.map(humantime::format_duration)),
            table::time(role.expires_at),
            cell(role.made_by),
            cell(admits.map(|(name, pattern)| format!("{name}={pattern}"))),
        ]
    });
    let titles = [
        "NAME", "KEYS", "JOBS", "MANAGE", "RATE", "TTL", "EXPIRES", "MADE BY", "ADMITS",
    ];
    print(table::titled(titles, rows, &[]))
}
