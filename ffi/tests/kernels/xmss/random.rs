//! Random keys, indices and messages, against the model.

use std::collections::HashMap;

use eccd_ffi::{Engine, Xmss, XmssKey, XmssNode, XmssNodes};

use super::model::{Model, Signer};
use super::{Signed, nodes_on_path, sign, verify};
use crate::harness::{
    Case, Outcome, Rng, array, check_any, check_good, random, random_batches, random_up_to,
};

/// The leaves of the lowest trees that any set has.
const LONGEST_ROW: usize = 32;

/// A leaf costs the model as much as hundreds of signatures, so a set gets new ones only about once in
/// so many jobs.
const JOBS_FOR_A_ROW: usize = 256;

/// One index of a key, as we and the model hold it.
struct Leaf {
    set: Xmss,
    seeds: Vec<u8>,
    index: u64,
    nodes: Vec<XmssNodes>,
    model: Signer,
}

impl Leaf {
    fn case(&self, rng: &mut Rng) -> Case<Signed> {
        let job = Signed {
            key: XmssKey::new(self.set, &self.seeds).unwrap(),
            index: self.index,
            nodes: self.nodes.clone(),
            message: random_up_to(rng, 300),
        };
        assert_eq!(job.public_key(), self.model.public_key(), "{}", self.set);
        let signature = self.model.sign(&job.message);
        Case::ok(job, signature)
    }
}

/// Up to `most` neighbouring leaves of a new key, checked against the model.
fn neighbours(rng: &mut Rng, engine: &Engine, set: Xmss, most: usize) -> Vec<Leaf> {
    let (seeds, count) = (random(rng, Xmss::PRIVATE_KEY_LEN), rng.usize(1..=most));
    let (model, key) = (Model::new(set, &seeds), XmssKey::new(set, &seeds).unwrap());
    let tree_start = rng.u64(..set.capacity()) & !(LONGEST_ROW as u64 - 1);
    let first = tree_start + rng.usize(..=LONGEST_ROW - count) as u64;
    let row = engine.xmss_row(&key, set.place(first, 0, 0), count);
    let checked = |(index, leaf): (u64, XmssNode)| {
        let height = set.tree_height();
        let siblings = random(rng, 32 * (set.layers() * height) as usize);
        let sibling = |layer, h| array(&siblings[32 * (layer * height + h) as usize..][..32]);
        let model = model.signer(index, sibling);
        assert_eq!(leaf, model.leaf(), "{engine:?}, {set}, {index}");
        Leaf {
            set,
            seeds: seeds.clone(),
            index,
            nodes: nodes_on_path(&key, index, sibling),
            model,
        }
    };
    (first..).zip(row.unwrap()).map(checked).collect()
}

/// Every other one has a wrong bit.
fn to_verify(rng: &mut Rng, signed: &Case<Signed>) -> Case<[Vec<u8>; 3]> {
    let (mut signature, valid) = (signed.expected.clone().unwrap(), rng.bool());
    let place = rng.usize(..signature.len());
    signature[place] ^= u8::from(!valid) << rng.u8(..8);
    let Signed { message, .. } = &signed.job;
    let job = [signed.job.public_key(), message.clone(), signature];
    Case::ok(job, [valid.into()])
}

#[test]
fn leaves_roots_signatures_and_verdicts_agree_with_the_model() {
    // Each layer costs a leaf, so few batches have more than one.
    let mut sets = Xmss::ALL
        .iter()
        .rev()
        .flat_map(|&set| std::iter::once(set).chain([Xmss::H10; 15]))
        .cycle();
    let mut leaves_of = HashMap::<_, Vec<_>>::new();
    random_batches(|rng, engine, n| {
        let set = sets.next().unwrap();
        let leaves = leaves_of.entry(set).or_default();
        if leaves.is_empty() || rng.usize(..JOBS_FOR_A_ROW) < n {
            leaves.splice(..0, neighbours(rng, engine, set, n.min(LONGEST_ROW)));
            leaves.truncate(2 * LONGEST_ROW);
        }
        let case = |_| leaves[rng.usize(..leaves.len())].case(rng);
        let signed: Vec<_> = (0..n).map(case).collect();
        check_good(engine, &signed, &|engine: &Engine, jobs: &[&Signed]| {
            Outcome::bytes(sign(set, engine, jobs)).hashing()
        });
        let verdicts: Vec<_> = signed.iter().map(|case| to_verify(rng, case)).collect();
        // A wrong bit can put the index out of range.
        check_any(engine, &verdicts, &|engine: &Engine, jobs: &[&_]| {
            verify(set, engine, jobs)
        });
    });
}

/// Here a job is a leaf, which is what key generation is made of.
#[test]
fn fresh_leaves_agree_with_the_model() {
    random_batches(|rng, engine, mut left| {
        while left > 0 {
            left -= neighbours(rng, engine, Xmss::H10, left.min(LONGEST_ROW)).len();
        }
    });
}

/// Joins a random row at a random place of a new key.
fn check_join(rng: &mut Rng, engine: &Engine) {
    let set = *rng.choice(Xmss::ALL).unwrap();
    let seeds = random(rng, Xmss::PRIVATE_KEY_LEN);
    let (model, key) = (Model::new(set, &seeds), XmssKey::new(set, &seeds).unwrap());
    let (index, layer) = (rng.u64(..set.capacity()), rng.u32(..set.layers()));
    let levels = rng.u32(1..=LONGEST_ROW.ilog2());
    let top = rng.u32(levels..=set.tree_height());
    let mut row = random(rng, 32 << levels).as_chunks().0.to_vec();
    let joined = engine.xmss_join(&key, set.place(index, layer, top), row.clone());

    let indices_under = |height: u32| 1u64 << (layer * set.tree_height() + height);
    let first = index - index % indices_under(top);
    for height in top - levels + 1..=top {
        let parent = |(i, children): (u64, _)| {
            model.parent((layer, height), first + i * indices_under(height), children)
        };
        row = (0..).zip(row.chunks(2)).map(parent).collect();
    }
    assert_eq!(
        *joined.unwrap().root(),
        row[0],
        "{engine:?}, {set}, {index}"
    );
}

#[test]
fn joined_rows_agree_with_the_model() {
    random_batches(|rng, engine, n| (0..n).for_each(|_| check_join(rng, engine)));
}
