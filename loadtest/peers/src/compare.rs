//! Compares many random jobs of a kernel with another library.

use std::fmt;

use eccd_bench::inputs::with_series;
use eccd_bench::{JOB_COUNTS, Workload};
use eccd_ffi::Engine;

use crate::families;
use crate::library::{Prepare, Referee};

pub enum Oracle {
    /// Judges results that have random parts.
    Referee(&'static str, Referee),
    /// Must give the same bytes.
    Peer(&'static str, Prepare),
}

impl Oracle {
    /// `None` also for a kernel that is too slow for full batches.
    pub fn of(workload: &Workload) -> Option<Self> {
        if workload.job_counts != JOB_COUNTS {
            return None;
        }
        let peer = || {
            let mut peers = families::peers();
            let (library, prepare) =
                peers.find(|(_, prepare)| prepare(workload.name, 1).is_some())?;
            Some(Self::Peer(library, prepare))
        };
        families::referee(workload.name)
            .map(|(library, accepts)| Self::Referee(library, accepts))
            .or_else(peer)
    }

    /// The first of `jobs` jobs whose output is wrong or missing.
    fn first_fault(&self, kernel: &str, jobs: usize, outputs: &[Vec<u8>]) -> Option<usize> {
        match self {
            Self::Referee(_, accepts) => {
                (0..jobs).find(|&i| !outputs.get(i).is_some_and(|output| accepts(i, output)))
            }
            Self::Peer(_, prepare) => {
                let expected = prepare(kernel, jobs).expect("it ran one job").outputs();
                (0..jobs).find(|&i| outputs.get(i) != Some(&expected[i]))
            }
        }
    }
}

impl fmt::Display for Oracle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Referee(library, _) | Self::Peer(library, _)) = self;
        f.write_str(library)
    }
}

/// Half the batches are short, for the narrow code. The others reach past two 64-job chunks.
fn batch_size(rng: &mut fastrand::Rng) -> usize {
    let most = if rng.bool() { 17 } else { 140 };
    rng.usize(1..=most)
}

/// Runs `count` jobs, each with keys and a message of its own. An error says which was wrong.
pub fn run(
    workload: &Workload,
    oracle: &Oracle,
    engine: Engine,
    count: usize,
    seed: u64,
) -> Result<(), String> {
    let (mut rng, mut done) = (fastrand::Rng::with_seed(seed), 0);
    while done < count {
        let jobs = batch_size(&mut rng).min(count - done);
        let fault = with_series(rng.u64(..), || {
            let outputs = workload.prepare(engine, jobs).outputs();
            oracle.first_fault(workload.name, jobs, &outputs)
        });
        if let Some(job) = fault {
            return Err(format!(
                "job {job} of a batch of {jobs}, after {done} jobs of seed {seed}"
            ));
        }
        done += jobs;
    }
    Ok(())
}
