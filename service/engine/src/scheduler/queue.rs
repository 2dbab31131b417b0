//! The policy: which queued jobs make up the next kernel call. It reads no clock and never waits.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use super::rota::{Member, Rota};
use super::turnstile::{Turn, Turnstile};
use super::work::{Kind, Work};
use crate::budget::Share;

/// How long one call should keep a thread from its other duties.
pub const SLICE: Duration = Duration::from_micros(200);

/// Past this many jobs, what a call costs by itself is too little to gain from sharing it.
const MAX_CALL_JOBS: usize = 256;

/// A group of lanes that would take longer than this is left to the threads for long work.
pub const LONG_CALL: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Single requests and tiny batches, which do not wait behind their own caller's batches.
    Prompt,
    Bulk,
}

/// The address of a caller's account, which each of its parcels keeps alive.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CallerId(usize);

impl CallerId {
    pub fn of(share: &Share) -> Self {
        Self(Arc::as_ptr(&share.account).addr())
    }
}

/// A caller's parcels of one line and one class wait together, oldest first.
type FlowId = (usize, Class);

/// Where a parcel's jobs come back, answered. Dropping it cancels those that have not started.
pub type Ticket = oneshot::Receiver<Vec<Work>>;

/// Jobs of one request for one kernel. They go back whole, on the channel that they came with.
pub struct Parcel {
    works: Vec<Work>,
    jobs: usize,
    units: usize,
    pub queued_at: Instant,
    reply: oneshot::Sender<Vec<Work>>,
    share: Arc<Share>,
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

/// What a drainer is to do next.
pub enum Next {
    Run(Call),
    /// Hand this to the threads for long work.
    PassOn(Parcel, Class),
}

/// The parcels of one kernel call.
pub struct Call {
    pub parcels: Vec<Parcel>,
    pub bill: Bill,
}

/// What a call held, and for whom.
pub struct Bill {
    line: usize,
    jobs: usize,
    units: usize,
    parts: Vec<(CallerId, Class, usize)>,
}

fn count(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

/// Takes off the fewest whole groups of lanes that reach `quota` units, or else all that is left.
/// Also gives their jobs and their units.
fn next_parcel(rest: &mut VecDeque<Work>, quota: usize, lanes: usize) -> (Vec<Work>, usize, usize) {
    let (mut jobs, mut units) = (0, 0);
    for at in 0..rest.len() {
        let (left, units_each) = (rest[at].jobs(), rest[at].units_each);
        let to_quota = quota.saturating_sub(units).div_ceil(units_each).max(1);
        let wanted = (jobs + to_quota).next_multiple_of(lanes) - jobs;
        (jobs, units) = (
            jobs + wanted.min(left),
            units + wanted.min(left) * units_each,
        );
        if wanted < left {
            let front = rest[at].take_front(wanted);
            return (rest.drain(..at).chain([front]).collect(), jobs, units);
        } else if wanted == left {
            return (rest.drain(..=at).collect(), jobs, units);
        }
    }
    (std::mem::take(rest).into(), jobs, units)
}

/// One kernel.
struct Line {
    kind: Kind,
    /// Queued, by all callers.
    jobs: usize,
    unit_cost: Option<Duration>,
    /// Of one group of lanes with a unit in each. Unlike `unit_cost`, any call tells of it.
    group_cost: Option<Duration>,
}

impl Line {
    /// Whether its jobs are of several units, and a group of them takes longer than `limit`.
    fn is_long(&self, parcel: &Parcel, limit: Option<Duration>) -> bool {
        let units = count(parcel.units.div_ceil(parcel.jobs));
        let costs = self.group_cost.zip(limit);
        units > 1 && costs.is_some_and(|(cost, limit)| cost * units > limit)
    }

    /// The units of one call: whole groups of lanes that fit in a slice, and at least one group.
    fn quota(&self, lanes: usize) -> usize {
        let Some(cost) = self.unit_cost else {
            return 2 * lanes;
        };
        let units = (SLICE.as_nanos() / cost.as_nanos().max(1)) as usize;
        units.clamp(lanes, MAX_CALL_JOBS) / lanes * lanes
    }

    /// Moves into `call` what fits of one flow, and says how many units that was.
    fn fill(
        &mut self,
        call: &mut Call,
        waiting: &mut VecDeque<Parcel>,
        lanes: usize,
        limit: Option<Duration>,
    ) -> usize {
        let (quota, bill) = (self.quota(lanes), &mut call.bill);
        let before = bill.units;
        while let Some(parcel) = waiting.pop_front() {
            let jobs = parcel.jobs;
            // A spare lane is free only for a job that ends about when the others do.
            let has_spare_lanes =
                bill.jobs + jobs <= lanes && parcel.units * bill.jobs <= 2 * bill.units * jobs;
            let fits = bill.jobs == 0 || bill.units + parcel.units <= quota || has_spare_lanes;
            if parcel.reply.is_closed() {
                self.jobs -= jobs;
            } else if fits && !self.is_long(&parcel, limit) {
                self.jobs -= jobs;
                bill.jobs += jobs;
                bill.units += parcel.units;
                call.parcels.push(parcel);
            } else {
                waiting.push_front(parcel);
                break;
            }
        }
        bill.units - before
    }
}

/// All that one caller has waiting.
#[derive(Default)]
struct Caller {
    flows: Rota<FlowId, VecDeque<Parcel>>,
    turnstile: Turnstile,
}

impl Caller {
    fn bulk_jobs(&self) -> usize {
        let flows = self.flows.members.iter();
        let bulk = flows.filter(|flow| flow.key.1 == Class::Bulk);
        let parcels = bulk.flat_map(|flow| &flow.value);
        parcels.map(|parcel| parcel.jobs).sum()
    }

    fn is_idle(&self) -> bool {
        self.flows.values().all(VecDeque::is_empty) && !self.turnstile.has_waiting()
    }
}

/// The kernels, and when their jobs may run.
struct Lines {
    all: Vec<Line>,
    lanes: usize,
    max_wait: Duration,
}

impl Lines {
    /// At once if the line fills the lanes, otherwise after `max_wait`.
    fn due(&self, flow: &Member<FlowId, VecDeque<Parcel>>) -> Option<Instant> {
        let oldest = flow.value.front()?.queued_at;
        Some(match self.all[flow.key.0].jobs >= self.lanes {
            true => oldest,
            false => oldest + self.max_wait,
        })
    }

    fn position(&mut self, kind: Kind) -> usize {
        let known = self.all.iter().position(|line| line.kind == kind);
        known.unwrap_or_else(|| {
            self.all.push(Line {
                kind,
                jobs: 0,
                unit_cost: None,
                group_cost: None,
            });
            self.all.len() - 1
        })
    }
}

pub struct Queue {
    lines: Lines,
    callers: Rota<CallerId, Caller>,
    /// A caller's next window may follow this many of its queued jobs.
    depth: usize,
    /// The longest that a call may take here; `None` on the threads for long work.
    limit: Option<Duration>,
}

impl Queue {
    pub fn new(lanes: usize, max_wait: Duration, depth: usize, limit: Option<Duration>) -> Self {
        Self {
            lines: Lines {
                all: Vec::new(),
                lanes,
                max_wait,
            },
            callers: Rota::default(),
            depth,
            limit,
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
        let (index, lanes) = (self.lines.position(kind), self.lines.lanes);
        let line = &mut self.lines.all[index];
        let quota = line.quota(lanes);
        line.jobs += works.iter().map(Work::jobs).sum::<usize>();
        let caller = self.callers.join(CallerId::of(share));
        let flow = caller.flows.join((index, class));
        let mut rest = VecDeque::from(works);
        while !rest.is_empty() {
            let (works, jobs, units) = next_parcel(&mut rest, quota, lanes);
            let (reply, ticket) = oneshot::channel();
            flow.push_back(Parcel {
                works,
                jobs,
                units,
                queued_at: now,
                reply,
                share: share.clone(),
            });
            tickets.push(ticket);
        }
    }

    /// Takes over what another queue has passed on.
    pub fn adopt(&mut self, parcel: Parcel, class: Class) {
        let index = self.lines.position(parcel.works[0].kind());
        self.lines.all[index].jobs += parcel.jobs;
        let caller = self.callers.join(CallerId::of(&parcel.share));
        caller.flows.join((index, class)).push_back(parcel);
    }

    /// Learns from a call that ran elsewhere that a kernel is cheaper than it seemed.
    pub fn lower_group_cost(&mut self, kind: Kind, sample: Duration) {
        let index = self.lines.position(kind);
        let cost = &mut self.lines.all[index].group_cost;
        *cost = cost.map(|cost| cost.min(sample));
    }

    /// Drops every cancelled parcel, which frees its share of the budget.
    pub fn purge(&mut self) {
        for caller in &mut self.callers.members {
            for flow in &mut caller.value.flows.members {
                let line = &mut self.lines.all[flow.key.0];
                flow.value.retain(|parcel| {
                    let is_cancelled = parcel.reply.is_closed();
                    line.jobs -= usize::from(is_cancelled) * parcel.jobs;
                    !is_cancelled
                });
            }
        }
        self.callers.forget(Caller::is_idle);
    }

    /// When the next call may run, or `None` if nothing waits.
    pub fn due(&self) -> Option<Instant> {
        let flows = self
            .callers
            .values()
            .flat_map(|caller| &caller.flows.members);
        flows.filter_map(|flow| self.lines.due(flow)).min()
    }

    /// Whether a batch of this caller may decode a window now.
    pub fn wants_window(&mut self, caller: CallerId) -> bool {
        self.callers.find(&caller).is_none_or(|caller| {
            !caller.value.turnstile.has_waiting() && caller.value.bulk_jobs() <= self.depth
        })
    }

    pub fn join_turnstile(&mut self, caller: CallerId, jobs: usize) -> Turn {
        self.callers.join(caller).turnstile.join(jobs)
    }

    /// Says whether batches were waiting. Jobs that are not due must not keep their company out.
    pub fn admit_windows(&mut self, is_due: bool) -> bool {
        let mut had_waiting = false;
        for Member { value: caller, .. } in &mut self.callers.members {
            if caller.turnstile.has_waiting() {
                had_waiting = true;
                let queued = if is_due { caller.bulk_jobs() } else { 0 };
                caller.turnstile.admit(queued, self.depth);
            }
        }
        had_waiting
    }

    /// The next call: the caller that has had the least time, and among its flows the one that has
    /// had the least, chooses the kernel. What else fits rides along. Cancelled parcels are dropped.
    pub fn take(&mut self, now: Instant) -> Option<Next> {
        loop {
            let is_due = |flow: &_| self.lines.due(flow).is_some_and(|due| due <= now);
            let has_due =
                |caller: &Member<_, Caller>| caller.value.flows.members.iter().any(is_due);
            let first = self.callers.choose(has_due)?;
            let flows = &mut self.callers.members[first].value.flows;
            let flow = flows.choose(is_due)?;
            let Member {
                key,
                value: waiting,
                ..
            } = &mut flows.members[flow];
            let (flow, line) = (*key, &mut self.lines.all[key.0]);
            if let Some(parcel) = waiting.pop_front_if(|parcel| line.is_long(parcel, self.limit)) {
                line.jobs -= parcel.jobs;
                return Some(Next::PassOn(parcel, flow.1));
            }
            if let Some(call) = self.assemble(first, flow) {
                return Some(Next::Run(call));
            }
        }
    }

    /// `None` if the chosen flow had only cancelled parcels before a long one, if any.
    fn assemble(&mut self, first: usize, (index, class): FlowId) -> Option<Call> {
        let mut call = Call {
            parcels: Vec::new(),
            bill: Bill {
                line: index,
                jobs: 0,
                units: 0,
                parts: Vec::new(),
            },
        };
        let (line, lanes) = (&mut self.lines.all[index], self.lines.lanes);
        let count = self.callers.members.len();
        let riders = [Class::Prompt, Class::Bulk]
            .into_iter()
            .flat_map(|class| (first..first + count).map(move |at| (at % count, class)));
        for (at, class) in std::iter::once((first, class)).chain(riders) {
            let caller = &mut self.callers.members[at];
            if let Some(flow) = caller.value.flows.find(&(index, class))
                && let units @ 1.. = line.fill(&mut call, &mut flow.value, lanes, self.limit)
            {
                call.bill.parts.push((caller.key, class, units));
            }
            if call.parcels.is_empty() {
                return None;
            }
            if line.jobs == 0 {
                break;
            }
        }
        Some(call)
    }

    /// Charges a call's time to those whose jobs it ran, and learns what its kernel costs. The
    /// estimate falls at once and rises slowly, because a thread that lost its core looks slow.
    /// Gives the kernel, and what this call says of a group's cost.
    pub fn settle(&mut self, bill: Bill, elapsed: Duration) -> (Kind, Duration) {
        let sample = elapsed / count(bill.units);
        for (caller, class, units) in bill.parts {
            let time = sample * count(units);
            if let Some(caller) = self.callers.charge(&caller, time) {
                caller.flows.charge(&(bill.line, class), time);
                caller.flows.forget(VecDeque::is_empty);
            }
        }
        self.callers.forget(Caller::is_idle);
        let (line, lanes) = (&mut self.lines.all[bill.line], self.lines.lanes);
        if bill.jobs >= lanes {
            let ceiling = |cost| cost + cost / 8 + Duration::from_nanos(1);
            line.unit_cost = Some(sample.min(line.unit_cost.map_or(sample, ceiling)));
        }
        // This rises fast, since each call that it misjudges holds a thread for long.
        let group = sample * count(bill.jobs.min(lanes));
        line.group_cost =
            Some(group.min(line.group_cost.map_or(group, |cost| 4 * cost + SLICE / 100)));
        (line.kind, group)
    }
}
