//! A checked run of like jobs, and how the result of each row gets back to it.
//!
//! A result is written into the [`Row`] that names the job's own inputs, and travels back inside
//! the work that its caller queued. The scheduler has no job ids and no list of results to get out
//! of step. The only pairing by position is in [`Lanes::deliver`].

use std::sync::Arc;

use eccd_ffi::{Batch, Engine, Report};

use crate::error::Result;
use crate::kernel::Kernel;
use crate::keys::KeyCache;
use crate::metrics::LaneRecorder;

/// The weight of one more curve operation: hashing this many bytes takes about as long.
pub const OPERATION_WEIGHT: usize = 4 << 10;

/// A job of this weight or more is long work on any curve, and runs off the runtime's threads.
pub const LONG_WEIGHT: usize = 32 << 10;

/// Like jobs that have passed their checks, with everything that they need to run.
pub trait Task: Send + Sync + Sized + 'static {
    /// The result of one row.
    type Output: Send + 'static;

    /// Tasks share a call when their types and their kernels are equal.
    fn kernel(&self) -> Kernel;

    /// A row's work beyond one curve operation, in bytes to hash.
    fn weight(&self, _row: usize) -> usize {
        0
    }

    /// Answers every row. There is at least one, and all have the same kernel.
    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]);
}

/// One job of a call, with the place for its result.
pub struct Row<'a, T: Task> {
    pub task: &'a T,
    /// Its number in the task's columns.
    pub index: usize,
    pub(super) result: &'a mut Option<Result<T::Output>>,
}

impl<T: Task> Row<'_, T> {
    #[inline]
    pub fn answer(&mut self, result: Result<T::Output>) {
        assert!(!self.is_answered(), "a job has one answer");
        *self.result = Some(result);
    }

    pub fn is_answered(&self) -> bool {
        self.result.is_some()
    }
}

/// What a call of the engine gives: a result for each job, in order, and the lanes that it used.
pub trait Results {
    type Output;

    fn into_parts(self) -> (Report, impl ExactSizeIterator<Item = Result<Self::Output>>);
}

impl<O> Results for Batch<O> {
    type Output = O;

    fn into_parts(self) -> (Report, impl ExactSizeIterator<Item = Result<O>>) {
        (self.report(), self.into_iter().map(|result| Ok(result?)))
    }
}

/// The engine, with the record of the lanes that it ran.
pub struct Lanes {
    pub engine: Engine,
    /// `None` where no key is used again.
    pub cache: Option<Arc<KeyCache>>,
    recorder: Option<LaneRecorder>,
}

impl Lanes {
    pub(crate) fn new(engine: Engine, recorder: Option<LaneRecorder>) -> Self {
        Self {
            engine,
            cache: None,
            recorder,
        }
    }

    /// Hands each of `jobs` its result from a call of `kernel` that had exactly those jobs.
    pub fn deliver<J, R: Results>(
        &mut self,
        kernel: Kernel,
        jobs: &mut [J],
        results: R,
        mut receive: impl FnMut(&mut J, Result<R::Output>),
    ) {
        let (report, results) = results.into_parts();
        assert_eq!(
            results.len(),
            jobs.len(),
            "a kernel gives one result for each job"
        );
        if let Some(recorder) = &mut self.recorder {
            recorder.record(kernel, report);
        }
        for (job, result) in jobs.iter_mut().zip(results) {
            receive(job, result);
        }
    }

    /// Answers each row with what `keep` makes of its result from the tasks' own kernel.
    pub fn answer<T: Task, R: Results>(
        &mut self,
        rows: &mut [Row<'_, T>],
        results: R,
        keep: impl Fn(R::Output) -> T::Output,
    ) {
        self.deliver(rows[0].task.kernel(), rows, results, |row, result| {
            row.answer(result.map(&keep));
        });
    }
}
