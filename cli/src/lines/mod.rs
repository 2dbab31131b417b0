//! Commands that turn each row of a file into jobs.
//!
//! [`LinesArgs::map`] is all that a `--lines` command needs. Beneath it, a
//! [`Reader`](crate::reader::Reader) cuts the input, a [`RowJob`] makes requests and writes answers,
//! and [`Pipeline`] runs the two.

mod chunk;
mod failures;
mod map;
mod pipeline;

use eccd_engine::error::{Error, Reason};
use eccd_proto::JobRequest;
use eccd_proto::client::{self, Code, Error as JobError};
use eccd_proto::v1::JobResult;
use eccd_proto::v1::job::Request;

use crate::failure::{Result, reason_of};
use crate::reader::Row;
use crate::runner::Outcome;
pub use failures::{Failures, Marker};
pub use map::LinesArgs;
pub use pipeline::Pipeline;

/// Enough to make the cost of a batch vanish, and few enough to stay in the cache.
pub const CHUNK_LINES: usize = 1024;

pub trait RowJob: Send + Sync + 'static {
    /// The cells that it takes from each row.
    fn columns(&self) -> usize {
        1
    }

    /// Sees each row once, before its requests. An `Err` stops the whole run.
    fn notice(&self, _row: &Row) -> Result<()> {
        Ok(())
    }

    /// `None` for a cell that needs no job. Called again when a busy server makes it retry.
    fn request(&self, row: &Row, column: usize) -> eccd_engine::error::Result<Option<Request>>;

    /// Appends the row's output, with its ending, and says why the row failed if it did.
    /// `outcomes` has one for each column. An `Err` stops the whole run.
    fn write(
        &self,
        row: &Row,
        outcomes: &mut [Option<Outcome>],
        output: &mut Vec<u8>,
    ) -> Result<Option<String>, JobError>;
}

/// Fails a cell without a job.
pub fn refusal(problem: impl Into<std::borrow::Cow<'static, str>>) -> Error {
    Error::new(Reason::InvalidField, problem)
}

/// The outer error comes from the options or the key, and would fail every row alike.
pub fn answer<R: JobRequest>(outcome: Outcome) -> Result<Result<R::Response, JobError>, JobError> {
    use Reason::{MissingField, UnknownName, UnusedField, WrongPurpose};
    let is_the_cells_fault = |error: &JobError| {
        matches!(error.code, Code::InvalidArgument | Code::OutOfRange)
            && !matches!(
                reason_of(error),
                Some(MissingField | UnknownName | UnusedField | WrongPurpose)
            )
    };
    let result = outcome.map(Some).map(|response| JobResult { response });
    match result.and_then(client::answer::<R>) {
        Err(error) if !is_the_cells_fault(&error) => Err(error),
        answer => Ok(answer),
    }
}
