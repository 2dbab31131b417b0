//! Tables of public keys. Verification with them runs on each curve's own cases too.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::{EdwardsPoint, Scalar};
use eccd_ffi::{
    Backend, DecapJob, EcdsaInput, EcdsaVerifyJob, Eddsa, EddsaInput, EncapJob, Encapsulated,
    Engine, Error, HpkeOptions, Kem, Key, KeyTable, OpenJob, Schnorr, SealJob, SignatureFormat,
    TableKind, VerifyJob,
};
use num_bigint::BigUint;

use crate::dh::{low_order_x25519_keys, p25519_plus, with_top_bit};
use crate::harness::{Case, ENGINES, Outcome, Rng, borrow, check_cases, check_lanes, random};
use crate::montgomery_model::Curve;
use crate::nist::oracle::{P256, P384, P521, integer, x_of};

/// The table of each key that has one. They are kept, up to a number, for the next call.
pub struct KnownTables(Vec<Option<Arc<KeyTable>>>);

impl KnownTables {
    pub fn of<'a>(
        engine: &Engine,
        kind: impl Into<TableKind>,
        keys: impl Iterator<Item = &'a [u8]>,
    ) -> Self {
        type Known = HashMap<(Backend, TableKind, Vec<u8>), Option<Arc<KeyTable>>>;
        static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
        let (kind, mut known) = (kind.into(), KNOWN.lock().unwrap());
        if known.len() > 1000 {
            known.clear();
        }
        let table = |key: &[u8]| {
            let entry = known.entry((engine.backend(), kind, key.to_vec()));
            let build = || engine.key_table(kind, key).map(Arc::new);
            entry.or_insert_with(build).clone()
        };
        Self(keys.map(table).collect())
    }

    pub fn borrow(&self) -> Vec<Option<&KeyTable>> {
        self.0.iter().map(Option::as_deref).collect()
    }
}

fn widest_engines() -> impl Iterator<Item = &'static Engine> {
    ENGINES.iter().filter(|engine| engine.max_lanes() == 8)
}

fn eddsa_key(curve: Eddsa, seed: u8) -> Vec<u8> {
    let key = Engine::default().signing_keys(curve, &[vec![seed; curve.key_len()]]);
    key.into_single().unwrap().public_key().to_vec()
}

#[test]
fn a_table_knows_its_key_kind_and_size() {
    for engine in widest_engines() {
        for curve in [Eddsa::Ed25519, Eddsa::Ed448] {
            let key = eddsa_key(curve, 1);
            let table = engine.key_table(curve, &key).unwrap();
            assert_eq!((table.kind(), table.public_key()), (curve.into(), &key[..]));
            assert_eq!(Some(table.bytes()), engine.key_table_bytes(curve));
            assert!(engine.key_table(curve, &key[1..]).is_none());
        }
        let key = engine
            .schnorr_keys(Schnorr::Bip340, &[[1; 32]])
            .into_single()
            .unwrap();
        assert!(
            engine
                .key_table(Schnorr::Bip340, key.public_key())
                .is_some()
        );
        assert_eq!(engine.key_table_bytes(Eddsa::Qdsa25519), None);
        assert_eq!(engine.key_table_bytes(Kem::XWing), None);
    }
}

#[test]
fn an_ed25519_key_has_a_table_only_if_its_order_is_prime() {
    for engine in widest_engines() {
        for (i, torsion) in EIGHT_TORSION.iter().enumerate() {
            let has_table = |point: EdwardsPoint| {
                let table = engine.key_table(Eddsa::Ed25519, point.compress().as_bytes());
                table.is_some()
            };
            let mixed = EdwardsPoint::mul_base(&Scalar::from(77u8)) + torsion;
            assert_eq!((has_table(mixed), has_table(*torsion)), (i == 0, false));
        }
    }
}

#[test]
fn the_table_of_another_key_kind_or_back_end_fails_its_job_alone() {
    let (engine, curve) = (Engine::default(), Eddsa::Ed25519);
    let is_also_x25519 = |key: &Vec<u8>| engine.key_table(Kem::X25519, key).is_some();
    let mut keys = (1..).map(|seed| eddsa_key(curve, seed));
    let key = keys.find(is_also_x25519).unwrap();
    let mut wrong = vec![
        engine.key_table(curve, &keys.next().unwrap()),
        engine.key_table(Kem::X25519, &key),
    ];
    let others = widest_engines().filter(|other| other.backend() != engine.backend());
    wrong.extend(others.map(|other| other.key_table(curve, &key)));
    let own = engine.key_table(curve, &key);
    let job = VerifyJob {
        public_key: &key,
        input: EddsaInput::default(),
        signature: &[0; 64],
    };
    for table in &wrong {
        let verdicts = engine.verify_with_tables(curve, &[job; 2], &[table.as_ref(), own.as_ref()]);
        assert_eq!(*verdicts, [Err(Error::WrongTable), Ok(false)]);
    }

    let pair = engine
        .generate_hpke_key_pairs(Kem::XWing, 1)
        .into_single()
        .unwrap();
    let job = EncapJob {
        public_key: pair.public_key(),
        sender: None,
    };
    let sent = engine.hpke_encap_with_tables(Kem::XWing, &[job; 2], &[wrong[1].as_ref(), None]);
    assert!(sent[0] == Err(Error::WrongTable) && sent[1].is_ok());
}

