//! Checks the chosen back end against a known answer for every algorithm, before it serves anyone.

mod answers;
mod checks;

use eccd_ffi::{Backend, Engine};
use eccd_proto::v1::job::Request;

use self::answers::Answer;
use self::checks::Check;
use crate::job::{Outcome, run_inline};
use crate::kernel::Subject;

/// Each lane width has code of its own. The last call fills the widest, and spans several groups.
const EVERY_WIDTH: &[usize] = &[1, 2, 4, 17];
const ONCE: &[usize] = &[2];

#[derive(Debug, thiserror::Error)]
#[error(
    "the {backend} back end failed its self-test ({job} with {algorithm}, {jobs} at a time); try another with --backend"
)]
pub struct Failure {
    backend: Backend,
    algorithm: &'static str,
    job: &'static str,
    jobs: usize,
}

pub fn run(engine: Engine) -> Result<(), Failure> {
    for answer in answers::all() {
        check(engine, &answer, &mut |requests| {
            run_inline(engine, requests)
        })?;
    }
    Ok(())
}

fn check(
    engine: Engine,
    answer: &Answer,
    run: &mut dyn FnMut(Vec<Request>) -> Vec<Outcome>,
) -> Result<(), Failure> {
    let Some(subject) = Subject::named(answer.name) else {
        return Ok(());
    };
    for &jobs in if answer.at_every_width {
        EVERY_WIDTH
    } else {
        ONCE
    } {
        let checked = Check { answer, jobs, run }.of(subject);
        checked.map_err(|job| Failure {
            backend: engine.backend(),
            algorithm: answer.name,
            job,
            jobs,
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_back_end_passes() {
        for backend in Backend::available() {
            run(Engine::new(backend, 8).unwrap()).unwrap();
        }
    }

    #[test]
    fn everything_has_an_answer() {
        for subject in Subject::all() {
            let count = answers::all()
                .filter(|answer| answer.name == subject.name())
                .count();
            assert_eq!(count, 1, "{subject:?}");
        }
    }

    #[test]
    fn a_wrong_answer_or_two_lanes_mixed_up_stop_the_start() {
        let engine = Engine::default();
        for mut answer in answers::all().filter(|answer| Subject::named(answer.name).is_some()) {
            answer.at_every_width = false;
            let mut mixed_up = |requests| {
                let mut outcomes = run_inline(engine, requests);
                outcomes.swap(0, 1);
                outcomes
            };
            assert!(
                check(engine, &answer, &mut mixed_up).is_err(),
                "{}",
                answer.name
            );
            *answer.output.last_mut().unwrap() ^= 1;
            let failure = check(engine, &answer, &mut |requests| {
                run_inline(engine, requests)
            });
            assert_eq!(failure.unwrap_err().algorithm, answer.name);
        }
    }
}
