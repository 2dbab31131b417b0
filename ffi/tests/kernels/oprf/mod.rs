//! RFC 9497, against a model and against its published vectors.

mod model;
mod random;
mod steps;

use curve25519_dalek::RistrettoPoint;
use eccd_ffi::{BlindEvaluateJob, Engine, Error, Field, Oprf};
use serde_json::Value;

use self::model::{Model, POPRF};
use self::steps::Step;
use crate::group_oracle::{Element, uncompressed_p256};
use crate::harness::{Case, Rng, check_cases, check_lanes};
use crate::vectors::{Fields, load};

/// All that passes between a client and a server, and all that each keeps.
#[derive(Clone, Default)]
pub struct Session {
    seed: Vec<u8>,
    key_info: Vec<u8>,
    private_key: Vec<u8>,
    public_key: Vec<u8>,
    info: Option<Vec<u8>>,
    inputs: Vec<Vec<u8>>,
    blinds: Vec<Vec<u8>>,
    blinded: Vec<Vec<u8>>,
    evaluated: Vec<Vec<u8>>,
    nonce: Vec<u8>,
    proof: Option<Vec<u8>>,
    outputs: Vec<Vec<u8>>,
}

/// In the order of their mode numbers.
const MODES: [Oprf; 3] = [
    Oprf::BaseRistretto255,
    Oprf::VerifiableRistretto255,
    Oprf::PartialRistretto255,
];

type Fault = (Error, fn(&mut Session));

/// `identifier` is a suite's, such as `P256-SHA256`.
fn named(identifier: &str, mode: usize) -> Oprf {
    let group = identifier.split('-').next().unwrap();
    let mode = ["oprf", "voprf", "poprf"][mode];
    format!("{mode}-{group}").parse().unwrap()
}

fn ristretto_session(rng: &mut Rng, mode: u8, count: usize) -> Session {
    Model::<RistrettoPoint>::new(mode).session(rng, count)
}

/// Of job `i`'s lists.
fn list_len(i: usize) -> usize {
    1 + usize::from(i.is_multiple_of(5))
}

fn cancel_key(session: &mut Session) {
    let model = Model::<RistrettoPoint>::new(POPRF);
    session.private_key = model.cancelled_key(session.info.as_ref().unwrap());
    session.public_key = RistrettoPoint::base_times(&session.private_key).bytes();
}

/// The same scalar, plus the order.
fn unreduce(scalar: &mut [u8]) {
    crate::eddsa::add_order(scalar, &RistrettoPoint::minus_one());
}

