//! Multiplication in the prime-order groups, against dalek, crrl and aws-lc.

use crrl::decaf448;
use curve25519_dalek::RistrettoPoint;
use eccd_ffi::{Backend, DivideJob, Engine, Error, Field, Group, Multiplicand, MultiplyJob};
use serde_json::Value;

use crate::group_oracle::{Element, is_sec1, scalar, uncompressed_p256};
use crate::harness::{
    Case, Outcome, Rng, array, borrow, check_cases, check_lanes, check_random, random,
    random_up_to, wrong_lengths,
};
use crate::vectors::{Fields, load, select};

#[derive(Clone)]
struct Job {
    key: Vec<u8>,
    input: Vec<u8>,
    /// Makes the input a message.
    dst: Option<Vec<u8>>,
}

fn point_job(key: &[u8], point: &[u8]) -> Job {
    Job {
        key: key.to_vec(),
        input: point.to_vec(),
        dst: None,
    }
}

fn run(group: Group) -> impl Fn(&Engine, &[&Job]) -> Outcome {
    move |engine, jobs| {
        let jobs = borrow(jobs, |job| MultiplyJob {
            private_key: &job.key,
            input: match &job.dst {
                None => Multiplicand::Point(&job.input),
                Some(dst) => Multiplicand::Message {
                    message: &job.input,
                    dst,
                },
            },
        });
        Outcome::bytes(engine.multiply(group, &jobs))
    }
}

fn run_keygen(group: Group) -> impl Fn(&Engine, &[&Vec<u8>]) -> Outcome {
    move |engine, keys| {
        Outcome::of(engine.group_key_pairs(group, keys), |pair| {
            pair.public_key.to_vec()
        })
    }
}

/// Another library's version of a group.
struct Oracle {
    group: Group,
    minus_one: fn() -> Vec<u8>,
    public_key: fn(&[u8]) -> Vec<u8>,
    multiply: fn(&Job) -> Vec<u8>,
}

impl Oracle {
    fn of<E: Element>() -> Self {
        Self {
            group: E::GROUP,
            minus_one: E::minus_one,
            public_key: |key| E::base_times(key).bytes(),
            multiply: |job| {
                let point = match &job.dst {
                    None => E::read(&job.input),
                    Some(dst) => E::hash(&job.input, dst),
                };
                point.times(&job.key).bytes()
            },
        }
    }

    fn key(&self, rng: &mut Rng) -> Vec<u8> {
        scalar(self.group, &random(rng, self.group.scalar_len() - 1))
    }

    fn case(&self, job: Job) -> Case<Job> {
        let product = (self.multiply)(&job);
        Case::ok(job, product)
    }

    fn keygen_case(&self, rng: &mut Rng) -> Case<Vec<u8>> {
        let key = self.key(rng);
        Case::ok(key.clone(), (self.public_key)(&key))
    }

    fn good(&self, rng: &mut Rng) -> Case<Job> {
        let (input, dst) = match rng.bool() {
            true => (random_up_to(rng, 300), Some(random(rng, 20))),
            false => ((self.public_key)(&self.key(rng)), None),
        };
        let key = self.key(rng);
        let job = Job { key, input, dst };
        self.case(job)
    }

    /// The keys at both ends of the range, and those that are refused.
    fn edge_keys(&self) -> Vec<(Vec<u8>, Option<Error>)> {
        let (group, len) = (self.group, self.group.scalar_len());
        let near_order = |offset: i8| {
            let mut key = (self.minus_one)();
            let lowest = &mut key[if is_sec1(group) { len - 1 } else { 0 }];
            *lowest = lowest.checked_add_signed(offset + 1).unwrap();
            key
        };
        // Half of -2 is -1, which ends a ladder on the identity.
        let valid = [
            scalar(group, &[1]),
            scalar(group, &[2]),
            near_order(-2),
            near_order(-1),
        ];
        let out_of_range = [vec![0; len], near_order(0), vec![0xff; len]];
        (valid.into_iter().map(|key| (key, None)))
            .chain(out_of_range.map(|key| (key, Some(Error::InvalidPrivateKey))))
            .chain(wrong_lengths(Field::PrivateKey, len).map(|(key, error)| (key, Some(error))))
            .collect()
    }

    fn odd(&self) -> Vec<Case<Job>> {
        let (rng, len) = (&mut Rng::with_seed(6), self.group.element_len());
        let (key, point) = (self.key(rng), (self.public_key)(&self.key(rng)));
        let mut odd = Vec::new();
        for (key, error) in self.edge_keys() {
            let job = point_job(&key, &point);
            odd.push(match error {
                None => self.case(job),
                Some(error) => Case::err(job, error),
            });
        }
        let invalid = [vec![0; len], vec![0xff; len]].map(|point| (point, INVALID));
        for (point, error) in wrong_lengths(Field::Point, len).chain(invalid) {
            odd.push(Case::err(point_job(&key, &point), error));
        }
        let message = |dst_len| Job {
            dst: Some(vec![7; dst_len]),
            ..point_job(&key, b"")
        };
        odd.push(self.case(message(255)));
        odd.push(Case::err(message(0), Error::Empty(Field::Dst)));
        odd
    }

    fn check_keygen(&self) {
        let generated = Engine::default().generate_group_key_pairs(self.group, 9);
        let mut cases = Vec::new();
        for pair in generated.iter().map(|pair| pair.as_ref().unwrap()) {
            assert_eq!(*pair.public_key, (self.public_key)(&pair.private_key));
            cases.push(Case::ok(pair.private_key.to_vec(), pair.public_key));
        }
        assert_ne!(generated[0], generated[1]);
        cases.extend(self.edge_keys().into_iter().map(|(key, error)| Case {
            expected: error.map_or_else(|| Ok((self.public_key)(&key)), Err),
            job: key,
        }));
        check_cases(&cases, run_keygen(self.group));
        check_random(|rng, _| self.keygen_case(rng), &run_keygen(self.group));
    }

