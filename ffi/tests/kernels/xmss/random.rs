//! Random keys, indices and messages, against the model.

use eccd_ffi::{Engine, Xmss, XmssKey, XmssNode};

use super::model::Model;
use super::{Signed, nodes_on_path, sign, verify};
use crate::harness::{Case, Outcome, Rng, array, check_good, random, random_batches, random_up_to};

/// The leaves of the lowest trees that any set has.
const LONGEST_ROW: usize = 32;

/// Jobs at `count` neighbouring indices of a new key. Checks their leaves and their roots.
fn neighbours(rng: &mut Rng, engine: &Engine, set: Xmss, count: usize) -> Vec<Case<Signed>> {
    let seeds = random(rng, Xmss::PRIVATE_KEY_LEN);
    let (model, key) = (Model::new(set, &seeds), || {
        XmssKey::new(set, &seeds).unwrap()
    });
    let tree_start = rng.u64(..set.capacity()) & !(LONGEST_ROW as u64 - 1);
    let first = tree_start + rng.usize(..=LONGEST_ROW - count) as u64;
    let row = engine.xmss_row(&key(), set.place(first, 0, 0), count);
    let case = |(index, leaf): (u64, XmssNode)| {
        let height = set.tree_height();
        let siblings = random(rng, 32 * (set.layers() * height) as usize);
        let sibling = |layer, h| array(&siblings[32 * (layer * height + h) as usize..][..32]);
        let job = Signed {
            nodes: nodes_on_path(&key(), index, sibling),
            key: key(),
            index,
            message: random_up_to(rng, 300),
        };
        let expected = model.sign(index, &job.message, sibling);
        assert_eq!(leaf, expected.leaf, "{engine:?}, {set}, {index}");
        assert_eq!(job.public_key(), expected.public_key, "{set}, {index}");
        Case::ok(job, expected.bytes)
    };
    (first..).zip(row.unwrap()).map(case).collect()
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
    random_batches(|rng, engine, n| {
        let (set, mut signed) = (sets.next().unwrap(), Vec::new());
        while signed.len() < n {
            let count = rng.usize(1..=LONGEST_ROW.min(n - signed.len()));
            signed.extend(neighbours(rng, engine, set, count));
        }
        check_good(engine, &signed, &|engine: &Engine, jobs: &[&Signed]| {
            Outcome::bytes(sign(set, engine, jobs)).hashing()
        });
        let verdicts: Vec<_> = signed.iter().map(|case| to_verify(rng, case)).collect();
        check_good(engine, &verdicts, &|engine: &Engine, jobs: &[&_]| {
            verify(set, engine, jobs)
        });
    });
}
