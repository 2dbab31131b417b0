//! Random messages in every mode and suite, through every method, against the `hpke` crate.

use ::hpke::kem::{DhP256HkdfSha256, DhP384HkdfSha384, DhP521HkdfSha512, X25519HkdfSha256, XWing};
use eccd_ffi::Kem;

use crate::hpke_crate::complete;
use crate::hpke_message::{Method, any_draft, check_random_messages};

fn check<K: ::hpke::Kem>(kem: Kem) {
    check_random_messages(kem, &Method::ALL, |rng| {
        let mut draft = any_draft(rng);
        draft.sender.take_if(|_| !kem.has_authenticated_mode());
        complete::<K>(kem, rng, draft)
    });
}

#[test]
fn x25519() {
    check::<X25519HkdfSha256>(Kem::X25519);
}

#[test]
fn p256() {
    check::<DhP256HkdfSha256>(Kem::P256);
}

#[test]
fn p384() {
    check::<DhP384HkdfSha384>(Kem::P384);
}

#[test]
fn p521() {
    check::<DhP521HkdfSha512>(Kem::P521);
}

#[test]
fn x_wing() {
    check::<XWing>(Kem::XWing);
}
