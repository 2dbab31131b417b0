//! crypto_mb, which runs eight jobs a call.
//!
//! It is timed on inputs that are already in its own layout, and for ECDSA it is given the digest
//! and the nonce. Our times include all of that work.

use std::array;
use std::ptr::{null, null_mut};

use eccd_bench::Runner;
use eccd_bench::inputs::{MESSAGE_LEN, each, message, other_private_key, private_key};

use crate::aws_lc::curve25519::{Signer, x25519_public_key};
use crate::aws_lc::nist::Curve;

const LANES: usize = 8;

/// Eight pointers, one to each lane's operand.
type Lanes = *const [*mut u8; LANES];
type EcdhOrSign = unsafe extern "C" fn(Lanes, Lanes, Lanes, Lanes, Lanes, *mut u8) -> u32;
type Verify = unsafe extern "C" fn(Lanes, Lanes, Lanes, Lanes, Lanes, Lanes, *mut u8) -> u32;

unsafe extern "C" {
    safe fn mbx_get_cpu_features() -> u64;
    fn mbx_x25519_public_key_mb8(public_key: Lanes, key: Lanes) -> u32;
    fn mbx_x25519_mb8(secret: Lanes, key: Lanes, peer: Lanes) -> u32;
    fn mbx_ed25519_sign_mb8(
        r: Lanes,
        s: Lanes,
        message: Lanes,
        len: *const u32,
        key: Lanes,
        public_key: Lanes,
    ) -> u32;
    fn mbx_ed25519_verify_mb8(
        r: Lanes,
        s: Lanes,
        message: Lanes,
        len: *const u32,
        public_key: Lanes,
    ) -> u32;
}

/// Declares one curve's functions, and gives them as a tuple.
macro_rules! nist_functions {
    ($ecdh:ident, $sign:ident, $verify:ident) => {{
        unsafe extern "C" {
            fn $ecdh(
                secret: Lanes,
                key: Lanes,
                x: Lanes,
                y: Lanes,
                z: Lanes,
                scratch: *mut u8,
            ) -> u32;
            fn $sign(
                r: Lanes,
                s: Lanes,
                digest: Lanes,
                nonce: Lanes,
                key: Lanes,
                scratch: *mut u8,
            ) -> u32;
            fn $verify(
                r: Lanes,
                s: Lanes,
                digest: Lanes,
                x: Lanes,
                y: Lanes,
                z: Lanes,
                scratch: *mut u8,
            ) -> u32;
        }
        ($ecdh as EcdhOrSign, $sign as EcdhOrSign, $verify as Verify)
    }};
}

/// Room for any operand, aligned for 64-bit limbs.
#[repr(align(8))]
struct Operand([u8; 72]);

/// Times `call` on each group of eight jobs, where `operands(i)` gives the arguments of job `i`.
/// A job's output is the first `len` bytes of its first `shown` operands. The status must be 0,
/// which for a verification means that all eight signatures are good.
fn in_eights<const N: usize>(
    n: usize,
    (shown, len): (usize, usize),
    operands: impl Fn(usize) -> [Vec<u8>; N],
    call: impl Fn([Lanes; N]) -> u32 + 'static,
) -> Runner {
    let place = |bytes: Vec<u8>| Operand(array::from_fn(|i| bytes.get(i).copied().unwrap_or(0)));
    let mut jobs = each(n, |i| operands(i).map(place));
    let groups: Vec<[[*mut u8; LANES]; N]> = jobs
        .chunks_exact_mut(LANES)
        .map(|group| {
            let group = group.as_mut_ptr();
            array::from_fn(|k| {
                array::from_fn(|lane| unsafe { &raw mut (*group.add(lane))[k].0 }.cast())
            })
        })
        .collect();
    let run = move || {
        for group in &groups {
            assert_eq!(
                call(group.each_ref().map(|lanes| lanes as Lanes)),
                0,
                "crypto_mb failed"
            );
        }
    };
    // This closure keeps `jobs` alive for as long as the pointers to them.
    let show = move |()| {
        let output = |job: &[Operand; N]| {
            job[..shown]
                .iter()
                .flat_map(|operand| operand.0[..len].to_vec())
                .collect()
        };
        jobs.iter().map(output).collect()
    };
    Runner::new(run, show)
}

const OUTPUT: Vec<u8> = Vec::new();

fn halves(bytes: &[u8]) -> [Vec<u8>; 2] {
    let (first, second) = bytes.split_at(bytes.len() / 2);
    [first.to_vec(), second.to_vec()]
}

