//! The log on standard error. Records wait in a bounded queue for a thread of their own, so a pipe
//! that nobody reads, a closed one or a full disk holds up nothing: they are dropped and counted.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use eccd_flags::LogFormat;
use tokio::sync::Notify;
use tracing::Metadata;
use tracing_subscriber::fmt::MakeWriter;

const QUEUE_BYTES: usize = 4 << 20;

/// The name of events that any request can cause. They leave half of the queue to the others.
pub(crate) const ROUTINE: &str = "routine";

/// A write that takes longer than this is stuck, and nobody waits for it.
const PATIENCE: Duration = Duration::from_millis(200);

struct Queue {
    text: Vec<u8>,
    /// Records so far.
    accepted: u64,
    finished: u64,
    writing_since: Option<Instant>,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue {
    text: Vec::new(),
    accepted: 0,
    finished: 0,
    writing_since: None,
});
static ARRIVED: Condvar = Condvar::new();
static FINISHED: Notify = Notify::const_new();

/// Records that were lost, because the queue was full or the write failed.
pub(crate) static DROPPED: AtomicU64 = AtomicU64::new(0);

fn queue() -> MutexGuard<'static, Queue> {
    QUEUE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes a whole record in each write, while the queue has at most this many bytes.
struct Enqueue(usize);

impl Write for Enqueue {
    fn write(&mut self, record: &[u8]) -> io::Result<usize> {
        let mut queue = queue();
        if queue.text.len() + record.len() > self.0 {
            DROPPED.fetch_add(1, Relaxed);
        } else {
            if queue.text.is_empty() {
                ARRIVED.notify_one();
            }
            queue.text.extend_from_slice(record);
            queue.accepted += 1;
        }
        Ok(record.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl MakeWriter<'_> for Enqueue {
    type Writer = Self;

    fn make_writer(&self) -> Self {
        Self(self.0)
    }

    fn make_writer_for(&self, event: &Metadata<'_>) -> Self {
        Self(if event.name() == ROUTINE {
            self.0 / 2
        } else {
            self.0
        })
    }
}

fn write_records() {
    let mut reported = 0;
    loop {
        let waited = ARRIVED.wait_while(queue(), |queue| queue.text.is_empty());
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
        let (text, records) = (
            std::mem::take(&mut queue.text),
            queue.accepted - queue.finished,
        );
        queue.writing_since = Some(Instant::now());
        drop(queue);
        if io::stderr().write_all(&text).is_err() {
            DROPPED.fetch_add(records, Relaxed);
        } else if let records @ 1.. = DROPPED.load(Relaxed) - reported {
            reported += records;
            tracing::error!(
                records,
                "the log could not be written, and has lost records"
            );
        }
        let mut queue = self::queue();
        (queue.finished, queue.writing_since) = (queue.finished + records, None);
        FINISHED.notify_waiters();
    }
}

/// Makes this the log of the whole process.
pub(crate) fn start(format: LogFormat) -> io::Result<()> {
    std::thread::Builder::new()
        .name("eccd-log".into())
        .spawn(write_records)?;
    // Its own reports, like those of a panic, would go to standard error directly.
    let log = tracing_subscriber::fmt()
        .with_writer(Enqueue(QUEUE_BYTES))
        .log_internal_errors(false);
    match (format, io::stderr().is_terminal()) {
        (LogFormat::Text, _) | (LogFormat::Auto, true) => log.init(),
        (LogFormat::Json, _) | (LogFormat::Auto, false) => {
            let log = log.json().flatten_event(true).with_span_list(false);
            log.init();
        }
    }
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match std::thread::current().name() {
        // The process ends with this thread, before the queue could be written.
        Some("main") => print(panic),
        _ => tracing::error!(%panic, "a fault in the server"),
    }));
    Ok(())
}

/// Waits until the records so far have been written, or the log is seen to be stuck.
pub(crate) async fn written() {
    let wanted = queue().accepted;
    loop {
        let finished = FINISHED.notified();
        let (done, writing_since) = {
            let queue = queue();
            (queue.finished, queue.writing_since)
        };
        if done >= wanted || writing_since.is_some_and(|since| since.elapsed() > PATIENCE) {
            return;
        }
        let _ = tokio::time::timeout(PATIENCE / 4, finished).await;
    }
}
