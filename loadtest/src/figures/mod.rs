//! `eccd-loadtest figures`: the service's figures in the docs, as Markdown, and their plots.

mod fairness;
mod jwt;
mod one_core;
mod overhead;
mod overload;
mod plots;
mod rig;
mod scaling;
mod sizing;
mod table;
mod transit;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use crate::command::{Interrupt, runtime, write_json};
use crate::cores::Cores;
use crate::jobs::Reference;
use crate::load::{Shape, Transport::*};
use crate::server::ServerFlags;
use crate::units;
use rig::Lab;
use table::Table;

const HTTP_SINGLES: Shape = Shape::singles(Http, 64);
const GRPC_SINGLES: Shape = Shape::singles(Grpc, 4).deep(16);
const MERGED: Shape = Shape::singles(Stream, 1).deep(1024);
const JSON_BATCHES: Shape = Shape::batches(Http, 256, 8);
const GRPC_BATCHES: Shape = Shape::batches(Grpc, 256, 2).deep(4);
const STREAM_BATCHES: Shape = Shape::batches(Stream, 256, 1).deep(8);
const JSON_BULK: Shape = Shape::bulk(Http, 1024, 8);
const GRPC_BULK: Shape = Shape::bulk(Grpc, 1024, 2).deep(4);
const STREAM_BULK: Shape = Shape::bulk(Stream, 1024, 1).deep(8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Part {
    /// The CPU time of a signature outside its kernel, against that of /healthz
    Overhead,
    /// The CPU time of jwt_sign against that of sign
    Jwt,
    /// What lanes give single requests; an idle server
    OneCore,
    /// Transit's CPU time, against Vault's with --vault
    Transit,
    /// Goodput and memory under a flood
    Overload,
    /// One token's single requests beside another's floods
    Fairness,
    /// Two workers against one, and against two processes
    Scaling,
    /// Cores for a million jobs a second
    Sizing,
    /// lanes.svg: throughput at each lane limit
    Lanes,
    /// latency.svg: latency against offered load
    Latency,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Flags {
    /// Measure only these parts
    #[arg(long, value_delimiter = ',', value_name = "PART,…")]
    only: Vec<Part>,

    /// The directory for the plots
    #[arg(long, default_value = "docs/img", value_name = "DIR")]
    plots: PathBuf,

    /// HashiCorp Vault's program, to start on loopback and compare Transit with
    #[arg(long, value_name = "FILE")]
    vault: Option<PathBuf>,

    /// Write the tables as JSON too
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Scales every run: a closed loop takes a quarter of this, and the whole about 350 times it
    #[arg(long, default_value = "1s", value_name = "TIME", value_parser = units::duration)]
    step: Duration,

    #[command(flatten)]
    own: ServerFlags,
}

pub fn main(flags: &Flags) -> Result<bool> {
    if cfg!(debug_assertions) {
        eprintln!("This is a debug build, so its figures mean nothing; build with --release.");
    }
    let cores = Cores::allowed()?;
    cores.pin_generator(1)?;
    runtime(1)?.block_on(async {
        let lab = Lab {
            flags: flags.own.clone(),
            cores,
            reference: Reference::new()?,
            step: flags.step,
        };
        let interrupt = Interrupt::watch()?;
        tokio::select! {
            passed = measure_all(flags, &lab) => passed,
            () = interrupt.wait() => bail!("interrupted"),
        }
    })
}

/// A part that fails is reported, and the others still run.
async fn measure_all(flags: &Flags, lab: &Lab) -> Result<bool> {
    let (machine, mut tables, mut passed) = (describe(lab).await?, Vec::new(), true);
    println!("{machine}\n");
    let wanted = |part: &&Part| flags.only.is_empty() || flags.only.contains(part);
    for &part in Part::value_variants().iter().filter(wanted) {
        match measure(part, lab, flags).await {
            Ok(table) => {
                println!("{table}");
                tables.push(table);
            }
            Err(error) => {
                eprintln!("eccd-loadtest: {part:?}: {error:#}");
                passed = false;
            }
        }
    }
    if let Some(path) = &flags.json {
        write_json(
            path,
            &serde_json::json!({"machine": machine, "tables": tables}),
        )?;
    }
    Ok(passed)
}

async fn measure(part: Part, lab: &Lab, flags: &Flags) -> Result<Table> {
    let plots = &flags.plots;
    let plot = |name| {
        let made = std::fs::create_dir_all(plots).map(|()| plots.join(name));
        made.with_context(|| format!("cannot make {}", plots.display()))
    };
    match part {
        Part::Overhead => overhead::measure(lab).await,
        Part::Jwt => jwt::measure(lab).await,
        Part::Transit => transit::measure(lab, flags.vault.as_deref()).await,
        Part::OneCore => one_core::measure(lab).await,
        Part::Overload => overload::measure(lab).await,
        Part::Fairness => fairness::measure(lab).await,
        Part::Scaling => scaling::measure(lab).await,
        Part::Sizing => sizing::measure(lab).await,
        Part::Lanes => plots::lanes(lab, &plot("lanes.svg")?).await,
        Part::Latency => plots::latency(lab, &plot("latency.svg")?).await,
    }
}

async fn describe(lab: &Lab) -> Result<String> {
    let info = lab.rig(1, 8).await?.target.control()?.info().await?;
    let cpus = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpus
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    Ok(format!(
        "eccd {} ({}) on {}, {} cores. Loopback without TLS, stored keys, a scoped token, 64-byte messages.",
        info.version,
        info.backend,
        model.map_or("an unknown CPU", |(_, name)| name),
        lab.cores.count(),
    ))
}
