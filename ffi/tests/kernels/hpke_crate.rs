//! The `hpke` crate's answers for a message.

use std::convert::Infallible;
use std::marker::PhantomData;

use ::hpke::hybrid_array::ArraySize;
use ::hpke::kem::{SharedSecret, X25519HkdfSha256};
use ::hpke::rand_core::{CryptoRng, TryCryptoRng, TryRng};
use ::hpke::{Deserializable, HpkeError, OpModeS, PskBundle, Serializable, aead, kdf};
use eccd_ffi::{Aead, Kdf, Kem};

use crate::harness::{Rng, random};
use crate::hpke_message::{Message, Party};

/// Gives the `hpke` crate a chosen seed for its ephemeral key.
struct Replay<'a>(&'a [u8]);

impl TryRng for Replay<'_> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        unreachable!("a seed is drawn as bytes")
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        unreachable!("a seed is drawn as bytes")
    }

    fn try_fill_bytes(&mut self, out: &mut [u8]) -> Result<(), Infallible> {
        out.copy_from_slice(self.0);
        Ok(())
    }
}

impl TryCryptoRng for Replay<'_> {}

/// DeriveKeyPair.
pub fn derive<K: ::hpke::Kem>(seed: &[u8]) -> Party {
    let (private_key, public_key) = K::derive_keypair(seed);
    Party::new(
        private_key.to_bytes().to_vec(),
        public_key.to_bytes().to_vec(),
    )
}

/// What the `hpke` crate's sender starts from.
struct Setup<'a, K: ::hpke::Kem> {
    recipient: K::PublicKey,
    sender: Option<(K::PrivateKey, K::PublicKey)>,
    randomness: &'a [u8],
}

impl<K: ::hpke::Kem> Setup<'_, K> {
    fn encap(&self, m: &mut Message) {
        let sender = self.sender.as_ref().map(|pair| (&pair.0, &pair.1));
        let rng = &mut Replay(self.randomness);
        let (secret, enc) = K::encap_with_rng(&self.recipient, sender, rng).unwrap();
        (m.shared_secret, m.enc) = (secret.0.to_vec(), enc.to_bytes().to_vec());
    }

    fn seal_with_suite<F: kdf::Kdf, A: aead::Aead>(self, m: &mut Message) {
        let psk = m
            .psk
            .as_ref()
            .zip(m.psk_id.as_ref())
            .map(|(psk, id)| PskBundle::new(psk, id).unwrap());
        let mode = match (self.sender, psk) {
            (None, None) => OpModeS::Base,
            (None, Some(psk)) => OpModeS::Psk(psk),
            (Some(sender), None) => OpModeS::Auth(sender),
            (Some(sender), Some(psk)) => OpModeS::AuthPsk(sender, psk),
        };
        let rng = &mut Replay(self.randomness);
        let (_, mut context) =
            ::hpke::setup_sender_with_rng::<A, F, K>(&mode, &self.recipient, &m.info, rng).unwrap();
        if m.aead != Aead::ExportOnly {
            m.ciphertext = context.seal(&m.plaintext, &m.aad).unwrap();
        }
        for (export_context, length) in &m.exports {
            let mut secret = vec![0; *length];
            context.export(export_context, &mut secret).unwrap();
            m.exported.push(secret);
        }
    }

    fn seal_with_kdf<F: kdf::Kdf>(self, m: &mut Message) {
        match m.aead {
            Aead::Aes128Gcm => self.seal_with_suite::<F, aead::AesGcm128>(m),
            Aead::Aes256Gcm => self.seal_with_suite::<F, aead::AesGcm256>(m),
            Aead::ChaCha20Poly1305 => self.seal_with_suite::<F, aead::ChaCha20Poly1305>(m),
            Aead::ExportOnly => self.seal_with_suite::<F, aead::ExportOnlyAead>(m),
        }
    }

    /// Writes the ciphertext and the exports.
    fn seal(self, kem: Kem, m: &mut Message) {
        match m.kdf.unwrap_or(kem.kdf()) {
            Kdf::HkdfSha256 => self.seal_with_kdf::<kdf::HkdfSha256>(m),
            Kdf::HkdfSha384 => self.seal_with_kdf::<kdf::HkdfSha384>(m),
            Kdf::HkdfSha512 => self.seal_with_kdf::<kdf::HkdfSha512>(m),
        }
    }
}

/// Stands for the KEM numbered `ID`, and passes its randomness on as the shared secret of `N` bytes.
/// Its keys only choose the mode.
struct Relay<const ID: u16, N>(PhantomData<N>);

type Unread = X25519HkdfSha256;

fn unread<T: Deserializable>() -> T {
    T::from_bytes(&[9; 32]).unwrap()
}

impl<const ID: u16, N: ArraySize> ::hpke::Kem for Relay<ID, N> {
    type PublicKey = <Unread as ::hpke::Kem>::PublicKey;
    type PrivateKey = <Unread as ::hpke::Kem>::PrivateKey;
    type EncappedKey = Self::PublicKey;
    type NSecret = N;

    const KEM_ID: u16 = ID;

    fn sk_to_pk(_: &Self::PrivateKey) -> Self::PublicKey {
        unread()
    }

    fn derive_keypair(_: &[u8]) -> (Self::PrivateKey, Self::PublicKey) {
        (unread(), unread())
    }

    fn decap(
        _: &Self::PrivateKey,
        _: Option<&Self::PublicKey>,
        _: &Self::EncappedKey,
    ) -> Result<SharedSecret<Self>, HpkeError> {
        Err(HpkeError::DecapError)
    }

    fn encap_with_rng(
        _: &Self::PublicKey,
        _: Option<(&Self::PrivateKey, &Self::PublicKey)>,
        rng: &mut impl CryptoRng,
    ) -> Result<(SharedSecret<Self>, Self::EncappedKey), HpkeError> {
        let mut secret = SharedSecret::default();
        rng.fill_bytes(&mut secret.0);
        Ok((secret, unread()))
    }
}

/// Gives `m`, which has its shared secret, the `hpke` crate's ciphertext and exports.
pub fn seal_under_secret<const ID: u16, N: ArraySize>(kem: Kem, m: &mut Message) {
    let setup = Setup::<Relay<ID, N>> {
        recipient: unread(),
        sender: m.sender.is_some().then(|| (unread(), unread())),
        randomness: &m.shared_secret.clone(),
    };
    setup.seal(kem, m);
}

/// Gives `m` random keys, a sender's among them if it has one, and the `hpke` crate's answers.
pub fn complete<K: ::hpke::Kem>(kem: Kem, rng: &mut Rng, mut m: Message) -> Message {
    // The recipient's, the sender's and the ephemeral key's.
    let mut seeds = [(); 3].map(|()| random(rng, kem.private_key_len()));
    m.ephemeral_key = if kem == Kem::XWing {
        // Its randomness is used as it is: ML-KEM's message, then an X25519 key.
        seeds[2] = random(rng, 64);
        seeds[2].clone()
    } else {
        derive::<K>(&seeds[2]).private_key
    };
    m.recipient = derive::<K>(&seeds[0]).often_loaded(kem, rng);
    m.sender = (m.sender).map(|_| derive::<K>(&seeds[1]).often_loaded(kem, rng));
    let setup = Setup::<K> {
        recipient: K::derive_keypair(&seeds[0]).1,
        sender: m.sender.is_some().then(|| K::derive_keypair(&seeds[1])),
        randomness: &seeds[2],
    };
    setup.encap(&mut m);
    setup.seal(kem, &mut m);
    m
}
