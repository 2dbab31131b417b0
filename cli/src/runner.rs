//! Where jobs run: on a server, or in this process through the same service library.

use std::sync::Mutex;

use eccd_engine::error::{Error, Reason};
use eccd_engine::rows::Column;
use eccd_engine::self_test::OnFirstUse;
use eccd_engine::settings::{Compute, Limits};
use eccd_engine::{Anonymous, Service};
use eccd_proto::JobRequest;
use eccd_proto::client::{Batcher, Batching, Error as JobError, bulk, is_loopback};
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{self, BulkRequest, InfoResponse, Job};
use http::Uri;

use crate::args::Globals;
use crate::failure::{Exit, Failure, Result, job_error};
use crate::server::{Need, Server};

/// A message is held whole, so even in-process it has a limit.
pub const LOCAL_MESSAGE_BYTES: usize = 1 << 30;

pub type Outcome = Result<Response, JobError>;

/// A job that needs no token can run here, so it leaves this machine only for `--server`.
fn stays_here(need: Need, by_flag: bool, url: &Uri) -> bool {
    need == Need::Unlikely && !by_flag && !is_loopback(url)
}

pub enum Runner {
    Local(Service, Mutex<OnFirstUse>),
    Remote(Box<Server>, Batcher),
}

impl Runner {
    /// The server, unless the user asks for `--local` or the job [`stays_here`].
    pub async fn new(globals: &Globals, need: Need) -> Result<Self> {
        let server = &globals.server;
        match globals.local || stays_here(need, server.is_named(), &server.url()?) {
            true => Self::local(globals),
            false => Self::remote(globals, need).await,
        }
    }

    /// This process, unless `--server` is given: for a job that brings its own public key.
    pub async fn nearest(globals: &Globals) -> Result<Self> {
        match globals.server.is_named() {
            true => Self::new(globals, Need::Unlikely).await,
            false => Self::local(globals),
        }
    }

    pub fn local(globals: &Globals) -> Result<Self> {
        let engine = globals.engine()?;
        let compute = Compute {
            backend: engine.backend(),
            max_lanes: engine.max_lanes(),
            ..Compute::default()
        };
        let limits = Limits {
            max_message_bytes: LOCAL_MESSAGE_BYTES,
            max_body_bytes: 2 * LOCAL_MESSAGE_BYTES,
            max_queued_bytes: u32::MAX as usize,
            ..Limits::default()
        };
        let service = Service::untested(&compute, &limits)
            .map_err(|error| Failure::new(Exit::Failed, error))?;
        Ok(Self::Local(service, OnFirstUse::new(engine).into()))
    }

    pub async fn remote(globals: &Globals, need: Need) -> Result<Self> {
        if globals.chooses_engine() && !globals.local {
            return Err(
                Failure::usage("--backend and --max-lanes do not reach a server")
                    .hint("add --local, or pass them to eccd"),
            );
        }
        let server = Server::connect(globals, need).await?;
        let batcher = server.client.batcher_with(Batching {
            max_batch_jobs: crate::lines::CHUNK_LINES,
            max_in_flight: 2 * server.info.workers as usize + 2,
            ..Default::default()
        });
        Ok(Self::Remote(Box::new(server), batcher))
    }

    pub fn server(&self) -> Option<&Server> {
        match self {
            Self::Local(..) => None,
            Self::Remote(server, _) => Some(server),
        }
    }

    /// Only a remote runner may be asked.
    pub async fn stored_key(&self, name: &str) -> Result<v1::Key> {
        self.server().expect("it is remote").key(name).await
    }

    pub fn info(&self) -> InfoResponse {
        match self {
            Self::Local(service, _) => service.info(),
            Self::Remote(server, _) => server.info.clone(),
        }
    }

    pub fn max_message_bytes(&self) -> usize {
        let limits = self.info().limits.unwrap_or_default();
        limits.max_message_bytes.min(limits.max_body_bytes) as usize
    }

