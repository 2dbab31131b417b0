//! Reaching a server: its address, TLS and the choice of a token.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;
use eccd_engine::error::Reason;
use eccd_proto::client::{
    Client, Code, Error as JobError, Options, TLS_KEY_TYPES, Transport, is_loopback,
};
use eccd_proto::v1::admin_client::AdminClient;
use eccd_proto::v1::{GetKeyRequest, InfoResponse, Key};
use http::Uri;
use zeroize::Zeroizing;

use crate::args::Globals;
use crate::failure::{Exit, Failure, Result, reason_of};
use crate::files;

const DEFAULT_SERVER: &str = "127.0.0.1:7748";
const SERVER_VARIABLE: &str = "ECCCTL_SERVER";
const TOKEN_VARIABLE: &str = "ECCCTL_TOKEN";

#[derive(Args)]
pub struct ServerArgs {
    /// The server, which then also gets the jobs that could run here [default: $ECCCTL_SERVER, or http://127.0.0.1:7748]
    #[arg(long, global = true, value_name = "URL")]
    server: Option<String>,

    /// Use http:// off loopback, as behind a mesh that encrypts the traffic
    #[arg(long, global = true, env = "ECCCTL_ALLOW_PLAINTEXT", value_parser = BoolishValueParser::new())]
    allow_plaintext: bool,

    /// A file that holds the token [default: $ECCCTL_TOKEN, or on loopback the local admin.token]
    #[arg(long, global = true, env = "ECCCTL_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,

    /// Trust these certificate authorities, in PEM, instead of the system's
    #[arg(long, global = true, env = "ECCCTL_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,

    /// A client certificate for mutual TLS, in PEM
    #[arg(
        long,
        global = true,
        env = "ECCCTL_TLS_CERT",
        value_name = "FILE",
        requires = "tls_key"
    )]
    tls_cert: Option<PathBuf>,

    /// That certificate's private key, in PEM
    #[arg(
        long,
        global = true,
        env = "ECCCTL_TLS_KEY",
        value_name = "FILE",
        requires = "tls_cert"
    )]
    tls_key: Option<PathBuf>,

    /// How long to wait for each answer
    #[arg(long, global = true, env = "ECCCTL_TIMEOUT", default_value = "60s", value_name = "TIME", value_parser = humantime::parse_duration)]
    pub timeout: Duration,
}

/// Whether a command needs a token. The local admin token is sent only where it may be needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Only if the server asks every job for one.
    Unlikely,
    /// Some of its jobs may name stored keys.
    Possible,
    Certain,
}

struct Token {
    secret: Zeroizing<String>,
    /// Where it came from, for messages.
    source: String,
}

impl Token {
    fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_small(path)?, files::name_of(path))
    }

    fn parse(text: &[u8], source: String) -> Result<Self> {
        let secret = eccd_engine::keyfile::text::token(text).ok_or_else(|| {
            Failure::usage(format!("{source} must hold one token and nothing else"))
                .hint("`eccctl tokens create --out FILE` writes such a file")
        })?;
        Ok(Self { secret, source })
    }
}

impl ServerArgs {
    /// Whether this command line names a server. The variable is there for every command, so it
    /// does not show that the user wants this one's input sent.
    pub fn is_named(&self) -> bool {
        self.server.as_ref().is_some_and(|url| !url.is_empty())
    }

    /// Leaves the TLS files unread, as one may be a pipe: that they are given decides the scheme.
    pub fn url(&self) -> Result<Uri> {
        match self.tls_ca.is_some() || self.tls_cert.is_some() {
            true => self.resolve(&Options::default().ca("")),
            false => self.resolve(&Options::default()),
        }
    }

    fn resolve(&self, options: &Options) -> Result<Uri> {
        let (url, source) = match self.is_named() {
            true => (self.server.clone(), "--server"),
            false => {
                let url = std::env::var_os(SERVER_VARIABLE);
                (url.map(|url| url.to_string_lossy().into()), SERVER_VARIABLE)
            }
        };
        let url = url.filter(|url| !url.is_empty());
        let url = options.resolve(url.as_deref().unwrap_or(DEFAULT_SERVER));
        url.map_err(|error| Failure::usage(error).about(source))
    }

    /// The URL, if it is safe to call.
    fn private_url(&self, options: &Options) -> Result<Uri> {
        let url = self.resolve(options)?;
        options.check_private(&url).map_err(|error| {
            Failure::usage(error)
                .hint("use https://, or pass --allow-plaintext if something else encrypts the way")
        })?;
        Ok(url)
    }

