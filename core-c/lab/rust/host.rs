//! The functions that an experiment calls to be timed and to report.

use std::ffi::{CStr, c_char, c_void};
use std::time::{Duration, Instant};
use std::{slice, thread};

use eccd_bench::Runner;
use eccd_ffi::Engine;

use crate::{Cell, Experiment, Outcome, Table, raw_engine, sys};

#[derive(Default)]
pub(crate) struct Host {
    budget: Duration,
    checks: usize,
    failures: Vec<String>,
    skipped: Option<String>,
    tables: Vec<Table>,
}

impl Host {
    /// Measures only with a `budget`.
    ///
    /// # Safety
    ///
    /// The experiment must keep to `ecc_lab.h`, and have `ECC_LAB_STACK_BYTES` of stack.
    pub(crate) unsafe fn run(
        Experiment(experiment): Experiment,
        engine: Engine,
        budget: Option<Duration>,
    ) -> Outcome {
        let mut host = Self {
            budget: budget.unwrap_or_default(),
            ..Self::default()
        };
        let cycles_per_nano = budget.map_or(f64::NAN, |_| cycles_per_nano());
        let call =
            |host: &mut Self, step: Option<unsafe extern "C" fn(*const sys::ecc_lab_host)>| {
                let mut engine = raw_engine(engine);
                let raw = sys::ecc_lab_host {
                    engine: &mut engine,
                    cycles_per_nano,
                    context: (&raw mut *host).cast(),
                    verdict: Some(verdict),
                    skip: Some(skip),
                    race: Some(race),
                    table: Some(table),
                    row: Some(row),
                    note: Some(note),
                };
                // SAFETY: the engine and the host outlive the call, and nothing else touches them.
                unsafe { step.expect("an experiment has both steps")(&raw) };
            };
        call(&mut host, experiment.check);
        if budget.is_some() && host.checks > 0 && host.failures.is_empty() && host.skipped.is_none()
        {
            call(&mut host, experiment.measure);
        }
        host.outcome()
    }

    fn outcome(self) -> Outcome {
        match (self.failures.is_empty(), self.skipped, self.checks) {
            (false, ..) => Outcome::Failed(self.failures),
            (_, Some(reason), _) => Outcome::Skipped(reason),
            (.., 0) => Outcome::Failed(vec!["the experiment checks its results".into()]),
            (.., checks) => Outcome::Passed {
                checks,
                tables: self.tables,
            },
        }
    }

    fn last_table(&mut self) -> &mut Table {
        self.tables.last_mut().expect("a table has been started")
    }
}

/// The rate of the time-stamp counter, or NaN.
fn cycles_per_nano() -> f64 {
    // A reading that was interrupted takes longer than the others.
    let read = || {
        let readings = (0..5).map(|_| {
            let now = Instant::now();
            // SAFETY: the function has no precondition.
            let ticks = unsafe { sys::ecc_lab_ticks() };
            (now.elapsed(), now, ticks)
        });
        readings.min().expect("there are five")
    };
    let (_, start, first) = read();
    thread::sleep(Duration::from_millis(5));
    let (_, end, last) = read();
    match last.saturating_sub(first) {
        0 => f64::NAN,
        ticks => ticks as f64 / (end - start).as_nanos() as f64,
    }
}

/// # Safety
///
/// `text` must end in a zero byte.
pub(crate) unsafe fn text(text: *const c_char) -> String {
    // SAFETY: the caller vouches for it.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into()
}

// The functions below get the context that `Host::run` gave out, strings that end in a zero byte,
// and arrays of `n` entries.

unsafe extern "C" fn verdict(context: *mut c_void, claim: *const c_char, holds: bool) {
    // SAFETY: as above.
    let (host, claim) = unsafe { (&mut *context.cast::<Host>(), text(claim)) };
    host.checks += 1;
    if !holds && !host.failures.contains(&claim) {
        host.failures.push(claim);
    }
}

unsafe extern "C" fn skip(context: *mut c_void, reason: *const c_char) {
    // SAFETY: as above.
    unsafe { (*context.cast::<Host>()).skipped = Some(text(reason)) };
}

