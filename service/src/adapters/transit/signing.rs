//! `sign` and `verify`: each input becomes one of our jobs.

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use eccd_engine::Outcome;
use eccd_engine::budget::Share;
use eccd_engine::error::{Error, Result};
use eccd_engine::keyfile::KeyType;
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{SignRequest, VerifyRequest};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::params::{self, Loose, invalid};
use super::unserved::{self, NOT_DERIVED};

/// However short an item is, it counts as this much body: a batch is decoded and answered whole.
const ITEM_BYTES: usize = 160;

/// The body, and also one item of its `batch_input`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields<'a> {
    input: Loose,
    signature: Loose,
    signature_context: Loose,
    reference: Loose,
    key_version: Loose,
    hash_algorithm: Loose,
    /// The older name of `hash_algorithm`.
    algorithm: Loose,
    prehashed: Loose,
    marshaling_algorithm: Loose,
    context: Loose,
    hmac: Loose,
    cmac: Loose,
    mac_length: Loose,
    #[serde(borrow)]
    batch_input: Option<&'a RawValue>,
}

impl Fields<'_> {
    fn check_served(&self) -> Result<()> {
        const NO_MACS: &str = "only signatures are verified";
        unserved::check_fields(&[
            (&self.context, "context", NOT_DERIVED),
            (&self.hmac, "hmac", NO_MACS),
            (&self.cmac, "cmac", NO_MACS),
            (&self.mac_length, "mac_length", NO_MACS),
        ])
    }

    /// That of Ed25519ctx and Ed25519ph.
    fn signature_context(&self) -> Result<Option<Vec<u8>>> {
        let text = self.signature_context.word("signature_context")?;
        text.map(|text| decode(text).ok_or_else(|| invalid("signature_context", "base64")))
            .transpose()
    }
}

/// What the route says.
pub(super) struct Target {
    pub verify: bool,
    pub key: String,
    pub key_type: KeyType,
    pub hash: Option<String>,
}

/// What all jobs of a call share.
struct Plan {
    verify: bool,
    /// Has neither message nor digest.
    template: SignRequest,
    takes_context: bool,
    prehashed: bool,
    jws: bool,
}

impl Plan {
    fn new(target: Target, fields: &Fields) -> Result<Self> {
        let prehashed = fields.prehashed.flag("prehashed")?;
        let jws = match fields.marshaling_algorithm.word("marshaling_algorithm")? {
            None | Some("asn1") => false,
            Some("jws") => true,
            Some(_) => return Err(invalid("marshaling_algorithm", "asn1 or jws")),
        };
        let in_body = fields
            .hash_algorithm
            .word("hash_algorithm")?
            .or(fields.algorithm.word("algorithm")?);
        let hash = target.hash.as_deref().or(in_body).unwrap_or("sha2-256");
        let mut template = SignRequest {
            key: target.key,
            ..SignRequest::default()
        };
        if !target.verify {
            template.key_version =
                Some(fields.key_version.number("key_version")?).filter(|&number| number > 0);
        }
        if target.key_type.is_weierstrass() {
            template.format = if jws { "raw" } else { "der" }.into();
            template.hash = match hash {
                "sha2-256" | "sha2-384" | "sha2-512" => hash.replace("2-", ""),
                _ => return Err(invalid("hash_algorithm", "sha2-256, sha2-384 or sha2-512")),
            };
        } else if prehashed && hash != "sha2-512" {
            return Err(invalid(
                "hash_algorithm",
                "sha2-512 for a prehashed Ed25519 input",
            ));
        } else {
            template.prehash = prehashed;
        }
        Ok(Self {
            verify: target.verify,
            template,
            takes_context: !target.key_type.is_weierstrass(),
            prehashed,
            jws,
        })
    }

