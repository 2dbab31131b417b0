//! NIST's vectors for ML-KEM, and those of draft-ietf-hpke-pq.

use eccd_ffi::{Engine, Error, Field, Kem};
use serde_json::Value;

use super::{PLAIN, run_long_keys};
use crate::conformance::{check, hpke_message};
use crate::harness::{Case, Outcome};
use crate::hpke_message::{Message, Method, Party};
use crate::vectors::{Fields, load};

/// Runs `body` on each set's vectors in a file, some of which leave a set out.
fn for_each_set(file: &str, body: impl Fn(Kem, &[Value])) {
    let all = load(&format!("fips203/{file}.json"));
    let mut checked = 0;
    for kem in PLAIN {
        let of_set = |v: &&Value| format!("hpke-{}", v.text("params")).parse() == Ok(kem);
        let vectors: Vec<_> = all.list().iter().filter(of_set).cloned().collect();
        if !vectors.is_empty() {
            body(kem, &vectors);
        }
        checked += vectors.len();
    }
    assert!(checked > 0 && checked == all.list().len());
}

fn to(public_key: Vec<u8>, ephemeral_key: Vec<u8>) -> Message {
    Message {
        recipient: Party::new(Vec::new(), public_key),
        ephemeral_key,
        ..Message::default()
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn fips203_keygen() {
    for_each_set("keygen", |kem, vectors| {
        let joined = |v: &Value, names: [&str; 2]| names.map(|name| v.bytes(name)).concat();
        let case = |v: &Value| Case::ok(joined(v, ["d", "z"]), joined(v, ["ek", "dk"]));
        check(vectors, case, |engine: &Engine, seeds: &[&Vec<u8>]| {
            let pairs = engine.hpke_key_pairs(kem, seeds);
            let expanded = engine.expand_hpke_keys(kem, &Vec::from_iter(pairs.iter().flatten()));
            Outcome::of(expanded, |pair| {
                [pair.public_key(), pair.decapsulation_key().unwrap()].concat()
            })
        });
    });
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn fips203_encap() {
    for_each_set("encap", |kem, vectors| {
        let case = |v: &Value| {
            Case::ok(
                to(v.bytes("ek"), v.bytes("m")),
                [v.bytes("c"), v.bytes("k")].concat(),
            )
        };
        check(vectors, case, |engine: &Engine, jobs: &[&Message]| {
            Method::Encap.run(kem, engine, jobs)
        });
    });
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn fips203_decap() {
    for_each_set("decap", |kem, vectors| {
        let case = |v: &Value| Case::ok([v.bytes("dk"), v.bytes("c")], v.bytes("k"));
        check(vectors, case, run_long_keys(kem));
    });
}

/// Each of NIST's invalid keys has the wrong length.
#[test]
#[ignore = "needs ECC_VECTORS"]
fn fips203_key_check() {
    for_each_set("ek_check", |kem, vectors| {
        for v in vectors {
            let public_key = &v.bytes("ek");
            let job = eccd_ffi::EncapJob {
                public_key,
                sender: None,
            };
            let error = Engine::default()
                .hpke_encap(kem, &[job])
                .into_single()
                .err();
            let (field, expected, actual) =
                (Field::PublicKey, kem.public_key_len(), public_key.len());
            assert_eq!(
                error,
                (v["valid"] == false).then_some(Error::Length {
                    field,
                    expected,
                    actual
                })
            );
        }
    });
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn hpke_pq() {
    let all = load("hpke-pq/vectors.json");
    assert!(!all.list().is_empty());
    for vectors in all.list().chunks(1) {
        let kem = *Kem::ALL
            .iter()
            .find(|kem| vectors[0]["kem_id"] == kem.id())
            .unwrap();
        for method in Method::ALL {
            let run = |engine: &Engine, jobs: &[&Message]| method.run(kem, engine, jobs);
            check(vectors, |v| method.case(hpke_message(v)), run);
        }
        let case =
            |v: &Value| Case::ok(v.bytes("ikmR"), [v.bytes("skRm"), v.bytes("pkRm")].concat());
        check(vectors, case, |engine: &Engine, seeds: &[&Vec<u8>]| {
            let pairs = engine.derive_hpke_key_pairs(kem, seeds);
            Outcome::of(pairs, |pair| {
                [pair.private_key(), pair.public_key()].concat()
            })
        });
    }
}
