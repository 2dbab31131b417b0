//! The CPU time of a signature through Transit, here and in Vault.

use std::path::Path;

use anyhow::Result;

use super::rig::{Lab, ROUNDS, checked, median, server_use};
use super::table::Table;
use crate::load::{Load, Shape, Transport::Transit};
use crate::units::{micros, times};
use crate::vault::Vault;

const SHAPES: [Shape; 2] = [Shape::singles(Transit, 64), Shape::batches(Transit, 256, 8)];

pub async fn measure(lab: &Lab, vault: Option<&Path>) -> Result<Table> {
    let mut table = Table::of_cases("Transit, on one core: CPU an Ed25519 signature");
    let mut rig = lab.rig(1, 8).await?;
    let vault = match vault {
        Some(program) => Some(Vault::start(program, &lab.cores).await?),
        None => None,
    };
    for shape in SHAPES {
        let Some(vault) = &vault else {
            let cpu = server_use(&rig.peak("sign", shape).await?)?.cpu_us_per_job;
            table.add([
                shape.to_string(),
                micros(cpu),
                "no --vault to compare with".into(),
            ]);
            continue;
        };
        let mut ours = rig.load("sign", shape).await?;
        let cases = vault
            .cases(&lab.reference, &rig.cases("sign").await?)
            .await?;
        let mut theirs = Load::new(&vault.target, &lab.reference, cases, shape)?;
        checked(theirs.run(None, lab.step / 2).await?)?;
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS / 2 {
            let here = checked(ours.run(None, lab.step / 4).await?)?;
            let before = vault.process.cpu_seconds()?;
            let signed = checked(theirs.run(None, lab.step).await?)?.jobs.right;
            let there = (vault.process.cpu_seconds()? - before) * 1e6 / signed as f64;
            rounds.push((server_use(&here)?.cpu_us_per_job, there));
        }
        let of = |pick: fn(&(f64, f64)) -> f64| median(rounds.iter().map(pick));
        table.add([
            format!("{shape}: Vault {}'s over eccd's", vault.version),
            times(of(|(here, there)| there / here)),
            format!(
                "{} against {}",
                micros(of(|round| round.1)),
                micros(of(|round| round.0))
            ),
        ]);
    }
    Ok(table)
}