fn takes(n: usize) -> bool {
    const AVX512_IFMA: u64 = 1 << 32;
    n.is_multiple_of(LANES) && mbx_get_cpu_features() & AVX512_IFMA != 0
}

pub fn curve25519(kernel: &str, n: usize) -> Option<Runner> {
    static LENS: [u32; LANES] = [MESSAGE_LEN as u32; LANES];
    takes(n).then_some(())?;
    let key = |i| private_key(i, 32);
    Some(match kernel {
        "x25519_keygen" => in_eights(
            n,
            (1, 32),
            |i| [OUTPUT, key(i)],
            |[out, key]| unsafe { mbx_x25519_public_key_mb8(out, key) },
        ),
        "x25519_shared" => {
            let peer = |i| x25519_public_key(&crate::library::array(other_private_key, i)).to_vec();
            in_eights(
                n,
                (1, 32),
                |i| [OUTPUT, key(i), peer(i)],
                |[out, key, peer]| unsafe { mbx_x25519_mb8(out, key, peer) },
            )
        }
        "ed25519_sign" => {
            let operands = |i| {
                [
                    OUTPUT,
                    OUTPUT,
                    message(i),
                    key(i),
                    Signer::new(i).public_key.to_vec(),
                ]
            };
            in_eights(
                n,
                (2, 32),
                operands,
                |[r, s, message, key, public_key]| unsafe {
                    mbx_ed25519_sign_mb8(r, s, message, LENS.as_ptr(), key, public_key)
                },
            )
        }
        "ed25519_verify" => {
            let operands = |i| {
                let signer = Signer::new(i);
                let [r, s] = halves(&signer.sign());
                [r, s, signer.message, signer.public_key.to_vec()]
            };
            in_eights(n, (2, 32), operands, |[r, s, message, public_key]| unsafe {
                mbx_ed25519_verify_mb8(r, s, message, LENS.as_ptr(), public_key)
            })
        }
        _ => return None,
    })
}

pub fn nist(kernel: &str, n: usize) -> Option<Runner> {
    takes(n).then_some(())?;
    let (name, operation) = kernel.split_once('_')?;
    let (ecdh, sign, verify) = match name {
        "p256" => nist_functions!(
            mbx_nistp256_ecdh_mb8,
            mbx_nistp256_ecdsa_sign_mb8,
            mbx_nistp256_ecdsa_verify_mb8
        ),
        "p384" => nist_functions!(
            mbx_nistp384_ecdh_mb8,
            mbx_nistp384_ecdsa_sign_mb8,
            mbx_nistp384_ecdsa_verify_mb8
        ),
        "p521" => nist_functions!(
            mbx_nistp521_ecdh_mb8,
            mbx_nistp521_ecdsa_sign_mb8,
            mbx_nistp521_ecdsa_verify_mb8
        ),
        _ => return None,
    };
    let curve = Curve::named(name)?;
    let len = curve.len;
    // Keys and coordinates are little-endian limbs; digests and results are big-endian bytes.
    let limbs = |big_endian: Vec<u8>| big_endian.into_iter().rev().collect::<Vec<_>>();
    let point = |key: Vec<u8>| halves(&curve.public_key(&key)[1..]).map(limbs);
    let digest = |i| {
        let digest = curve.digest(&message(i));
        [vec![0; len - digest.len()], digest].concat()
    };
    Some(match operation {
        "ecdh" => {
            let operands = |i| {
                let [x, y] = point(other_private_key(i, len));
                [OUTPUT, limbs(private_key(i, len)), x, y]
            };
            in_eights(n, (1, len), operands, move |[out, key, x, y]| unsafe {
                ecdh(out, key, x, y, null(), null_mut())
            })
        }
        "sign" => {
            let operands = |i| {
                [
                    OUTPUT,
                    OUTPUT,
                    digest(i),
                    limbs(other_private_key(i, len)),
                    limbs(private_key(i, len)),
                ]
            };
            in_eights(
                n,
                (2, len),
                operands,
                move |[r, s, digest, nonce, key]| unsafe {
                    sign(r, s, digest, nonce, key, null_mut())
                },
            )
        }
        "verify" => {
            let operands = |i| {
                let ([r, s], [x, y]) = (halves(&curve.signature(i)), point(private_key(i, len)));
                [r, s, digest(i), x, y]
            };
            in_eights(n, (2, len), operands, move |[r, s, digest, x, y]| unsafe {
                verify(r, s, digest, x, y, null(), null_mut())
            })
        }
        _ => return None,
    })
}
