//! The service without its sockets: what the transports call, and what can be called in-process.

use std::sync::Arc;

use eccd_ffi::{Engine, Hash, Suite};
use eccd_proto::v1::{self, job::Request};
use eccd_proto::{JobKind, JobRequest};
use prometheus::proto::MetricFamily;

use crate::access::Access;
use crate::algorithm::Algorithm;
use crate::batch::{Pipeline, Plant};
use crate::budget::{Accounts, Budget, Share};
use crate::bulk::{self, Bulk, Checked};
use crate::error::{Error, Reason, Result};
use crate::job::{self, Context, Outcome};
use crate::keys::KeyCache;
use crate::metrics::Metrics;
use crate::rows::{Column, Jobs};
use crate::scheduler::{Scheduler, WINDOW_JOBS};
use crate::self_test;
use crate::settings::{Compute, Limits};
use crate::tally::Tally;

/// Checks, schedules and runs jobs. Clones share one scheduler, so their jobs share lanes.
///
/// ```
/// use eccd_engine::{Anonymous, Service};
/// use eccd_proto::v1::HashRequest;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let service = Service::new(&Default::default(), &Default::default())?;
/// let request = HashRequest { algorithm: "sha256".into(), message: Some(b"abc".to_vec()) };
/// let response = service.run(&Anonymous, request).await?;
/// assert_eq!(response.digest[..4], [0xba, 0x78, 0x16, 0xbf]);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Service(Arc<Shared>);

struct Shared {
    engine: Engine,
    cache: Arc<KeyCache>,
    accounts: Accounts,
    plant: Plant,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Engine(#[from] eccd_ffi::EngineError),
    #[error(transparent)]
    SelfTest(#[from] self_test::Failure),
}

impl Service {
    /// Tests the back end, then starts the scheduler on the current tokio runtime.
    pub fn new(compute: &Compute, limits: &Limits) -> Result<Self, StartError> {
        self_test::run(compute.engine()?)?;
        Self::untested(compute, limits)
    }

    /// For a caller that tests each algorithm itself, with [`self_test::OnFirstUse`].
    pub fn untested(compute: &Compute, limits: &Limits) -> Result<Self, StartError> {
        let (engine, workers) = (compute.engine()?, compute.workers());
        let metrics = Arc::new(Metrics::new(&engine));
        let cache = Arc::new(KeyCache::new(compute.key_cache_bytes));
        Ok(Self(Arc::new(Shared {
            engine,
            cache: cache.clone(),
            accounts: Accounts::new(Budget::new(limits), workers),
            plant: Plant {
                workers,
                limits: limits.clone(),
                scheduler: Scheduler::start(
                    engine,
                    cache,
                    workers,
                    compute.max_wait,
                    metrics.clone(),
                ),
                metrics,
            },
        })))
    }

    /// A share for a request of jobs, which holds nothing yet.
    pub fn share(&self, caller: &dyn Access) -> Arc<Share> {
        self.0.accounts.of(caller.payer()).share()
    }

    /// Finds room for a request's `jobs`, in the queue and within its caller's rate.
    pub fn admit(&self, caller: &dyn Access, share: &Share, jobs: usize) -> Result<()> {
        self.check_batch_length(jobs)?;
        share.add_jobs(jobs)?;
        caller.spend(jobs)
    }

    /// For a request of `jobs` that have been admitted.
    pub fn pipeline<'a>(
        &'a self,
        caller: &'a dyn Access,
        share: &'a Arc<Share>,
        jobs: usize,
        tally: &'a mut Tally,
    ) -> Pipeline<'a> {
        tally.jobs = jobs;
        Pipeline::new(&self.0.plant, caller, share, tally)
    }

    /// Runs one job. Dropping the future cancels it.
    pub async fn run<R: JobRequest>(&self, caller: &dyn Access, request: R) -> Result<R::Response> {
        let response = self.run_any(caller, request.into()).await?;
        Ok(R::response(response).expect("a job is answered in its own kind"))
    }

    /// Runs one job whose kind is not known until run time.
    pub async fn run_any(&self, caller: &dyn Access, request: Request) -> Outcome {
        let (share, mut tally) = (self.share(caller), Tally::default());
        self.run_one(caller, &share, Ok(request).into(), &mut tally)
            .await
    }

    pub async fn run_one(
        &self,
        caller: &dyn Access,
        share: &Arc<Share>,
        job: Jobs,
        tally: &mut Tally,
    ) -> Outcome {
        self.admit(caller, share, 1)?;
        self.pipeline(caller, share, 1, tally)
            .finish_with(job)
            .await
    }

