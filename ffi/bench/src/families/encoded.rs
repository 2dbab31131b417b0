//! Workloads with keys that look random. The number of attempts to encode is itself random.

use eccd_ffi::{Codec, Engine, ExchangeJob, PublicKey, Representative};

use super::dh::dh_keys;
use crate::inputs::{each, private_key};
use crate::outputs::{runner, values};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("gls254_encode", |e, n| encode(e, n, Codec::Gls254Squared)).of("gls254_squared_encode"),
    Workload::new("gls254_decode", |e, n| decode(e, n, Codec::Gls254Squared)).of("gls254_squared_decode"),
    Workload::new("encoded_gls254", |e, n| exchange(e, n, Codec::Gls254Squared)).at(&[1, 8]).of("gls254_squared_keygen"),
    Workload::new("encoded_x25519", |e, n| exchange(e, n, Codec::Curve25519Elligator2)).at(&[1, 8]).of("curve25519_elligator2_keygen"),
    Workload::new("encoded_x25519_squared", |e, n| exchange(e, n, Codec::Curve25519Squared)).at(&[1, 8]).of("curve25519_squared_keygen"),
];

fn public_keys(engine: Engine, n: usize, codec: Codec) -> Vec<PublicKey> {
    let keys = dh_keys(n, codec.curve(), private_key);
    let pairs = values(engine.key_pairs(codec.curve(), &keys));
    pairs.iter().map(|pair| pair.public_key).collect()
}

fn encoded_keys(engine: Engine, n: usize, codec: Codec) -> Vec<Representative> {
    let pairs = values(engine.generate_encoded_key_pairs(codec, n));
    pairs.iter().map(|pair| pair.representative).collect()
}

fn encode(engine: Engine, n: usize, codec: Codec) -> Runner {
    let keys = public_keys(engine, n, codec);
    let run = move || engine.encode_public_keys(codec, &keys);
    runner(run, |_, string| string.to_vec()).averaged(n)
}

fn decode(engine: Engine, n: usize, codec: Codec) -> Runner {
    let strings = encoded_keys(engine, n, codec);
    let run = move || engine.decode_points(codec, &strings);
    runner(run, |_, key| key.to_vec())
}

/// One party's whole work: a fresh encoded key, decoding the peer's, and the exchange.
fn exchange(engine: Engine, n: usize, codec: Codec) -> Runner {
    let received = encoded_keys(engine, n, codec);
    let run = move || {
        let pairs = values(engine.generate_encoded_key_pairs(codec, n));
        let peers = values(engine.decode_points(codec, &received));
        let job = |i: usize| ExchangeJob {
            private_key: &pairs[i].private_key,
            peer_public_key: &peers[i],
        };
        engine.exchange(codec.curve(), &each(n, job))
    };
    runner(run, |_, secret| secret.to_vec()).averaged(n)
}
