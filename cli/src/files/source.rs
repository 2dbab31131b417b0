//! An open input that knows whether it has changed.

use std::fmt;
use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::{is_dash, name_of, two_dashes};
use crate::failure::{Failure, Result, note};

pub struct Source {
    file: File,
    path: PathBuf,
    name: String,
    /// Of a regular file, when it was opened.
    opened: Option<Metadata>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_as(path, name_of(path))
    }

    /// Messages call it `name`.
    pub fn open_as(path: &Path, name: String) -> Result<Self> {
        // A message or a list of files can name it too, where the check of the options cannot see.
        static STDIN_IS_TAKEN: AtomicBool = AtomicBool::new(false);
        if is_dash(path) && STDIN_IS_TAKEN.swap(true, Ordering::Relaxed) {
            return Err(two_dashes());
        }
        let open = || {
            let file = match is_dash(path) {
                true => io::stdin().as_fd().try_clone_to_owned()?.into(),
                false => File::open(path)?,
            };
            let metadata = file.metadata()?;
            if metadata.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            if file.is_terminal() {
                note("reading from the terminal; end with Ctrl-D");
            }
            Ok(Self {
                file,
                path: path.into(),
                name: name.clone(),
                opened: metadata.is_file().then_some(metadata),
            })
        };
        open().map_err(|error| Failure::cannot_read(&name, &error))
    }

    /// `None` for a pipe or a device.
    pub fn size(&self) -> Option<u64> {
        self.opened.as_ref().map(Metadata::len)
    }

    /// Appends the rest to `bytes` and returns true, unless it is longer than `limit`. Then `bytes`
    /// gets only a part, or nothing if the size was known.
    pub fn read_within(&mut self, limit: usize, bytes: &mut Vec<u8>) -> Result<bool> {
        let size = self.size().unwrap_or(0);
        if size > limit as u64 {
            return Ok(false);
        }
        bytes.reserve(size as usize);
        let read = (&mut self.file).take(limit as u64 + 1).read_to_end(bytes);
        Ok(read.map_err(|error| Failure::cannot_read(&self, &error))? <= limit)
    }

    pub fn read_all(&mut self, limit: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.read_within(limit, &mut bytes)? {
            true => Ok(bytes),
            false => Err(self.too_large(limit)),
        }
    }

    pub fn too_large(&self, limit: usize) -> Failure {
        let limit = indicatif::BinaryBytes(limit as u64);
        Failure::usage(format!("{self} is larger than the limit of {limit}"))
    }

    /// Refuses a regular file that has been written to or replaced since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        let Some(opened) = &self.opened else {
            return Ok(());
        };
        let now = match is_dash(&self.path) {
            true => self.file.metadata(),
            false => fs::metadata(&self.path),
        };
        // Unlike the modification time, the change time cannot be set back.
        let state = |file: &Metadata| (file.ino(), file.len(), file.ctime(), file.ctime_nsec());
        match now.is_ok_and(|now| state(&now) == state(opened)) {
            true => Ok(()),
            false => Err(
                Failure::usage(format!("{self} changed while it was being read"))
                    .hint("run the command again once nothing is writing to it"),
            ),
        }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
