//! A checked run of like jobs, and how its typed results become answers.

use std::sync::Arc;

use eccd_proto::JobKind;
use eccd_proto::v1::job_result::Response;
use futures_util::future::BoxFuture;

use crate::error::Result;
use crate::faults::Faults;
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

pub struct Run {
    pub kind: Option<JobKind>,
    pub prepared: Result<Prepared>,
    /// These were found first, so they stand even if all other rows have failed.
    pub faults: Faults,
}
