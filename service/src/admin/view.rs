//! The public side of keys, tokens and roles, as the schema has it.

use std::sync::Arc;

use eccd_engine::algorithm::Algorithm;
use eccd_engine::keyfile::Jwk;
use eccd_engine::keys::{StoredKey, Version};
use eccd_proto::{Duration, Timestamp, v1};

use crate::custody::tokens::{Admission, Holder, KeySource};

pub(super) fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp {
        seconds: milliseconds / 1000,
        nanos: (milliseconds % 1000) as i32 * 1_000_000,
    }
}

pub(super) fn duration(milliseconds: i64) -> Duration {
    let Timestamp { seconds, nanos } = timestamp(milliseconds);
    Duration { seconds, nanos }
}

fn at_second(seconds: i64) -> Timestamp {
    timestamp(seconds.saturating_mul(1000))
}

fn jwk(key: &StoredKey, version: &Version) -> Jwk {
    Jwk::of(key.algorithm, version.key.public_key())
}

pub(super) fn key(key: &StoredKey) -> v1::Key {
    let versions = key.versions.iter().map(|version| v1::KeyVersion {
        version: version.number,
        state: version.state.name().into(),
        public_key: version.key.public_key().into(),
        kid: match version.is_generated() {
            true => jwk(key, version).thumbprint(),
            false => String::new(),
        },
        signatures_left: version.signatures_left(),
        generated_percent: matches!(key.algorithm, Algorithm::Xmss(_))
            .then_some(version.generated_percent),
        closed: version.closed.then_some(true),
        created_at: Some(at_second(version.created_at)),
        last_used_at: Some(version.last_use.latest())
            .filter(|time| *time > 0)
            .map(at_second),
        deletes_at: version.notes().deletes_at.map(at_second),
        activates_at: key
            .activations
            .iter()
            .find(|(number, _)| *number == version.number)
            .map(|&(_, time)| at_second(time)),
    });
    v1::Key {
        name: key.name.to_string(),
        algorithm: key.algorithm.name().into(),
        current_version: key.current_version,
        versions: versions.collect(),
        exportable: key.exportable,
        published: key.settings.published,
        protected: key.settings.protected,
        rotation_period: (key.settings.rotation_period > 0).then(|| Duration {
            seconds: key.settings.rotation_period.into(),
            nanos: 0,
        }),
    }
}

/// `None` unless JWS has an algorithm for this key.
pub(super) fn signing_jwks(key: &StoredKey) -> Option<impl Iterator<Item = v1::Jwk>> {
    let alg = key.algorithm.descriptor().jose?;
    Some(key.serving().map(move |version| {
        let jwk = jwk(key, version);
        v1::Jwk {
            kid: jwk.thumbprint(),
            kty: jwk.kty.into(),
            crv: jwk.crv.map(Into::into),
            r#pub: jwk.r#pub,
            x: jwk.x,
            y: jwk.y,
            alg: alg.into(),
            r#use: "sig".into(),
        }
    }))
}

pub(super) fn token(holder: &Holder) -> v1::Token {
    let (token, rights) = (&holder.token, &holder.token.rights);
    v1::Token {
        name: token.short_name().into(),
        keys: rights.keys.patterns(),
        jobs: rights.jobs.patterns(),
        manage: rights.manage.patterns(),
        rate: rights.rate,
        created_at: Some(at_second(token.created_at)),
        expires_at: token.expires_ms.map(timestamp),
        made_by: holder.makers.first().map(ToString::to_string),
        aws_access_key_id: token.aws_access_key_id(),
        aws_secret_access_key: None,
        token: None,
    }
}

pub(super) fn role(holder: &Holder) -> v1::Role {
    let (token, terms) = (token(holder), holder.token.role.as_ref());
    let mut role = v1::Role {
        name: token.name,
        keys: token.keys,
        jobs: token.jobs,
        manage: token.manage,
        rate: token.rate,
        created_at: token.created_at,
        expires_at: token.expires_at,
        made_by: token.made_by,
        ttl: terms.map(|terms| duration(terms.ttl_ms)),
        ..v1::Role::default()
    };
    match terms.map(|terms| terms.admits.clone()) {
        None => {}
        Some(Admission::Certificate(pattern)) => role.certificate_san = Some(pattern),
        Some(Admission::Jwt(rules)) => {
            let rules = Arc::unwrap_or_clone(rules);
            (role.issuer, role.audience) = (Some(rules.issuer), Some(rules.audience));
            (role.subject, role.claims) = (Some(rules.subject), rules.claims);
            match rules.keys {
                KeySource::Given(text) => role.jwks = Some(text),
                KeySource::Fetched(address) => {
                    (role.jwks_url, role.issuer_ca) = (address.url, address.ca)
                }
            }
        }
    }
    role
}
