//! libcrux's ML-DSA, and the few parts of FIPS 204 that the tests need to see inside a signature.

use eccd_ffi::MlDsa;
use shake::{ExtendableOutput, Shake256, Update};

use crate::harness::array;

macro_rules! with_module {
    ($set:expr, $module:ident => $body:expr) => {
        match $set {
            MlDsa::MlDsa44 => with_module!(@ ml_dsa_44, $module, $body),
            MlDsa::MlDsa65 => with_module!(@ ml_dsa_65, $module, $body),
            MlDsa::MlDsa87 => with_module!(@ ml_dsa_87, $module, $body),
        }
    };
    (@ $name:ident, $module:ident, $body:expr) => {{
        use libcrux_ml_dsa::$name as $module;
        $body
    }};
}

pub fn public_key(set: MlDsa, seed: &[u8]) -> Vec<u8> {
    with_module!(set, m => m::generate_key_pair(array(seed)).verification_key.as_slice().to_vec())
}

pub fn sign(set: MlDsa, seed: &[u8], message: &[u8], context: &[u8], random: [u8; 32]) -> Vec<u8> {
    with_module!(set, m => {
        let key = m::generate_key_pair(array(seed)).signing_key;
        m::sign(&key, message, context, random).unwrap().as_slice().to_vec()
    })
}

pub fn verify(set: MlDsa, key: &[u8], message: &[u8], context: &[u8], signature: &[u8]) -> bool {
    use libcrux_ml_dsa::{MLDSASignature, MLDSAVerificationKey};
    signature.len() == set.signature_len()
        && with_module!(set, m => {
            let key = MLDSAVerificationKey::new(array(key));
            m::verify(&key, message, context, &MLDSASignature::new(array(signature))).is_ok()
        })
}

pub const Q: i64 = 8_380_417;

/// Table 1.
pub struct Parameters {
    pub k: usize,
    pub l: usize,
    pub omega: usize,
    pub beta: i64,
    pub gamma1: i64,
    pub gamma2: i64,
    pub challenge_len: usize,
}

impl Parameters {
    pub fn of(set: MlDsa) -> Self {
        let (k, l, omega, beta, gamma1, gamma2, challenge_len) = match set {
            MlDsa::MlDsa44 => (4, 4, 80, 78, 1 << 17, (Q - 1) / 88, 32),
            MlDsa::MlDsa65 => (6, 5, 55, 196, 1 << 19, (Q - 1) / 32, 48),
            MlDsa::MlDsa87 => (8, 7, 75, 120, 1 << 19, (Q - 1) / 32, 64),
        };
        Self {
            k,
            l,
            omega,
            beta,
            gamma1,
            gamma2,
            challenge_len,
        }
    }

    pub fn z_bits(&self) -> usize {
        self.gamma1.ilog2() as usize + 1
    }
}

pub fn shake256(parts: &[&[u8]], len: usize) -> Vec<u8> {
    let mut hash = Shake256::default();
    parts.iter().for_each(|part| hash.update(part));
    let mut out = vec![0; len];
    hash.finalize_xof_into(&mut out);
    out
}

pub fn mu(public_key: &[u8], message: &[u8], context: &[u8]) -> Vec<u8> {
    let head = [0, context.len() as u8];
    shake256(&[&shake256(&[public_key], 64), &head, context, message], 64)
}

/// How many attempts were rejected before this signature: its z is within beta of that one's mask.
pub fn rejections(set: MlDsa, seed: &[u8], mu: &[u8], random: &[u8], signature: &[u8]) -> usize {
    let p = Parameters::of(set);
    let seeds = shake256(&[seed, &[p.k as u8, p.l as u8]], 128);
    let mask_seed = shake256(&[&seeds[96..], random, mu], 64);
    let first_six = |bytes: &[u8]| {
        let fields = u128::from_le_bytes(array(&bytes[..16]));
        (0..6).map(move |i| {
            (fields >> (i * Parameters::of(set).z_bits())) as i64 & (2 * p.gamma1 - 1)
        })
    };
    let is_the_mask = |attempt: &usize| {
        let mask = shake256(&[&mask_seed, &((attempt * p.l) as u16).to_le_bytes()], 16);
        let mut pairs = first_six(&mask).zip(first_six(&signature[p.challenge_len..]));
        pairs.all(|(y, z)| (y - z).abs() <= p.beta)
    };
    (0..1000).find(is_the_mask).expect("z comes from a mask")
}
