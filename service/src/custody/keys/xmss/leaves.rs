//! Hands out each leaf once, with the nodes that it needs.
//!
//! Leaves come only from a range that a committed write has taken from the store's counter. The
//! range lives only in memory, so whatever ends the process gives up the rest of it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::xmss::Leaf;
use eccd_engine::keys::{no_such_version, retired};
use eccd_engine::supervise::caught;
use eccd_ffi::{XmssNodes, XmssPlace};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout_at};

use super::generation::build_failed;
use super::trees::crown_height;
use super::{StoredSigner, closed};
use crate::custody::keys::Errand;

/// A reservation is one leaf, or twice the last one if that lasted less than this.
const BUSY: Duration = Duration::from_secs(1);

/// The most that a crash gives up: this many leaves, and this share of a key.
const MOST_RESERVED: u64 = 1024;
const MOST_RESERVED_SHARE: u64 = 64;

/// Time to read a tall tree from the store. One that has to be built takes far longer.
const TALL_TREE_PATIENCE: Duration = Duration::from_secs(5);

/// A failure answers for this long, so that the jobs behind it do not each wait for their own.
const FAILURE_STANDS: Duration = Duration::from_millis(100);

/// A crown or a branch. It is a task of its own, so a caller who gives up loses no work.
struct Build {
    started: Instant,
    outcome: watch::Receiver<Option<Result<Arc<XmssNodes>>>>,
}

#[derive(Default)]
pub(super) struct State {
    reserved: Range<u64>,
    /// The write of the next range. It is a task of its own, so a caller who gives up loses none.
    reserving: Option<JoinHandle<Option<Result<Range<u64>>>>>,
    last_reservation: Option<(Instant, u64)>,
    last_failure: Option<(Instant, Error)>,
    builds: HashMap<XmssPlace, Build>,
    /// The nodes for every leaf under this place of layer 0.
    ready: Option<(XmssPlace, Arc<[Arc<XmssNodes>]>)>,
}

impl StoredSigner {
    /// Dropping the future gives up no leaf.
    pub async fn next_leaf(self) -> Result<Leaf> {
        let mut state = self.signer.state.lock().await;
        self.check_open()?;
        if let Some((at, error)) = &state.last_failure
            && at.elapsed() < FAILURE_STANDS
        {
            return Err(error.clone());
        }
        let leaf = self.take_leaf(&mut state).await;
        state.last_failure = leaf
            .as_ref()
            .err()
            .map(|error| (Instant::now(), error.clone()));
        let in_hand = state.reserved.end - state.reserved.start;
        self.signer.in_hand.store(in_hand, Ordering::Relaxed);
        leaf
    }

    /// A bulk request keeps its signer for long, and leaves in hand may be those of a lost write.
    fn check_open(&self) -> Result<()> {
        self.custody.check_xmss_allowed()?;
        let key = self.custody.key(&self.name)?;
        match key.version(Some(self.number))? {
            version if version.closed => Err(closed(&self.name, self.number)),
            version if version.key.public_key() == self.signer.public_key => Ok(()),
            _ => Err(no_such_version(&self.name, self.number)),
        }
    }

    async fn take_leaf(&self, state: &mut State) -> Result<Leaf> {
        if state.reserved.is_empty() {
            self.reserve(state).await?;
        }
        let index = state.reserved.start;
        let nodes = self.nodes_for(state, index).await?;
        state.reserved.start += 1;
        Ok(Leaf {
            signer: self.signer.clone(),
            index,
            nodes,
        })
    }

    async fn reserve(&self, state: &mut State) -> Result<()> {
        let size = match state.last_reservation {
            Some((at, size)) if at.elapsed() < BUSY => 2 * size,
            _ => 1,
        };
        let most = MOST_RESERVED.min(self.set().capacity() / MOST_RESERVED_SHARE);
        let start = || {
            let write = self.clone().take_range(size.min(most), state.reserved.end);
            tokio::spawn(caught("reserving XMSS leaves", write))
        };
        let range = state.reserving.get_or_insert_with(start).await;
        state.reserving = None;
        let cut_off = || Error::new(Reason::Internal, "the reservation of leaves was cut off");
        state.reserved = range.ok().flatten().ok_or_else(cut_off)??;
        state.last_reservation = Some((Instant::now(), state.reserved.end - state.reserved.start));
        Ok(())
    }

