//! A row in, a row out: in order, on all cores and in constant memory.
//!
//! A thread cuts the input into chunks and starts a task for each. The tasks' handles go through
//! a bounded queue to the writer, which keeps the order and holds the reader back.

use std::sync::Arc;
use std::thread;

use indicatif::{HumanCount, ProgressDrawTarget};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::{CHUNK_LINES, Failures, RowJob, chunk};
use crate::failure::Result;
use crate::output::Sink;
use crate::reader::{Reader, Row};
use crate::runner::Runner;

const CHUNK_BYTES: usize = 256 << 10;
const MAX_CHUNKS_IN_FLIGHT: usize = 64;

/// The output of one chunk.
struct Written {
    text: Vec<u8>,
    /// The rows that left something in it.
    lines: u64,
    /// Each failed line's number, and why.
    failures: Vec<(u64, String)>,
}

type Started = JoinHandle<Result<Written>>;

pub struct Pipeline {
    pub runner: Runner,
    pub reader: Reader,
    pub sink: Sink,
    /// Written before the first row, once that is known not to stop the run.
    pub head: Vec<u8>,
}

impl Pipeline {
    pub async fn run(self, job: Arc<impl RowJob>) -> Result<()> {
        let Self {
            runner,
            reader,
            mut sink,
            mut head,
        } = self;
        let (bar, mut failures) = (reader.bar.clone(), Failures::new(&reader.name));
        if sink.is_terminal() {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        let depth = 2 * runner.info().workers as usize + 2;
        let (queue, mut chunks) = mpsc::channel(depth.min(MAX_CHUNKS_IN_FLIGHT));
        let (runner, runtime) = (Arc::new(runner), Handle::current());
        let start = move |chunk| runtime.spawn(process(runner.clone(), job.clone(), chunk));
        // Left behind on a failure, since it may be waiting for input that never comes.
        let reader = thread::spawn(move || read(reader, start, &queue));

        let mut lines = 0;
        let write_all = async {
            while let Some(started) = chunks.recv().await {
                let written = started.await.expect("a chunk's task does not panic")?;
                sink.write(std::mem::take(&mut head))?;
                sink.write(&written.text)?;
                for (line, problem) in written.failures {
                    failures.add(line, &problem, &bar);
                }
                lines += written.lines;
                bar.set_message(format!("{} lines, ", HumanCount(lines)));
            }
            reader.join().expect("the reader does not panic")?;
            sink.write(head)
        };
        let outcome = write_all.await;
        bar.finish_and_clear();
        match outcome {
            Err(failure) if lines > 0 && !sink.is_draft() => {
                Err(failure.about(format_args!("stopped after {lines} lines")))
            }
            outcome => {
                outcome.and_then(|()| sink.finish())?;
                failures.check(lines, "each keeps its place in the output")
            }
        }
    }
}

fn read(
    mut reader: Reader,
    start: impl Fn(Vec<Row>) -> Started,
    queue: &mpsc::Sender<Started>,
) -> Result<()> {
    loop {
        let mut chunk = Vec::with_capacity(CHUNK_LINES);
        let more = fill(&mut reader, &mut chunk);
        let writer_left = !chunk.is_empty() && queue.blocking_send(start(chunk)).is_err();
        if writer_left || !more? {
            return Ok(());
        }
    }
}

/// False at the end of the input.
fn fill(reader: &mut Reader, chunk: &mut Vec<Row>) -> Result<bool> {
    let mut bytes = 0;
    while let Some(row) = reader.next()? {
        bytes += row.raw.len();
        chunk.push(row);
        if chunk.len() == CHUNK_LINES || bytes >= CHUNK_BYTES || !reader.has_ready() {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn process(runner: Arc<Runner>, job: Arc<impl RowJob>, rows: Vec<Row>) -> Result<Written> {
    rows.iter().try_for_each(|row| job.notice(row))?;
    let explain = |error| runner.explain(error);
    let mut outcomes = chunk::run(&runner, &*job, &rows).await.map_err(explain)?;
    let mut written = Written {
        text: Vec::with_capacity(72 * outcomes.len()),
        lines: 0,
        failures: Vec::new(),
    };
    for (row, outcomes) in rows.iter().zip(outcomes.chunks_mut(job.columns())) {
        let before = written.text.len();
        let problem = job
            .write(row, outcomes, &mut written.text)
            .map_err(explain)?;
        written
            .failures
            .extend(problem.map(|problem| (row.line, problem)));
        written.lines += u64::from(written.text.len() > before);
    }
    Ok(written)
}
