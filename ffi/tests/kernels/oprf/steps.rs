//! Each step of the protocol, as a kernel that the harness runs on sessions.

use eccd_ffi::{BlindEvaluateJob, Engine, EvaluateJob, FinalizeJob, Group, Oprf, ProofCheck};

use super::Session;
use super::model::Suite;
use crate::group_oracle::is_sec1;
use crate::harness::{Case, Outcome, borrow};

#[derive(Clone, Copy)]
pub enum Step {
    Derive,
    /// These three take a session's first input.
    Evaluate,
    Verify,
    Blind,
    BlindEvaluate,
    Finalize,
}

fn slices(list: &[Vec<u8>]) -> Vec<&[u8]> {
    list.iter().map(Vec::as_slice).collect()
}

/// The randomness that reduces to this scalar.
fn widened(group: Group, scalar: &[u8]) -> Vec<u8> {
    let padding = vec![0; Suite::of(group).wide_len - scalar.len()];
    match is_sec1(group) {
        true => [&padding, scalar].concat(),
        false => [scalar, &padding].concat(),
    }
}

fn evaluate_job(session: &Session) -> EvaluateJob<'_> {
    EvaluateJob {
        private_key: &session.private_key,
        input: &session.inputs[0],
        info: session.info.as_deref(),
    }
}

/// The vectors give a public key only where there is a proof.
fn keys(private_key: &[u8], public_key: &[u8], has_proof: bool) -> Vec<u8> {
    [private_key, if has_proof { public_key } else { &[] }].concat()
}

fn derive(oprf: Oprf, engine: &Engine, sessions: &[&Session]) -> Outcome {
    let jobs = borrow(sessions, |s| (&s.seed[..], &s.key_info[..]));
    Outcome::of(engine.derive_oprf_key_pairs(oprf, &jobs), |pair| {
        keys(&pair.private_key, &pair.public_key, oprf.has_proof())
    })
}

fn blind(oprf: Oprf, engine: &Engine, sessions: &[&Session]) -> Outcome {
    let inputs = borrow(sessions, |s| &s.inputs[0][..]);
    let random = borrow(sessions, |s| widened(oprf.group(), &s.blinds[0]));
    let blinded = engine.insecure_oprf_blind_with_randomness(oprf, &inputs, &slices(&random));
    Outcome::of(blinded, |b| [&b.blind[..], &b.blinded_element].concat())
}

fn blind_evaluate(oprf: Oprf, engine: &Engine, sessions: &[&Session]) -> Outcome {
    let lists = borrow(sessions, |s| slices(&s.blinded));
    let jobs: Vec<_> = (sessions.iter().zip(&lists))
        .map(|(s, blinded_elements)| BlindEvaluateJob {
            private_key: &s.private_key,
            blinded_elements,
            info: s.info.as_deref(),
        })
        .collect();
    let random = borrow(sessions, |s| widened(oprf.group(), &s.nonce));
    let answers =
        engine.insecure_oprf_blind_evaluate_with_randomness(oprf, &jobs, &slices(&random));
    Outcome::of(answers, |answer| {
        let parts = answer.evaluated_elements().chain(answer.proof());
        parts.flatten().copied().collect()
    })
}

fn finalize(oprf: Oprf, engine: &Engine, sessions: &[&Session]) -> Outcome {
    let lists = borrow(sessions, |s| {
        [&s.inputs, &s.blinds, &s.evaluated, &s.blinded].map(|list| slices(list))
    });
    let jobs: Vec<_> = (sessions.iter().zip(&lists))
        .map(|(s, [inputs, blinds, evaluated, blinded])| FinalizeJob {
            inputs,
            blinds,
            evaluated_elements: evaluated,
            check: s.proof.as_ref().map(|proof| ProofCheck {
                proof,
                blinded_elements: blinded,
                public_key: &s.public_key,
            }),
            info: s.info.as_deref(),
        })
        .collect();
    Outcome::of(engine.oprf_finalize(oprf, &jobs), |answer| {
        answer.outputs().flatten().copied().collect()
    })
}

impl Step {
    pub const ALL: [Self; 6] = [
        Self::Derive,
        Self::Evaluate,
        Self::Verify,
        Self::Blind,
        Self::BlindEvaluate,
        Self::Finalize,
    ];

    pub fn case(self, session: Session) -> Case<Session> {
        let s = &session;
        let expected = match self {
            Self::Derive => keys(&s.private_key, &s.public_key, s.proof.is_some()),
            Self::Evaluate => s.outputs[0].clone(),
            Self::Verify => vec![1],
            Self::Blind => [&s.blinds[0][..], &s.blinded[0]].concat(),
            Self::BlindEvaluate => {
                (s.evaluated.iter().chain(&s.proof).flatten().copied()).collect()
            }
            Self::Finalize => s.outputs.concat(),
        };
        Case::ok(session, expected)
    }

    pub fn run(self, oprf: Oprf) -> impl Fn(&Engine, &[&Session]) -> Outcome {
        move |engine, sessions| match self {
            Self::Derive => derive(oprf, engine, sessions),
            Self::Evaluate => {
                Outcome::bytes(engine.oprf_evaluate(oprf, &borrow(sessions, evaluate_job)))
            }
            Self::Verify => {
                let claims = borrow(sessions, |s| (evaluate_job(s), &s.outputs[0][..]));
                Outcome::of(engine.oprf_verify(oprf, &claims), |valid| {
                    vec![valid.into()]
                })
            }
            Self::Blind => blind(oprf, engine, sessions),
            Self::BlindEvaluate => blind_evaluate(oprf, engine, sessions),
            Self::Finalize => finalize(oprf, engine, sessions),
        }
    }
}
