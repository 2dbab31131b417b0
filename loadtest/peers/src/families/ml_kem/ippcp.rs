//! ML-KEM-768 in ippcp, with bindings written after the headers of 2026.2.0.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr;

use super::{Ciphertext, Library, PublicKey, Secret, Seed};

const ML_KEM_768: c_int = 2;

type PrivateKey = [u8; 2400];
type Memory = *mut u8;
type Random = unsafe extern "C" fn(*mut u8, c_int, *mut &[u8]) -> c_int;

#[allow(improper_ctypes)] // ippcp only hands the slice's address back
unsafe extern "C" {
    fn ippsMLKEM_GetSize(size: *mut c_int, set: c_int) -> c_int;
    fn ippsMLKEM_Init(state: Memory, set: c_int) -> c_int;
    fn ippsMLKEM_KeyGenBufferGetSize(size: *mut c_int, state: Memory) -> c_int;
    fn ippsMLKEM_EncapsBufferGetSize(size: *mut c_int, state: Memory) -> c_int;
    fn ippsMLKEM_DecapsBufferGetSize(size: *mut c_int, state: Memory) -> c_int;
    fn ippsMLKEM_KeyGen(
        public_key: *mut PublicKey,
        private_key: *mut PrivateKey,
        state: Memory,
        scratch: Memory,
        random: Random,
        source: *mut &[u8],
    ) -> c_int;
    fn ippsMLKEM_Encaps(
        key: *const PublicKey,
        ciphertext: *mut Ciphertext,
        secret: *mut Secret,
        state: Memory,
        scratch: Memory,
        random: Random,
        source: *mut &[u8],
    ) -> c_int;
    fn ippsMLKEM_Decaps(
        key: *const PrivateKey,
        ciphertext: *const Ciphertext,
        secret: *mut Secret,
        state: Memory,
        scratch: Memory,
    ) -> c_int;
}

#[track_caller]
fn ok(status: c_int) {
    assert_eq!(status, 0, "ippcp failed");
}

/// Takes the next bytes of `source` as the randomness.
unsafe extern "C" fn take(out: *mut u8, bits: c_int, source: *mut &[u8]) -> c_int {
    let taken = unsafe { &mut *source }.split_off(..bits as usize / 8);
    let taken = taken.expect("ippcp asks for no more than FIPS 203 does");
    unsafe { ptr::copy_nonoverlapping(taken.as_ptr(), out, taken.len()) };
    0
}

pub struct Ippcp {
    state: Vec<Cell<u8>>,
    scratch: Vec<Cell<u8>>,
}

fn memory(cells: &[Cell<u8>]) -> Memory {
    cells.as_ptr().cast_mut().cast()
}

impl Default for Ippcp {
    fn default() -> Self {
        let mut size = 0;
        ok(unsafe { ippsMLKEM_GetSize(&mut size, ML_KEM_768) });
        let (state, mut scratch) = (vec![Cell::new(0); size as usize], Vec::new());
        ok(unsafe { ippsMLKEM_Init(memory(&state), ML_KEM_768) });
        for ask in [
            ippsMLKEM_KeyGenBufferGetSize,
            ippsMLKEM_EncapsBufferGetSize,
            ippsMLKEM_DecapsBufferGetSize,
        ] {
            ok(unsafe { ask(&mut size, memory(&state)) });
            scratch.resize(scratch.len().max(size as usize), Cell::new(0));
        }
        Self { state, scratch }
    }
}

impl Ippcp {
    fn pair(&self, seed: &Seed) -> (PublicKey, PrivateKey) {
        let (state, scratch, mut pair) =
            (memory(&self.state), memory(&self.scratch), ([0; _], [0; _]));
        ok(unsafe {
            ippsMLKEM_KeyGen(
                &mut pair.0,
                &mut pair.1,
                state,
                scratch,
                take,
                &mut &seed[..],
            )
        });
        pair
    }
}

impl Library for Ippcp {
    type PrivateKey = PrivateKey;

    fn public_key(&self, seed: &Seed) -> PublicKey {
        self.pair(seed).0
    }

    fn private_key(&self, seed: &Seed) -> PrivateKey {
        self.pair(seed).1
    }

    fn encap(&self, key: &PublicKey) -> (Ciphertext, Secret) {
        let (state, scratch) = (memory(&self.state), memory(&self.scratch));
        let (mut message, mut sent) = ([0; 32], ([0; _], [0; _]));
        fastrand::fill(&mut message);
        let source = &mut &message[..];
        ok(unsafe {
            ippsMLKEM_Encaps(key, &mut sent.0, &mut sent.1, state, scratch, take, source)
        });
        sent
    }

    fn decap(&self, key: &PrivateKey, ciphertext: &Ciphertext) -> Secret {
        let (state, scratch, mut secret) = (memory(&self.state), memory(&self.scratch), [0; _]);
        ok(unsafe { ippsMLKEM_Decaps(key, ciphertext, &mut secret, state, scratch) });
        secret
    }
}
