//! Fetches an issuer's keys: over verified TLS, from the role's own address, with no redirect.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use eccd_engine::keyfile::text;
use eccd_engine::supervise::blocking;
use http::header::{ACCEPT, HOST, USER_AGENT};
use http::{Request, StatusCode};
use http_body_util::{BodyExt, Empty, Limited};
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use serde::Deserialize;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use url::{Position, Url};

use super::key_set::{KeySet, MAX_BYTES};
use crate::custody::tokens::KeyAddress;

/// For discovery and the keys together.
const TIME_LIMIT: Duration = Duration::from_secs(5);

fn https_url(field: &str, text: &str) -> Result<Url, String> {
    let is_plain = |url: &Url| {
        url.scheme() == "https" && url.username().is_empty() && url.password().is_none()
    };
    let url = Url::parse(text).ok().filter(is_plain);
    url.ok_or_else(|| {
        format!("`{field}` must be an https address with no user, for keys to be fetched from it")
    })
}

/// That of the keys, or else that of the document which names it.
fn first_url(issuer: &str, address: &KeyAddress) -> Result<Url, String> {
    let base = issuer.trim_end_matches('/');
    match &address.url {
        Some(url) => https_url("jwks_url", url),
        None => https_url(
            "issuer",
            &format!("{base}/.well-known/openid-configuration"),
        ),
    }
}

fn given_roots(pem: &str) -> Result<RootCertStore, String> {
    if pem.contains("PRIVATE KEY") {
        return Err("`issuer_ca` holds a private key; give certificates only".into());
    }
    let (pem, mut roots) = (
        text::without_comments(&text::to_ascii(pem.as_bytes())),
        RootCertStore::empty(),
    );
    let all_added = CertificateDer::pem_slice_iter(pem.as_bytes())
        .all(|der| der.is_ok_and(|der| roots.add(der).is_ok()));
    match all_added && !roots.is_empty() {
        true => Ok(roots),
        false => Err("`issuer_ca` must be one or more certificates in PEM".into()),
    }
}

fn system_roots() -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
}

pub(super) fn check(issuer: &str, address: &KeyAddress) -> Result<(), String> {
    first_url(issuer, address)?;
    address.ca.as_deref().map(given_roots).transpose().map(drop)
}

async fn get(tls: &TlsConnector, url: &Url) -> Result<Bytes, Box<dyn Error + Send + Sync>> {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let socket = TcpStream::connect((host, url.port().unwrap_or(443))).await?;
    let stream = tls
        .connect(ServerName::try_from(host.to_owned())?, socket)
        .await?;
    let mut builder = hyper::client::conn::http1::Builder::new();
    let (mut sender, connection) = builder
        .max_buf_size(MAX_BYTES)
        .handshake(TokioIo::new(stream))
        .await?;
    let request = Request::get(&url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort])
        .header(ACCEPT, "application/json, application/jwk-set+json")
        .header(USER_AGENT, "eccd")
        .body(Empty::<Bytes>::new())?;
    let answer = async {
        let response = sender.send_request(request).await?;
        match response.status() {
            StatusCode::OK => Ok(Limited::new(response.into_body(), MAX_BYTES)
                .collect()
                .await?
                .to_bytes()),
            status => Err(format!("the answer is {status}").into()),
        }
    };
    // The connection's end, good or bad, reaches `answer`.
    tokio::select! {
        answer = answer => answer,
        never = async { connection.await.ok(); std::future::pending().await } => never,
    }
}

/// The document cannot send the server to a host that the role does not name.
fn discovered(issuer: &str, from: &Url, document: &[u8]) -> Result<Url, String> {
    #[derive(Deserialize)]
    struct Discovery {
        issuer: String,
        jwks_uri: String,
    }
    let found: Discovery = serde_json::from_slice(document)
        .map_err(|_| format!("{from} is not an OIDC discovery document"))?;
    if found.issuer != issuer {
        return Err(format!("{from} is of another issuer"));
    }
    let url = https_url("jwks_uri", &found.jwks_uri)?;
    match url.origin() == from.origin() {
        true => Ok(url),
        false => Err(format!(
            "{from} names another host for the keys; give that address as `jwks_url`"
        )),
    }
}

async fn fetch_without_limit(issuer: &str, address: &KeyAddress) -> Result<KeySet, String> {
    let mut url = first_url(issuer, address)?;
    let roots = match &address.ca {
        Some(pem) => given_roots(pem)?,
        None => blocking(system_roots).await,
    };
    let config = ClientConfig::builder_with_provider(crate::tls_provider::provider())
        .with_safe_default_protocol_versions()
        .expect("ring has cipher suites for the default versions");
    let tls = TlsConnector::from(Arc::new(
        config.with_root_certificates(roots).with_no_client_auth(),
    ));
    let mut body = get(&tls, &url)
        .await
        .map_err(|error| format!("{url}: {error}"))?;
    if address.url.is_none() {
        url = discovered(issuer, &url, &body)?;
        body = get(&tls, &url)
            .await
            .map_err(|error| format!("{url}: {error}"))?;
    }
    KeySet::read(&body).map_err(|fault| format!("{url} {fault}"))
}

pub(super) async fn fetch(issuer: &str, address: &KeyAddress) -> Result<KeySet, String> {
    let fetched = tokio::time::timeout(TIME_LIMIT, fetch_without_limit(issuer, address)).await;
    fetched.unwrap_or_else(|_| Err(format!("no answer within {TIME_LIMIT:?}")))
}
