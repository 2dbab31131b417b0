//! An experiment, and what comes of it.

use std::time::Duration;
use std::{panic, thread};

use eccd_ffi::Engine;

use crate::host::{Host, text};
use crate::sys;

/// An entry of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Cell {
    /// A figure that does not exist.
    Blank,
    Text(String),
    Number {
        value: f64,
        decimals: usize,
    },
}

/// Measurements, beside those of a paper.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Table {
    pub title: String,
    pub columns: Vec<String>,
    /// Each has a cell for each column.
    pub rows: Vec<Vec<Cell>>,
    pub notes: Vec<String>,
}

/// What came of an experiment.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Outcome {
    /// Every one of `checks` results was right.
    Passed { checks: usize, tables: Vec<Table> },
    /// The claims that did not hold. Times of wrong results mean nothing, so there are none.
    Failed(Vec<String>),
    /// Why this machine cannot run it.
    Skipped(String),
}

/// An experiment of the lab.
#[derive(Clone, Copy)]
pub struct Experiment(pub(crate) &'static sys::ecc_lab_experiment);

// SAFETY: it points to constant strings and to functions, which any thread may call.
unsafe impl Send for Experiment {}

impl Experiment {
    /// Every experiment.
    pub fn all() -> impl Iterator<Item = Self> {
        // SAFETY: any index gives null or a constant.
        (0..).map_while(|index| unsafe { sys::ecc_lab_experiment_at(index).as_ref() }.map(Self))
    }

    /// The experiment with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|experiment| experiment.name().eq_ignore_ascii_case(name))
    }

    /// Such as `sha256-streams`.
    pub fn name(self) -> String {
        // SAFETY: it is a string constant.
        unsafe { text(self.0.name) }
    }

    /// One line on what it compares.
    pub fn summary(self) -> String {
        // SAFETY: it is a string constant.
        unsafe { text(self.0.summary) }
    }

    /// The authors and title of its paper.
    pub fn paper(self) -> String {
        // SAFETY: it is a string constant.
        unsafe { text(self.0.paper) }
    }

    /// Checks the results, and times nothing.
    pub fn check(self, engine: Engine) -> Outcome {
        self.run(engine, None)
    }

    /// Checks the results, and if they are right samples each measurement for about `budget`.
    pub fn measure(self, engine: Engine, budget: Duration) -> Outcome {
        self.run(engine, Some(budget))
    }

    fn run(self, engine: Engine, budget: Option<Duration>) -> Outcome {
        thread::Builder::new()
            .stack_size(sys::ECC_LAB_STACK_BYTES as usize)
            // SAFETY: the experiment is the lab's own, and the thread has the stack that it asks.
            .spawn(move || unsafe { Host::run(self, engine, budget) })
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}
