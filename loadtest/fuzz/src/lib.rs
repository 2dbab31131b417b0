//! Drives a fuzz target: briefly in an ordinary test run, and with libFuzzer under the script `run`
//! beside this crate. See docs/internals/testing.md.

#[cfg(libfuzzer)]
#[allow(unsafe_code)]
mod libfuzzer;
mod mutate;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// No input is longer.
const MAX_LEN: usize = 16 << 10;

/// Gives `target` up to `rounds / 2` of the seeds, then `rounds` mutants of them all. A target
/// panics at a fault, and otherwise says whether the product accepted the input.
///
/// It must accept the seeds and some mutants, and refuse some: else it is not testing much.
pub fn fuzz(seeds: &[Vec<u8>], rounds: usize, mut target: impl FnMut(&[u8]) -> bool) {
    let mut accepts = |input: &[u8]| {
        catch_unwind(AssertUnwindSafe(|| target(input))).unwrap_or_else(|panic| {
            eprintln!("the input was b\"{}\"", input.escape_ascii());
            resume_unwind(panic)
        })
    };
    for seed in seeds.iter().step_by(seeds.len().div_ceil(rounds / 2)) {
        let shown = seed.escape_ascii();
        assert!(seed.len() <= MAX_LEN, "a seed is too long: {shown}");
        assert!(accepts(seed), "a seed was refused: {shown}");
    }
    #[cfg(libfuzzer)]
    if let Ok(corpus) = std::env::var("ECC_FUZZ_CORPUS") {
        libfuzzer::run(&corpus, seeds, &mut accepts);
    }
    let mut rng = fastrand::Rng::with_seed(0xecc);
    let mutants = (0..rounds).map(|_| mutate::mutant(&mut rng, seeds));
    let accepted = mutants.filter(|mutant| accepts(mutant)).count();
    assert!(
        (1..rounds).contains(&accepted),
        "{accepted} of {rounds} mutants were accepted"
    );
}

/// An input whose first byte chooses among a target's cases.
pub fn tagged(case: usize, rest: &[u8]) -> Vec<u8> {
    [&[u8::try_from(case).expect("few cases")], rest].concat()
}

/// The case that a [`tagged`] input chooses, and the rest of it.
pub fn untag<'a, 'b, T>(cases: &'a [T], input: &'b [u8]) -> (&'a T, &'b [u8]) {
    let (tag, rest) = input.split_first().unwrap_or((&0, &[]));
    (&cases[usize::from(*tag) % cases.len()], rest)
}
