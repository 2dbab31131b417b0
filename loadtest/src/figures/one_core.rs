//! The service's targets on one core.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use eccd_bench::Workload;
use eccd_ffi::Engine;

use super::rig::{Contender, Lab, ROUNDS, Rig, run_rounds, server_use};
use super::table::{Table, Unit};
use super::{GRPC_BATCHES, HTTP_SINGLES, JSON_BATCHES, STREAM_BATCHES};
use crate::load::{Scrape, Shape, Transport};
use crate::units::{MIB, count, micros, percent};

pub async fn measure(lab: &Lab) -> Result<Table> {
    let (mut table, mut rig) = (Table::of_targets("One core"), lab.rig(1, 8).await?);
    let idle = Scrape::of(&rig.target)
        .await?
        .context("the server has no metrics")?;

    let mut one_lane = lab.rig(1, 1).await?;
    let mut contenders = [
        rig.contender("sign", GRPC_BATCHES).await?,
        rig.contender("sign", STREAM_BATCHES).await?,
        rig.contender("sign", JSON_BATCHES).await?,
        rig.contender("hpke_seal", HTTP_SINGLES).await?,
        one_lane.contender("hpke_seal", HTTP_SINGLES).await?,
    ];
    let mut kernel = 0.0;
    for _ in 0..ROUNDS {
        kernel = kernel_rate(lab, &rig).await?.max(kernel);
        run_rounds(&mut contenders, 1).await?;
    }
    let [grpc, stream, json, wide, narrow] = contenders.map(Contender::into_best);

    for (name, rate, bounds) in [
        ("gRPC batches", grpc.rate, [0.6, 0.8]),
        ("a stream", stream.rate, [0.6, 0.8]),
        ("JSON batches", json.rate, [0.45, 0.65]),
    ] {
        let case =
            format!("`ed25519_sign`, one stored key, {name}: share of the kernel's own rate");
        let from = format!("{} of {} jobs/s", count(rate), count(kernel));
        table.add_target(&case, Unit::Share, rate / kernel, &bounds, from);
    }

    let case = "single `hpke_seal` requests, 64 connections: rate against `--max-lanes 1`";
    let from = format!("{} against {} jobs/s", count(wide.rate), count(narrow.rate));
    table.add_target(
        case,
        Unit::Times,
        wide.rate / narrow.rate,
        &[1.5, 2.2],
        from,
    );
    let (case, used) = (
        "the same load: jobs that ran in 8-lane calls",
        server_use(&wide)?,
    );
    let from = format!("lanes {} full", percent(used.fill));
    table.add_target(
        case,
        Unit::Share,
        used.share_at_8_lanes_or_more(),
        &[0.8, 0.95],
        from,
    );

    let medians = tokio::time::timeout(
        lab.step + Duration::from_secs(30),
        idle_medians(lab, &mut rig),
    );
    let [sign, health] = medians.await??;
    let case = "an idle server: median latency of one `sign` above that of `/healthz`";
    let from = format!("{} against {}", micros(sign), micros(health));
    table.add_target(case, Unit::Micros, sign - health, &[40.0, 15.0], from);

    let (memory, from) = (idle.resident_bytes / MIB, "after the start".into());
    table.add_target(
        "resident memory, idle",
        Unit::Mebibytes,
        memory,
        &[40.0, 15.0],
        from,
    );
    Ok(table)
}

/// Signatures a second, 64 at a time, on the server's core and back end.
async fn kernel_rate(lab: &Lab, rig: &Rig<'_>) -> Result<f64> {
    let backend = rig.target.control()?.info().await?.backend;
    let engine = Engine::new(backend.parse()?, Engine::MAX_LANES)?;
    let workload = Workload::named("ed25519_sign").context("the kernel has no workload")?;
    Ok(1e9
        / lab
            .cores
            .as_server(1, || workload.nanos_per_job(engine, 64, lab.step / 4))?)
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
    Ok(times.map(|mut times| {
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64() * 1e6
    }))
}
