//! One party's key at work, on all cores.

use std::sync::Mutex;
use std::thread;

use eccd_ffi::{Batch, DivideJob, Element, Engine, Group, Multiplicand, MultiplyJob};
use zeroize::Zeroizing;

use crate::failure::{Exit, Failure, Result};
use crate::output::progress_bar;

pub const GROUP: Group = Group::Ristretto255;
pub const POINT_BYTES: usize = 32;
pub const KEY_BYTES: usize = 32;

/// A few milliseconds of work: a lock is seldom contended, and the cores finish together.
pub const CHUNK: usize = 256;

pub type Point = [u8; POINT_BYTES];

pub struct Key {
    pub engine: Engine,
    pub secret: Zeroizing<Vec<u8>>,
}

pub fn failed(error: impl std::fmt::Display) -> Failure {
    Failure::new(Exit::Failed, error)
}

pub fn to_point(product: &[u8]) -> Point {
    product.try_into().expect("it is the group's element")
}

/// Runs `work` once on each core.
pub fn on_all_cores(work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        let others: Vec<_> = (1..cores).map(|_| scope.spawn(&work)).collect();
        let outcomes = others
            .into_iter()
            .map(|other| other.join().expect("a worker does not panic"));
        work().and(outcomes.collect())
    })
}

impl Key {
    pub fn fresh(engine: Engine) -> Result<Self> {
        let pair = engine
            .generate_group_key_pairs(GROUP, 1)
            .into_single()
            .map_err(failed)?;
        let secret = Zeroizing::new(pair.private_key.to_vec());
        Ok(Self { engine, secret })
    }

    pub fn inverse(&self) -> Result<eccd_ffi::PrivateKey> {
        let mut one = [0; KEY_BYTES];
        one[0] = 1;
        let job = DivideJob {
            dividend: &one,
            divisor: &self.secret,
        };
        self.engine
            .divide_keys(GROUP, &[job])
            .into_single()
            .map_err(failed)
    }

    pub fn multiply<'a>(&self, inputs: impl Iterator<Item = Multiplicand<'a>>) -> Batch<Element> {
        let private_key = &self.secret[..];
        let jobs: Vec<_> = inputs
            .map(|input| MultiplyJob { private_key, input })
            .collect();
        self.engine.multiply(GROUP, &jobs)
    }

    /// `keep` of each point's product, in order. `name` is that of the points' file.
    pub fn map_points<T: Default + Clone + Send>(
        &self,
        name: &str,
        points: &[Point],
        keep: impl Fn(&[u8]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let bar = progress_bar(Some(size_of_val(points) as u64));
        let mut kept = vec![T::default(); points.len()];
        let chunks = Mutex::new(points.chunks(CHUNK).zip(kept.chunks_mut(CHUNK)));
        let next = || chunks.lock().expect("a worker does not panic").next();
        on_all_cores(|| {
            while let Some((points, kept)) = next() {
                let products = self.multiply(points.iter().map(|point| Multiplicand::Point(point)));
                for (kept, product) in kept.iter_mut().zip(&products) {
                    let product = product
                        .as_ref()
                        .map_err(|error| Failure::usage(error).about(name))?;
                    *kept = keep(product);
                }
                bar.inc(size_of_val(points) as u64);
            }
            Ok(())
        })?;
        Ok(kept)
    }
}
