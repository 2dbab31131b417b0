//! How the rate grows with cores, and how many a million jobs a second take.

use anyhow::{Result, ensure};

use super::rig::{Contender, Lab, ROUNDS, run_rounds, server_use};
use super::table::{Table, Unit};
use super::{GRPC_BATCHES, GRPC_SINGLES, HTTP_SINGLES, JSON_BATCHES, STREAM_BATCHES};
use crate::load::{Shape, Transport};
use crate::units::{count, digits, micros};

/// Latency climbs steeply on a core that is busier than this.
const PLANNED_USE: f64 = 0.7;

pub async fn two_cores(lab: &Lab) -> Result<Table> {
    ensure!(lab.cores.count() >= 2, "this needs two cores");
    let mut table = Table::of_targets("Two cores against one");
    let (mut one, mut two) = (lab.rig(1, 8).await?, lab.rig(2, 8).await?);
    let shape = Shape::batches(Transport::Http, 1024, 8);
    for job in ["sign", "verify"] {
        let mut contenders = [
            one.contender(job, shape).await?,
            two.contender(job, shape).await?,
        ];
        run_rounds(&mut contenders, ROUNDS).await?;
        let [one, two] = contenders.map(Contender::into_best);
        let mut from = format!("{} against {} jobs/s", count(two.rate), count(one.rate));
        if lab.cores.count() == 2 {
            from += &format!(
                "; the generator took {} of the two cores",
                digits(two.generator_cores)
            );
        }
        table.add_target(
            &format!("Ed25519 `{job}`, {shape}"),
            Unit::Times,
            two.rate / one.rate,
            &[1.8],
            from,
        );
    }
    Ok(table)
}

pub async fn cores_needed(lab: &Lab) -> Result<Table> {
    let header = &[
        "job",
        "traffic",
        "jobs/s on one core",
        "CPU a job",
        "of that in kernels",
        "cores for 1M jobs/s at 70% use",
    ];
    let (mut table, mut rig) = (Table::new("Sizing", header), lab.rig(1, 8).await?);
    let merged = Shape::singles(Transport::Stream, 1).deep(1024);
    let shapes = [
        HTTP_SINGLES,
        GRPC_SINGLES,
        merged,
        JSON_BATCHES,
        GRPC_BATCHES,
        STREAM_BATCHES,
    ];
    let others = [
        ("sign", "ecdsa-p256"),
        ("sign", "ed448"),
        ("verify", "ed25519"),
        ("verify", "ecdsa-p256"),
        ("exchange", "x25519"),
        ("hpke_seal", "hpke-x25519"),
        ("hpke_open", "hpke-x25519"),
    ];
    let offered = rig.target.control()?.info().await?.algorithms;
    let others = others
        .into_iter()
        .filter(|(_, algorithm)| offered.iter().any(|name| name == algorithm));
    let signing = shapes.map(|shape| (("sign", "ed25519"), shape));
    for ((job, algorithm), shape) in signing
        .into_iter()
        .chain(others.map(|job| (job, GRPC_BATCHES)))
    {
        let report = rig.peak(&format!("{job}:{algorithm}"), shape).await?;
        let used = server_use(&report)?;
        table.add([
            format!("`{job}`, {algorithm}"),
            shape.to_string(),
            count(report.rate),
            micros(used.cpu_us_per_job),
            micros(used.kernel_us_per_job),
            // A microsecond a job is a core at a million jobs a second.
            (used.cpu_us_per_job / PLANNED_USE).ceil().to_string(),
        ]);
    }
    Ok(table)
}
