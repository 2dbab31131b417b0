//! Running one chunk of rows, within whatever limits the server has.

use std::ops::Range;
use std::time::Duration;

use eccd_proto::client::{Code, Error as JobError};

use super::{RowJob, refusal};
use crate::failure::job_error;
use crate::reader::Row;
use crate::runner::{Outcome, Runner};

/// Pauses of 50 ms, doubling, about 6 seconds in all: enough for a restart or a burst of load.
const RETRIES: u32 = 7;
const FIRST_PAUSE: Duration = Duration::from_millis(50);

/// One entry for each column of each row, in order. A cell that needed no job has `None`.
pub async fn run(
    runner: &Runner,
    job: &impl RowJob,
    rows: &[Row],
) -> Result<Vec<Option<Outcome>>, JobError> {
    let cells = rows.len() * job.columns();
    let mut outcomes = Vec::with_capacity(cells);
    let (mut most, mut retries) = (cells, 0);
    while outcomes.len() < cells {
        let part = outcomes.len()..cells.min(outcomes.len() + most);
        match run_once(runner, job, rows, part.clone()).await {
            Ok(done) => {
                outcomes.extend(done);
                retries = 0;
            }
            Err(error) if error.code == Code::OutOfRange => match part.len() {
                1 => outcomes.push(Some(Err(error))),
                length => most = length / 2,
            },
            Err(error) if error.is_retryable() && retries < RETRIES => {
                tokio::time::sleep(FIRST_PAUSE * (1 << retries)).await;
                retries += 1;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(outcomes)
}

async fn run_once(
    runner: &Runner,
    job: &impl RowJob,
    rows: &[Row],
    cells: Range<usize>,
) -> Result<Vec<Option<Outcome>>, JobError> {
    let mut requests = Vec::with_capacity(cells.len());
    // For each cell, whether it was sent, or why it failed here.
    let mut sent = Vec::with_capacity(cells.len());
    for cell in cells {
        let row = &rows[cell / job.columns()];
        let request = match &row.problem {
            Some(problem) => Err(refusal(problem.clone())),
            None => job.request(row, cell % job.columns()),
        };
        sent.push(request.map(|request| request.map(|request| requests.push(request))));
    }
    let mut outcomes = match requests.is_empty() {
        true => Vec::new().into_iter(),
        false => runner.run_all(requests).await?.into_iter(),
    };
    let outcomes = sent.into_iter().map(|sent| match sent {
        Ok(sent) => sent.map(|()| outcomes.next().expect("each request has an outcome")),
        Err(error) => Some(Err(job_error(error))),
    });
    Ok(outcomes.collect())
}
