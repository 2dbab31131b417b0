//! An adapter of the test's own, which like AWS KMS is chosen by a header and finds its caller only
//! with the body.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use eccd::custody::keys::Custody;
use eccd::{Adapter, Answer, Caller, Config, Exchange, Server};
use eccd_engine::error::{Error, Result};
use eccd_proto::v1::SignRequest;
use eccd_proto::v1::job::Request;
use eccd_testing::metric;
use futures_util::future::BoxFuture;
use http::Method;
use http::request::Parts;

use crate::client::Client;
use crate::http::Http;

/// The body is a token, and the header names the key to sign with.
struct Toy;

impl Adapter for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn serves(&self, request: &Parts) -> bool {
        request.uri.path() == "/" && request.headers.contains_key("x-key")
    }

    fn token<'a>(&self, _: &'a Parts) -> Result<Option<&'a str>> {
        Ok(None)
    }

    fn is_public(&self, _: &Parts) -> bool {
        true
    }

    fn sender(&self, _: &Parts, body: &[u8], custody: &Arc<Custody>) -> Result<Option<Caller>> {
        Caller::authenticate(custody, &String::from_utf8_lossy(body)).map(Some)
    }

    fn failure(&self, _: &Method, error: &Error) -> Response {
        (http::StatusCode::IM_A_TEAPOT, error.reason.name()).into_response()
    }

    fn handle<'a>(
        &self,
        request: &'a Parts,
        mut exchange: Exchange<'a>,
    ) -> BoxFuture<'a, Result<Answer>> {
        let job = Request::Sign(SignRequest {
            key: request.headers["x-key"].to_str().unwrap().into(),
            message: Some(Vec::new()),
            ..Default::default()
        });
        Box::pin(async move {
            exchange.run_one(Ok(job).into()).await?;
            Ok(Answer::new(vec![
                b"signed for ".into(),
                exchange.caller.to_string().into(),
            ]))
        })
    }
}

#[tokio::test]
async fn an_adapter_has_its_own_routes_credentials_errors_and_label() {
    let home = tempfile::tempdir().unwrap();
    let flags = [
        "--listen=127.0.0.1:0",
        "--metrics-listen=127.0.0.1:0",
        "--require-token",
        "--max-body-bytes=200",
    ];
    let mut config = Config::from_flags(&flags).unwrap();
    config.store.data_dir = Some(home.path().into());
    let server = Server::start_with(&config, &[&Toy]).await.unwrap();
    let token = std::fs::read_to_string(home.path().join("admin.token")).unwrap();
    let admin = Client {
        url: server.url(),
        token: Some(token.trim().into()),
    };
    admin.create_key("k", "ed25519").await;
    let token = admin
        .create_token("app", &["k"], &["sign"])
        .await
        .token
        .unwrap();

    let mut http = Http::connect(server.address()).await;
    for (key, body, answer) in [
        ("k", &*token, (200, "signed for token:app")),
        ("other", &token, (418, "KEY_FORBIDDEN")),
        ("k", "guess", (418, "INVALID_TOKEN")),
        ("k", &token.repeat(5), (418, "BODY_TOO_LARGE")),
    ] {
        let headers = format!("Authorization: its own\r\nX-Key: {key}\r\n");
        let reply = http.request("POST", "/", &headers, body).await;
        assert_eq!((reply.status, &*reply.body), answer);
    }
    http.post("/", &token)
        .await
        .assert_error(401, "TOKEN_REQUIRED");
    let requests = r#"eccd_request_duration_seconds_count{method="toy"}"#;
    assert_eq!(metric(&server.metrics_text(), requests), 4.0);
}
