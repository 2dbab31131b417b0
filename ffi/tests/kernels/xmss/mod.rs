//! XMSS and XMSS^MT against the published vectors and a model, and lane by lane.

mod model;
mod random;

use eccd_ffi::{
    Engine, Error, Field, Xmss, XmssKey, XmssNode, XmssNodes, XmssPlace, XmssSignJob, XmssVerifyJob,
};
use serde_json::Value;

use crate::harness::{
    Case, ENGINES, Outcome, Rng, array, borrow, check_cases, random, random_up_to,
};
use crate::vectors::{Fields, select};

const WOTS_LEN: usize = 67 * 32;

/// Enough of a key's trees to sign at `index`, given the siblings on its way instead of their leaves.
fn nodes_on_path(
    key: &XmssKey,
    index: u64,
    mut sibling: impl FnMut(u32, u32) -> XmssNode,
) -> Vec<XmssNodes> {
    let (engine, set, mut nodes) = (Engine::default(), key.set(), Vec::new());
    for layer in 0..set.layers() {
        let mut own = engine.xmss_row(key, set.place(index, layer, 0), 1).unwrap()[0];
        for height in 0..set.tree_height() {
            let mut row = vec![own, sibling(layer, height)];
            row.rotate_left(set.place(index, layer, height).index as usize % 2);
            let joined = engine
                .xmss_join(key, set.place(index, layer, height + 1), row)
                .unwrap();
            own = *joined.root();
            nodes.push(joined);
        }
    }
    nodes
}

struct Signed {
    key: XmssKey,
    index: u64,
    nodes: Vec<XmssNodes>,
    message: Vec<u8>,
}

impl Signed {
    fn random(set: Xmss, rng: &mut Rng, index: u64) -> Self {
        let key = XmssKey::new(set, &random(rng, 96)).unwrap();
        Self {
            nodes: nodes_on_path(&key, index, |_, _| array(&random(rng, 32))),
            key,
            index,
            message: random_up_to(rng, 300),
        }
    }

    fn public_key(&self) -> Vec<u8> {
        self.key.public_key(self.nodes.last().unwrap().root())
    }
}

fn sign(set: Xmss, engine: &Engine, jobs: &[&Signed]) -> eccd_ffi::Batch<Vec<u8>> {
    let nodes = borrow(jobs, |job| job.nodes.iter().collect::<Vec<_>>());
    let jobs = jobs.iter().zip(&nodes).map(|(job, nodes)| XmssSignJob {
        key: &job.key,
        index: job.index,
        nodes,
        message: &job.message,
    });
    engine.xmss_sign(set, &jobs.collect::<Vec<_>>())
}

/// A job is the public key, the message and the signature.
fn verify(set: Xmss, engine: &Engine, jobs: &[&[Vec<u8>; 3]]) -> Outcome {
    let jobs = borrow(jobs, |[public_key, message, signature]| XmssVerifyJob {
        public_key,
        message,
        signature,
    });
    Outcome::of(engine.xmss_verify(set, &jobs), |valid| vec![valid.into()]).hashing()
}

