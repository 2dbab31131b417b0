//! ECDH, ECDSA and hash-to-curve on the NIST curves.

use std::ptr::null_mut;

use aws_lc_sys as c;
use aws_lc_sys::point_conversion_form_t as Form;
use eccd_bench::Runner;
use eccd_bench::inputs::{DST, message, other_private_key, private_key};

use super::{HashFunction, Owned, digest, ok};
use crate::library::{Referee, one_by_one};

#[derive(Clone, Copy)]
pub struct Curve {
    group: unsafe extern "C" fn() -> *const c::EC_GROUP,
    hash: HashFunction,
    digest_len: usize,
    /// Of a scalar, and of a coordinate.
    pub len: usize,
}

type Key = Owned<c::EC_KEY>;

impl Curve {
    pub fn named(name: &str) -> Option<Self> {
        let curve = |group, hash, digest_len, len| {
            Some(Self {
                group,
                hash,
                digest_len,
                len,
            })
        };
        match name {
            "p256" => curve(c::EC_group_p256, c::SHA256, 32, 32),
            "p384" => curve(c::EC_group_p384, c::SHA384, 48, 48),
            "p521" => curve(c::EC_group_p521, c::SHA512, 64, 66),
            _ => None,
        }
    }

    fn group(self) -> *const c::EC_GROUP {
        unsafe { (self.group)() }
    }

    fn new_point(self) -> Owned<c::EC_POINT> {
        unsafe { Owned::new(c::EC_POINT_new(self.group()), c::EC_POINT_free) }
    }

    fn new_key(self) -> Key {
        let key = unsafe { Owned::new(c::EC_KEY_new(), c::EC_KEY_free) };
        ok(unsafe { c::EC_KEY_set_group(key.0, self.group()) });
        key
    }

    fn load(self, private_key: &[u8]) -> Key {
        let (key, scalar) = (self.new_key(), number(private_key));
        ok(unsafe { c::EC_KEY_set_private_key(key.0, scalar.0) });
        key
    }

    fn encode(self, point: &Owned<c::EC_POINT>, form: Form) -> Vec<u8> {
        let mut bytes = vec![0; 1 + 2 * self.len];
        let (out, room) = (bytes.as_mut_ptr(), bytes.len());
        let len =
            unsafe { c::EC_POINT_point2oct(self.group(), point.0, form, out, room, null_mut()) };
        bytes.truncate(len);
        bytes
    }

    fn decode(self, bytes: &[u8]) -> Owned<c::EC_POINT> {
        let (point, len) = (self.new_point(), bytes.len());
        ok(unsafe {
            c::EC_POINT_oct2point(self.group(), point.0, bytes.as_ptr(), len, null_mut())
        });
        point
    }

    /// Uncompressed.
    pub fn public_key(self, private_key: &[u8]) -> Vec<u8> {
        let (point, scalar) = (self.new_point(), number(private_key));
        ok(unsafe {
            c::EC_POINT_mul(
                self.group(),
                point.0,
                scalar.0,
                null_mut(),
                null_mut(),
                null_mut(),
            )
        });
        self.encode(&point, Form::POINT_CONVERSION_UNCOMPRESSED)
    }

    pub fn digest(self, message: &[u8]) -> Vec<u8> {
        digest::<64>(self.hash, message)[..self.digest_len].to_vec()
    }

    fn exchange(self, key: &Key, peer: &[u8]) -> Vec<u8> {
        let (point, mut secret) = (self.decode(peer), vec![0; self.len]);
        unsafe {
            let len =
                c::ECDH_compute_key(secret.as_mut_ptr().cast(), self.len, point.0, key.0, None);
            assert_eq!(len as usize, self.len);
        }
        secret
    }

