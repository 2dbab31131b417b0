use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use eccd_engine::error::{Error, Reason};
use eccd_proto::client::Error as JobError;
use eccd_proto::json;
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{Job, JobResult};

use crate::args::Globals;
use crate::failure::{Result, reason_of};
use crate::lines::{Pipeline, RowJob};
use crate::output::{OutArgs, Privacy};
use crate::reader::{ReadArgs, Row, Shape};
use crate::runner::{Outcome, Runner};
use crate::server::Need;

#[derive(Args)]
#[command(mut_arg("header_line", |line| line.hide(true)))]
#[command(mut_arg("out", |out| out.help("Write the results to this file")))]
#[command(
    after_help = r#"A line is one job of POST /v1/batch, such as {"hash": {"algorithm": "sha256", "message": "aGk="}}"#
)]
pub struct Batch {
    /// The jobs, or `-` for standard input. Blank lines are passed over
    #[arg(value_name = "FILE", default_value = "-")]
    file: PathBuf,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Batch {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let runner = Runner::new(globals, Need::Possible).await?;
        let reader = self.read.open(&self.file, Shape::List)?;
        let (sink, head) = (self.out.open(Privacy::Secret)?, Vec::new());
        Pipeline {
            runner,
            reader,
            sink,
            head,
        }
        .run(Arc::new(JsonJobs))
        .await
    }
}

struct JsonJobs;

impl RowJob for JsonJobs {
    fn request(&self, row: &Row, _: usize) -> eccd_engine::error::Result<Option<Request>> {
        let line = row.text();
        if line.trim_ascii().is_empty() {
            return Ok(None);
        }
        let job = json::from_slice::<Job>(line).map_err(|error| {
            let mut error = Error::from(error);
            // A pretty-printed job, a list of jobs, or the whole body of POST /v1/batch.
            let is_list = line.trim_ascii().starts_with(b"[") || error.message.contains("`jobs`");
            if is_list || error.reason == Reason::InvalidJson {
                *error.message.to_mut() += "; each job must stand whole on a line of its own";
            }
            error
        })?;
        job.request
            .map(Some)
            .ok_or_else(|| Error::new(Reason::MissingField, "the line names no job"))
    }

    fn write(
        &self,
        _: &Row,
        outcomes: &mut [Option<Outcome>],
        line: &mut Vec<u8>,
    ) -> Result<Option<String>, JobError> {
        let Some(outcome) = outcomes[0].take() else {
            return Ok(None);
        };
        let problem = match &outcome {
            Err(error) if reason_of(error) == Some(Reason::InvalidToken) => {
                return Err(error.clone());
            }
            Err(error) => Some(error.message.clone()),
            Ok(Response::Verify(verdict)) if !verdict.valid => {
                Some("the signature is invalid".into())
            }
            Ok(_) => None,
        };
        let response = Some(outcome.unwrap_or_else(|error| Response::Error(error.into())));
        json::write(&JobResult { response }, line);
        line.push(b'\n');
        Ok(problem)
    }
}
