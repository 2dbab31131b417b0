//! X448, Ed448 and the 448-bit suites, against crrl and the published vectors.

mod edges;
pub mod suites;

use crrl::ed448::{Point, PrivateKey, Scalar};
use crrl::field::GF448;
use crrl::x448::{x448, x448_base};
use eccd_ffi::{DhCurve, Eddsa, EddsaMode, Error, Kem};
use shake::{ExtendableOutput, Shake256};

use crate::harness::{Case, Rng, array, random};
use crate::vectors::{Fields, select};
use crate::{conformance, dh, eddsa};

pub fn shake256(parts: &[&[u8]], len: usize) -> Vec<u8> {
    let mut output = vec![0; len];
    Shake256::digest_xof(parts.concat(), &mut output);
    output
}

/// p + `offset`, little-endian.
pub fn p448_plus(offset: i8) -> [u8; 56] {
    let mut bytes = [0xff; 56];
    if offset > 0 {
        bytes[..28].fill(0);
    } else {
        bytes[28] = 0xfe;
    }
    bytes[0] = 0xff_u8.wrapping_add_signed(offset);
    bytes
}

const X448: dh::Oracle = dh::Oracle {
    curve: DhCurve::X448,
    private_key: |rng| random(rng, 56),
    public_key: |key| x448_base(&array(key)).to_vec(),
    exchange: |key, peer| x448(&array(peer), &array(key)).to_vec(),
};

#[test]
fn x448_keygen() {
    let patterns = [0x00, 0xff, 0x77, 0x88, 0x10, 0x80, 0x7f];
    X448.check_keygen(patterns.map(|byte| X448.keygen_case(&[byte; 56])).into());
}

#[test]
fn x448_shared() {
    let rng = &mut Rng::with_seed(2);
    let low_order = [GF448::ZERO.encode(), GF448::ONE.encode()];
    let mut odd = Vec::new();
    for peer in low_order.into_iter().chain([-1, 0, 1].map(p448_plus)) {
        let job = (random(rng, 56), peer.to_vec());
        odd.push(Case::err(job, Error::LowOrderPoint));
    }
    // Unreduced, and (half of the random ones) on the twist.
    let mut peers = vec![p448_plus(2), p448_plus(6), p448_plus(-2), [0xff; 56]];
    peers.extend((0..8).map(|_| array::<56>(&random(rng, 56))));
    for peer in &peers {
        odd.push(X448.exchange_case(&random(rng, 56), peer));
    }
    odd.extend([[0; 56], [0xff; 56]].map(|key| X448.exchange_case(&key, &peers[4])));

    // The secret is 5, which would also fit in 448 bits as p + 5.
    let mut key = random(rng, 56);
    (key[0], key[55]) = (key[0] & 0xfc, key[55] | 0x80);
    let peer = Point::mulgen(&(Scalar::ONE / Scalar::decode_reduce(&key)));
    let job = (key, peer.to_montgomery_u().encode().to_vec());
    odd.push(Case::ok(job, GF448::from_u32(5).encode()));
    X448.check_exchange(odd);
}

const ED448: eddsa::Oracle = eddsa::Oracle {
    curve: Eddsa::Ed448,
    public_key: |key| PrivateKey::from_seed(key).public_key.encode().to_vec(),
    sign: |key, input| {
        let (key, context) = (PrivateKey::from_seed(key), &input.context);
        Vec::from(match input.mode {
            EddsaMode::Pure => key.sign_ctx(context, &input.message),
            EddsaMode::Prehash => key.sign_ph(context, &shake256(&[&input.message], 64)),
            EddsaMode::Prehashed => key.sign_ph(context, &input.message),
        })
    },
};

#[test]
fn ed448_keygen() {
    ED448.check_keygen();
}

#[test]
fn ed448_sign() {
    ED448.check_sign();
}

#[test]
fn ed448_verify() {
    ED448.check_verify(edges::cases(), edges::small_order_keys());
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc7748_x448() {
    conformance::rfc7748(DhCurve::X448);
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc8032_ed448() {
    let vectors = select("rfc8032/eddsa.json", |v| {
        v.text("algorithm").starts_with("Ed448")
    });
    conformance::rfc8032(Eddsa::Ed448, &vectors);
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn rfc9180_x448() {
    conformance::rfc9180(Kem::X448);
}
