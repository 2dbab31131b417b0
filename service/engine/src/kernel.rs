//! The names of the core's entry points.

use std::fmt;

use eccd_ffi::{Codec, DhCurve, Hash, Suite};

use crate::algorithm::{Algorithm, Purpose};

/// One operation of one algorithm. It displays as the `kernel` label of the metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    algorithm: &'static str,
    operation: &'static str,
}

impl Kernel {
    /// `algorithm` is the API's name for the algorithm or the suite. A hash has no `operation`.
    pub const fn new(algorithm: &'static str, operation: &'static str) -> Self {
        Self {
            algorithm,
            operation,
        }
    }
}

/// What a kernel is an operation of: a key algorithm, or something that takes no key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Hash(Hash),
    Suite(Suite),
    Key(Algorithm),
    Codec(Codec),
}

impl Subject {
    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::empty()
            .chain(Hash::ALL.iter().copied().map(Self::Hash))
            .chain(Suite::ALL.iter().copied().map(Self::Suite))
            .chain(Algorithm::all().map(Self::Key))
            .chain(Codec::ALL.iter().copied().map(Self::Codec))
    }

    /// Reads a name in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|subject| subject.name().eq_ignore_ascii_case(name))
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Hash(hash) => hash.name(),
            Self::Suite(suite) => suite.name(),
            Self::Key(algorithm) => algorithm.name(),
            Self::Codec(codec) => codec.name(),
        }
    }

    /// Its kernels, by what it is for. Not every KEM has the authenticated ones.
    #[rustfmt::skip]
    pub fn kernels(self) -> impl Iterator<Item = Kernel> {
        let operations: &[&str] = match self {
            Self::Hash(_) => &[""],
            Self::Suite(_) => &["h2c"],
            Self::Codec(_) => &["keygen", "encode", "decode"],
            Self::Key(algorithm) => match algorithm.purpose() {
                Purpose::Sign => &["keygen", "sign", "verify"],
                Purpose::Exchange => &["keygen", "shared"],
                Purpose::Hpke => &[
                    "keygen", "derive", "encap", "decap", "seal", "open",
                    "auth_encap", "auth_decap", "auth_seal", "auth_open",
                ],
                Purpose::Multiply => &["keygen", "mul", "hash_mul", "rekey"],
                Purpose::Oprf => &["keygen", "derive", "evaluate", "verify", "blind", "blind_evaluate", "finalize"],
            },
        };
        operations.iter().map(move |operation| Kernel::new(self.name(), operation))
    }
}

fn suite_label(suite: Suite) -> &'static str {
    match suite {
        Suite::Edwards25519Ro => "h2c_edwards25519",
        Suite::Edwards25519Nu => "h2c_edwards25519_nu",
        Suite::Curve25519Ro => "h2c_curve25519",
        Suite::Curve25519Nu => "h2c_curve25519_nu",
        Suite::Ristretto255Ro => "h2c_ristretto255",
        Suite::Edwards448Ro => "h2c_edwards448",
        Suite::Edwards448Nu => "h2c_edwards448_nu",
        Suite::Curve448Ro => "h2c_curve448",
        Suite::Curve448Nu => "h2c_curve448_nu",
        Suite::Decaf448Ro => "h2c_decaf448",
        Suite::P256Ro => "h2c_p256",
        Suite::P256Nu => "h2c_p256_nu",
        Suite::P384Ro => "h2c_p384",
        Suite::P384Nu => "h2c_p384_nu",
        Suite::P521Ro => "h2c_p521",
        Suite::P521Nu => "h2c_p521_nu",
        Suite::Secp256k1Ro => "h2c_secp256k1",
        Suite::Secp256k1Nu => "h2c_secp256k1_nu",
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, operation) = match (Subject::named(self.algorithm), self.operation) {
            (Some(Subject::Suite(suite)), _) => (suite_label(suite), ""),
            (
                Some(Subject::Key(Algorithm::Exchange(DhCurve::X25519 | DhCurve::X448))),
                operation,
            ) => (self.algorithm, operation),
            (Some(Subject::Key(algorithm)), "shared") => (algorithm.descriptor().label, "ecdh"),
            (Some(Subject::Key(algorithm)), operation) => (algorithm.descriptor().label, operation),
            (_, operation) => (self.algorithm, operation),
        };
        f.write_str(&label.replace('-', "_"))?;
        match operation {
            "" => Ok(()),
            _ => write!(f, "_{operation}"),
        }
    }
}
