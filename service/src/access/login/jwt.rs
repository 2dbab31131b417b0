//! Admits by a JSON Web Token.

use jsonwebtoken::errors::{Error, ErrorKind};
use jsonwebtoken::{Header, Validation};
use serde_json::Value;
use zeroize::Zeroizing;

use super::key_set::KeySet;
use super::{Refusal, Verdict};
use crate::custody::tokens::{JwtRules, Pattern};

const MAX_BYTES: usize = 16 << 10;

/// How far the issuer's clock may be ahead of ours, in seconds. Expiry has no such grace.
const CLOCK_SKEW: u64 = 60;

/// Bounds the work for a token that names no key.
const MAX_KEYS_TRIED: usize = 4;

pub(super) struct Jwt {
    text: Zeroizing<String>,
    header: Box<Header>,
}

/// The library's own messages may quote the token.
fn cause(error: &Error) -> String {
    match error.kind() {
        ErrorKind::ExpiredSignature => "the JWT has expired".into(),
        ErrorKind::ImmatureSignature => "the JWT is not valid yet".into(),
        ErrorKind::InvalidIssuer => "the JWT has another issuer".into(),
        ErrorKind::InvalidAudience => "the JWT is for another audience".into(),
        ErrorKind::MissingRequiredClaim(name) | ErrorKind::InvalidClaimFormat(name) => {
            format!("the JWT has no valid `{name}`")
        }
        _ => "the JWT is malformed".into(),
    }
}

/// A list matches if one of its items does.
fn matches(pattern: &Pattern, claim: &Value) -> bool {
    match claim {
        Value::String(text) => pattern.matches(text),
        Value::Bool(_) | Value::Number(_) => pattern.matches(&claim.to_string()),
        Value::Array(items) => items.iter().any(|item| matches(pattern, item)),
        Value::Null | Value::Object(_) => false,
    }
}

impl Jwt {
    /// A token that was read from a file may end in a line break.
    pub fn read(text: &str) -> Result<Self, Refusal> {
        if text.len() > MAX_BYTES {
            return Err(format!("the JWT is longer than {MAX_BYTES} bytes").into());
        }
        let text = Zeroizing::new(text.trim().to_owned());
        let header = jsonwebtoken::decode_header(&*text);
        let header =
            header.map_err(|_| "the JWT is malformed, or its algorithm is not supported")?;
        match header.crit {
            Some(_) => Err("the JWT has `crit` extensions".into()),
            None => Ok(Self {
                text,
                header: header.into(),
            }),
        }
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    fn verified_claims(&self, rules: &JwtRules, keys: &KeySet) -> Result<Value, String> {
        let mut validation = Validation::new(self.header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[&rules.issuer]);
        validation.set_audience(&[&rules.audience]);
        validation.validate_nbf = true;
        validation.leeway = CLOCK_SKEW;
        // The library allows the last second, and RFC 7519 does not.
        validation.reject_tokens_expiring_in_less_than = CLOCK_SKEW + 1;
        let mut fault = "the issuer has no key for the JWT's `kid` and `alg`";
        for key in keys.fitting(&self.header).take(MAX_KEYS_TRIED) {
            match jsonwebtoken::decode(&*self.text, key, &validation) {
                Ok(token) => return Ok(token.claims),
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => {
                    fault = "the JWT's signature is wrong";
                }
                Err(error) => return Err(cause(&error)),
            }
        }
        Err(fault.into())
    }

    pub fn check(&self, rules: &JwtRules, keys: &KeySet) -> Verdict {
        let claims = self.verified_claims(rules, keys)?;
        let subject = claims["sub"].as_str().ok_or("the JWT has no valid `sub`")?;
        let differs = |(name, pattern): &(&str, &String)| {
            let claim = match name.starts_with('/') {
                true => claims.pointer(name),
                false => claims.get(name),
            };
            !claim.is_some_and(|claim| matches(&Pattern::new(pattern), claim))
        };
        let further = rules
            .claims
            .iter()
            .map(|(name, pattern)| (&**name, pattern));
        match [("sub", &rules.subject)]
            .into_iter()
            .chain(further)
            .find(differs)
        {
            None => Ok(subject.into()),
            Some((name, _)) => Err(Refusal {
                cause: format!("the claim `{name}` does not match"),
                subject: Some(subject.into()),
            }),
        }
    }
}
