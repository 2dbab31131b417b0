//! The `jwt_sign` job: a finished JWT (RFC 7519), signed in the same lanes as any `sign`.

use std::collections::BTreeMap;

use base64ct::{Base64UrlUnpadded, Encoding};
use eccd_proto::v1::{JwtSignRequest, JwtSignResponse};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Context;
use super::fields::required;
use super::key::JobKey;
use super::run::Prepared;
use super::signature::{Signed, SignedFields, Wrap, sign_as};
use crate::algorithm::{Algorithm, Fields};
use crate::error::{Error, Reason, Result};
use crate::keyfile::Jwk;

/// The header is read on a thread that others wait for.
const MAX_HEADER_BYTES: usize = 8 << 10;

/// `alg` and `kid` belong to the key, and `b64` would change what is signed (RFC 7797).
const RESERVED: [&str; 3] = ["alg", "kid", "b64"];

pub fn prepare(request: JwtSignRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    required("key", Some(()).filter(|()| !request.key.is_empty()))?;
    let version = cx.stored_version(&request.key, |key| key.version(request.key_version))?;
    let algorithm = version.key.algorithm();
    let descriptor = algorithm.descriptor();
    let alg = descriptor.jose.ok_or_else(|| no_jose_name(algorithm))?;
    let kid = Jwk::of(algorithm, version.key.public_key()).thumbprint();
    let mut start = Vec::new();
    append_part(&header(alg, &kid, &request.header)?, &mut start);
    start.push(b'.');
    cx.expect_output(request.header.len())?;

    let claims = Some(request.claims.into_bytes()).filter(|claims| !claims.is_empty());
    let claims = cx.message("claims", claims)?;
    let takes_format = descriptor.fields.contains(Fields::FORMAT);
    let fields = SignedFields {
        message: Some(claims),
        format: if takes_format { "raw" } else { "" }.into(),
        ..SignedFields::default()
    };
    // For the whole token, but for its claims.
    let room = start.len() + (descriptor.signature_len + 6) * 4 / 3;
    let wrap = move |claims: &[u8]| {
        check_claims(claims)?;
        let mut input = Vec::with_capacity(room + claims.len() * 4 / 3);
        input.extend_from_slice(&start);
        append_part(claims, &mut input);
        Ok(input)
    };
    sign_as::<JwtSignResponse>(
        algorithm,
        JobKey::Stored(version),
        fields,
        Some(Wrap {
            make: Box::new(wrap),
            bytes: room,
        }),
        cx,
    )
}

fn no_jose_name(algorithm: Algorithm) -> Error {
    let valid = Algorithm::all().filter(|other| other.descriptor().jose.is_some());
    let valid = Vec::from_iter(valid.map(Algorithm::name)).join(", ");
    let message = format!("the algorithm {algorithm} cannot sign a JWT; use {valid}");
    Error::new(Reason::WrongPurpose, message)
}

fn header(alg: &str, kid: &str, further: &str) -> Result<Vec<u8>> {
    if further.len() > MAX_HEADER_BYTES {
        let message = format!("`header` is longer than the limit of {MAX_HEADER_BYTES} bytes");
        return Err(Error::new(Reason::MessageTooLarge, message));
    }
    let members: BTreeMap<String, &RawValue> = match further {
        "" => BTreeMap::new(),
        text => serde_json::from_str(text)
            .map_err(|_| Error::invalid("`header` must be a JSON object"))?,
    };
    if let Some(name) = RESERVED.iter().find(|name| members.contains_key(**name)) {
        return Err(Error::invalid(format!("`header` may not set `{name}`")));
    }
    let typ = if members.contains_key("typ") {
        ""
    } else {
        r#","typ":"JWT""#
    };
    let mut header = format!(r#"{{"alg":"{alg}","kid":"{kid}"{typ}"#);
    for (name, value) in members {
        header += &format!(",{}:{value}", serde_json::Value::from(name));
    }
    Ok((header + "}").into_bytes())
}

fn check_claims(claims: &[u8]) -> Result<()> {
    required("claims", claims.first())?;
    let text = str::from_utf8(claims)
        .ok()
        .filter(|text| text.trim_ascii_start().starts_with('{'));
    let object = text.and_then(|text| serde_json::from_str::<IgnoredAny>(text).ok());
    object
        .map(drop)
        .ok_or_else(|| Error::invalid("`claims` must be a JSON object"))
}

/// A token is a credential, so it is encoded in constant time.
fn append_part(bytes: &[u8], token: &mut Vec<u8>) {
    let start = token.len();
    token.resize(start + Base64UrlUnpadded::encoded_len(bytes), 0);
    Base64UrlUnpadded::encode(bytes, &mut token[start..]).expect("the room was just made");
}

impl Signed for JwtSignResponse {
    fn new(mut token: Vec<u8>, signature: &[u8], key_version: Option<u32>) -> Self {
        token.push(b'.');
        append_part(signature, &mut token);
        let token = String::from_utf8(token).expect("base64 is ASCII");
        Self { token, key_version }
    }
}
