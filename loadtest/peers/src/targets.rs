//! A row of the benchmark, with the least ratio that it must reach and the ratio aimed for.

use eccd_ffi::Backend::{self, Avx2, Avx512Ifma, Portable};

/// Whom a target is set against.
#[derive(Clone, Copy)]
pub enum Rival {
    Named(&'static str),
    /// The fastest library that runs one job at a time.
    BestScalar,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub kernel: &'static str,
    /// What the peers run in this row.
    pub peer_kernel: &'static str,
    pub backend: Backend,
    pub jobs: usize,
    pub rival: Rival,
    pub must: f64,
    pub goal: Option<f64>,
}

impl Target {
    /// 64 jobs on AVX-512 IFMA.
    pub fn new(kernel: &'static str, rival: &'static str, must: f64) -> Self {
        Self {
            kernel,
            peer_kernel: kernel,
            backend: Avx512Ifma,
            jobs: 64,
            rival: Rival::Named(rival),
            must,
            goal: None,
        }
    }

    pub fn goal(self, goal: f64) -> Self {
        Self {
            goal: Some(goal),
            ..self
        }
    }

    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs, ..self }
    }

    pub fn on(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    pub fn beside(self, peer_kernel: &'static str) -> Self {
        Self {
            peer_kernel,
            ..self
        }
    }

    /// The same kernel's lone job, which may take 1.5 times as long as the best scalar peer's.
    pub fn alone(self) -> Self {
        Self {
            jobs: 1,
            rival: Rival::BestScalar,
            must: 1.0 / 1.5,
            goal: None,
            ..self
        }
    }

    /// A main kernel with few jobs, and on other CPUs.
    pub fn other_cases(kernel: &'static str, rival: &'static str) -> [Self; 5] {
        let row = |must, goal| Self::new(kernel, rival, must).goal(goal);
        [
            row(0.9, 1.3).jobs(1),
            row(1.7, 2.6).jobs(2),
            row(3.0, 4.5).jobs(4),
            row(1.0, 1.5).on(Avx2),
            row(0.5, 0.8).on(Portable),
        ]
    }
}
