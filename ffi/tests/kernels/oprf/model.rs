//! RFC 9497 on the other libraries' groups, with scalars as big integers.

use std::marker::PhantomData;

use eccd_ffi::Group;
use num_bigint::BigUint;
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::Session;
use crate::curve448::{shake256, suites};
use crate::group_oracle::{Element, is_sec1, scalar};
use crate::harness::{Rng, random, random_up_to};
use crate::hash_to_curve::expand_xmd;

pub const POPRF: u8 = 2;

/// The parameters of section 4.
pub struct Suite {
    pub identifier: &'static str,
    /// How many uniform bytes make a scalar.
    pub wide_len: usize,
    hash: fn(&[u8]) -> Vec<u8>,
    expand: fn(&[u8], &[u8], usize) -> Vec<u8>,
}

macro_rules! sha2_suite {
    ($identifier:literal, $wide_len:literal, $hash:ident) => {
        Suite {
            identifier: $identifier,
            wide_len: $wide_len,
            hash: |text| $hash::digest(text).to_vec(),
            expand: expand_xmd::<$hash>,
        }
    };
}

impl Suite {
    pub fn of(group: Group) -> Self {
        match group {
            Group::Ristretto255 => sha2_suite!("ristretto255-SHA512", 64, Sha512),
            Group::Decaf448 => Self {
                identifier: "decaf448-SHAKE256",
                wide_len: 64,
                hash: |text| shake256(&[text], 64),
                expand: suites::expand,
            },
            Group::P256 => sha2_suite!("P256-SHA256", 48, Sha256),
            Group::P384 => sha2_suite!("P384-SHA384", 72, Sha384),
            Group::P521 => sha2_suite!("P521-SHA512", 98, Sha512),
        }
    }
}

fn framed(parts: &[&[u8]]) -> Vec<u8> {
    let frame = |part: &&[u8]| [&(part.len() as u16).to_be_bytes()[..], part].concat();
    parts.iter().flat_map(frame).collect()
}

/// One mode on the group of `E`.
pub struct Model<E> {
    suite: Suite,
    mode: u8,
    order: BigUint,
    group: PhantomData<E>,
}

impl<E: Element> Model<E> {
    pub fn new(mode: u8) -> Self {
        Self {
            suite: Suite::of(E::GROUP),
            mode,
            order: Self::integer(&E::minus_one()) + 1u8,
            group: PhantomData,
        }
    }

    fn integer(bytes: &[u8]) -> BigUint {
        match is_sec1(E::GROUP) {
            true => BigUint::from_bytes_be(bytes),
            false => BigUint::from_bytes_le(bytes),
        }
    }

    fn scalar(&self, value: &BigUint) -> Vec<u8> {
        scalar(E::GROUP, &(value % &self.order).to_bytes_le())
    }

    fn random_scalar(&self, rng: &mut Rng) -> Vec<u8> {
        self.scalar(&Self::integer(&random(rng, self.suite.wide_len)))
    }

    fn dst(&self, label: &str) -> Vec<u8> {
        let identifier = self.suite.identifier.as_bytes();
        [label.as_bytes(), b"OPRFV1-", &[self.mode], b"-", identifier].concat()
    }

    fn hash_under(&self, label: &str, parts: &[&[u8]]) -> BigUint {
        let uniform = (self.suite.expand)(&parts.concat(), &self.dst(label), self.suite.wide_len);
        Self::integer(&uniform) % &self.order
    }

    fn hash_to_scalar(&self, parts: &[&[u8]]) -> BigUint {
        self.hash_under("HashToScalar-", parts)
    }

    /// POPRF's m.
    fn tweak(&self, info: &[u8]) -> BigUint {
        self.hash_to_scalar(&[b"Info", &framed(&[info])])
    }

    /// The private key that this tweak turns into zero.
    pub fn cancelled_key(&self, info: &[u8]) -> Vec<u8> {
        self.scalar(&(&self.order - self.tweak(info)))
    }

    fn prove(&self, k: &BigUint, r: &[u8], c: &[Vec<u8>], d: &[Vec<u8>]) -> Vec<u8> {
        let key = self.scalar(k);
        let b = E::base_times(&key).bytes();
        let seed = (self.suite.hash)(&framed(&[&b, &self.dst("Seed-")]));
        let term = |(i, (c, d)): (u16, (&Vec<u8>, &Vec<u8>))| {
            let (head, tail) = (framed(&[&seed]), framed(&[c, d]));
            let weight = self.hash_to_scalar(&[&head, &i.to_be_bytes(), &tail, b"Composite"]);
            E::read(c).times(&self.scalar(&weight))
        };
        let terms = (0..).zip(c.iter().zip(d)).map(term);
        let m = terms.reduce(E::plus).unwrap();
        let [m, z, t2, t3] = [m, m.times(&key), E::base_times(r), m.times(r)].map(E::bytes);
        let c = self.hash_to_scalar(&[&framed(&[&b, &m, &z, &t2, &t3]), b"Challenge"]);
        let s = Self::integer(r) + (&self.order - &c) * k;
        [self.scalar(&c), self.scalar(&s)].concat()
    }

    /// A random exchange of `count` elements.
    pub fn session(&self, rng: &mut Rng, count: usize) -> Session {
        let seed = [random(rng, 32), random_up_to(rng, 100)].concat();
        let key_info = random_up_to(rng, 100);
        // The counter stays at 0 unless the hash is zero.
        let mut key = self.hash_under("DeriveKeyPair", &[&seed, &framed(&[&key_info]), &[0]]);
        let private_key = self.scalar(&key);
        let mut s = Session {
            seed,
            key_info,
            public_key: E::base_times(&private_key).bytes(),
            private_key,
            nonce: self.random_scalar(rng),
            info: (self.mode == POPRF).then(|| random_up_to(rng, 200)),
            ..Session::default()
        };
        let mut factor = s.private_key.clone();
        if let Some(info) = &s.info {
            key += self.tweak(info);
            factor = self.scalar(&key.modinv(&self.order).unwrap());
        }
        for _ in 0..count {
            let (input, blind) = (random_up_to(rng, 200), self.random_scalar(rng));
            let element = E::hash(&input, &self.dst("HashToGroup-"));
            let (blinded, issued) = (element.times(&blind), element.times(&factor).bytes());
            let text = match &s.info {
                Some(info) => framed(&[&input, info, &issued]),
                None => framed(&[&input, &issued]),
            };
            let output = (self.suite.hash)(&[&text[..], b"Finalize"].concat());
            s.outputs.push(output);
            s.inputs.push(input);
            s.blinds.push(blind);
            s.blinded.push(blinded.bytes());
            s.evaluated.push(blinded.times(&factor).bytes());
        }
        s.proof = match self.mode {
            0 => None,
            POPRF => Some(self.prove(&key, &s.nonce, &s.evaluated, &s.blinded)),
            _ => Some(self.prove(&key, &s.nonce, &s.blinded, &s.evaluated)),
        };
        s
    }
}
