use eccd_ffi::{Engine, Error};
use num_bigint::BigUint;

use super::aws_lc;
use super::oracle::{CURVES, Curve, P256, P384, P521, in_form, integer, x_of};
use crate::dh::{Oracle, run_exchange, run_keygen};
use crate::harness::{Case, Outcome, Rng, check_cases, check_random};

macro_rules! oracle {
    ($curve:ident) => {
        (
            &$curve,
            Oracle {
                curve: $curve.dh(),
                private_key: |rng| $curve.random_key(rng),
                public_key: $curve.public_key,
                exchange: |key, peer| x_of(&($curve.multiply)(key, peer).unwrap()).to_vec(),
            },
        )
    };
}

const ORACLES: [(&Curve, Oracle); 3] = [oracle!(P256), oracle!(P384), oracle!(P521)];

/// The keys whose last addition meets equal points lie among these. A variable base adds a digit d
/// last, so they are n + 2d; the fixed base adds d 2^(6i), so they are 2d 2^(6i) modulo n.
fn keys_that_end_in_a_doubling(curve: &Curve) -> [Vec<BigUint>; 2] {
    let order = curve.order();
    let top_window = (order.bits() - 1) / 6 * 6;
    let digits = || (1_u8..64).step_by(2);
    let variable = digits().take(16).map(|digit| &order - 2 * digit);
    let fixed = digits().map(|digit| (BigUint::from(2 * digit) << top_window) % &order);
    [variable.collect(), fixed.collect()]
}

/// Near 0 and the order, and with the largest and the smallest digits.
fn extreme_keys(curve: &Curve) -> Vec<BigUint> {
    let order = curve.order();
    let near_the_ends = [1_u8, 2, 3, 33].map(|k| [BigUint::from(k), &order - k]);
    let all_ones = (BigUint::from(1_u8) << (order.bits() - 1)) - 1_u8;
    [near_the_ends.concat(), vec![&all_ones + 2_u8, all_ones]].concat()
}

pub fn check_keygen(curve: &Curve, oracle: &Oracle) {
    let case = |key: &BigUint| oracle.keygen_case(&curve.bytes(key));
    let mut odd: Vec<_> = extreme_keys(curve).iter().map(case).collect();
    let refused = curve.keys_out_of_range();
    odd.extend(refused.map(|key| Case::err(key, Error::InvalidPrivateKey)));
    oracle.check_keygen(odd);

    let [_, keys] = keys_that_end_in_a_doubling(curve);
    let cases: Vec<_> = keys.iter().map(case).collect();
    check_cases(&cases, run_keygen(curve.dh()));
}

#[test]
fn keygen() {
    for (curve, oracle) in &ORACLES {
        check_keygen(curve, oracle);
    }
}

/// A compressed peer with which `key` gives a point whose x is `start` or a little more.
fn peer_for_small_secret(curve: &Curve, key: &[u8], start: u8) -> (Vec<u8>, Vec<u8>) {
    let product = curve.first_point_from(&BigUint::from(start));
    let inverse = integer(key).modinv(&curve.order()).unwrap();
    let peer = (curve.multiply)(&curve.bytes(&inverse), &product).unwrap();
    (in_form(peer, false), x_of(&product).to_vec())
}

pub fn check_exchange(curve: &Curve, oracle: &Oracle) {
    let rng = &mut Rng::with_seed(7);
    let (key, peer) = (curve.random_key(rng), curve.random_key(rng));
    let peer = (curve.public_key)(&peer);
    let case = |key: &BigUint| oracle.exchange_case(&curve.bytes(key), &peer);
    let mut odd: Vec<_> = extreme_keys(curve).iter().map(case).collect();
    for bad in curve.keys_out_of_range() {
        odd.push(Case::err((bad, peer.clone()), Error::InvalidPrivateKey));
    }
    for bad in curve.bad_points() {
        odd.push(Case::err((key.clone(), bad), Error::InvalidPoint));
    }
    for start in [0, 9, 200] {
        let (peer, secret) = peer_for_small_secret(curve, &key, start);
        // Where a point has x = 0, a secret of all zeros is as good as any.
        let zero = start == 0 && curve.lift(&BigUint::ZERO).is_some();
        assert_eq!(integer(&secret) == BigUint::ZERO, zero);
        odd.push(Case::ok((key.clone(), peer), secret));
    }
    oracle.check_exchange(odd);

    let [keys, _] = keys_that_end_in_a_doubling(curve);
    let cases: Vec<_> = keys.iter().map(case).collect();
    check_cases(&cases, run_exchange(curve.dh()));
}

#[test]
fn exchange() {
    for (curve, oracle) in &ORACLES {
        check_exchange(curve, oracle);
    }
}

fn normalize(curve: &Curve) -> impl Fn(&Engine, &[&Vec<u8>]) -> Outcome {
    |engine, keys| Outcome::bytes(engine.normalize_public_keys(curve.dh(), keys))
}

/// Most are compressed.
fn public_key_case(curve: &Curve, rng: &mut Rng) -> Case<Vec<u8>> {
    let point = aws_lc::multiply(&curve.random_key(rng), None);
    Case::ok(in_form(point.clone(), rng.u8(..4) == 0), point)
}

#[test]
fn public_keys_are_checked_and_uncompressed() {
    for curve in CURVES {
        let rng = &mut Rng::with_seed(8);
        let mut cases = Vec::new();
        for bad in curve.bad_points() {
            cases.push(public_key_case(curve, rng));
            cases.push(Case::err(bad, Error::InvalidPoint));
        }
        check_cases(&cases, normalize(curve));
        check_random(|rng, _| public_key_case(curve, rng), &normalize(curve));
    }
}
