//! A bound on the memory of keys' faster forms, and the rule for which keys get one.
//!
//! A form lives in a [`Slot`], which belongs to one version of a stored key or to one request.
//! Nothing is looked up by a key's bytes: a hit would tell one caller what another had sent.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

/// Uses are counted over this long.
const PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Cost {
    pub bytes: usize,
    /// The uses that repay the building.
    pub pays_after: usize,
}

/// A part of the bound, given back on drop.
struct Room {
    bytes: usize,
    used: Arc<AtomicUsize>,
}

impl Drop for Room {
    fn drop(&mut self) {
        self.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// A form, which counts against the bound until its last user lets go.
pub struct Kept<T> {
    pub form: T,
    _room: Room,
}

enum State<T> {
    Empty,
    /// It is being built, or the key has no such form.
    Tried,
    Full(Arc<Kept<T>>),
}

struct Entry<T> {
    state: State<T>,
    /// The uses in `period`.
    uses: u32,
    period: u32,
    /// The last period whose uses would have repaid the building.
    paid_in: u32,
}

pub struct Slot<T>(Mutex<Entry<T>>);

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self(Mutex::new(Entry {
            state: State::Empty,
            uses: 0,
            period: 0,
            paid_in: 0,
        }))
    }
}

impl<T> std::fmt::Debug for Slot<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Slot")
    }
}

/// No change to what these guard is ever left half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Holders<T> {
    slots: Vec<Weak<Slot<T>>>,
    swept_in: u32,
}

pub struct Cache<T> {
    limit: usize,
    used: Arc<AtomicUsize>,
    started: Instant,
    holders: Mutex<Holders<T>>,
}

impl<T> Cache<T> {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            used: Arc::default(),
            started: Instant::now(),
            holders: Mutex::new(Holders {
                slots: Vec::new(),
                swept_in: 0,
            }),
        }
    }

    pub fn used_bytes(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// For the jobs of one kernel call.
    pub fn visit(&self) -> Visit<'_, T> {
        Visit {
            cache: self,
            period: (self.started.elapsed().as_secs() / PERIOD.as_secs()) as u32,
            has_built: false,
        }
    }

    fn free_room(&self, bytes: usize) -> Option<Room> {
        let grown = |used: usize| Some(used + bytes).filter(|sum| *sum <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, grown).ok()?;
        let used = self.used.clone();
        Some(Room { bytes, used })
    }

    /// Only a form that has not paid for a whole period gives way, so however many keys compete,
    /// no place is built anew more than once a period.
    fn room(&self, bytes: usize, period: u32) -> Option<Room> {
        self.free_room(bytes).or_else(|| {
            let mut holders = lock(&self.holders);
            if holders.swept_in >= period {
                return None;
            }
            holders.swept_in = period;
            holders.slots.retain(|slot| {
                let Some(slot) = slot.upgrade() else {
                    return false;
                };
                let mut entry = lock(&slot.0);
                let stays = entry.paid_in + 1 >= period;
                if !stays {
                    entry.state = State::Empty;
                }
                stays
            });
            self.free_room(bytes)
        })
    }

    fn remember(&self, slot: &Arc<Slot<T>>) {
        let slots = &mut lock(&self.holders).slots;
        if slots.len() == slots.capacity() {
            slots.retain(|slot| slot.strong_count() > 0);
            slots.reserve(slots.len());
        }
        slots.push(Arc::downgrade(slot));
    }
}

pub struct Visit<'a, T> {
    cache: &'a Cache<T>,
    period: u32,
    /// A call builds one form at most, so that it holds up other calls only briefly.
    has_built: bool,
}

