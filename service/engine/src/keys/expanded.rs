//! The faster forms that a key in use may have.

use eccd_ffi::{Engine, KeyTable, MlDsa, MlDsaExpandedKey, MlDsaExpandedPublicKey, TableKind};

use super::cache::{Cache, Cost, Slot};
use crate::algorithm::{Algorithm, PrivateKey};

pub type KeyCache = Cache<Expanded>;
pub type KeySlot = Slot<Expanded>;

/// An expansion costs about as much as one job spends on it.
const EXPANDING_PAYS_AFTER: usize = 4;

pub enum Expanded {
    /// For verifying or sealing.
    Table(KeyTable),
    /// Loaded, and with ML-KEM also expanded.
    Private(PrivateKey),
    /// It serves both halves.
    MlDsa(MlDsaExpandedKey),
    MlDsaPublic(MlDsaExpandedPublicKey),
}

/// The half of a key that a job uses.
#[derive(Clone, Copy)]
pub enum Half {
    Public,
    Private,
}

/// How to make a form. A stored key has one recipe at most, whichever halves its jobs use, since
/// it has one slot.
#[derive(Clone, Copy)]
pub enum Recipe {
    Table(TableKind),
    Private(Algorithm),
    MlDsa(MlDsa),
    MlDsaPublic(MlDsa),
}

impl Recipe {
    /// `None` where no form would be faster. A stored key is loaded already.
    #[inline]
    pub fn of(algorithm: Algorithm, half: Half, is_stored: bool) -> Option<Self> {
        use Algorithm::{Ecdsa, Eddsa, Hpke, Schnorr};
        Some(match (half, algorithm) {
            (Half::Public, Eddsa(curve)) => Self::Table(curve.into()),
            (Half::Public, Ecdsa(curve)) => Self::Table(curve.into()),
            (Half::Public, Schnorr(scheme)) => Self::Table(scheme.into()),
            (Half::Public, Hpke(kem)) if !kem.is_post_quantum() => Self::Table(kem.into()),
            (Half::Private, Hpke(kem)) if kem.is_post_quantum() => Self::Private(algorithm),
            (Half::Private, Eddsa(_) | Hpke(_) | Schnorr(_)) if !is_stored => {
                Self::Private(algorithm)
            }
            (Half::Public, Algorithm::MlDsa(set)) if !is_stored => Self::MlDsaPublic(set),
            (_, Algorithm::MlDsa(set)) => Self::MlDsa(set),
            _ => return None,
        })
    }

    pub fn cost(self, engine: &Engine) -> Option<Cost> {
        let (bytes, pays_after) = match self {
            Self::Table(kind) => (engine.key_table_bytes(kind)?, KeyTable::PAYS_AFTER),
            Self::Private(Algorithm::Hpke(kem)) => (
                kem.public_key_len() + kem.expanded_key_len(),
                EXPANDING_PAYS_AFTER,
            ),
            Self::Private(_) => (0, EXPANDING_PAYS_AFTER),
            Self::MlDsa(set) => (set.expanded_len(), EXPANDING_PAYS_AFTER),
            Self::MlDsaPublic(set) => (set.expanded_public_len(), EXPANDING_PAYS_AFTER),
        };
        let bytes = bytes + size_of::<Expanded>();
        Some(Cost { bytes, pays_after })
    }

    /// The half that [`Self::build`] takes.
    pub fn source(self) -> Half {
        match self {
            Self::Table(_) | Self::MlDsaPublic(_) => Half::Public,
            Self::Private(_) | Self::MlDsa(_) => Half::Private,
        }
    }

    /// A key that is refused has no form: its jobs go without, and report the fault.
    pub fn build(self, engine: &Engine, key: &[u8]) -> Option<Expanded> {
        match self {
            Self::Table(kind) => engine.key_table(kind, key).map(Expanded::Table),
            Self::MlDsa(set) => {
                let expanded = engine.ml_dsa_expand(set, &[key]).into_single();
                expanded.ok().map(Expanded::MlDsa)
            }
            Self::MlDsaPublic(set) => {
                let expanded = engine.ml_dsa_expand_public(set, &[key]).into_single();
                expanded.ok().map(Expanded::MlDsaPublic)
            }
            Self::Private(algorithm) => {
                let loaded = algorithm.load(engine, &[key]).into_single().ok()?;
                Some(Expanded::Private(match (&loaded, algorithm) {
                    (PrivateKey::Hpke(pair), Algorithm::Hpke(kem)) => {
                        PrivateKey::Hpke(engine.expand_hpke_keys(kem, &[pair]).into_single().ok()?)
                    }
                    _ => loaded,
                }))
            }
        }
    }
}
