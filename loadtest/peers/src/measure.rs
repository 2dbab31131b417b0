//! Measures one row.

use std::time::Duration;

use eccd_bench::{Runner, race};
use eccd_ffi::{Backend, Engine};

use crate::families;
use crate::library::{IN_LANES, OURS};
use crate::targets::{Rival, Target};

/// A library's name, and its nanoseconds a job.
pub type Time = (&'static str, f64);

pub struct Row<'a> {
    pub target: &'a Target,
    pub ours: Option<f64>,
    /// Absent if it is not built in.
    pub rival: Option<Time>,
    /// Fastest first.
    pub others: Vec<Time>,
}

impl Row<'_> {
    /// How many times as fast as the rival we are.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.rival?.1 / self.ours?)
    }
}

struct Entrant {
    library: &'static str,
    kernel: &'static str,
    runner: Runner,
}

fn ours(kernel: &'static str, target: &Target) -> Option<Entrant> {
    let engine = Engine::new(target.backend, Engine::MAX_LANES).ok()?;
    let workload = eccd_lab::workloads().find(|each| each.name == kernel)?;
    let runner = workload.prepare(engine, target.jobs);
    Some(Entrant {
        library: OURS,
        kernel,
        runner,
    })
}

fn peers(target: &Target) -> impl Iterator<Item = Entrant> {
    let kernel = target.peer_kernel;
    // The rows for other back ends stand for CPUs on which the peers in lanes would not run.
    let fair = |library| !IN_LANES.contains(&library) || target.backend == Backend::Avx512Ifma;
    let peers = families::peers().filter(move |&(library, _)| fair(library));
    peers.filter_map(move |(library, prepare)| {
        Some(Entrant {
            library,
            kernel,
            runner: prepare(kernel, target.jobs)?,
        })
    })
}

/// Every entrant's outputs must pass the kernel's referee, or else equal the first entrant's.
fn check(entrants: &mut [Entrant]) -> Result<(), String> {
    let mut first = None;
    for Entrant {
        library,
        kernel,
        runner,
    } in entrants
    {
        let outputs = runner.outputs();
        if let Some((_, accepts)) = families::referee(kernel) {
            if let Some(job) = (0..outputs.len()).find(|&i| !accepts(i, &outputs[i])) {
                return Err(format!("{library} gave a wrong result for job {job}"));
            }
        } else if let Some((other, expected)) = &first {
            if outputs != *expected {
                return Err(format!("{library} and {other} disagree"));
            }
        } else {
            first = Some((*library, outputs));
        }
    }
    Ok(())
}

/// An error says who disagreed.
pub fn row(target: &Target, with_ours: bool, budget: Duration) -> Result<Row<'_>, String> {
    let mut entrants = Vec::new();
    if with_ours {
        entrants.extend(ours(target.kernel, target));
    }
    let contenders = entrants.len();
    if with_ours && matches!(target.rival, Rival::Named(OURS)) {
        entrants.extend(ours(target.peer_kernel, target));
    }
    entrants.extend(peers(target));
    check(&mut entrants)?;

    let (names, mut runners): (Vec<_>, Vec<_>) = entrants
        .into_iter()
        .map(|entrant| (entrant.library, entrant.runner))
        .unzip();
    let nanos = race(&mut runners, budget)
        .into_iter()
        .map(|nanos| nanos / target.jobs as f64);
    let mut times: Vec<Time> = names.into_iter().zip(nanos).collect();
    let mut others = times.split_off(contenders);
    others.sort_by(|a, b| a.1.total_cmp(&b.1));
    let rival = others.iter().position(|&(library, _)| match target.rival {
        Rival::Named(name) => library == name,
        Rival::BestScalar => !IN_LANES.contains(&library),
    });
    Ok(Row {
        target,
        ours: times.first().map(|&(_, nanos)| nanos),
        rival: rival.map(|place| others.remove(place)),
        others,
    })
}
