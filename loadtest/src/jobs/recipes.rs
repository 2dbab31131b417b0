//! How to make one job of each kind. Jobs are put together as JSON, where the key fields have the
//! same names in every kind.

use anyhow::{Context, Result, bail, ensure};
use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use eccd_engine::keyfile::Jwk;
use eccd_proto::JobKind::{self, *};
use eccd_proto::v1::{JobResult, SignRequest, job::Request};
use serde_json::{Value, json};

use super::mix::Entry;
use super::{Case, Reference, StoredKeys, Undo};

pub struct Kitchen<'a> {
    reference: &'a Reference,
    message_bytes: usize,
    stored: Option<&'a mut StoredKeys>,
    random: fastrand::Rng,
    bad_jobs: usize,
}

fn request(kind: JobKind, fields: &Value) -> Result<Request> {
    Ok(kind.request_from_json(fields.to_string().as_bytes())?)
}

fn merged(fields: &Value, more: &Value) -> Value {
    let both = [fields, more].into_iter().filter_map(Value::as_object);
    both.flat_map(Clone::clone).collect()
}

impl<'a> Kitchen<'a> {
    pub fn new(
        reference: &'a Reference,
        message_bytes: usize,
        stored: Option<&'a mut StoredKeys>,
    ) -> Self {
        Self {
            reference,
            message_bytes,
            stored,
            random: fastrand::Rng::new(),
            bad_jobs: 0,
        }
    }

    fn bytes(&mut self, length: usize) -> String {
        let mut bytes = vec![0; length];
        self.random.fill(&mut bytes);
        Base64::encode_string(&bytes)
    }

    async fn answer(&self, kind: JobKind, fields: &Value) -> Result<Value> {
        let mut text = Vec::new();
        self.reference
            .run(request(kind, fields)?)
            .await?
            .write_bare_json(&mut text);
        Ok(serde_json::from_slice(&text)?)
    }

    pub async fn make(&mut self, entry: &Entry) -> Result<Case> {
        let (algorithm, message) = (&entry.algorithm, self.bytes(self.message_bytes));
        let Some(kind) = entry.kind else {
            return self.bad().await;
        };
        let fields = match kind {
            Hash => json!({"algorithm": algorithm, "message": message}),
            HashToCurve => json!({"suite": algorithm, "dst": "eccd-loadtest", "message": message}),
            KeyPair => json!({"algorithm": algorithm}),
            JwtSign => return self.jwt(algorithm, message).await,
            _ => return self.keyed(kind, algorithm, message).await,
        };
        let undo = Undo {
            algorithm: algorithm.clone(),
            private_key: None,
        };
        let answer = self.answer(kind, &fields).await?;
        case(kind, &fields, answer, (kind == KeyPair).then_some(undo))
    }

    async fn keyed(&mut self, kind: JobKind, algorithm: &str, message: String) -> Result<Case> {
        let (pair, stored) = match &mut self.stored {
            Some(keys) => {
                let key = keys.key(self.reference, algorithm).await?;
                (key.pair, Some((key.name, key.version)))
            }
            None => (self.reference.key_pair(algorithm).await?, None),
        };
        let inline = |field: &str, bytes: &[u8]| json!({"algorithm": algorithm, field: Base64::encode_string(bytes)});
        let private = inline("private_key", &pair.private_key);
        let public = inline("public_key", &pair.public_key);
        let (plaintext, message) = (json!({"plaintext": message}), json!({"message": message}));
        let (key, inputs) = match kind {
            Sign => (private, message),
            Verify => {
                let signature = self.answer(Sign, &merged(&private, &message)).await?;
                (public, merged(&message, &signature))
            }
            Exchange => {
                let peer = self
                    .answer(KeyPair, &json!({"algorithm": algorithm}))
                    .await?;
                (private, json!({"peer_public_key": peer["public_key"]}))
            }
            HpkeEncap => (public, json!({})),
            HpkeDecap => (
                private,
                json!({"enc": self.answer(HpkeEncap, &public).await?["enc"]}),
            ),
            HpkeSeal => (public, plaintext),
            HpkeOpen => {
                let sealed = self.answer(HpkeSeal, &merged(&public, &plaintext)).await?;
                (
                    private,
                    json!({"enc": sealed["enc"], "ciphertext": sealed["ciphertext"]}),
                )
            }
            _ => bail!("there is no recipe for this job"),
        };
        let mut fields = merged(&key, &inputs);
        let mut answer = self.answer(kind, &fields).await?;
        let is_random = match kind {
            Sign => self.answer(kind, &fields).await? != answer,
            _ => matches!(kind, HpkeEncap | HpkeSeal),
        };
        if let Some((name, version)) = stored {
            fields = merged(&json!({"key": name}), &inputs);
            answer["key_version"] = version.into();
        }
        let undo = Undo {
            algorithm: algorithm.into(),
            private_key: Some(pair.private_key),
        };
        case(kind, &fields, answer, is_random.then_some(undo))
    }

    async fn jwt(&mut self, algorithm: &str, subject: String) -> Result<Case> {
        ensure!(
            algorithm == "ed25519",
            "the load generator checks only Ed25519 tokens"
        );
        let keys = self.stored.as_mut().context("it needs a stored key")?;
        let key = keys.key(self.reference, algorithm).await?;
        let kid = Jwk::of(algorithm.parse()?, &key.pair.public_key).thumbprint();
        let header = format!(r#"{{"alg":"EdDSA","kid":"{kid}","typ":"JWT"}}"#);
        let claims = json!({"sub": subject}).to_string();
        let signed = [&header, &claims]
            .map(|part| Base64UrlUnpadded::encode_string(part.as_bytes()))
            .join(".");
        let sign = SignRequest {
            algorithm: algorithm.into(),
            private_key: Some(key.pair.private_key),
            message: Some(signed.clone().into()),
            ..Default::default()
        };
        let signature =
            Base64UrlUnpadded::encode_string(&self.reference.call(sign).await?.signature);
        let answer = json!({"token": format!("{signed}.{signature}"), "key_version": key.version});
        case(
            JwtSign,
            &json!({"key": key.name, "claims": claims}),
            answer,
            None,
        )
    }

    /// Faults that validation finds, and faults that a kernel finds in one of its lanes.
    async fn bad(&mut self) -> Result<Case> {
        let (key, other, short) = (self.bytes(32), self.bytes(32), self.bytes(31));
        let low_order = Base64::encode_string(&[0; 32]);
        let faults = [
            (Hash, json!({"algorithm": "md5", "message": other})),
            (Sign, json!({"algorithm": "ed25519", "private_key": key})),
            (
                Sign,
                json!({"algorithm": "ed25519", "private_key": short, "message": other}),
            ),
            (
                Sign,
                json!({"algorithm": "x25519", "private_key": key, "message": other}),
            ),
            (
                Exchange,
                json!({"algorithm": "x25519", "private_key": key, "peer_public_key": low_order}),
            ),
            (
                HpkeOpen,
                json!({"algorithm": "hpke-x25519", "private_key": key, "enc": other, "ciphertext": short}),
            ),
        ];
        self.bad_jobs += 1;
        let (kind, fields) = &faults[self.bad_jobs % faults.len()];
        self.reference.bad_case(request(*kind, fields)?).await
    }
}

fn case(kind: JobKind, fields: &Value, answer: Value, random: Option<Undo>) -> Result<Case> {
    let result: JobResult = serde_json::from_str(&json!({kind.name(): answer}).to_string())?;
    let expected = result.response.context("the answer is empty")?;
    Ok(Case {
        request: request(kind, fields)?,
        expected,
        random,
    })
}
