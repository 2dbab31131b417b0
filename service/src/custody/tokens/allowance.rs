//! Holds a token to its rate, with no lock. It may save up one second's jobs.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

const SECOND: u64 = 1_000_000_000;

/// In nanoseconds, from an arbitrary start.
pub(super) fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// When it will be whole again.
#[derive(Default)]
pub(super) struct Allowance(AtomicU64);

/// The time that `jobs` take at `rate`.
fn cost(jobs: usize, rate: u32) -> u64 {
    (jobs as u64).saturating_mul(SECOND) / u64::from(rate)
}

fn after(whole_at: u64, cost: u64, now: u64) -> Option<u64> {
    Some(whole_at.max(now).saturating_add(cost)).filter(|later| *later <= now + SECOND)
}

impl Allowance {
    pub fn has(&self, jobs: usize, rate: u32, now: u64) -> bool {
        after(self.0.load(Relaxed), cost(jobs, rate), now).is_some()
    }

    pub fn take(&self, jobs: usize, rate: u32, now: u64) -> bool {
        let take = |whole_at| after(whole_at, cost(jobs, rate), now);
        self.0.try_update(Relaxed, Relaxed, take).is_ok()
    }

    pub fn give_back(&self, jobs: usize, rate: u32) {
        self.0.fetch_sub(cost(jobs, rate), Relaxed);
    }
}

#[test]
fn it_gives_the_rate_and_saves_one_second() {
    let (allowance, start) = (Allowance::default(), 5 * SECOND);
    let singles = |now| (0..1000).filter(|_| allowance.take(1, 100, now)).count();
    assert!(!allowance.take(101, 100, start));
    assert_eq!([singles(start), singles(start + SECOND / 4)], [100, 25]);
    allowance.give_back(3, 100);
    assert!(
        allowance.has(3, 100, start + SECOND / 4) && !allowance.has(4, 100, start + SECOND / 4)
    );
    assert_eq!(singles(start + 60 * SECOND), 100);
}
