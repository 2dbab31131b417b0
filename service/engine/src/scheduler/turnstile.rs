//! Lets one caller's batches decode their next window in turn, just before the kernels need it.
//!
//! If every batch decoded ahead, its jobs would leave the cache before they ran. A turn reserves
//! nothing, so a caller who never uses one holds up nobody.

use std::collections::VecDeque;

use tokio::sync::oneshot;

/// Ends when the window may be decoded. Dropping it gives up the place.
pub type Turn = oneshot::Receiver<()>;

#[derive(Default)]
pub struct Turnstile {
    /// Each with the jobs of its window.
    waiting: VecDeque<(usize, oneshot::Sender<()>)>,
}

impl Turnstile {
    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn join(&mut self, jobs: usize) -> Turn {
        let (sender, turn) = oneshot::channel();
        self.waiting.push_back((jobs, sender));
        turn
    }

    /// Calls the longest waiting, until their windows would take `queued` past `depth`.
    pub fn admit(&mut self, mut queued: usize, depth: usize) {
        while queued <= depth
            && let Some((jobs, sender)) = self.waiting.pop_front()
        {
            if sender.send(()).is_ok() {
                queued += jobs;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_enter_in_order_as_the_queue_empties() {
        let mut turnstile = Turnstile::default();
        drop(turnstile.join(1000));
        let mut turns = [60; 4].map(|jobs| turnstile.join(jobs));
        assert!(turnstile.has_waiting());
        for (queued, called) in [(101, [0, 0, 0, 0]), (100, [1, 0, 0, 0]), (0, [0, 1, 1, 0])] {
            turnstile.admit(queued, 100);
            let answers = turns
                .each_mut()
                .map(|turn| u8::from(turn.try_recv().is_ok()));
            assert_eq!(answers, called);
        }
    }
}
