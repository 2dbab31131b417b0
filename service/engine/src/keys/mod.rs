//! Stored keys as jobs see them. Storing them is the server's work.

pub mod cache;
mod expanded;
mod last_use;
pub mod name;
mod notes;
mod stored;
pub mod xmss;

pub use expanded::{Expanded, Half, KeyCache, KeySlot, Recipe};
pub use last_use::LastUse;
pub use notes::{AliasTimes, Notes};
pub use stored::{
    KeySettings, State, StoredKey, Version, VersionId, no_such_version, retired, unreadable,
};
