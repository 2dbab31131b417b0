//! X-Wing (draft-connolly-cfrg-xwing-kem): X25519 in our lanes, ML-KEM-768 a job at a time.

use std::sync::Arc;

use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768, KeyExport};
use sha3::{Digest, Sha3_256};
use shake::{ExtendableOutput, Shake256, Update, XofReader};

use super::Enc;
use crate::bytes::wiping_stack;
use crate::call::{Call, peek};
use crate::key::{RawKeys, same_algorithm};
use crate::{
    DecapJob, DhCurve, EncapJob, Encapsulated, Error, ExchangeJob, Field, Kem, KemKeyPair, KeyPair,
    PrivateKey, Result, Secret, SharedSecret,
};

const KEM: Kem = Kem::XWing;
const CURVE: DhCurve = DhCurve::X25519;

/// Of the private key, of X25519's keys, and of every shared secret.
const SHORT: usize = 32;
const ML_KEM_SEED: usize = 64;
pub(super) const PUBLIC_KEY_LEN: usize = 1184 + SHORT;
pub(super) const ENC_LEN: usize = 1088 + SHORT;

/// ML-KEM's message, then the ephemeral X25519 key.
pub(super) const RANDOMNESS_LEN: usize = 2 * SHORT;

/// What ML-KEM's optimised code leaves on the stack lies within this.
const STACK_BYTES: usize = 96 << 10;

/// What a key pair holds besides its X25519 part.
#[derive(Debug, PartialEq)]
pub(super) struct Expanded {
    pub seed: PrivateKey,
    pub public_key: Vec<u8>,
    ml_kem: DecapsulationKey768,
}

impl Eq for Expanded {}

/// Every caller has checked the length.
fn array<'a, A: TryFrom<&'a [u8]>>(bytes: &'a [u8]) -> A {
    A::try_from(bytes).unwrap_or_else(|_| unreachable!("the length is known"))
}

fn secret<const N: usize>(bytes: &[u8]) -> Secret<N> {
    let mut secret = Secret::zeroed(bytes.len());
    secret.set(bytes);
    secret
}

fn shake256<const N: usize>(parts: &[&[u8]], len: usize) -> Secret<N> {
    let mut shake = Shake256::default();
    parts.iter().for_each(|part| shake.update(part));
    let mut out = [0; N];
    shake.finalize_xof().read(&mut out[..len]);
    secret(&out[..len])
}

fn combine(ml_kem: &[u8], x25519: &[u8], ephemeral: &[u8], recipient: &[u8]) -> SharedSecret {
    let parts = [ml_kem, x25519, ephemeral, recipient, br"\.//^\"];
    let hash = parts.iter().fold(Sha3_256::new(), Digest::chain_update);
    secret(&hash.finalize())
}

/// The ML-KEM part and the X25519 part of a public key or an encapsulated one.
fn halves(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.len() - SHORT)
}

impl Call {
    pub(super) fn x_wing_key_pairs(
        &mut self,
        field: Field,
        seeds: &[impl AsRef<[u8]>],
    ) -> Vec<Result<KemKeyPair>> {
        wiping_stack::<STACK_BYTES, _>(|| {
            let expand = |seed| shake256::<{ ML_KEM_SEED + SHORT }>(&[seed], ML_KEM_SEED + SHORT);
            let expanded: Vec<_> = seeds.iter().map(|seed| expand(seed.as_ref())).collect();
            let scalars: Vec<_> = expanded.iter().map(|bytes| halves(bytes).1).collect();
            let pairs = self.key_pairs(CURVE, field, &scalars, || KeyPair::blank(CURVE));
            let key = |i: usize| {
                let (seed, pair) = (field.exactly(SHORT, seeds[i].as_ref())?, peek(&pairs[i])?);
                let ml_kem = DecapsulationKey768::from_seed(array(halves(&expanded[i]).0));
                let public_key = ml_kem.encapsulation_key().to_bytes();
                Ok(KemKeyPair {
                    kem: KEM,
                    pair: pair.clone(),
                    x_wing: Some(Arc::new(Expanded {
                        seed: secret(seed),
                        public_key: [&public_key[..], &pair.public_key].concat(),
                        ml_kem,
                    })),
                })
            };
            (0..seeds.len()).map(key).collect()
        })
    }

