//! `eccd-loadtest soak`: everything at once for a long time, with every answer checked.

mod mischief;
mod visitor;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use serde::Serialize;

use crate::command::{Interrupt, runtime, write_json};
use crate::cores::Cores;
use crate::jobs::{self, Mix, Reference, StoredKeys};
use crate::load::{Load, Scrape, Shape, Transport::*};
use crate::server::ServerFlags;
use crate::target::{RemoteFlags, Target};
use crate::units::{self, MIB, digits};
use mischief::{Careless, Rotor};
use visitor::Visitor;

/// Each runs twice: with inline keys, and with stored ones.
const SHAPES: [Shape; 9] = [
    Shape::singles(Http, 8),
    Shape::singles(Grpc, 2).deep(4),
    Shape::singles(Stream, 2).deep(16),
    Shape::batches(Http, 37, 2),
    Shape::batches(Grpc, 300, 2),
    Shape::batches(Stream, 13, 1).deep(4),
    Shape::bulk(Http, 41, 2),
    Shape::bulk(Grpc, 290, 2),
    Shape::bulk(Stream, 11, 1).deep(4),
];

/// Every job, and one algorithm of each further family.
const MIX: &str = "all,bad,hash:sha3-256,sign:ecdsa-secp256k1,sign:bip340,verify:ecdsa-p256,\
    sign:ml-dsa-65,verify:ml-dsa-65,hpke_seal:hpke-ml-kem-768,hpke_open:hpke-x-wing";

const MISCHIEF_PAUSE: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, clap::Args)]
pub struct Flags {
    /// Of the whole soak; Ctrl-C or SIGTERM ends it early, with a report
    #[arg(long, default_value = "20m", value_name = "TIME", value_parser = units::duration)]
    duration: Duration,

    /// The load between two looks at the server's memory
    #[arg(long, default_value = "10s", value_name = "TIME", value_parser = units::duration)]
    round: Duration,

    /// Jobs a second, over all transports
    #[arg(long, default_value = "12000", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    rate: u32,

    /// As for `run`
    #[arg(long, default_value = MIX)]
    mix: Mix,

    /// Fail if the last quarter's median memory is this many MiB above the second quarter's
    #[arg(long, default_value = "8", value_name = "MIB")]
    max_growth: f64,

    /// Write the rounds as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    #[command(flatten)]
    remote: RemoteFlags,

    #[command(flatten)]
    own: ServerFlags,
}

#[derive(Default, Serialize)]
struct Round {
    seconds: f64,
    right: u64,
    refused: u64,
    /// Each hangs up three times and sends broken JSON once.
    careless_acts: u64,
    rotations: u64,
    logins: u64,
    resident_mib: f64,
    faults: Vec<String>,
}

pub fn main(flags: &Flags) -> Result<bool> {
    let cores = Cores::allowed()?;
    runtime(1)?.block_on(async {
        let server;
        let target = match flags.remote.target()? {
            Some(target) => target,
            None => {
                // Two workers, since faults between threads are what a soak is for.
                server = flags.own.start(&cores, 0..2, 8).await?;
                server.target.clone()
            }
        };
        ensure!(
            target.metrics_url.is_some(),
            "a soak needs --metrics, to watch the server's memory"
        );
        let (mut steady, mut rotating) = (
            StoredKeys::new(&target).await?,
            StoredKeys::new(&target).await?,
        );
        let passed = soak(flags, &target, &mut steady, &mut rotating).await;
        let removed = steady.remove().await.and(rotating.remove().await);
        passed.and_then(|passed| removed.map(|()| passed))
    })
}

