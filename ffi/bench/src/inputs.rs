//! The fixed, public inputs of job `i`. Peers take the same ones, so results can be compared.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The length of every message and plaintext, outside a [`with_series`].
pub const MESSAGE_LEN: usize = 64;

/// Past two blocks of every hash.
const MAX_SERIES_MESSAGE_LEN: u64 = 300;

/// The tag of the hash-to-curve workloads.
pub const DST: &[u8] = b"eccd-bench-V01-CS01";

/// HPKE's `info`. There is no `aad`.
pub const INFO: &[u8] = b"eccd-bench";

thread_local! {
    static SERIES: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Runs `body` with other inputs on this thread: the keys of `series`, and messages of any length.
pub fn with_series<T>(series: u64, body: impl FnOnce() -> T) -> T {
    let outer = SERIES.replace(Some(series));
    let result = body();
    SERIES.set(outer);
    result
}

fn word(purpose: u8, job: usize, index: usize) -> u64 {
    let mut state = DefaultHasher::new();
    (SERIES.get(), purpose, job, index).hash(&mut state);
    state.finish()
}

fn noise(purpose: u8, job: usize, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    for (index, chunk) in bytes.chunks_mut(8).enumerate() {
        chunk.copy_from_slice(&word(purpose, job, index).to_le_bytes()[..chunk.len()]);
    }
    bytes
}

/// Below the order of any group with keys of this length, read in either byte order.
fn scalar(purpose: u8, job: usize, len: usize) -> Vec<u8> {
    let mut bytes = noise(purpose, job, len);
    bytes[0] &= if len == 66 { 0x01 } else { 0x7f }; // 66 bytes hold P-521's 521 bits
    bytes[len - 1] &= 0x0f;
    bytes
}

/// What is hashed, signed or sealed.
pub fn message(job: usize) -> Vec<u8> {
    let len = match SERIES.get() {
        None => MESSAGE_LEN,
        Some(_) => (word(3, job, 0) % (MAX_SERIES_MESSAGE_LEN + 1)) as usize,
    };
    noise(0, job, len)
}

/// The key that exchanges, signs, multiplies or receives.
pub fn private_key(job: usize, len: usize) -> Vec<u8> {
    scalar(1, job, len)
}

/// The key of the peer in an exchange, and of the sender in HPKE.
pub fn other_private_key(job: usize, len: usize) -> Vec<u8> {
    scalar(2, job, len)
}

/// `input(i)` for each of the first `jobs` jobs.
pub fn each<T>(jobs: usize, input: impl FnMut(usize) -> T) -> Vec<T> {
    (0..jobs).map(input).collect()
}
