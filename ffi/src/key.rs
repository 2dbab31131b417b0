//! What the key types share.

use crate::call::peek;
use crate::{Bytes, Error, Result, Secret, SecretVec, sys};

/// A raw private key of any curve.
pub type PrivateKey = Secret<{ sys::ECC_MAX_PRIVATE_KEY_BYTES as usize }>;

/// A raw public key of any curve.
pub type PublicKey = Bytes<{ sys::ECC_MAX_PUBLIC_KEY_BYTES as usize }>;

/// The private key of a job that also needs the matching public key. One call may mix both forms.
pub enum Key<'a, K> {
    /// A key loaded earlier, which is the faster form for a key that is used again.
    Loaded(&'a K),
    /// A raw private key. The call loads it first, at the cost of a key generation.
    Raw(&'a [u8]),
}

impl<K> Clone for Key<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Key<'_, K> {}

impl<'a, K> From<&'a K> for Key<'a, K> {
    fn from(key: &'a K) -> Self {
        Self::Loaded(key)
    }
}

/// The raw keys among a call's jobs, loaded together.
pub(crate) struct RawKeys<K> {
    /// The index of each key's job, ascending.
    owners: Vec<usize>,
    loaded: Vec<Result<K>>,
}

impl<K> RawKeys<K> {
    /// `keys` has an entry for each job.
    pub(crate) fn load<'a>(
        keys: impl Iterator<Item = Option<Key<'a, K>>>,
        load: impl FnOnce(&[&[u8]]) -> Vec<Result<K>>,
    ) -> Self
    where
        K: 'a,
    {
        let raw = keys.enumerate().filter_map(|(index, key)| match key {
            Some(Key::Raw(bytes)) => Some((index, bytes)),
            _ => None,
        });
        let (owners, raw): (Vec<_>, Vec<_>) = raw.unzip();
        // Even an empty call may wipe a deep stack.
        let loaded = match raw.is_empty() {
            true => Vec::new(),
            false => load(&raw),
        };
        Self { owners, loaded }
    }

    /// The loaded form of `key`, which is that of job `index`.
    pub(crate) fn get<'a>(&'a self, index: usize, key: Key<'a, K>) -> Result<&'a K> {
        match key {
            Key::Loaded(key) => Ok(key),
            Key::Raw(_) => {
                let place = self
                    .owners
                    .binary_search(&index)
                    .expect("it was given to load");
                peek(&self.loaded[place])
            }
        }
    }
}

/// Refuses a loaded key of another algorithm, each given by its name.
pub(crate) fn same_algorithm(expected: &'static str, actual: &'static str) -> Result<()> {
    if expected != actual {
        return Err(Error::WrongAlgorithm { expected, actual });
    }
    Ok(())
}

/// Gives `body` `n` strings of `len` random bytes, from one request to the operating system.
/// If there are none to be had, all `n` jobs fail.
pub(crate) fn with_random<T>(
    n: usize,
    len: usize,
    body: impl FnOnce(&[&[u8]]) -> Vec<Result<T>>,
) -> Vec<Result<T>> {
    with_accepted_random(n, len, |_| true, body)
}

/// As [`with_random`], drawing again until `accept` takes the strings, which it may change.
pub(crate) fn with_accepted_random<T>(
    n: usize,
    len: usize,
    accept: impl Fn(&mut [u8]) -> bool,
    body: impl FnOnce(&[&[u8]]) -> Vec<Result<T>>,
) -> Vec<Result<T>> {
    let mut random = SecretVec::zeroed(n.checked_mul(len).expect("too many keys"));
    loop {
        if let Err(error) = getrandom::fill(&mut random.0) {
            return (0..n).map(|_| Err(Error::Random(error))).collect();
        }
        if accept(&mut random.0) {
            return body(&random.chunks_exact(len).collect::<Vec<_>>());
        }
    }
}
