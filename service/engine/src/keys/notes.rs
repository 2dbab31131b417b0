//! What a manager has said about one version of a key.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Stored as JSON, and bound into the version's seal. Times are seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    pub description: String,
    /// When the version is to be destroyed. Until then it is retired.
    pub deletes_at: Option<i64>,
    /// Kept with their version, so that they go when it does.
    pub aliases: BTreeMap<String, AliasTimes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AliasTimes {
    pub created_at: i64,
    pub updated_at: i64,
}

impl Notes {
    pub const NONE: &Self = &Self {
        description: String::new(),
        deletes_at: None,
        aliases: BTreeMap::new(),
    };
}
