//! An HPKE message with everything that both sides know of it, and how we run it.

use eccd_ffi::{
    Aead, DecapJob, EncapJob, Engine, Export, HpkeOptions, Kdf, Kem, KemKeyPair, Key, OpenJob,
    SealJob,
};

use crate::harness::{
    Case, Outcome, Rng, borrow, check_good, random, random_batches, random_up_to,
};

#[derive(Clone, Default)]
pub struct Party {
    pub private_key: Vec<u8>,
    pub public_key: Vec<u8>,
    /// Used in place of `private_key` where present.
    pub loaded: Option<KemKeyPair>,
}

impl Party {
    pub fn new(private_key: Vec<u8>, public_key: Vec<u8>) -> Self {
        Self {
            private_key,
            public_key,
            loaded: None,
        }
    }

    pub fn often_loaded(mut self, kem: Kem, rng: &mut Rng) -> Self {
        let load = || Engine::default().hpke_key_pairs(kem, &[&self.private_key]);
        self.loaded = (rng.u8(..4) > 0).then(|| load().into_single().unwrap());
        self
    }

    fn key(&self) -> Key<'_, KemKeyPair> {
        self.loaded
            .as_ref()
            .map_or(Key::Raw(&self.private_key), Key::Loaded)
    }
}

#[derive(Clone, Default)]
pub struct Message {
    pub recipient: Party,
    pub sender: Option<Party>,
    pub ephemeral_key: Vec<u8>,
    pub kdf: Option<Kdf>,
    pub aead: Aead,
    pub info: Vec<u8>,
    pub aad: Vec<u8>,
    pub psk: Option<Vec<u8>>,
    pub psk_id: Option<Vec<u8>>,
    pub exports: Vec<(Vec<u8>, usize)>,
    pub plaintext: Vec<u8>,
    // The answers.
    pub enc: Vec<u8>,
    pub shared_secret: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub exported: Vec<Vec<u8>>,
}

/// The parts, each after its length.
fn joined<'a>(head: &[&'a [u8]], tail: &'a [impl AsRef<[u8]>]) -> Vec<u8> {
    let parts = head.iter().copied().chain(tail.iter().map(AsRef::as_ref));
    parts
        .map(|part| [&(part.len() as u32).to_be_bytes(), part].concat())
        .collect::<Vec<_>>()
        .concat()
}

impl Message {
    fn encap_job(&self) -> EncapJob<'_> {
        EncapJob {
            public_key: &self.recipient.public_key,
            sender: self.sender.as_ref().map(Party::key),
        }
    }

    fn decap_job(&self) -> DecapJob<'_> {
        let sender_public_key = self.sender.as_ref().map(|sender| &sender.public_key[..]);
        DecapJob {
            key: self.recipient.key(),
            enc: &self.enc,
            sender_public_key,
        }
    }

    fn exports(&self) -> Vec<Export<'_>> {
        self.exports
            .iter()
            .map(|(context, length)| Export {
                context,
                length: *length,
            })
            .collect()
    }

    fn options<'a>(&'a self, exports: &'a [Export<'a>]) -> HpkeOptions<'a> {
        HpkeOptions {
            kdf: self.kdf,
            aead: self.aead,
            info: &self.info,
            aad: &self.aad,
            psk: self.psk.as_deref(),
            psk_id: self.psk_id.as_deref(),
            exports,
        }
    }
}

/// One of the four HPKE methods.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Encap,
    Decap,
    Seal,
    Open,
}

impl Method {
    pub const ALL: [Self; 4] = [Self::Encap, Self::Decap, Self::Seal, Self::Open];

    pub fn case(self, m: Message) -> Case<Message> {
        let expected = match self {
            Self::Encap => [&m.enc[..], &m.shared_secret].concat(),
            Self::Decap => m.shared_secret.clone(),
            Self::Seal => joined(&[&m.enc, &m.ciphertext], &m.exported),
            Self::Open => joined(&[&m.plaintext], &m.exported),
        };
        Case::ok(m, expected)
    }

    pub fn run(self, kem: Kem, engine: &Engine, messages: &[&Message]) -> Outcome {
        let keys = borrow(messages, |m| &m.ephemeral_key[..]);
        let exports = borrow(messages, Message::exports);
        let options = messages
            .iter()
            .zip(&exports)
            .map(|(m, exports)| (m, m.options(exports)));
        match self {
            Self::Encap => {
                let jobs = borrow(messages, Message::encap_job);
                let batch = engine.insecure_hpke_encap_with_ephemeral_keys(kem, &jobs, &keys);
                Outcome::of(batch, |out| [&out.enc[..], &out.shared_secret].concat())
            }
            Self::Decap => {
                Outcome::bytes(engine.hpke_decap(kem, &borrow(messages, Message::decap_job)))
            }
            Self::Seal => {
                let jobs = options.map(|(m, options)| SealJob {
                    keys: m.encap_job(),
                    plaintext: &m.plaintext,
                    options,
                });
                let batch = engine.insecure_hpke_seal_with_ephemeral_keys(
                    kem,
                    &jobs.collect::<Vec<_>>(),
                    &keys,
                );
                Outcome::of(batch, |out| {
                    joined(&[&out.enc, &out.ciphertext], &out.exported)
                })
            }
            Self::Open => {
                let jobs = options.map(|(m, options)| OpenJob {
                    keys: m.decap_job(),
                    ciphertext: &m.ciphertext,
                    options,
                });
                let batch = engine.hpke_open(kem, &jobs.collect::<Vec<_>>());
                Outcome::of(batch, |out| joined(&[&out.plaintext], &out.exported))
            }
        }
    }
}

/// Runs each of the random messages through all of `methods`.
pub fn check_random_messages(kem: Kem, methods: &[Method], good: impl Fn(&mut Rng) -> Message) {
    random_batches(|rng, engine, n| {
        let messages: Vec<_> = (0..n).map(|_| good(rng)).collect();
        for method in methods {
            let cases: Vec<_> = messages.iter().map(|m| method.case(m.clone())).collect();
            check_good(engine, &cases, &|engine: &Engine, messages: &[&Message]| {
                method.run(kem, engine, messages)
            });
        }
    });
}

/// So many drafts in a row have every mode with every KDF and AEAD.
const DRAFT_KINDS: usize = 64;

pub fn any_draft(rng: &mut Rng) -> Message {
    let kind = rng.usize(..DRAFT_KINDS);
    draft(rng, kind)
}

/// The inputs of message `i`.
pub fn draft(rng: &mut Rng, i: usize) -> Message {
    let aead = Aead::ALL[i / 4 % 4];
    let max_text = if aead == Aead::ExportOnly { 0 } else { 100 };
    let psk = |rng: &mut Rng, least| {
        (i & 1 == 1).then(|| [random(rng, least), random_up_to(rng, 200)].concat())
    };
    Message {
        sender: (i & 2 == 2).then(Party::default),
        kdf: Kdf::ALL.get(i / 16 % 4).copied(),
        aead,
        info: random_up_to(rng, 200),
        aad: random_up_to(rng, max_text),
        psk: psk(rng, 32),
        psk_id: psk(rng, 1),
        exports: (0..rng.u8(..3))
            .map(|_| (random_up_to(rng, 80), rng.usize(..150)))
            .collect(),
        plaintext: random_up_to(rng, max_text),
        ..Message::default()
    }
}
