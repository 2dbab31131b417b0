//! The options that every command shares.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser};
use eccd_engine::algorithm::Algorithm;
use eccd_ffi::{Backend, Encoding, Engine};

use crate::commands::Command;
use crate::failure::{Failure, Result};
use crate::files;
use crate::server::ServerArgs;

const AFTER_HELP: &str = "\
Examples:
  eccctl hash-to-curve --suite edwards25519_XMD:SHA-512_ELL2_RO_ --dst my-app-v1 hello
  eccctl keygen --algorithm ed25519 --out key.pem
  eccctl sign --key-file key.pem FILE > FILE.sig
  eccctl keys create tokens --algorithm ed25519
  eccctl sign --key tokens FILE

Exit codes:
  0  done
  1  an invalid signature or a failed job
  2  bad usage or input
  3  the server is unreachable or refuses";

/// The tool of eccd, a key service: it keeps your private keys, and signs and decrypts with them
#[derive(Parser)]
#[command(name = "eccctl", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    #[command(flatten)]
    pub globals: Globals,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// Print JSON as the HTTP API does, with bytes in base64
    #[arg(long, global = true)]
    pub json: bool,

    /// Run jobs in this process, with no server
    #[arg(long, global = true)]
    pub local: bool,

    /// The back end for jobs in this process [default: auto]
    #[arg(long, global = true, ignore_case = true, value_parser = backends())]
    backend: Option<Backend>,

    /// The most jobs that run side by side in this process: 1, 2, 4 or 8 [default: 8]
    #[arg(long, global = true, value_name = "N")]
    max_lanes: Option<u32>,

    #[command(flatten)]
    pub server: ServerArgs,
}

impl Globals {
    pub fn engine(&self) -> Result<Engine> {
        let backend = self.backend.unwrap_or_else(Backend::best);
        Engine::new(backend, self.max_lanes.unwrap_or(Engine::MAX_LANES)).map_err(Failure::usage)
    }

    pub fn chooses_engine(&self) -> bool {
        self.backend.is_some() || self.max_lanes.is_some()
    }
}

impl Cli {
    pub fn read() -> Result<Self> {
        let matches = Self::command().get_matches();
        check_paths(&matches)?;
        let mut cli = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        cli.globals.server.credentials.prefer_options(&matches)?;
        Ok(cli)
    }
}

/// Checks the paths of any command together: its outputs must spare its inputs, and one input can be `-`.
fn check_paths(mut matches: &ArgMatches) -> Result<()> {
    const OUTPUTS: [&str; 2] = ["out", "aws_out"];
    // It reads no token, and writes the file from which other commands do.
    let is_login = matches.subcommand_name() == Some("login");
    while let Some((_, inner)) = matches.subcommand() {
        matches = inner;
    }
    let paths = |id: &str| {
        matches
            .try_get_many::<PathBuf>(id)
            .ok()
            .flatten()
            .unwrap_or_default()
    };
    let ids = matches
        .ids()
        .filter(|&id| !(OUTPUTS.contains(&id.as_str()) || (is_login && id == "token_file")));
    let inputs: Vec<_> = ids.flat_map(|id| paths(id.as_str())).collect();
    if inputs.iter().filter(|path| files::is_dash(path)).count() > 1 {
        return Err(files::two_dashes());
    }
    for id in OUTPUTS {
        let is_input = |out: &&PathBuf| inputs.iter().any(|input| files::is_same(input, out));
        if let Some(out) = paths(id).find(is_input) {
            let problem = format!("{} is both an input and the output", out.display());
            let option = id.replace('_', "-");
            return Err(Failure::usage(problem).hint(format!("give --{option} another name")));
        }
    }
    Ok(())
}

/// Accepts the names of a registry, and offers them in help and completions.
pub fn one_of<T>(
    all: &[T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + Send + Sync + 'static,
{
    let all = all.to_vec();
    PossibleValuesParser::new(all.iter().copied().map(name)).map(move |given| {
        let found = all
            .iter()
            .find(|&&value| name(value).eq_ignore_ascii_case(&given));
        *found.expect("the name was checked against this list")
    })
}

pub fn algorithms() -> impl TypedValueParser<Value = Algorithm> {
    one_of(&Algorithm::all().collect::<Vec<_>>(), Algorithm::name)
}

pub fn encodings() -> impl TypedValueParser<Value = Encoding> {
    one_of(Encoding::ALL, Encoding::name)
}

fn backends() -> impl TypedValueParser<Value = Backend> {
    let names = Backend::ALL.iter().map(|backend| backend.name());
    PossibleValuesParser::new(names.chain(["auto"]))
        .map(|name| name.parse().unwrap_or_else(|_| Backend::best()))
}

#[test]
fn the_definitions_are_consistent() {
    Cli::command().debug_assert();
}
