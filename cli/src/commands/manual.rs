//! Shell completions and man pages, generated from the definitions of both programs.

use std::fs;
use std::path::PathBuf;

use clap::{Args, Command, CommandFactory, ValueEnum};
use clap_complete::Shell;

use crate::args::Cli;
use crate::failure::{Failure, Result};
use crate::output::print;

#[derive(Clone, Copy, ValueEnum)]
enum Program {
    Eccctl,
    Eccd,
}

impl Program {
    fn command(self) -> Command {
        match self {
            Self::Eccctl => Cli::command(),
            Self::Eccd => eccd_flags::Config::command(),
        }
    }
}

#[derive(Args)]
pub struct Completions {
    /// The shell to write for
    #[arg(ignore_case = true)]
    shell: Shell,

    /// The program to complete
    #[arg(long, default_value = "eccctl")]
    program: Program,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        let (mut command, mut script) = (self.program.command(), Vec::new());
        let name = command.get_name().to_owned();
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        print(script)
    }
}

#[derive(Args)]
pub struct Man {
    /// Where the pages go, such as ~/.local/share/man/man1
    directory: PathBuf,
}

impl Man {
    pub fn run(self) -> Result<()> {
        let write = || {
            fs::create_dir_all(&self.directory)?;
            let mut programs = Program::value_variants().iter();
            programs.try_for_each(|program| {
                clap_mangen::generate_to(program.command(), &self.directory)
            })
        };
        write().map_err(|error| Failure::cannot_write(self.directory.display(), &error))
    }
}
