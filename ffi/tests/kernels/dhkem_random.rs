//! RFC 9180's section 4.1 on crrl and aws-lc. The `hpke` crate lacks X448, and is too slow for long
//! runs on the NIST curves.

use crrl::x448::{x448, x448_base};
use eccd_ffi::Kem;
use hkdf::Hkdf;
use hkdf::hmac::EagerHash;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::harness::{Rng, array, random};
use crate::hpke_oracle::{Message, Method, Party, check_random_messages};
use crate::nist::aws_lc::multiply;
use crate::nist::oracle::{Curve, P256, P384, P521, x_of};

fn check<H: EagerHash>(
    (kem, id): (Kem, u8),
    party: impl Fn(&mut Rng) -> Party,
    exchange: impl Fn(&[u8], &[u8]) -> Vec<u8>,
) {
    let suite = &[&b"HPKE-v1KEM\0"[..], &[id]].concat()[..];
    check_random_messages(kem, &[Method::Encap, Method::Decap], |rng| {
        let (recipient, ephemeral) = (party(rng), party(rng));
        let sender = rng.bool().then(|| party(rng));
        let secret = |own: &Party| exchange(&own.private_key, &recipient.public_key);
        let mut shared_secret = vec![0; <H as Digest>::output_size()];
        let mut ikm = [suite, b"eae_prk", &secret(&ephemeral)].concat();
        let mut info = [&[0, shared_secret.len() as u8], suite, b"shared_secret"].concat();
        info.extend(ephemeral.public_key.iter().chain(&recipient.public_key));
        if let Some(sender) = &sender {
            ikm.extend(secret(sender));
            info.extend(&sender.public_key);
        }
        let hkdf = Hkdf::<H>::new(None, &ikm);
        hkdf.expand(&info, &mut shared_secret).unwrap();
        Message {
            recipient,
            sender,
            ephemeral_key: ephemeral.private_key,
            enc: ephemeral.public_key,
            shared_secret,
            ..Message::default()
        }
    });
}

fn check_nist<H: EagerHash>(curve: &Curve, id: u8) {
    let party = |rng: &mut Rng| {
        let private_key = curve.random_key(rng);
        let public_key = multiply(&private_key, None);
        Party::new(private_key, public_key)
    };
    let exchange = |key: &[u8], peer: &[u8]| x_of(&multiply(key, Some(peer))).to_vec();
    check::<H>((curve.kem, id), party, exchange);
}

#[test]
fn curve448() {
    let party = |rng: &mut Rng| {
        let private_key = random(rng, 56);
        let public_key = x448_base(&array(&private_key)).into();
        Party::new(private_key, public_key)
    };
    let exchange = |key: &[u8], peer: &[u8]| x448(&array(peer), &array(key)).into();
    check::<Sha512>((Kem::X448, 0x21), party, exchange);
}

#[test]
fn p256() {
    check_nist::<Sha256>(&P256, 0x10);
}

#[test]
fn p384() {
    check_nist::<Sha384>(&P384, 0x11);
}

#[test]
fn p521() {
    check_nist::<Sha512>(&P521, 0x12);
}
