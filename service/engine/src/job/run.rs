//! A checked run of like jobs, and how its typed results become answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use eccd_proto::JobKind;
use eccd_proto::v1::job_result::Response;
use futures_util::future::BoxFuture;

use crate::error::{Error, Result};
use crate::scheduler::{AnyTask, Task, Work};

/// A job's answer. `Ok` never holds `Response::Error`.
pub type Outcome = Result<Response>;

/// An answer that is made from a result of `T`. This happens after the call, so jobs with
/// different answers share lanes if they have the same task.
pub trait Respond<T: Task>: Into<Response> {
    fn respond(task: &T, row: usize, output: T::Output) -> Self;
}

/// Takes the first row off a work that has run, and gives its answer.
pub type Finish = fn(&mut Work) -> Outcome;

fn finish<R: Respond<T>, T: Task>(work: &mut Work) -> Outcome {
    let (task, row, result) = work.take_result::<T>();
    Ok(R::respond(task, row, result?).into())
}

pub struct Ready {
    pub task: Arc<dyn AnyTask>,
    pub finish: Finish,
}

impl Ready {
    pub fn new<R: Respond<T>, T: Task>(task: T) -> Self {
        Self {
            task: Arc::new(task),
            finish: finish::<R, T>,
        }
    }
}

pub enum Prepared {
    Ready(Ready),
    /// Each row needs something from the key store first, and then has a task of its own.
    Waiting(Box<dyn Fn(usize) -> BoxFuture<'static, Result<Ready>> + Send + Sync>),
}

/// What a job's `prepare` gives, for a task that is answered with an `R`.
pub fn ready<R: Respond<T>, T: Task>(task: T) -> Result<Prepared> {
    Ok(Prepared::Ready(Ready::new::<R, T>(task)))
}

/// The rows that failed their checks.
#[derive(Default)]
pub struct Faults {
    pub(super) rows: BTreeMap<usize, Error>,
    /// All rows from this one on.
    pub(super) from: Option<(usize, Error)>,
}

impl Faults {
    /// The first row in `start..end` that has failed.
    pub fn first(&self, start: usize, end: usize) -> Option<(usize, &Error)> {
        let own = self
            .rows
            .range(start..end)
            .next()
            .map(|(row, error)| (*row, error));
        let tail = self
            .from
            .as_ref()
            .map(|(row, error)| (start.max(*row), error));
        let both = own.into_iter().chain(tail.filter(|(row, _)| *row < end));
        both.min_by_key(|(row, _)| *row)
    }
}

pub struct Run {
    pub kind: Option<JobKind>,
    pub prepared: Result<Prepared>,
    /// These were found first, so they stand even if all other rows have failed.
    pub faults: Faults,
}