    /// Moves the store's counter on by up to `size`. This process has seen it at `seen`.
    async fn take_range(self, size: u64, seen: u64) -> Result<Range<u64>> {
        let (name, number, capacity) = (&*self.name, self.number, self.set().capacity());
        let mut range = 0..0;
        let write = self.custody.edit_key(Errand::Xmss, name, |record, _| {
            let version = record.version_mut(number)?;
            if version.retired {
                return Err(retired(name, number));
            }
            if version.closed {
                return Err(closed(name, number));
            }
            let start = version.next_leaf;
            if start < seen {
                self.custody.note_rollback();
            }
            // Beginning this write may itself have been the first sight of a rollback.
            self.custody.check_xmss_allowed()?;
            if start >= capacity {
                let message = format!(
                    "version {number} of the key `{name}` is exhausted: \
                     all {capacity} of its leaves are used; rotate the key"
                );
                return Err(Error::new(Reason::KeyExhausted, message));
            }
            range = start..capacity.min(start + size);
            version.next_leaf = range.end;
            Ok(())
        });
        write.await?;
        Ok(range)
    }

    /// The tops of what `index` needs: in each layer a branch if trees are tall, then a crown.
    fn places(&self, index: u64) -> Vec<XmssPlace> {
        let set = self.set();
        let heights = [crown_height(set), set.tree_height()];
        let in_layer = |layer| heights.map(|height| set.place(index, layer, height));
        let places = (0..set.layers()).flat_map(in_layer);
        places.filter(|place| place.height > 0).collect()
    }

    /// The tall trees to begin now, since those before them are half used.
    fn upcoming(&self, index: u64) -> Vec<XmssPlace> {
        let (set, height) = (self.set(), self.set().tree_height());
        let lower_layers = (0..set.layers() - 1).filter(|_| crown_height(set) > 0);
        let ahead = |layer: u32| {
            let later = index + (1 << ((layer + 1) * height - 1));
            (later < set.capacity()).then(|| set.place(later, layer, height))
        };
        lower_layers.filter_map(ahead).collect()
    }

    fn start_build(&self, top: XmssPlace) -> Build {
        let (this, (sender, outcome)) = (self.clone(), watch::channel(None));
        tokio::spawn(async move {
            let build = async {
                match top.height == this.set().tree_height() {
                    true => this.crown(top, None).await,
                    false => this.branch(top).await,
                }
            };
            // A build that has failed is begun again by the next signature.
            let nodes = caught("building an XMSS tree", build).await;
            let nodes = nodes.unwrap_or_else(|| Err(build_failed()));
            sender.send_replace(Some(nodes.map(Arc::new)));
        });
        Build {
            started: Instant::now(),
            outcome,
        }
    }

    async fn nodes_for(&self, state: &mut State, index: u64) -> Result<Arc<[Arc<XmssNodes>]>> {
        if let Some((top, nodes)) = &state.ready
            && *top == self.set().place(index, 0, top.height)
        {
            return Ok(nodes.clone());
        }
        let places = self.places(index);
        let wanted = [&places[..], &self.upcoming(index)].concat();
        state.builds.retain(|top, build| {
            wanted.contains(top) && !matches!(*build.outcome.borrow(), Some(Err(_)))
        });
        for top in wanted {
            let start = || self.start_build(top);
            state.builds.entry(top).or_insert_with(start);
        }
        let mut nodes = Vec::new();
        for top in &places {
            nodes.push(self.finish_build(*top, &state.builds[top]).await?);
        }
        if !self.agree(&places, &nodes) {
            state.builds.clear();
            return Err(build_failed());
        }
        Ok(state.ready.insert((places[0], nodes.into())).1.clone())
    }

    async fn finish_build(&self, top: XmssPlace, build: &Build) -> Result<Arc<XmssNodes>> {
        let mut outcome = build.outcome.clone();
        let finished = async {
            let outcome = outcome.wait_for(Option::is_some).await.ok();
            outcome
                .and_then(|outcome| outcome.clone())
                .unwrap_or_else(|| Err(build_failed()))
        };
        if crown_height(self.set()) == 0 || top.height < self.set().tree_height() {
            return finished.await;
        }
        let late = |_| {
            Error::new(
                Reason::KeyNotReady,
                "a tree of the key is still being built",
            )
        };
        let deadline = build.started + TALL_TREE_PATIENCE;
        timeout_at(deadline, finished).await.map_err(late)?
    }

    /// Whether each branch has the root that its crown expects, and the top that of the public key.
    fn agree(&self, places: &[XmssPlace], nodes: &[Arc<XmssNodes>]) -> bool {
        let fits = |i: usize| {
            nodes[i + 1]
                .get(places[i])
                .is_none_or(|node| node == nodes[i].root())
        };
        let last = nodes.len() - 1;
        (0..last).all(fits)
            && self.signer.key.public_key(nodes[last].root()) == self.signer.public_key
    }
}
