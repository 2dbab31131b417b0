//! The message of a command that takes a file.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use clap::Args;

use crate::digest::{Hasher, read_through};
use crate::failure::Result;
use crate::files::{self, Source};

#[derive(Args)]
pub struct MessageArgs {
    /// The message's file [default: standard input]
    #[arg(
        value_name = "FILE",
        default_value = "-",
        hide_default_value = true,
        default_value_if("message", clap::builder::ArgPredicate::IsPresent, None)
    )]
    file: Option<PathBuf>,

    /// The message itself, instead of a file
    #[arg(
        long,
        short,
        value_name = "TEXT",
        conflicts_with = "file",
        allow_hyphen_values = true
    )]
    message: Option<OsString>,
}

impl MessageArgs {
    pub fn is_given(&self) -> bool {
        self.message.is_some()
            || self
                .file
                .as_deref()
                .is_some_and(|path| !files::is_dash(path))
    }

    pub fn open(&self) -> Result<Message> {
        if let Some(text) = &self.message {
            return Ok(Message {
                head: text.clone().into_vec(),
                rest: None,
            });
        }
        let source = Source::open(self.file.as_deref().unwrap_or(Path::new("-")));
        let source = source
            .map_err(|failure| failure.hint("name a file, or give text with --message TEXT"))?;
        Ok(Message {
            head: Vec::new(),
            rest: Some(source),
        })
    }
}

pub struct Message {
    /// The part that is in memory.
    head: Vec<u8>,
    rest: Option<Source>,
}

impl Message {
    /// Takes the whole message, unless it is a file longer than `limit`.
    pub fn take_within(&mut self, limit: usize) -> Result<Option<Vec<u8>>> {
        let fits = match &mut self.rest {
            Some(source) => source.read_within(limit, &mut self.head)?,
            None => true,
        };
        Ok(fits.then(|| std::mem::take(&mut self.head)))
    }

    /// Takes the whole message. `way_out` is the hint for one that is longer than `limit`.
    pub fn take(&mut self, limit: usize, way_out: &str) -> Result<Vec<u8>> {
        match (self.take_within(limit)?, &self.rest) {
            (None, Some(source)) => Err(source.too_large(limit).hint(way_out)),
            (bytes, _) => Ok(bytes.unwrap_or_default()),
        }
    }

    /// Hashes a message that has not been taken.
    pub fn digest(&mut self, hasher: Hasher) -> Result<Vec<u8>> {
        hasher.digest(&self.head, self.rest.as_mut())
    }

    /// Gives `absorb` the pieces of a message that has not been taken.
    pub fn read_through(&mut self, absorb: impl FnMut(&[u8])) -> Result<()> {
        read_through(&self.head, self.rest.as_mut(), absorb)
    }

    pub fn check_unchanged(&self) -> Result<()> {
        self.rest.as_ref().map_or(Ok(()), Source::check_unchanged)
    }
}
