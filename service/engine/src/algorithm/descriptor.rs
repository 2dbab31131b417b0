//! All that the service knows of an algorithm, apart from how to run it.

use eccd_ffi::{DhCurve, Ecdsa, Eddsa, Group, Kem, MlDsa, Schnorr, Xmss};
use eccd_proto::v1::AlgorithmInfo;

use super::{Algorithm, Fields, KeyType, Purpose};

/// The facts of one algorithm. Its known answer is the line of that name in `self_test/answers.txt`.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    pub name: &'static str,
    pub purpose: Purpose,
    pub private_key_len: usize,
    pub public_key_len: usize,
    /// Of the longest signature; 0 unless it signs.
    pub signature_len: usize,
    /// Whether signing twice gives the same bytes.
    pub is_deterministic: bool,
    /// Which of the fields that only some algorithms take it accepts.
    pub fields: Fields,
    /// What the names of its kernels start with, in metrics and benchmarks.
    pub label: &'static str,
    /// `None` if its keys have no standard file form, and are kept as hex.
    pub key_type: Option<KeyType>,
    /// The `alg` of a JWS.
    pub jose: Option<&'static str>,
}

/// What DER adds to r and s at most: three headers and two sign bytes, or P-521's longer header.
const DER_OVERHEAD: usize = 8;

impl Algorithm {
    /// A row for each algorithm. The rest follows from its family.
    #[rustfmt::skip]
    pub fn descriptor(self) -> Descriptor {
        use KeyType as K;
        let row = self.family();
        match self {
            Self::Eddsa(Eddsa::Ed25519) => row.file(K::Ed25519).jose("EdDSA"),
            Self::Eddsa(Eddsa::Ed448) => row.file(K::Ed448).jose("EdDSA"),
            Self::Eddsa(Eddsa::Qdsa25519 | Eddsa::Qdsa25519Strict) => row,
            Self::Ecdsa(Ecdsa::P256) => row.label("p256").file(K::P256).jose("ES256"),
            Self::Ecdsa(Ecdsa::P384) => row.label("p384").file(K::P384).jose("ES384"),
            Self::Ecdsa(Ecdsa::P521) => row.label("p521").file(K::P521).jose("ES512"),
            Self::Ecdsa(Ecdsa::Secp256k1) => row.label("secp256k1").file(K::Secp256k1).jose("ES256K"),
            Self::Schnorr(Schnorr::Bip340) => row,
            Self::MlDsa(MlDsa::MlDsa44) => row.label("mldsa44").file(K::MlDsa44).jose("ML-DSA-44"),
            Self::MlDsa(MlDsa::MlDsa65) => row.label("mldsa65").file(K::MlDsa65).jose("ML-DSA-65"),
            Self::MlDsa(MlDsa::MlDsa87) => row.label("mldsa87").file(K::MlDsa87).jose("ML-DSA-87"),
            Self::Xmss(_) => row,
            Self::Exchange(DhCurve::X25519) => row.file(K::X25519),
            Self::Exchange(DhCurve::X448) => row.file(K::X448),
            Self::Exchange(DhCurve::P256) => row.label("p256").file(K::P256),
            Self::Exchange(DhCurve::P384) => row.label("p384").file(K::P384),
            Self::Exchange(DhCurve::P521) => row.label("p521").file(K::P521),
            Self::Exchange(DhCurve::Secp256k1) => row.label("secp256k1").file(K::Secp256k1),
            Self::Exchange(DhCurve::Gls254) => row.label("gls254"),
            Self::Hpke(Kem::X25519) => row.label("hpke").file(K::X25519),
            Self::Hpke(Kem::X448) => row.file(K::X448),
            Self::Hpke(Kem::P256) => row.file(K::P256),
            Self::Hpke(Kem::P384) => row.file(K::P384),
            Self::Hpke(Kem::P521) => row.file(K::P521),
            Self::Hpke(Kem::XWing) => row,
            Self::Hpke(Kem::MlKem512) => row.label("mlkem512").file(K::MlKem512),
            Self::Hpke(Kem::MlKem768) => row.label("mlkem768").file(K::MlKem768),
            Self::Hpke(Kem::MlKem1024) => row.label("mlkem1024").file(K::MlKem1024),
            Self::Hpke(Kem::MlKem768P256) => row.label("mlkem768_p256"),
            Self::Hpke(Kem::MlKem1024P384) => row.label("mlkem1024_p384"),
            Self::Group(Group::Ristretto255) => row.label("ristretto255"),
            Self::Group(Group::Decaf448) => row.label("decaf448"),
            Self::Group(Group::P256) => row.label("p256").file(K::P256),
            Self::Group(Group::P384) => row.label("p384").file(K::P384),
            Self::Group(Group::P521) => row.label("p521").file(K::P521),
            Self::Oprf(oprf) => Descriptor { key_type: Self::Group(oprf.group()).key_type(), ..row },
        }
    }