    /// DeriveKeyPair, by the LabeledDerive of draft-ietf-hpke-pq.
    pub(super) fn x_wing_derive(&mut self, seeds: &[impl AsRef<[u8]>]) -> Vec<Result<KemKeyPair>> {
        const LABEL: &[u8] = b"DeriveKeyPair";
        let [id, label_len, len] =
            [KEM.id(), LABEL.len() as u16, SHORT as u16].map(u16::to_be_bytes);
        let derive = |seed| {
            let parts: [&[u8]; 7] = [seed, b"HPKE-v1", b"KEM", &id, &label_len, LABEL, &len];
            shake256::<SHORT>(&parts, SHORT)
        };
        let keys: Vec<_> = wiping_stack::<STACK_BYTES, _>(|| {
            seeds.iter().map(|seed| derive(seed.as_ref())).collect()
        });
        let mut pairs = self.x_wing_key_pairs(Field::Seed, &keys);
        for (pair, seed) in pairs.iter_mut().zip(seeds) {
            if let Err(error) = KEM.check_seed(seed.as_ref()) {
                *pair = Err(error);
            }
        }
        pairs
    }

    pub(super) fn x_wing_encap(
        &mut self,
        randomness: &[&[u8]],
        jobs: &[Result<EncapJob<'_>>],
    ) -> Vec<Result<Encapsulated>> {
        let inputs = |i: usize| {
            let job = jobs[i]?;
            KEM.check_sender(job.sender.is_some())?;
            let public_key = Field::PublicKey.exactly(PUBLIC_KEY_LEN, job.public_key)?;
            let randomness = Field::PrivateKey.exactly(RANDOMNESS_LEN, randomness[i])?;
            Ok((halves(randomness), halves(public_key)))
        };
        let scalars = (0..jobs.len()).map(|i| inputs(i).map_or(&[][..], |((_, scalar), _)| scalar));
        let scalars: Vec<_> = scalars.collect();
        let blank = || KeyPair::blank(CURVE);
        let ephemeral = (self.uncounted()).key_pairs(CURVE, Field::PrivateKey, &scalars, blank);
        let exchanged = self.exchange(CURVE, jobs.len(), |i| {
            let ((_, private_key), (_, peer_public_key)) = inputs(i)?;
            Ok(ExchangeJob {
                private_key,
                peer_public_key,
            })
        });
        let finish = |i: usize| {
            let ((message, _), (ml_kem_key, recipient)) = inputs(i)?;
            let (x25519, ephemeral) = (peek(&exchanged[i])?, &peek(&ephemeral[i])?.public_key);
            let key = EncapsulationKey768::new(&array(ml_kem_key));
            let key = key.map_err(|_| Error::InvalidMlKemKey)?;
            let (ciphertext, ml_kem) = key.encapsulate_deterministic(&array(message));
            Ok(Encapsulated {
                enc: Enc::long([&ciphertext[..], ephemeral].concat()),
                shared_secret: combine(&ml_kem, x25519, ephemeral, recipient),
            })
        };
        wiping_stack::<STACK_BYTES, _>(|| (0..jobs.len()).map(finish).collect())
    }

    pub(super) fn x_wing_decap(
        &mut self,
        jobs: &[Result<DecapJob<'_>>],
    ) -> Vec<Result<SharedSecret>> {
        let recipients = RawKeys::load(jobs.iter().map(|job| Some(job.ok()?.key)), |raw| {
            self.uncounted().x_wing_key_pairs(Field::PrivateKey, raw)
        });
        let inputs = |i: usize| {
            let job = jobs[i]?;
            KEM.check_sender(job.sender_public_key.is_some())?;
            let key = recipients.get(i, job.key)?;
            same_algorithm(KEM.name(), key.kem.name())?;
            Ok((key, halves(Field::Enc.exactly(ENC_LEN, job.enc)?)))
        };
        let exchanged = self.exchange(CURVE, jobs.len(), |i| {
            let (key, (_, peer_public_key)) = inputs(i)?;
            Ok(ExchangeJob {
                private_key: &key.pair.private_key,
                peer_public_key,
            })
        });
        let finish = |i: usize| {
            let (x25519, (key, (ciphertext, ephemeral))) = (peek(&exchanged[i])?, inputs(i)?);
            let expanded = key.x_wing.as_ref().expect("an X-Wing key is expanded");
            let ml_kem = expanded.ml_kem.decapsulate(&array(ciphertext));
            Ok(combine(&ml_kem, x25519, ephemeral, &key.pair.public_key))
        };
        wiping_stack::<STACK_BYTES, _>(|| (0..jobs.len()).map(finish).collect())
    }
}
