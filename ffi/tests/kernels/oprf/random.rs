//! Random sessions on every group, in every mode, through every step.

use curve25519_dalek::RistrettoPoint;

use super::model::{Model, POPRF, Suite};
use super::steps::Step;
use super::{list_len, named};
use crate::group_oracle::Element;
use crate::harness::{check_good, random_batches};

fn check<E: Element>() {
    let mut modes = (0..=POPRF).rev().cycle();
    random_batches(|rng, engine, n| {
        let mode = modes.next().unwrap();
        let oprf = named(Suite::of(E::GROUP).identifier, mode.into());
        let model = Model::<E>::new(mode);
        let sessions: Vec<_> = (0..n).map(|i| model.session(rng, list_len(i))).collect();
        for step in Step::ALL {
            let cases: Vec<_> = sessions.iter().map(|s| step.case(s.clone())).collect();
            check_good(engine, &cases, &step.run(oprf));
        }
    });
}

#[test]
fn ristretto255() {
    check::<RistrettoPoint>();
}

#[test]
fn decaf448() {
    check::<crrl::decaf448::Point>();
}

#[test]
fn p256() {
    check::<p256::AffinePoint>();
}

#[test]
fn p384() {
    check::<p384::AffinePoint>();
}

#[test]
fn p521() {
    check::<p521::AffinePoint>();
}