    fn family(self) -> Descriptor {
        let keys = |purpose, private_key_len, public_key_len| Descriptor {
            name: self.name(),
            purpose,
            private_key_len,
            public_key_len,
            signature_len: 0,
            is_deterministic: true,
            fields: Fields::NONE,
            label: self.name(),
            key_type: None,
            jose: None,
        };
        let on_curve = |purpose, curve: DhCurve| {
            keys(purpose, curve.private_key_len(), curve.public_key_len())
        };
        let in_group =
            |purpose, group: Group| keys(purpose, group.scalar_len(), group.element_len());
        match self {
            Self::Eddsa(curve) => Descriptor {
                signature_len: curve.signature_len(),
                fields: (Fields::CONTEXT | Fields::PREHASH | Fields::DIGEST)
                    .when(curve.has_variants()),
                ..keys(Purpose::Sign, curve.key_len(), curve.key_len())
            },
            Self::Ecdsa(curve) => Descriptor {
                signature_len: curve.raw_signature_len() + DER_OVERHEAD,
                fields: Fields::DIGEST | Fields::HASH | Fields::FORMAT,
                ..on_curve(Purpose::Sign, curve.curve())
            },
            Self::Schnorr(scheme) => Descriptor {
                signature_len: scheme.signature_len(),
                is_deterministic: false,
                ..keys(Purpose::Sign, scheme.key_len(), scheme.key_len())
            },
            Self::MlDsa(set) => Descriptor {
                signature_len: set.signature_len(),
                is_deterministic: false,
                fields: Fields::CONTEXT | Fields::MU,
                ..keys(Purpose::Sign, MlDsa::SEED_LEN, set.public_key_len())
            },
            Self::Xmss(set) => Descriptor {
                signature_len: set.signature_len(),
                is_deterministic: false,
                ..keys(Purpose::Sign, Xmss::PRIVATE_KEY_LEN, Xmss::PUBLIC_KEY_LEN)
            },
            Self::Exchange(curve) => on_curve(Purpose::Exchange, curve),
            Self::Hpke(kem) => Descriptor {
                fields: Fields::SEED,
                ..keys(Purpose::Hpke, kem.private_key_len(), kem.public_key_len())
            },
            Self::Group(group) => in_group(Purpose::Multiply, group),
            Self::Oprf(oprf) => Descriptor {
                fields: Fields::SEED | Fields::INFO,
                ..in_group(Purpose::Oprf, oprf.group())
            },
        }
    }
}

impl Descriptor {
    fn label(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    fn file(self, key_type: KeyType) -> Self {
        Self {
            key_type: Some(key_type),
            ..self
        }
    }

    fn jose(self, name: &'static str) -> Self {
        Self {
            jose: Some(name),
            ..self
        }
    }

    /// What `GET /v1/info` says of it.
    pub fn info(&self) -> AlgorithmInfo {
        AlgorithmInfo {
            name: self.name.into(),
            purpose: self.purpose.name().into(),
            private_key_bytes: self.private_key_len as u32,
            public_key_bytes: self.public_key_len as u32,
            max_signature_bytes: (self.purpose == Purpose::Sign)
                .then_some(self.signature_len as u32),
            fields: self.fields.names().map(Into::into).collect(),
            key_type: self.key_type.map(|key_type| key_type.name().into()),
            jws_algorithm: self.jose.map(Into::into),
        }
    }
}

#[cfg(test)]
mod tests {
    use eccd_ffi::Engine;

    use super::*;
    use crate::keyfile;

    #[test]
    fn keys_have_the_stated_sizes_and_come_back_from_their_files() {
        let engine = Engine::default();
        for algorithm in
            Algorithm::all().filter(|algorithm| !matches!(algorithm, Algorithm::Xmss(_)))
        {
            let facts = algorithm.descriptor();
            let key = algorithm.generate(&engine, 1).into_single().unwrap();
            let lengths = (key.secret().len(), key.public_key().len());
            assert_eq!(
                lengths,
                (facts.private_key_len, facts.public_key_len),
                "{algorithm}"
            );
            let Some(key_type) = facts.key_type else {
                continue;
            };
            let file = keyfile::private_key_pem(key_type, key.secret(), key.public_key()).unwrap();
            let file = keyfile::read_private(file.as_bytes(), None).unwrap();
            assert_eq!(
                file.load(&engine, algorithm).unwrap().secret(),
                key.secret()
            );
        }
    }
}