    pub async fn run<R: JobRequest>(&self, request: R) -> Result<R::Response> {
        let response = match self {
            Self::Local(service, tests) => {
                let mut request: Request = request.into();
                self_test(tests, std::slice::from_mut(&mut request))?;
                let response = service
                    .run_any(&Anonymous, request)
                    .await
                    .map_err(job_error);
                response.map(|response| {
                    R::response(response).expect("a job is answered in its own kind")
                })
            }
            Self::Remote(server, _) => server.client.call(request).await,
        };
        response.map_err(|error| self.explain(error))
    }

    /// For one of many tries in a row: waits for the token's rate, where [`Self::run`] would fail.
    pub async fn run_paced<R: JobRequest>(&self, request: R) -> Result<R::Response> {
        let outcomes = self.run_all(vec![request.into()]).await;
        let outcome = outcomes.and_then(|mut all| all.pop().expect("one for each request"));
        let response = outcome.map_err(|error| self.explain(error))?;
        R::response(response)
            .ok_or_else(|| Failure::new(Exit::Server, "the answer is of another kind of job"))
    }

    /// One outcome for each request, in order, unless all are refused together.
    pub async fn run_all(&self, mut requests: Vec<Request>) -> Result<Vec<Outcome>, JobError> {
        if let Self::Local(_, tests) = self {
            self_test(tests, &mut requests)?;
        }
        let jobs = requests
            .into_iter()
            .map(Some)
            .map(|request| Job { request });
        match self {
            Self::Local(service, _) => {
                let outcomes = run_here(service, jobs.collect()).await;
                let outcomes = outcomes.map_err(job_error)?.into_iter();
                Ok(outcomes.map(|outcome| outcome.map_err(job_error)).collect())
            }
            Self::Remote(_, batcher) => {
                let results = batcher.batch(jobs.collect()).await?;
                Ok(results
                    .into_iter()
                    .map(eccd_proto::client::outcome)
                    .collect())
            }
        }
    }

    pub fn explain(&self, error: JobError) -> Failure {
        match self {
            Self::Local(..) => error.into(),
            Self::Remote(server, _) => server.explain(error),
        }
    }
}

fn self_test(tests: &Mutex<OnFirstUse>, requests: &mut [Request]) -> Result<(), JobError> {
    let mut tests = tests.lock().expect("no test has panicked");
    let checked = requests
        .iter_mut()
        .try_for_each(|request| tests.check(request));
    checked.map_err(|failure| job_error(Error::new(Reason::Internal, failure.to_string())))
}

/// As the batcher sends them: like jobs as rows, and the rest, or rows that are refused, as a batch.
async fn run_here(
    service: &Service,
    mut jobs: Vec<Job>,
) -> eccd_engine::error::Result<Vec<eccd_engine::Outcome>> {
    if let Some(BulkRequest {
        job: Some(Job {
            request: Some(shared),
        }),
        columns,
    }) = bulk::request(&mut jobs)
    {
        let fields = shared.kind().request_fields();
        let column = |column: v1::Column| {
            let field = fields.iter().find(|field| field.name == column.field);
            let cells = column
                .values
                .into_iter()
                .chain(column.texts.into_iter().map(Vec::from));
            Column::of(field.expect("it is the job's own"), cells)
        };
        let (share, columns) = (
            service.share(&Anonymous),
            columns.into_iter().map(column).collect(),
        );
        if let Ok(outcomes) = service.run_bulk(&Anonymous, &share, shared, columns).await {
            return Ok(outcomes);
        }
    }
    let requests = jobs.into_iter().filter_map(|job| job.request).map(Ok);
    service.run_batch(&Anonymous, requests.collect()).await
}

#[test]
fn the_variable_alone_sends_no_keyless_job_to_another_machine() {
    let [near, far] = ["http://127.0.0.1:1", "https://eccd.example:1"].map(Uri::from_static);
    assert!(stays_here(Need::Unlikely, false, &far));
    assert!(!stays_here(Need::Unlikely, true, &far));
    assert!(!stays_here(Need::Unlikely, false, &near));
    assert!(!stays_here(Need::Possible, false, &far));
}
