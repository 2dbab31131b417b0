//! Elligator Squared on P-256, against a model on big integers.

use eccd_ffi::{Codec, Error, Field};
use num_bigint::BigUint;
use p256::NistP256;
use p256::hash2curve::{ExpandMsg, ExpandMsgXmd, Expander};

use super::oracle::{P256, in_form, integer};
use crate::crrl_field;
use crate::harness::{Case, Rng, check_cases, check_lanes, random, wrong_lengths};
use crate::uniform::{
    Encode, decode, encode, encoded_keys, every_bit_is_fair, plausible, public_key, refused_points,
};

const CODEC: Codec = Codec::P256Squared;
const ELEMENT_LEN: usize = 48;

type Point = (BigUint, BigUint);

/// y^2 = x^3 - 3 x + b, with Z = -10.
struct Model {
    p: BigUint,
    b: BigUint,
    z: BigUint,
}

fn coordinates(point: &[u8]) -> Point {
    (integer(&point[1..33]), integer(&point[33..]))
}

fn element_bytes(value: &BigUint) -> Vec<u8> {
    let digits = value.to_bytes_be();
    [vec![0; ELEMENT_LEN - digits.len()], digits].concat()
}

impl Model {
    fn new() -> Self {
        let p = P256.prime();
        let (x, y) = coordinates(&P256.first_point_from(&1u8.into()));
        let b = (&y * &y + &x * 3u8 + &p - x.pow(3)) % &p;
        Self { z: &p - 10u8, b, p }
    }

    fn neg(&self, a: &BigUint) -> BigUint {
        (&self.p - a % &self.p) % &self.p
    }

    fn divide(&self, a: &BigUint, b: &BigUint) -> BigUint {
        (crrl_field::P256.divide)(a, b)
    }

    /// The root with the parity of `like`.
    fn sqrt(&self, square: &BigUint, like: &BigUint) -> Option<BigUint> {
        (crrl_field::P256.sqrt)(square).map(|even| match like.bit(0) {
            true => self.neg(&even),
            false => even,
        })
    }

    /// RFC 9380, 6.6.2.
    fn map(&self, u: &BigUint) -> Point {
        let (u, three) = (u % &self.p, BigUint::from(3u8));
        let t = &self.z * &u * &u;
        let first = match (&t * &t + &t) % &self.p {
            sum if sum == BigUint::ZERO => self.divide(&self.b, &self.neg(&(&self.z * three))),
            sum => self.divide(&(&self.b * (&sum + 1u8)), &(sum * three)),
        };
        let second = t * &first % &self.p;
        let lift = |x: BigUint| {
            let y = self.sqrt(&(x.pow(3) + self.neg(&x) * 3u8 + &self.b), &u)?;
            Some((x, y))
        };
        lift(first).or_else(|| lift(second)).unwrap()
    }

    /// `None` is the identity.
    fn add(&self, (x1, y1): &Point, (x2, y2): &Point) -> Option<Point> {
        let slope = match (x1 == x2, y1 == y2) {
            (true, false) => return None,
            (true, true) => self.divide(&((x1 * x1 - 1u8) * 3u8), &(y1 * 2u8)),
            _ => self.divide(&(y2 + self.neg(y1)), &(x2 + self.neg(x1))),
        };
        let x = (&slope * &slope + self.neg(&(x1 + x2))) % &self.p;
        let y = (slope * (x1 + self.neg(&x)) + self.neg(y1)) % &self.p;
        Some((x, y))
    }

    fn decode(&self, representative: &[u8]) -> Option<Vec<u8>> {
        let (r1, r2) = representative.split_at(ELEMENT_LEN);
        let (x, y) = self.add(&self.map(&integer(r1)), &self.map(&integer(r2)))?;
        Some([vec![4], P256.bytes(&x), P256.bytes(&y)].concat())
    }

    /// Solves x = x1(t), then x = t x1(t), for t = Z u^2.
    fn preimages(&self, (x, y): &Point) -> Vec<BigUint> {
        let one = BigUint::from(1u8);
        let w = self.divide(&(x * 3u8), &self.b) + self.neg(&one);
        let solve = |a: &BigUint, b: &BigUint, c: &BigUint| {
            let root = self.sqrt(&(b * b + self.neg(&(a * c * 4u8))), &one);
            let roots = root.into_iter().flat_map(|root| [self.neg(&root), root]);
            roots
                .map(|root| self.divide(&(root + self.neg(b)), &(a * 2u8 * &self.z)))
                .collect::<Vec<_>>()
        };
        let squares = [
            solve(&w, &w, &self.neg(&one)),
            solve(&one, &self.neg(&w), &self.neg(&w)),
        ];
        let squares = squares.iter().flatten();
        squares.filter_map(|square| self.sqrt(square, y)).collect()
    }

    /// The preimages of P - f(r1), for a fresh public key P and the first r1 that leaves some.
    fn draw(&self, rng: &mut Rng) -> Vec<BigUint> {
        let point = coordinates(&public_key(CODEC, rng));
        loop {
            let r1 = integer(&random(rng, ELEMENT_LEN));
            let remainder = self.add(&point, &self.map(&self.neg(&r1))).unwrap();
            let preimages = self.preimages(&remainder);
            if !preimages.is_empty() {
                return preimages;
            }
        }
    }
}

