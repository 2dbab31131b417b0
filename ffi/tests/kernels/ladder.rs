//! The three-point ladder and tripling. With P = aB and Q = bB, the model gives P + kQ as
//! (a + kb) B by the ladder of RFC 7748, which runs the other way and knows no third point.

use crrl::ed448;
use curve25519_dalek::{MontgomeryPoint, Scalar};
use eccd_ffi::{Engine, Error, Field, LadderTable, Montgomery, ThreePointJob, TripleJob};
use num_bigint::BigUint;

use crate::harness::{
    Case, Outcome, Rng, array, borrow, check_cases, check_good, check_lanes, check_places, random,
    random_batches, wrong_lengths,
};
use crate::montgomery_model::Curve;

fn curves() -> [(Montgomery, Curve); 2] {
    [
        (Montgomery::Curve25519, Curve::curve25519()),
        (Montgomery::Curve448, Curve::curve448()),
    ]
}

fn multiple(model: &Curve, k: &BigUint, u: &BigUint) -> Vec<u8> {
    model.bytes(&model.multiply(k, u).expect("not the identity"))
}

/// On the curve or on its twist, and seldom of prime order.
fn random_point(model: &Curve, rng: &mut Rng) -> BigUint {
    BigUint::from_bytes_le(&random(rng, model.len)) % &model.p
}

#[derive(Clone)]
struct Sum {
    scalar: Vec<u8>,
    p: Vec<u8>,
    q: Vec<u8>,
    difference: Vec<u8>,
    /// A Q of low order has none.
    table: Option<LadderTable>,
    times_cofactor: bool,
}

impl Sum {
    fn new(curve: Montgomery, [p, q, difference]: [Vec<u8>; 3]) -> Self {
        let table = Engine::default().ladder_tables(curve, &[&q]);
        Self {
            scalar: vec![1; q.len()],
            table: table.into_single().ok(),
            p,
            q,
            difference,
            times_cofactor: false,
        }
    }

    /// Of the result, given those of P and Q.
    fn logarithm(&self, model: &Curve, a: BigUint, b: BigUint) -> BigUint {
        let factor = if self.times_cofactor {
            model.cofactor
        } else {
            1
        };
        (BigUint::from_bytes_le(&self.scalar) * b + a) * factor
    }

    fn job<Q>(&self, q: Q) -> ThreePointJob<'_, Q> {
        ThreePointJob {
            scalar: &self.scalar,
            p: &self.p,
            q,
            difference: &self.difference,
            times_cofactor: self.times_cofactor,
        }
    }

    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }
}

/// The ladder that reads Q's table if `fixed`, and otherwise Q.
fn run(curve: Montgomery, fixed: bool) -> impl Fn(&Engine, &[&Sum]) -> Outcome {
    move |engine, sums| {
        Outcome::bytes(match fixed {
            true => engine.three_point_fixed(
                curve,
                &borrow(sums, |sum| sum.job(sum.table.as_ref().unwrap())),
            ),
            false => engine.three_point(curve, &borrow(sums, |sum| sum.job(&sum.q[..]))),
        })
    }
}

/// P = aB and Q = bB.
struct Points<'a> {
    model: &'a Curve,
    base: BigUint,
    a: BigUint,
    b: BigUint,
    sum: Sum,
}

impl<'a> Points<'a> {
    fn new(
        curve: Montgomery,
        model: &'a Curve,
        base: BigUint,
        a: impl Into<BigUint>,
        b: impl Into<BigUint>,
    ) -> Self {
        let (a, b) = (a.into(), b.into());
        let difference = (&a).max(&b) - (&a).min(&b);
        let points = [&a, &b, &difference].map(|n| multiple(model, n, &base));
        let sum = Sum::new(curve, points);
        Self {
            model,
            base,
            a,
            b,
            sum,
        }
    }

    fn case(&self, scalar: Vec<u8>, times_cofactor: bool) -> Case<Sum> {
        let job = Sum {
            scalar,
            times_cofactor,
            ..self.sum.clone()
        };
        let k = job.logarithm(self.model, self.a.clone(), self.b.clone());
        let u = self.model.multiply(&k, &self.base).unwrap_or_default();
        Case::ok(job, self.model.bytes(&u))
    }
}

