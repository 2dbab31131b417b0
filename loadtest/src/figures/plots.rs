//! The measurements behind the two plots.

use std::path::Path;

use anyhow::Result;

use super::rig::{Lab, ROUNDS, checked, run_rounds, server_use};
use super::table::Table;
use super::{GRPC_BULK, HTTP_SINGLES};
use crate::load::{Shape, Transport};
use crate::plot::{self, Panel};
use crate::units::{count, micros, percent};

const LANE_LIMITS: [u32; 4] = [1, 2, 4, 8];

pub async fn lanes(lab: &Lab, path: &Path) -> Result<Table> {
    let traffic = [
        ("sign", "Ed25519 sign", GRPC_BULK),
        ("hash_to_curve", "Hash to edwards25519", GRPC_BULK),
        ("hpke_seal", "HPKE seal", GRPC_BULK),
        ("hpke_seal", "HPKE seal, many callers", HTTP_SINGLES),
        (
            "hpke_seal",
            "HPKE seal, one caller",
            Shape::singles(Transport::Http, 1),
        ),
        ("hash", "SHA-256, many callers", HTTP_SINGLES),
    ];
    let mut panels = traffic.map(|(_, job, shape)| Panel {
        job: job.into(),
        traffic: shape.to_string(),
        runs: Vec::new(),
    });
    let (mut rigs, mut contenders) = (Vec::new(), Vec::new());
    for lanes in LANE_LIMITS {
        let mut rig = lab.rig(1, lanes).await?;
        for (mix, _, shape) in traffic {
            contenders.push(rig.contender(mix, shape).await?);
        }
        rigs.push(rig);
    }
    run_rounds(&mut contenders, ROUNDS / 2).await?;
    for (index, contender) in contenders.into_iter().enumerate() {
        let run = (LANE_LIMITS[index / traffic.len()], contender.into_best());
        panels[index % traffic.len()].runs.push(run);
    }
    plot::throughput(path, "Jobs a second on one core, by --max-lanes", &panels)?;
    let mut table = Table::new(
        "Jobs a second by `--max-lanes`",
        &["job", "traffic", "1", "2", "4", "8"],
    );
    for Panel { job, traffic, runs } in panels {
        let rates = runs.iter().map(|(_, run)| count(run.rate));
        table.add([job, traffic].into_iter().chain(rates).collect::<Vec<_>>());
    }
    Ok(table)
}

pub async fn latency(lab: &Lab, path: &Path) -> Result<Table> {
    /// Of each server's own closed-loop rate.
    const SHARES: [f64; 9] = [0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0, 1.15];
    let header = &[
        "`--max-lanes`",
        "offered",
        "served",
        "p50",
        "p99",
        "p99.9",
        "in 8-lane calls",
    ];
    let (mut table, mut runs) = (
        Table::new("Latency of single `hpke_seal` requests", header),
        Vec::new(),
    );
    for lanes in [1, 8] {
        let mut rig = lab.rig(1, lanes).await?;
        let peak = rig.peak("hpke_seal", HTTP_SINGLES).await?.rate;
        let mut load = rig
            .load("hpke_seal", Shape::singles(Transport::Http, 256))
            .await?;
        for rate in SHARES.map(|share| share * peak) {
            let run = checked(load.run(Some(rate), lab.step.mul_f64(1.5)).await?)?;
            let (times, wide) = (run.latency_us, server_use(&run)?.share_at_8_lanes_or_more());
            let [p50, p99, p999] = [times.p50, times.p99, times.p999].map(micros);
            table.add([
                lanes.to_string(),
                count(rate),
                count(run.rate),
                p50,
                p99,
                p999,
                percent(wide),
            ]);
            runs.push((lanes, run));
        }
    }
    plot::latency(
        path,
        "Single HPKE seal requests over HTTP, on one core",
        &runs,
    )?;
    Ok(table)
}
