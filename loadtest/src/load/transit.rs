//! `sign` jobs in the form of Vault's Transit API, which eccd and Vault both answer.

use anyhow::{Result, bail};
use base64ct::{Base64, Encoding};
use eccd_proto::v1::job::Request;
use eccd_proto::v1::{JobResult, SignResponse};
use serde::Deserialize;
use serde_json::json;

use super::http::Endpoint;
use crate::jobs::Case;

/// Every answer begins with a random `request_id`, which ends here.
pub const RANDOM_BYTES: usize = r#"{"request_id":"00000000-0000-0000-0000-000000000000""#.len();

pub fn request(endpoint: &Endpoint, cases: &[&Case], batched: bool) -> Result<Vec<u8>> {
    let (mut key, mut inputs) = (None, Vec::new());
    for case in cases {
        let sign = match &case.request {
            Request::Sign(sign)
                if !sign.key.is_empty() && *key.get_or_insert(&sign.key) == &sign.key =>
            {
                sign
            }
            _ => {
                bail!("Transit is sent only `sign` jobs of one stored key; use --mix sign --stored")
            }
        };
        let message = sign.message.as_deref().unwrap_or_default();
        inputs.push(json!({"input": Base64::encode_string(message)}));
    }
    let body = match batched {
        true => json!({"batch_input": inputs}),
        false => inputs.remove(0),
    };
    let path = format!("/v1/transit/sign/{}", key.map_or("", String::as_str));
    Ok(endpoint.post(&path, body.to_string().as_bytes()))
}

#[derive(Deserialize)]
struct Answer {
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    signature: Option<String>,
    key_version: Option<u32>,
    batch_results: Option<Vec<Data>>,
}

impl Data {
    fn result(self) -> JobResult {
        let signed = self.signature.and_then(|text| {
            let prefix = format!("vault:v{}:", self.key_version?);
            Some(SignResponse {
                signature: Base64::decode_vec(text.strip_prefix(&prefix)?).ok()?,
                key_version: self.key_version,
                ..SignResponse::default()
            })
        });
        JobResult {
            response: signed.map(Into::into),
        }
    }
}

pub fn results(body: &[u8]) -> Result<Vec<JobResult>> {
    let mut data = serde_json::from_slice::<Answer>(body)?.data;
    let items = data.batch_results.take().unwrap_or_else(|| vec![data]);
    Ok(items.into_iter().map(Data::result).collect())
}
