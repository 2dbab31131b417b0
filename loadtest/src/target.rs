//! The server under test, and how to reach it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use eccd_proto::client::{Client, Options};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};

use crate::load::http::Endpoint;

/// Has no `Debug`, since it holds a token.
#[derive(Clone, Default)]
pub struct Target {
    pub url: String,
    /// The metrics port, such as `http://127.0.0.1:7749`.
    pub metrics_url: Option<String>,
    pub token: Option<String>,
    /// An access key id and its secret.
    pub aws: Option<(String, String)>,
    /// How long a new key or token may take to reach every replica behind `url`.
    pub propagation: Duration,
    allow_plaintext: bool,
    ca: Option<Vec<u8>>,
    identity: Option<(Vec<u8>, Vec<u8>)>,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "A running server (without --server, one is started on loopback)")]
pub struct RemoteFlags {
    /// Such as http://127.0.0.1:7748
    #[arg(long, value_name = "URL")]
    pub server: Option<String>,

    /// Its metrics port, for lane use, CPU time and memory, such as http://127.0.0.1:7749
    #[arg(long, value_name = "URL", requires = "server")]
    metrics: Option<String>,

    /// A token; stored keys need the admin token, to make keys and a token for the test
    #[arg(long, value_name = "FILE", requires = "server")]
    token_file: Option<PathBuf>,

    /// Use http:// off loopback, which shows the token to the network
    #[arg(long, requires = "server")]
    allow_plaintext: bool,

    /// Trust these certificate authorities, in PEM, instead of the system's
    #[arg(long, value_name = "FILE", requires = "server")]
    tls_ca: Option<PathBuf>,

    /// A client certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires_all = ["server", "tls_key"])]
    tls_cert: Option<PathBuf>,

    /// The client certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_token(path: &Path) -> Result<String> {
    let token = eccd_engine::keyfile::text::token(&read(path)?);
    let problem = || format!("{} must hold one token and nothing else", path.display());
    Ok(token.with_context(problem)?.to_string())
}

impl RemoteFlags {
    pub fn target(&self) -> Result<Option<Target>> {
        let Some(url) = &self.server else {
            return Ok(None);
        };
        let pem = |path: &Option<PathBuf>| path.as_deref().map(read).transpose();
        Ok(Some(Target {
            url: url.clone(),
            metrics_url: self.metrics.clone(),
            token: self.token_file.as_deref().map(read_token).transpose()?,
            aws: None,
            propagation: Duration::from_secs(2),
            allow_plaintext: self.allow_plaintext,
            ca: pem(&self.tls_ca)?,
            identity: pem(&self.tls_cert)?.zip(pem(&self.tls_key)?),
        }))
    }
}

impl Target {
    /// A single server without TLS.
    pub fn plain(url: String, metrics_url: String, token: String) -> Self {
        Self {
            url,
            metrics_url: Some(metrics_url),
            token: Some(token),
            ..Self::default()
        }
    }

    pub fn with_token(&self, token: Option<String>) -> Self {
        Self {
            token,
            ..self.clone()
        }
    }

    fn options(&self) -> Options {
        let mut options = Options::default().allow_plaintext(self.allow_plaintext);
        if let Some(token) = &self.token {
            options = options.token(token);
        }
        if let Some(ca) = &self.ca {
            options = options.ca(ca);
        }
        if let Some((certificate, key)) = &self.identity {
            options = options.identity(certificate, key);
        }
        options
    }

    /// A new HTTP/2 connection, made at its first call.
    pub fn grpc(&self) -> Result<Client> {
        Ok(Client::new(&self.url, &self.options())?)
    }

    /// For calls outside a measurement, which have no other bound on their time.
    pub fn control(&self) -> Result<Client> {
        Ok(Client::new(
            &self.url,
            &self.options().timeout(Duration::from_secs(30)),
        )?)
    }

    pub fn http(&self) -> Result<Endpoint> {
        let uri = self.options().resolve(&self.url)?;
        let private = self.options().check_private(&uri);
        private.context("use https://, or pass --allow-plaintext")?;
        let host = uri.host().context("the URL has no host")?;
        let tls = (uri.scheme_str() == Some("https"))
            .then(|| self.tls())
            .transpose()?;
        let port = uri
            .port_u16()
            .unwrap_or(if tls.is_some() { 443 } else { 80 });
        Ok(Endpoint::new(host, port, tls, self.token.as_deref()))
    }

    pub fn metrics(&self) -> Result<Option<Endpoint>> {
        let port = |url: &String| Self {
            url: url.trim_end_matches("/metrics").to_owned(),
            // Nothing secret goes to this port, which has no TLS.
            allow_plaintext: true,
            ..Self::default()
        };
        self.metrics_url
            .as_ref()
            .map(|url| port(url).http())
            .transpose()
    }

    fn tls(&self) -> Result<Arc<ClientConfig>> {
        let chain = |pem| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &self.ca {
            Some(pem) => chain(pem).context("--tls-ca")?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        #[allow(
            deprecated,
            reason = "ring, like the server, has no post-quantum key exchange"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots);
        Ok(Arc::new(match &self.identity {
            Some((certificate, key)) => config.with_client_auth_cert(
                chain(certificate).context("--tls-cert")?,
                PrivateKeyDer::from_pem_slice(key).context("--tls-key")?,
            )?,
            None => config.with_no_client_auth(),
        }))
    }
}