struct Encap {
    ephemeral_key: Vec<u8>,
    public_key: Vec<u8>,
    sender: Option<Vec<u8>>,
}

impl Encap {
    fn borrow(&self) -> EncapJob<'_> {
        EncapJob {
            public_key: &self.public_key,
            sender: self.sender.as_deref().map(Key::Raw),
        }
    }

    /// With the answer of the plain kernel, which its own tests compare with other libraries.
    fn case(self, kem: Kem) -> Case<Self> {
        let (job, key) = (self.borrow(), &self.ephemeral_key[..]);
        let plain = Engine::default().insecure_hpke_encap_with_ephemeral_keys(kem, &[job], &[key]);
        Case {
            expected: plain.into_single().map(joined),
            job: self,
        }
    }
}

fn joined(result: Encapsulated) -> Vec<u8> {
    [&result.enc[..], &result.shared_secret].concat()
}

/// `odd_keys` are recipients, and `odd_scalars` ephemeral keys.
fn check_encap(kem: Kem, odd_keys: Vec<Vec<u8>>, odd_scalars: Vec<Vec<u8>>) {
    let private_key = |rng: &mut Rng| {
        let mut key = random(rng, kem.private_key_len());
        key[0] &= if key.len() == 66 { 1 } else { 0xfe };
        key
    };
    let rng = &mut Rng::with_seed(17);
    let private_keys = [(); 11].map(|()| private_key(rng));
    let pairs = Engine::default().key_pairs(kem.curve().unwrap(), &private_keys);
    let recipients = Vec::from_iter(pairs.into_iter().map(|pair| pair.unwrap().public_key));
    let job = |rng: &mut Rng, i: usize| Encap {
        ephemeral_key: private_key(rng),
        // Runs of one recipient, then a different one in each lane.
        public_key: recipients[if i % 32 < 16 { 0 } else { i % 11 }].to_vec(),
        sender: (i % 64 > 52).then(|| private_key(rng)),
    };
    let mut odd = Vec::new();
    for public_key in odd_keys.into_iter().chain([vec![], vec![9; 200]]) {
        let usual = job(rng, 0);
        odd.push(
            Encap {
                public_key,
                ..usual
            }
            .case(kem),
        );
    }
    for ephemeral_key in odd_scalars {
        let usual = job(rng, 0);
        odd.push(
            Encap {
                ephemeral_key,
                ..usual
            }
            .case(kem),
        );
    }
    let good = |rng: &mut Rng, i| job(rng, i).case(kem);
    check_lanes(good, &odd, |engine, jobs| {
        let tables = KnownTables::of(engine, kem, jobs.iter().map(|job| &job.public_key[..]));
        let results = engine.insecure_hpke_encap_with_ephemeral_keys_and_tables(
            kem,
            &borrow(jobs, Encap::borrow),
            &borrow(jobs, |job| &job.ephemeral_key[..]),
            &tables.borrow(),
        );
        Outcome::of(results, joined)
    });
    for engine in widest_engines() {
        assert!(engine.key_table(kem, &recipients[0]).is_some());
    }
}

/// Random strings lie on the twist, or mostly have a part of small order.
fn check_montgomery(kem: Kem, model: &Curve, mut odd_keys: Vec<Vec<u8>>, scalars: &[Vec<u8>]) {
    let (rng, len) = (&mut Rng::with_seed(18), kem.private_key_len());
    let mut on_twist = 0;
    for _ in 0..24 {
        let mut key = random(rng, len);
        key[len - 1] &= 0x7f;
        let on_curve = model.v_of(&BigUint::from_bytes_le(&key)).is_some();
        assert_eq!(Engine::default().key_table(kem, &key).is_some(), on_curve);
        on_twist += usize::from(!on_curve);
        odd_keys.push(key);
    }
    assert!((4..20).contains(&on_twist));
    let extremes = [vec![0; len], vec![0xff; len], vec![0xf7; len]];
    check_encap(kem, odd_keys, [&extremes, scalars].concat());
}

