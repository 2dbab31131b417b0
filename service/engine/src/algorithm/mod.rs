//! The key algorithms, and the keys that they load.
//!
//! An algorithm is a variant of one of `eccd-ffi`'s enums, and a row in [`Algorithm::descriptor`].

mod descriptor;
mod fields;
mod key_type;
mod xmss;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use eccd_ffi::{
    Batch, DhCurve, Ecdsa, Eddsa, Engine, Group, Kem, KemKeyPair, KeyPair, MlDsa, MlDsaKey, Oprf,
    Report, Schnorr, SchnorrKey, SigningKey, Xmss,
};

pub use self::descriptor::Descriptor;
pub use self::fields::Fields;
pub use self::key_type::{KeyType, Lattice, Shape};
pub use self::xmss::{XmssState, stored_only};
use crate::error::{Error, Reason, Result};

/// What a key is for. It has one purpose only: raw exchange with an HPKE key would decrypt that
/// key's traffic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Sign,
    Exchange,
    Hpke,
    Multiply,
    Oprf,
}

impl Purpose {
    const fn name(self) -> &'static str {
        match self {
            Self::Sign => "sign",
            Self::Exchange => "exchange",
            Self::Hpke => "hpke",
            Self::Multiply => "multiply",
            Self::Oprf => "oprf",
        }
    }
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sign => "signatures",
            Self::Exchange => "key exchange",
            Self::Hpke => "HPKE",
            Self::Multiply => "multiplication",
            Self::Oprf => "an OPRF",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Algorithm {
    Eddsa(Eddsa),
    Ecdsa(Ecdsa),
    Schnorr(Schnorr),
    MlDsa(MlDsa),
    Xmss(Xmss),
    Exchange(DhCurve),
    Hpke(Kem),
    Group(Group),
    Oprf(Oprf),
}