/// Ways to spoil a session of two elements in the partial mode.
#[rustfmt::skip]
fn faults(step: Step) -> Vec<Fault> {
    use Error::{Identity, InvalidBlind, InvalidElement, InvalidPrivateKey, InvalidProof};
    let too_long = |field| Error::TooLong { field, max: 65535, actual: 65536 };
    let short = |field, expected| Error::Length { field, expected, actual: 5 };
    let one_short = |field| Error::ListLength { field, expected: 2, actual: 1 };
    match step {
        Step::Derive => vec![
            (Error::TooShort { field: Field::Seed, min: 32, actual: 31 }, |s| s.seed.truncate(31)),
            (too_long(Field::Info), |s| s.key_info = vec![0; 65536]),
        ],
        Step::Blind => vec![(too_long(Field::Input), |s| s.inputs[0] = vec![0; 65536])],
        Step::Evaluate | Step::Verify => vec![
            (InvalidPrivateKey, |s| s.private_key.fill(0)),
            (too_long(Field::Input), |s| s.inputs[0] = vec![0; 65536]),
            (too_long(Field::Info), |s| s.info = Some(vec![0; 65536])),
            (Identity, cancel_key),
        ],
        Step::BlindEvaluate => vec![
            (InvalidPrivateKey, |s| unreduce(&mut s.private_key)),
            (Error::Empty(Field::BlindedElements), |s| s.blinded.clear()),
            (short(Field::BlindedElements, 32), |s| s.blinded[1].truncate(5)),
            (InvalidElement(Field::BlindedElements), |s| s.blinded[0].fill(0)),
            (InvalidElement(Field::BlindedElements), |s| s.blinded[1][0] ^= 1),
            (Identity, cancel_key),
        ],
        Step::Finalize => vec![
            (InvalidProof, |s| s.proof.as_mut().unwrap()[0] ^= 1),
            (InvalidProof, |s| s.proof.as_mut().unwrap()[32] ^= 1),
            (InvalidProof, |s| s.proof.as_mut().unwrap().fill(0)),
            (InvalidProof, |s| unreduce(&mut s.proof.as_mut().unwrap()[..32])),
            (InvalidProof, |s| unreduce(&mut s.proof.as_mut().unwrap()[32..])),
            (InvalidProof, |s| s.evaluated.swap(0, 1)),
            (InvalidProof, |s| s.blinded[1] = s.public_key.clone()),
            (InvalidProof, |s| s.public_key = s.blinded[0].clone()),
            (InvalidProof, |s| s.info.as_mut().unwrap().push(0)),
            (short(Field::Proof, 64), |s| s.proof = Some(vec![0; 5])),
            (Error::Empty(Field::Proof), |s| s.proof = None),
            (InvalidElement(Field::EvaluatedElements), |s| s.evaluated[1].fill(0)),
            (InvalidElement(Field::BlindedElements), |s| s.blinded[0][0] ^= 1),
            (InvalidElement(Field::PublicKey), |s| s.public_key.fill(0)),
            (InvalidBlind, |s| s.blinds[1].fill(0)),
            (InvalidBlind, |s| unreduce(&mut s.blinds[0])),
            (short(Field::Blinds, 32), |s| s.blinds[1].truncate(5)),
            (one_short(Field::Blinds), |s| s.blinds.truncate(1)),
            (one_short(Field::BlindedElements), |s| s.blinded.truncate(1)),
            (one_short(Field::EvaluatedElements), |s| s.evaluated.truncate(1)),
            (Error::Empty(Field::Inputs), |s| s.inputs.clear()),
            (too_long(Field::Inputs), |s| s.inputs[1] = vec![0; 65536]),
            (Identity, cancel_key),
        ],
    }
}

fn spoiled(rng: &mut Rng, mode: u8, (error, spoil): Fault) -> Case<Session> {
    let mut session = ristretto_session(rng, mode, 2);
    spoil(&mut session);
    Case::err(session, error)
}

/// The partial mode runs the most code.
fn check_step(step: Step) {
    let rng = &mut Rng::with_seed(8);
    let faults = faults(step).into_iter();
    let odd: Vec<_> = faults.map(|fault| spoiled(rng, 2, fault)).collect();
    let good = |rng: &mut Rng, i| step.case(ristretto_session(rng, 2, list_len(i)));
    check_lanes(good, &odd, step.run(MODES[2]));
}

#[test]
fn derive() {
    check_step(Step::Derive);
}

#[test]
fn evaluate() {
    check_step(Step::Evaluate);
}

#[test]
fn blind() {
    check_step(Step::Blind);
}

#[test]
fn blind_evaluate() {
    check_step(Step::BlindEvaluate);
}

#[test]
fn finalize() {
    check_step(Step::Finalize);
}

#[test]
fn verify() {
    let rng = &mut Rng::with_seed(9);
    let changes: [fn(&mut Session); 4] = [
        |s| s.outputs[0][63] ^= 1,
        |s| s.outputs[0].truncate(32),
        |s| s.outputs[0].clear(),
        |s| s.inputs[0].push(0),
    ];
    let mut cases = Vec::new();
    for change in changes {
        let mut session = ristretto_session(rng, 2, 1);
        cases.push(Step::Verify.case(session.clone()));
        change(&mut session);
        cases.push(Case::ok(session, [0]));
    }
    let faults = faults(Step::Verify).into_iter();
    cases.extend(faults.map(|fault| spoiled(rng, 2, fault)));
    check_cases(&cases, Step::Verify.run(MODES[2]));
}

