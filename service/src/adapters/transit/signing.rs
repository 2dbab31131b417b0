//! `sign` and `verify`: each input becomes one of our jobs, and like neighbours one run.

use std::ops::Range;
use std::sync::mpsc;

use bytes::Bytes;
use eccd_engine::Access;
use eccd_engine::algorithm::Shape;
use eccd_engine::error::{Error, Result};
use eccd_engine::keyfile::KeyType;
use eccd_engine::rows::{Column, Jobs};
use eccd_proto::JobKind;
use eccd_proto::json::base64;
use eccd_proto::v1::job::Request;
use eccd_proto::v1::{SignRequest, VerifyRequest};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::answers::{Form, Results};
use super::params::{self, Loose};
use super::unserved::{self, NO_MACS, NOT_DERIVED};
use super::{digest, keys};
use crate::serve::{Answer, Exchange};

/// The body, and also one item of its `batch_input`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Fields<'a> {
    input: Loose<'a>,
    signature: Loose<'a>,
    signature_context: Loose<'a>,
    reference: Loose<'a>,
    key_version: Loose<'a>,
    hash_algorithm: Loose<'a>,
    /// The older name of `hash_algorithm`.
    algorithm: Loose<'a>,
    prehashed: Loose<'a>,
    marshaling_algorithm: Loose<'a>,
    context: Loose<'a>,
    hmac: Loose<'a>,
    cmac: Loose<'a>,
    mac_length: Loose<'a>,
    batch_input: Option<&'a RawValue>,
}

impl Fields<'_> {
    fn check_served(&self) -> Result<()> {
        unserved::check_fields(&[
            (&self.context, "context", NOT_DERIVED),
            (&self.hmac, "hmac", NO_MACS),
            (&self.cmac, "cmac", NO_MACS),
            (&self.mac_length, "mac_length", NO_MACS),
        ])
    }
}

/// What the route says.
struct Target {
    verify: bool,
    key: String,
    key_type: KeyType,
    hash: Option<String>,
}

/// What all jobs of a call share.
struct Plan {
    form: Form,
    /// Has no field of bytes.
    template: SignRequest,
    /// The field of our job that `input` goes into.
    input: &'static str,
    takes_context: bool,
    /// ECDSA's hash, or none if each digest's length chooses it.
    hash: Option<&'static str>,
}

/// The places of an item's fields among the bytes that were decoded.
struct Item {
    input: Range<u32>,
    /// That of Ed25519ctx, Ed25519ph and ML-DSA.
    context: Option<Range<u32>>,
    /// The version that is named, and the signature, to verify.
    signed: Option<(u32, Range<u32>)>,
    /// Empty but for ECDSA.
    hash: &'static str,
}

impl Item {
    /// What the items of one run have in common.
    fn likeness(&self) -> (bool, Option<u32>, &str) {
        (
            self.context.is_some(),
            self.signed.as_ref().map(|signed| signed.0),
            self.hash,
        )
    }
}

/// Appends to `data`, which stays shorter than the body.
fn decode(text: &str, data: &mut Vec<u8>) -> Option<Range<u32>> {
    let start = data.len() as u32;
    base64::decode_into(text.as_bytes(), false, data).map(|()| start..data.len() as u32)
}