impl Algorithm {
    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::empty()
            .chain(Eddsa::ALL.iter().copied().map(Self::Eddsa))
            .chain(Ecdsa::ALL.iter().copied().map(Self::Ecdsa))
            .chain(Schnorr::ALL.iter().copied().map(Self::Schnorr))
            .chain(MlDsa::ALL.iter().copied().map(Self::MlDsa))
            .chain(Xmss::ALL.iter().copied().map(Self::Xmss))
            .chain(DhCurve::ALL.iter().copied().map(Self::Exchange))
            .chain(Kem::ALL.iter().copied().map(Self::Hpke))
            .chain(Group::ALL.iter().copied().map(Self::Group))
            .chain(Oprf::ALL.iter().copied().map(Self::Oprf))
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Eddsa(curve) => curve.name(),
            Self::Ecdsa(curve) => curve.name(),
            Self::Schnorr(scheme) => scheme.name(),
            Self::MlDsa(set) => set.name(),
            Self::Xmss(set) => set.name(),
            Self::Exchange(curve) => curve.name(),
            Self::Hpke(kem) => kem.name(),
            Self::Group(group) => group.name(),
            Self::Oprf(oprf) => oprf.name(),
        }
    }

    pub fn purpose(self) -> Purpose {
        self.descriptor().purpose
    }

    /// `None` if its keys have no standard file form.
    pub fn key_type(self) -> Option<KeyType> {
        self.descriptor().key_type
    }

    /// Refuses the first of the `given` fields that this algorithm does not take.
    #[inline]
    pub fn check_fields(self, given: Fields) -> Result<()> {
        if given == Fields::NONE {
            return Ok(());
        }
        match given.without(self.descriptor().fields).names().next() {
            Some(field) => Err(Error::unused(field, self)),
            None => Ok(()),
        }
    }

    /// The error for using this algorithm where `wanted` is needed.
    pub fn wrong_purpose(self, wanted: Purpose) -> Error {
        let valid = Self::all().filter(|algorithm| algorithm.purpose() == wanted);
        let valid = valid.map(Self::name).collect::<Vec<_>>().join(", ");
        let purpose = self.purpose();
        let message = format!("the algorithm {self} is for {purpose}; for {wanted} use {valid}");
        Error::new(Reason::WrongPurpose, message)
    }

    /// Loads raw private keys, deriving their public keys side by side.
    pub fn load(self, engine: &Engine, private_keys: &[impl AsRef<[u8]>]) -> Loaded {
        match self {
            Self::Eddsa(curve) => {
                Loaded::new(engine.signing_keys(curve, private_keys), PrivateKey::Eddsa)
            }
            Self::Ecdsa(curve) => {
                Loaded::new(engine.key_pairs(curve.curve(), private_keys), |pair| {
                    PrivateKey::Ecdsa(curve, pair)
                })
            }
            Self::Schnorr(scheme) => Loaded::new(
                engine.schnorr_keys(scheme, private_keys),
                PrivateKey::Schnorr,
            ),
            Self::MlDsa(set) => {
                Loaded::new(engine.ml_dsa_keys(set, private_keys), PrivateKey::MlDsa)
            }
            Self::Xmss(set) => Loaded::refused(private_keys.len(), &stored_only(set)),
            Self::Exchange(curve) => Loaded::new(engine.key_pairs(curve, private_keys), |pair| {
                PrivateKey::Exchange(curve, pair)
            }),
            Self::Hpke(kem) => {
                Loaded::new(engine.hpke_key_pairs(kem, private_keys), PrivateKey::Hpke)
            }
            Self::Group(group) => {
                Loaded::new(engine.group_key_pairs(group, private_keys), |pair| {
                    PrivateKey::Group(group, pair)
                })
            }
            Self::Oprf(oprf) => {
                Loaded::new(engine.group_key_pairs(oprf.group(), private_keys), |pair| {
                    PrivateKey::Oprf(oprf, pair)
                })
            }
        }
    }

    /// A public key as [`PrivateKey::public_key`] gives it: a SEC1 point is checked and
    /// uncompressed.
    pub fn normalize_public_key(self, engine: &Engine, key: Vec<u8>) -> Result<Vec<u8>> {
        let key_type = self.key_type().filter(|key_type| key_type.is_weierstrass());
        let has_such_keys =
            |&&curve: &&DhCurve| key_type.is_some() && Self::Exchange(curve).key_type() == key_type;
        let Some(&curve) = DhCurve::ALL.iter().find(has_such_keys) else {
            return Ok(key);
        };
        Ok(engine
            .normalize_public_keys(curve, &[key])
            .into_single()?
            .to_vec())
    }

    /// Makes `n` keys from the operating system's randomness.
    pub fn generate(self, engine: &Engine, n: usize) -> Loaded {
        match self {
            Self::Eddsa(curve) => {
                Loaded::new(engine.generate_signing_keys(curve, n), PrivateKey::Eddsa)
            }
            Self::Ecdsa(curve) => {
                Loaded::new(engine.generate_key_pairs(curve.curve(), n), |pair| {
                    PrivateKey::Ecdsa(curve, pair)
                })
            }
            Self::Schnorr(scheme) => {
                Loaded::new(engine.generate_schnorr_keys(scheme, n), PrivateKey::Schnorr)
            }
            Self::MlDsa(set) => Loaded::new(engine.generate_ml_dsa_keys(set, n), PrivateKey::MlDsa),
            Self::Xmss(set) => Loaded::refused(n, &stored_only(set)),
            Self::Exchange(curve) => Loaded::new(engine.generate_key_pairs(curve, n), |pair| {
                PrivateKey::Exchange(curve, pair)
            }),
            Self::Hpke(kem) => {
                Loaded::new(engine.generate_hpke_key_pairs(kem, n), PrivateKey::Hpke)
            }
            Self::Group(group) => Loaded::new(engine.generate_group_key_pairs(group, n), |pair| {
                PrivateKey::Group(group, pair)
            }),
            Self::Oprf(oprf) => {
                Loaded::new(engine.generate_group_key_pairs(oprf.group(), n), |pair| {
                    PrivateKey::Oprf(oprf, pair)
                })
            }
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Algorithm {
    type Err = Error;

    /// Reads a name in any letter case.
    fn from_str(name: &str) -> Result<Self> {
        if name.is_empty() {
            return Err(Error::missing("algorithm"));
        }
        let found = Self::all().find(|algorithm| algorithm.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::unknown_name("algorithm", Self::all().map(Self::name)))
    }
}

/// A private key, ready for use, with the public key derived from it. It is wiped on drop.
#[derive(Clone, Debug)]
pub enum PrivateKey {
    Eddsa(SigningKey),
    Ecdsa(Ecdsa, KeyPair),
    Schnorr(SchnorrKey),
    /// The seed and the public key, not their matrices.
    MlDsa(MlDsaKey),
    /// Only the key store makes one.
    Xmss(Arc<dyn XmssState>),
    Exchange(DhCurve, KeyPair),
    Hpke(KemKeyPair),
    Group(Group, KeyPair),
    Oprf(Oprf, KeyPair),
}

impl PrivateKey {
    pub fn algorithm(&self) -> Algorithm {
        match self {
            Self::Eddsa(key) => Algorithm::Eddsa(key.curve()),
            Self::Ecdsa(curve, _) => Algorithm::Ecdsa(*curve),
            Self::Schnorr(key) => Algorithm::Schnorr(key.scheme()),
            Self::MlDsa(key) => Algorithm::MlDsa(key.algorithm()),
            Self::Xmss(signer) => Algorithm::Xmss(signer.key().set()),
            Self::Exchange(curve, _) => Algorithm::Exchange(*curve),
            Self::Hpke(key) => Algorithm::Hpke(key.kem()),
            Self::Group(group, _) => Algorithm::Group(*group),
            Self::Oprf(oprf, _) => Algorithm::Oprf(*oprf),
        }
    }

    /// The raw private key, as [`Algorithm::load`] takes it.
    pub fn secret(&self) -> &[u8] {
        match self {
            Self::Eddsa(key) => key.private_key(),
            Self::Ecdsa(_, pair) | Self::Exchange(_, pair) => &pair.private_key,
            Self::Schnorr(key) => key.private_key(),
            Self::MlDsa(key) => key.private_key(),
            Self::Xmss(signer) => signer.key().private_key(),
            Self::Hpke(key) => key.private_key(),
            Self::Group(_, pair) | Self::Oprf(_, pair) => &pair.private_key,
        }
    }

    pub fn public_key(&self) -> &[u8] {
        match self {
            Self::Eddsa(key) => key.public_key(),
            Self::Ecdsa(_, pair) | Self::Exchange(_, pair) => &pair.public_key,
            Self::Schnorr(key) => key.public_key(),
            Self::MlDsa(key) => key.public_key(),
            Self::Xmss(signer) => signer.public_key(),
            Self::Hpke(key) => key.public_key(),
            Self::Group(_, pair) | Self::Oprf(_, pair) => &pair.public_key,
        }
    }
}

/// One result for each key asked for, in order, and the lanes that made them.
#[derive(Debug)]
pub struct Loaded {
    pub keys: Vec<Result<PrivateKey>>,
    pub report: Report,
}

impl Loaded {
    pub fn new<K>(batch: Batch<K>, wrap: impl Fn(K) -> PrivateKey) -> Self {
        let report = batch.report();
        let keys = batch.into_iter().map(|key| Ok(wrap(key?))).collect();
        Self { keys, report }
    }

    fn refused(n: usize, error: &Error) -> Self {
        Self {
            keys: vec![Err(error.clone()); n],
            report: Report::default(),
        }
    }

    /// The key of a call that asked for one.
    pub fn into_single(mut self) -> Result<PrivateKey> {
        assert_eq!(self.keys.len(), 1, "into_single needs a call for one key");
        self.keys.remove(0)
    }
}