/// A point of the largest order on the curve.
fn generator(model: &Curve) -> BigUint {
    let half_order = &model.order * (model.cofactor / 2);
    let generates =
        |u: &BigUint| model.v_of(u).is_some() && model.multiply(&half_order, u).is_some();
    (2u8..).map(BigUint::from).find(generates).unwrap()
}

fn unusual_sums(curve: Montgomery, points: &Points<'_>) -> Vec<Case<Sum>> {
    let (model, sum) = (points.model, &points.sum);
    let mut cases = vec![
        points.case(vec![0; model.len], false),
        points.case(vec![0xff; model.len], false),
        Case::err(
            sum.with(|sum| sum.difference[0] ^= 1),
            Error::UnrelatedPoints,
        ),
        Case::err(
            sum.with(|sum| sum.difference.fill(0)),
            Error::UnrelatedPoints,
        ),
    ];
    for (bytes, error) in wrong_lengths(Field::Scalar, model.len) {
        cases.push(Case::err(sum.with(|sum| sum.scalar = bytes), error));
    }
    for (bytes, error) in wrong_lengths(Field::P, model.len) {
        cases.push(Case::err(sum.with(|sum| sum.p = bytes), error));
    }
    for (bytes, error) in wrong_lengths(Field::Difference, model.len) {
        cases.push(Case::err(sum.with(|sum| sum.difference = bytes), error));
    }

    // P is 3Q, or that plus (0, 0). A step's difference is then the identity, or (0, 0), where the
    // bits so far read as -3: early for 5, and in every step for 2^n - 3. With P = -3Q it is the
    // sum that gets there, for 3 and for 11.
    let order = &model.order * model.cofactor;
    let top = BigUint::from(1u8) << (8 * model.len);
    for offset in [BigUint::ZERO, &order / 2u8] {
        let with = |a: BigUint| Points::new(curve, model, generator(model), a + &offset, 1u8);
        let (three, minus_three) = (with(3u8.into()), with(&order - 3u8));
        for k in [5u8.into(), &top - 3u8, &order - 3u8] {
            cases.push(three.case(model.bytes(&k), false));
        }
        for k in [3u8, 11] {
            cases.push(minus_three.case(model.bytes(&k.into()), false));
        }
    }
    // P is (0, 0), and then Q - P is.
    for a in [&order / 2u8, &order / 2u8 + 1u8] {
        let points = Points::new(curve, model, generator(model), a, 1u8);
        cases.extend([2, 3].map(|k| points.case(vec![k; model.len], false)));
    }
    cases
}

/// In the subgroup of small order, nearly every run meets the identity and (0, 0).
#[test]
fn every_sum_of_points_of_small_order_is_right() {
    for (curve, model) in curves() {
        let base = model.multiply(&model.order, &generator(&model)).unwrap();
        let mut cases = Vec::new();
        for a in 1..model.cofactor {
            for b in (1..model.cofactor).filter(|&b| b != a) {
                let points = Points::new(curve, &model, base.clone(), a, b);
                let scalars = (0..model.cofactor).map(|k| model.bytes(&k.into()));
                cases.extend(scalars.map(|k| points.case(k, false)));
            }
        }
        check_good(&Engine::default(), &cases, &run(curve, false));
    }
}

#[test]
fn both_ladders_give_the_models_sums() {
    for (curve, model) in curves() {
        let rng = &mut Rng::with_seed(3);
        let mut new = |_| {
            Points::new(
                curve,
                &model,
                random_point(&model, rng),
                rng.u64(..),
                rng.u64(..),
            )
        };
        let points: Vec<_> = (0..7).map(&mut new).collect();
        let on_curve = |points: &Points<'_>| model.v_of(&points.base).is_some();
        assert!(points.iter().any(on_curve) && !points.iter().all(on_curve));

        // The model is slow, and 37 is prime to every width.
        let good: Vec<_> = (0..37)
            .map(|i| points[i % 7].case(random(rng, model.len), i % 3 == 0))
            .collect();
        let odd = unusual_sums(curve, &points[0]);
        for fixed in [false, true] {
            check_places(&good, &odd, run(curve, fixed));
        }
    }
}

