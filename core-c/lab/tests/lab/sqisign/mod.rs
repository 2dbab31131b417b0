//! SQIsign 3.0 against NIST's answers, and against the crates `sqisign-verify` and `sqisign-rs`.

mod signer;

use std::thread;

use eccd_ffi::{Backend, Engine};
use eccd_lab::sqisign::{self, Job, STACK_BYTES, samples};
use eccd_lab::{Experiment, Outcome};
use num_bigint::BigUint;
use sqisign_rs::sqisign::{level1, level3, level5};
use sqisign_verify::{Level, Level1, Level3, Level5, PublicKey, Signature};

use crate::vectors::{self, Fields};
use signer::{Key, signed};

/// A public key, a message and a signature.
type Case = [Vec<u8>; 3];
const KEY: usize = 0;
const MESSAGE: usize = 1;
const SIGNATURE: usize = 2;

fn case_of(job: Job) -> Case {
    [job.public_key, job.message, job.signature].map(<[u8]>::to_vec)
}

fn first_sample(level: u32) -> Case {
    case_of(samples().find(|sample| sample.level == level).unwrap().job)
}

fn ours(engine: Engine, cases: &[Case]) -> Vec<bool> {
    let jobs = cases.iter().map(|[public_key, message, signature]| Job {
        public_key,
        message,
        signature,
    });
    sqisign::verify(engine, &jobs.collect::<Vec<_>>())
}

fn oracle(case: &Case) -> bool {
    fn at<L: Level>([key, message, signature]: &Case) -> bool {
        match (
            PublicKey::<L>::from_bytes(key),
            Signature::from_bytes(signature),
        ) {
            (Ok(key), Ok(signature)) => key.verify(message, &signature).is_ok(),
            _ => false,
        }
    }
    at::<Level1>(case) || at::<Level3>(case) || at::<Level5>(case)
}

fn engines() -> impl Iterator<Item = Engine> {
    Backend::available().map(|backend| Engine::new(backend, Engine::MAX_LANES).unwrap())
}

fn assert_verdicts(cases: &[Case], expected: &[bool]) {
    for engine in engines() {
        assert_eq!(ours(engine, cases), expected, "{engine:?}");
    }
}

fn assert_all(cases: &[Case], valid: bool) {
    assert_verdicts(cases, &vec![valid; cases.len()]);
}

/// Where a level's fields are.
struct Layout {
    prime: BigUint,
    part: usize,
    entry_bits: usize,
}

impl Layout {
    fn of(level: u32) -> Self {
        let (cofactor, twos, entry_bits) = match level {
            1 => (3u8, 324u32, 198),
            3 => (27, 500, 304),
            _ => (17, 664, 402),
        };
        let prime = (BigUint::from(cofactor) << twos) - 1u8;
        let part = prime.to_bytes_le().len();
        Self {
            prime,
            part,
            entry_bits,
        }
    }

    fn entry(&self) -> usize {
        self.entry_bits.div_ceil(8)
    }

    /// Of the signature's entry `i`; the challenge follows the four.
    fn entry_at(&self, i: usize) -> usize {
        2 * self.part + i * self.entry()
    }
}

fn changed(case: &Case, change: impl FnOnce(&mut Case)) -> Case {
    let mut case = case.clone();
    change(&mut case);
    case
}

