//! A pinned server with a stored key and a token, ready to be measured.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::cores::Cores;
use crate::jobs::{self, Case, Reference, StoredKeys};
use crate::load::{Load, Report, ServerUse, Shape};
use crate::server::{OwnServer, ServerFlags};
use crate::target::Target;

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
        let server = self.flags.start(&self.cores, workers, max_lanes).await?;
        let keys = StoredKeys::new(&server.target).await?;
        let target = server.target.with_token(Some(keys.token().into()));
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
        let (mut load, time) = (self.load(mix, shape).await?, self.lab.step / 4);
        Ok(Contender {
            name: format!("{mix} in {shape}"),
            best: checked(load.run(None, time).await?)?,
            load,
            time,
        })
    }

    pub async fn peak(&mut self, mix: &str, shape: Shape) -> Result<Report> {
        let mut contender = self.contender(mix, shape).await?;
        run_rounds(std::slice::from_mut(&mut contender), ROUNDS / 2).await?;
        Ok(contender.into_best())
    }
}

/// A load and its best closed loop so far, since other work on the machine can only slow one.
pub struct Contender {
    name: String,
    load: Load,
    time: Duration,
    best: Report,
}

impl Contender {
    async fn run_again(&mut self) -> Result<()> {
        let report = checked(self.load.run(None, self.time).await?)?;
        if report.rate > self.best.rate {
            self.best = report;
        }
        Ok(())
    }

    pub fn into_best(self) -> Report {
        if self.best.generator_cores > SATURATED {
            eprintln!("The generator may have been the limit for {}.", self.name);
        }
        self.best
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
