//! A KMS client that signs whatever a test gives it.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::SystemTime;

use ring::hmac;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::client::Client;
use crate::http::{Http, Reply};

#[derive(Clone)]
pub struct Kms {
    pub address: SocketAddr,
    pub access_key_id: String,
    pub secret: String,
    pub region: &'static str,
    pub service: &'static str,
}

/// By name, in lower case.
pub type Headers = BTreeMap<&'static str, String>;

fn hex(bytes: impl AsRef<[u8]>) -> String {
    base16ct::lower::encode_string(bytes.as_ref())
}

/// The headers that every request signs.
pub fn headers(operation: &str, time: SystemTime) -> Headers {
    let date = humantime::format_rfc3339_seconds(time).to_string();
    Headers::from([
        ("host", "localhost".into()),
        ("x-amz-date", date.replace(['-', ':'], "")),
        ("x-amz-target", format!("TrentService.{operation}")),
    ])
}

/// The exception's name, or `OK`.
pub fn verdict(reply: &Reply) -> String {
    let answer = reply.json();
    assert_eq!(reply.status == 200, answer["__type"].is_null(), "{reply:?}");
    answer["__type"].as_str().unwrap_or("OK").into()
}

pub fn signing(key_id: &str) -> Value {
    json!({"KeyId": key_id, "Message": "aGk=", "SigningAlgorithm": "ED25519_SHA_512"})
}

pub async fn send(http: &mut Http, headers: &Headers, body: &str) -> Reply {
    let lines = headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"));
    let (lines, length) = (String::from_iter(lines), body.len());
    http.send(format!(
        "POST / HTTP/1.1\r\n{lines}content-length: {length}\r\n\r\n{body}"
    ))
    .await;
    http.reply().await
}

impl Kms {
    /// From the answer of `POST /v1/tokens`.
    pub fn of(address: SocketAddr, token: &Value) -> Self {
        Self {
            address,
            access_key_id: token["aws_access_key_id"].as_str().unwrap().into(),
            secret: token["aws_secret_access_key"].as_str().unwrap().into(),
            region: "eu-west-1",
            service: "kms",
        }
    }

    pub async fn new(maker: &Client, mut token: Value) -> Self {
        token["aws"] = true.into();
        let address = maker.url.trim_start_matches("http://").parse().unwrap();
        Self::of(address, &maker.ok("POST /v1/tokens", token).await)
    }

    /// One that manages and uses all keys that `pattern` matches.
    pub async fn manager(admin: &Client, name: &str, pattern: &str) -> Self {
        let token = json!({"name": name, "manage": [pattern], "keys": [pattern], "jobs": ["*"]});
        Self::new(admin, token).await
    }

    /// Adds `authorization`, which covers all of `headers`.
    pub fn sign(&self, mut headers: Headers, body: &[u8]) -> Headers {
        let date = &headers["x-amz-date"];
        let scope = format!(
            "{}/{}/{}/aws4_request",
            &date[..8],
            self.region,
            self.service
        );
        let names = Vec::from_iter(headers.keys().copied()).join(";");
        let lines = String::from_iter(
            headers
                .iter()
                .map(|(name, value)| format!("{name}:{value}\n")),
        );
        let canonical = format!("POST\n/\n\n{lines}\n{names}\n{}", hex(Sha256::digest(body)));
        let text = format!(
            "AWS4-HMAC-SHA256\n{date}\n{scope}\n{}",
            hex(Sha256::digest(canonical))
        );
        let mut key = format!("AWS4{}", self.secret).into_bytes();
        for part in scope.split('/').chain([&*text]) {
            let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes());
            key = tag.as_ref().into();
        }
        let (id, signature) = (&self.access_key_id, hex(key));
        let value = format!(
            "AWS4-HMAC-SHA256 Credential={id}/{scope}, SignedHeaders={names}, Signature={signature}"
        );
        headers.insert("authorization", value);
        headers
    }

    pub async fn send_on(&self, http: &mut Http, operation: &str, body: Value) -> Reply {
        let body = body.to_string();
        let headers = self.sign(headers(operation, SystemTime::now()), body.as_bytes());
        send(http, &headers, &body).await
    }

    pub async fn send(&self, operation: &str, body: Value) -> Reply {
        self.send_on(&mut Http::connect(self.address).await, operation, body)
            .await
    }

    pub async fn ok(&self, operation: &str, body: Value) -> Value {
        let reply = self.send(operation, body).await;
        assert_eq!(reply.status, 200, "{operation}: {reply:?}");
        reply.json()
    }

    pub async fn verdict(&self, operation: &str, body: Value) -> String {
        verdict(&self.send(operation, body).await)
    }

    /// Gives the id of a new Ed25519 key.
    pub async fn create_key(&self) -> String {
        let spec = json!({"KeySpec": "ECC_NIST_EDWARDS25519", "KeyUsage": "SIGN_VERIFY"});
        let made = self.ok("CreateKey", spec).await;
        made["KeyMetadata"]["KeyId"].as_str().unwrap().into()
    }

    pub async fn describe(&self, key_id: &str) -> Value {
        self.ok("DescribeKey", json!({"KeyId": key_id})).await["KeyMetadata"].take()
    }

    pub async fn id_of(&self, alias: &str) -> String {
        self.describe(alias).await["KeyId"].as_str().unwrap().into()
    }
}
