//! Runs our kernels beside other libraries, checks that all agree, and prints the ratios.
//!
//! ```text
//! pip install --prefix /opt/ipp ipp-crypto-static==2026.2.0    # optional: crypto_mb and ippcp
//! IPP_CRYPTO_DIR=/opt/ipp RUSTFLAGS='-C target-cpu=native' \
//!     cargo run --release -p eccd-peers --target-dir target/peers
//! ```
//!
//! dalek and crrl choose their instructions when they are compiled, hence `target-cpu`.

#[allow(unsafe_code)]
mod aws_lc;
mod compare;
#[cfg(any(target_feature = "avx512ifma", feature = "commonware"))]
mod ed25519_batches;
mod families;
#[cfg(ipp)]
#[allow(unsafe_code)]
mod ipp;
mod library;
mod measure;
mod output;
mod targets;

use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use eccd_bench::Workload;
use eccd_ffi::{Backend, Engine};

use crate::targets::Target;

/// Times eccd's kernels beside other libraries, on one core, in one run.
///
/// Exits with 1 if two libraries disagree on a result. A missed target is only reported.
#[derive(Parser)]
struct Args {
    /// Only the kernels whose names contain one of these
    kernels: Vec<String>,
    /// Only the rows for this back end
    #[arg(long)]
    backend: Option<Backend>,
    /// Only the rows with this many jobs a call
    #[arg(long)]
    jobs: Option<usize>,
    /// Milliseconds of sampling for each library in each row
    #[arg(long, default_value_t = 100)]
    millis: u64,
    /// Leave our kernels out
    #[arg(long)]
    peers_only: bool,
    /// Print a JSON object a row, not a Markdown table
    #[arg(long)]
    json: bool,
    /// Time nothing: compare this many random jobs of each kernel with another library
    #[arg(long, value_name = "COUNT", conflicts_with_all = ["jobs", "millis", "peers_only", "json"])]
    compare: Option<usize>,
    /// Chooses the jobs of --compare
    #[arg(long, default_value_t = 1, requires = "compare")]
    seed: u64,
}

impl Args {
    fn names(&self, kernel: &str) -> bool {
        let named = |word: &String| kernel.contains(&word.to_ascii_lowercase());
        self.kernels.is_empty() || self.kernels.iter().any(named)
    }

    fn selects(&self, target: &Target) -> bool {
        self.names(target.kernel)
            && self.backend.is_none_or(|backend| backend == target.backend)
            && self.jobs.is_none_or(|jobs| jobs == target.jobs)
            && (self.peers_only || eccd_lab::workloads().any(|each| each.name == target.kernel))
    }
}

fn compare_all(args: &Args, count: usize) -> ExitCode {
    let backend = args.backend.unwrap_or_else(Backend::best);
    let engine = match Engine::new(backend, Engine::MAX_LANES) {
        Ok(engine) => engine,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::from(2);
        }
    };
    let mut compared = false;
    for workload in Workload::all().filter(|each| args.names(each.name)) {
        let kernel = workload.name;
        let Some(oracle) = compare::Oracle::of(workload) else {
            eprintln!("skipping {kernel}: no library here checks it in bulk");
            continue;
        };
        if let Err(place) = compare::run(workload, &oracle, engine, count, args.seed) {
            eprintln!("{kernel} on {backend}: {oracle} disagrees on {place}");
            return ExitCode::FAILURE;
        }
        println!("{kernel} on {backend}: {count} jobs agree with {oracle}");
        compared = true;
    }
    if !compared {
        eprintln!("nothing was compared; run without filters to see every kernel");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn main() -> ExitCode {
    let args = Args::parse();
    if let Some(count) = args.compare {
        return compare_all(&args, count);
    }
    let mut targets = families::targets();
    targets.retain(|target| args.selects(target));
    if !args.peers_only {
        for backend in Backend::ALL
            .iter()
            .filter(|backend| !backend.is_available())
        {
            eprintln!("skipping the {backend} rows: this machine cannot run them");
            targets.retain(|target| target.backend != *backend);
        }
    }
    if targets.is_empty() {
        eprintln!("no row matches; run without filters to see them all");
        return ExitCode::from(2);
    }
    if !cfg!(ipp) {
        eprintln!("crypto_mb and ippcp are left out: build with IPP_CRYPTO_DIR to have them");
    }
    if !cfg!(target_feature = "avx512ifma") {
        eprintln!("ed25519-simd is left out: it needs a build for a CPU with AVX-512 IFMA");
    }
    if !args.json {
        println!("{}", output::TABLE_HEAD);
    }
    let mut code = ExitCode::SUCCESS;
    for target in &targets {
        match measure::row(target, !args.peers_only, Duration::from_millis(args.millis)) {
            Ok(row) if args.json => println!("{}", output::json(&row)),
            Ok(row) => println!("{}", output::table_line(&row)),
            Err(disagreement) => {
                eprintln!("{} on {}: {disagreement}", target.kernel, target.backend);
                code = ExitCode::FAILURE;
            }
        }
    }
    code
}
