//! Building the parts of a tree.
//!
//! A tree's crown is its top 10 levels, or all of a smaller one. Under each of the lowest nodes of
//! a tall tree's crown hangs a branch, which is built again when signing reaches it.

use std::time::{Duration, Instant};

use eccd_engine::error::{Error, Reason, Result};
use eccd_ffi::{Xmss, XmssNode, XmssNodes, XmssPlace};

use super::StoredSigner;
use crate::custody::store::TreeId;

const CROWN_LEVELS: u32 = 10;

/// About a tenth of a second with AVX-512.
const STEP_LEAVES: usize = 1024;

/// The most work that a restart repeats, give or take a step.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

/// The height of a crown's lowest nodes.
pub(super) fn crown_height(set: Xmss) -> u32 {
    set.tree_height().saturating_sub(CROWN_LEVELS)
}

/// Which of the trees of a key generation is being built.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub done: u32,
    pub trees: u32,
}

impl StoredSigner {
    fn tree_id(&self, top: XmssPlace) -> TreeId<'_> {
        TreeId {
            name: &self.name,
            version: self.number,
            layer: top.layer,
            tree: top.tree,
        }
    }

    /// Empty if nothing is stored, or if what is stored has been altered.
    async fn load_row(&self, top: XmssPlace) -> Result<Vec<XmssNode>> {
        let id = self.tree_id(top);
        let Some(sealed) = self.custody.read_tree(id).await? else {
            return Ok(Vec::new());
        };
        let (key, binding) = id.sealing(self.signer.key.private_key());
        let row = key.open(&binding, &sealed).unwrap_or_else(|| {
            tracing::error!(
                key = id.name,
                id.version,
                "a stored XMSS tree is damaged, and is built again"
            );
            Default::default()
        });
        Ok(row.as_chunks().0.to_vec())
    }

    async fn save_row(&self, top: XmssPlace, row: &[XmssNode]) -> Result<()> {
        let id = self.tree_id(top);
        let (key, binding) = id.sealing(self.signer.key.private_key());
        let sealed = key.seal(&binding, row.as_flattened());
        Ok(self.custody.write_tree(id, &sealed).await?)
    }

    /// The top tree and every tall one are stored, and go on from where they were left.
    pub(super) async fn crown(&self, top: XmssPlace, stage: Option<Stage>) -> Result<XmssNodes> {
        #[cfg(test)]
        self.custody.traps.tree.pass();
        let (set, engine) = (self.set(), self.custody.engine);
        let first = top.first_at(crown_height(set));
        let total = 1 << (top.height - first.height);
        let stored = top == set.top() || first.height > 0;
        let mut row = match stored {
            true => self.load_row(top).await?,
            false => Vec::new(),
        };
        if (1..total).contains(&row.len()) {
            let (key, version, nodes) = (&*self.name, self.number, row.len());
            tracing::info!(key, version, nodes, total, "building an XMSS tree resumes");
        }
        let mut saved_at = Instant::now();
        while row.len() < total {
            if !self.is_wanted() {
                let message = "the key was deleted, or the server is stopping";
                return Err(Error::new(Reason::KeyNotReady, message));
            }
            let (signer, index) = (self.signer.clone(), row.len() as u32);
            let count = (STEP_LEAVES >> first.height).min(total - row.len());
            let step = move || engine.xmss_row(&signer.key, XmssPlace { index, ..first }, count);
            row.extend(self.custody.workshop.run(step).await?);
            if stored && (row.len() == total || saved_at.elapsed() >= SAVE_INTERVAL) {
                self.save_row(top, &row).await?;
                if let Some(Stage { done, trees }) = stage {
                    let percent = (100 * row.len() / total) as u32;
                    self.report_progress((100 * done + percent) / trees).await?;
                }
                saved_at = Instant::now();
            }
        }
        let signer = self.signer.clone();
        let join = move || engine.xmss_join(&signer.key, top, row);
        self.custody.workshop.run(join).await
    }

    pub(super) async fn branch(&self, top: XmssPlace) -> Result<XmssNodes> {
        let (signer, engine) = (self.signer.clone(), self.custody.engine);
        let build = move || engine.xmss_subtree(&signer.key, top);
        self.custody.workshop.run(build).await
    }
}
