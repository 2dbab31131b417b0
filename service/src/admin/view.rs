//! The public side of keys and tokens, as the schema has it.

use eccd_engine::algorithm::Algorithm;
use eccd_engine::keyfile::Jwk;
use eccd_engine::keys::{StoredKey, Version};
use eccd_proto::{Duration, Timestamp, v1};

use crate::custody::tokens::Token;

fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp {
        seconds: milliseconds / 1000,
        nanos: (milliseconds % 1000) as i32 * 1_000_000,
    }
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

pub(super) fn token(token: &Token) -> v1::Token {
    v1::Token {
        name: token.name.to_string(),
        keys: token.keys.patterns(),
        jobs: token.jobs.patterns(),
        created_at: Some(at_second(token.created_at)),
        expires_at: token.expires_ms.map(timestamp),
        token: None,
    }
}
