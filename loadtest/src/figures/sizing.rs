//! How many cores a million jobs a second take.

use anyhow::Result;

use super::rig::{Lab, server_use};
use super::table::Table;
use super::{GRPC_BATCHES, GRPC_BULK, GRPC_SINGLES, HTTP_SINGLES, JSON_BATCHES, JSON_BULK, MERGED};
use crate::units::{count, micros};

/// Latency climbs steeply on a core that is busier than this.
const PLANNED_USE: f64 = 0.7;

pub async fn measure(lab: &Lab) -> Result<Table> {
    let header = &[
        "job",
        "traffic",
        "jobs/s on one core",
        "CPU a job",
        "of that in kernels",
        "cores for 1M jobs/s at 70% use",
    ];
    let (mut table, mut rig) = (Table::new("Sizing", header), lab.rig(1, 8).await?);
    let shapes = [
        HTTP_SINGLES,
        GRPC_SINGLES,
        MERGED,
        JSON_BATCHES,
        GRPC_BATCHES,
        JSON_BULK,
        GRPC_BULK,
    ];
    let others = [
        ("sign", "ecdsa-p256"),
        ("sign", "ed448"),
        ("sign", "ecdsa-secp256k1"),
        ("sign", "ml-dsa-65"),
        ("jwt_sign", "ed25519"),
        ("verify", "ed25519"),
        ("verify", "ecdsa-p256"),
        ("exchange", "x25519"),
        ("hpke_seal", "hpke-x25519"),
        ("hpke_open", "hpke-x25519"),
        ("hpke_open", "hpke-x-wing"),
    ];
    let signing = shapes.map(|shape| (("sign", "ed25519"), shape));
    for ((job, algorithm), shape) in signing
        .into_iter()
        .chain(others.map(|job| (job, GRPC_BULK)))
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
