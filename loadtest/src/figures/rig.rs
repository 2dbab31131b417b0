//! A pinned server with a stored key and a token, ready to be measured.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::cores::Cores;
use crate::jobs::{self, Case, Reference, StoredKeys};
use crate::load::{Load, Report, ServerUse, Shape};
use crate::server::{OwnServer, ServerFlags};
use crate::target::Target;
use crate::units::{micros, times};

const MESSAGE_BYTES: usize = 64;

/// Of the generator's one core.
const SATURATED: f64 = 0.9;

pub const ROUNDS: usize = 10;

/// What all measurements share.
pub struct Lab {
    pub flags: ServerFlags,
    pub cores: Cores,
    pub reference: Reference,
    /// The length of one run.
    pub step: Duration,
}

pub struct Rig<'a> {
    lab: &'a Lab,
    pub server: OwnServer,
    keys: StoredKeys,
    /// With the scoped token.
    pub target: Target,
}

impl Lab {
    pub async fn rig(&self, workers: usize, max_lanes: u32) -> Result<Rig<'_>> {
        self.rig_on(0..workers, max_lanes).await
    }

    pub async fn rig_on(&self, places: Range<usize>, max_lanes: u32) -> Result<Rig<'_>> {
        let server = self.flags.start(&self.cores, places, max_lanes).await?;
        let keys = StoredKeys::new(&server.target).await?;
        let target = keys.caller();
        Ok(Rig {
            lab: self,
            server,
            keys,
            target,
        })
    }
}

/// No figure is given for a run with a wrong or failed job.
pub fn checked(report: Report) -> Result<Report> {
    ensure!(report.jobs.passed(), "a run did not pass: {}", report.jobs);
    Ok(report)
}

/// The upper one of an even number.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of each round's ratio, since a shared host's speed drifts.
pub fn ratio(part: &[f64], whole: &[f64]) -> f64 {
    median(part.iter().zip(whole).map(|(part, whole)| part / whole))
}

pub fn median_micros(values: &[f64]) -> String {
    micros(median(values.iter().copied()))
}

pub fn server_use(report: &Report) -> Result<&ServerUse> {
    report.server.as_ref().context("the server has no metrics")
}

impl Rig<'_> {
    pub async fn cases(&mut self, mix: &str) -> Result<Vec<Case>> {
        let mix = mix.parse().map_err(anyhow::Error::msg)?;
        jobs::from_mix(
            &self.lab.reference,
            &mix,
            MESSAGE_BYTES,
            Some(&mut self.keys),
        )
        .await
    }

    /// Connected and warmed up.
    pub async fn load(&mut self, mix: &str, shape: Shape) -> Result<Load> {
        let cases = self.cases(mix).await?;
        let mut load = Load::new(&self.target, &self.lab.reference, cases, shape)?;
        checked(load.run(None, self.lab.step / 5).await?)?;
        Ok(load)
    }

    pub async fn contender(&mut self, mix: &str, shape: Shape) -> Result<Contender> {
        let cases = self.cases(mix).await?;
        let load = Load::new(&self.target, &self.lab.reference, cases, shape)?;
        Contender::new(format!("{mix} in {shape}"), load, self.lab).await
    }

    pub async fn peak(&mut self, mix: &str, shape: Shape) -> Result<Report> {
        let mut contender = self.contender(mix, shape).await?;
        run_rounds(std::slice::from_mut(&mut contender), ROUNDS / 2).await?;
        Ok(contender.into_best())
    }
}

/// A load and its closed loops so far.
pub struct Contender {
    name: String,
    load: Load,
    time: Duration,
    runs: Vec<Report>,
}

impl Contender {
    /// Connected and warmed up.
    pub async fn new(name: String, mut load: Load, lab: &Lab) -> Result<Self> {
        checked(load.run(None, lab.step / 5).await?)?;
        Ok(Self {
            name,
            load,
            time: lab.step / 4,
            runs: Vec::new(),
        })
    }

    async fn run_again(&mut self) -> Result<()> {
        self.runs
            .push(checked(self.load.run(None, self.time).await?)?);
        Ok(())
    }

    /// A figure of each run.
    pub fn each(&self, pick: fn(&ServerUse) -> f64) -> Result<Vec<f64>> {
        self.runs
            .iter()
            .map(|run| server_use(run).map(pick))
            .collect()
    }

    /// A table's row for its CPU time a job over that of `other`, with which it has taken turns.
    pub fn cpu_over(&self, other: &Self, case: String) -> Result<[String; 3]> {
        let [part, whole] = [self, other].map(|load| load.each(|used| used.cpu_us_per_job));
        let (part, whole) = (part?, whole?);
        let from = format!("{} against {}", median_micros(&part), median_micros(&whole));
        Ok([case, times(ratio(&part, &whole)), from])
    }

    /// The fastest run, since other work on the machine can only slow one.
    pub fn into_best(self) -> Report {
        let best = self
            .runs
            .into_iter()
            .max_by(|a, b| a.rate.total_cmp(&b.rate));
        let best = best.expect("it has run");
        if best.generator_cores > SATURATED {
            eprintln!("The generator may have been the limit for {}.", self.name);
        }
        best
    }
}

/// Gives each that many more runs. Loads that are compared take turns, as a shared host's speed drifts.
pub async fn run_rounds(contenders: &mut [Contender], rounds: usize) -> Result<()> {
    for _ in 0..rounds {
        for contender in &mut *contenders {
            contender.run_again().await?;
        }
    }
    Ok(())
}
