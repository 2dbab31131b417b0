//! AWS Signature Version 4, for a POST to `/` with no query.
//!
//! What is wrong with a request's form or its date is said plainly. All that depends on a credential
//! gets one refusal, whose cause only the audit log is told.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use eccd_engine::error::{Error, Reason, Result};
use http::header::AUTHORIZATION;
use http::request::Parts;
use ring::hmac::{self, HMAC_SHA256};
use zeroize::Zeroizing;

use super::answers::Exception;
use super::names::is_arn_part;
use crate::clock::now_seconds;
use crate::custody::keys::{Bearer, Custody, invalid_token};
use crate::custody::tokens::{Id, Token};
use crate::primitives::digest;

const ALGORITHM: &str = "AWS4-HMAC-SHA256";

/// How far a request's date may be from the clock. It can be sent again for that long.
const MAX_SKEW_SECONDS: u64 = 5 * 60;

/// Without these, a captured request could be sent to another server, later, or as another operation.
const MUST_BE_SIGNED: [&str; 3] = ["host", "x-amz-date", "x-amz-target"];

/// Of `KEY/DAY/REGION/kms/aws4_request`. Nothing vouches for it until [`verify`] has passed.
pub(super) struct Claimed<'a> {
    pub access_key_id: &'a [u8],
    pub region: &'a [u8],
}

pub(super) fn claimed(request: &Parts) -> Option<Claimed<'_>> {
    let header = request.headers.get(AUTHORIZATION)?.as_bytes();
    let rest = header
        .strip_prefix(ALGORITHM.as_bytes())?
        .trim_ascii_start();
    let credential = rest.strip_prefix(b"Credential=")?;
    let mut parts = credential.split(|byte| *byte == b'/');
    let (access_key_id, _day, region) = (parts.next()?, parts.next()?, parts.next()?);
    Some(Claimed {
        access_key_id,
        region,
    })
}

struct Authorization<'a> {
    access_key_id: &'a str,
    /// `DAY/REGION/kms/aws4_request`.
    scope: &'a str,
    signed_headers: &'a str,
    signature: [u8; 32],
}

impl<'a> Authorization<'a> {
    fn read(header: &'a str) -> Option<Self> {
        let mut parts = header.strip_prefix(ALGORITHM)?.split(',');
        let mut next = |name| parts.next()?.trim_ascii().strip_prefix(name);
        let (access_key_id, scope) = next("Credential=")?.split_once('/')?;
        let (signed_headers, digits) = (next("SignedHeaders=")?, next("Signature=")?);
        let mut signature = [0; 32];
        let length = base16ct::lower::decode(digits, &mut signature).ok()?.len();
        (length == signature.len() && parts.next().is_none()).then_some(Self {
            access_key_id,
            scope,
            signed_headers,
            signature,
        })
    }
}

/// Seconds since 1970, from such as `20261231T235959Z`.
fn read_date(date: &str) -> Option<u64> {
    let mut long = *b"####-##-##T##:##:##Z";
    let mut given = date.bytes();
    for byte in &mut long {
        match *byte {
            b'#' => *byte = given.next().filter(u8::is_ascii_digit)?,
            b'-' | b':' => {}
            letter => drop(given.next().filter(|given| *given == letter)?),
        }
    }
    let time = humantime::parse_rfc3339(str::from_utf8(&long).ok()?).ok()?;
    let seconds = time.duration_since(UNIX_EPOCH).ok()?.as_secs();
    given.next().is_none().then_some(seconds)
}

fn check_date_and_scope(date: &str, scope: &str, now: u64) -> Result<()> {
    let Some(seconds) = read_date(date) else {
        return Err(Exception::IncompleteSignature.with("X-Amz-Date must read YYYYMMDDTHHMMSSZ"));
    };
    if seconds.abs_diff(now) > MAX_SKEW_SECONDS {
        // AWS's clients know these beginnings, and correct their clocks.
        let fault = if seconds < now {
            "expired"
        } else {
            "not yet current"
        };
        return Err(Exception::InvalidSignature.with(format!(
            "Signature {fault}: X-Amz-Date is over {MAX_SKEW_SECONDS} seconds from the server's clock"
        )));
    }
    let region = (scope.strip_prefix(&date[..8]))
        .and_then(|rest| rest.strip_prefix('/')?.strip_suffix("/kms/aws4_request"));
    match region.is_some_and(is_arn_part) {
        true => Ok(()),
        false => Err(Exception::InvalidSignature.with(
            "the credential's scope must read DAY/REGION/kms/aws4_request, with X-Amz-Date's day",
        )),
    }
}

fn hex_digest(bytes: &[u8]) -> [u8; 64] {
    let mut digits = [0; 64];
    base16ct::lower::encode(&digest(bytes), &mut digits).expect("there is room");
    digits
}

/// Each run of white space becomes one space.
fn push_words(text: &mut Vec<u8>, value: &[u8]) {
    if memchr::memchr2(b' ', b'\t', value).is_none() {
        return text.extend_from_slice(value);
    }
    let words = value
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    text.extend(Vec::from_iter(words).join(&b' '));
}