    fn job(&self, item: &Fields) -> Result<Request> {
        item.check_served()?;
        let context = item.signature_context()?;
        if context.is_some() && !self.takes_context {
            return Err(Error::unused("signature_context", "an ECDSA key"));
        }
        let input = item
            .input
            .text("input")?
            .ok_or_else(|| Error::missing("input"))?;
        let input = Some(decode(input).ok_or_else(|| invalid("input", "base64"))?);
        let (message, digest) = if self.prehashed {
            (None, input)
        } else {
            (input, None)
        };
        let sign = SignRequest {
            message,
            digest,
            context,
            ..self.template.clone()
        };
        if !self.verify {
            return Ok(sign.into());
        }
        let signature = item
            .signature
            .word("signature")?
            .ok_or_else(|| Error::missing("signature"))?;
        let parts = signature
            .strip_prefix("vault:v")
            .and_then(|rest| rest.split_once(':'));
        let (version, signature) = parts
            .and_then(|(version, bytes)| version.parse().ok().zip(decode(bytes)))
            .ok_or_else(|| invalid("signature", "`vault:v`, a version, `:` and base64"))?;
        let SignRequest {
            key,
            message,
            digest,
            hash,
            context,
            prehash,
            format,
            ..
        } = sign;
        let (key_version, signature) = (Some(version), Some(signature));
        let verify = VerifyRequest {
            key,
            key_version,
            message,
            digest,
            hash,
            context,
            prehash,
            format,
            signature,
            ..Default::default()
        };
        Ok(verify.into())
    }
}

/// Either alphabet, padded or not. Line breaks are skipped, as Go's decoder skips them.
fn decode(text: &str) -> Option<Vec<u8>> {
    let standard = text.replace('-', "+").replace('_', "/");
    base64_simd::forgiving_decode_to_vec(standard.as_bytes()).ok()
}

/// What is left of a call once its jobs are taken out.
pub(super) struct Call {
    verify: bool,
    jws: bool,
    /// `None` unless it is a batch.
    references: Option<Vec<String>>,
}

/// `data` for one input, and an item of `batch_results`.
#[derive(Default, Serialize)]
pub(super) struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    key_version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    valid: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Data {
    Single(Answer),
    Batch { batch_results: Vec<Answer> },
}

impl Call {
    pub fn read(
        target: Target,
        body: &[u8],
        max_jobs: usize,
        share: &Share,
    ) -> Result<(Self, Vec<Result<Request>>)> {
        let fields: Fields = params::object(body)?;
        let plan = Plan::new(target, &fields)?;
        let call = |references| Self {
            verify: plan.verify,
            jws: plan.jws,
            references,
        };
        let Some(list) = fields.batch_input else {
            return Ok((call(None), vec![plan.job(&fields)]));
        };
        fields.check_served()?;
        // Vault drops it here, so neither using it nor dropping it is safe.
        if fields.signature_context()?.is_some() {
            return Err(invalid(
                "signature_context",
                "in each item of `batch_input`",
            ));
        }
        let read_item = |item: &RawValue| match params::object::<Fields>(item.get().as_bytes()) {
            Ok(item) => (
                item.reference
                    .text("reference")
                    .ok()
                    .flatten()
                    .unwrap_or_default()
                    .to_owned(),
                plan.job(&item),
            ),
            Err(error) => (String::new(), Err(error)),
        };
        let items = params::items(list, max_jobs)?;
        share.add_body(items.len() * ITEM_BYTES)?;
        let (references, jobs) = items.into_iter().map(read_item).unzip();
        Ok((call(Some(references)), jobs))
    }

    fn answer(&self, outcome: Outcome) -> Result<Answer> {
        Ok(match outcome? {
            Response::Sign(signed) => {
                let encode = if self.jws {
                    Base64UrlUnpadded::encode_string
                } else {
                    Base64::encode_string
                };
                let signature = format!(
                    "vault:v{}:{}",
                    signed.key_version(),
                    encode(&signed.signature)
                );
                Answer {
                    signature: Some(signature),
                    key_version: signed.key_version,
                    ..Answer::default()
                }
            }
            Response::Verify(verdict) => Answer {
                valid: Some(verdict.valid),
                ..Answer::default()
            },
            _ => unreachable!("a job is answered in its own kind"),
        })
    }

    /// Takes an outcome for each of the call's jobs.
    pub fn finish(mut self, mut outcomes: Vec<Outcome>) -> Result<Data> {
        let Some(references) = self.references.take() else {
            return self.answer(outcomes.remove(0)).map(Data::Single);
        };
        let results = outcomes
            .into_iter()
            .zip(references)
            .map(|(outcome, reference)| {
                let answer = self.answer(outcome).unwrap_or_else(|error| Answer {
                    valid: self.verify.then_some(false),
                    error: Some(error.to_string()),
                    ..Answer::default()
                });
                Answer {
                    reference: Some(reference),
                    ..answer
                }
            });
        Ok(Data::Batch {
            batch_results: results.collect(),
        })
    }
}
