//! `store.id`: what a data directory remembers of its store, apart from the store itself.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::head::Mark;
use super::{Head, StoreError, files};

pub(super) struct Remembered {
    identity: String,
    pub mark: Mark,
}

/// Always of one length, so that one write replaces it.
fn line(
    identity: &str,
    Mark {
        revision,
        stamp,
        copied_at,
    }: Mark,
) -> String {
    format!("{identity} {revision:019} {stamp:019} {copied_at:019}\n")
}

impl Remembered {
    pub fn read(path: &Path) -> Result<Option<Self>, StoreError> {
        let Some(file) = files::read_secret(path)? else {
            return Ok(None);
        };
        let parse = || {
            let mut words = str::from_utf8(&file).ok()?.split_ascii_whitespace();
            let identity = words.next()?.to_owned();
            let mut number = || words.next()?.parse().ok();
            let mark = Mark {
                revision: number()?,
                stamp: number()?,
                copied_at: number()?,
            };
            (mark.revision >= 0).then_some(Self { identity, mark })
        };
        parse()
            .map(Some)
            .ok_or_else(|| StoreError::MalformedMemory(path.to_owned()))
    }

    pub fn check(&self, path: &Path, head: &Head, place: &str) -> Result<(), StoreError> {
        match self.identity == head.identity {
            true => Ok(()),
            false => Err(StoreError::NotRemembered(place.into(), path.to_owned())),
        }
    }
}

/// The file, open for writing.
pub(crate) struct Memory(File);

impl Memory {
    /// Makes the file if it is missing. `None` where nothing can be written, as in a container
    /// without a volume.
    pub(super) fn open(path: &Path, head: &Head) -> Result<Option<Self>, StoreError> {
        let made = files::create_if_missing(path, line(&head.identity, Mark::default()).as_bytes());
        let open = || File::options().write(true).open(path);
        match made.and_then(|()| open().map_err(StoreError::file("write", path))) {
            Ok(file) => Ok(Some(Self(file))),
            Err(StoreError::File { cause, .. })
                if [ErrorKind::PermissionDenied, ErrorKind::ReadOnlyFilesystem]
                    .contains(&cause.kind()) =>
            {
                tracing::info!(?path, %cause, "the data directory cannot remember the store");
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// `head` must be durable. This write need not be: an older mark is true as well.
    pub fn record(&self, head: &Head) {
        self.0
            .write_all_at(line(&head.identity, head.mark).as_bytes(), 0)
            .ok();
    }
}
