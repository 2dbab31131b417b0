//! A Unix socket that only its owner can use, and that is removed at the end.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::Mode;
use rustix::process::{geteuid, umask};
use tokio::net::{UnixListener, UnixStream};

use crate::failure::{Failure, Result, note};

pub struct Socket {
    listener: UnixListener,
    path: PathBuf,
    file: Metadata,
}

impl Socket {
    pub async fn bind(path: &Path) -> Result<Self> {
        let bind = async {
            remove_if_stale(path).await?;
            // The file is made with its final mode. No other thread makes files meanwhile.
            let mask = umask(Mode::from_raw_mode(0o177));
            let listener = UnixListener::bind(path);
            umask(mask);
            io::Result::Ok(Self {
                listener: listener?,
                path: path.into(),
                file: fs::symlink_metadata(path)?,
            })
        };
        bind.await.map_err(|error| {
            Failure::usage(format!("cannot listen on {}: {error}", path.display()))
                .hint("give --socket a free name of under 100 bytes, in a directory of your own")
        })
    }

    /// The next client that is this user or root, even if the file's mode has been widened.
    pub async fn accept(&self) -> io::Result<UnixStream> {
        loop {
            let (stream, _) = self.listener.accept().await?;
            match stream.peer_cred()?.uid() {
                user if user == 0 || user == geteuid().as_raw() => return Ok(stream),
                user => note(format_args!("refused: a client of user {user}")),
            }
        }
    }
}

/// Removes a socket on which nothing listens, and refuses anything else that has the name.
async fn remove_if_stale(path: &Path) -> io::Result<()> {
    let file = match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        file => file?,
    };
    if !file.file_type().is_socket() {
        return Err(io::Error::other("it exists, and is not a socket"));
    }
    match UnixStream::connect(path).await {
        Ok(_) => Err(io::Error::other("another program listens there")),
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path),
        Err(error) => Err(error),
    }
}

impl Drop for Socket {
    /// Spares whatever has taken the name since. The open listener keeps its inode from reuse.
    fn drop(&mut self) {
        let inode = |file: &Metadata| (file.dev(), file.ino());
        if fs::symlink_metadata(&self.path).is_ok_and(|file| inode(&file) == inode(&self.file))
            && let Err(error) = fs::remove_file(&self.path)
        {
            note(format_args!(
                "cannot remove {}: {error}",
                self.path.display()
            ));
        }
    }
}
