//! An issuer's JWK Set. Each key says which algorithms it is for; a token cannot choose another.

use eccd_engine::keyfile::is_secret_jwk;
use jsonwebtoken::jwk::{AlgorithmParameters, EllipticCurve, Jwk, KeyOperations, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header};
use serde::Deserialize;
use serde_json::Value;

pub(super) const MAX_BYTES: usize = 64 << 10;

struct Key {
    id: Option<String>,
    algorithms: Vec<Algorithm>,
    key: DecodingKey,
}

#[derive(Default)]
pub(super) struct KeySet(Vec<Key>);

impl Key {
    /// `None` for one that cannot verify a token here, which RFC 7517 says to pass over.
    fn of(member: &Value) -> Option<Self> {
        let jwk = Jwk::deserialize(member).ok()?;
        let possible = match &jwk.algorithm {
            AlgorithmParameters::RSA(_) => AlgorithmFamily::Rsa.algorithms(),
            AlgorithmParameters::EllipticCurve(key) if key.curve == EllipticCurve::P256 => {
                &[Algorithm::ES256]
            }
            AlgorithmParameters::EllipticCurve(key) if key.curve == EllipticCurve::P384 => {
                &[Algorithm::ES384]
            }
            AlgorithmParameters::OctetKeyPair(key) if key.curve == EllipticCurve::Ed25519 => {
                &[Algorithm::EdDSA]
            }
            _ => &[],
        };
        let (key, common) = (DecodingKey::from_jwk(&jwk).ok()?, jwk.common);
        let is_named = |algorithm: &Algorithm| {
            common
                .key_algorithm
                .is_none_or(|named| named == (*algorithm).into())
        };
        let algorithms = Vec::from_iter(possible.iter().copied().filter(is_named));
        let verifies = common
            .public_key_use
            .is_none_or(|purpose| purpose == PublicKeyUse::Signature)
            && common
                .key_operations
                .is_none_or(|all| all.contains(&KeyOperations::Verify));
        (verifies && !algorithms.is_empty()).then_some(Self {
            id: common.key_id,
            algorithms,
            key,
        })
    }
}

fn members(text: &[u8]) -> Result<Vec<Value>, String> {
    #[derive(Deserialize)]
    struct Set {
        keys: Vec<Value>,
    }
    if text.len() > MAX_BYTES {
        return Err(format!("is longer than {MAX_BYTES} bytes"));
    }
    let set =
        serde_json::from_slice::<Set>(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text));
    set.map(|set| set.keys)
        .map_err(|_| "is not a JWK Set: a JSON object with a list of `keys`".into())
}

impl KeySet {
    pub fn read(text: &[u8]) -> Result<Self, String> {
        Ok(Self(members(text)?.iter().filter_map(Key::of).collect()))
    }

    /// For a role's own set, which is shown to whoever lists the role.
    pub fn check(text: &str) -> Result<(), String> {
        let members = members(text.as_bytes())?;
        if members.iter().any(is_secret_jwk) {
            return Err("holds a private or symmetric key; give public keys only".into());
        }
        let usable = members.iter().find_map(Key::of).map(drop);
        usable.ok_or_else(|| "has no RSA, P-256, P-384 or Ed25519 key for signatures".into())
    }

    pub fn fitting<'a>(&'a self, header: &'a Header) -> impl Iterator<Item = &'a DecodingKey> {
        let fits = |key: &&Key| {
            key.algorithms.contains(&header.alg)
                && (header.kid.is_none() || key.id.is_none() || key.id == header.kid)
        };
        self.0.iter().filter(fits).map(|key| &key.key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_takes_no_set_with_a_secret() {
        for member in ["d", "k", "priv"] {
            let problem = KeySet::check(&format!(r#"{{"keys": [{{"{member}": "AA"}}]}}"#));
            assert!(problem.unwrap_err().contains("private"), "{member}");
        }
    }
}
