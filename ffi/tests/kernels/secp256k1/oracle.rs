//! libsecp256k1, and RustCrypto for hashing to the curve, which that library lacks.

use eccd_ffi::{Ecdsa, Suite};
use k256::elliptic_curve::sec1::ToSec1Point;
use k256::hash2curve::GroupDigest;
use secp256k1::constants::CURVE_ORDER;
use secp256k1::ecdsa::RecoverableSignature;
use secp256k1::{Message, PublicKey, SecretKey, ecdh};

use crate::harness::array;
use crate::nist::oracle::Curve;

pub fn secret_key(key: &[u8]) -> SecretKey {
    SecretKey::from_secret_bytes(array(key)).unwrap()
}

pub const SECP256K1: Curve = Curve {
    name: "secp256k1",
    ecdsa: Ecdsa::Secp256k1,
    suites: [Suite::Secp256k1Ro, Suite::Secp256k1Nu],
    order: || CURVE_ORDER.to_vec(),
    public_key: |key| {
        secret_key(key)
            .public_key()
            .serialize_uncompressed()
            .to_vec()
    },
    multiply: |key, point| {
        let point = PublicKey::from_slice(point).ok()?;
        Some(
            [
                &[4][..],
                &ecdh::shared_secret_point(&point, &secret_key(key)),
            ]
            .concat(),
        )
    },
    sign: |key, _, digest| {
        let digest = Message::from_digest(array(&digest[..32]));
        let signature = RecoverableSignature::sign_ecdsa_recoverable(digest, &secret_key(key));
        let (id, raw) = signature.serialize_compact();
        let der = signature.to_standard().serialize_der().to_vec();
        vec![der, raw.to_vec(), [&raw[..], &[id.to_u8()]].concat()]
    },
    hash_to_curve: |message, dst, random_oracle| {
        let point = match random_oracle {
            true => k256::Secp256k1::hash_from_bytes(&[message], &[dst]),
            false => k256::Secp256k1::encode_from_bytes(&[message], &[dst]),
        };
        point
            .unwrap()
            .to_affine()
            .to_sec1_point(false)
            .as_bytes()
            .to_vec()
    },
};
