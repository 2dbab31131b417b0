//! secp256k1: the tests of the NIST curves, and those of what is its own.

mod bip340;
mod oracle;

use eccd_ffi::{DhCurve, Ecdsa, Error, SignatureFormat};
use num_bigint::{BigInt, BigUint};

use self::oracle::SECP256K1;
use crate::conformance::rfc9380;
use crate::dh::{Oracle, run_exchange};
use crate::harness::{Case, Outcome, Rng, check_cases};
use crate::hash_to_curve;
use crate::nist::ecdh::{check_exchange, check_keygen};
use crate::nist::ecdsa::{
    Signed, check_chosen_scalars, check_sign_and_verify, crafted, run_verify,
};
use crate::nist::oracle::{Curve, in_form, integer, x_of};

const CURVE: &Curve = &SECP256K1;

const ORACLE: Oracle = Oracle {
    curve: DhCurve::Secp256k1,
    private_key: |rng| CURVE.random_key(rng),
    public_key: CURVE.public_key,
    exchange: |key, peer| x_of(&(CURVE.multiply)(key, peer).unwrap()).to_vec(),
};

#[test]
fn keygen() {
    check_keygen(CURVE, &ORACLE);
}

#[test]
fn exchange() {
    check_exchange(CURVE, &ORACLE);
}

#[test]
fn public_keys_are_checked_and_uncompressed() {
    let rng = &mut Rng::with_seed(8);
    let mut cases = Vec::new();
    for bad in CURVE.bad_points() {
        let point = (CURVE.public_key)(&CURVE.random_key(rng));
        cases.push(Case::ok(in_form(point.clone(), false), point));
        cases.push(Case::err(bad, Error::InvalidPoint));
    }
    check_cases(&cases, |engine, keys| {
        Outcome::bytes(engine.normalize_public_keys(CURVE.dh(), keys))
    });
}

/// A scalar is split as k1 + k2 lambda by rounding k w / n, for two weights w.
#[test]
fn scalars_at_the_edges_of_the_split() {
    let number = |hex: &str| BigInt::parse_bytes(hex.as_bytes(), 16).unwrap();
    let order = &BigInt::from(CURVE.order());
    let lambda = &number("5363ad4cc05c30e0a5261c028812645a122e22ea20816678df02967c1b23bd72");
    let weights = [
        number("3086d221a7d46bcde86c90e49284eb15"),
        number("e4437ed6010e88286f547fa90abfe4c3"),
    ];
    assert_eq!((&weights[0] - &weights[1] * lambda) % order, BigInt::ZERO);

    // With last digits d1 and d2, an addition meets equal points for 2 d1 + d2 lambda and for
    // 2 d2 lambda, and opposite ones for d2 lambda.
    let digits = || (-31..32).step_by(2);
    let mut scalars = Vec::new();
    for d2 in digits() {
        scalars.extend(digits().map(|d1| 2 * d1 + d2 * lambda));
        scalars.extend([d2 * lambda, 2 * d2 * lambda]);
    }
    // Where the rounding steps, as early and as late as can be.
    for weight in &weights {
        for step in [1.into(), 2.into(), weight / 2, weight - 2, weight - 1] {
            scalars.extend((-2..=2).map(|offset| &step * order / weight + offset));
        }
    }
    // Halves at the lengths where a word or a window ends.
    for bits in [63, 64, 125, 127, 128, 129, 130] {
        for half in [-1, 1].map(|offset| (BigInt::from(1) << bits) + offset) {
            scalars.extend([-1, 0, 1].map(|sign| &half + sign * &half * lambda));
        }
    }

    let peer = (CURVE.public_key)(&CURVE.random_key(&mut Rng::with_seed(12)));
    let case = |k: &BigInt| {
        let k = ((k % order + order) % order).to_biguint().unwrap();
        ORACLE.exchange_case(&CURVE.bytes(&k), &peer)
    };
    check_cases(
        &Vec::from_iter(scalars.iter().map(case)),
        run_exchange(CURVE.dh()),
    );
}

#[test]
fn sign_and_verify() {
    check_sign_and_verify(CURVE);
}

#[test]
fn verification_with_chosen_scalars() {
    check_chosen_scalars(CURVE);
}

#[test]
fn a_recoverable_signature_has_one_form() {
    let (rng, order) = (&mut Rng::with_seed(13), CURVE.order());
    let recoverable = |signed: &Signed| signed.with(|s| s.format = SignatureFormat::Recoverable);
    let mut cases = Vec::new();
    for i in 0..6 {
        let good = recoverable(&Signed::new(CURVE, rng, i)).signed(CURVE);
        let high_s = CURVE.bytes(&(&order - integer(&good.signature[32..64])));
        let high = good.with(|s| s.signature[32..64].copy_from_slice(&high_s));
        let wrong = [
            good.with(|s| s.signature[64] ^= 1),
            good.with(|s| s.signature[64] += 2),
            good.with(|s| s.signature[64] += 27),
            good.with(|s| s.signature.truncate(64)),
            good.with(|s| s.format = SignatureFormat::Raw),
            high.with(|s| s.signature[64] ^= 1), // recovers the same key
            high,
        ];
        cases.extend(wrong.map(|signed| signed.verdict(false)));
        cases.push(good.verdict(true));
    }
    // The sum is the key, whose y is even. A byte of 0 or 1 cannot say that x is past the order.
    for (start, valid) in [(BigUint::from(1_u8), true), (&order + 1_u8, false)] {
        let key = CURVE.first_point_from(&start);
        let r = integer(x_of(&key)) % &order;
        let signed = recoverable(&crafted(CURVE, key, 0, &r, &r));
        cases.push(signed.with(|s| s.signature.push(0)).verdict(valid));
    }
    check_cases(&cases, run_verify(Ecdsa::Secp256k1));
}

#[test]
fn hash_to_curve() {
    for (suite, random_oracle) in CURVE.suites.into_iter().zip([true, false]) {
        hash_to_curve::check(suite, |job| {
            let point = (CURVE.hash_to_curve)(&job.message, &job.dst, random_oracle);
            in_form(point, job.uncompressed)
        });
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9380_random_oracle() {
    rfc9380(CURVE.suites[0], |x, y, uncompressed| {
        in_form([vec![4], x, y].concat(), uncompressed)
    });
}