impl Plan {
    fn new(target: Target, fields: &Fields) -> Result<Self> {
        let prehashed = fields.prehashed.flag("prehashed")?;
        let jws = match fields.marshaling_algorithm.word("marshaling_algorithm")? {
            None | Some("asn1") => false,
            Some("jws") => true,
            Some(_) => return Err(Error::must_be("marshaling_algorithm", "asn1 or jws")),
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
        let mut input = if prehashed { "digest" } else { "message" };
        let mut ecdsa_hash = Some("");
        if let Shape::Seeded { .. } = target.key_type.shape() {
            // As in OpenBao, no other hash has a bearing on ML-DSA.
            input = match (hash, prehashed) {
                ("mldsa-mu", true) => "mu",
                ("mldsa-mu", false) => {
                    return Err(Error::must_be("prehashed", "true with mldsa-mu"));
                }
                _ => "message",
            };
        } else if target.key_type.is_weierstrass() {
            template.format = if jws { "raw" } else { "der" }.into();
            ecdsa_hash = digest::hash(hash, prehashed)?;
        } else if prehashed && hash != "sha2-512" {
            return Err(Error::must_be(
                "hash_algorithm",
                "sha2-512 for a prehashed Ed25519 input",
            ));
        } else {
            template.prehash = prehashed;
        }
        Ok(Self {
            form: Form {
                verify: target.verify,
                jws,
            },
            template,
            input,
            hash: ecdsa_hash,
            takes_context: !target.key_type.is_weierstrass(),
        })
    }

    fn item(&self, fields: &Fields, data: &mut Vec<u8>) -> Result<Item> {
        fields.check_served()?;
        let context = fields.signature_context.word("signature_context")?;
        let context = context.map(|text| {
            decode(text, data).ok_or_else(|| Error::must_be("signature_context", "base64"))
        });
        let context = context.transpose()?;
        if context.is_some() && !self.takes_context {
            return Err(Error::unused("signature_context", "an ECDSA key"));
        }
        let input = fields
            .input
            .text("input")?
            .ok_or_else(|| Error::missing("input"))?;
        let mut input = decode(input, data).ok_or_else(|| Error::must_be("input", "base64"))?;
        let hash = self
            .hash
            .map_or_else(|| digest::fit(data, &mut input), Ok)?;
        let signed = self.form.verify.then(|| {
            let text = fields
                .signature
                .word("signature")?
                .ok_or_else(|| Error::missing("signature"))?;
            let parts = text
                .strip_prefix("vault:v")
                .and_then(|rest| rest.split_once(':'));
            parts
                .and_then(|(version, bytes)| version.parse().ok().zip(decode(bytes, data)))
                .ok_or_else(|| Error::must_be("signature", "`vault:v`, a version, `:` and base64"))
        });
        Ok(Item {
            input,
            context,
            signed: signed.transpose()?,
            hash,
        })
    }

    fn request(&self, item: &Item) -> Request {
        let mut sign = self.template.clone();
        sign.hash.push_str(item.hash);
        if !self.form.verify {
            return sign.into();
        }
        Request::Verify(VerifyRequest {
            key: sign.key,
            key_version: item.likeness().1,
            hash: sign.hash,
            prehash: sign.prehash,
            format: sign.format,
            ..VerifyRequest::default()
        })
    }

    /// Takes items that are alike, or one that has failed.
    fn run(&self, items: &[Result<Item>], data: &Bytes) -> Jobs {
        let request = match &items[0] {
            Ok(first) => self.request(first),
            Err(error) => return Err(error.clone()).into(),
        };
        let column = |name, cell: fn(&Item) -> Option<Range<u32>>| {
            let cells = items.iter().flatten().map(cell).collect::<Option<_>>()?;
            let field = request
                .kind()
                .request_fields()
                .iter()
                .find(|field| field.name == name);
            Some(Column::new(
                field.expect("the job has it"),
                data.clone(),
                cells,
            ))
        };
        let columns = [
            column(self.input, |item| Some(item.input.clone())),
            column("context", |item| item.context.clone()),
            column("signature", |item| Some(item.signed.clone()?.1)),
        ];
        Jobs::like(
            Ok(request),
            columns.into_iter().flatten().collect(),
            items.len(),
        )
    }

    /// The runs of some items of `batch_input`, and the `reference` of each item.
    fn runs(&self, texts: Vec<&[u8]>) -> (Vec<Jobs>, Vec<String>) {
        let mut data = Vec::with_capacity(texts.iter().map(|text| text.len() * 3 / 4).sum());
        let read = |text| match params::object::<Fields>(text) {
            Ok(fields) => {
                let reference = fields.reference.text("reference").ok().flatten();
                (
                    self.item(&fields, &mut data),
                    reference.unwrap_or_default().to_owned(),
                )
            }
            Err(error) => (Err(error), String::new()),
        };
        let (items, references): (Vec<_>, _) = texts.into_iter().map(read).unzip();
        let runs = items.chunk_by(|one, next| matches!((one, next), (Ok(one), Ok(next)) if one.likeness() == next.likeness()));
        let data = data.into();
        (
            runs.map(|items| self.run(items, &data)).collect(),
            references,
        )
    }
}

#[allow(clippy::large_enum_variant, reason = "it is made once and taken apart")]
enum Call {
    Single(Form, Jobs),
    /// With the place of each item in the body.
    Batch(Plan, Vec<Range<usize>>),
}

impl Call {
    fn read(target: Target, body: &[u8], max_jobs: usize) -> Result<Self> {
        let fields: Fields = params::object(body)?;
        let plan = Plan::new(target, &fields)?;
        let Some(list) = fields.batch_input else {
            let mut data = Vec::with_capacity(body.len() * 3 / 4);
            let item = plan.item(&fields, &mut data);
            return Ok(Self::Single(plan.form, plan.run(&[item], &data.into())));
        };
        fields.check_served()?;
        // Vault drops it here, so neither using it nor dropping it is safe.
        if fields
            .signature_context
            .word("signature_context")?
            .is_some()
        {
            return Err(Error::must_be(
                "signature_context",
                "in each item of `batch_input`",
            ));
        }
        Ok(Self::Batch(plan, params::items(body, list, max_jobs)?))
    }
}

pub(super) async fn run(
    mut exchange: Exchange<'_>,
    verify: bool,
    key: &str,
    hash: Option<&str>,
) -> Result<Answer> {
    let (caller, max_jobs) = (exchange.caller, exchange.service.limits().max_batch_jobs);
    caller.check_job(if verify {
        JobKind::Verify
    } else {
        JobKind::Sign
    })?;
    let target = Target {
        verify,
        key: key.into(),
        key_type: keys::key_type(&*exchange.key(key)?)?,
        hash: hash.map(Into::into),
    };
    match exchange
        .read(move |body| Call::read(target, body, max_jobs))
        .await?
    {
        Call::Single(form, job) => Ok(form.single(&exchange.run_one(job).await?)),
        Call::Batch(plan, items) => {
            let (to_results, references) = mpsc::channel();
            let results = Results::new(plan.form, references);
            let decode = move |texts: Vec<&[u8]>| {
                let (runs, references) = plan.runs(texts);
                // This fails only if the caller has left.
                let _ = to_results.send(references);
                runs
            };
            Ok(Box::pin(exchange.run_batch(items, decode, results))
                .await?
                .finish())
        }
    }
}
