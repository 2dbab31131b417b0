//! Runs a kernel's cases on every engine, at every batch size and in every lane.
//!
//! A kernel's test gives [`check_lanes`] a maker of random good cases, its bad and unusual cases,
//! and a function that runs a slice of jobs.

use std::io::{Write, stderr};
use std::sync::LazyLock;

use eccd_ffi::{Backend, Batch, Engine, Error, Field, Report, Result};
pub use fastrand::Rng;

/// Past two of the core's 64-job chunks.
const GOOD_CASES: usize = 131;

/// How many fresh random jobs each kernel gets, beyond the cases that try every lane.
pub static RANDOM_JOBS: LazyLock<usize> = LazyLock::new(|| setting("ECC_RANDOM_JOBS", 4));

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| {
        let number = text.parse();
        number.unwrap_or_else(|_| panic!("{name} must be a whole number"))
    })
}

/// Every back end that can run here, with every lane limit.
pub static ENGINES: LazyLock<Vec<Engine>> = LazyLock::new(|| {
    for backend in Backend::ALL
        .iter()
        .filter(|backend| !backend.is_available())
    {
        // Not eprintln!, which the test runner would hide.
        let notice = format!("SKIPPED: this machine cannot run the {backend} back end\n");
        stderr().write_all(notice.as_bytes()).unwrap();
    }
    let engines = |backend| [1, 2, 4, 8].map(|lanes| Engine::new(backend, lanes).unwrap());
    Backend::available().flat_map(engines).collect()
});

/// The engines that get the random jobs: all, or the widest of `ECC_RANDOM_BACKEND`.
static RANDOM_ENGINES: LazyLock<Vec<Engine>> = LazyLock::new(|| {
    let Ok(name) = std::env::var("ECC_RANDOM_BACKEND") else {
        return ENGINES.clone();
    };
    let backend = name.parse().expect("ECC_RANDOM_BACKEND names a back end");
    vec![Engine::new(backend, Engine::MAX_LANES).unwrap()]
});

/// A job, with the answer from somewhere else.
pub struct Case<J> {
    pub job: J,
    pub expected: Result<Vec<u8>>,
}

impl<J> Case<J> {
    pub fn ok(job: J, expected: impl AsRef<[u8]>) -> Self {
        Self {
            job,
            expected: Ok(expected.as_ref().to_vec()),
        }
    }

    pub fn err(job: J, error: Error) -> Self {
        Self {
            job,
            expected: Err(error),
        }
    }
}

/// A batch with each result as bytes.
pub struct Outcome {
    results: Vec<Result<Vec<u8>>>,
    report: Report,
    /// A hash kernel has its own widths, and refills a lane when its message ends.
    hashing: bool,
    most_lanes: u32,
}

impl Outcome {
    pub fn of<T>(batch: Batch<T>, show: impl Fn(T) -> Vec<u8>) -> Self {
        let report = batch.report();
        let results = batch.into_iter().map(|result| result.map(&show)).collect();
        Self {
            results,
            report,
            hashing: false,
            most_lanes: u32::MAX,
        }
    }

    pub fn bytes(batch: Batch<impl AsRef<[u8]>>) -> Self {
        Self::of(batch, |value| value.as_ref().to_vec())
    }

    pub fn hashing(self) -> Self {
        Self {
            hashing: true,
            ..self
        }
    }

    /// For a kernel that has no wider group, whatever the engine has.
    pub fn at_most(self, most_lanes: u32) -> Self {
        Self { most_lanes, ..self }
    }

    /// `ordinary` of the jobs are sure to have reached a lane.
    fn check_report(&self, engine: &Engine, ordinary: usize) {
        let (report, n) = (self.report, self.results.len() as u64);
        let context = || format!("{engine:?}, {n} jobs: {report:?}");
        let widest = match (self.hashing, engine.max_lanes()) {
            (false, _) => engine.lanes().min(self.most_lanes),
            (true, 8) => 16,
            (true, limit) => limit,
        };
        assert!(
            (ordinary as u64..=n).contains(&report.jobs()),
            "{}",
            context()
        );
        for (lanes, width) in report.widths() {
            assert!(
                lanes <= widest || width == Default::default(),
                "{}",
                context()
            );
            assert!(
                width.jobs <= width.calls * u64::from(lanes),
                "{}",
                context()
            );
            assert!(self.hashing || width.calls <= width.jobs, "{}", context());
            if engine.backend() == Backend::Avx512Ifma && !self.hashing && lanes == widest {
                assert!(ordinary < 64 || width.jobs > n / 2, "{}", context());
            }
        }
    }
}

pub trait Run<J>: Fn(&Engine, &[&J]) -> Outcome {}
impl<J, F: Fn(&Engine, &[&J]) -> Outcome> Run<J> for F {}

fn check_call<J>(engine: &Engine, cases: &[&Case<J>], ordinary: usize, run: &impl Run<J>) {
    let outcome = run(
        engine,
        &cases.iter().map(|case| &case.job).collect::<Vec<_>>(),
    );
    assert_eq!(outcome.results.len(), cases.len());
    for (i, (case, result)) in cases.iter().zip(&outcome.results).enumerate() {
        let hex = |result: &Result<Vec<u8>>| result.clone().map(hex::encode);
        assert!(
            *result == case.expected,
            "{engine:?}, job {i} of {}:\n     got {:?}\nexpected {:?}",
            cases.len(),
            hex(result),
            hex(&case.expected),
        );
    }
    outcome.check_report(engine, ordinary);
}

