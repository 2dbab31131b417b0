//! Rows of a task of any type, as the queue holds them.

use std::any::{Any, TypeId};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::task::{LONG_WEIGHT, Lanes, OPERATION_WEIGHT, Row, Task};
use crate::error::{Error, Reason, Result};
use crate::kernel::Kernel;

/// Which tasks may share a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind(TypeId, Kernel);

type Outputs<T> = Vec<Option<Result<<T as Task>::Output>>>;

pub trait AnyTask: Any + Send + Sync {
    fn kind(&self) -> Kind;

    /// The cost of the first of `rows` in curve operations, and where the rows of that cost end.
    fn like_cost(&self, rows: Range<usize>) -> (usize, usize);

    fn runner(&self) -> fn(&mut Lanes, &mut [&mut Work]);
}

impl<T: Task> AnyTask for T {
    fn kind(&self) -> Kind {
        Kind(TypeId::of::<T>(), self.kernel())
    }

    fn like_cost(&self, rows: Range<usize>) -> (usize, usize) {
        let units = |row| 1 + self.weight(row) / OPERATION_WEIGHT;
        let first = units(rows.start);
        let other = (rows.start + 1..rows.end).find(|row| units(*row) != first);
        (first, other.unwrap_or(rows.end))
    }

    fn runner(&self) -> fn(&mut Lanes, &mut [&mut Work]) {
        run::<T>
    }
}

fn run<T: Task>(lanes: &mut Lanes, works: &mut [&mut Work]) {
    let mut rows = Vec::with_capacity(works.iter().map(|work| work.jobs()).sum());
    for work in works {
        let blank: Outputs<T> = work.rows.clone().map(|_| None).collect();
        let outputs = work.outputs.insert(Box::new(blank));
        let outputs: &mut Outputs<T> = outputs.downcast_mut().expect("just made");
        let task = typed::<T>(&*work.task);
        let own = work.rows.clone().zip(outputs);
        rows.extend(own.map(|(index, result)| Row {
            task,
            index,
            result,
        }));
    }
    T::run(lanes, &mut rows);
}

fn typed<T: Task>(task: &dyn AnyTask) -> &T {
    let task: &dyn Any = task;
    task.downcast_ref()
        .expect("the task has the type that queued it")
}

/// Neighbouring rows of one task that cost the same, and their results once they have run.
pub struct Work {
    task: Arc<dyn AnyTask>,
    rows: Range<usize>,
    /// Of each row, in curve operations.
    pub(super) units_each: usize,
    outputs: Option<Box<dyn Any + Send>>,
    /// The position of its first row among its own caller's jobs, which only that caller reads.
    pub place: usize,
}

impl Work {
    /// Adds `rows` of `task` to `works`. The first has the position `place`.
    pub fn cut(task: &Arc<dyn AnyTask>, rows: Range<usize>, place: usize, works: &mut Vec<Self>) {
        let mut start = rows.start;
        while start < rows.end {
            let (units_each, end) = task.like_cost(start..rows.end);
            works.push(Self {
                task: task.clone(),
                rows: start..end,
                units_each,
                outputs: None,
                place: place + start - rows.start,
            });
            start = end;
        }
    }

    /// Takes off the first `jobs` rows, which must be fewer than all.
    pub(super) fn take_front(&mut self, jobs: usize) -> Self {
        let front = Self {
            task: self.task.clone(),
            rows: self.rows.start..self.rows.start + jobs,
            outputs: None,
            ..*self
        };
        (self.rows.start, self.place) = (front.rows.end, self.place + jobs);
        front
    }

    pub fn kind(&self) -> Kind {
        self.task.kind()
    }

    pub fn jobs(&self) -> usize {
        self.rows.len()
    }

    pub fn units(&self) -> usize {
        self.jobs() * self.units_each
    }

    pub(super) fn is_long(&self) -> bool {
        self.units_each > LONG_WEIGHT / OPERATION_WEIGHT
    }

    /// Runs one call. After a panic none of its answers can be trusted, so all are withdrawn.
    pub fn run_together(lanes: &mut Lanes, works: &mut [&mut Work]) {
        let Some(first) = works.first() else { return };
        let run = first.task.runner();
        if catch_unwind(AssertUnwindSafe(|| run(lanes, works))).is_err() {
            works.iter_mut().for_each(|work| work.outputs = None);
        }
    }

    /// Takes off the first row, and gives its number and its result.
    #[inline]
    pub fn take_result<T: Task>(&mut self) -> (&T, usize, Result<T::Output>) {
        let left = self.jobs();
        let row = self.rows.next().expect("a row is left");
        self.place += 1;
        let outputs = self
            .outputs
            .as_mut()
            .and_then(|outputs| outputs.downcast_mut::<Outputs<T>>());
        let result = outputs.and_then(|outputs| outputs.iter_mut().nth_back(left - 1)?.take());
        let fault = || {
            Err(Error::new(
                Reason::Internal,
                "the job failed inside the server",
            ))
        };
        (typed(&*self.task), row, result.unwrap_or_else(fault))
    }
}
