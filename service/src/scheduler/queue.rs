//! The policy: which queued jobs make up the next kernel call. It reads no clock and never waits.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::task::{Kind, OPERATION_WEIGHT, Work};
use crate::budget::Share;

/// How long one call should keep a thread from its other duties.
pub const SLICE: Duration = Duration::from_micros(200);

/// Past this many jobs, sharing an inversion gains nothing more.
const MAX_CALL_JOBS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Single requests and tiny batches, which go first in every turn.
    Prompt,
    Bulk,
}

/// Where a parcel's jobs come back, answered. Dropping it cancels those that have not started.
pub type Ticket = oneshot::Receiver<Vec<Work>>;

/// Jobs of one caller for one kernel. They go back whole, on the channel that they came with.
pub struct Parcel {
    works: Vec<Work>,
    /// One for each job, and more for a heavy one.
    units: usize,
    pub queued_at: Instant,
    reply: oneshot::Sender<Vec<Work>>,
    _share: Arc<Share>,
}

impl Parcel {
    pub fn works(&mut self) -> &mut [Work] {
        &mut self.works
    }

    pub fn send_back(self) {
        // The caller may have left while the call ran.
        let _ = self.reply.send(self.works);
    }
}

/// The parcels of one kernel call.
pub struct Call {
    pub parcels: Vec<Parcel>,
    pub size: CallSize,
}

#[derive(Clone, Copy)]
pub struct CallSize {
    line: usize,
    jobs: usize,
    units: usize,
}

/// The parcels that wait for one kernel.
struct Line {
    kind: Kind,
    /// Indexed by [`Class`].
    parcels: [VecDeque<Parcel>; 2],
    jobs: usize,
    unit_cost: Option<Duration>,
}

impl Line {
    /// The units of one call: whole groups of lanes that fit in a slice, and at least one group.
    fn quota(&self, lanes: usize) -> usize {
        let Some(cost) = self.unit_cost else {
            return 2 * lanes;
        };
        let units = (SLICE.as_nanos() / cost.as_nanos().max(1)) as usize;
        units.clamp(lanes, MAX_CALL_JOBS) / lanes * lanes
    }

    fn oldest(&self, class: Class) -> Option<Instant> {
        self.parcels[class as usize]
            .front()
            .map(|parcel| parcel.queued_at)
    }

    /// When the line may run: at once if it fills the lanes, otherwise after `max_wait`.
    fn due(&self, lanes: usize, max_wait: Duration) -> Option<Instant> {
        let oldest = [Class::Prompt, Class::Bulk]
            .into_iter()
            .filter_map(|class| self.oldest(class))
            .min()?;
        Some(if self.jobs >= lanes {
            oldest
        } else {
            oldest + max_wait
        })
    }

    fn fill(&mut self, call: &mut Call, class: Class, lanes: usize) {
        let quota = self.quota(lanes);
        let (waiting, size) = (&mut self.parcels[class as usize], &mut call.size);
        while let Some(parcel) = waiting.pop_front() {
            let jobs = parcel.works.len();
            let fits =
                size.jobs == 0 || size.units + parcel.units <= quota || size.jobs + jobs <= lanes;
            if parcel.reply.is_closed() {
                self.jobs -= jobs;
            } else if fits {
                self.jobs -= jobs;
                size.jobs += jobs;
                size.units += parcel.units;
                call.parcels.push(parcel);
            } else {
                return waiting.push_front(parcel);
            }
        }
    }
}

pub struct Queue {
    lines: Vec<Line>,
    lanes: usize,
    max_wait: Duration,
}

impl Queue {
    pub fn new(lanes: usize, max_wait: Duration) -> Self {
        Self {
            lines: Vec::new(),
            lanes,
            max_wait,
        }
    }

