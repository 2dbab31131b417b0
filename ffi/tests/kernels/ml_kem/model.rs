//! The answers of the `ml-kem` crate. A hybrid's curve is ours, which has its own tests.

use eccd_ffi::{DhCurve, Engine, ExchangeJob, Kem, KeyPair};
use ml_kem::{Decapsulate, KeyExport};
use sha3::{Digest, Sha3_256};

use crate::curve448::shake256;

struct Lattice {
    public_key: fn(&[u8]) -> Vec<u8>,
    /// From a public key and a message to the ciphertext and the secret.
    encap: fn(&[u8], &[u8]) -> [Vec<u8>; 2],
    decap: fn(&[u8], &[u8]) -> Vec<u8>,
}

macro_rules! lattice {
    ($private:ident, $public:ident) => {
        Lattice {
            public_key: |seed| {
                let key = ml_kem::$private::from_seed(seed.try_into().unwrap());
                key.encapsulation_key().to_bytes().to_vec()
            },
            encap: |key, message| {
                let key = ml_kem::$public::new(key.try_into().unwrap()).unwrap();
                let (ciphertext, secret) =
                    key.encapsulate_deterministic(message.try_into().unwrap());
                [ciphertext.to_vec(), secret.to_vec()]
            },
            decap: |seed, ciphertext| {
                let key = ml_kem::$private::from_seed(seed.try_into().unwrap());
                key.decapsulate(ciphertext.try_into().unwrap()).to_vec()
            },
        }
    };
}

pub struct Model {
    pub kem: Kem,
    lattice: Lattice,
    label: &'static [u8],
    scalar_seed_len: usize,
}

impl Model {
    pub fn of(kem: Kem) -> Self {
        let lattice = match kem {
            Kem::MlKem512 => lattice!(DecapsulationKey512, EncapsulationKey512),
            Kem::MlKem1024 | Kem::MlKem1024P384 => {
                lattice!(DecapsulationKey1024, EncapsulationKey1024)
            }
            _ => lattice!(DecapsulationKey768, EncapsulationKey768),
        };
        let (label, scalar_seed_len): (&[u8], _) = match kem {
            Kem::XWing => (br"\.//^\", 32),
            Kem::MlKem768P256 => (b"MLKEM768-P256", 128),
            Kem::MlKem1024P384 => (b"MLKEM1024-P384", 48),
            _ => (b"", 0),
        };
        Self {
            kem,
            lattice,
            label,
            scalar_seed_len,
        }
    }

    pub fn randomness_len(&self) -> usize {
        32 + self.scalar_seed_len
    }

    pub fn point_len(&self) -> usize {
        self.kem.curve().map_or(0, DhCurve::public_key_len)
    }

    /// ML-KEM's part of a public key or a ciphertext, and the point.
    pub fn halves<'a>(&self, bytes: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        bytes.split_at(bytes.len() - self.point_len())
    }

    fn curve_pair(&self, seed: &[u8]) -> Option<KeyPair> {
        let curve = self.kem.curve()?;
        let candidates: Vec<_> = seed.chunks(curve.private_key_len()).collect();
        let pairs = Engine::default().key_pairs(curve, &candidates);
        Some(pairs.into_iter().flatten().next().unwrap())
    }

    /// ML-KEM's seed, and the curve's pair.
    fn stretch(&self, private_key: &[u8]) -> (Vec<u8>, Option<KeyPair>) {
        if self.kem.curve().is_none() {
            return (private_key.to_vec(), None);
        }
        let seeds = shake256(&[private_key], 64 + self.scalar_seed_len);
        (seeds[..64].to_vec(), self.curve_pair(&seeds[64..]))
    }

    fn combine(&self, secret: &[u8], own: &KeyPair, peer: &[u8], points: [&[u8]; 2]) -> Vec<u8> {
        let job = ExchangeJob {
            private_key: &own.private_key,
            peer_public_key: peer,
        };
        let exchanged = Engine::default().exchange(self.kem.curve().unwrap(), &[job]);
        let exchanged = exchanged.into_single().unwrap();
        Sha3_256::digest([secret, &exchanged, points[0], points[1], self.label].concat()).to_vec()
    }

    pub fn derive(&self, seed: &[u8]) -> Vec<u8> {
        let len = self.kem.private_key_len();
        let [id, label_len, out_len] = [self.kem.id(), 13, len as u16].map(u16::to_be_bytes);
        shake256(
            &[
                seed,
                b"HPKE-v1",
                b"KEM",
                &id,
                &label_len,
                b"DeriveKeyPair",
                &out_len,
            ],
            len,
        )
    }

    pub fn public_key(&self, private_key: &[u8]) -> Vec<u8> {
        let (seed, pair) = self.stretch(private_key);
        let point = pair.as_ref().map_or(&[][..], |pair| &pair.public_key);
        [&(self.lattice.public_key)(&seed), point].concat()
    }

    /// The ciphertext and the secret.
    pub fn encap(&self, public_key: &[u8], randomness: &[u8]) -> [Vec<u8>; 2] {
        let (key, recipient) = self.halves(public_key);
        let [ciphertext, secret] = (self.lattice.encap)(key, &randomness[..32]);
        let Some(own) = self.curve_pair(&randomness[32..]) else {
            return [ciphertext, secret];
        };
        [
            [&ciphertext, &own.public_key[..]].concat(),
            self.combine(&secret, &own, recipient, [&own.public_key, recipient]),
        ]
    }

    pub fn decap(&self, private_key: &[u8], enc: &[u8]) -> Vec<u8> {
        let ((seed, pair), (ciphertext, point)) = (self.stretch(private_key), self.halves(enc));
        let secret = (self.lattice.decap)(&seed, ciphertext);
        match pair {
            Some(own) => self.combine(&secret, &own, point, [point, &own.public_key]),
            None => secret,
        }
    }
}
