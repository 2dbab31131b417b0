//! `sign` jobs in the form of AWS KMS. A request is signed once, and so serves for five minutes.

use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use base64ct::{Base64, Encoding};
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{JobResult, SignResponse};
use ring::{digest, hmac};
use serde_json::{Value, json};

use crate::jobs::Case;
use crate::target::Target;

const SIGNED: &str = "content-type;host;x-amz-date;x-amz-target";

fn hex(bytes: impl AsRef<[u8]>) -> String {
    base16ct::lower::encode_string(bytes.as_ref())
}

fn sha256(text: &str) -> String {
    hex(digest::digest(&digest::SHA256, text.as_bytes()))
}

pub fn request(target: &Target, cases: &[&Case]) -> Result<Vec<u8>> {
    let (id, secret) = target.aws.as_ref().context("KMS needs --stored")?;
    let [
        Case {
            request: Request::Sign(sign),
            ..
        },
    ] = cases
    else {
        bail!("KMS is sent only single Ed25519 `sign` jobs");
    };
    let body = json!({
        "KeyId": format!("alias/{}", sign.key),
        "Message": Base64::encode_string(sign.message()),
        "SigningAlgorithm": "ED25519_SHA_512",
    });
    let (body, endpoint) = (body.to_string(), target.with_token(None).http()?);
    let date = humantime::format_rfc3339_seconds(SystemTime::now())
        .to_string()
        .replace(['-', ':'], "");
    let scope = format!("{}/us-east-1/kms/aws4_request", &date[..8]);
    let values = [
        "application/x-amz-json-1.1",
        &endpoint.authority(),
        &date,
        "TrentService.Sign",
    ];
    let headers = Vec::from_iter(SIGNED.split(';').zip(values));
    let lines: String = headers
        .iter()
        .map(|(name, value)| [name, ":", value, "\n"].concat())
        .collect();
    let canonical = format!("POST\n/\n\n{lines}\n{SIGNED}\n{}", sha256(&body));
    let text = format!("AWS4-HMAC-SHA256\n{date}\n{scope}\n{}", sha256(&canonical));
    let mac = |key: Vec<u8>, part: &str| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes())
            .as_ref()
            .to_vec()
    };
    let signature = hex(scope
        .split('/')
        .chain([&*text])
        .fold(format!("AWS4{secret}").into(), mac));
    let proof = format!(
        "AWS4-HMAC-SHA256 Credential={id}/{scope}, SignedHeaders={SIGNED}, Signature={signature}"
    );
    let further = headers.into_iter().filter(|(name, _)| *name != "host");
    Ok(endpoint
        .with_headers(further.chain([("authorization", &*proof)]))
        .post("/", body.as_bytes()))
}

/// KMS names no version, so that of `case` stands in.
pub fn result(case: &Case, body: &[u8]) -> Result<JobResult> {
    let Response::Sign(expected) = &case.expected else {
        bail!("the job is not `sign`");
    };
    let answer: Value = serde_json::from_slice(body)?;
    let signature = answer["Signature"]
        .as_str()
        .and_then(|text| Base64::decode_vec(text).ok());
    let signed = SignResponse {
        signature: signature.context("it has no signature")?,
        ..expected.clone()
    };
    Ok(JobResult {
        response: Some(signed.into()),
    })
}
