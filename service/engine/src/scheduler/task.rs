//! A validated job, and how its answer gets back to it.
//!
//! An answer is written into the [`Slot`] that holds the job's own input, and the slot travels back
//! to whoever queued it. The scheduler has no job ids and no list of results to get out of step.
//! The only pairing by position is in [`Lanes::deliver`].

use std::any::{Any, TypeId};
use std::panic::{AssertUnwindSafe, catch_unwind};

use eccd_ffi::{Batch, Engine, Report};
use eccd_proto::v1::job_result::Response;

use crate::error::{Error, Reason, Result};
use crate::kernel::Kernel;
use crate::metrics::LaneRecorder;

/// A job's answer. `Ok` never holds `Response::Error`.
pub type Outcome = Result<Response>;

/// The weight of one more curve operation: hashing this many bytes takes about as long.
pub const OPERATION_WEIGHT: usize = 4 << 10;

/// A task of this weight or more is long work on any curve, and runs off the runtime's threads.
pub const LONG_WEIGHT: usize = 32 << 10;

/// A job that has passed validation and holds everything that it needs to run.
pub trait Task: Send + Sized + 'static {
    /// Tasks share a call when their types and their kernels are equal.
    fn kernel(&self) -> Kernel;

    /// Its work beyond one curve operation, in bytes to hash.
    fn weight(&self) -> usize {
        0
    }

    /// Answers every slot. There is at least one, and all have the same kernel.
    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]);
}

pub struct Slot<T> {
    pub task: T,
    outcome: Option<Outcome>,
}

impl<T> Slot<T> {
    pub fn answer(&mut self, outcome: Result<impl Into<Response>>) {
        assert!(self.outcome.is_none(), "a job has one answer");
        self.outcome = Some(outcome.map(Into::into));
    }

    pub fn fail(&mut self, error: Error) {
        self.answer(Err::<Response, _>(error));
    }
}

/// The slots that have no answer yet and whose tasks are `wanted`: those of a further kernel.
pub fn unanswered<'a, T>(
    slots: &'a mut [&mut Slot<T>],
    wanted: impl Fn(&T) -> bool,
) -> Vec<&'a mut Slot<T>> {
    let slots = slots.iter_mut().map(|slot| &mut **slot);
    slots
        .filter(|slot| slot.outcome.is_none() && wanted(&slot.task))
        .collect()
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
    recorder: Option<LaneRecorder>,
}

impl Lanes {
    pub(crate) fn new(engine: Engine, recorder: Option<LaneRecorder>) -> Self {
        Self { engine, recorder }
    }

    /// Hands each slot its result from a call of `kernel` that had one job for each of `slots`.
    pub fn deliver<T, R: Results>(
        &mut self,
        kernel: Kernel,
        slots: &mut [&mut Slot<T>],
        results: R,
        mut receive: impl FnMut(&mut Slot<T>, Result<R::Output>),
    ) {
        let (report, results) = results.into_parts();
        assert_eq!(
            results.len(),
            slots.len(),
            "a kernel gives one result for each job"
        );
        if let Some(recorder) = &mut self.recorder {
            recorder.record(kernel, report);
        }
        for (slot, result) in slots.iter_mut().zip(results) {
            receive(slot, result);
        }
    }

    /// Answers each slot from its result of the tasks' own kernel.
    pub fn answer<T: Task, R: Results, A: Into<Response>>(
        &mut self,
        slots: &mut [&mut Slot<T>],
        results: R,
        respond: impl Fn(&T, R::Output) -> A,
    ) {
        let Some(first) = slots.first() else { return };
        self.deliver(first.task.kernel(), slots, results, |slot, result| {
            let outcome = result.map(|output| respond(&slot.task, output));
            slot.answer(outcome);
        });
    }
}

/// Which tasks may share a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind(TypeId, Kernel);

trait AnySlot: Any + Send {
    fn kind(&self) -> Kind;
    fn outcome(&mut self) -> &mut Option<Outcome>;
    fn runner(&self) -> fn(&mut Lanes, &mut [&mut Work]);
}

impl<T: Task> AnySlot for Slot<T> {
    fn kind(&self) -> Kind {
        Kind(TypeId::of::<T>(), self.task.kernel())
    }

    fn outcome(&mut self) -> &mut Option<Outcome> {
        &mut self.outcome
    }

    fn runner(&self) -> fn(&mut Lanes, &mut [&mut Work]) {
        |lanes, works| {
            let slots = works.iter_mut().map(|work| {
                let slot: &mut dyn Any = &mut *work.slot;
                slot.downcast_mut().expect("a call holds tasks of one type")
            });
            T::run(lanes, &mut slots.collect::<Vec<_>>());
        }
    }
}

/// A task of any type, with the slot for its answer.
pub struct Work {
    slot: Box<dyn AnySlot>,
    pub(super) weight: usize,
    /// Its position among its own caller's jobs, which only that caller reads.
    pub(crate) place: usize,
}

impl<T: Task> From<T> for Work {
    fn from(task: T) -> Self {
        Self {
            weight: task.weight(),
            slot: Box::new(Slot {
                task,
                outcome: None,
            }),
            place: 0,
        }
    }
}

impl Work {
    pub(super) fn kind(&self) -> Kind {
        self.slot.kind()
    }

    /// Its cost in curve operations.
    pub(super) fn units(&self) -> usize {
        1 + self.weight / OPERATION_WEIGHT
    }

    /// Runs one call. After a panic none of its answers can be trusted, so all are withdrawn.
    pub(crate) fn run_together(lanes: &mut Lanes, works: &mut [&mut Work]) {
        let Some(first) = works.first() else { return };
        let run = first.slot.runner();
        if catch_unwind(AssertUnwindSafe(|| run(lanes, works))).is_err() {
            works
                .iter_mut()
                .for_each(|work| *work.slot.outcome() = None);
        }
    }

    pub(crate) fn into_outcome(mut self) -> Outcome {
        let fault = || {
            Err(Error::new(
                Reason::Internal,
                "the job failed inside the server",
            ))
        };
        self.slot.outcome().take().unwrap_or_else(fault)
    }
}
