//! How to reach a server: its URL, the token and TLS.

use std::net::IpAddr;
use std::time::Duration;

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity, Uri};
use zeroize::Zeroizing;

use super::Login;
use super::error::{Error, explain_tls, root_cause};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection with calls in progress is pinged this often, so that a dead one fails them.
const PING_INTERVAL: Duration = Duration::from_secs(20);
const WINDOW_BYTES: u32 = 8 << 20;
const FRAME_BYTES: u32 = 64 << 10;

/// The default has no token and no timeout, and trusts the system's certificate authorities.
#[derive(Clone, Default)]
pub struct Options {
    token: Option<Zeroizing<String>>,
    pub(super) login: Option<Login>,
    ca: Option<Certificate>,
    identity: Option<Identity>,
    allow_plaintext: bool,
    pub(super) timeout: Option<Duration>,
}

impl Options {
    /// Sends this bearer token with every call.
    pub fn token(mut self, token: &str) -> Self {
        self.token = Some(Zeroizing::new(["Bearer ", token.trim()].concat()));
        self.login = None;
        self
    }

    /// In place of a token: logs in to a role at the first call, and again before its token ends.
    pub fn login(mut self, login: Login) -> Self {
        (self.token, self.login) = (None, Some(login));
        self
    }

    /// Trusts the certificate authorities in this PEM text, and no others.
    pub fn ca(mut self, pem: impl AsRef<[u8]>) -> Self {
        self.ca = Some(Certificate::from_pem(pem));
        self
    }

    /// Presents this PEM certificate chain and private key, for mutual TLS.
    pub fn identity(mut self, certificate: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Self {
        self.identity = Some(Identity::from_pem(certificate, key));
        self
    }

    /// Lets `http://` reach another machine, as behind a mesh that encrypts the traffic. Without
    /// one, the network sees the token, inline keys and every message.
    pub fn allow_plaintext(mut self, allow: bool) -> Self {
        self.allow_plaintext = allow;
        self
    }

    /// Fails a call that has had no answer this long after it was sent.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// `url` with its scheme. A bare `host:port` is `https` if TLS options are set, else `http`.
    pub fn resolve(&self, url: &str) -> Result<Uri, Error> {
        let wants_tls = self.ca.is_some() || self.identity.is_some();
        let (scheme, rest) = match url.trim().split_once("://") {
            Some((scheme, rest)) => (scheme.to_ascii_lowercase(), rest),
            None if wants_tls => ("https".into(), url.trim()),
            None => ("http".into(), url.trim()),
        };
        if scheme == "http" && wants_tls {
            return Err(Error::options("TLS options need an https:// URL"));
        }
        let authority = rest.trim_end_matches('/');
        let plain = !authority.contains(['/', '?', '#', '@']);
        let uri = format!("{scheme}://{authority}").parse::<Uri>().ok();
        // A port that is no number would otherwise be dropped for the scheme's default.
        let whole = |uri: &Uri| uri.port().is_some() || uri.host() == Some(authority);
        uri.filter(|uri| plain && whole(uri) && matches!(&*scheme, "http" | "https"))
            .ok_or_else(|| Error::options("the URL must be http://HOST:PORT or https://HOST:PORT"))
    }

    /// Refuses plain text to another machine. Only the URL decides: no name is looked up.
    pub fn check_private(&self, uri: &Uri) -> Result<(), Error> {
        if uri.scheme_str() == Some("https") || is_loopback(uri) || self.allow_plaintext {
            return Ok(());
        }
        let host = uri.host().unwrap_or_default();
        Err(Error::options(format!(
            "{host} is not loopback, and http:// would send tokens, keys and messages there in plain text"
        )))
    }

    pub(super) fn endpoint(&self, url: &str) -> Result<Endpoint, Error> {
        let uri = self.resolve(url)?;
        self.check_private(&uri).map_err(|mut error| {
            error.message += "; use https://, or `Options::allow_plaintext`";
            error
        })?;
        let secure = uri.scheme_str() == Some("https");
        let mut endpoint = Endpoint::from(uri)
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .max_frame_size(FRAME_BYTES)
            .initial_stream_window_size(WINDOW_BYTES)
            .initial_connection_window_size(WINDOW_BYTES);
        if let Some(timeout) = self.timeout {
            endpoint = endpoint.timeout(timeout);
        }
        if !secure {
            return Ok(endpoint);
        }
        endpoint.tls_config(self.tls()).map_err(|error| {
            let cause = explain_tls(root_cause(&error).to_string());
            Error::options(format!("cannot set up TLS: {cause}"))
        })
    }

    fn tls(&self) -> ClientTlsConfig {
        let tls = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        let tls = match &self.ca {
            Some(ca) => tls.ca_certificate(ca.clone()),
            None => tls.with_native_roots(),
        };
        match &self.identity {
            Some(identity) => tls.identity(identity.clone()),
            None => tls,
        }
    }

    pub(super) fn bearer(&self) -> Result<Bearer, Error> {
        let Some(token) = &self.token else {
            return Ok(Bearer(None));
        };
        let value = AsciiMetadataValue::try_from(token.as_str()).ok();
        let mut value = value
            .filter(|_| token.is_ascii())
            .ok_or_else(|| Error::options("the token must be one line of ASCII"))?;
        value.set_sensitive(true);
        Ok(Bearer(Some(value)))
    }
}

/// Whether the URL's host is `localhost` or a loopback address.
pub fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host
            .parse()
            .is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
}

/// Adds the token to a call. The value is marked sensitive, so `Debug` hides it.
#[derive(Clone, Debug)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: tonic::Request<()>) -> tonic::Result<tonic::Request<()>> {
        if let Some(value) = &self.0 {
            (request.metadata_mut()).insert("authorization", value.clone());
        }
        Ok(request)
    }
}