    /// The oracle multiplies each divisor's public key by the quotient.
    fn check_division(&self) {
        let rng = &mut Rng::with_seed(8);
        let case = |keys: [Vec<u8>; 2], error: Option<Error>| Case {
            expected: error.map_or_else(|| Ok((self.public_key)(&keys[0])), Err),
            job: keys,
        };
        let mut cases = Vec::new();
        for (edge, error) in self.edge_keys() {
            cases.push(case([edge.clone(), self.key(rng)], error));
            cases.push(case([self.key(rng), edge], error));
        }
        for engine in Backend::available().map(|backend| Engine::new(backend, 8).unwrap()) {
            let jobs = cases.iter().map(|Case { job, .. }| DivideJob {
                dividend: &job[0],
                divisor: &job[1],
            });
            let quotients = engine.divide_keys(self.group, &jobs.collect::<Vec<_>>());
            for (case, quotient) in cases.iter().zip(quotients) {
                let product = quotient.map(|quotient| {
                    (self.multiply)(&point_job(&quotient, &(self.public_key)(&case.job[1])))
                });
                assert_eq!(product, case.expected);
            }
        }
    }

    fn check(&self) {
        self.check_keygen();
        check_lanes(|rng, _| self.good(rng), &self.odd(), run(self.group));
    }

    /// For the slow groups, which share all their code with a faster one.
    fn check_briefly(&self) {
        self.check_keygen();
        let rng = &mut Rng::with_seed(7);
        let mixed = self.odd().into_iter().flat_map(|odd| [self.good(rng), odd]);
        check_cases(&mixed.collect::<Vec<_>>(), run(self.group));
        check_random(|rng, _| self.good(rng), &run(self.group));
    }
}

const INVALID: Error = Error::InvalidElement(Field::Point);

#[test]
fn ristretto255() {
    Oracle::of::<RistrettoPoint>().check();
}

#[test]
fn decaf448() {
    Oracle::of::<decaf448::Point>().check();
}

#[test]
fn p256() {
    Oracle::of::<p256::AffinePoint>().check();
}

#[test]
fn p384() {
    Oracle::of::<p384::AffinePoint>().check_briefly();
}

#[test]
fn p521() {
    Oracle::of::<p521::AffinePoint>().check_briefly();
}

#[test]
fn a_quotient_of_keys_moves_a_product() {
    Oracle::of::<RistrettoPoint>().check_division();
    Oracle::of::<decaf448::Point>().check_division();
    Oracle::of::<p256::AffinePoint>().check_division();
    Oracle::of::<p384::AffinePoint>().check_division();
    Oracle::of::<p521::AffinePoint>().check_division();
}

#[test]
fn sec1_points_are_read_in_both_forms_and_checked() {
    let oracle = Oracle::of::<p256::AffinePoint>();
    let (one, key) = (scalar(Group::P256, &[1]), scalar(Group::P256, &[9; 31]));
    let long = uncompressed_p256(&(oracle.public_key)(&key));
    let mut off_curve = long.clone();
    off_curve[64] ^= 2;
    // No point has x = 1. Two have x = 0, and neither may pass for the identity.
    let with_x = |x: u8| [&[2][..], &scalar(Group::P256, &[x])].concat();
    let cases = [
        oracle.case(point_job(&key, &long)),
        Case::err(point_job(&key, &off_curve), INVALID),
        Case::err(point_job(&key, &with_x(1)), INVALID),
        Case::ok(point_job(&one, &with_x(0)), with_x(0)),
    ];
    check_cases(&cases, run(Group::P256));
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9496() {
    for (group, name) in [
        (Group::Ristretto255, "ristretto255"),
        (Group::Decaf448, "decaf448"),
    ] {
        let file = |kind| load(&format!("rfc9496/{name}_{kind}.json"));
        let encodings =
            |file: Value| -> Vec<_> { file.list().iter().map(|v| v.bytes("encoding")).collect() };
        let (multiples, small) = (encodings(file("multiples")), |k| scalar(group, &[k as u8]));
        let keys: Vec<_> = (1..16).map(|k| Case::ok(small(k), &multiples[k])).collect();
        check_cases(&keys, run_keygen(group));

        let mut cases = Vec::new();
        for (j, point) in multiples.iter().enumerate().skip(1) {
            let case = |k| Case::ok(point_job(&small(k), point), &multiples[j * k]);
            cases.extend((1..=15 / j).map(case));
        }
        for refused in encodings(file("invalid")).iter().chain(&multiples[..1]) {
            cases.push(Case::err(point_job(&small(1), refused), INVALID));
        }
        check_cases(&cases, run(group));
    }
}

/// No kernel takes uniform bytes. So these vectors check the oracles that hashing is compared with.
#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9496_derivation_in_the_oracles() {
    for v in select("rfc9496/ristretto255_derive.json", |_| true) {
        let point = RistrettoPoint::from_uniform_bytes(&array(&v.bytes("input")));
        assert_eq!(point.bytes(), v.bytes("output"));
    }
    for v in select("rfc9496/decaf448_derive.json", |_| true) {
        let point = decaf448::Point::one_way_map(&v.bytes("input"));
        assert_eq!(point.encode()[..], v.bytes("output"));
    }
}
