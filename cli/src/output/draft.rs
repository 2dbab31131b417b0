//! Output that appears whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{OWNER_ONLY, OutArgs, Privacy, Sink};
use crate::failure::{Failure, Result};

/// Where the file that a [`Sink`] writes goes once it is whole.
pub enum Destination {
    Rename(TempPath, PathBuf),
    Copy(Box<Sink>),
}

impl Sink {
    /// A file beside `path`, which replaces it at [`Self::finish`].
    pub fn draft_of(path: &Path, privacy: Privacy) -> Result<Self> {
        let name = path.display().to_string();
        let create = || {
            // A link keeps pointing to the file.
            let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let mut builder = tempfile::Builder::new();
            builder.permissions(Permissions::from_mode(match privacy {
                Privacy::Secret => OWNER_ONLY,
                Privacy::Public => path
                    .metadata()
                    .map_or(0o666, |old| old.permissions().mode()),
            }));
            let draft = builder.tempfile_in(path.parent().unwrap_or(&path));
            // Its message would name the draft.
            let (file, draft) = draft.map_err(|error| error.kind())?.into_parts();
            Ok((file, Some(Destination::Rename(draft, path))))
        };
        let (file, destination) = create().map_err(|error| Failure::cannot_write(&name, &error))?;
        Ok(Self {
            file,
            name,
            destination,
        })
    }

    /// Holds everything back until [`Self::finish`], in a nameless file if need be.
    pub fn held_back(self) -> Result<Self> {
        if self.is_draft() {
            return Ok(self);
        }
        let name = format!("a temporary file in {}", std::env::temp_dir().display());
        let file = tempfile::tempfile().map_err(|error| Failure::cannot_write(&name, &error))?;
        let destination = Some(Destination::Copy(Box::new(self)));
        Ok(Self {
            file,
            name,
            destination,
        })
    }

    pub fn is_draft(&self) -> bool {
        self.destination.is_some()
    }

    pub fn finish(mut self) -> Result<()> {
        let (name, outcome) = match self.destination {
            None => return Ok(()),
            Some(Destination::Rename(draft, path)) => (
                self.name,
                self.file
                    .sync_data()
                    .and_then(|()| Ok(draft.persist(path)?)),
            ),
            Some(Destination::Copy(mut sink)) => {
                let copied = self
                    .file
                    .rewind()
                    .and_then(|()| io::copy(&mut self.file, &mut sink.file));
                (sink.name, copied.map(drop))
            }
        };
        outcome.map_err(|error| Failure::cannot_write(name, &error))
    }
}

impl OutArgs {
    /// As [`Self::open`], but a regular file is left as it is until [`Sink::finish`].
    pub fn draft(&self) -> Result<Sink> {
        match self.file() {
            Some(path) if path.is_file() || !path.exists() => {
                self.spare_keys(path)?;
                Sink::draft_of(path, Privacy::Public)
            }
            _ => self.open(Privacy::Public),
        }
    }
}
