//! `eccd-loadtest run`: one kind of traffic, at each of the given rates and lane limits.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::RangedU64ValueParser;
use serde_json::json;

use crate::command::{Interrupt, runtime, write_json};
use crate::cores::Cores;
use crate::jobs::{self, Mix, Reference, StoredKeys};
use crate::load::{Load, Shape, Transport};
use crate::plot::{self, ByLanes, Panel};
use crate::server::ServerFlags;
use crate::target::{RemoteFlags, Target};
use crate::units;

const MAX_IN_FLIGHT: usize = 1 << 16;

fn between(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

#[derive(Clone, Debug, clap::Args)]
pub struct Flags {
    /// JOB[:ALGORITHM][=WEIGHT],… such as sign=3,verify:ed448; `all` is the ten main jobs, `bad` invalid ones
    #[arg(long, default_value = "sign")]
    mix: Mix,

    /// Send the jobs of this file instead: one a line, written as in a batch
    #[arg(long, value_name = "FILE", conflicts_with_all = ["mix", "stored", "message_bytes"])]
    jobs_file: Option<PathBuf>,

    /// Use one stored key an algorithm, and a scoped token, instead of an inline key a job
    #[arg(long)]
    stored: bool,

    /// The length of each message or plaintext
    #[arg(long, default_value = "64", value_name = "N", value_parser = between(0, 16 << 20))]
    message_bytes: usize,

    /// How requests travel
    #[arg(long, default_value = "http", ignore_case = true)]
    transport: Transport,

    /// Send batches of this many jobs [default: single requests]
    #[arg(long, value_name = "JOBS", value_parser = between(1, 1 << 20))]
    batch: Option<usize>,

    /// Send bulk requests of this many rows, leaving out bad jobs and those with no field of bytes
    #[arg(long, value_name = "ROWS", value_parser = between(1, 1 << 20), conflicts_with = "batch")]
    bulk: Option<usize>,

    /// Connections to open
    #[arg(long, default_value = "64", value_name = "N", value_parser = between(1, 1 << 16))]
    connections: usize,

    /// gRPC calls in flight on each connection
    #[arg(long, default_value = "1", value_name = "N", value_parser = between(1, 1 << 16))]
    depth: usize,

    /// Offer this many jobs a second, whatever the answers do; a list runs each [default: a closed loop]
    #[arg(long, value_delimiter = ',', value_name = "N,…", value_parser = between(1, 100_000_000))]
    rate: Vec<usize>,

    /// Of each run; Ctrl-C or SIGTERM ends it early, with a report
    #[arg(long, default_value = "5s", value_name = "TIME", value_parser = units::duration)]
    duration: Duration,

    /// Unmeasured load before each run
    #[arg(long, default_value = "500ms", value_name = "TIME", value_parser = units::duration)]
    warm_up: Duration,

    /// The generator's threads
    #[arg(long, default_value = "1", value_name = "N", value_parser = between(1, 1024))]
    threads: usize,

    /// Write the reports as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write an SVG plot: latency if there is a --rate, else throughput
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    remote: RemoteFlags,

    #[command(flatten)]
    own: ServerFlags,

    /// Its lane limit; a list starts a server with each
    #[arg(
        long,
        default_value = "8",
        value_delimiter = ',',
        value_name = "N,…",
        conflicts_with = "server"
    )]
    max_lanes: Vec<u32>,

    /// The cores that it is pinned to
    #[arg(long, default_value = "1", value_name = "N", value_parser = between(1, 1024), conflicts_with = "server")]
    workers: usize,
}

