//! The fields of a request that only some algorithms take.

use std::ops::BitOr;

/// A set of such fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fields(u8);

/// In the order of the bits.
const NAMES: [&str; 8] = [
    "digest", "hash", "context", "prehash", "format", "mu", "seed", "info",
];

impl Fields {
    pub const NONE: Self = Self(0);
    pub const DIGEST: Self = Self(1 << 0);
    pub const HASH: Self = Self(1 << 1);
    pub const CONTEXT: Self = Self(1 << 2);
    pub const PREHASH: Self = Self(1 << 3);
    pub const FORMAT: Self = Self(1 << 4);
    pub const MU: Self = Self(1 << 5);
    pub const SEED: Self = Self(1 << 6);
    pub const INFO: Self = Self(1 << 7);

    /// These fields if they were `given`, and otherwise none.
    #[inline]
    pub const fn when(self, given: bool) -> Self {
        if given { self } else { Self::NONE }
    }

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(super) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let bits = (0..NAMES.len()).filter(move |bit| self.0 >> bit & 1 == 1);
        bits.map(|bit| NAMES[bit])
    }
}

impl BitOr for Fields {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