#[test]
fn decoding_agrees_with_the_model_in_every_lane() {
    let model = Model::new();
    let case = |representative: Vec<u8>| Case {
        expected: model.decode(&representative).ok_or(Error::InvalidPoint),
        job: representative,
    };
    let tenth = model.divide(&1u8.into(), &10u8.into());
    let exception = model.sqrt(&tenth, &tenth).unwrap();
    let (zero, five) = (BigUint::ZERO, BigUint::from(5u8));
    let pairs = [
        [&zero, &zero],
        [&model.p, &five],
        [&five, &exception],
        [&five, &five],
        [&five, &model.neg(&five)],
    ];
    let mut odd = Vec::from(pairs.map(|pair| case(pair.map(element_bytes).concat())));
    assert_eq!(odd[4].expected, Err(Error::InvalidPoint));
    odd.push(case(vec![0xff; 2 * ELEMENT_LEN]));
    let wrong = wrong_lengths(Field::Representative, 2 * ELEMENT_LEN);
    odd.extend(wrong.map(|(bytes, error)| Case::err(bytes, error)));
    check_lanes(
        |rng, _| case(random(rng, 2 * ELEMENT_LEN)),
        &odd,
        decode(CODEC),
    );
}

#[test]
fn decoding_an_expanded_message_hashes_it_to_the_curve() {
    type Xmd = ExpandMsgXmd<sha2::Sha256>;
    type Level = <NistP256 as p256::hash2curve::MapToCurve>::SecurityLevel;
    let mut expanded = vec![0; 2 * ELEMENT_LEN];
    let len = (expanded.len() as u16).try_into().unwrap();
    let mut expander =
        <Xmd as ExpandMsg<Level>>::expand_message(&[b"abc"], &[b"dst"], len).unwrap();
    expander.fill_bytes(&mut expanded).unwrap();
    let point = (P256.hash_to_curve)(b"abc", b"dst", true);
    check_cases(&[Case::ok(expanded, point)], decode(CODEC));
}

#[test]
fn encoding_inverts_the_model_in_every_lane() {
    let model = Model::new();
    let good = |rng: &mut Rng, i: usize| {
        let point = public_key(CODEC, rng);
        let job = Encode {
            point: in_form(point.clone(), !i.is_multiple_of(3)),
            seed: random(rng, Codec::SEED_LEN),
            add_torsion: i % 4 == 3,
        };
        let representative = job.alone(CODEC).unwrap();
        assert_eq!(model.decode(&representative), Some(point));
        Case::ok(job, representative)
    };
    let bad_points = P256.bad_points().into_iter();
    let refused = bad_points
        .map(|point| (point, Error::InvalidPoint))
        .chain(wrong_lengths(Field::Point, 65));
    check_lanes(good, &refused_points(refused), encode(CODEC));
}

#[test]
fn every_bit_looks_random_unlike_a_naive_encoder() {
    let p = P256.prime();
    let mut strings = encoded_keys(CODEC, 600, |_| {});
    assert!(every_bit_is_fair(&strings));
    let reduced = |string: &[u8]| element_bytes(&(integer(string) % &p));
    let differences = strings.iter().map(|string| {
        let (r1, r2) = string.split_at(ELEMENT_LEN);
        r1.iter().zip(r2).map(|(a, b)| a ^ b).collect()
    });
    assert!(every_bit_is_fair(&differences.collect::<Vec<_>>()));
    for string in &mut strings {
        let r2 = reduced(&string[ELEMENT_LEN..]);
        string[ELEMENT_LEN..].copy_from_slice(&r2);
    }
    assert!(!every_bit_is_fair(&strings));
}

/// A quarter of all points have two preimages and an eighth have four, so a uniform element is one
/// of four half of the time. An encoder that settles for any point with a preimage makes it a third.
#[test]
fn preimages_are_weighted_unlike_a_naive_encoder() {
    const N: usize = 600;
    let model = Model::new();
    // Whether the number of an element's fellows, and its place among them, look as they should.
    let verdicts = |elements: &[BigUint]| {
        let mut places = [0; 4];
        for element in elements {
            let fellows = model.preimages(&model.map(element));
            let place = fellows.iter().position(|u| *u == element % &model.p);
            places[place.unwrap()] += usize::from(fellows.len() == 4);
        }
        let of_four = places.iter().sum();
        let even = places.iter().all(|&hits| plausible(hits, of_four, 0.25));
        (plausible(of_four, N, 0.5), even)
    };
    let strings = encoded_keys(CODEC, N, |_| {});
    let second = |string: &Vec<u8>| integer(&string[ELEMENT_LEN..]);
    let ours: Vec<_> = strings.iter().map(second).collect();
    assert_eq!(verdicts(&ours), (true, true));

    let mut rng = Rng::with_seed(7);
    let draws: Vec<_> = (0..N).map(|_| model.draw(&mut rng)).collect();
    let any = draws.iter().map(|all| rng.choice(all).unwrap().clone());
    assert_eq!(verdicts(&any.collect::<Vec<_>>()), (false, true));
    let first: Vec<_> = draws.iter().map(|all| all[0].clone()).collect();
    assert_eq!(verdicts(&first), (false, false));
}
