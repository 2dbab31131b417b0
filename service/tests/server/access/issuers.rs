//! Roles that fetch their issuer's keys.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;
use tokio::net::TcpListener;

use super::support::*;
use crate::tls::Authority;

const DISCOVERY: &str = "/.well-known/openid-configuration";

#[derive(Default)]
struct Pages {
    by_path: HashMap<String, (u16, String)>,
    asked: Vec<String>,
}

/// Serves pages over TLS. A request for a page that it lacks is never answered.
struct Issuer {
    url: String,
    authority: Authority,
    pages: Arc<Mutex<Pages>>,
}

async fn answer(
    pages: Arc<Mutex<Pages>>,
    path: String,
) -> Result<http::Response<String>, Infallible> {
    pages.lock().unwrap().asked.push(path.clone());
    let page = pages.lock().unwrap().by_path.get(&path).cloned();
    let Some((status, body)) = page else {
        return std::future::pending().await;
    };
    Ok(http::Response::builder()
        .status(status)
        .header("location", "/keys")
        .body(body)
        .unwrap())
}

impl Issuer {
    async fn start() -> Self {
        let (authority, socket) = (
            Authority::new(),
            TcpListener::bind("127.0.0.1:0").await.unwrap(),
        );
        let (certificate, key) = authority.issue();
        let chain = vec![CertificateDer::from_pem_slice(certificate.as_bytes()).unwrap()];
        #[allow(deprecated)]
        let config = rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(
                chain,
                PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap(),
            );
        let tls = tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap()));
        let url = format!("https://{}", socket.local_addr().unwrap());
        let issuer = Self {
            url,
            authority,
            pages: Arc::default(),
        };
        let pages = issuer.pages.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = socket.accept().await {
                let pages = pages.clone();
                let service =
                    service_fn(move |request| answer(pages.clone(), request.uri().path().into()));
                if let Ok(stream) = tls.accept(stream).await {
                    tokio::spawn(
                        http1::Builder::new().serve_connection(TokioIo::new(stream), service),
                    );
                }
            }
        });
        issuer.serve("/keys", 200, IssuerKey(1).jwks());
        issuer.announce("", &issuer.url, &format!("{}/keys", issuer.url));
        issuer
    }

    fn serve(&self, path: &str, status: u16, body: String) {
        self.pages
            .lock()
            .unwrap()
            .by_path
            .insert(path.into(), (status, body));
    }

    fn announce(&self, base: &str, issuer: &str, keys: &str) {
        self.serve(
            &format!("{base}{DISCOVERY}"),
            200,
            json!({"issuer": issuer, "jwks_uri": keys}).to_string(),
        );
    }

    fn times_asked(&self, path: &str) -> usize {
        self.pages
            .lock()
            .unwrap()
            .asked
            .iter()
            .filter(|asked| *asked == path)
            .count()
    }
}

#[tokio::test]
async fn keys_are_fetched_once_and_follow_a_rotation() {
    let ((_server, admin), issuer) = (fresh(), Issuer::start().await);
    admin
        .put_role(json!({"jwks": null, "issuer": issuer.url, "issuer_ca": issuer.authority.pem()}))
        .await;
    let crowd = async |key| {
        let jwt = IssuerKey(key).jwt(json!({"iss": issuer.url}));
        let mut verdicts =
            futures_util::future::join_all((0..20).map(|_| admin.login_verdict("r", &jwt))).await;
        verdicts.dedup();
        verdicts
    };
    for _ in 0..2 {
        assert_eq!(crowd(1).await, ["200"]);
    }
    assert_eq!(issuer.times_asked("/keys"), 1);

    issuer.serve("/keys", 200, IssuerKey(2).jwks());
    assert_eq!(crowd(2).await, ["200"]);
    issuer.serve("/keys", 500, String::new());
    assert_eq!(crowd(1).await, [REFUSED]);
    assert_eq!(crowd(2).await, ["200"]);
    assert!(issuer.times_asked("/keys") < 10);
}

#[tokio::test]
async fn a_fetch_goes_nowhere_else_and_is_bounded() {
    let (((mut process, _home), admin), issuer, other) =
        (fresh(), Issuer::start().await, Issuer::start().await);
    let at = |path: &str| format!("{}{path}", issuer.url);
    issuer.serve("/moved", 302, String::new());
    issuer.serve("/long", 200, IssuerKey(1).jwks() + &" ".repeat(70_000));
    issuer.announce("/away", &at("/away"), &format!("{}/keys", other.url));
    issuer.announce("/alien", &other.url, &at("/keys"));
    let both = issuer.authority.pem() + &other.authority.pem();
    for (changes, cause) in [
        (json!({"issuer_ca": other.authority.pem()}), "certificate"),
        (json!({"issuer_ca": null}), "certificate"),
        (json!({"issuer": at("/away")}), "another host"),
        (json!({"issuer": at("/alien")}), "another issuer"),
        (json!({"jwks_url": at("/moved")}), "302"),
        (json!({"jwks_url": at("/long")}), "limit"),
        (json!({"jwks_url": at("/silent")}), "no answer"),
    ] {
        let fetching = with(
            role(json!({"jwks": null, "issuer": issuer.url, "issuer_ca": both})),
            changes,
        );
        let jwt = IssuerKey(1).jwt_with(
            json!({"jku": format!("{}/keys", other.url)}),
            json!({"iss": fetching["issuer"]}),
        );
        admin.ok("POST /v1/roles", fetching).await;
        assert_eq!(admin.login_verdict("r", &jwt).await, REFUSED);
        let record = process.record("action", "login");
        assert!(text(&record["cause"]).contains(cause), "{cause}: {record}");
    }
    assert_eq!(
        [issuer.times_asked("/keys"), other.times_asked("/keys")],
        [0, 0]
    );
    admin
        .put_role(json!({"jwks": null, "jwks_url": at("/keys"), "issuer_ca": both}))
        .await;
    admin.log_in("r").await;
}
