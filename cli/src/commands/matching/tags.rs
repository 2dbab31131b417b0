//! The short digests that stand for the answering party's points.

use sha2::{Digest, Sha256};

/// The whole run gives a false match with a chance of at most 2^-40.
const SAFETY_BITS: u32 = 40;

/// Before it is cut to its width.
pub fn long_tag(point: &[u8]) -> u128 {
    let digest = Sha256::digest(point);
    u128::from_be_bytes(*digest.first_chunk().expect("it has 32 bytes"))
}

/// The bits of a tag: at most 104.
#[derive(Clone, Copy)]
pub struct Width(u32);

impl Width {
    /// Each of the `offered * answered` pairs may collide.
    pub fn of(offered: u32, answered: u32) -> Self {
        let pairs = u128::from(offered) * u128::from(answered);
        Self(SAFETY_BITS + pairs.next_power_of_two().ilog2())
    }

    pub fn cut(self, long_tag: u128) -> u128 {
        long_tag >> (u128::BITS - self.0)
    }

    pub fn packed_bytes(self, tags: u32) -> u64 {
        (u64::from(tags) * u64::from(self.0)).div_ceil(8)
    }

    /// End to end, most significant bit first, with zeros to fill the last byte.
    pub fn pack(self, long_tags: &[u128]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.packed_bytes(long_tags.len() as u32) as usize);
        // Fewer than 8 bits are pending when a tag joins them.
        let (mut pending, mut bits) = (0u128, 0);
        for &tag in long_tags {
            pending = pending << self.0 | self.cut(tag);
            bits += self.0;
            while bits >= 8 {
                bits -= 8;
                bytes.push((pending >> bits) as u8);
            }
        }
        bytes.extend((bits > 0).then(|| (pending << (8 - bits)) as u8));
        bytes
    }

    pub fn unpack(self, bytes: &[u8]) -> Vec<u128> {
        let mut tags = Vec::with_capacity(8 * bytes.len() / self.0 as usize);
        let (mut pending, mut bits) = (0u128, 0);
        for &byte in bytes {
            pending = pending << 8 | u128::from(byte);
            bits += 8;
            if bits >= self.0 {
                bits -= self.0;
                tags.push(pending >> bits);
                pending &= (1 << bits) - 1;
            }
        }
        tags
    }
}

#[test]
fn tags_of_every_width_come_back() {
    let widths = [
        (0, 5),
        (1, 1),
        (3, 1),
        (4000, 20_000),
        (1 << 20, 1 << 20),
        (u32::MAX, u32::MAX),
    ];
    assert_eq!(
        widths.map(|(n, m)| Width::of(n, m).0),
        [40, 40, 42, 67, 80, 104]
    );
    let long: Vec<_> = (0..9)
        .map(|i| long_tag(&[i]))
        .chain([0, u128::MAX])
        .collect();
    for width in (40..=104).map(Width) {
        for count in 0..=long.len() {
            let packed = width.pack(&long[..count]);
            assert_eq!(packed.len() as u64, width.packed_bytes(count as u32));
            assert!(
                width
                    .unpack(&packed)
                    .into_iter()
                    .eq(long[..count].iter().map(|&tag| width.cut(tag)))
            );
        }
    }
}
