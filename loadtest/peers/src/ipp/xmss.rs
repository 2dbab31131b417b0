//! XMSS-SHA2_10_256 in ippcp.
//!
//! Its keys and signatures cannot be read out, so its runners check themselves and show nothing.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::slice;

use eccd_bench::Runner;
use eccd_bench::inputs::{MESSAGE_LEN, message, private_key};

const OID: c_int = 1;
const HASH_LEN: usize = 32;
const WOTS_LEN: usize = 67 * HASH_LEN;
const PATH_LEN: usize = 10 * HASH_LEN;
const LEN: c_int = MESSAGE_LEN as c_int;

type State = *mut u8;
type Random = unsafe extern "C" fn(*mut u32, c_int, *mut c_void) -> c_int;

unsafe extern "C" {
    fn ippsXMSSKeyGenBufferGetSize(size: *mut c_int, oid: c_int) -> c_int;
    fn ippsXMSSSignBufferGetSize(size: *mut c_int, message_len: c_int, oid: c_int) -> c_int;
    fn ippsXMSSVerifyBufferGetSize(size: *mut c_int, message_len: c_int, oid: c_int) -> c_int;
    fn ippsXMSSPrivateKeyStateGetSize(size: *mut c_int, oid: c_int) -> c_int;
    fn ippsXMSSPublicKeyStateGetSize(size: *mut c_int, oid: c_int) -> c_int;
    fn ippsXMSSSignatureStateGetSize(size: *mut c_int, oid: c_int) -> c_int;
    fn ippsXMSSInitKeyPair(oid: c_int, key: State, public_key: State) -> c_int;
    fn ippsXMSSInitSignature(oid: c_int, signature: State) -> c_int;
    fn ippsXMSSSetPublicKeyState(
        oid: c_int,
        root: *const u8,
        seed: *const u8,
        public_key: State,
    ) -> c_int;
    fn ippsXMSSSetSignatureState(
        oid: c_int,
        index: u32,
        r: *const u8,
        wots: *const u8,
        path: *const u8,
        signature: State,
    ) -> c_int;
    fn ippsXMSSKeyGen(
        key: State,
        public_key: State,
        random: Random,
        context: *mut c_void,
        scratch: State,
    ) -> c_int;
    fn ippsXMSSSign(
        message: *const u8,
        len: c_int,
        key: State,
        signature: State,
        scratch: State,
    ) -> c_int;
    fn ippsXMSSVerify(
        message: *const u8,
        len: c_int,
        signature: State,
        valid: *mut c_int,
        public_key: State,
        scratch: State,
    ) -> c_int;
}

#[track_caller]
fn ok(status: c_int) {
    assert_eq!(status, 0, "ippcp failed");
}

unsafe extern "C" fn fixed_seed(out: *mut u32, bits: c_int, _: *mut c_void) -> c_int {
    let len = bits as usize / 8;
    unsafe { slice::from_raw_parts_mut(out.cast(), len) }.copy_from_slice(&private_key(0, len));
    0
}

/// Memory of a size that ippcp has asked for.
struct Memory(Vec<u64>);

impl Memory {
    fn new(get_size: impl FnOnce(*mut c_int) -> c_int) -> Self {
        let mut size = 0;
        ok(get_size(&mut size));
        Self(vec![0; (size as usize).div_ceil(8)])
    }

    fn get(&mut self) -> State {
        self.0.as_mut_ptr().cast()
    }
}

struct Xmss {
    key: Memory,
    public_key: Memory,
    signature: Memory,
    keygen_scratch: Memory,
    verify_scratch: Memory,
    message: Vec<u8>,
}

impl Xmss {
    fn new(job: usize) -> Self {
        unsafe {
            Self {
                key: Memory::new(|size| ippsXMSSPrivateKeyStateGetSize(size, OID)),
                public_key: Memory::new(|size| ippsXMSSPublicKeyStateGetSize(size, OID)),
                signature: Memory::new(|size| ippsXMSSSignatureStateGetSize(size, OID)),
                keygen_scratch: Memory::new(|size| ippsXMSSKeyGenBufferGetSize(size, OID)),
                verify_scratch: Memory::new(|size| ippsXMSSVerifyBufferGetSize(size, LEN, OID)),
                message: message(job),
            }
        }
    }

    fn generate(&mut self) {
        let (key, public_key) = (self.key.get(), self.public_key.get());
        unsafe {
            ok(ippsXMSSInitKeyPair(OID, key, public_key));
            ok(ippsXMSSKeyGen(
                key,
                public_key,
                fixed_seed,
                null_mut(),
                self.keygen_scratch.get(),
            ));
        }
    }

    fn sign(&mut self) {
        let (key, signature) = (self.key.get(), self.signature.get());
        unsafe {
            let mut scratch = Memory::new(|size| ippsXMSSSignBufferGetSize(size, LEN, OID));
            ok(ippsXMSSInitSignature(OID, signature));
            ok(ippsXMSSSign(
                self.message.as_ptr(),
                LEN,
                key,
                signature,
                scratch.get(),
            ));
        }
    }

    fn verify(&mut self) -> bool {
        let (signature, public_key, mut valid) = (self.signature.get(), self.public_key.get(), 0);
        let scratch = self.verify_scratch.get();
        ok(unsafe {
            ippsXMSSVerify(
                self.message.as_ptr(),
                LEN,
                signature,
                &mut valid,
                public_key,
                scratch,
            )
        });
        valid == 1
    }
}

pub fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    let mut xmss = (n == 1 && kernel.starts_with("xmss_")).then(|| Xmss::new(0))?;
    xmss.generate();
    xmss.sign();
    assert!(xmss.verify());
    let nothing = |()| Vec::new();
    match kernel {
        "xmss_keygen" => Some(Runner::new(move || xmss.generate(), nothing)),
        "xmss_verify" => Some(Runner::new(move || assert!(xmss.verify()), nothing)),
        _ => None,
    }
}

/// Whether `output` is an RFC 8391 public key, then its signature of job `i`'s message.
pub fn accepts(i: usize, output: &[u8]) -> bool {
    const PARTS: [usize; 7] = [4, HASH_LEN, HASH_LEN, 4, HASH_LEN, WOTS_LEN, PATH_LEN];
    if output.len() != PARTS.iter().sum::<usize>() {
        return false;
    }
    let mut rest = output;
    let [oid, root, seed, index, r, wots, path] =
        PARTS.map(|len| rest.split_off(..len).expect("the length is right"));
    let index = u32::from_be_bytes(index.try_into().expect("four bytes"));
    let mut xmss = Xmss::new(i);
    unsafe {
        ok(ippsXMSSSetPublicKeyState(
            OID,
            root.as_ptr(),
            seed.as_ptr(),
            xmss.public_key.get(),
        ));
        ok(ippsXMSSSetSignatureState(
            OID,
            index,
            r.as_ptr(),
            wots.as_ptr(),
            path.as_ptr(),
            xmss.signature.get(),
        ));
    }
    oid == OID.to_be_bytes() && xmss.verify()
}