/// The u of k times a point of prime order, from dalek or crrl, which are far faster than the model.
fn base_times(curve: Montgomery, model: &Curve, k: &BigUint) -> Vec<u8> {
    let k = model.bytes(&(k % &model.order));
    if curve == Montgomery::Curve25519 {
        let k = Scalar::from_bytes_mod_order(array(&k));
        return MontgomeryPoint::mul_base(&k).0.into();
    }
    let point = ed448::Point::mulgen(&ed448::Scalar::decode_reduce(&k));
    point.to_montgomery_u().encode().into()
}

#[test]
fn random_sums_agree_with_edwards_arithmetic() {
    for (curve, model) in curves() {
        let u = |k: &BigUint| base_times(curve, &model, k);
        let case = |rng: &mut Rng| {
            let [a, b] = [(); 2].map(|()| BigUint::from_bytes_le(&random(rng, model.len)));
            let difference = &a + (&model.order - 1u8) * &b;
            let sum = Sum {
                scalar: random(rng, model.len),
                times_cofactor: rng.bool(),
                ..Sum::new(curve, [&a, &b, &difference].map(u))
            };
            let expected = u(&sum.logarithm(&model, a, b));
            Case::ok(sum, expected)
        };
        random_batches(|rng, engine, n| {
            let cases: Vec<_> = (0..n).map(|_| case(rng)).collect();
            for fixed in [false, true] {
                check_good(engine, &cases, &run(curve, fixed));
            }
        });
    }
}

#[test]
fn a_table_is_refused_on_the_other_curve() {
    let engine = Engine::default();
    let table = engine
        .ladder_tables(Montgomery::Curve25519, &[[9; 32]])
        .into_single()
        .unwrap();
    let job = ThreePointJob {
        scalar: &[1; 56],
        p: &[1; 56],
        q: &table,
        difference: &[1; 56],
        times_cofactor: false,
    };
    let sum = engine
        .three_point_fixed(Montgomery::Curve448, &[job])
        .into_single();
    assert!(matches!(
        sum,
        Err(Error::Length {
            field: Field::Q,
            ..
        })
    ));
}

/// Q, then (u + 1) / (u - 1) for Q, 2Q, 4Q and so on.
fn model_table(model: &Curve, mut power: BigUint) -> Vec<u8> {
    let mut table = model.bytes(&power);
    for _ in 0..8 * model.len {
        table.extend(model.bytes(&model.divide(&(&power + 1u8), &(&power - 1u8))));
        power = model.multiply(&2u8.into(), &power).unwrap();
    }
    table
}

#[test]
fn tables_hold_the_multiplier_of_each_power() {
    for (curve, model) in curves() {
        let q = random_point(&model, &mut Rng::with_seed(4));
        let good = || Case::ok(model.bytes(&q), model_table(&model, q.clone()));
        let low_order = [BigUint::ZERO, 1u8.into(), &model.p - 1u8];
        let mut cases =
            Vec::from(low_order.map(|u| Case::err(model.bytes(&u), Error::LowOrderBase)));
        cases.insert(1, good());
        cases.extend(wrong_lengths(Field::Q, model.len).map(|(q, error)| Case::err(q, error)));
        check_cases(&cases, |engine, points| {
            Outcome::bytes(engine.ladder_tables(curve, points))
        });
    }
}

#[test]
fn tripling_gives_the_models_multiples() {
    for (curve, model) in curves() {
        let case = |u: &BigUint, times: u16| {
            let product = multiple(&model, &BigUint::from(3u8).pow(times.into()), u);
            Case::ok((model.bytes(u), times), product)
        };
        let mut odd = vec![
            case(&9u8.into(), 300),
            case(&1u8.into(), 1),
            case(&(&model.p + 2u8), 0),
            Case::ok((vec![0; model.len], 2), vec![0; model.len]),
        ];
        let wrong = wrong_lengths(Field::Point, model.len);
        odd.extend(wrong.map(|(point, error)| Case::err((point, 1), error)));
        check_lanes(
            |rng, i| case(&random_point(&model, rng), (i % 5) as u16),
            &odd,
            |engine, jobs| {
                let jobs = borrow(jobs, |(point, times)| TripleJob {
                    point,
                    times: *times,
                });
                Outcome::bytes(engine.triple(curve, &jobs))
            },
        );
    }
}
