//! Shares with the other replicas, through the store, when each version was last used.

use std::sync::{Arc, Weak};
use std::time::Duration;

use eccd_engine::supervise::{blocking, supervise};

use super::Custody;
use super::snapshot::Snapshot;
use crate::clock::now_seconds;
use crate::custody::store::{StoreError, Use};

const INTERVAL: Duration = Duration::from_secs(5);

/// The seconds between two writes for one version that is in steady use.
const SPACING: i64 = 60;

/// Keeps the write lock short.
const USES_IN_A_ROUND: usize = 256;

/// With [`USES_IN_A_ROUND`], bounds what one query gives.
const ROUNDS_IN_A_READ: i64 = 16;

impl Snapshot {
    /// Those for which the store has an earlier time, from before `saved_before`.
    fn unsaved_uses(&self, saved_before: i64) -> Vec<Use> {
        let mut uses = Vec::new();
        for key in self.keys_by_name.values() {
            for version in &key.versions {
                let (time, saved) = (version.last_use.latest(), version.last_use.saved());
                uses.extend((saved < time.min(saved_before)).then(|| Use {
                    name: key.name.to_string(),
                    version: version.number,
                    time,
                }));
            }
        }
        uses
    }

    fn note_saved(&self, uses: &[Use]) {
        for used in uses {
            let key = self.keys.get(used.name.as_str());
            if let Some(version) = key.and_then(|key| key.find(used.version)) {
                version.last_use.note_saved(used.time);
            }
        }
    }
}

impl Custody {
    pub(super) fn start_sharing_uses(self: &Arc<Self>) {
        let custody = Arc::downgrade(self);
        tokio::spawn(supervise("sharing when keys were used", move || {
            keep_sharing(custody.clone())
        }));
    }

    pub(super) async fn save_uses(&self, saved_before: i64) -> Result<(), StoreError> {
        let snapshot = self.snapshot.load_full();
        let uses = blocking(move || snapshot.unsaved_uses(saved_before)).await;
        for round in uses.chunks(USES_IN_A_ROUND) {
            self.write_uses(round).await?;
            self.snapshot.load().note_saved(round);
        }
        Ok(())
    }

    /// Takes in the rounds above `seen`, and moves that on.
    pub(super) async fn load_uses(&self, seen: &mut i64) -> Result<(), StoreError> {
        while let Some(uses) = self.read_uses(seen, ROUNDS_IN_A_READ).await? {
            self.snapshot.load().note_saved(&uses);
        }
        Ok(())
    }
}

async fn keep_sharing(custody: Weak<Custody>) {
    let mut seen = 0;
    loop {
        tokio::time::sleep(INTERVAL).await;
        let Some(custody) = custody
            .upgrade()
            .filter(|custody| !*custody.closed.borrow())
        else {
            return;
        };
        // The poll reports a store that is out of reach, and the next turn tries again.
        if custody.load_uses(&mut seen).await.is_ok() {
            custody.save_uses(now_seconds() - SPACING).await.ok();
        }
    }
}
