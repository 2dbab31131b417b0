//! Reaching a server: its address, TLS, and what to say when that fails.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::BoolishValueParser;
use eccd_engine::error::Reason;
use eccd_proto::client::{
    Client, Code, Error as JobError, Login, Options, TLS_KEY_TYPES, Transport,
};
use eccd_proto::v1::admin_client::AdminClient;
use eccd_proto::v1::{GetKeyRequest, InfoResponse, Key};
use http::Uri;

use crate::args::Globals;
use crate::credentials::{Credential, CredentialArgs};
use crate::failure::{Failure, Result, reason_of};
use crate::files;

const DEFAULT_SERVER: &str = "127.0.0.1:7748";
const SERVER_VARIABLE: &str = "ECCCTL_SERVER";

#[derive(Args)]
pub struct ServerArgs {
    /// The server, which then also gets the jobs that could run here [default: $ECCCTL_SERVER, or http://127.0.0.1:7748]
    #[arg(long, global = true, value_name = "URL")]
    server: Option<String>,

    /// Use http:// off loopback, as behind a mesh that encrypts the traffic
    #[arg(long, global = true, env = "ECCCTL_ALLOW_PLAINTEXT", value_parser = BoolishValueParser::new())]
    allow_plaintext: bool,

    #[command(flatten)]
    pub credentials: CredentialArgs,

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

    pub fn login(&self) -> Result<Login> {
        self.credentials.login(self.tls_cert.is_some())
    }
}

/// A server that has not been called yet, with the TLS files as they are now.
pub struct Address {
    uri: Uri,
    options: Options,
}

impl Address {
    pub fn of(globals: &Globals) -> Result<Self> {
        if globals.local {
            return Err(Failure::usage("stored keys and tokens live on a server")
                .hint("leave out --local, or use a key of your own with --key-file"));
        }
        let options = globals.server.options()?;
        let uri = globals.server.private_url(&options)?;
        Ok(Self { uri, options })
    }

    /// Connects at the first call, and has no `info`.
    pub fn with(&self, credential: Option<Credential>) -> Result<Server> {
        let url = self.uri.to_string().trim_end_matches('/').to_owned();
        let options = match &credential {
            Some(credential) => credential.add_to(self.options.clone()),
            None => self.options.clone(),
        };
        Ok(Server {
            client: Client::new(&url, &options)?,
            url,
            info: InfoResponse::default(),
            token_hint: credential.as_ref().map(Credential::hint),
        })
    }
}

#[derive(Clone)]
pub struct Server {
    pub client: Client,
    pub url: String,
    pub info: InfoResponse,
    token_hint: Option<String>,
}

impl Server {
    pub async fn connect(globals: &Globals, need: Need) -> Result<Self> {
        let (address, args) = (Address::of(globals)?, &globals.server);
        let tokens = (args.credentials).candidates(&address.uri, need, args.tls_cert.is_some());
        let mut tokens = tokens?.into_iter();
        loop {
            let server = address.with(tokens.next().flatten())?;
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
            return Failure::outage(format!("{url} did not answer in time"))
                .hint("allow it longer with --timeout");
        }
        if error.reason == JobError::CONNECTION_FAILED || error.reason.is_empty() {
            let hint = self.connection_hint(&error.message);
            return Failure::outage(format!("cannot reach eccd at {url}: {error}")).hint(hint);
        }
        match (reason_of(&error), &self.token_hint) {
            (Some(Reason::InvalidToken), Some(hint)) => Failure::from(error).hint(hint),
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