unsafe extern "C" fn race(
    context: *mut c_void,
    trials: *const sys::ecc_lab_trial,
    nanos: *mut f64,
    n: usize,
) {
    // SAFETY: as above.
    let (budget, trials) = unsafe {
        (
            (*context.cast::<Host>()).budget,
            slice::from_raw_parts(trials, n),
        )
    };
    let runner = |&sys::ecc_lab_trial { run, state }: &_| {
        let run = run.expect("a trial has a function");
        // SAFETY: the state is the function's own, and the runner ends before this call does.
        Runner::new(move || unsafe { run(state) }, |()| Vec::new())
    };
    let times = eccd_bench::race(&mut trials.iter().map(runner).collect::<Vec<_>>(), budget);
    // SAFETY: as above, and there is a time for each trial.
    unsafe { nanos.copy_from_nonoverlapping(times.as_ptr(), n) };
}

unsafe extern "C" fn table(
    context: *mut c_void,
    title: *const c_char,
    columns: *const *const c_char,
    n: usize,
) {
    // SAFETY: as above.
    unsafe {
        let columns = slice::from_raw_parts(columns, n);
        (*context.cast::<Host>()).tables.push(Table {
            title: text(title),
            columns: columns.iter().map(|&column| text(column)).collect(),
            ..Table::default()
        });
    }
}

unsafe extern "C" fn row(context: *mut c_void, cells: *const sys::ecc_lab_cell, n: usize) {
    // SAFETY: as above.
    let (host, cells) = unsafe {
        (
            &mut *context.cast::<Host>(),
            slice::from_raw_parts(cells, n),
        )
    };
    let cell = |cell: &sys::ecc_lab_cell| match (cell.text.is_null(), cell.number.is_finite()) {
        // SAFETY: as above.
        (false, _) => Cell::Text(unsafe { text(cell.text) }),
        (true, false) => Cell::Blank,
        (true, true) => Cell::Number {
            value: cell.number,
            decimals: cell.decimals as usize,
        },
    };
    let table = host.last_table();
    assert_eq!(n, table.columns.len(), "a row of {:?}", table.title);
    table.rows.push(cells.iter().map(cell).collect());
}

unsafe extern "C" fn note(context: *mut c_void, note: *const c_char) {
    // SAFETY: as above.
    let (host, note) = unsafe { (&mut *context.cast::<Host>(), text(note)) };
    host.last_table().notes.push(note);
}

#[cfg(test)]
mod tests {
    use std::ptr;

    use super::*;

    type Step = unsafe extern "C" fn(*const sys::ecc_lab_host);

    unsafe extern "C" fn claims<const HOLDS: bool>(host: *const sys::ecc_lab_host) {
        // SAFETY: `Host::run` gives a whole host.
        unsafe { (*host).verdict.unwrap()((*host).context, c"it is right".as_ptr(), HOLDS) };
    }

    unsafe extern "C" fn skips(host: *const sys::ecc_lab_host) {
        // SAFETY: `Host::run` gives a whole host.
        unsafe { (*host).skip.unwrap()((*host).context, c"not here".as_ptr()) };
    }

    extern "C" fn says_nothing(_: *const sys::ecc_lab_host) {}

    fn outcome(check: Step, measure: Step) -> String {
        let experiment = Experiment(Box::leak(Box::new(sys::ecc_lab_experiment {
            name: ptr::null(),
            summary: ptr::null(),
            paper: ptr::null(),
            check: Some(check),
            measure: Some(measure),
        })));
        format!(
            "{:?}",
            experiment.measure(Engine::default(), Duration::ZERO)
        )
    }

    #[test]
    fn only_right_results_pass() {
        let failed = r#"Failed(["it is right"])"#;
        assert!(outcome(claims::<true>, claims::<true>).starts_with("Passed { checks: 2"));
        assert_eq!(outcome(claims::<false>, claims::<true>), failed);
        assert_eq!(outcome(claims::<true>, claims::<false>), failed);
        assert!(outcome(says_nothing, claims::<true>).starts_with("Failed"));
        assert_eq!(outcome(skips, claims::<false>), r#"Skipped("not here")"#);
    }
}