/// Lists end before, at and after the edge of a chunk, and one spans three.
#[test]
fn long_lists_share_chunks_in_every_mode() {
    let rng = &mut Rng::with_seed(10);
    for (mode, oprf) in (0..).zip(MODES) {
        let sessions = [3, 61, 1, 130].map(|count| ristretto_session(rng, mode, count));
        for step in [Step::BlindEvaluate, Step::Finalize] {
            let mut cases = Vec::from(sessions.clone().map(|session| step.case(session)));
            let bad: Fault = match step {
                Step::Finalize => (Error::InvalidElement(Field::EvaluatedElements), |s| {
                    s.evaluated[1].fill(0)
                }),
                _ => (Error::InvalidElement(Field::BlindedElements), |s| {
                    s.blinded[1].fill(0)
                }),
            };
            cases.insert(3, spoiled(rng, mode, bad));
            check_cases(&cases, step.run(oprf));
        }
    }
}

#[test]
fn a_mode_refuses_what_it_has_no_use_for() {
    let rng = &mut Rng::with_seed(11);
    let unused = |field, mode: usize| Error::Unused {
        field,
        algorithm: MODES[mode].name(),
    };
    let info = spoiled(rng, 1, (unused(Field::Info, 1), |s| s.info = Some(vec![])));
    check_cases(&[info], Step::Evaluate.run(MODES[1]));
    let proof: Fault = (unused(Field::Proof, 0), |s| s.proof = Some(vec![0; 64]));
    check_cases(&[spoiled(rng, 0, proof)], Step::Finalize.run(MODES[0]));
}

#[test]
fn every_job_gets_its_own_randomness() {
    let (engine, oprf) = (Engine::default(), MODES[1]);
    let session = ristretto_session(&mut Rng::with_seed(12), 1, 1);
    let job = BlindEvaluateJob {
        private_key: &session.private_key,
        blinded_elements: &[&session.blinded[0]],
        info: None,
    };
    let mut seen = std::collections::HashSet::new();
    for _ in 0..2 {
        for blinded in engine.oprf_blind(oprf, &[b"same"; 70]) {
            seen.insert(blinded.unwrap().blind.to_vec());
        }
        for answer in engine.oprf_blind_evaluate(oprf, &[job; 70]) {
            seen.insert(answer.unwrap().proof().unwrap().to_vec());
        }
    }
    assert_eq!(seen.len(), 4 * 70);
}

fn published(suite: &Value, v: &Value) -> Session {
    let list = |name| {
        v.text(name)
            .split(',')
            .map(|item| hex::decode(item).unwrap())
    };
    Session {
        seed: suite.bytes("seed"),
        key_info: suite.bytes("keyInfo"),
        private_key: suite.bytes("skSm"),
        public_key: suite.optional_bytes("pkSm").unwrap_or_default(),
        info: v.optional_bytes("Info"),
        inputs: list("Input").collect(),
        blinds: list("Blind").collect(),
        blinded: list("BlindedElement").collect(),
        evaluated: list("EvaluationElement").collect(),
        nonce: v["Proof"].optional_bytes("r").unwrap_or_default(),
        proof: v["Proof"].optional_bytes("proof"),
        outputs: list("Output").collect(),
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9497() {
    let file = load("rfc9497/allVectors.json");
    assert_eq!(file.list().len(), Oprf::ALL.len());
    for suite in file.list() {
        let oprf = named(suite.text("identifier"), suite.number("mode"));
        let vectors = suite["vectors"].list().iter();
        let sessions: Vec<_> = vectors.map(|v| published(suite, v)).collect();
        for step in Step::ALL {
            let mut cases: Vec<_> = sessions.iter().map(|s| step.case(s.clone())).collect();
            if oprf == Oprf::PartialP256 {
                let mut long = step.case(sessions[2].clone());
                let Session {
                    blinded,
                    evaluated,
                    public_key,
                    ..
                } = &mut long.job;
                for point in [&mut blinded[1], &mut evaluated[0], public_key] {
                    *point = uncompressed_p256(point);
                }
                cases.push(long);
            }
            check_cases(&cases, step.run(oprf));
        }
    }
}
