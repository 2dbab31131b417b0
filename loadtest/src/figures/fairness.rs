//! What one token's flood does to another token's single requests.

use anyhow::{Context, Result};
use eccd_proto::v1::{OprfBlindEvaluateRequest, OprfBlindRequest};
use tokio::sync::oneshot;

use super::rig::{Lab, checked};
use super::table::Table;
use crate::command::runtime;
use crate::jobs::{self, Case, Reference, StoredKeys};
use crate::load::{Load, Report, Shape, Transport::*};
use crate::target::Target;
use crate::units::{count, mebibytes, micros};

const SINGLES_A_SECOND: f64 = 1000.0;
const CONNECTIONS: usize = 100;

enum Jobs {
    /// As `--mix`, with messages of this length.
    Mix(&'static str, usize),
    /// `oprf_blind_evaluate` of this algorithm, with lists of this length.
    Lists(&'static str, usize),
}

const FLOODS: &[(Jobs, Shape)] = &[
    (Jobs::Mix("sign", 64), Shape::singles(Http, CONNECTIONS)),
    (
        Jobs::Mix("sign", 64),
        Shape::singles(Grpc, CONNECTIONS).deep(64),
    ),
    (
        Jobs::Mix("sign", 64),
        Shape::batches(Http, 8192, CONNECTIONS),
    ),
    (
        Jobs::Mix("sign", 64),
        Shape::batches(Stream, 256, CONNECTIONS).deep(4),
    ),
    (Jobs::Mix("sign", 64), Shape::batches(Grpc, 65_536, 2)),
    (Jobs::Mix("sign", 64), Shape::bulk(Grpc, 8192, CONNECTIONS)),
    (
        Jobs::Mix("sign:ml-dsa-87", 64),
        Shape::bulk(Grpc, 256, CONNECTIONS),
    ),
    (
        Jobs::Mix("sign", 64),
        Shape::batches(Transit, 8192, CONNECTIONS),
    ),
    (
        Jobs::Mix("hash", 64 << 10),
        Shape::singles(Http, CONNECTIONS),
    ),
    (
        Jobs::Mix("sign", 64 << 10),
        Shape::batches(Http, 16, CONNECTIONS),
    ),
    (
        Jobs::Mix("verify:ecdsa-p521", 64),
        Shape::batches(Grpc, 16, CONNECTIONS),
    ),
    (
        Jobs::Lists("oprf-p521", 1),
        Shape::batches(Http, 16, CONNECTIONS),
    ),
    (
        Jobs::Lists("oprf-p521", 7),
        Shape::batches(Http, 16, CONNECTIONS),
    ),
    (
        Jobs::Lists("voprf-p521", 16),
        Shape::singles(Http, CONNECTIONS),
    ),
];

impl Jobs {
    async fn cases(&self, reference: &Reference, keys: &mut StoredKeys) -> Result<Vec<Case>> {
        let (algorithm, length) = match *self {
            Self::Mix(mix, bytes) => {
                let mix = mix.parse().map_err(anyhow::Error::msg)?;
                return jobs::from_mix(reference, &mix, bytes, Some(keys)).await;
            }
            Self::Lists(algorithm, length) => (algorithm, length),
        };
        let blind = OprfBlindRequest {
            algorithm: algorithm.into(),
            input: Some(Vec::new()),
        };
        let request = OprfBlindEvaluateRequest {
            algorithm: algorithm.into(),
            private_key: Some(reference.key_pair(algorithm).await?.private_key),
            blinded_elements: vec![reference.call(blind).await?.blinded_element; length],
            ..Default::default()
        };
        Ok(vec![jobs::from_request(reference, request.into()).await?])
    }

    fn name(&self) -> String {
        match self {
            Self::Mix(mix, bytes) => format!("`{mix}` of {bytes} bytes"),
            Self::Lists(algorithm, length) => format!("`{algorithm}` lists of {length}"),
        }
    }
}

pub async fn measure(lab: &Lab) -> Result<Table> {
    let mut table = Table::new(
        "One token's single `sign` beside another's flood, on one core",
        &["flood", "p99 added", "the flood's jobs/s", "peak memory"],
    );
    for (jobs, shape) in FLOODS {
        let mut rig = lab.rig(1, 8).await?;
        let mut singles = rig.load("sign", Shape::singles(Http, 64)).await?;
        let (rate, time) = (Some(SINGLES_A_SECOND), lab.step * 3);
        let alone = checked(singles.run(rate, time).await?)?.latency_us.p99;
        let mut keys = StoredKeys::new(&rig.server.target).await?;
        let cases = jobs.cases(&lab.reference, &mut keys).await?;
        let greedy = keys.caller();
        let (singles, flood) = beside(greedy, cases, *shape, singles.run(rate, time)).await?;
        anyhow::ensure!(
            singles.jobs.refused == 0,
            "the flood got single requests refused"
        );
        table.add([
            format!("{} in {shape}", jobs.name()),
            micros(singles.latency_us.p99 - alone),
            count(flood.rate),
            mebibytes(rig.server.process.peak_memory_bytes()?),
        ]);
    }
    Ok(table)
}

/// Even at the lowest niceness a thread keeps its core for milliseconds; under SCHED_IDLE it
/// gives way at once.
fn run_only_when_idle() -> Result<()> {
    let thread = std::fs::read_link("/proc/thread-self")?;
    let status = std::process::Command::new("chrt")
        .args(["--idle", "--pid", "0"])
        .args(thread.file_name())
        .status()
        .context("cannot run chrt, which comes with util-linux")?;
    anyhow::ensure!(
        status.success(),
        "chrt could not lower the thread's priority"
    );
    Ok(())
}

/// Runs `singles` while a second caller sends batches. That caller has a thread of the lowest
/// priority, so that the time it takes over a batch is not charged to the server.
async fn beside(
    target: Target,
    cases: Vec<Case>,
    shape: Shape,
    singles: impl Future<Output = Result<Report>>,
) -> Result<(Report, Report)> {
    let ((started, has_started), (stop, stopped)) = (oneshot::channel(), oneshot::channel::<()>());
    let (done, bulk) = oneshot::channel();
    let greedy = move || {
        run_only_when_idle()?;
        runtime(1)?.block_on(async {
            let mut load = Load::new(&target, &Reference::new()?, cases, shape)?;
            let end = async {
                let _ = started.send(());
                let _ = stopped.await;
            };
            load.run_until(None, end).await
        })
    };
    std::thread::spawn(move || drop(done.send(greedy())));
    // If it failed to start, `bulk` says why.
    let _ = has_started.await;
    let singles = singles.await;
    drop(stop);
    let bulk = bulk.await.context("the second caller panicked")??;
    Ok((checked(singles?)?, checked(bulk)?))
}
