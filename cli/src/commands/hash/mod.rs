//! `hash`: of one message, of each line of a file, or of several files.

mod sums;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use clap::Args;
use eccd_proto::v1::{HashRequest, HashResponse};

use crate::args::{Globals, one_of};
use crate::digest::Hasher;
use crate::failure::Result;
use crate::files::Source;
use crate::lines::LinesArgs;
use crate::output::{OutArgs, Privacy};
use crate::runner::Runner;
use crate::server::Need;

/// A longer file is hashed here as it is read, which is faster than sending it.
const MAX_SENT_BYTES: usize = 1 << 20;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("input").args(["files", "message", "lines", "check"]))]
pub struct Hash {
    /// The hash function [default: sha256, or with --check by each digest's length]
    #[arg(long, short, ignore_case = true, value_parser = one_of(eccd_ffi::Hash::ALL, eccd_ffi::Hash::name))]
    algorithm: Option<eccd_ffi::Hash>,

    /// The message's file [default: standard input]. Several give a line each, as sha256sum does
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The message itself, instead of a file
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<OsString>,

    /// Write the name after the digest, even of one file
    #[arg(long, requires = "files")]
    sums: bool,

    /// Check the files that this output of `hash` or sha256sum lists
    #[arg(long, short, value_name = "SUMS", conflicts_with = "out")]
    check: Option<PathBuf>,

    #[command(flatten)]
    lines: LinesArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Hash {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        if let Some(path) = &self.check {
            return sums::check(globals, path, self.algorithm);
        }
        let algorithm = self.algorithm.unwrap_or(eccd_ffi::Hash::Sha256);
        if self.files.len() > usize::from(!self.sums) {
            return sums::write(globals, &self.files, algorithm, &self.out);
        }
        let request = move |message| HashRequest {
            algorithm: algorithm.name().into(),
            message: Some(message),
        };
        if self.lines.is_given() {
            let runner = Runner::new(globals, Need::Unlikely).await?;
            let request = move |line: &[u8]| Ok(request(line.to_vec()));
            return self
                .lines
                .map(globals, runner, &self.out, request, |answer| &answer.digest)
                .await;
        }
        let path = self.files.first().map_or(Path::new("-"), PathBuf::as_path);
        let source = self
            .message
            .is_none()
            .then(|| Source::open(path))
            .transpose();
        let mut source = source
            .map_err(|failure| failure.hint("name a file, or give text with --message TEXT"))?;
        let mut head = self.message.unwrap_or_default().into_vec();
        let runner = Runner::new(globals, Need::Unlikely).await?;
        let limit = MAX_SENT_BYTES.min(runner.max_message_bytes());
        let answer = match source
            .as_mut()
            .map_or(Ok(true), |source| source.read_within(limit, &mut head))?
        {
            true => runner.run(request(head)).await?,
            false => HashResponse {
                digest: Hasher::Fixed(algorithm).digest(&head, source.as_mut())?,
            },
        };
        self.out.show(
            globals,
            &answer,
            Privacy::Public,
            &[("digest", &answer.digest)],
        )
    }
}