    /// Runs any mix of jobs and answers in order. An `Err` among `jobs` keeps its place.
    /// The whole batch is refused, before any of it runs, only if it is past a limit.
    pub async fn run_batch(
        &self,
        caller: &dyn Access,
        jobs: Vec<Result<Request>>,
    ) -> Result<Vec<Outcome>> {
        let (share, mut tally) = (self.share(caller), Tally::default());
        self.admit(caller, &share, jobs.len())?;
        let mut outcomes = Vec::with_capacity(jobs.len());
        let mut pipeline = self.pipeline(caller, &share, jobs.len(), &mut tally);
        let mut jobs = jobs.into_iter().map(Jobs::from);
        loop {
            while jobs.len() > 0 && pipeline.has_room() {
                let window = Vec::from_iter(jobs.by_ref().take(WINDOW_JOBS));
                pipeline
                    .start(window.len(), std::future::ready(window))
                    .await;
            }
            let Some(window) = pipeline.next().await else {
                return Ok(outcomes);
            };
            outcomes.extend(window);
        }
    }

    /// Checks one job for each row of `columns`, and adds them to `share`. `request` has the fields
    /// that all rows share; a fault there, or a limit, refuses them all.
    pub fn check_bulk(
        &self,
        caller: &dyn Access,
        share: &Share,
        mut request: Request,
        columns: Vec<Column>,
        tally: &mut Tally,
    ) -> Result<Checked> {
        let rows = bulk::count_rows(&columns)?;
        self.admit(caller, share, rows)?;
        bulk::charge_shared(&mut request, &columns, rows, self.limits(), share)?;
        let mut cx = Context::new(self.limits(), caller, share, tally);
        let run = job::check(Jobs::like(Ok(request), columns, rows), &mut cx);
        if let Err(error) = &run.prepared {
            self.0
                .plant
                .metrics
                .count_jobs(run.kind, error.code(), rows);
            return Err(error.clone());
        }
        Ok(Checked { run, rows })
    }

    /// Runs what [`Self::check_bulk`] gave for this caller and share.
    pub fn bulk<'a>(
        &'a self,
        caller: &'a dyn Access,
        share: &'a Arc<Share>,
        checked: Checked,
        tally: &'a mut Tally,
    ) -> Bulk<'a> {
        Bulk::new(self.pipeline(caller, share, checked.rows, tally), checked)
    }

    /// Checks a bulk request, and runs it to the last row.
    pub async fn run_bulk(
        &self,
        caller: &dyn Access,
        share: &Arc<Share>,
        request: Request,
        columns: Vec<Column>,
    ) -> Result<Vec<Outcome>> {
        let mut tally = Tally::default();
        let checked = self.check_bulk(caller, share, request, columns, &mut tally)?;
        let mut outcomes = Vec::with_capacity(checked.rows);
        let mut bulk = self.bulk(caller, share, checked, &mut tally);
        while let Some(window) = bulk.next().await {
            outcomes.extend(window);
        }
        Ok(outcomes)
    }

    pub fn check_batch_length(&self, jobs: usize) -> Result<()> {
        let limit = self.0.plant.limits.max_batch_jobs;
        if jobs > limit {
            return Err(Error::new(
                Reason::TooManyJobs,
                format!("a batch holds at most {limit} jobs"),
            ));
        }
        Ok(())
    }

    pub fn engine(&self) -> Engine {
        self.0.engine
    }

    pub fn limits(&self) -> &Limits {
        &self.0.plant.limits
    }

    pub fn accounts(&self) -> &Accounts {
        &self.0.accounts
    }

    pub fn metrics(&self) -> Vec<MetricFamily> {
        self.0
            .plant
            .metrics
            .gather(self.0.accounts.budget(), &self.0.cache)
    }

    pub fn info(&self) -> v1::InfoResponse {
        let (
            engine,
            Plant {
                workers, limits, ..
            },
        ) = (self.0.engine, &self.0.plant);
        let number = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        v1::InfoResponse {
            version: crate::VERSION.into(),
            backend: engine.backend().name().into(),
            lanes: engine.lanes(),
            algorithms: Algorithm::all()
                .map(|algorithm| algorithm.name().into())
                .collect(),
            algorithm_details: Algorithm::all()
                .map(|algorithm| algorithm.descriptor().info())
                .collect(),
            hashes: Hash::ALL.iter().map(|hash| hash.name().into()).collect(),
            suites: Suite::ALL.iter().map(|suite| suite.name().into()).collect(),
            encodings: crate::encoding::all(),
            jobs: JobKind::ALL.iter().map(|kind| kind.name().into()).collect(),
            workers: number(*workers),
            limits: Some(v1::Limits {
                max_body_bytes: number(limits.max_body_bytes),
                max_batch_jobs: number(limits.max_batch_jobs),
                max_message_bytes: number(limits.max_message_bytes),
                max_elements: number(limits.max_elements),
                max_export_bytes: number(limits.max_export_bytes),
                max_queued_jobs: number(limits.max_queued_jobs),
                max_queued_bytes: number(limits.max_queued_bytes),
                max_connections: number(limits.max_connections),
                max_streams: number(limits.max_streams),
            }),
        }
    }
}
