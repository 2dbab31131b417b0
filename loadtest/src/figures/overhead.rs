//! What the service adds to a signature's kernel, in units of one `/healthz` request.

use anyhow::Result;

use super::rig::{Contender, Lab, ROUNDS, median_micros, ratio, run_rounds};
use super::table::Table;
use super::{GRPC_BATCHES, GRPC_BULK, HTTP_SINGLES, JSON_BATCHES, JSON_BULK};
use super::{MERGED, STREAM_BATCHES, STREAM_BULK};
use crate::load::{Load, Shape, Transport};
use crate::units::digits;

const KMS: Shape = Shape::singles(Transport::Kms, HTTP_SINGLES.connections);

const MANY: [Shape; 6] = [
    GRPC_BULK,
    STREAM_BULK,
    JSON_BULK,
    GRPC_BATCHES,
    STREAM_BATCHES,
    JSON_BATCHES,
];

pub async fn measure(lab: &Lab) -> Result<Table> {
    let (mut table, mut rig) = (
        Table::of_cases("Overhead of `ed25519_sign`, on one core"),
        lab.rig(1, 8).await?,
    );
    let probes = Load::probes(&rig.target, &lab.reference, HTTP_SINGLES.connections)?;
    let mut contenders = vec![Contender::new("/healthz".into(), probes, lab).await?];
    for shape in [HTTP_SINGLES, MERGED].into_iter().chain(MANY).chain([KMS]) {
        contenders.push(rig.contender("sign", shape).await?);
    }
    run_rounds(&mut contenders, ROUNDS).await?;
    let health = contenders[0].each(|used| used.cpu_us_per_job)?;
    for (shape, contender) in MANY.iter().zip(&contenders[3..]) {
        let overhead = contender.each(|used| used.cpu_us_per_job - used.kernel_us_per_job)?;
        let kernel = contender.each(|used| used.kernel_us_per_job)?;
        table.add([
            format!("{shape}: a job's CPU outside its kernel, as a share of one `/healthz`"),
            format!("{}%", digits(100.0 * ratio(&overhead, &health))),
            format!(
                "{} beside {} in the kernel",
                median_micros(&overhead),
                median_micros(&kernel)
            ),
        ]);
    }
    table.add(contenders[1].cpu_over(
        &contenders[0],
        format!("{HTTP_SINGLES}: CPU over that of `/healthz`"),
    )?);
    table.add(contenders[2].cpu_over(
        &contenders[3],
        format!("{MERGED}: CPU a job over that of gRPC bulk"),
    )?);
    table.add(contenders[3 + MANY.len()].cpu_over(
        &contenders[1],
        format!("{KMS}: CPU over that of `/v1/sign`"),
    )?);
    Ok(table)
}
