//! The program that age looks for. It becomes `eccctl age plugin`, so that the tool is linked once.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> ExitCode {
    let error = become_eccctl().unwrap_or_else(|error| error);
    eprintln!("error: cannot run eccctl: {error}");
    eprintln!("hint: keep age-plugin-eccd and eccctl in one directory");
    ExitCode::FAILURE
}

/// Returns only if it fails.
fn become_eccctl() -> io::Result<io::Error> {
    let this = env::current_exe()?.canonicalize()?;
    // age starts a plugin in the temporary directory, where anyone can leave a file.
    Ok(Command::new(this.with_file_name("eccctl"))
        .args(["age", "plugin"])
        .args(env::args_os().skip(1))
        .current_dir("/")
        .exec())
}
