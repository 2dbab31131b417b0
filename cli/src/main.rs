//! eccctl: runs eccd's jobs on a server or in-process, and manages its keys and tokens.

mod args;
mod commands;
mod credentials;
mod digest;
mod failure;
mod files;
mod key_args;
mod lines;
mod output;
mod reader;
mod runner;
mod server;
mod spelling;
mod table;

use std::alloc::System;
use std::process::ExitCode;

use zeroizing_alloc::ZeroAlloc;

use args::Cli;
use failure::{Exit, Failure, Result};

/// Keys and plaintexts pass through messages and buffers that do not wipe themselves.
#[global_allocator]
static ALLOCATOR: ZeroAlloc<System> = ZeroAlloc(System);

fn main() -> ExitCode {
    run().map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let Cli { command, globals } = Cli::read()?;
    let runtime = eccd_engine::process::forbid_core_dumps()
        .and_then(|()| tokio::runtime::Runtime::new())
        .map_err(|error| Failure::new(Exit::Failed, format!("cannot start: {error}")))?;
    // Commands run on this thread, so their file I/O may block without holding up any job.
    let outcome = runtime.block_on(command.run(&globals));
    runtime.shutdown_background();
    outcome
}