impl<T> Visit<'_, T> {
    /// Counts `uses` of a key, and gives its form if it has one or has now earned one.
    pub fn get(
        &mut self,
        slot: &Arc<Slot<T>>,
        uses: usize,
        cost: Cost,
        build: impl FnOnce() -> Option<T>,
    ) -> Option<Arc<Kept<T>>> {
        let mut entry = lock(&slot.0);
        if entry.period < self.period {
            (entry.period, entry.uses) = (self.period, 0);
        }
        entry.uses = entry
            .uses
            .saturating_add(uses.try_into().unwrap_or(u32::MAX));
        let pays = entry.uses as usize >= cost.pays_after;
        if pays {
            entry.paid_in = entry.period;
        }
        match &entry.state {
            State::Full(kept) => return Some(kept.clone()),
            State::Empty if pays && !self.has_built => entry.state = State::Tried,
            _ => return None,
        }
        // Meanwhile other calls go without, and none waits.
        drop(entry);
        let Some(_room) = self.cache.room(cost.bytes, self.period) else {
            lock(&slot.0).state = State::Empty;
            return None;
        };
        self.has_built = true;
        let kept = Arc::new(Kept {
            form: build()?,
            _room,
        });
        lock(&slot.0).state = State::Full(kept.clone());
        self.cache.remember(slot);
        Some(kept)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    const COST: Cost = Cost {
        bytes: 100,
        pays_after: 10,
    };

    struct Bench {
        cache: Cache<usize>,
        slots: Vec<Arc<Slot<usize>>>,
        builds: Cell<usize>,
    }

    impl Bench {
        fn new(places: usize, keys: usize) -> Self {
            Self {
                cache: Cache::new(places * COST.bytes),
                slots: (0..keys).map(|_| Arc::default()).collect(),
                builds: Cell::new(0),
            }
        }

        /// Whether the key has its form, in a call of its own.
        fn hits(&self, period: u32, key: usize, uses: usize) -> bool {
            let build = || {
                self.builds.set(self.builds.get() + 1);
                Some(key)
            };
            let mut visit = Visit {
                period,
                ..self.cache.visit()
            };
            let kept = visit.get(&self.slots[key], uses, COST, build);
            assert!(self.cache.used_bytes() <= self.cache.limit);
            kept.inspect(|kept| assert_eq!(kept.form, key)).is_some()
        }
    }

    #[test]
    fn a_form_is_built_once_one_periods_uses_pay_for_it() {
        let bench = Bench::new(1, 1);
        assert!(!(0..50).any(|period| bench.hits(period, 0, 9)));
        assert!(bench.hits(49, 0, 1) && bench.hits(99, 0, 1));
        assert_eq!(bench.builds.get(), 1);
    }

    #[test]
    fn only_a_form_that_has_stopped_paying_gives_way() {
        let bench = Bench::new(2, 3);
        assert!(bench.hits(0, 0, 10) && bench.hits(0, 1, 10) && !bench.hits(0, 2, 99));
        assert!(bench.hits(1, 0, 10) && bench.hits(1, 1, 9) && !bench.hits(1, 2, 99));
        assert!(bench.hits(2, 2, 10) && bench.hits(2, 0, 1) && !bench.hits(2, 1, 1));
    }

    #[test]
    fn a_hundred_thousand_busy_keys_neither_pass_the_bound_nor_churn() {
        let bench = Bench::new(50, 100_000);
        for period in 0..3 {
            let hits = (0..100_000).filter(|key| bench.hits(period, *key, 10));
            assert_eq!(hits.count(), 50);
        }
        assert_eq!(bench.builds.get(), 50);
        assert!(size_of::<Slot<usize>>() <= 48);
    }

    #[test]
    fn a_slot_that_goes_leaves_nothing_behind() {
        let mut bench = Bench::new(1, 1);
        for _ in 0..1000 {
            assert!(bench.hits(0, 0, 10));
            bench.slots[0] = Arc::default();
            assert_eq!(bench.cache.used_bytes(), 0);
        }
        assert!(lock(&bench.cache.holders).slots.len() < 10);
    }

    #[test]
    fn a_call_builds_one_form_and_a_key_without_one_is_tried_once() {
        let Bench { cache, slots, .. } = Bench::new(2, 2);
        let mut visit = cache.visit();
        assert!(visit.get(&slots[0], 10, COST, || None).is_none());
        assert!(visit.get(&slots[1], 10, COST, || Some(1)).is_none());
        assert_eq!(cache.used_bytes(), 0);
        let mut visit = cache.visit();
        assert!(visit.get(&slots[0], 10, COST, || Some(0)).is_none());
        assert!(visit.get(&slots[1], 10, COST, || Some(1)).is_some());
    }
}
