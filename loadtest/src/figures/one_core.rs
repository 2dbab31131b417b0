//! What lanes give single requests, and an idle server.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::HTTP_SINGLES;
use super::rig::{Contender, Lab, ROUNDS, Rig, median, run_rounds, server_use};
use super::table::Table;
use crate::load::{Scrape, Shape, Transport};
use crate::units::{count, mebibytes, micros, percent, times};

pub async fn measure(lab: &Lab) -> Result<Table> {
    let (mut table, mut rig) = (
        Table::of_cases("Single requests, on one core"),
        lab.rig(1, 8).await?,
    );
    let idle = Scrape::of(&rig.target)
        .await?
        .context("the server has no metrics")?;

    let mut one_lane = lab.rig(1, 1).await?;
    let mut contenders = [
        rig.contender("hpke_seal", HTTP_SINGLES).await?,
        one_lane.contender("hpke_seal", HTTP_SINGLES).await?,
    ];
    run_rounds(&mut contenders, ROUNDS).await?;
    let [wide, narrow] = contenders.map(Contender::into_best);
    table.add([
        "single `hpke_seal` requests, 64 connections: rate against `--max-lanes 1`".into(),
        times(wide.rate / narrow.rate),
        format!("{} against {} jobs/s", count(wide.rate), count(narrow.rate)),
    ]);
    let used = server_use(&wide)?;
    table.add([
        "the same load: jobs that ran in 8-lane calls".into(),
        percent(used.share_at_8_lanes_or_more()),
        format!("lanes {} full", percent(used.fill)),
    ]);

    let limit = lab.step + Duration::from_secs(30);
    let [sign, health] = tokio::time::timeout(limit, idle_medians(lab, &mut rig)).await??;
    table.add([
        "an idle server: median latency of one `sign` above that of `/healthz`".into(),
        micros(sign - health),
        format!("{} against {}", micros(sign), micros(health)),
    ]);
    table.add([
        "resident memory, idle".into(),
        mebibytes(idle.resident_bytes),
        "after the start".into(),
    ]);
    Ok(table)
}

/// In microseconds. The two requests take turns on one connection, so that drift touches both.
async fn idle_medians(lab: &Lab, rig: &mut Rig<'_>) -> Result<[f64; 2]> {
    let signs = rig.load("sign", Shape::singles(Transport::Http, 1)).await?;
    let endpoint = rig.target.with_token(None).http()?;
    let (mut connection, health) = (endpoint.connection(), endpoint.get("/healthz"));
    let (mut times, started) = ([Vec::new(), Vec::new()], Instant::now());
    for turn in (0..100_000).take_while(|&turn| turn == 0 || started.elapsed() < lab.step) {
        for (request, times) in [signs.http_request(turn), &health].iter().zip(&mut times) {
            let sent = Instant::now();
            let (status, _) = connection.exchange(request).await?;
            times.push(sent.elapsed());
            ensure!(status == 200, "an idle server answered {status}");
        }
    }
    Ok(times.map(|times| median(times.iter().map(|time| time.as_secs_f64() * 1e6))))
}
