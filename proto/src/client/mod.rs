//! A client for eccd, over gRPC.
//!
//! ```no_run
//! use eccd_proto::client::{Client, Options};
//! use eccd_proto::v1::SignRequest;
//!
//! # async fn example(token: &str) -> Result<(), eccd_proto::client::Error> {
//! let client = Client::new("http://127.0.0.1:7748", &Options::default().token(token))?;
//! // Clone the batcher into every task: their calls share one stream.
//! let batcher = client.batcher();
//! let request = SignRequest {
//!     key: "tokens".into(),
//!     message: Some(b"hi".to_vec()),
//!     ..Default::default()
//! };
//! let signature = batcher.call(request).await?.signature;
//! # Ok(())
//! # }
//! ```

mod batcher;
pub mod bulk;
mod bundle;
mod driver;
mod errand;
mod error;
mod login;
mod options;
mod resend;
mod session;
#[cfg(test)]
mod tests;

use std::time::Duration;

use tonic::codegen::http::uri::PathAndQuery;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic_prost::ProstCodec;

pub use batcher::{Batcher, Batching, Pending};
pub use error::{Error, TLS_KEY_TYPES};
pub use login::Login;
pub use options::{Bearer, Options, is_loopback};
pub use resend::Connection;
pub use session::{lifetime, time_to_next_login};
pub use tonic::Code;

use self::session::Session;
use crate::JobRequest;
use crate::v1::admin_client::AdminClient;
use crate::v1::ecc_client::EccClient;
use crate::v1::job_result::Response;
use crate::v1::{
    BatchRequest, BulkRequest, InfoRequest, InfoResponse, Job, JobResult, LoginResponse,
};

/// One HTTP/2 connection that adds the token to every call.
pub type Transport = InterceptedService<Connection, Bearer>;

/// Twice the server's default limit on a request.
const MAX_ANSWER_BYTES: usize = 64 << 20;

/// A connection to one server. Clones share it, and it is made again after it breaks.
#[derive(Clone, Debug)]
pub struct Client {
    transport: Transport,
    connection: Connection,
    timeout: Option<Duration>,
}

impl Client {
    /// Connects at the first call. `url` is `http://…`, `https://…` or a bare `host:port`. Off
    /// loopback it must be `https`, unless [`Options::allow_plaintext`] is set.
    ///
    /// Must be called inside a Tokio runtime.
    pub fn new(url: &str, options: &Options) -> Result<Self, Error> {
        Self::over(options.endpoint(url)?.connect_lazy(), options)
    }

    /// Like [`Client::new`], but connects at once.
    pub async fn connect(url: &str, options: &Options) -> Result<Self, Error> {
        let channel = options.endpoint(url)?.connect().await;
        Self::over(channel.map_err(|error| Error::connection(&error))?, options)
    }

    fn over(channel: Channel, options: &Options) -> Result<Self, Error> {
        let bare = Connection::bare(channel);
        let session = options.login.clone().map(|login| {
            let bare = bare.clone();
            Session::new(move || Box::pin(login.clone().ask(bare.clone())))
        });
        let connection = Connection { session, ..bare };
        Ok(Self {
            transport: InterceptedService::new(connection.clone(), options.bearer()?),
            connection,
            timeout: options.timeout,
        })
    }

    /// Runs one job as a unary call.
    pub async fn call<R: JobRequest>(&self, request: R) -> Result<R::Response, Error> {
        let mut grpc = tonic::client::Grpc::new(self.transport.clone())
            .max_decoding_message_size(MAX_ANSWER_BYTES);
        (grpc.ready().await).map_err(|error| Error::connection(&error))?;
        let path = PathAndQuery::from_static(R::KIND.rpc());
        let call = grpc.unary(tonic::Request::new(request), path, ProstCodec::default());
        Ok(call.await?.into_inner())
    }

    /// Runs `jobs` in one `Batch` call, and gives one result for each, in order.
    pub async fn batch(&self, jobs: Vec<Job>) -> Result<Vec<JobResult>, Error> {
        let asked = jobs.len();
        let answer = self.ecc().batch(BatchRequest { jobs }).await?;
        one_for_each(asked, answer.into_inner().results)
    }

    /// Runs one `Bulk` call, and gives one result for each row, in order.
    pub async fn bulk(&self, request: BulkRequest) -> Result<Vec<JobResult>, Error> {
        let job = request.job.as_ref().and_then(|job| job.request.as_ref());
        let kind = job.map(|job| job.kind());
        let rows = request
            .columns
            .first()
            .map_or(0, |column| column.values.len() + column.texts.len());
        let answer = self.ecc().bulk(request).await?.into_inner();
        let kind = kind.ok_or_else(|| Error::bad_answer("an answer came for no job"))?;
        bulk::results(kind, rows, answer)
    }

    pub async fn info(&self) -> Result<InfoResponse, Error> {
        Ok(self.ecc().info(InfoRequest {}).await?.into_inner())
    }

    /// Logs in once, for a token to hand on. This client's calls do not use it; see [`Options::login`].
    pub async fn log_in(&self, login: &Login) -> Result<LoginResponse, Error> {
        let bare = Connection::bare(self.connection.channel.clone());
        login.clone().ask(bare).await
    }

    /// A handle that merges concurrent calls.
    pub fn batcher(&self) -> Batcher {
        self.batcher_with(Batching::default())
    }

    pub fn batcher_with(&self, batching: Batching) -> Batcher {
        Batcher::start(self.clone(), batching, self.timeout)
    }

    /// The generated stub of `ecc.v1.Ecc`. Its errors convert into [`Error`].
    pub fn ecc(&self) -> EccClient<Transport> {
        EccClient::new(self.transport.clone()).max_decoding_message_size(MAX_ANSWER_BYTES)
    }

    /// The generated stub of `ecc.v1.Admin`. Its errors convert into [`Error`].
    pub fn admin(&self) -> AdminClient<Transport> {
        AdminClient::new(self.transport.clone()).max_decoding_message_size(MAX_ANSWER_BYTES)
    }
}

/// The answer in a batch's result, or the job's error.
pub fn outcome(result: JobResult) -> Result<Response, Error> {
    match result.response {
        Some(Response::Error(error)) => Err(error.into()),
        response => response.ok_or_else(|| Error::bad_answer("a result is empty")),
    }
}

/// As [`outcome`], for a job of a known kind.
pub fn answer<R: JobRequest>(result: JobResult) -> Result<R::Response, Error> {
    R::response(outcome(result)?)
        .ok_or_else(|| Error::bad_answer(format!("the answer is not that of {}", R::KIND.name())))
}

/// Results are matched to jobs by position alone, so none is trusted unless all are there.
fn one_for_each(asked: usize, results: Vec<JobResult>) -> Result<Vec<JobResult>, Error> {
    match results.len() {
        answered if answered == asked => Ok(results),
        answered => Err(Error::bad_answer(format!(
            "{answered} results came for {asked} jobs"
        ))),
    }
}
