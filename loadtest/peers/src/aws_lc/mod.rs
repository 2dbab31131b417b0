//! aws-lc through its C API, which is faster than its Rust wrapper and has HPKE.
//!
//! Every call passes live buffers of the sizes that aws-lc's headers ask for.

pub mod curve25519;
pub mod hpke;
pub mod nist;

use std::ffi::c_int;

use aws_lc_sys as c;
use eccd_bench::Runner;
use eccd_bench::inputs::message;

use crate::library::one_by_one;

#[track_caller]
pub fn ok(status: c_int) {
    assert_eq!(status, 1, "aws-lc failed");
}

/// An object of aws-lc's, with the function that frees it.
pub struct Owned<T>(pub *mut T, unsafe extern "C" fn(*mut T));

impl<T> Owned<T> {
    /// `object` must be new, or null if it could not be made.
    pub unsafe fn new(object: *mut T, free: unsafe extern "C" fn(*mut T)) -> Self {
        assert!(!object.is_null(), "aws-lc failed");
        Self(object, free)
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { (self.1)(self.0) };
    }
}

type HashFunction = unsafe extern "C" fn(*const u8, usize, *mut u8) -> *mut u8;

/// `N` is at least the digest's length.
fn digest<const N: usize>(hash: HashFunction, message: &[u8]) -> [u8; N] {
    let mut digest = [0; N];
    unsafe { hash(message.as_ptr(), message.len(), digest.as_mut_ptr()) };
    digest
}

pub fn sha2(kernel: &str, n: usize) -> Option<Runner> {
    match kernel {
        "sha256" => Some(one_by_one(n, message, |message| {
            digest::<32>(c::SHA256, message)
        })),
        "sha512" => Some(one_by_one(n, message, |message| {
            digest::<64>(c::SHA512, message)
        })),
        _ => None,
    }
}