fn canonical_request(request: &Parts, names: &str, body_hash: &[u8]) -> Result<Vec<u8>> {
    let mut text = Vec::with_capacity(512);
    text.extend_from_slice(b"POST\n/\n\n");
    let (mut previous, mut vital) = ("", 0);
    for name in names.split(';') {
        // In order and so each once, which also keeps the text no longer than the headers.
        if name <= previous || name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return Err(Exception::IncompleteSignature
                .with("SignedHeaders must be in lower case and in order"));
        }
        previous = name;
        vital += usize::from(MUST_BE_SIGNED.contains(&name));
        text.extend_from_slice(name.as_bytes());
        let mut separator = b':';
        for value in request.headers.get_all(name) {
            text.push(std::mem::replace(&mut separator, b','));
            push_words(&mut text, value.as_bytes());
        }
        if separator == b':' {
            // HTTP/2 has the host in its `:authority`.
            let Some(host) = request.uri.authority().filter(|_| name == "host") else {
                return Err(
                    Exception::IncompleteSignature.with("a header in SignedHeaders is missing")
                );
            };
            text.push(separator);
            text.extend_from_slice(host.as_str().as_bytes());
        }
        text.push(b'\n');
    }
    if vital != MUST_BE_SIGNED.len() {
        let message = format!("SignedHeaders must include {}", MUST_BE_SIGNED.join(", "));
        return Err(Exception::IncompleteSignature.with(message));
    }
    for part in [b"\n", names.as_bytes(), b"\n", body_hash] {
        text.extend_from_slice(part);
    }
    Ok(text)
}

fn derive_key(secret: &str, scope: &str) -> hmac::Key {
    let first = Zeroizing::new(["AWS4", secret].concat());
    let next =
        |key, part: &str| hmac::Key::new(HMAC_SHA256, hmac::sign(&key, part.as_bytes()).as_ref());
    (scope.split('/')).fold(hmac::Key::new(HMAC_SHA256, first.as_bytes()), next)
}

/// Only a key that has borne out a signature is kept, so a stranger cannot displace one.
fn check_signature(token: &Token, shown: &Authorization, text: &[u8]) -> Result<()> {
    let check = |key: &hmac::Key| {
        // In constant time.
        hmac::verify(key, text, &shown.signature)
            .map_err(|_| invalid_token(format_args!("the signature is not that of {token}")))
    };
    if let Some((scope, key)) = token.aws_signing_key.load().as_deref()
        && **scope == *shown.scope
    {
        return check(key);
    }
    let Some(secret) = token.aws_secret_access_key() else {
        return Err(invalid_token(format_args!(
            "{token} has no AWS credentials"
        )));
    };
    let derived = Arc::new((shown.scope.into(), derive_key(&secret, shown.scope)));
    check(&derived.1)?;
    token.aws_signing_key.store(Some(derived));
    Ok(())
}

pub(super) fn verify(request: &Parts, body: &[u8], custody: &Custody) -> Result<Bearer> {
    let header =
        |name: &str| (request.headers.get(name)).map(|value| value.to_str().unwrap_or_default());
    let Some(authorization) = header("authorization") else {
        let message = "sign the request with the credentials of a token that was made with `aws`";
        return Err(Error::new(Reason::TokenRequired, message));
    };
    let shown = Authorization::read(authorization).ok_or_else(|| {
        Exception::IncompleteSignature.with(format!(
            "Authorization must read `{ALGORITHM} Credential=..., SignedHeaders=..., Signature=...`"
        ))
    })?;
    if header("x-amz-security-token").is_some_and(|token| !token.is_empty()) {
        let message = "eccd's credentials have no session token; unset AWS_SESSION_TOKEN";
        return Err(Error::new(Reason::InvalidToken, message));
    }
    let date = header("x-amz-date").unwrap_or_default();
    check_date_and_scope(date, shown.scope, now_seconds().cast_unsigned())?;
    let body_hash = hex_digest(body);
    if header("x-amz-content-sha256").is_some_and(|said| said.as_bytes() != body_hash) {
        return Err(Exception::InvalidSignature.with("X-Amz-Content-Sha256 is not the body's hash"));
    }
    let hash = hex_digest(&canonical_request(
        request,
        shown.signed_headers,
        &body_hash,
    )?);
    let text = [
        ALGORITHM.as_bytes(),
        date.as_bytes(),
        shown.scope.as_bytes(),
        &hash,
    ]
    .join(&b'\n');
    let id = Id::from_aws(shown.access_key_id);
    let id = id.ok_or_else(|| invalid_token("the access key id is not one of eccd's"))?;
    custody.bearer_by_proof(id, |token| check_signature(token, &shown, &text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_strictly_and_serves_for_five_minutes_either_way() {
        let (date, scope, time) = (
            "20010909T014640Z",
            "20010909/eu-west-1/kms/aws4_request",
            1_000_000_000,
        );
        for (now, passes) in [
            (time - 301, false),
            (time - 300, true),
            (time + 300, true),
            (time + 301, false),
        ] {
            assert_eq!(
                check_date_and_scope(date, scope, now).is_ok(),
                passes,
                "{now}"
            );
        }
        for bad in [
            "",
            "20010909T014640",
            "20010909T014640Z ",
            "20011309T014640Z",
            "2001090éT014640Z",
            "2001-09-09T01:46:40Z",
        ] {
            assert_eq!(read_date(bad), None, "{bad}");
        }
    }
}
