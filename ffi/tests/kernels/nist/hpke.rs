use ::hpke::kem::{DhP256HkdfSha256, DhP384HkdfSha384, DhP521HkdfSha512};
use eccd_ffi::{Error, Kem};

use super::oracle::{CURVES, Curve, in_form};
use crate::harness::{Case, Rng, check_cases};
use crate::hpke::check_derive;
use crate::hpke_crate::{complete, derive};
use crate::hpke_message::{Message, Method, draft};

/// Every mode, with keys in both forms, and a bad point in each place that takes one.
fn cases(curve: &Curve, method: Method, messages: &[Message]) -> Vec<Case<Message>> {
    let error = match method {
        Method::Open => Error::OpenFailed,
        _ => Error::InvalidPoint,
    };
    let mut cases = Vec::new();
    for (i, bad) in curve.bad_points().into_iter().enumerate() {
        let mut good = messages[i % messages.len()].clone();
        for party in good.sender.iter_mut().chain([&mut good.recipient]) {
            party.public_key = in_form(party.public_key.clone(), i % 3 == 0);
        }
        let mut spoiled = good.clone();
        match (method, &mut spoiled.sender) {
            (Method::Encap | Method::Seal, _) => spoiled.recipient.public_key = bad,
            (_, Some(sender)) => sender.public_key = bad,
            // `enc` has no compressed form.
            (_, None) if bad.len() != spoiled.enc.len() => spoiled.enc[1] ^= 1,
            (_, None) => spoiled.enc = bad,
        }
        cases.extend([method.case(good), Case::err(spoiled, error)]);
    }
    cases
}

/// The KEM's code is the same for every curve, and its tests with X25519 try every batch size.
#[test]
fn dhkem() {
    let oracles = [
        complete::<DhP256HkdfSha256>,
        complete::<DhP384HkdfSha384>,
        complete::<DhP521HkdfSha512>,
    ];
    for (curve, complete) in CURVES.into_iter().zip(oracles) {
        let rng = &mut Rng::with_seed(12);
        let messages = [0, 21, 42, 63].map(|i| {
            let draft = draft(rng, i);
            complete(curve.kem(), rng, draft)
        });
        for method in Method::ALL {
            check_cases(&cases(curve, method, &messages), |engine, messages| {
                method.run(curve.kem(), engine, messages)
            });
        }
    }
}

#[test]
fn p256_derive() {
    check_derive(Kem::P256, derive::<DhP256HkdfSha256>);
}

#[test]
fn p384_derive() {
    check_derive(Kem::P384, derive::<DhP384HkdfSha384>);
}

#[test]
fn p521_derive() {
    check_derive(Kem::P521, derive::<DhP521HkdfSha512>);
}
