//! The `eccd-loadtest` command.

use std::process::ExitCode;

use clap::Parser;
use eccd_loadtest::{figures, run, soak};
use rustix::process::{Resource, getrlimit, setrlimit};

/// Loads an eccd server and checks its answers
///
/// Exit codes: 0 every answer was right or a refusal, 1 some were not, 2 the test could not run.
#[derive(Parser)]
#[command(name = "eccd-loadtest", version)]
enum Command {
    /// Measures one kind of traffic
    Run(run::Flags),
    /// Reproduces the service's figures and plots in the docs, in about 6 minutes
    Figures(figures::Flags),
    /// Mixes jobs, disconnects, bad input and key rotation, and watches the server's memory
    Soak(soak::Flags),
}

fn main() -> ExitCode {
    // Best effort: a connection that finds no descriptor is reported as a failure.
    let mut files = getrlimit(Resource::Nofile);
    files.current = files.maximum;
    let _ = setrlimit(Resource::Nofile, files);

    let passed = match Command::parse() {
        Command::Run(flags) => run::main(&flags),
        Command::Figures(flags) => figures::main(&flags),
        Command::Soak(flags) => soak::main(&flags),
    };
    match passed {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("eccd-loadtest: {error:#}");
            ExitCode::from(2)
        }
    }
}
