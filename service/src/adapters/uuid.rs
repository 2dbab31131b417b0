//! UUIDs as text, and those that name requests.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::custody::keys::as_uuid;
use crate::token_text::{digest, random_bytes};

/// The bytes of each group of digits.
const GROUPS: [usize; 5] = [4, 2, 2, 2, 6];

pub(super) struct Uuid([u8; 36]);

impl Uuid {
    pub fn of(bytes: &[u8; 16]) -> Self {
        let (mut text, mut done) = ([b'-'; 36], 0);
        for (dashes, length) in GROUPS.into_iter().enumerate() {
            let digits = &mut text[2 * done + dashes..];
            base16ct::lower::encode(&bytes[done..][..length], digits).expect("there is room");
            done += length;
        }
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
        let (mut bytes, mut done) = ([0; 16], 0);
        let mut groups = text.as_bytes().split(|byte| *byte == b'-');
        for length in GROUPS {
            let digits = groups.next().filter(|digits| digits.len() == 2 * length)?;
            base16ct::mixed::decode(digits, &mut bytes[done..]).ok()?;
            done += length;
        }
        groups.next().is_none().then_some(bytes)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("digits and dashes")
    }
}