fn key_of(v: &Value) -> XmssKey {
    let set = v.text("params").replace(['_', '/'], "-").parse().unwrap();
    let seeds = ["sk_seed", "sk_prf", "pub_seed"].map(|name| v.bytes(name));
    XmssKey::new(set, &seeds.concat()).unwrap()
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn every_set_signs_and_verifies_as_published() {
    let vectors =
        ["xmss/liboqs_kat.json", "xmss/botan_sign.json"].map(|file| select(file, |_| true));
    assert_eq!(vectors[0].len(), Xmss::ALL.len());
    for v in vectors.concat() {
        let (key, index, signature) = (key_of(&v), v.number("index") as u64, v.bytes("sig"));
        let set = key.set();
        let layer_len = WOTS_LEN + 32 * set.tree_height() as usize;
        let published = |layer: u32, height: u32| {
            let layer = signature.len() - (set.layers() - layer) as usize * layer_len;
            array(&signature[layer + WOTS_LEN + 32 * height as usize..][..32])
        };
        let nodes = nodes_on_path(&key, index, published);
        let job = Signed {
            key,
            index,
            nodes,
            message: v.bytes("msg"),
        };
        assert_eq!(job.public_key(), v.bytes("pk"), "{set}");
        check_cases(&[Case::ok(job, &signature)], |engine, jobs| {
            Outcome::bytes(sign(set, engine, jobs)).hashing()
        });
        let job = [v.bytes("pk"), v.bytes("msg"), signature];
        check_cases(&[Case::ok(job, [1])], |engine, jobs| {
            verify(set, engine, jobs)
        });
    }
}

/// Trees of height 16 and 20 take too long for every run: XMSS_MAX_HEIGHT=20 includes them.
#[test]
#[ignore = "needs ECC_VECTORS"]
fn key_generation_gives_the_published_keys() {
    let highest = std::env::var("XMSS_MAX_HEIGHT").map_or(10, |height| height.parse().unwrap());
    let wanted = |v: &Value| key_of(v).set().tree_height() <= highest;
    for v in ["xmss/liboqs_kat.json", "xmss/botan_keygen.json"]
        .map(|file| select(file, wanted))
        .concat()
    {
        let (engine, key) = (Engine::default(), key_of(&v));
        let top = key.set().top();
        let piece = |i: u32| {
            engine.xmss_row(
                &key,
                XmssPlace {
                    index: 2 * i,
                    ..top.first_at(top.height - 3)
                },
                2,
            )
        };
        let row = (0..4).flat_map(|i| piece(i).unwrap()).collect();
        let tree = engine.xmss_join(&key, top, row).unwrap();
        assert_eq!(key.public_key(tree.root()), v.bytes("pk"), "{}", key.set());
    }
}

/// The vectors all sign at index 0. These were made by a separate reading of RFC 8391 in Python.
#[test]
fn a_late_index_gives_the_known_signature() {
    use sha2::{Digest, Sha256};
    for (set, index, digest) in [
        (
            Xmss::H10,
            0x2a5,
            "e7b2889bee0de27fb5c6ef301c3fb679b3268e2c491dbcd9d0dabf884ccbe835",
        ),
        (
            Xmss::H60D12,
            0xfed_cba9_8765_4321,
            "69421ef1a7ff290ad5d879b6089f1001ec03b34f0b045fa553630abde1858e0b",
        ),
    ] {
        let key = XmssKey::new(set, &(0..96).collect::<Vec<_>>()).unwrap();
        let nodes = nodes_on_path(&key, index, |layer, height| {
            [(16 * layer + height) as u8; 32]
        });
        let job = Signed {
            key,
            index,
            nodes,
            message: b"abc".into(),
        };
        let signature = sign(set, &Engine::default(), &[&job])
            .into_single()
            .unwrap();
        assert_eq!(
            hex::encode(Sha256::digest([job.public_key(), signature].concat())),
            digest
        );
    }
}

#[test]
fn every_index_of_a_tree_signs() {
    let (engine, set) = (Engine::default(), Xmss::H20D4);
    let key = XmssKey::generate(set).unwrap();
    let last = set.capacity() - 1;
    let trees = [0, 1, 2, 3].map(|layer| {
        engine
            .xmss_subtree(&key, set.place(last, layer, 5))
            .unwrap()
    });
    let (nodes, public_key) = (trees.each_ref(), key.public_key(trees[3].root()));
    for index in last - 32..=last + 1 {
        let job = XmssSignJob {
            key: &key,
            index,
            nodes: &nodes,
            message: b"",
        };
        let signature = engine.xmss_sign(set, &[job]).into_single();
        if index == last - 32 || index > last {
            assert_eq!(signature, Err(Error::XmssPosition));
            continue;
        }
        let job = XmssVerifyJob {
            public_key: &public_key,
            message: b"",
            signature: &signature.unwrap(),
        };
        assert_eq!(
            engine.xmss_verify(set, &[job]).into_single(),
            Ok(true),
            "{index}"
        );
    }
    let beyond = XmssPlace {
        tree: 1,
        ..set.top()
    };
    assert_eq!(engine.xmss_row(&key, beyond, 1), Err(Error::XmssPosition));
    assert_eq!(
        engine.xmss_row(&key, set.top(), 2),
        Err(Error::XmssPosition)
    );
}

#[test]
fn a_job_depends_on_no_other() {
    const N: usize = 17;
    let (set, mut rng) = (Xmss::H10, Rng::with_seed(8391));
    let signed: Vec<_> = (0..N as u64)
        .map(|i| Signed::random(set, &mut rng, 61 * i))
        .collect();
    let alone = |job| sign(set, &ENGINES[0], &[job]).into_single().unwrap();
    let good: Vec<_> = signed
        .iter()
        .map(|job| [job.public_key(), job.message.clone(), alone(job)])
        .collect();

    let length = Error::Length {
        field: Field::PublicKey,
        expected: 68,
        actual: 67,
    };
    type Spoil = fn(&mut [Vec<u8>; 3]);
    let spoils: [(Spoil, _); 12] = [
        (|[key, ..]| key[3] = 2, Err(Error::WrongOid(set.name()))),
        (|[key, ..]| key.truncate(67), Err(length)),
        (|[key, ..]| key[35] ^= 1, Ok(false)),
        (|[key, ..]| key[67] ^= 1, Ok(false)),
        (|[_, message, _]| message.push(0), Ok(false)),
        (|[.., signature]| signature[2] ^= 4, Ok(false)), // the same leaf, past the last index
        (|[.., signature]| signature[3] ^= 1, Ok(false)),
        (|[.., signature]| signature[4] ^= 1, Ok(false)),
        (|[.., signature]| signature[35 + WOTS_LEN] ^= 1, Ok(false)),
        (|[.., signature]| signature[2499] ^= 1, Ok(false)),
        (|[.., signature]| signature.push(0), Ok(false)),
        (|[.., signature]| signature.clear(), Ok(false)),
    ];
    let mut spoils = spoils.iter().cycle();
    for (e, engine) in ENGINES.iter().enumerate() {
        // Every size and every place where the lanes are widest, and one of each elsewhere.
        let shapes: Vec<_> = match e + 1 == ENGINES.len() {
            true => (0..N).flat_map(|i| [(N, i), (i + 1, i / 2)]).collect(),
            false => vec![(N, e)],
        };
        for (n, place) in shapes {
            let (mut inputs, mut expected) = (good[..n].to_vec(), vec![Ok(true); n]);
            let (spoil, verdict) = spoils.next().unwrap();
            spoil(&mut inputs[place]);
            expected[place] = *verdict;
            let jobs = inputs
                .iter()
                .map(|[public_key, message, signature]| XmssVerifyJob {
                    public_key,
                    message,
                    signature,
                });
            assert_eq!(
                *engine.xmss_verify(set, &jobs.collect::<Vec<_>>()),
                expected,
                "{engine:?}"
            );
        }

        let past_the_end = Signed {
            index: set.capacity(),
            ..Signed::random(set, &mut rng, 0)
        };
        let mut jobs: Vec<_> = signed.iter().collect();
        let mut expected: Vec<_> = good.iter().map(|job| Ok(job[2].clone())).collect();
        (jobs[e], expected[e]) = (&past_the_end, Err(Error::XmssPosition));
        assert!(*sign(set, engine, &jobs) == expected, "{engine:?}");
    }
}
