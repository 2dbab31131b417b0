//! bindgen's output, a file for each header. Do not edit; after changing a header run
//! `cargo check -p eccd-ffi --features bindgen`.
#![allow(dead_code, non_camel_case_types)]

include!("dh.rs");
include!("ecdsa.rs");
include!("engine.rs");
include!("group.rs");
include!("hash.rs");
include!("hash_to_curve.rs");
include!("hpke.rs");
include!("key_table.rs");
include!("ladder.rs");
include!("mldsa.rs");
include!("mlkem.rs");
include!("oprf.rs");
include!("schnorr.rs");
include!("sign.rs");
include!("uniform.rs");
include!("xmss.rs");
