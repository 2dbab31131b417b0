//! Why one job failed.

use std::fmt;

use crate::{Ecdsa, Hash, SignatureFormat, sys};

/// The outcome of one job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The input of a job that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Field {
    Aad,
    BlindedElements,
    Blinds,
    Ciphertext,
    Context,
    Difference,
    Digest,
    Dst,
    Enc,
    EvaluatedElements,
    Export,
    Info,
    Input,
    Inputs,
    Mu,
    P,
    PeerPublicKey,
    Plaintext,
    Point,
    Prehash,
    PrivateKey,
    Proof,
    Psk,
    PskId,
    PublicKey,
    Q,
    Representative,
    Scalar,
    Seed,
    SenderPrivateKey,
    SenderPublicKey,
    Uncompressed,
}

impl Field {
    /// The field's name in eccd's API.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Aad => "aad",
            Self::BlindedElements => "blinded_elements",
            Self::Blinds => "blinds",
            Self::Ciphertext => "ciphertext",
            Self::Context => "context",
            Self::Difference => "difference",
            Self::Digest => "digest",
            Self::Dst => "dst",
            Self::Enc => "enc",
            Self::EvaluatedElements => "evaluated_elements",
            Self::Export => "exports",
            Self::Info => "info",
            Self::Input => "input",
            Self::Inputs => "inputs",
            Self::Mu => "mu",
            Self::P => "p",
            Self::PeerPublicKey => "peer_public_key",
            Self::Plaintext => "plaintext",
            Self::Point => "point",
            Self::Prehash => "prehash",
            Self::PrivateKey => "private_key",
            Self::Proof => "proof",
            Self::Psk => "psk",
            Self::PskId => "psk_id",
            Self::PublicKey => "public_key",
            Self::Q => "q",
            Self::Representative => "representative",
            Self::Scalar => "scalar",
            Self::Seed => "seed",
            Self::SenderPrivateKey => "sender_private_key",
            Self::SenderPublicKey => "sender_public_key",
            Self::Uncompressed => "uncompressed",
        }
    }

    /// `bytes`, if there are exactly `expected` of them.
    pub(crate) fn exactly(self, expected: usize, bytes: &[u8]) -> Result<&[u8]> {
        let (field, actual) = (self, bytes.len());
        if actual != expected {
            return Err(Error::Length {
                field,
                expected,
                actual,
            });
        }
        Ok(bytes)
    }

    pub(crate) fn at_most(self, max: usize, actual: usize) -> Result<()> {
        if actual > max {
            return Err(Error::TooLong {
                field: self,
                max,
                actual,
            });
        }
        Ok(())
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why one job failed. It holds names and lengths, never a caller's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Error {
    #[error("{field} must be {expected} bytes long, not {actual}")]
    Length {
        field: Field,
        expected: usize,
        actual: usize,
    },
    #[error("{field} must be at least {min} bytes long, not {actual}")]
    TooShort {
        field: Field,
        min: usize,
        actual: usize,
    },
    #[error("{field} must be at most {max} bytes long, not {actual}")]
    TooLong {
        field: Field,
        max: usize,
        actual: usize,
    },
    #[error("{field} must have at most {max} items, not {actual}")]
    TooMany {
        field: Field,
        max: usize,
        actual: usize,
    },
    #[error("{field} must have one item for each input: {expected}, not {actual}")]
    ListLength {
        field: Field,
        expected: usize,
        actual: usize,
    },
    #[error("{0} must not be empty")]
    Empty(Field),
    #[error("{missing} is required with {given}")]
    Missing { missing: Field, given: Field },
    #[error("{field} cannot be used with {algorithm}")]
    Unused {
        field: Field,
        algorithm: &'static str,
    },
    #[error("the hash {0} cannot be used with {1}")]
    HashNotOffered(Hash, Ecdsa),
    #[error("the format {0} cannot be used with {1}")]
    FormatNotOffered(SignatureFormat, Ecdsa),
    #[error("the key is for {actual}, not {expected}")]
    WrongAlgorithm {
        expected: &'static str,
        actual: &'static str,
    },
    #[error("the private key is not a scalar between 1 and the group's order")]
    InvalidPrivateKey,
    #[error("the public key or point does not encode a point on the curve, or has a wrong order")]
    InvalidPoint,
    #[error("the other party's public key is a low-order point, so the secret would be all zeros")]
    LowOrderPoint,
    #[error("the public key has small order, so it is no signer's and would accept forgeries")]
    SmallOrderKey,
    #[error("{0} holds the identity, or bytes that encode no element of the group")]
    InvalidElement(Field),
    #[error("a blind is not a scalar between 1 and the group's order")]
    InvalidBlind,
    #[error("the proof does not hold for these elements, this public key and this info")]
    InvalidProof,
    /// Only someone who knows the key can find such an info, so the key should be replaced.
    #[error("the info cancels the key, which leaves the identity")]
    Identity,
    #[error("the point has no elligator2 form, as half of all points have none")]
    NoRepresentative,
    #[error("the points are not P, Q and Q - P on this curve")]
    UnrelatedPoints,
    #[error("q is a low-order point, which has no table")]
    LowOrderBase,
    /// The one error for an HPKE message that does not open, whatever is wrong with it.
    #[error("the message could not be opened with this key and these options")]
    OpenFailed,
    #[error("{0} has no authenticated mode; leave out the sender's key")]
    NoAuthenticatedMode(&'static str),
    #[error("public_key is not a valid ML-KEM key: it has a coefficient of 3329 or more")]
    InvalidMlKemKey,
    #[error("the decapsulation key holds a public key that is invalid or lacks the hash beside it")]
    InvalidDecapsulationKey,
    #[error("public_key does not begin with the OID of {0}")]
    WrongOid(&'static str),
    #[error("an index or a node lies outside the key's trees, or outside the nodes given")]
    XmssPosition,
    #[error("the operating system gave no random bytes: {0}")]
    Random(getrandom::Error),
    /// A bug in the calling program.
    #[error("the table was built for another key, algorithm or back end")]
    WrongTable,
    /// A refusal that this crate's own checks should have forestalled: a bug.
    #[error("the core refused the job with status {0}")]
    Core(u32),
}

impl Error {
    /// Whether the job's input is at fault, rather than the machine or the program.
    pub const fn is_bad_input(self) -> bool {
        !matches!(self, Self::Random(_) | Self::WrongTable | Self::Core(_))
    }

    /// Lengths are checked before a kernel runs, where the field's name is known.
    pub(crate) fn check(status: sys::ecc_status) -> Result<()> {
        Err(match status {
            sys::ECC_OK => return Ok(()),
            sys::ECC_INVALID_PRIVATE_KEY => Self::InvalidPrivateKey,
            sys::ECC_INVALID_POINT => Self::InvalidPoint,
            sys::ECC_LOW_ORDER_POINT => Self::LowOrderPoint,
            sys::ECC_INVALID_PUBLIC_KEY => Self::InvalidMlKemKey,
            sys::ECC_IDENTITY => Self::Identity,
            sys::ECC_INVALID_BLIND => Self::InvalidBlind,
            sys::ECC_INVALID_BLINDED_ELEMENT => Self::InvalidElement(Field::BlindedElements),
            sys::ECC_INVALID_EVALUATED_ELEMENT => Self::InvalidElement(Field::EvaluatedElements),
            sys::ECC_INVALID_PROOF => Self::InvalidProof,
            sys::ECC_NO_REPRESENTATIVE => Self::NoRepresentative,
            other => Self::Core(other),
        })
    }
}