    fn options(&self) -> Result<Options> {
        let mut options = Options::default()
            .timeout(self.timeout)
            .allow_plaintext(self.allow_plaintext);
        if let Some(ca) = &self.tls_ca {
            options = options.ca(files::read_pem(ca, "CERTIFICATE")?);
        }
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            let certificate = files::read_pem(certificate, "CERTIFICATE")?;
            options = options.identity(certificate, files::read_pem(key, "PRIVATE KEY")?);
        }
        Ok(options)
    }

    /// What to present, in order, until the server accepts one.
    fn tokens(&self, url: &Uri, need: Need) -> Result<Vec<Option<Token>>> {
        if let Some(path) = &self.token_file {
            return Ok(vec![Some(Token::read(path)?)]);
        }
        if let Some(text) = std::env::var_os(TOKEN_VARIABLE).filter(|text| !text.is_empty()) {
            let token = Token::parse(text.as_encoded_bytes(), TOKEN_VARIABLE.into())?;
            return Ok(vec![Some(token)]);
        }
        let path = admin_token_path().filter(|_| is_loopback(url));
        Ok(
            match (path.and_then(|path| Token::read(&path).ok()), need) {
                (None, _) => vec![None],
                (admin, Need::Unlikely) => vec![None, admin],
                (admin, Need::Possible) => vec![admin, None],
                (admin, Need::Certain) => vec![admin],
            },
        )
    }
}

/// Where an eccd started with this environment keeps its admin token.
fn admin_token_path() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let data_dir = variable("ECCD_DATA_DIR").or_else(eccd_engine::process::default_data_dir);
    variable("ECCD_ADMIN_TOKEN_FILE").or_else(|| Some(data_dir?.join("admin.token")))
}

/// A server that has answered once.
#[derive(Clone)]
pub struct Server {
    pub client: Client,
    pub url: String,
    pub info: InfoResponse,
    token_source: Option<String>,
}

impl Server {
    pub async fn connect(globals: &Globals, need: Need) -> Result<Self> {
        if globals.local {
            return Err(Failure::usage("stored keys and tokens live on a server")
                .hint("leave out --local, or use a key of your own with --key-file"));
        }
        let options = globals.server.options()?;
        let url = globals.server.private_url(&options)?;
        let mut tokens = globals.server.tokens(&url, need)?.into_iter();
        let url = url.to_string().trim_end_matches('/').to_owned();
        loop {
            let token = tokens.next().flatten();
            let options = match &token {
                Some(token) => options.clone().token(&token.secret),
                None => options.clone(),
            };
            let server = Self {
                client: Client::new(&url, &options)?,
                url: url.clone(),
                info: InfoResponse::default(),
                token_source: token.map(|token| token.source),
            };
            match server.client.info().await {
                Ok(info) => return Ok(Self { info, ..server }),
                Err(error) if error.code == Code::Unauthenticated && tokens.len() > 0 => {}
                Err(error) => return Err(server.explain(error)),
            }
        }
    }

    /// Makes one call of the Admin service.
    pub async fn admin<T>(
        &self,
        call: impl AsyncFnOnce(&mut AdminClient<Transport>) -> tonic::Result<tonic::Response<T>>,
    ) -> Result<T> {
        match call(&mut self.client.admin()).await {
            Ok(response) => Ok(response.into_inner()),
            Err(status) => Err(self.explain(status.into())),
        }
    }

    pub async fn key(&self, name: &str) -> Result<Key> {
        let request = GetKeyRequest { name: name.into() };
        self.admin(async |admin| admin.get_key(request).await).await
    }

    pub fn explain(&self, error: JobError) -> Failure {
        let url = &self.url;
        if error.reason == JobError::TIMED_OUT {
            return Failure::new(Exit::Server, format!("{url} did not answer in time"))
                .hint("allow it longer with --timeout");
        }
        if error.reason == JobError::CONNECTION_FAILED || error.reason.is_empty() {
            let hint = self.connection_hint(&error.message);
            return Failure::new(Exit::Server, format!("cannot reach eccd at {url}: {error}"))
                .hint(hint);
        }
        match (reason_of(&error), &self.token_source) {
            (Some(Reason::InvalidToken), Some(source)) => Failure::from(error).hint(format!(
                "the token came from {source}; pass a token of this server with --token-file"
            )),
            _ => error.into(),
        }
    }

    fn connection_hint(&self, cause: &str) -> &'static str {
        if cause.contains("refused") {
            "start one with `eccd`, name another with --server, or run jobs here with --local"
        } else if cause.contains("CA:TRUE") || cause.contains(TLS_KEY_TYPES) {
            "the server needs another certificate"
        } else if cause.contains("invalid peer certificate") {
            "pass the certificate's authority with --tls-ca, and use a host that it names"
        } else if self.url.starts_with("https") {
            "check that the server speaks TLS, and whether it needs --tls-cert and --tls-key: a certificate of its authority, and not one marked CA:TRUE"
        } else {
            "check --server: it is eccd's --listen address, with https:// if it speaks TLS"
        }
    }
}

#[test]
fn plain_text_off_loopback_takes_the_flag() {
    use clap::Parser;
    let url = |flag: &str| {
        let line = format!("eccctl status --server http://192.0.2.1:7748 {flag}");
        let args = crate::args::Cli::parse_from(line.split_whitespace())
            .globals
            .server;
        args.private_url(&args.options()?)
    };
    assert!(url("").unwrap_err().message.contains("not loopback"));
    assert!(url("--allow-plaintext").is_ok());
}
