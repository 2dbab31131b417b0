//! What eccctl shows a server: a token, or a login to a role.

use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args};
use eccd_engine::keyfile::text;
use eccd_proto::client::{Login, Options, is_loopback};
use http::Uri;
use zeroize::Zeroizing;

use crate::failure::{Failure, Result};
use crate::files;
use crate::server::Need;

const TOKEN_VARIABLE: &str = "ECCCTL_TOKEN";

#[derive(Args)]
pub struct CredentialArgs {
    /// A file that holds the token [default: $ECCCTL_TOKEN, or on loopback the local admin.token]
    #[arg(
        long,
        global = true,
        env = "ECCCTL_TOKEN_FILE",
        hide_env_values = true,
        value_name = "FILE"
    )]
    token_file: Option<PathBuf>,

    /// In place of a token, log in to this role by --jwt-file or --tls-cert, and again in time
    #[arg(long, global = true, env = "ECCCTL_ROLE", value_name = "NAME")]
    role: Option<String>,

    /// A file that holds the JSON Web Token for --role. It is read anew at each login
    #[arg(long, global = true, env = "ECCCTL_JWT_FILE", hide_env_values = true, value_name = "FILE", value_parser = OsStringValueParser::new().map(PathBuf::from))]
    jwt_file: Option<PathBuf>,
}

/// With where it came from, for messages.
pub enum Credential {
    Token(Zeroizing<String>, String),
    Login(Login, String),
}

impl Credential {
    fn read_token(path: &Path) -> Result<Self> {
        // What names no file may be the token itself.
        let name = match files::is_dash(path) || path.exists() {
            true => files::name_of(path),
            false => "the file of --token-file or ECCCTL_TOKEN_FILE".into(),
        };
        Self::parse_token(&files::read_small_as(path, name.clone())?, name)
    }

    fn parse_token(file: &[u8], source: String) -> Result<Self> {
        let secret = text::token(file).ok_or_else(|| {
            Failure::usage(format!("{source} must hold one token and nothing else"))
                .hint("`eccctl tokens create --out FILE` writes such a file")
        })?;
        Ok(Self::Token(secret, source))
    }

    pub fn add_to(&self, options: Options) -> Options {
        match self {
            Self::Token(secret, _) => options.token(secret),
            Self::Login(login, _) => options.login(login.clone()),
        }
    }

    /// The next step when the server does not know its token.
    pub fn hint(&self) -> String {
        match self {
            Self::Token(_, source) => format!(
                "the token came from {source}; pass a token of this server with --token-file"
            ),
            Self::Login(_, role) => format!("the role `{role}` may have just changed; try again"),
        }
    }
}

impl CredentialArgs {
    /// Lets an option for a token beat the variable for a role, and the other way round.
    pub fn prefer_options(&mut self, matches: &ArgMatches) -> Result<()> {
        let is_typed = |id| matches.value_source(id) == Some(ValueSource::CommandLine);
        self.role = self.role.take().filter(|role| !role.is_empty());
        self.jwt_file.take_if(|path| path.as_os_str().is_empty());
        match (
            is_typed("token_file"),
            is_typed("role") || is_typed("jwt_file"),
        ) {
            (true, true) => {
                return Err(Failure::usage(
                    "--token-file cannot go with --role or --jwt-file",
                ));
            }
            (true, false) => self.role = None,
            (false, true) if self.role.is_none() => return Err(no_role()),
            _ => {}
        }
        Ok(())
    }

    pub fn login(&self, has_certificate: bool) -> Result<Login> {
        let role = self.role.as_ref().ok_or_else(no_role)?;
        match self.jwt_file.clone() {
            // A pipe can be read only once.
            Some(path) if files::is_dash(&path) || !path.is_file() => {
                let jwt = read_jwt(&path)?;
                Ok(Login::by_jwt(role, move || Ok(jwt.clone())))
            }
            Some(path) => Ok(Login::by_jwt(role, move || {
                read_jwt(&path).map_err(|failure| failure.message)
            })),
            None if has_certificate => Ok(Login::by_certificate(role)),
            None => Err(
                Failure::usage(format!("there is nothing to log in to `{role}` with"))
                    .hint("pass --jwt-file, or --tls-cert and --tls-key"),
            ),
        }
    }

    /// What to present, in order, until the server accepts one.
    pub fn candidates(
        &self,
        url: &Uri,
        need: Need,
        has_certificate: bool,
    ) -> Result<Vec<Option<Credential>>> {
        if let Some(role) = self.role.clone() {
            return Ok(vec![Some(Credential::Login(
                self.login(has_certificate)?,
                role,
            ))]);
        }
        if let Some(path) = &self.token_file {
            return Ok(vec![Some(Credential::read_token(path)?)]);
        }
        if let Some(text) = std::env::var_os(TOKEN_VARIABLE).filter(|text| !text.is_empty()) {
            let token = Credential::parse_token(text.as_encoded_bytes(), TOKEN_VARIABLE.into())?;
            return Ok(vec![Some(token)]);
        }
        let path = admin_token_path().filter(|_| is_loopback(url));
        let admin = path.and_then(|path| Credential::read_token(&path).ok());
        Ok(match (admin, need) {
            (None, _) => vec![None],
            (admin, Need::Unlikely) => vec![None, admin],
            (admin, Need::Possible) => vec![admin, None],
            (admin, Need::Certain) => vec![admin],
        })
    }
}

fn no_role() -> Failure {
    Failure::usage("a login needs a role").hint("pass --role NAME, or set ECCCTL_ROLE")
}

/// The path is never shown, in case a JWT was given for it.
fn read_jwt(path: &Path) -> Result<Zeroizing<String>> {
    const NAME: &str = "the file of --jwt-file or ECCCTL_JWT_FILE";
    let jwt = text::token(&files::read_small_as(path, NAME.into())?);
    jwt.filter(|jwt| Login::is_jwt(jwt)).ok_or_else(|| {
        Failure::usage(format!(
            "{NAME} must hold one JSON Web Token and nothing else"
        ))
    })
}

/// Where an eccd started with this environment keeps its admin token.
fn admin_token_path() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let data_dir = variable("ECCD_DATA_DIR").or_else(eccd_engine::process::default_data_dir);
    variable("ECCD_ADMIN_TOKEN_FILE").or_else(|| Some(data_dir?.join("admin.token")))
}
