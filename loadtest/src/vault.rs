//! A Vault process of the generator's own, on loopback, to compare Transit with.

use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64ct::{Base64, Encoding};
use eccd_proto::v1::SignRequest;
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use serde_json::{Value, json};

use crate::cores::Cores;
use crate::jobs::{self, Case, Reference};
use crate::server::{Process, START_POLL, START_POLLS};
use crate::target::Target;

const KEY: &str = "loadtest";

/// In development mode, which keeps everything in memory. Killed when dropped.
pub struct Vault {
    pub process: Process,
    pub version: String,
    /// With a token that may only sign with one Ed25519 key.
    pub target: Target,
    seed: Vec<u8>,
}

/// A GET if `body` is null.
async fn ask(target: &Target, path: &str, body: Value) -> Result<Value> {
    let endpoint = target.http()?;
    let request = match body {
        Value::Null => endpoint.get(path),
        body => endpoint.post(path, body.to_string().as_bytes()),
    };
    let mut connection = endpoint.connection();
    let (status, answer) = connection.exchange(&request).await?;
    ensure!(status < 300, "Vault answered {path} with {status}");
    Ok(serde_json::from_slice(answer).unwrap_or_default())
}

async fn wait_for_version(root: &Target) -> Result<String> {
    for _ in 0..START_POLLS {
        // The token works once Vault has set itself up.
        if ask(root, "/v1/sys/mounts", Value::Null).await.is_ok() {
            let health = ask(root, "/v1/sys/health", Value::Null).await?;
            return Ok(health["version"].as_str().unwrap_or("?").into());
        }
        tokio::time::sleep(START_POLL).await;
    }
    bail!("Vault did not start")
}

impl Vault {
    /// Pinned to the first core.
    pub async fn start(program: &Path, cores: &Cores) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let token = format!("{:032x}", fastrand::u128(..));
        let mut command = Command::new(program);
        command
            .args(["server", "-dev", "-dev-no-store-token"])
            .env_clear()
            .env("VAULT_DEV_LISTEN_ADDRESS", address.to_string())
            .env("VAULT_DEV_ROOT_TOKEN_ID", &token)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let process = Process::start(&mut command, cores, 0..1)
            .with_context(|| format!("cannot start {}", program.display()))?;
        let mut root = Target::default().with_token(Some(token));
        root.url = format!("http://{address}");
        let set_up = Self::set_up(process, root);
        tokio::time::timeout(Duration::from_secs(60), set_up).await?
    }

    async fn set_up(process: Process, root: Target) -> Result<Self> {
        let version = wait_for_version(&root).await?;
        let key = json!({"type": "ed25519", "exportable": true});
        let policy = format!(r#"path "transit/sign/{KEY}" {{ capabilities = ["update"] }}"#);
        ask(&root, "/v1/sys/mounts/transit", json!({"type": "transit"})).await?;
        ask(&root, &format!("/v1/transit/keys/{KEY}"), key).await?;
        ask(&root, "/v1/sys/policy/sign", json!({"policy": policy})).await?;
        let made = ask(
            &root,
            "/v1/auth/token/create",
            json!({"policies": ["sign"]}),
        )
        .await?;
        let export = format!("/v1/transit/export/signing-key/{KEY}");
        let export = ask(&root, &export, Value::Null).await?;
        let seed = export["data"]["keys"]["1"].as_str().map(Base64::decode_vec);
        let mut seed = seed.and_then(Result::ok).context("Vault gave no key")?;
        // The public key follows it.
        seed.truncate(32);
        Ok(Self {
            process,
            version,
            target: root.with_token(made["auth"]["client_token"].as_str().map(Into::into)),
            seed,
        })
    }

    /// The messages of these `sign` jobs, for Vault's key.
    pub async fn cases(&self, reference: &Reference, like: &[Case]) -> Result<Vec<Case>> {
        let mut cases = Vec::new();
        for case in like {
            let Request::Sign(sign) = &case.request else {
                bail!("Vault is sent only `sign` jobs");
            };
            let inline = SignRequest {
                algorithm: "ed25519".into(),
                private_key: Some(self.seed.clone()),
                message: sign.message.clone(),
                ..SignRequest::default()
            };
            let mut case = jobs::from_request(reference, inline.into()).await?;
            if let Response::Sign(signed) = &mut case.expected {
                signed.key_version = Some(1);
            }
            case.request = Request::Sign(SignRequest {
                key: KEY.into(),
                ..sign.clone()
            });
            cases.push(case);
        }
        Ok(cases)
    }
}
