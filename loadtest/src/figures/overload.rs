//! What happens past the load that a server can serve.

use std::time::Instant;

use anyhow::{Context, Result};

use super::GRPC_BATCHES;
use super::rig::{Lab, Rig, checked};
use super::table::Table;
use crate::load::{Load, Report, Scrape, Shape, Transport::*};
use crate::units::{count, digits, mebibytes, percent};

pub async fn measure(lab: &Lab) -> Result<Table> {
    let mut table = Table::of_cases("Overload, on one core");

    let mut rig = lab.rig(1, 8).await?;
    let (few, flood) = (
        Shape::batches(Http, 8192, 4),
        Shape::batches(Http, 8192, 400),
    );
    let calm = goodput(lab, &mut rig, "sign", few, None).await?.0;
    let (rate, report) = goodput(lab, &mut rig, "sign", flood, None).await?;
    let case = format!("`sign` in {flood}, sent again at once when refused");
    add_rows(&mut table, &rig, &case, rate, calm, &report)?;

    // It has twice the jobs in flight that the default queue holds.
    let (mut rig, flood) = (
        lab.rig(1, 8).await?,
        Shape::batches(Grpc, 1024, 64).deep(16),
    );
    let calm = goodput(lab, &mut rig, SLOW_JOB, GRPC_BATCHES, None)
        .await?
        .0;
    let (rate, report) = goodput(lab, &mut rig, SLOW_JOB, flood, Some(10.0 * calm)).await?;
    let sent = report.jobs.sent() as f64 / (lab.step * (WARM_STEPS + STEPS)).as_secs_f64();
    let case = format!(
        "`{SLOW_JOB}` in {flood}, at {} times the load",
        digits(sent / calm)
    );
    add_rows(&mut table, &rig, &case, rate, calm, &report)?;
    Ok(table)
}

/// One core can send ten times as many of these as another can serve.
const SLOW_JOB: &str = "exchange:x448";

const WARM_STEPS: u32 = 2;
const STEPS: u32 = 4;

/// Jobs a second while the load lasts. The report's rate also counts the wait for the last refusals.
async fn goodput(
    lab: &Lab,
    rig: &mut Rig<'_>,
    job: &str,
    shape: Shape,
    rate: Option<f64>,
) -> Result<(f64, Report)> {
    let cases = rig.cases(job).await?;
    let mut load = Load::new(&rig.target, &lab.reference, cases, shape)?;
    let jobs_after = async |steps| -> Result<_> {
        tokio::time::sleep(lab.step * steps).await;
        let scrape = Scrape::of(&rig.target).await?;
        let jobs: f64 = scrape
            .context("the server has no metrics")?
            .jobs
            .values()
            .sum();
        Ok((jobs, Instant::now()))
    };
    let mut readings = None;
    let end = async { readings = Some((jobs_after(WARM_STEPS).await, jobs_after(STEPS).await)) };
    let report = checked(load.run_until(rate, end).await?)?;
    let (first, last) = readings.context("the run ended early")?;
    let (first, last) = (first?, last?);
    Ok((
        (last.0 - first.0) / (last.1 - first.1).as_secs_f64(),
        report,
    ))
}

fn add_rows(
    table: &mut Table,
    rig: &Rig<'_>,
    case: &str,
    rate: f64,
    calm: f64,
    report: &Report,
) -> Result<()> {
    let refused = percent(report.jobs.refused as f64 / report.jobs.sent() as f64);
    table.add([
        format!("{case}: goodput"),
        percent(rate / calm),
        format!(
            "{} of {} jobs/s; {refused} of what was sent was refused",
            count(rate),
            count(calm)
        ),
    ]);
    table.add([
        "the same load: resident memory".into(),
        mebibytes(rig.server.process.peak_memory_bytes()?),
        "the high-water mark".into(),
    ]);
    Ok(())
}
