//! Experiments that repeat the measurements of the papers behind eccd, for `eccctl lab`.
//!
//! They are for study: nothing in this crate is fit to protect anything.

mod experiment;
mod host;
pub mod sidh;
pub mod sqisign;
// bindgen's output. After changing the header, run `cargo check -p eccd-lab --features bindgen`.
#[allow(dead_code, non_camel_case_types)]
mod sys;

// The experiments call the core.
use eccd_bench::Workload;
use eccd_core as _;
use eccd_ffi::{Backend, Engine};

pub use experiment::{Cell, Experiment, Outcome, Table};

/// The core's workloads, and then the lab's.
pub fn workloads() -> impl Iterator<Item = &'static Workload> {
    Workload::all().chain([&sqisign::WORKLOAD])
}

/// The core's form of an engine.
fn raw_engine(engine: Engine) -> sys::ecc_engine {
    let backend = match engine.backend() {
        Backend::Portable => sys::ECC_BACKEND_PORTABLE,
        Backend::Avx2 => sys::ECC_BACKEND_AVX2,
        Backend::Avx512Ifma => sys::ECC_BACKEND_AVX512IFMA,
        Backend::Neon => sys::ECC_BACKEND_NEON,
    };
    let mut raw = std::mem::MaybeUninit::uninit();
    // SAFETY: the function fills the engine whenever it returns true.
    unsafe {
        assert!(sys::ecc_engine_init(
            raw.as_mut_ptr(),
            backend,
            engine.max_lanes()
        ));
        raw.assume_init()
    }
}
