//! A safe batch API over the SIMD elliptic-curve kernels of eccd.
//!
//! Every operation is a method of [`Engine`]. It takes an algorithm and a slice of independent
//! jobs, runs them side by side in SIMD lanes, and returns a [`Batch`]: one `Result` a job, in
//! order. A job that fails changes no other job's result.
//!
//! ```
//! use eccd_ffi::{Eddsa, EddsaInput, Engine, SignJob};
//!
//! let engine = Engine::default();
//! let key = engine.generate_signing_keys(Eddsa::Ed25519, 1).into_single()?;
//! let jobs = ["one", "two", "three"].map(|message| SignJob {
//!     key: (&key).into(),
//!     input: EddsaInput::new(message.as_bytes()),
//! });
//! for signature in engine.sign(Eddsa::Ed25519, &jobs) {
//!     assert_eq!(signature?.len(), 64);
//! }
//! # Ok::<(), eccd_ffi::Error>(())
//! ```
//!
//! A call blocks until its jobs are done and needs [`STACK_BYTES`] of free stack.

// Nothing in Rust names this crate, but it holds the C library.
use eccd_core as _;

mod batch;
mod bytes;
mod call;
mod dh;
mod ecdsa;
mod eddsa;
mod engine;
mod error;
mod group;
mod hash;
mod hash_to_curve;
mod hpke;
mod key;
mod key_table;
mod ladder;
mod ml_dsa;
mod named;
mod oprf;
mod report;
mod schnorr;
mod sys;
mod uniform;
mod xmss;
mod xmss_tree;

pub use batch::{Batch, IntoResults};
pub use bytes::{Bytes, Secret, SecretVec};
pub use dh::{DhCurve, ExchangeJob, KeyPair, SharedSecret};
pub use ecdsa::{Ecdsa, EcdsaInput, EcdsaSignJob, EcdsaSignature, EcdsaVerifyJob, SignatureFormat};
pub use eddsa::{Eddsa, EddsaInput, EddsaMode, SignJob, Signature, SigningKey, VerifyJob};
pub use engine::{Backend, Engine, EngineError, STACK_BYTES};
pub use error::{Error, Field, Result};
pub use group::{DivideJob, Element, Group, Multiplicand, MultiplyJob};
pub use hash::{Digest, Hash};
pub use hash_to_curve::{HashToCurveJob, Point, Suite};
pub use hpke::{
    Aead, DecapJob, Enc, EncapJob, Encapsulated, Export, HpkeOptions, Kdf, Kem, KemKeyPair,
    MlKemDecapJob, OpenJob, Opened, SealJob, Sealed,
};
pub use key::{Key, PrivateKey, PublicKey};
pub use key_table::{KeyTable, TableKind};
pub use ladder::{Coordinate, LadderTable, Montgomery, ThreePointJob, TripleJob};
pub use ml_dsa::{
    MlDsa, MlDsaExpandedKey, MlDsaExpandedPublicKey, MlDsaInput, MlDsaKey, MlDsaMu, MlDsaPublicKey,
    MlDsaSignJob, MlDsaVerifyJob,
};
pub use named::UnknownName;
pub use oprf::{
    BlindEvaluateJob, Blinded, EvaluateJob, Evaluation, FinalizeJob, Oprf, OprfOutput, OprfOutputs,
    ProofCheck,
};
pub use report::{Report, WidthReport};
pub use schnorr::{Schnorr, SchnorrKey, SchnorrSignJob, SchnorrSignature, SchnorrVerifyJob};
pub use uniform::{Codec, EncodeJob, EncodedKeyPair, Encoding, Representative};
pub use xmss::{Xmss, XmssKey, XmssSignJob, XmssVerifyJob};
pub use xmss_tree::{XmssNode, XmssNodes, XmssPlace};

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct ManualExamples;
