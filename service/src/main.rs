//! The `eccd` server.

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use mimalloc::MiMalloc;
use zeroizing_alloc::ZeroAlloc;

/// Keys and messages pass through the buffers of hyper, rustls and the decoders, which do not wipe
/// them. This wipes every block when it is freed. With glibc's allocator beneath, allocation took a
/// tenth of a signing batch's time.
#[global_allocator]
static ALLOCATOR: ZeroAlloc<MiMalloc> = ZeroAlloc(MiMalloc);

fn main() -> ExitCode {
    match eccd::process::run(&eccd::Config::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // `eprintln!` would panic on a closed pipe.
            let _ = writeln!(std::io::stderr(), "eccd: {error}");
            ExitCode::FAILURE
        }
    }
}
