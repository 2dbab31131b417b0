//! Byte strings for results: inline where their size is bounded, wiped where they are secret.

use std::fmt;
use std::ops::Deref;

use subtle::ConstantTimeEq;

/// Zeroes `bytes` in a way that the optimiser must keep.
pub(crate) fn wipe(bytes: &mut [u8]) {
    bytes.fill(0);
    zeroize::optimization_barrier(bytes);
}

/// Runs `body`, then zeroes `BYTES` of the stack that it used.
pub(crate) fn wiping_stack<const BYTES: usize, T>(body: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn in_own_frame<T>(body: impl FnOnce() -> T) -> T {
        body()
    }
    let result = in_own_frame(body);
    zeroize::zeroize_stack::<BYTES>();
    result
}

/// Up to `N` public bytes, stored inline. Derefs to `[u8]`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bytes<const N: usize> {
    /// Zero from `len` on.
    buffer: [u8; N],
    len: u16,
}

impl<const N: usize> Bytes<N> {
    pub(crate) fn zeroed(len: usize) -> Self {
        const { assert!(N <= u16::MAX as usize) };
        assert!(len <= N);
        Self {
            buffer: [0; N],
            len: len as u16,
        }
    }

    pub(crate) fn copied(bytes: &[u8]) -> Self {
        let mut copy = Self::zeroed(bytes.len());
        copy.buffer[..bytes.len()].copy_from_slice(bytes);
        copy
    }

    /// Room for `N` bytes.
    pub(crate) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.buffer.as_mut_ptr()
    }
}

impl<const N: usize> Deref for Bytes<N> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.buffer[..usize::from(self.len)]
    }
}

impl<const N: usize> AsRef<[u8]> for Bytes<N> {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl<const N: usize> fmt::Debug for Bytes<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Up to `N` secret bytes, stored inline: wiped on drop, compared in constant time and hidden
/// from `Debug`. Derefs to `[u8]`.
#[derive(Clone)]
pub struct Secret<const N: usize>(Bytes<N>);

impl<const N: usize> Secret<N> {
    pub(crate) fn zeroed(len: usize) -> Self {
        Self(Bytes::zeroed(len))
    }

    /// Room for `N` bytes.
    pub(crate) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    /// Copies `bytes`, which must have this secret's length.
    pub(crate) fn set(&mut self, bytes: &[u8]) {
        self.0.buffer[..usize::from(self.0.len)].copy_from_slice(bytes);
    }
}

impl<const N: usize> Drop for Secret<N> {
    fn drop(&mut self) {
        wipe(&mut self.0.buffer);
    }
}

/// Secret bytes of any length, with the guarantees of [`Secret`].
#[derive(Clone, Default)]
pub struct SecretVec(pub(crate) Vec<u8>);

impl SecretVec {
    pub(crate) fn zeroed(len: usize) -> Self {
        Self(vec![0; len])
    }

    /// Hands over the bytes, and the duty to wipe them.
    pub fn into_vec(mut self) -> Vec<u8> {
        std::mem::take(&mut self.0)
    }
}

impl Drop for SecretVec {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}

macro_rules! secret_traits {
    ($([$($generics:tt)*] $secret:ty),+) => {$(
        impl<$($generics)*> Deref for $secret {
            type Target = [u8];

            fn deref(&self) -> &[u8] {
                &self.0
            }
        }

        impl<$($generics)*> AsRef<[u8]> for $secret {
            fn as_ref(&self) -> &[u8] {
                self
            }
        }

        impl<$($generics)*> PartialEq for $secret {
            fn eq(&self, other: &Self) -> bool {
                self.ct_eq(other).into()
            }
        }

        impl<$($generics)*> Eq for $secret {}

        impl<$($generics)*> fmt::Debug for $secret {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "<{} secret bytes>", self.len())
            }
        }
    )+};
}

secret_traits!([const N: usize] Secret<N>, [] SecretVec);
