//! SIDH-751, so that tests can hold it to published answers.
//!
//! SIDH has been broken since 2022: a secret can be computed from its public key.

use crate::sys;

/// Little-endian. Alice uses the low 372 bits, and Bob 378.
pub type Secret = [u8; sys::ECC_LAB_SIDH_SECRET_BYTES as usize];
/// Three u-coordinates, as in SIKEp751.
pub type PublicKey = [u8; sys::ECC_LAB_SIDH_PUBLIC_KEY_BYTES as usize];
/// A j-invariant.
pub type Shared = [u8; sys::ECC_LAB_SIDH_SHARED_BYTES as usize];

/// The coefficient A of the starting curve.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
#[repr(u32)]
pub enum Start {
    A0 = sys::ECC_LAB_SIDH_START_A0,
    A6 = sys::ECC_LAB_SIDH_START_A6,
}

/// Alice takes isogenies of degree 4, and Bob of degree 3.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
#[repr(u32)]
pub enum Party {
    Alice = sys::ECC_LAB_SIDH_ALICE,
    Bob = sys::ECC_LAB_SIDH_BOB,
}

/// How the kernel P + kQ is found. All give the same results.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
#[repr(u32)]
pub enum Ladder {
    Old = sys::ECC_LAB_SIDH_OLD_LADDER,
    New = sys::ECC_LAB_SIDH_NEW_LADDER,
    Precomputed = sys::ECC_LAB_SIDH_PRECOMPUTED_LADDER,
}

/// The public key of a secret.
pub fn public_key(start: Start, party: Party, ladder: Ladder, secret: &Secret) -> PublicKey {
    let mut key = [0; _];
    // SAFETY: the arrays have the sizes that the header states.
    unsafe {
        sys::ecc_lab_sidh_public_key(
            start as _,
            party as _,
            ladder as _,
            secret.as_ptr(),
            key.as_mut_ptr(),
        );
    }
    key
}

/// What `party` shares with the owner of `peer`, which is not validated.
pub fn shared(party: Party, ladder: Ladder, secret: &Secret, peer: &PublicKey) -> Shared {
    let mut shared = [0; _];
    // SAFETY: the arrays have the sizes that the header states.
    unsafe {
        sys::ecc_lab_sidh_shared(
            party as _,
            ladder as _,
            secret.as_ptr(),
            peer.as_ptr(),
            shared.as_mut_ptr(),
        );
    }
    shared
}
