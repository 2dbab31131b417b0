//! UUIDs as text, and those that name requests.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::custody::keys::as_uuid;
use crate::primitives::{digest, random_bytes};

pub(super) struct Uuid([u8; 36]);

impl Uuid {
    pub fn of(bytes: &[u8; 16]) -> Self {
        let mut text = [0; 36];
        (uuid::Uuid::from_bytes(*bytes).hyphenated()).encode_lower(&mut text);
        Self(text)
    }

    /// As good as random, without a system call. A bare count would tell callers of each other.
    pub fn for_request() -> Self {
        static SEED: LazyLock<[u8; 32]> = LazyLock::new(|| digest(&random_bytes(32)));
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let mut input = [0; 40];
        input[..32].copy_from_slice(&*SEED);
        input[32..].copy_from_slice(&COUNT.fetch_add(1, Relaxed).to_le_bytes());
        Self::of(&as_uuid(&digest(&input)))
    }

    pub fn read(text: &str) -> Option<[u8; 16]> {
        let id: uuid::fmt::Hyphenated = text.parse().ok()?;
        Some(id.into_uuid().into_bytes())
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("digits and dashes")
    }
}
