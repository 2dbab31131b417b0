//! Keeps one caller from filling the log with refusals, or from hiding another's among them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

const BURST: u32 = 100;

/// After a burst, a caller gets one record in this time.
const INTERVAL: Duration = Duration::from_millis(100);

struct Allowance {
    /// When the whole burst will be available again.
    restored: Instant,
    omitted: u64,
}

#[derive(Default)]
pub struct Limit(HashMap<String, Allowance>);

impl Limit {
    /// `None` if the record is to be left out; otherwise how many of the caller's were, since its last.
    pub fn admit(&mut self, caller: String, now: Instant) -> Option<u64> {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|_, allowance| allowance.restored > now);
            self.0.reserve(self.0.len() + 64);
        }
        let allowance = self.0.entry(caller).or_insert(Allowance {
            restored: now,
            omitted: 0,
        });
        let restored = allowance.restored.max(now) + INTERVAL;
        if restored > now + INTERVAL * BURST {
            allowance.omitted += 1;
            return None;
        }
        allowance.restored = restored;
        Some(std::mem::take(&mut allowance.omitted))
    }
}

#[test]
fn a_flood_is_thinned_and_counted_and_hides_nobody() {
    let (mut limit, now) = (Limit::default(), Instant::now());
    let written = (0..1000).filter_map(|_| limit.admit("flood".into(), now));
    assert_eq!(written.count(), 100);
    assert_eq!(limit.admit("other".into(), now), Some(0));
    assert_eq!(limit.admit("flood".into(), now + INTERVAL), Some(900));
    assert_eq!(limit.admit("flood".into(), now + INTERVAL), None);
}
