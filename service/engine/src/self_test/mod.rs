//! Checks the chosen back end against known answers before it serves anyone.

mod answers;
mod long_answers;

use eccd_ffi::Engine;
use eccd_proto::{json, v1::Job};

use crate::access::Anonymous;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::job::{self, Context, Prepared};
use crate::scheduler::{Lanes, Work};
use crate::settings::Limits;

/// Each lane width has code of its own, and the last call spans several groups.
const CALL_SIZES: [usize; 5] = [1, 2, 4, 8, 17];

#[derive(Debug, thiserror::Error)]
#[error(
    "the {backend} back end failed its self-test ({job}, {jobs} at a time); try another with --backend"
)]
pub struct Failure {
    backend: eccd_ffi::Backend,
    job: String,
    jobs: usize,
}

pub fn run(engine: Engine) -> Result<(), Failure> {
    check(engine, answers::KNOWN_ANSWERS, &CALL_SIZES)?;
    for group in long_answers::LONG_ANSWERS {
        check(engine, &[group], &[group.len()])?;
    }
    Ok(())
}

fn check(engine: Engine, groups: &[&[(&str, &str)]], sizes: &[usize]) -> Result<(), Failure> {
    let (limits, caller) = (Limits::default(), Anonymous);
    let share = Budget::new(&limits).share();
    let mut cx = Context::new(&limits, &caller, &share);
    let mut lanes = Lanes::new(engine, None);
    for group in groups {
        for &jobs in sizes {
            let cases: Vec<_> = group.iter().copied().cycle().take(jobs).collect();
            if !answers_match(&cases, &mut cx, &mut lanes).unwrap_or(false) {
                let job = cases[0].0.split('"').nth(1).unwrap_or_default().to_owned();
                return Err(Failure {
                    backend: engine.backend(),
                    job,
                    jobs,
                });
            }
        }
    }
    Ok(())
}

fn answers_match(cases: &[(&str, &str)], cx: &mut Context<'_>, lanes: &mut Lanes) -> Result<bool> {
    let works = cases.iter().map(|(job, _)| {
        let request = json::from_slice::<Job>(job.as_bytes())?.request;
        match job::prepare(request.ok_or_else(|| Error::missing("job"))?, cx)? {
            Prepared::Ready(work) => Ok(work),
            Prepared::Waiting(_) => unreachable!("an anonymous caller reaches no stored key"),
        }
    });
    let mut works = works.collect::<Result<Vec<_>>>()?;
    Work::run_together(lanes, &mut works.iter_mut().collect::<Vec<_>>());
    for (work, (_, expected)) in works.into_iter().zip(cases) {
        let mut answer = Vec::new();
        work.into_outcome()?.write_bare_json(&mut answer);
        if answer != expected.as_bytes() {
            return Ok(false);
        }
    }
    Ok(true)
}

#[cfg(test)]
mod tests {
    use eccd_ffi::Backend;

    use super::*;

    #[test]
    fn every_back_end_passes() {
        for backend in Backend::available() {
            run(Engine::new(backend, 8).unwrap()).unwrap();
        }
    }

    #[test]
    fn a_wrong_answer_in_the_second_lane_stops_the_start() {
        let [first, second] = answers::KNOWN_ANSWERS[0] else {
            panic!("two answers")
        };
        let wrong = [*first, (second.0, first.1)];
        let error = check(Engine::default(), &[&wrong], &CALL_SIZES).unwrap_err();
        assert!(matches!(error, Failure { job, jobs: 2, .. } if job == "hash"));
    }
}
