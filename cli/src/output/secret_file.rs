//! The file of a new key, token or other secret.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

use super::{print, would_replace};
use crate::failure::{Failure, Result};
use crate::files::{self, directory_of};

/// Owner-only, and whole on the disk or not there at all.
///
/// It is prepared first, so that no secret is made which cannot be kept.
pub struct SecretFile<'a> {
    path: &'a Path,
    force: bool,
    /// `None` for standard output.
    draft: Option<NamedTempFile>,
}

impl<'a> SecretFile<'a> {
    pub fn prepare(path: &'a Path, force: bool) -> Result<Self> {
        if files::is_dash(path) {
            return Ok(Self {
                path,
                force,
                draft: None,
            });
        }
        match fs::symlink_metadata(path) {
            Ok(found) if !found.is_file() => {
                return Err(
                    Failure::usage(format!("{} is not a regular file", path.display()))
                        .hint("choose another name, or `-` for standard output"),
                );
            }
            Ok(_) if !force => return Err(would_replace(path, "exists")),
            _ => {}
        }
        let draft = NamedTempFile::new_in(directory_of(path))
            .map_err(|error| Failure::cannot_write(path.display(), &error.kind().into()))?;
        Ok(Self {
            path,
            force,
            draft: Some(draft),
        })
    }

    pub fn is_stdout(&self) -> bool {
        self.draft.is_none()
    }

    pub fn write(self, contents: &impl AsRef<[u8]>) -> Result<()> {
        let Some(mut draft) = self.draft else {
            return print(contents);
        };
        let write = || {
            draft.write_all(contents.as_ref())?;
            draft.as_file().sync_all()?;
            match self.force {
                true => draft.persist(self.path)?,
                false => draft.persist_noclobber(self.path)?,
            };
            File::open(directory_of(self.path))?.sync_all()
        };
        write().map_err(|error| Failure::cannot_write(self.path.display(), &error))
    }
}
