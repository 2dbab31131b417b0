//! The published vectors, on every back end and at every lane width.

use std::collections::HashSet;

use eccd_ffi::{
    Aead, Backend, DhCurve, Eddsa, EddsaMode, Engine, ExchangeJob, Hash, Kdf, Kem, Suite,
};
use serde_json::Value;

use crate::eddsa::{Input, Sign, Verify};
use crate::harness::{Case, Outcome, RANDOM_JOBS, Run, check_cases};
use crate::hpke_message::{Message, Method, Party};
use crate::vectors::{Fields, load, select};
use crate::{dh, eddsa, hash, hash_to_curve};

pub fn check<V, J>(vectors: &[V], case: impl Fn(&V) -> Case<J>, run: impl Run<J>) {
    check_cases(&vectors.iter().map(case).collect::<Vec<_>>(), run);
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn nist_sha2() {
    for &algorithm in Hash::SHA2 {
        let vectors = load(&format!("nist/{algorithm}_short.json"));
        check(
            vectors.list(),
            |v| Case::ok(v.bytes("msg"), v.bytes("output")),
            hash::run(algorithm),
        );
    }
}

pub fn rfc7748(curve: DhCurve) {
    let vectors = |file| {
        select(file, |v| {
            v.text("function").eq_ignore_ascii_case(curve.name())
        })
    };
    let single = |v: &Value| Case::ok((v.bytes("scalar"), v.bytes("u")), v.bytes("output"));
    check(
        &vectors("rfc7748/scalarmult.json"),
        single,
        dh::run_exchange(curve),
    );

    let pairs = vectors("rfc7748/dh.json");
    for [private, public, peer] in [
        ["alice_private", "alice_public", "bob_public"],
        ["bob_private", "bob_public", "alice_public"],
    ] {
        check(
            &pairs,
            |v| Case::ok(v.bytes(private), v.bytes(public)),
            dh::run_keygen(curve),
        );
        check(
            &pairs,
            |v| Case::ok((v.bytes(private), v.bytes(peer)), v.bytes("shared")),
            dh::run_exchange(curve),
        );
    }

    for v in vectors("rfc7748/iterated.json") {
        for backend in Backend::available().filter(|_| v.number("iterations") <= 1000) {
            iterate(Engine::new(backend, Engine::MAX_LANES).unwrap(), &v);
        }
    }
}

/// RFC 7748, section 5.2.
fn iterate(engine: Engine, v: &Value) {
    let curve = v.text("function").parse().unwrap();
    let (mut k, mut u) = (v.bytes("start"), v.bytes("start"));
    for _ in 0..v.number("iterations") {
        let job = ExchangeJob {
            private_key: &k,
            peer_public_key: &u,
        };
        let next = engine.exchange(curve, &[job]).into_single().unwrap();
        (k, u) = (next.to_vec(), k);
    }
    assert_eq!(k, v.bytes("output"), "{curve}, {engine:?}");
}

/// The vectors of a million iterations take minutes, so they run only if that many jobs are asked for.
#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc7748_longest_iterations() {
    let fits = |v: &Value| v.number("iterations") <= 1.max(*RANDOM_JOBS);
    for v in select("rfc7748/iterated.json", fits) {
        iterate(Engine::default(), &v);
        println!("{}: {} iterations", v.text("function"), v["iterations"]);
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc7748_x25519() {
    rfc7748(DhCurve::X25519);
}

pub fn rfc8032(curve: Eddsa, vectors: &[Value]) {
    let input = |v: &Value| Input {
        message: v.bytes("message"),
        context: v.optional_bytes("context").unwrap_or_default(),
        mode: match v["algorithm"].as_str() {
            Some(algorithm) if algorithm.ends_with("ph") => EddsaMode::Prehash,
            _ => EddsaMode::Pure,
        },
    };
    check(
        vectors,
        |v| Case::ok(v.bytes("secret_key"), v.bytes("public_key")),
        eddsa::run_keygen(curve),
    );
    let sign = |v: &Value| Sign {
        private_key: v.bytes("secret_key"),
        loaded: None,
        input: input(v),
    };
    check(
        vectors,
        |v| Case::ok(sign(v), v.bytes("signature")),
        eddsa::run_sign(curve),
    );
    let verify = |v: &Value| Verify {
        public_key: v.bytes("public_key"),
        input: input(v),
        signature: v.bytes("signature"),
    };
    check(
        vectors,
        |v| verify(v).expect(true),
        eddsa::run_verify(curve),
    );
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc8032_ed25519() {
    let vectors = select("rfc8032/eddsa.json", |v| {
        v.text("algorithm").starts_with("Ed25519")
    });
    rfc8032(Eddsa::Ed25519, &vectors);
    rfc8032(
        Eddsa::Ed25519,
        load("rfc8032/ed25519_sign_input.json").list(),
    );
}

/// `encode` makes a point from its big-endian coordinates, uncompressed if it is told so.
pub fn rfc9380(suite: Suite, encode: fn(Vec<u8>, Vec<u8>, bool) -> Vec<u8>) {
    let file = load(&format!("rfc9380/{}.json", suite.name().replace(':', "-")));
    assert_eq!(file.text("ciphersuite").parse(), Ok(suite));
    for uncompressed in [false, true] {
        let case = |v: &Value| {
            let job = hash_to_curve::Job {
                message: v.text("msg").into(),
                dst: file.text("dst").into(),
                uncompressed,
            };
            Case::ok(
                job,
                encode(v["P"].bytes("x"), v["P"].bytes("y"), uncompressed),
            )
        };
        check(file["vectors"].list(), case, hash_to_curve::run(suite));
    }
}

pub fn montgomery_point(mut u: Vec<u8>, mut v: Vec<u8>, uncompressed: bool) -> Vec<u8> {
    u.reverse();
    v.reverse();
    if uncompressed { [u, v].concat() } else { u }
}

fn edwards25519_point(x: Vec<u8>, mut y: Vec<u8>, uncompressed: bool) -> Vec<u8> {
    if uncompressed {
        return montgomery_point(x, y, true);
    }
    y[0] |= x[31] << 7;
    y.reverse();
    y
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9380_25519() {
    rfc9380(Suite::Edwards25519Ro, edwards25519_point);
    rfc9380(Suite::Edwards25519Nu, edwards25519_point);
    rfc9380(Suite::Curve25519Ro, montgomery_point);
    rfc9380(Suite::Curve25519Nu, montgomery_point);
}

/// The first message of a context: a single shot has no other.
pub fn hpke_message(v: &Value) -> Message {
    let id = |name| v.number(name) as u16;
    let first = |name| {
        v["encryptions"]
            .get(0)
            .map_or(Vec::new(), |first| first.bytes(name))
    };
    let exports = v["exports"].list().iter();
    Message {
        recipient: Party::new(v.bytes("skRm"), v.bytes("pkRm")),
        sender: v
            .optional_bytes("skSm")
            .map(|key| Party::new(key, v.bytes("pkSm"))),
        // ML-KEM takes its randomness as it is.
        ephemeral_key: v.optional_bytes("skEm").unwrap_or_else(|| v.bytes("ikmE")),
        kdf: Some(
            *Kdf::ALL
                .iter()
                .find(|kdf| kdf.id() == id("kdf_id"))
                .unwrap(),
        ),
        aead: *Aead::ALL
            .iter()
            .find(|aead| aead.id() == id("aead_id"))
            .unwrap(),
        info: v.bytes("info"),
        aad: first("aad"),
        psk: v.optional_bytes("psk"),
        psk_id: v.optional_bytes("psk_id"),
        exports: exports
            .clone()
            .map(|e| (e.bytes("exporter_context"), e.number("L")))
            .collect(),
        plaintext: first("pt"),
        enc: v.bytes("enc"),
        shared_secret: v.bytes("shared_secret"),
        ciphertext: first("ct"),
        exported: exports.map(|e| e.bytes("exported_value")).collect(),
    }
}

pub fn rfc9180(kem: Kem) {
    let vectors = select("rfc9180/test-vectors.json", |v| v["kem_id"] == kem.id());
    assert_eq!(
        vectors
            .iter()
            .map(|v| v.number("mode"))
            .collect::<HashSet<_>>()
            .len(),
        4
    );
    for method in Method::ALL {
        let cases: Vec<_> = vectors
            .iter()
            .map(|v| method.case(hpke_message(v)))
            .collect();
        check_cases(&cases, |engine, messages| method.run(kem, engine, messages));
    }
    for [seed, private, public] in [["ikmR", "skRm", "pkRm"], ["ikmE", "skEm", "pkEm"]] {
        let case =
            |v: &Value| Case::ok(v.bytes(seed), [v.bytes(private), v.bytes(public)].concat());
        check_cases(
            &vectors.iter().map(case).collect::<Vec<_>>(),
            |engine, seeds| {
                let pairs = engine.derive_hpke_key_pairs(kem, seeds);
                Outcome::of(pairs, |pair| {
                    [pair.private_key(), pair.public_key()].concat()
                })
            },
        );
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9180_x25519() {
    rfc9180(Kem::X25519);
}
