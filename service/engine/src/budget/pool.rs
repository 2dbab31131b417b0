//! One resource that all callers share, and the rule that keeps any of them from taking it all.
//!
//! A request gets more only while its caller's *other* requests hold no more than would stay free.
//! So a caller alone settles at half of the pool, two at a third each, and a newcomer finds room.
//! Small and large requests are counted apart, so a caller's batches do not shut out its singles.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::account::Standing;

pub struct Pool {
    pub used: AtomicUsize,
    pub limit: usize,
    /// A request that holds more than this is large.
    pub small: usize,
    /// A caller's small requests may hold this many times what they leave free.
    pub small_factor: usize,
    /// What the small requests of a [`Standing::Vital`] account get even from a full pool.
    pub vital: usize,
    /// The most for [`Standing::Stranger`].
    pub strangers: usize,
}

/// What one account holds of one pool, in small requests and in large ones.
#[derive(Default)]
pub struct Holding([AtomicUsize; 2]);

/// One request's place in a pool.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub pool: &'a Pool,
    pub standing: Standing,
    pub holding: &'a Holding,
    pub held: &'a AtomicUsize,
}

#[derive(Clone, Copy)]
pub enum Need {
    /// Nothing is spent yet, and it would probably not get to its end in a nearly full pool.
    Announced,
    New,
    /// The memory is already in use, and giving it up would lose work.
    Incurred,
}

impl Need {
    /// In sixteenths: the part of the pool that large requests leave to small ones, and what a
    /// caller may hold for each part that stays free.
    const fn margins(self) -> (usize, usize) {
        match self {
            Self::Announced => (3, 14),
            Self::New => (2, 16),
            Self::Incurred => (1, 32),
        }
    }
}

pub enum Shortage {
    ForNow,
    Always,
}

impl Claim<'_> {
    fn counter(&self, amount: usize) -> &AtomicUsize {
        &self.holding.0[usize::from(amount > self.pool.small)]
    }

    fn fits(&self, more: usize, need: Need, used: usize) -> bool {
        let (pool, held) = (self.pool, self.held.load(Relaxed));
        let is_large = held + more > pool.small;
        let alike = self.counter(held + more).load(Relaxed);
        let others = match is_large == (held > pool.small) {
            true => alike.saturating_sub(held),
            false => alike,
        };
        match self.standing {
            _ if used == held => return true,
            Standing::Vital if !is_large && alike + more <= pool.vital => return true,
            Standing::Stranger => {
                let all: usize = self.holding.0.iter().map(|part| part.load(Relaxed)).sum();
                if all + more > pool.strangers {
                    return false;
                }
            }
            _ => {}
        }
        let (reserve, ratio) = need.margins();
        let (reserve, ratio) = match is_large {
            true => (pool.limit / 16 * reserve, ratio),
            false => (0, ratio * pool.small_factor),
        };
        let free = pool.limit.checked_sub(used + more);
        free.is_some_and(|free| free >= reserve && 16 * others <= ratio * (free + 1))
    }

    fn could_ever_fit(&self, more: usize) -> Result<(), Shortage> {
        let total = self.held.load(Relaxed) + more;
        (total <= self.pool.limit)
            .then_some(())
            .ok_or(Shortage::Always)
    }

    /// Says what [`Self::take`] would, and takes nothing.
    pub fn check(&self, more: usize, need: Need) -> Result<(), Shortage> {
        self.could_ever_fit(more)?;
        let fits = self.fits(more, need, self.pool.used.load(Relaxed));
        fits.then_some(()).ok_or(Shortage::ForNow)
    }

    pub fn take(&self, more: usize, need: Need) -> Result<(), Shortage> {
        if more == 0 {
            return Ok(());
        }
        self.could_ever_fit(more)?;
        let add = |used| self.fits(more, need, used).then_some(used + more);
        let taken = self.pool.used.fetch_update(Relaxed, Relaxed, add);
        taken.map_err(|_| Shortage::ForNow)?;
        let before = self.held.fetch_add(more, Relaxed);
        self.book(before, before + more);
        Ok(())
    }

    /// Holds exactly `amount`, whatever the pool has left.
    pub fn set(&self, amount: usize) {
        if self.held.load(Relaxed) != amount {
            let before = self.held.swap(amount, Relaxed);
            self.pool
                .used
                .fetch_add(amount.wrapping_sub(before), Relaxed);
            self.book(before, amount);
        }
    }

    fn book(&self, before: usize, after: usize) {
        let (from, to) = (self.counter(before), self.counter(after));
        if std::ptr::eq(from, to) {
            to.fetch_add(after.wrapping_sub(before), Relaxed);
        } else {
            to.fetch_add(after, Relaxed);
            from.fetch_sub(before, Relaxed);
        }
    }
}
