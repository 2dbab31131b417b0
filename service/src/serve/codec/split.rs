//! Cuts a batch into runs of like jobs.

use std::collections::VecDeque;
use std::ops::Range;

use bytes::Bytes;
use eccd_engine::budget::Share;
use eccd_engine::error::Result;
use eccd_engine::rows::{Column, Jobs};
use eccd_engine::scheduler::WINDOW_JOBS;
use eccd_engine::{Access, Service};
use eccd_proto::json::BatchSplitter;

use super::stencil::Stencil;
use super::wire::Fields;
use super::{STEP_BYTES, read};
use crate::serve::route::Protocol;

/// `BatchRequest.jobs`.
const JOBS_FIELD: u32 = 1;

/// What passing over any field costs, in bytes read.
const FIELD_WEIGHT: usize = 32;

/// After stencils that no second job fitted, up to this many jobs go by before the next is made.
const MAX_PAUSE: usize = 31;

/// Jobs that are one encoded job, but for their columns.
pub struct EncodedRun {
    pub job: Bytes,
    columns: Vec<Column>,
    pub rows: usize,
}

impl EncodedRun {
    pub fn decode(self, protocol: Protocol, max_elements: usize) -> Jobs {
        Jobs::like(
            read::job(protocol, self.job, max_elements),
            self.columns,
            self.rows,
        )
    }
}

/// The jobs of one or more batches, before they are decoded.
#[derive(Default)]
pub struct EncodedJobs {
    pub(super) runs: VecDeque<EncodedRun>,
    pub jobs: usize,
    /// Of the bodies.
    pub(super) bytes: usize,
}

struct Cutter<'a> {
    protocol: Protocol,
    body: &'a Bytes,
    runs: VecDeque<EncodedRun>,
    /// The last job that fitted no stencil. It is not among `runs` yet.
    leader: Option<Range<usize>>,
    /// The leader's, made only when a second job comes.
    stencil: Option<Stencil<'a>>,
    /// Jobs to go by without a stencil, and how many that will be after the next that is of no use.
    pause: (usize, usize),
}

impl Cutter<'_> {
    /// Takes the job at the start of `place` if it is like the leader, and gives its end.
    #[inline]
    fn follow(&mut self, place: Range<usize>) -> Option<usize> {
        if self.stencil.is_none() && self.pause.0 == 0 {
            self.stencil = Stencil::of(self.protocol, self.body, self.leader.clone()?);
            self.pause = (self.pause.1 + 1, MAX_PAUSE.min(2 * self.pause.1 + 1));
        }
        let stencil = self.stencil.as_mut()?;
        let end = stencil.add(place)?;
        self.pause = (0, 0);
        if stencil.rows == WINDOW_JOBS {
            self.end_run();
        }
        Some(end)
    }

    fn end_run(&mut self) {
        let Some(job) = self.leader.clone() else {
            return;
        };
        let rows = self.stencil.as_ref().map_or(1, |stencil| stencil.rows);
        let columns = self.stencil.as_mut().map(Stencil::take_columns);
        self.runs.extend((rows > 0).then(|| EncodedRun {
            job: self.body.slice(job),
            columns: columns.unwrap_or_default(),
            rows,
        }));
    }

    fn lead(&mut self, job: Range<usize>) {
        self.end_run();
        (self.leader, self.stencil) = (Some(job), None);
        self.pause.0 = self.pause.0.saturating_sub(1);
    }
}

enum Reader<'a> {
    Json(BatchSplitter<'a>),
    Protobuf(Fields<'a>),
}

impl Reader<'_> {
    /// Gives `cutter` the next job, and gives its length; `None` inside for an unknown field.
    #[inline]
    fn step(&mut self, cutter: &mut Cutter<'_>) -> Result<Option<Option<usize>>> {
        let (job, has_followed) = match self {
            Self::Json(splitter) => {
                let (end, mut has_followed) = (cutter.body.len(), false);
                let follow = |start| cutter.follow(start..end).inspect(|_| has_followed = true);
                let Some(job) = splitter.next_job(follow)? else {
                    return Ok(None);
                };
                (job, has_followed)
            }
            Self::Protobuf(fields) => match fields.next().transpose()? {
                None => return Ok(None),
                Some(field) if field.number != JOBS_FIELD => return Ok(Some(None)),
                Some(field) => {
                    let job = field.delimited("jobs")?;
                    (job.clone(), cutter.follow(job).is_some())
                }
            },
        };
        let length = job.len();
        if !has_followed {
            cutter.lead(job);
        }
        Ok(Some(Some(length)))
    }
}

/// Appends all jobs of a batch to `jobs`, or none. Adds them to `share`, and says how many it has.
pub async fn split_batch(
    service: &Service,
    caller: &dyn Access,
    protocol: Protocol,
    body: &Bytes,
    share: &Share,
    jobs: &mut EncodedJobs,
) -> Result<usize> {
    let mut reader = match protocol {
        Protocol::Http => Reader::Json(BatchSplitter::new(body)),
        Protocol::Grpc => Reader::Protobuf(Fields::new(body)),
    };
    let mut cutter = Cutter {
        protocol,
        body,
        runs: VecDeque::new(),
        leader: None,
        stencil: None,
        pause: (0, 0),
    };
    let (mut count, mut paid, mut since_pause) = (0, 0, 0);
    while let Some(job) = reader.step(&mut cutter)? {
        count += usize::from(job.is_some());
        service.check_batch_length(count)?;
        since_pause += FIELD_WEIGHT + job.unwrap_or(0);
        if since_pause > STEP_BYTES {
            share.add_jobs(count - paid)?;
            (paid, since_pause) = (count, 0);
            tokio::task::yield_now().await;
        }
    }
    share.add_jobs(count - paid)?;
    caller.spend(count)?;
    cutter.end_run();
    jobs.runs.append(&mut cutter.runs);
    jobs.jobs += count;
    jobs.bytes += body.len();
    Ok(count)
}
