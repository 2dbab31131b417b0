//! Key generation and exchange.

use eccd_ffi::{DhCurve, Engine, ExchangeJob};

use crate::inputs::{each, other_private_key, private_key};
use crate::outputs::{as_is, runner, values};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("x25519_keygen", |e, n| keygen(e, n, DhCurve::X25519)),
    Workload::new("x25519_shared", |e, n| exchange(e, n, DhCurve::X25519)),
    Workload::new("x448_keygen", |e, n| keygen(e, n, DhCurve::X448)),
    Workload::new("x448_shared", |e, n| exchange(e, n, DhCurve::X448)),
    Workload::new("p256_keygen", |e, n| keygen(e, n, DhCurve::P256)),
    Workload::new("p256_ecdh", |e, n| exchange(e, n, DhCurve::P256)),
    Workload::new("p384_keygen", |e, n| keygen(e, n, DhCurve::P384)),
    Workload::new("p384_ecdh", |e, n| exchange(e, n, DhCurve::P384)),
    Workload::new("p521_keygen", |e, n| keygen(e, n, DhCurve::P521)),
    Workload::new("p521_ecdh", |e, n| exchange(e, n, DhCurve::P521)),
    Workload::new("secp256k1_keygen", |e, n| keygen(e, n, DhCurve::Secp256k1)),
    Workload::new("secp256k1_ecdh", |e, n| exchange(e, n, DhCurve::Secp256k1)),
    Workload::new("gls254_keygen", |e, n| keygen(e, n, DhCurve::Gls254)),
    Workload::new("gls254_ecdh", |e, n| exchange(e, n, DhCurve::Gls254)),
];

pub(super) fn dh_keys(n: usize, curve: DhCurve, key: fn(usize, usize) -> Vec<u8>) -> Vec<Vec<u8>> {
    let mut keys = each(n, |i| key(i, curve.private_key_len()));
    if curve == DhCurve::Gls254 {
        // Its order has 253 bits.
        keys.iter_mut().for_each(|key| key[0] &= 0x1f);
    }
    keys
}

fn keygen(engine: Engine, n: usize, curve: DhCurve) -> Runner {
    let keys = dh_keys(n, curve, private_key);
    runner(
        move || engine.key_pairs(curve, &keys),
        |_, pair| pair.public_key.to_vec(),
    )
}

fn exchange(engine: Engine, n: usize, curve: DhCurve) -> Runner {
    let keys = dh_keys(n, curve, private_key);
    let peers = dh_keys(n, curve, other_private_key);
    let peers = values(engine.key_pairs(curve, &peers));
    let run = move || {
        let job = |i: usize| ExchangeJob {
            private_key: &keys[i],
            peer_public_key: &peers[i].public_key,
        };
        engine.exchange(curve, &each(n, job))
    };
    runner(run, as_is)
}
