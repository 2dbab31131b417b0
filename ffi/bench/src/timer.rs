//! Timing by the minimum of many short samples, which other load on the machine can only raise.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Long enough to hide the clock's own cost, short enough to fit between interruptions.
const SAMPLE: Duration = Duration::from_micros(50);
/// How long one runner keeps the core and its caches before the next has a turn.
const TURN: Duration = Duration::from_millis(2);
/// Enough jobs in a sample that the fastest is not merely the luckiest.
const JOBS_IN_A_MEAN: usize = 512;

trait Jobs {
    fn run(&mut self);
    fn outputs(&mut self) -> Vec<Vec<u8>>;
}

impl<R, Run: FnMut() -> R, Show: FnMut(R) -> Vec<Vec<u8>>> Jobs for (Run, Show) {
    fn run(&mut self) {
        black_box(&(self.0)());
    }

    fn outputs(&mut self) -> Vec<Vec<u8>> {
        (self.1)((self.0)())
    }
}

/// Jobs that are set up and can be run again and again.
pub struct Runner {
    jobs: Box<dyn Jobs>,
    least_runs: u32,
}

impl Runner {
    /// `run` does all the jobs, and is timed. `show` turns its result into bytes for each job.
    pub fn new<R>(
        run: impl FnMut() -> R + 'static,
        show: impl FnMut(R) -> Vec<Vec<u8>> + 'static,
    ) -> Self {
        Self {
            jobs: Box::new((run, show)),
            least_runs: 1,
        }
    }

    /// For `jobs` jobs whose work is random: each sample is the mean of many runs.
    pub fn averaged(self, jobs: usize) -> Self {
        let least_runs = JOBS_IN_A_MEAN.div_ceil(jobs.max(1)) as u32;
        Self { least_runs, ..self }
    }

    /// Runs the jobs once, and gives what another library needs to check each.
    pub fn outputs(&mut self) -> Vec<Vec<u8>> {
        self.jobs.outputs()
    }
}

/// Samples for one turn, and returns the least time a run, or `best` if that is less.
fn take_turn(mut run: impl FnMut(), least_runs: u32, mut best: f64) -> f64 {
    let turn = Instant::now();
    while turn.elapsed() < TURN || best.is_infinite() {
        let runs = least_runs.max((SAMPLE.as_nanos() as f64 / best.max(1.0)) as u32 + 1);
        let started = Instant::now();
        (0..runs).for_each(|_| run());
        best = best.min(started.elapsed().as_nanos() as f64 / f64::from(runs));
    }
    best
}

/// The least nanoseconds that each runner took for one run, in about `budget` each. They take
/// turns, so that a change of clock speed or of load touches all alike.
pub fn race(runners: &mut [Runner], budget: Duration) -> Vec<f64> {
    let total = budget.saturating_mul(runners.len() as u32);
    let started = Instant::now();
    let mut best = vec![f64::INFINITY; runners.len()];
    loop {
        for (runner, best) in runners.iter_mut().zip(&mut best) {
            *best = take_turn(|| runner.jobs.run(), runner.least_runs, *best);
        }
        if started.elapsed() >= total {
            return best;
        }
    }
}
