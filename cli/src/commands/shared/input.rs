//! The one message of a job that can also run on `--lines`.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::failure::{Failure, Result, note};
use crate::files::{self, Source};
use crate::runner::Runner;

#[derive(Args)]
pub struct InputArgs {
    /// The message itself, or `-` for all of standard input
    message: Option<OsString>,

    /// Take this whole file, or standard input for `-`, as the message
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
}

impl InputArgs {
    pub fn read(self, runner: &Runner) -> Result<Vec<u8>> {
        let read = |path: &Path| Source::open(path)?.read_all(runner.max_message_bytes());
        if let Some(path) = self.file {
            return read(&path);
        }
        let message = self.message.unwrap_or_default();
        let path = Path::new(&message);
        if files::is_dash(path) {
            let message = read(path)?;
            if message.ends_with(b"\n") {
                note(
                    "note: the message is all of standard input, with its line end; `--lines -` takes each line",
                );
            }
            return Ok(message);
        }
        // A list's name is likelier a slip than an identifier. Any other text stays the message,
        // whatever the directory holds.
        if files::has_extension(path, &["txt", "csv", "tsv"]) && path.is_file() {
            return Err(Failure::usage(format!(
                "{} is a file, so the message could be its name or what it holds",
                path.display()
            ))
            .hint("--lines takes each line of it, and --file all of it; for the name itself, pipe `printf %s NAME` to `-`"));
        }
        if path.is_file() {
            note(format_args!(
                "note: the message is the name {} itself; --lines takes each line of that file, and --file all of it",
                path.display()
            ));
        }
        Ok(message.into_vec())
    }
}
