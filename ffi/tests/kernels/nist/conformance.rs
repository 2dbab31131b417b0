//! The published vectors, on every back end and at every lane width.

use eccd_ffi::{Engine, SignatureFormat};
use serde_json::Value;

use super::ecdsa::{Signed, run_sign, run_verify};
use super::oracle::{CURVES, Curve, P256, P384, P521, in_form, integer};
use crate::conformance::{check, rfc9180, rfc9380};
use crate::dh::{run_exchange, run_keygen};
use crate::harness::Case;
use crate::hpke_message::{Message, Method, Party};
use crate::vectors::{Fields, select};

fn vectors(file: &str, curve: &Curve) -> Vec<Value> {
    select(file, |v| v.text("curve") == curve.name)
}

/// The named integers, each at the curve's width.
fn integers(curve: &Curve, v: &Value, names: &[&str]) -> Vec<u8> {
    let fixed = |name: &&str| curve.bytes(&integer(&v.bytes(name)));
    names.iter().flat_map(fixed).collect()
}

fn point(curve: &Curve, v: &Value, names: [&str; 2]) -> Vec<u8> {
    [vec![4], integers(curve, v, &names)].concat()
}

fn check_public_keys(curve: &Curve, vectors: &[Value]) {
    let case = |v: &Value| Case::ok(integers(curve, v, &["d"]), point(curve, v, ["qx", "qy"]));
    check(vectors, case, run_keygen(curve.dh()));
}

fn signed(curve: &Curve, v: &Value) -> Signed {
    Signed {
        private_key: v
            .get("d")
            .map_or(Vec::new(), |_| integers(curve, v, &["d"])),
        public_key: point(curve, v, ["qx", "qy"]),
        message: v.bytes("msg"),
        hash: v.text("hash").replace('-', "").parse().unwrap(),
        is_digest: false,
        format: SignatureFormat::Raw,
        signature: integers(curve, v, &["r", "s"]),
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn cavp_ecdh() {
    for curve in CURVES {
        let vectors = vectors("nist/ecc_cdh.json", curve);
        let case = |v: &Value| {
            let job = (
                integers(curve, v, &["d"]),
                point(curve, v, ["peer_x", "peer_y"]),
            );
            Case::ok(job, integers(curve, v, &["z"]))
        };
        check(&vectors, case, run_exchange(curve.dh()));
        check_public_keys(curve, &vectors);
    }
}

/// Signing takes no chosen nonce, so SigGen's signatures are verified.
#[test]
#[ignore = "needs ECC_VECTORS"]
fn cavp_ecdsa() {
    for curve in CURVES {
        let files = ["nist/ecdsa_siggen.json", "nist/ecdsa_sigver.json"];
        let [made, tried] = files.map(|file| vectors(file, curve));
        check_public_keys(curve, &made);
        let case = |v: &Value| signed(curve, v).verdict(v["valid"] != false);
        check(&[made, tried].concat(), case, run_verify(curve.ecdsa));
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc6979() {
    for curve in CURVES {
        let vectors = vectors("rfc6979/ecdsa.json", curve);
        check_public_keys(curve, &vectors);
        check(
            &vectors,
            |v| signed(curve, v).signing(),
            run_sign(curve.ecdsa),
        );
        check(
            &vectors,
            |v| signed(curve, v).verdict(true),
            run_verify(curve.ecdsa),
        );
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9380_sswu() {
    for suite in CURVES.iter().flat_map(|curve| curve.suites) {
        rfc9380(suite, |x, y, uncompressed| {
            in_form([vec![4], x, y].concat(), uncompressed)
        });
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9180_dhkem() {
    rfc9180(P256.kem());
    rfc9180(P521.kem());

    let vectors = select("rfc9180/draft_p384_kem.json", |v| {
        v["kem_id"] == P384.kem().id()
    });
    let message = |v: &Value| {
        let seeds = [v.bytes("ikmR"), v.bytes("ikmE")];
        let pairs = Engine::default().derive_hpke_key_pairs(P384.kem(), &seeds);
        let key = |i: usize| pairs[i].as_ref().unwrap().private_key().to_vec();
        assert_eq!(key(0), v.bytes("skRm"));
        Message {
            recipient: Party::new(key(0), v.bytes("pkRm")),
            ephemeral_key: key(1),
            enc: v.bytes("enc"),
            shared_secret: v.bytes("shared_secret"),
            ..Message::default()
        }
    };
    for method in [Method::Encap, Method::Decap] {
        check(
            &vectors,
            |v| method.case(message(v)),
            |engine: &Engine, messages: &[&Message]| method.run(P384.kem(), engine, messages),
        );
    }
}
