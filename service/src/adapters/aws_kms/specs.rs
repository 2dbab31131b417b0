//! KMS's names for our algorithms.

use eccd_engine::algorithm::Algorithm;
use eccd_engine::error::{Error, Reason, Result};
use eccd_ffi::{DhCurve, Ecdsa, Eddsa, Kem, MlDsa};

use super::unserved::unsupported;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Sign,
    Agree,
    Encapsulate,
}

impl Usage {
    const ALL: [Self; 3] = [Self::Sign, Self::Agree, Self::Encapsulate];

    /// The `KeyUsage`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Sign => "SIGN_VERIFY",
            Self::Agree => "KEY_AGREEMENT",
            Self::Encapsulate => "ENCAPSULATE_DECAPSULATE",
        }
    }

    /// The field that chooses an algorithm.
    pub const fn algorithm_field(self) -> &'static str {
        match self {
            Self::Sign => "SigningAlgorithm",
            Self::Agree => "KeyAgreementAlgorithm",
            Self::Encapsulate => "EncapsulationAlgorithm",
        }
    }

    /// The field that lists a key's algorithms.
    pub fn offers_field(self) -> String {
        format!("{}s", self.algorithm_field())
    }
}

pub(super) const ED25519_PH: &str = "ED25519_PH_SHA_512";

pub(super) struct Spec {
    pub algorithm: Algorithm,
    /// The `KeySpec`.
    pub name: &'static str,
    pub usage: Usage,
    /// KMS's algorithms for such a key. Clients take the first as the default.
    pub offers: &'static [&'static str],
}

const fn spec(
    algorithm: Algorithm,
    name: &'static str,
    usage: Usage,
    offers: &'static [&'static str],
) -> Spec {
    Spec {
        algorithm,
        name,
        usage,
        offers,
    }
}

#[rustfmt::skip]
const SPECS: &[Spec] = &[
    spec(Algorithm::Ecdsa(Ecdsa::P256), "ECC_NIST_P256", Usage::Sign, &["ECDSA_SHA_256"]),
    spec(Algorithm::Ecdsa(Ecdsa::P384), "ECC_NIST_P384", Usage::Sign, &["ECDSA_SHA_384"]),
    spec(Algorithm::Ecdsa(Ecdsa::P521), "ECC_NIST_P521", Usage::Sign, &["ECDSA_SHA_512"]),
    spec(Algorithm::Ecdsa(Ecdsa::Secp256k1), "ECC_SECG_P256K1", Usage::Sign, &["ECDSA_SHA_256"]),
    spec(Algorithm::Eddsa(Eddsa::Ed25519), "ECC_NIST_EDWARDS25519", Usage::Sign, &["ED25519_SHA_512", ED25519_PH]),
    spec(Algorithm::MlDsa(MlDsa::MlDsa44), "ML_DSA_44", Usage::Sign, &["ML_DSA_SHAKE_256"]),
    spec(Algorithm::MlDsa(MlDsa::MlDsa65), "ML_DSA_65", Usage::Sign, &["ML_DSA_SHAKE_256"]),
    spec(Algorithm::MlDsa(MlDsa::MlDsa87), "ML_DSA_87", Usage::Sign, &["ML_DSA_SHAKE_256"]),
    spec(Algorithm::Exchange(DhCurve::P256), "ECC_NIST_P256", Usage::Agree, &["ECDH"]),
    spec(Algorithm::Exchange(DhCurve::P384), "ECC_NIST_P384", Usage::Agree, &["ECDH"]),
    spec(Algorithm::Exchange(DhCurve::P521), "ECC_NIST_P521", Usage::Agree, &["ECDH"]),
    spec(Algorithm::Hpke(Kem::MlKem512), "ML_KEM_512", Usage::Encapsulate, &["ML_KEM"]),
    spec(Algorithm::Hpke(Kem::MlKem768), "ML_KEM_768", Usage::Encapsulate, &["ML_KEM"]),
    spec(Algorithm::Hpke(Kem::MlKem1024), "ML_KEM_1024", Usage::Encapsulate, &["ML_KEM"]),
];

impl Spec {
    /// `None` for an algorithm that KMS lacks.
    pub fn of(algorithm: Algorithm) -> Option<&'static Self> {
        SPECS.iter().find(|spec| spec.algorithm == algorithm)
    }

    pub fn named(name: &str, usage: Option<&str>) -> Result<&'static Self> {
        let lack = match name {
            "SYMMETRIC_DEFAULT" => Some("symmetric encryption; give an asymmetric `KeySpec`"),
            "RSA_2048" | "RSA_3072" | "RSA_4096" => Some("RSA"),
            "HMAC_224" | "HMAC_256" | "HMAC_384" | "HMAC_512" => Some("HMAC keys"),
            "SM2" => Some("SM2"),
            _ => None,
        };
        if let Some(lack) = lack {
            return Err(unsupported(name, lack));
        }
        let specs = || SPECS.iter().filter(|spec| spec.name == name);
        if specs().next().is_none() {
            let once = SPECS.iter().filter(|spec| spec.usage != Usage::Agree);
            return Err(Error::unknown_name("KeySpec", once.map(|spec| spec.name)));
        }
        specs()
            .find(|spec| Some(spec.usage.name()) == usage)
            .ok_or_else(|| {
                let usages = Usage::ALL
                    .into_iter()
                    .filter(|usage| specs().any(|spec| spec.usage == *usage));
                let usages = Vec::from_iter(usages.map(Usage::name)).join(" or ");
                Error::new(
                    Reason::InvalidField,
                    format!("with {name}, `KeyUsage` must be {usages}"),
                )
            })
    }

    /// KMS's name for the algorithm that was `asked` for, if this key has it for `usage`.
    pub fn choose(&self, usage: Usage, asked: &str) -> Result<&'static str> {
        let found = self
            .offers
            .iter()
            .find(|offer| usage == self.usage && **offer == asked);
        found.copied().ok_or_else(|| {
            let (own, field) = (self.usage.name(), self.usage.algorithm_field());
            let offers = self.offers.join(" or ");
            let message = format!(
                "this {} key is for {own}, with the `{field}` {offers}",
                self.name
            );
            Error::new(Reason::WrongPurpose, message)
        })
    }
}
