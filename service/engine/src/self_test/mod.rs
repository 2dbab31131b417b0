//! Checks the chosen back end against a known answer for every algorithm, before it serves anyone.

mod answers;
mod checks;

use eccd_ffi::{Backend, Codec, Engine};
use eccd_proto::schema::FieldMut;
use eccd_proto::v1::job::Request;

use self::answers::Answer;
use self::checks::Check;
use crate::job::{Outcome, run_inline};
use crate::kernel::Subject;
use crate::scheduler::Lanes;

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
    run_some(engine, answers::all())
}

fn run_some(engine: Engine, answers: impl Iterator<Item = Answer>) -> Result<(), Failure> {
    let mut lanes = Lanes::new(engine, None);
    for answer in answers {
        check(engine, &answer, &mut |requests| {
            run_inline(&mut lanes, requests)
        })?;
    }
    Ok(())
}

/// For a short-lived program: each algorithm's test, just before its first job.
pub struct OnFirstUse {
    engine: Engine,
    passed: Vec<Subject>,
}

impl OnFirstUse {
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            passed: Vec::new(),
        }
    }

    /// Tests what `request` names, unless that has passed. The job itself refuses an unknown name.
    pub fn check(&mut self, request: &mut Request) -> Result<(), Failure> {
        let mut due = Vec::new();
        request.visit(&mut |field, value| {
            let FieldMut::Text(name) = value else { return };
            let has_passed = || {
                self.passed
                    .iter()
                    .any(|known| known.name().eq_ignore_ascii_case(name))
            };
            match field.name {
                "algorithm" | "suite" if !has_passed() => due.extend(Subject::named(name)),
                "encoding" if !name.is_empty() => {
                    due.extend(Codec::ALL.iter().copied().map(Subject::Codec))
                }
                _ => {}
            }
        });
        for subject in due {
            if !self.passed.contains(&subject) {
                run_some(self.engine, answers::named(subject.name()))?;
                self.passed.push(subject);
            }
        }
        Ok(())
    }
}

fn check(
    engine: Engine,
    answer: &Answer,
    run: &mut dyn FnMut(Vec<Request>) -> Vec<Outcome>,
) -> Result<(), Failure> {
    let subject = Subject::named(answer.name).expect("an answer is for something that exists");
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
    use std::sync::Arc;

    use eccd_proto::v1::KeyPairRequest;

    use super::*;
    use crate::budget::Budget;
    use crate::keys::KeyCache;
    use crate::metrics::{LaneRecorder, Metrics};
    use crate::settings::Limits;

    #[test]
    fn every_back_end_passes() {
        for backend in Backend::available() {
            run(Engine::new(backend, 8).unwrap()).unwrap();
        }
    }

    #[test]
    fn a_job_gets_the_tests_of_what_it_names_once() {
        let mut tests = OnFirstUse::new(Engine::default());
        for (algorithm, encoding) in [
            ("X25519", ""),
            ("x25519", ""),
            ("unknown", ""),
            ("", "elligator2"),
        ] {
            let request = KeyPairRequest {
                algorithm: algorithm.into(),
                encoding: encoding.into(),
                ..Default::default()
            };
            tests.check(&mut request.into()).unwrap();
        }
        assert_eq!(tests.passed[0].name(), "x25519");
        assert_eq!(tests.passed.len(), 1 + Codec::ALL.len());
    }

    #[test]
    fn everything_has_an_answer() {
        for subject in Subject::all() {
            let count = answers::named(subject.name()).count();
            assert_eq!(count, 1, "{subject:?}");
        }
    }

    /// A test of `eccctl bench` holds the workloads to the same labels.
    #[test]
    fn the_metrics_have_the_labels_that_an_algorithm_lists() {
        let engine = Engine::default();
        for answer in answers::all() {
            let metrics = Arc::new(Metrics::new(&engine));
            let mut lanes = Lanes::new(engine, Some(LaneRecorder::new(metrics.clone())));
            check(engine, &answer, &mut |requests| {
                run_inline(&mut lanes, requests)
            })
            .unwrap();
            let families = metrics.gather(&Budget::new(&Limits::default()), &KeyCache::new(0));
            let labels = families
                .iter()
                .flat_map(|family| family.get_metric())
                .flat_map(|series| series.get_label());
            let seen = Vec::from_iter(
                labels
                    .filter(|label| label.name() == "kernel")
                    .map(|label| label.value()),
            );
            let kernels = Subject::named(answer.name).unwrap().kernels();
            let listed = Vec::from_iter(kernels.map(|kernel| kernel.to_string()));
            let is_listed = |label: &&str| listed.iter().any(|own| own == label);
            assert!(
                !seen.is_empty() && seen.iter().all(is_listed),
                "{}: {seen:?}",
                answer.name
            );
        }
    }

    #[test]
    fn a_wrong_answer_or_two_lanes_mixed_up_stop_the_start() {
        let engine = Engine::default();
        let mut lanes = Lanes::new(engine, None);
        for mut answer in answers::all() {
            answer.at_every_width = false;
            let mut is_first = true;
            let mut mixed_up = |requests| {
                let mut outcomes = run_inline(&mut lanes, requests);
                outcomes.swap(0, usize::from(std::mem::take(&mut is_first)));
                outcomes
            };
            assert!(
                check(engine, &answer, &mut mixed_up).is_err(),
                "{}",
                answer.name
            );
            *answer.output.last_mut().unwrap() ^= 1;
            let failure = check(engine, &answer, &mut |requests| {
                run_inline(&mut lanes, requests)
            });
            assert_eq!(failure.unwrap_err().algorithm, answer.name);
        }
    }
}