fn edit_integer(bytes: &mut [u8], edit: impl Fn(BigUint) -> BigUint) {
    let mut edited = edit(BigUint::from_bytes_le(bytes)).to_bytes_le();
    assert!(edited.len() <= bytes.len());
    edited.resize(bytes.len(), 0);
    bytes.copy_from_slice(&edited);
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn nists_answers_are_valid() {
    for level in [1, 3, 5] {
        let answers = vectors::select(&format!("sqisign/lvl{level}.json"), |_| true);
        let case = |answer: &serde_json::Value| ["pk", "msg", "sig"].map(|name| answer.bytes(name));
        let cases: Vec<_> = answers.iter().map(case).collect();
        assert!(!ours(Engine::default(), &cases).contains(&false));
        assert_all(&cases[..4], true);
    }
}

#[test]
fn fresh_signatures_are_valid() {
    let (seed, message) = (2026, vec![7; 300]);
    let searched = Key::Searched { square: true };
    let at_level_1 = |kind| signed::<Level1, _>(&level1(), kind, &message, seed);
    let pairs = [
        at_level_1(searched),
        at_level_1(Key::Zero),
        signed::<Level3, _>(&level3(), Key::Ordinary, &message, seed),
        signed::<Level5, _>(&level5(), Key::Ordinary, &message, seed),
    ];
    assert_all(
        &pairs.map(|[key, signature]| [key, message.clone(), signature]),
        true,
    );
}

/// At each level they include a search for either kind of A, and A = 0. An overflow would abort the
/// test run.
#[test]
fn the_samples_are_valid_within_the_stated_stack() {
    let cases: Vec<_> = samples().map(|sample| case_of(sample.job)).collect();
    let odd: Vec<_> = samples().filter(|sample| !sample.ordinary).collect();
    assert_eq!(odd.len(), 9);
    assert!(
        odd.iter()
            .all(|sample| sample.job.public_key.last() <= Some(&1))
    );
    assert!(odd.iter().all(|sample| oracle(&case_of(sample.job))));
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread
        .spawn(move || assert_all(&cases, true))
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_change_in_any_field_is_refused() {
    let mut rng = fastrand::Rng::with_seed(3);
    for level in [1, 3, 5] {
        let (valid, at) = (first_sample(level), Layout::of(level));
        let (curve, end) = (2 * at.part, valid[SIGNATURE].len());
        let mut fields = vec![(MESSAGE, 0..64), (KEY, curve..curve + 1)];
        for part in [KEY, SIGNATURE] {
            fields.extend([(part, 0..at.part - 1), (part, at.part..curve - 1)]);
        }
        // An entry's top two bits do not change the kernel, so they are not among these.
        fields.extend((0..4).map(|i| (SIGNATURE, at.entry_at(i)..at.entry_at(i + 1) - 1)));
        fields.extend(
            [at.entry_at(4)..end - 2, end - 2..end - 1, end - 1..end]
                .map(|range| (SIGNATURE, range)),
        );
        let flip = |(part, range): (usize, _)| {
            changed(&valid, |case| {
                case[part][rng.usize(range)] ^= 1 << rng.u8(..8)
            })
        };
        let cases: Vec<_> = fields.into_iter().map(flip).collect();
        assert!(level > 1 || !cases.iter().any(oracle));
        assert_all(&cases, false);
    }
}

/// The scheme is not strongly unforgeable: some of these stay valid, and which ones depends on the
/// theta structure.
#[test]
fn the_top_bits_of_the_matrix_count_as_for_the_oracle() {
    let (valid, at) = (first_sample(1), Layout::of(1));
    let flip = |bits: usize| {
        changed(&valid, |case| {
            for i in 0..4 {
                let mask = BigUint::from((bits >> (2 * i)) & 3) << (at.entry_bits - 2);
                let entry = &mut case[SIGNATURE][at.entry_at(i)..at.entry_at(i + 1)];
                edit_integer(entry, |entry| entry ^ &mask);
            }
        })
    };
    let cases: Vec<_> = (0..256)
        .filter(|bits| bits & 0x55 == 0 || bits % 29 == 0)
        .map(flip)
        .collect();
    let expected: Vec<_> = cases.iter().map(oracle).collect();
    assert!(expected.contains(&true) && expected.contains(&false));
    assert_verdicts(&cases, &expected);
}

/// Each of these would be valid to a verifier that reduced its input.
#[test]
fn other_encodings_of_a_valid_signature_are_refused() {
    for level in [1, 3, 5] {
        let (valid, at) = (first_sample(level), Layout::of(level));
        let modulus = BigUint::from(1u8) << at.entry_bits;
        let mut cases = vec![changed(&valid, |case| {
            for entry in case[SIGNATURE][at.entry_at(0)..at.entry_at(4)].chunks_mut(at.entry()) {
                edit_integer(entry, |entry| &modulus - entry);
            }
        })];
        for start in [0, at.part] {
            cases.push(changed(&valid, |case| {
                edit_integer(&mut case[SIGNATURE][start..start + at.part], |part| {
                    part + &at.prime
                });
            }));
        }
        if at.entry_bits % 8 != 0 {
            cases.push(changed(&valid, |case| {
                case[SIGNATURE][at.entry_at(4) - 1] |= 0x80
            }));
        }
        cases.push(changed(&valid, |case| case[SIGNATURE].push(0)));
        for part in [KEY, SIGNATURE] {
            cases.push(changed(&valid, |case| case[part].truncate(at.part)));
            cases.push(changed(&valid, |case| case[part].clear()));
        }
        assert!(!cases.iter().any(oracle));
        assert_all(&cases, false);
    }
}

#[test]
fn degenerate_curves_hints_and_matrices_are_refused() {
    let (valid, at) = (first_sample(1), Layout::of(1));
    let (curve, end) = (2 * at.part, valid[SIGNATURE].len());
    let mut cases = Vec::new();
    for (part, hint) in [(KEY, curve), (SIGNATURE, end - 2)] {
        for a in [BigUint::ZERO, 2u8.into(), &at.prime - 2u8] {
            cases.push(changed(&valid, |case| {
                edit_integer(&mut case[part][..curve], |_| a.clone())
            }));
        }
        cases.extend([0, 1].map(|value| changed(&valid, |case| case[part][hint] = value)));
    }
    cases.extend([0, 1].map(|value| changed(&valid, |case| case[SIGNATURE][end - 1] = value)));
    cases.push(changed(&valid, |case| {
        case[SIGNATURE][curve..at.entry_at(4)].fill(0)
    }));
    cases.push(changed(&valid, |case| {
        for row in [0, 2] {
            case[SIGNATURE]
                .copy_within(at.entry_at(row)..at.entry_at(row + 1), at.entry_at(row + 1));
        }
    }));
    assert!(!cases.iter().any(oracle));
    assert_all(&cases, false);
}

/// If A^2 has the real part 2, no number serves a hint that calls A a square: A = 3/2 + i/2 is such.
#[test]
fn a_search_that_cannot_succeed_ends_and_spares_its_neighbours() {
    let (valid, at) = (first_sample(1), Layout::of(1));
    let half: BigUint = (&at.prime + 1u8) >> 1;
    let endless = changed(&valid, |case| {
        edit_integer(&mut case[KEY][..at.part], |_| &half + 1u8);
        edit_integer(&mut case[KEY][at.part..2 * at.part], |_| half.clone());
        case[KEY][2 * at.part] = 1;
    });
    let searching = case_of(samples().find(|sample| !sample.ordinary).unwrap().job);
    assert_verdicts(&[valid, endless, searching], &[true, false, true]);
}

/// A bad job moves through the positions as the batches grow, and then takes each of a full vector.
#[test]
fn lanes_are_independent() {
    let good: Vec<_> = sqisign::timed_jobs(67).into_iter().map(case_of).collect();
    for engine in engines() {
        let lanes = engine.lanes() as usize;
        let longest = if lanes == 1 { 3 } else { 17 };
        let growing = (0..=longest).map(|n| (n, 2 * n / 3));
        for (n, bad) in growing
            .chain((0..lanes).map(|bad| (lanes, bad)))
            .chain([(67, 64)])
        {
            let mut cases = good[..n].to_vec();
            if let Some(case) = cases.get_mut(bad) {
                // In turn, one that takes a lane and one that is refused before.
                case[SIGNATURE][[0, 40][(n + bad) % 3 / 2]] ^= 0x80;
            }
            let expected: Vec<_> = (0..n).map(|i| i != bad).collect();
            assert_eq!(ours(engine, &cases), expected, "{engine:?}");
        }
    }
}

/// Among its checks are the earlier ladder, and the field at its bounds.
#[test]
fn the_experiment_passes_on_every_back_end() {
    for engine in engines() {
        let outcome = Experiment::named("sqisign").unwrap().check(engine);
        assert!(matches!(outcome, Outcome::Passed { .. }), "{outcome:?}");
    }
}
