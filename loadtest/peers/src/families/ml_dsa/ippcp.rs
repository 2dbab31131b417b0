//! ML-DSA-65 in ippcp, with bindings written after the headers of 2026.2.0.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::ffi::{c_int, c_void};
use std::ptr::{self, null};
use std::rc::Rc;

use eccd_bench::Runner;
use eccd_bench::inputs::message;

use super::{PUBLIC_KEY_LEN, SIGNATURE_LEN, Work, row};
use crate::library::one_by_one;

const ML_DSA_65: c_int = 2;
const PRIVATE_KEY_LEN: usize = 4032;
const LONGEST_MESSAGE: c_int = 512;

type Random = unsafe extern "C" fn(*mut u8, c_int, *const c_void) -> c_int;

unsafe extern "C" {
    fn ippsMLDSA_GetSize(size: *mut c_int) -> c_int;
    fn ippsMLDSA_Init(state: *mut u8, longest_message: c_int, set: c_int) -> c_int;
    fn ippsMLDSA_KeyGenBufferGetSize(size: *mut c_int, state: *const u8) -> c_int;
    fn ippsMLDSA_SignBufferGetSize(size: *mut c_int, state: *const u8) -> c_int;
    fn ippsMLDSA_VerifyBufferGetSize(size: *mut c_int, state: *const u8) -> c_int;
    fn ippsMLDSA_KeyGen(
        public_key: *mut u8,
        private_key: *mut u8,
        state: *mut u8,
        scratch: *mut u8,
        random: Random,
        source: *const c_void,
    ) -> c_int;
    fn ippsMLDSA_Sign(
        message: *const u8,
        len: c_int,
        context: *const u8,
        context_len: c_int,
        private_key: *const u8,
        signature: *mut u8,
        state: *mut u8,
        scratch: *mut u8,
        random: Random,
        source: *const c_void,
    ) -> c_int;
    fn ippsMLDSA_Verify(
        message: *const u8,
        len: c_int,
        context: *const u8,
        context_len: c_int,
        public_key: *const u8,
        signature: *const u8,
        valid: *mut c_int,
        state: *mut u8,
        scratch: *mut u8,
    ) -> c_int;
}

#[track_caller]
fn ok(status: c_int) {
    assert_eq!(status, 0, "ippcp failed");
}

/// Gives the 32 bytes at `source` as the randomness.
unsafe extern "C" fn copy_out(out: *mut u8, bits: c_int, source: *const c_void) -> c_int {
    assert_eq!(bits, 256);
    unsafe { ptr::copy_nonoverlapping(source.cast(), out, 32) };
    0
}

struct Library {
    state: UnsafeCell<Vec<u8>>,
    scratch: UnsafeCell<Vec<u8>>,
}

type KeyPair = ([u8; PUBLIC_KEY_LEN], [u8; PRIVATE_KEY_LEN]);

impl Library {
    fn new() -> Self {
        let mut size = 0;
        ok(unsafe { ippsMLDSA_GetSize(&mut size) });
        let mut state = vec![0; size as usize];
        ok(unsafe { ippsMLDSA_Init(state.as_mut_ptr(), LONGEST_MESSAGE, ML_DSA_65) });
        let askers = [
            ippsMLDSA_KeyGenBufferGetSize,
            ippsMLDSA_SignBufferGetSize,
            ippsMLDSA_VerifyBufferGetSize,
        ];
        let sizes = askers.map(|ask| {
            ok(unsafe { ask(&mut size, state.as_ptr()) });
            size as usize
        });
        let scratch = vec![0; sizes.into_iter().fold(0, usize::max)].into();
        Self {
            state: state.into(),
            scratch,
        }
    }

    fn memory(&self) -> [*mut u8; 2] {
        [&self.state, &self.scratch].map(|cell| unsafe { (*cell.get()).as_mut_ptr() })
    }

    fn key_from(&self, seed: &[u8; 32]) -> KeyPair {
        let ([state, scratch], mut pair) = (self.memory(), ([0; _], [0; _]));
        let (public, private) = (pair.0.as_mut_ptr(), pair.1.as_mut_ptr());
        ok(unsafe {
            ippsMLDSA_KeyGen(
                public,
                private,
                state,
                scratch,
                copy_out,
                seed.as_ptr().cast(),
            )
        });
        pair
    }

    fn sign(&self, key: &KeyPair, message: &[u8]) -> [u8; SIGNATURE_LEN] {
        let ([state, scratch], mut signature, mut random) = (self.memory(), [0; _], [0; 32]);
        fastrand::fill(&mut random);
        let (text, len, out) = (
            message.as_ptr(),
            message.len() as c_int,
            signature.as_mut_ptr(),
        );
        let (key, random) = (key.1.as_ptr(), random.as_ptr().cast());
        ok(unsafe {
            ippsMLDSA_Sign(
                text,
                len,
                null(),
                0,
                key,
                out,
                state,
                scratch,
                copy_out,
                random,
            )
        });
        signature
    }

    fn verify(&self, key: &KeyPair, message: &[u8], signature: &[u8; SIGNATURE_LEN]) {
        let ([state, scratch], mut valid) = (self.memory(), 0);
        let (text, len) = (message.as_ptr(), message.len() as c_int);
        let (key, signature) = (key.0.as_ptr(), signature.as_ptr());
        ok(unsafe {
            ippsMLDSA_Verify(
                text,
                len,
                null(),
                0,
                key,
                signature,
                &mut valid,
                state,
                scratch,
            )
        });
        assert_eq!(valid, 1, "a good signature was refused");
    }
}

pub fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    let (work, seed) = row(kernel)?;
    let setup = Rc::new(Library::new());
    let ipp = Rc::clone(&setup);
    let signer = |i| (setup.key_from(&seed(i)), message(i));
    Some(match work {
        Work::Keygen => one_by_one(n, seed, move |seed| ipp.key_from(seed).0),
        Work::Sign => {
            one_by_one(n, signer, move |(key, message)| ipp.sign(key, message)).averaged(n)
        }
        Work::Verify => {
            let signed = |i| {
                let (key, message) = signer(i);
                (setup.sign(&key, &message), key, message)
            };
            one_by_one(n, signed, move |(signature, key, message)| {
                ipp.verify(key, message, signature);
                *signature
            })
        }
    })
}