    /// r, then s.
    fn sign(self, key: &Key, message: &[u8]) -> Vec<u8> {
        let (digest, mut raw) = (self.digest(message), vec![0; 2 * self.len]);
        unsafe {
            let signature = Owned::new(
                c::ECDSA_do_sign(digest.as_ptr(), digest.len(), key.0),
                c::ECDSA_SIG_free,
            );
            let halves = [
                c::ECDSA_SIG_get0_r(signature.0),
                c::ECDSA_SIG_get0_s(signature.0),
            ];
            for (out, half) in raw.chunks_mut(self.len).zip(halves) {
                ok(c::BN_bn2bin_padded(out.as_mut_ptr(), out.len(), half));
            }
        }
        raw
    }

    /// A signature of job `i`.
    pub fn signature(self, i: usize) -> Vec<u8> {
        self.sign(&self.load(&private_key(i, self.len)), &message(i))
    }

    fn verify(self, public_key: &[u8], message: &[u8], raw: &[u8]) -> bool {
        if raw.len() != 2 * self.len {
            return false;
        }
        let (key, digest) = (self.new_key(), self.digest(message));
        unsafe {
            ok(c::EC_KEY_set_public_key(key.0, self.decode(public_key).0));
            let signature = Owned::new(c::ECDSA_SIG_new(), c::ECDSA_SIG_free);
            let half = |at: usize| c::BN_bin2bn(raw[at..].as_ptr(), self.len, null_mut());
            ok(c::ECDSA_SIG_set0(signature.0, half(0), half(self.len)));
            c::ECDSA_do_verify(digest.as_ptr(), digest.len(), signature.0, key.0) == 1
        }
    }

    fn hash_to_curve(self, n: usize) -> Option<Runner> {
        let hash_to_curve = match self.len {
            32 => c::EC_hash_to_curve_p256_xmd_sha256_sswu,
            48 => c::EC_hash_to_curve_p384_xmd_sha384_sswu,
            _ => return None,
        };
        Some(one_by_one(
            n,
            |i| (self.new_point(), message(i)),
            move |(point, message)| {
                let (dst, text) = (DST.as_ptr(), message.as_ptr());
                ok(unsafe {
                    hash_to_curve(self.group(), point.0, dst, DST.len(), text, message.len())
                });
                self.encode(point, Form::POINT_CONVERSION_COMPRESSED)
            },
        ))
    }
}

fn number(big_endian: &[u8]) -> Owned<c::BIGNUM> {
    unsafe {
        Owned::new(
            c::BN_bin2bn(big_endian.as_ptr(), big_endian.len(), null_mut()),
            c::BN_free,
        )
    }
}

pub fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    if let Some(name) = kernel.strip_prefix("h2c_") {
        return Curve::named(name)?.hash_to_curve(n);
    }
    let (name, operation) = kernel.split_once('_')?;
    let curve = Curve::named(name)?;
    let key = |i| curve.load(&private_key(i, curve.len));
    Some(match operation {
        "keygen" => one_by_one(
            n,
            |i| private_key(i, curve.len),
            move |key| curve.public_key(key),
        ),
        "ecdh" => {
            let keys = |i| (key(i), curve.public_key(&other_private_key(i, curve.len)));
            one_by_one(n, keys, move |(key, peer)| curve.exchange(key, peer))
        }
        "sign" => one_by_one(
            n,
            |i| (key(i), message(i)),
            move |(key, message)| curve.sign(key, message),
        ),
        "verify" => {
            let signed = |i| {
                (
                    curve.public_key(&private_key(i, curve.len)),
                    message(i),
                    curve.signature(i),
                )
            };
            one_by_one(n, signed, move |(key, message, signature)| {
                assert!(curve.verify(key, message, signature));
                signature.clone()
            })
        }
        _ => return None,
    })
}

/// aws-lc's nonces are random, so signatures are verified, not compared.
pub fn referee(kernel: &str) -> Option<Referee> {
    let stored = kernel.ends_with("_stored");
    let kernel = kernel.trim_end_matches("_stored");
    let curve = Curve::named(
        kernel
            .strip_suffix("_sign")
            .or(kernel.strip_suffix("_verify"))?,
    )?;
    Some(Box::new(move |i, signature| {
        curve.verify(
            &curve.public_key(&private_key(if stored { 0 } else { i }, curve.len)),
            &message(i),
            signature,
        )
    }))
}