/// Runs the cases on every engine: in one call, and a group of lanes at a time.
pub fn check_cases<J>(cases: &[Case<J>], run: impl Fn(&Engine, &[&J]) -> Outcome) {
    assert!(!cases.is_empty(), "there is nothing to check");
    let cases: Vec<_> = cases.iter().collect();
    for engine in ENGINES.iter() {
        check_call(engine, &cases, 0, &run);
        for group in cases.chunks(engine.max_lanes() as usize) {
            check_call(engine, group, 0, &run);
        }
    }
}

/// Runs cases that all reach a lane, in one call.
pub fn check_good<J>(engine: &Engine, cases: &[Case<J>], run: &impl Run<J>) {
    check_call(engine, &Vec::from_iter(cases), cases.len(), run);
}

/// Runs cases of which any may be settled before it reaches a lane, in one call.
pub fn check_any<J>(engine: &Engine, cases: &[Case<J>], run: &impl Run<J>) {
    check_call(engine, &Vec::from_iter(cases), 0, run);
}

/// Cuts [`RANDOM_JOBS`] into batches of random sizes, and gives `check` an engine and a size for
/// each. Half the batches are short, for the narrow code.
pub fn random_batches(mut check: impl FnMut(&mut Rng, &Engine, usize)) {
    let seed = setting("ECC_RANDOM_SEED", 0xba7c) as u64;
    let (rng, mut left) = (&mut Rng::with_seed(seed), *RANDOM_JOBS);
    while left > 0 {
        let most = if rng.bool() { 17 } else { GOOD_CASES };
        let n = rng.usize(1..=most).min(left);
        let engine = rng.choice(RANDOM_ENGINES.iter()).unwrap();
        check(rng, engine, n);
        left -= n;
    }
}

/// Runs [`RANDOM_JOBS`] new cases.
pub fn check_random<J>(mut good: impl FnMut(&mut Rng, usize) -> Case<J>, run: &impl Run<J>) {
    random_batches(|rng, engine, n| {
        check_good(engine, &Vec::from_iter((0..n).map(|i| good(rng, i))), run);
    });
}

/// Checks that a job's result depends on that job alone. `good` makes case `i` of a batch, and each
/// call gives new keys and lengths. `odd` cases fail, or are otherwise unusual.
pub fn check_lanes<J>(
    mut good: impl FnMut(&mut Rng, usize) -> Case<J>,
    odd: &[Case<J>],
    run: impl Fn(&Engine, &[&J]) -> Outcome,
) {
    let mut rng = Rng::with_seed(0xecc);
    let kept: Vec<_> = (0..GOOD_CASES).map(|i| good(&mut rng, i)).collect();
    check_random(good, &run);
    check_places(&kept, odd, run);
}

/// Runs the same few cases at every batch size, with an odd one in each lane in turn.
pub fn check_places<J>(good: &[Case<J>], odd: &[Case<J>], run: impl Fn(&Engine, &[&J]) -> Outcome) {
    let (mut next_good, mut next_odd) = (good.iter().cycle(), odd.iter().cycle());
    for engine in ENGINES.iter() {
        let mut check = |n: usize, odd_places: &[usize]| {
            let mut cases: Vec<_> = next_good.by_ref().take(n).collect();
            for &place in odd_places {
                cases[place] = next_odd.next().expect("a kernel needs an odd case");
            }
            check_call(engine, &cases, n - odd_places.len(), &run);
        };
        for n in (0..=17).chain([64, 65, GOOD_CASES]) {
            check(n, &[]);
        }
        // Every place in a full group, a padded one, and one that shares a call with others.
        let lanes = engine.max_lanes() as usize;
        for n in (1..=lanes + 1).chain([2 * lanes + 1]) {
            (0..n).for_each(|place| check(n, &[place]));
        }
        check(70, &[0, 31, 63, 64, 69]);
    }
    check_cases(odd, run);
}

pub fn random(rng: &mut Rng, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    rng.fill(&mut bytes);
    bytes
}

/// Up to `max_len` bytes, and often none.
pub fn random_up_to(rng: &mut Rng, max_len: usize) -> Vec<u8> {
    let len = if rng.u8(..8) == 0 {
        0
    } else {
        rng.usize(..=max_len)
    };
    random(rng, len)
}

/// Strings of the wrong length for `field`, each with its error.
pub fn wrong_lengths(field: Field, expected: usize) -> impl Iterator<Item = (Vec<u8>, Error)> {
    let wrong = move |actual| {
        (
            vec![1; actual],
            Error::Length {
                field,
                expected,
                actual,
            },
        )
    };
    [0, expected - 1, expected + 1].into_iter().map(wrong)
}

/// The jobs of the API that borrow from a test's own.
pub fn borrow<'a, J, B>(jobs: &[&'a J], job: impl Fn(&'a J) -> B) -> Vec<B> {
    jobs.iter().copied().map(job).collect()
}

pub fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.try_into().unwrap()
}
