//! A JSON client that holds one of a server's tokens.

use std::process::Command;

use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Client {
    pub url: String,
    pub token: Option<String>,
}

impl Client {
    pub fn with(&self, token: Option<&str>) -> Self {
        Self {
            url: self.url.clone(),
            token: token.map(str::to_owned),
        }
    }

    /// `route` reads like `POST /v1/keys`. `None` if the server has gone.
    pub async fn try_send(&self, route: &str, body: String) -> Option<(u16, Value)> {
        let (method, path) = route.split_once(' ').unwrap();
        let mut request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("host", "localhost");
        request = match &self.token {
            Some(token) if path.contains("transit") || path.contains("/auth/") => {
                request.header("x-vault-token", token)
            }
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request,
        };
        let socket = tokio::net::TcpStream::connect(self.url.trim_start_matches("http://"))
            .await
            .ok()?;
        let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(socket))
            .await
            .ok()?;
        tokio::spawn(connection);
        let (head, body) = sender
            .send_request(request.body(body).unwrap())
            .await
            .ok()?
            .into_parts();
        let body = body.collect().await.ok()?.to_bytes();
        let body = match head.status {
            http::StatusCode::NO_CONTENT => Value::Null,
            _ => serde_json::from_slice(&body).unwrap(),
        };
        Some((head.status.as_u16(), body))
    }

    /// A null `body` is sent as none.
    pub async fn send(&self, route: &str, body: Value) -> (u16, Value) {
        let body = if body.is_null() {
            String::new()
        } else {
            body.to_string()
        };
        self.try_send(route, body)
            .await
            .expect("the server answers")
    }

    pub async fn ok(&self, route: &str, body: Value) -> Value {
        let (status, answer) = self.send(route, body).await;
        assert_eq!(status, 200, "{route}: {answer}");
        answer
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), Value::Null).await
    }

    /// The status and the reason, such as `404 KEY_NOT_FOUND`, or `200`.
    pub async fn verdict(&self, route: &str, body: Value) -> String {
        let (status, answer) = self.send(route, body).await;
        format!(
            "{status} {}",
            answer["error"]["reason"].as_str().unwrap_or_default()
        )
        .trim()
        .into()
    }

    pub async fn create_key(&self, name: &str, algorithm: &str) -> Value {
        self.ok(
            "POST /v1/keys",
            json!({"name": name, "algorithm": algorithm}),
        )
        .await
    }

    /// `action` is the last part of the route, such as `rotate`.
    pub async fn change(&self, name: &str, action: &str, body: Value) -> Value {
        self.ok(&format!("POST /v1/keys/{name}/{action}"), body)
            .await
    }

    pub async fn create_token(&self, name: &str, keys: &[&str], jobs: &[&str]) -> Self {
        let made = self
            .ok(
                "POST /v1/tokens",
                json!({"name": name, "keys": keys, "jobs": jobs}),
            )
            .await;
        self.with(made["token"].as_str())
    }

    pub async fn sign(&self, key: &str) -> Value {
        self.ok("POST /v1/sign", json!({"key": key, "message": "aGk="}))
            .await
    }

    pub async fn sign_verdict(&self, key: &str) -> String {
        self.verdict("POST /v1/sign", json!({"key": key, "message": "aGk="}))
            .await
    }

    /// Gives `script` the URL, then `arguments`, with the token in VAULT_TOKEN. It must succeed.
    pub fn run_python<'a>(&self, script: &str, arguments: impl IntoIterator<Item = &'a str>) {
        let output = Command::new("python3")
            .args(["-c", script, &self.url])
            .args(arguments)
            .env("VAULT_TOKEN", self.token.as_ref().unwrap())
            .env("no_proxy", "127.0.0.1")
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{errors}");
    }

    pub fn grpc(&self) -> eccd_proto::client::Client {
        let mut options = eccd_proto::client::Options::default();
        if let Some(token) = &self.token {
            options = options.token(token);
        }
        eccd_proto::client::Client::new(&self.url, &options).unwrap()
    }
}
