//! What happens past the load that a server can serve.

use anyhow::Result;

use super::rig::{Lab, checked};
use super::table::{Table, Unit};
use super::{GRPC_BATCHES, JSON_BATCHES};
use crate::load::{Load, Shape, Transport::*};
use crate::units::{MIB, count, digits, percent};

pub async fn measure(lab: &Lab) -> Result<Table> {
    let mut table = Table::of_targets("Overload, on one core");
    // Each has twice the jobs in flight that the default queue holds. One core can encode ten
    // times the verifications that another can serve, but not ten times the signatures.
    let json = Shape::batches(Http, 1024, 1024);
    let grpc = Shape::batches(Grpc, 1024, 64).deep(16);
    for (job, name, gentle, flood) in [
        ("sign", "JSON", JSON_BATCHES, json),
        ("verify", "gRPC", GRPC_BATCHES, grpc),
    ] {
        let mut rig = lab.rig(1, 8).await?;
        let peak = rig.peak(job, gentle).await?.rate;
        let cases = rig.cases(job).await?;
        let mut load = Load::new(&rig.target, &lab.reference, cases, flood)?;
        let time = lab.step * 5;
        let report = checked(load.run(Some(10.0 * peak), time).await?)?;
        let sent = report.jobs.sent() as f64;
        let case = format!("ten times the load, `{job}` in {name} batches");
        let from = format!(
            "{} of {} jobs/s; {}× was sent, and {} of that refused",
            count(report.rate),
            count(peak),
            digits(sent / time.as_secs_f64() / peak),
            percent(report.jobs.refused as f64 / sent),
        );
        table.add_target(
            &format!("{case}: goodput"),
            Unit::Share,
            report.rate / peak,
            &[0.8],
            from,
        );
        let (memory, from) = (
            rig.server.peak_memory_bytes()? / MIB,
            "the high-water mark".into(),
        );
        table.add_target(
            &format!("{case}: resident memory"),
            Unit::Mebibytes,
            memory,
            &[512.0, 256.0],
            from,
        );
    }

    Ok(table)
}
