//! RFC 9180's section 4.1 on crrl and aws-lc, under the `hpke` crate's key schedule. That crate
//! lacks X448, and its own NIST curves are too slow for long runs.

use ::hpke::hybrid_array::ArraySize;
use crrl::x448::{x448, x448_base};
use eccd_ffi::Kem;
use hkdf::Hkdf;
use hkdf::hmac::EagerHash;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::harness::{Rng, array, random};
use crate::hpke::check_derive;
use crate::hpke_crate::seal_under_secret;
use crate::hpke_message::{Message, Method, Party, any_draft, check_random_messages};
use crate::nist::aws_lc::multiply;
use crate::nist::oracle::{Curve, P256, P384, P521, integer, x_of};

/// Sealed messages share so many recipients and senders. Each has its own ephemeral key.
const KNOWN_PARTIES: usize = 32;
const X448_ID: u16 = 0x21;

#[derive(Clone, Copy)]
enum Part {
    Encapsulation,
    Sealing,
}

/// Section 4's LabeledExtract without a salt, then LabeledExpand. Each input starts with its label.
fn extract_and_expand<H: EagerHash>(kem_id: u16, ikm: &[u8], info: &[u8], len: usize) -> Vec<u8> {
    let suite = &[&b"HPKE-v1KEM"[..], &kem_id.to_be_bytes()].concat()[..];
    let hkdf = Hkdf::<H>::new(None, &[suite, ikm].concat());
    let mut output = vec![0; len];
    let info = [&[0, len as u8], suite, info].concat();
    hkdf.expand(&info, &mut output).unwrap();
    output
}

fn check<const ID: u16, H: EagerHash<OutputSize: ArraySize>>(
    (kem, part): (Kem, Part),
    party: impl Fn(&mut Rng) -> Party,
    exchange: impl Fn(&Party, &Party) -> Vec<u8>,
) {
    let encap = |rng: &mut Rng, lasting: &dyn Fn(&mut Rng) -> Party| {
        let (mut m, ephemeral) = (any_draft(rng), party(rng));
        m.recipient = lasting(rng);
        m.sender = m.sender.map(|_| lasting(rng));
        let mut ikm = [&b"eae_prk"[..], &exchange(&ephemeral, &m.recipient)].concat();
        let mut info = b"shared_secret".to_vec();
        info.extend(ephemeral.public_key.iter().chain(&m.recipient.public_key));
        if let Some(sender) = &m.sender {
            ikm.extend(exchange(sender, &m.recipient));
            info.extend(&sender.public_key);
        }
        Message {
            shared_secret: extract_and_expand::<H>(ID, &ikm, &info, <H as Digest>::output_size()),
            ephemeral_key: ephemeral.private_key,
            enc: ephemeral.public_key,
            ..m
        }
    };
    match part {
        Part::Encapsulation => {
            check_random_messages(kem, &[Method::Encap, Method::Decap], |rng| {
                encap(rng, &party)
            });
        }
        Part::Sealing => {
            let rng = &mut Rng::with_seed(9180);
            let known = [(); KNOWN_PARTIES].map(|()| party(rng).often_loaded(kem, rng));
            check_random_messages(kem, &[Method::Seal, Method::Open], |rng| {
                let mut m = encap(rng, &|rng| rng.choice(&known).unwrap().clone());
                seal_under_secret::<ID, H::OutputSize>(kem, &mut m);
                m
            });
        }
    }
}

fn check_nist<const ID: u16, H: EagerHash<OutputSize: ArraySize>>(curve: &Curve, part: Part) {
    let party = |rng: &mut Rng| {
        let private_key = curve.random_key(rng);
        let public_key = multiply(&private_key, None);
        Party::new(private_key, public_key)
    };
    // A multiple of the generator takes a third of the time of any other.
    let exchange = |a: &Party, b: &Party| {
        let product = integer(&a.private_key) * integer(&b.private_key) % curve.order();
        x_of(&multiply(&curve.bytes(&product), None)).to_vec()
    };
    check::<ID, H>((curve.kem(), part), party, exchange);
}

fn x448_party(private_key: Vec<u8>) -> Party {
    let public_key = x448_base(&array(&private_key)).into();
    Party::new(private_key, public_key)
}

fn check_curve448(part: Part) {
    let party = |rng: &mut Rng| x448_party(random(rng, 56));
    let exchange =
        |a: &Party, b: &Party| x448(&array(&b.public_key), &array(&a.private_key)).into();
    check::<X448_ID, Sha512>((Kem::X448, part), party, exchange);
}

/// Section 7.1.3.
#[test]
fn x448_derive() {
    check_derive(Kem::X448, |seed| {
        let ikm = [b"dkp_prk", seed].concat();
        x448_party(extract_and_expand::<Sha512>(X448_ID, &ikm, b"sk", 56))
    });
}

macro_rules! both_parts {
    ($curve:ident, $check:expr) => {
        mod $curve {
            use super::*;

            #[test]
            fn encap_and_decap() {
                $check(Part::Encapsulation);
            }

            #[test]
            fn seal_and_open() {
                $check(Part::Sealing);
            }
        }
    };
}

both_parts!(curve448, check_curve448);
both_parts!(p256, |part| check_nist::<0x10, Sha256>(&P256, part));
both_parts!(p384, |part| check_nist::<0x11, Sha384>(&P384, part));
both_parts!(p521, |part| check_nist::<0x12, Sha512>(&P521, part));