#[test]
fn x25519_encap() {
    let mut keys = low_order_x25519_keys();
    keys.extend((2..=18).map(p25519_plus));
    keys.push(with_top_bit(p25519_plus(9)));
    let keys = keys.into_iter().map(Vec::from).collect();
    check_montgomery(Kem::X25519, &Curve::curve25519(), keys, &[]);
}

#[test]
fn x448_encap() {
    let one = || BigUint::from(1u8);
    let p = (one() << 448) - (one() << 224) - 1u8;
    let below = b"8335dc163bb124b65129c96fde933d8d723a70aadc873d6d54a7bb0d";
    let order = (one() << 446) - BigUint::parse_bytes(below, 16).unwrap();
    let model = Curve::curve448();
    let bytes = |value: BigUint| {
        let mut bytes = value.to_bytes_le();
        bytes.resize(56, 0);
        bytes
    };
    let keys = [BigUint::ZERO, one(), &p - 1u8, &p + 0u8, &p + 1u8, &p + 5u8];
    // Four times the order is a clamped scalar, and gives the identity.
    let scalars = [&order - 1u8, &order + 0u8, &order + 1u8].map(|k| bytes(k * 4u8));
    check_montgomery(Kem::X448, &model, keys.map(bytes).into(), &scalars);
}

#[test]
fn nist_encap() {
    for curve in [&P256, &P384, &P521] {
        let order = curve.order();
        let small = [1u8, 2, 3].map(BigUint::from);
        let scalars = small.iter().flat_map(|k| [k.clone(), &order - k]);
        let scalars = Vec::from_iter(scalars.map(|k| curve.bytes(&k)));
        let mut keys = curve.bad_points();
        for key in scalars.iter().map(|k| (curve.public_key)(k)) {
            let tag = 2 + (key.last().unwrap() & 1);
            keys.extend([[&[tag], &key[1..=curve.width()]].concat(), key]);
        }
        check_encap(curve.kem(), keys, scalars);
    }
}

/// With the generator or its negative for a key, and the digest r, both products have the same
/// digits. So the fast formulas meet equal or opposite points in their first additions.
#[test]
fn sums_that_meet_their_addends_are_done_again() {
    for curve in [&P256, &P384] {
        let (order, nonce) = (curve.order(), BigUint::from(12345u32));
        let public_key = |k: &BigUint| (curve.public_key)(&curve.bytes(k));
        let r = integer(x_of(&public_key(&nonce))) % &order;
        let s = (&r + &r) * nonce.modinv(&order).unwrap() % &order;
        let (digest, signature) = (curve.bytes(&r), [curve.bytes(&r), curve.bytes(&s)].concat());
        let keys = [public_key(&1u8.into()), public_key(&(&order - 1u8))];
        let cases = [0, 1, 0, 0, 1, 1, 0, 1, 0].map(|i| Case::ok(&keys[i], [u8::from(i == 0)]));
        check_cases(&cases, |engine, keys| {
            let tables = KnownTables::of(engine, curve.ecdsa, keys.iter().map(|key| &key[..]));
            assert!(tables.0.iter().all(Option::is_some));
            let jobs = borrow(keys, |key| EcdsaVerifyJob {
                public_key: key,
                input: EcdsaInput {
                    is_digest: true,
                    ..EcdsaInput::new(curve.ecdsa.hash(), &digest)
                },
                signature: &signature,
                format: SignatureFormat::Raw,
            });
            let verdicts = engine.ecdsa_verify_with_tables(curve.ecdsa, &jobs, &tables.borrow());
            Outcome::of(verdicts, |valid| vec![valid.into()])
        });
    }
}

#[test]
fn what_is_sealed_with_a_table_opens() {
    let (engine, kem) = (Engine::default(), Kem::X25519);
    let pair = engine
        .key_pairs(kem.curve().unwrap(), &[[5; 32]])
        .into_single()
        .unwrap();
    let table = engine.key_table(kem, &pair.public_key).unwrap();
    let options = HpkeOptions::default();
    let job = SealJob {
        keys: EncapJob {
            public_key: &pair.public_key,
            sender: None,
        },
        plaintext: b"again",
        options,
    };
    let sealed = engine.hpke_seal_with_tables(kem, &[job; 9], &[Some(&table); 9]);
    assert_ne!(sealed[0], sealed[1]);
    for sealed in sealed.into_iter().map(Result::unwrap) {
        let job = OpenJob {
            keys: DecapJob {
                key: Key::Raw(&pair.private_key),
                enc: &sealed.enc,
                sender_public_key: None,
            },
            ciphertext: &sealed.ciphertext,
            options,
        };
        let opened = engine.hpke_open(kem, &[job]).into_single().unwrap();
        assert_eq!(&opened.plaintext[..], b"again");
    }
}