pub fn main(flags: &Flags) -> Result<bool> {
    let in_flight = flags.connections * flags.depth;
    ensure!(
        in_flight <= MAX_IN_FLIGHT,
        "--connections times --depth must be at most {MAX_IN_FLIGHT}"
    );
    let batch_bytes = flags.shape().batch.unwrap_or(1) * flags.message_bytes;
    ensure!(
        batch_bytes <= 1 << 28,
        "--batch or --bulk times --message-bytes must be at most 256 MiB"
    );
    let (cores, remote) = (Cores::allowed()?, flags.remote.target()?);
    if remote.is_none() {
        cores.pin_generator(flags.threads)?;
    }
    runtime(flags.threads)?.block_on(async {
        let mut session = Session {
            flags,
            interrupt: Interrupt::watch()?,
            runs: Vec::new(),
            passed: true,
        };
        if let Some(target) = &remote {
            session.measure(target).await?;
        } else {
            for &lanes in &flags.max_lanes {
                let server = flags.own.start(&cores, 0..flags.workers, lanes).await?;
                session.measure(&server.target).await?;
            }
        }
        flags.write(session.runs)?;
        Ok(session.passed)
    })
}

struct Session<'a> {
    flags: &'a Flags,
    interrupt: Interrupt,
    runs: ByLanes,
    passed: bool,
}

impl Session<'_> {
    async fn measure(&mut self, target: &Target) -> Result<()> {
        let info = target.control()?.info().await;
        let info = info.with_context(|| format!("cannot use the server at {}", target.url))?;
        let (flags, backend, workers) = (self.flags, &info.backend, info.workers);
        println!(
            "{}; {}; {backend}, lanes {}, workers {workers}",
            flags.jobs(),
            flags.shape(),
            info.lanes
        );
        if !flags.stored {
            return self.offer(target, None, info.lanes).await;
        }
        let mut keys = StoredKeys::new(target).await?;
        let scoped = keys.caller();
        let measured = self.offer(&scoped, Some(&mut keys), info.lanes).await;
        measured.and(keys.remove().await)
    }

    async fn offer(
        &mut self,
        target: &Target,
        keys: Option<&mut StoredKeys>,
        lanes: u32,
    ) -> Result<()> {
        let (flags, reference) = (self.flags, Reference::new()?);
        let cases = match &flags.jobs_file {
            Some(path) => jobs::from_file(&reference, path).await?,
            None => jobs::from_mix(&reference, &flags.mix, flags.message_bytes, keys).await?,
        };
        if flags.stored {
            tokio::time::sleep(target.propagation).await;
        }
        let mut load = Load::new(target, &reference, cases, flags.shape())?;
        let rates = flags.rate.iter().map(|&rate| Some(rate as f64));
        for rate in rates.chain(flags.rate.is_empty().then_some(None)) {
            if self.interrupt.happened() {
                break;
            }
            let early = load
                .run_until(rate, self.interrupt.or_after(flags.warm_up))
                .await?
                .jobs;
            if early.wrong + early.failed > 0 {
                println!("  warm-up    {early}");
                self.passed = false;
            }
            let report = load
                .run_until(rate, self.interrupt.or_after(flags.duration))
                .await?;
            println!("{report}\n");
            self.passed &= report.jobs.passed();
            self.runs.push((lanes, report));
        }
        Ok(())
    }
}

impl Flags {
    fn shape(&self) -> Shape {
        let Self {
            transport,
            batch,
            bulk,
            connections,
            depth,
            ..
        } = *self;
        Shape {
            transport,
            batch: batch.or(bulk),
            bulk: bulk.is_some(),
            connections,
            depth,
        }
    }

    fn jobs(&self) -> String {
        match (&self.jobs_file, self.stored) {
            (Some(path), _) => path.display().to_string(),
            (None, true) => format!("{} with stored keys", self.mix),
            (None, false) => self.mix.to_string(),
        }
    }

    fn write(&self, runs: ByLanes) -> Result<()> {
        let (job, shape) = (self.jobs(), self.shape());
        if let Some(path) = &self.json {
            let runs = runs
                .iter()
                .map(|(lanes, report)| json!({"lanes": lanes, "report": report}));
            write_json(
                path,
                &json!({"jobs": job, "shape": shape, "runs": runs.collect::<Vec<_>>()}),
            )?;
        }
        match &self.plot {
            Some(path) if !self.rate.is_empty() => {
                plot::latency(path, &format!("{job}: {shape}"), &runs)
            }
            Some(path) => {
                let panel = Panel {
                    job,
                    traffic: shape.to_string(),
                    runs,
                };
                plot::throughput(path, "Jobs a second", &[panel])
            }
            None => Ok(()),
        }
    }
}
