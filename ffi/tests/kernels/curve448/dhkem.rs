//! DHKEM(X448), which the `hpke` crate lacks, against RFC 9180's section 4.1 on crrl.

use crrl::x448::{x448, x448_base};
use eccd_ffi::Kem;
use hkdf::Hkdf;
use sha2::Sha512;

use crate::harness::{Rng, array, random};
use crate::hpke_oracle::{Message, Method, Party, check_random_messages};

const SUITE: &[u8] = b"HPKE-v1KEM\x00\x21";

fn party(rng: &mut Rng) -> Party {
    let private_key = random(rng, 56);
    let public_key = x448_base(&array(&private_key)).into();
    Party::new(private_key, public_key)
}

fn encapsulated(rng: &mut Rng) -> Message {
    let (recipient, ephemeral) = (party(rng), party(rng));
    let sender = rng.bool().then(|| party(rng));
    let exchange = |own: &Party| x448(&array(&recipient.public_key), &array(&own.private_key));
    let mut ikm = [SUITE, b"eae_prk", &exchange(&ephemeral)].concat();
    let mut info = [&[0, 64], SUITE, b"shared_secret"].concat();
    info.extend(ephemeral.public_key.iter().chain(&recipient.public_key));
    if let Some(sender) = &sender {
        ikm.extend(exchange(sender));
        info.extend(&sender.public_key);
    }
    let mut shared_secret = vec![0; 64];
    let hkdf = Hkdf::<Sha512>::new(None, &ikm);
    hkdf.expand(&info, &mut shared_secret).unwrap();
    Message {
        recipient,
        sender,
        ephemeral_key: ephemeral.private_key,
        enc: ephemeral.public_key,
        shared_secret,
        ..Message::default()
    }
}

#[test]
fn random_messages() {
    check_random_messages(Kem::X448, &[Method::Encap, Method::Decap], encapsulated);
}