async fn soak(
    flags: &Flags,
    admin: &Target,
    steady: &mut StoredKeys,
    rotating: &mut StoredKeys,
) -> Result<bool> {
    let (interrupt, reference) = (Interrupt::watch()?, Reference::new()?);
    let target = steady.caller();
    let inline = jobs::from_mix(&reference, &flags.mix, 200, None).await?;
    let stored = jobs::from_mix(&reference, &flags.mix, 64, Some(steady)).await?;
    let mut loads = Vec::new();
    for (shape, cases) in SHAPES
        .iter()
        .flat_map(|&shape| [(shape, &inline), (shape, &stored)])
    {
        let mut load = match Load::new(&target, &reference, cases.clone(), shape) {
            // The mix may have no job that can be a row.
            Err(_) if shape.bulk => continue,
            load => load?,
        };
        load.check_all = true;
        loads.push((shape, load));
    }
    let mut careless = Careless::new(&target, &stored)?;
    let key = rotating.key(&reference, Rotor::ALGORITHM).await?;
    let mut rotor = Rotor::new(admin, &rotating.caller(), &reference, key)?;
    let mut visitor = Visitor::new(admin, steady.key(&reference, Rotor::ALGORITHM).await?.name)?;
    tokio::time::sleep(admin.propagation).await;

    println!(
        "| seconds | right | refused | careless acts | rotations | logins | resident MiB |\n|---|---|---|---|---|---|---|"
    );
    let (started, mut rounds) = (Instant::now(), Vec::new());
    let rate = Some(f64::from(flags.rate) / loads.len() as f64);
    while rounds.is_empty() || started.elapsed() < flags.duration && !interrupt.happened() {
        let time = flags.round.min(flags.duration);
        let runs = loads
            .iter_mut()
            .map(|(_, load)| load.run_until(rate, interrupt.or_after(time)));
        let (reports, careless_acts, rotations, logins) = tokio::join!(
            try_join_all(runs),
            repeat(time, &interrupt, async || careless
                .act()
                .await
                .context("a careless caller")),
            repeat(time, &interrupt, async || rotor
                .act()
                .await
                .context("key rotation")),
            repeat(time, &interrupt, async || visitor
                .act()
                .await
                .context("a login")),
        );
        let mut round = Round::default();
        for ((shape, _), report) in loads.iter().zip(reports?) {
            round.right += report.jobs.right;
            round.refused += report.jobs.refused;
            if report.jobs.wrong + report.jobs.failed > 0 {
                round.faults.push(format!("{shape}: {}", report.jobs));
            }
        }
        let resident = resident_when_idle(admin).await;
        let mut noted = |error: anyhow::Error| round.faults.push(format!("{error:#}"));
        round.careless_acts = careless_acts.map_err(&mut noted).unwrap_or_default();
        round.rotations = rotations.map_err(&mut noted).unwrap_or_default();
        round.logins = logins.map_err(&mut noted).unwrap_or_default();
        round.resident_mib = resident.map_err(&mut noted).unwrap_or_default() / MIB;
        round.seconds = started.elapsed().as_secs_f64();
        let Round {
            seconds,
            right,
            refused,
            careless_acts,
            rotations,
            logins,
            resident_mib,
            ..
        } = round;
        println!(
            "| {seconds:.0} | {right} | {refused} | {careless_acts} | {rotations} | {logins} | {resident_mib:.1} |"
        );
        round
            .faults
            .iter()
            .for_each(|fault| eprintln!("fault: {fault}"));
        rounds.push(round);
    }
    visitor.leave().await?;
    if let Some(path) = &flags.json {
        write_json(path, &rounds)?;
    }
    Ok(conclude(&rounds, flags.max_growth))
}

/// Acts at least once, then again after each pause until `time` is up, and gives the count.
async fn repeat(
    time: Duration,
    interrupt: &Interrupt,
    mut act: impl AsyncFnMut() -> Result<()>,
) -> Result<u64> {
    let (started, mut acts) = (Instant::now(), 0);
    while acts == 0 || started.elapsed() < time && !interrupt.happened() {
        tokio::time::timeout(PATIENCE, act()).await??;
        tokio::time::sleep(MISCHIEF_PAUSE).await;
        acts += 1;
    }
    Ok(acts)
}

/// Jobs whose callers hung up must leave the queue too.
async fn resident_when_idle(target: &Target) -> Result<f64> {
    for _ in 0..PATIENCE.div_duration_f32(MISCHIEF_PAUSE) as u32 {
        let scrape = Scrape::of(target)
            .await?
            .context("the server has no metrics")?;
        if scrape.queued_jobs == 0.0 {
            return Ok(scrape.resident_bytes);
        }
        tokio::time::sleep(MISCHIEF_PAUSE).await;
    }
    anyhow::bail!("the server's queue did not empty after the load")
}

/// How far the last quarter's median is above the second quarter's. The first is the warm-up.
fn growth(memory: &[f64]) -> Option<f64> {
    let quarter = Some(memory.len() / 4).filter(|&rounds| rounds > 0)?;
    let median = |start: usize| {
        let mut part = memory[start..start + quarter].to_vec();
        part.sort_by(f64::total_cmp);
        part[quarter / 2]
    };
    Some(median(memory.len() - quarter) - median(quarter))
}

fn conclude(rounds: &[Round], max_growth: f64) -> bool {
    let right: u64 = rounds.iter().map(|round| round.right).sum();
    let faults: usize = rounds.iter().map(|round| round.faults.len()).sum();
    let growth = growth(
        &rounds
            .iter()
            .map(|round| round.resident_mib)
            .collect::<Vec<_>>(),
    );
    let memory = growth.map_or("too few rounds to judge memory".into(), |growth| {
        format!(
            "memory changed by {} MiB from the second quarter to the last",
            digits(growth)
        )
    });
    println!("\n{right} right answers, {faults} faults; {memory}");
    right > 0 && faults == 0 && growth.is_none_or(|growth| growth <= max_growth)
}

#[cfg(test)]
mod tests {
    use super::growth;

    #[test]
    fn growth_ignores_the_warm_up_and_lone_spikes() {
        let flat = [1., 5., 9., 10., 10., 10., 10., 10., 10., 10., 90., 10.];
        assert_eq!(growth(&flat), Some(0.0));
        let leaking: Vec<f64> = (0..12).map(f64::from).collect();
        assert_eq!(growth(&leaking), Some(6.0));
        assert_eq!(growth(&flat[..3]), None);
    }
}