    /// Queues `works`, which are all of one kind, as parcels of at most one call each.
    pub fn push(
        &mut self,
        works: Vec<Work>,
        class: Class,
        share: &Arc<Share>,
        now: Instant,
        tickets: &mut Vec<Ticket>,
    ) {
        let Some(kind) = works.first().map(Work::kind) else {
            return;
        };
        let index = self
            .lines
            .iter()
            .position(|line| line.kind == kind)
            .unwrap_or_else(|| {
                self.lines.push(Line {
                    kind,
                    parcels: Default::default(),
                    jobs: 0,
                    unit_cost: None,
                });
                self.lines.len() - 1
            });
        let line = &mut self.lines[index];
        let quota = line.quota(self.lanes);
        line.jobs += works.len();
        let mut rest = works.into_iter();
        while rest.len() > 0 {
            let (mut works, mut units) = (Vec::with_capacity(rest.len().min(quota)), 0);
            for work in rest.by_ref() {
                units += 1 + work.weight / OPERATION_WEIGHT;
                works.push(work);
                if units >= quota && works.len().is_multiple_of(self.lanes) {
                    break;
                }
            }
            let (reply, ticket) = oneshot::channel();
            let parcel = Parcel {
                works,
                units,
                queued_at: now,
                reply,
                _share: share.clone(),
            };
            line.parcels[class as usize].push_back(parcel);
            tickets.push(ticket);
        }
    }

    /// Drops every cancelled parcel, which frees its share of the budget.
    pub fn purge(&mut self) {
        for line in &mut self.lines {
            for waiting in &mut line.parcels {
                waiting.retain(|parcel| !parcel.reply.is_closed());
            }
            line.jobs = line
                .parcels
                .iter()
                .flatten()
                .map(|parcel| parcel.works.len())
                .sum();
        }
    }

    /// When the next call may run, or `None` if nothing waits.
    pub fn due(&self) -> Option<Instant> {
        self.lines
            .iter()
            .filter_map(|line| line.due(self.lanes, self.max_wait))
            .min()
    }

    pub fn jobs(&self, class: Class) -> usize {
        let parcels = self
            .lines
            .iter()
            .flat_map(|line| &line.parcels[class as usize]);
        parcels.map(|parcel| parcel.works.len()).sum()
    }

    pub fn has(&self, class: Class) -> bool {
        self.lines.iter().any(|line| line.oldest(class).is_some())
    }

    /// The call that holds the oldest due parcel of `class`, filled up with what else fits.
    /// Cancelled parcels are dropped on the way.
    pub fn take(&mut self, class: Class, now: Instant) -> Option<Call> {
        loop {
            let is_due = |line: &Line| {
                line.due(self.lanes, self.max_wait)
                    .is_some_and(|due| due <= now)
            };
            let due = self
                .lines
                .iter()
                .enumerate()
                .filter(|(_, line)| is_due(line));
            let (_, line) = due
                .filter_map(|(index, line)| Some((line.oldest(class)?, index)))
                .min()?;
            let mut call = Call {
                parcels: Vec::new(),
                size: CallSize {
                    line,
                    jobs: 0,
                    units: 0,
                },
            };
            let other = if class == Class::Prompt {
                Class::Bulk
            } else {
                Class::Prompt
            };
            self.lines[line].fill(&mut call, class, self.lanes);
            if call.size.jobs > 0 {
                self.lines[line].fill(&mut call, other, self.lanes);
                return Some(call);
            }
        }
    }

    /// Learns what a kernel costs. The estimate falls at once and rises slowly, because a thread
    /// that lost its core makes a call look slow.
    pub fn observe(&mut self, size: CallSize, elapsed: Duration) {
        if size.jobs < self.lanes {
            return;
        }
        let sample = elapsed / u32::try_from(size.units).unwrap_or(u32::MAX);
        let cost = &mut self.lines[size.line].unit_cost;
        let ceiling = cost.map_or(sample, |cost| cost + cost / 8 + Duration::from_nanos(1));
        *cost = Some(sample.min(ceiling));
    }
}
