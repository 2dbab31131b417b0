//! `match finish`.

use std::path::PathBuf;

use clap::Args;
use eccd_ffi::Engine;
use indicatif::HumanCount;
use zeroize::Zeroizing;

use super::file::{self, AnswerHead, Place, StateHead};
use super::group::{KEY_BYTES, Key, POINT_BYTES};
use super::list::{List, ListArgs};
use super::tags::{Width, long_tag};
use crate::failure::{Failure, Result, note};
use crate::output::{OutArgs, Sink};
use crate::reader::{ReadArgs, encoding_named};

const BLOCK_BYTES: usize = 64 << 10;

#[derive(Args)]
#[command(mut_arg("out", |out| out.help("Write the matching rows to this file")))]
pub struct Finish {
    /// The other party's answer
    #[arg(value_name = "ANSWER")]
    answer: PathBuf,

    /// The list that you offered, unchanged
    #[arg(value_name = "LIST")]
    list: PathBuf,

    /// The file that `match offer` wrote
    #[arg(long, value_name = "FILE")]
    state: PathBuf,

    #[command(flatten)]
    out: OutArgs,
}

impl Finish {
    /// Reads it as the offer did.
    fn open_list(&self, state: &StateHead) -> Result<List> {
        let encoding = state
            .input_encoding
            .as_deref()
            .map(encoding_named)
            .transpose();
        let read = ReadArgs {
            input_encoding: encoding.map_err(Failure::usage)?,
            header_line: state.header_line,
            keeps_controls: false,
        };
        ListArgs {
            list: self.list.clone(),
            csv_column: state.csv_column.clone(),
            read,
        }
        .open()
    }

    /// For each point of the offer, whether the other party has its identifier.
    fn compare(&self, state: &StateHead, inverse: &Key) -> Result<Vec<bool>> {
        let mut answer = file::open::<AnswerHead>(&self.answer)?;
        let (body, _) = answer.read()?;
        if (&answer.head.offer, answer.head.points) != (&state.offer, state.points) {
            let (name, state) = (answer.name, self.state.display());
            return Err(Failure::usage(format!(
                "{name} answers another offer than the one that {state} was made with"
            ))
            .hint("use that offer's state, or ask for an answer to this one"));
        }
        let (points, packed) = body.split_at(state.points as usize * POINT_BYTES);
        let width = Width::of(answer.head.points, answer.head.tags);
        let tags = width.unpack(packed);
        if !tags.is_sorted() {
            return Err(Failure::usage("its tags are out of order").about(answer.name));
        }
        let is_shared = |point: &[u8]| tags.binary_search(&width.cut(long_tag(point))).is_ok();
        inverse.map_points(&answer.name, points.as_chunks().0, is_shared)
    }

    pub fn run(self, engine: Engine) -> Result<()> {
        let mut state = file::open::<StateHead>(&self.state)?;
        let body = Zeroizing::new(state.read()?.0);
        let (secret, places) = body.split_at(KEY_BYTES);
        let inverse = Key {
            engine,
            secret: Zeroizing::new(secret.to_vec()),
        };
        // Only the list's last byte can show that it is the same, and no row may leave before that.
        let (mut list, mut sink) = (self.open_list(&state.head)?, self.out.draft()?.held_back()?);
        let shared = self.compare(&state.head, &inverse)?;
        let matches =
            |place: &Place| shared.get(u32::from_le_bytes(*place) as usize) == Some(&true);
        let rows = copy_rows(
            &mut list,
            places.as_chunks().0.iter().map(matches),
            &mut sink,
        )?;
        list.reader.bar.finish_and_clear();
        if (list.rows, &list.digest()) != (state.head.rows, &state.head.list) {
            return Err(Failure::usage(format!(
                "{} has changed since the offer, or is another list",
                list.reader.name
            ))
            .hint("give the list as it was, or start again with a new offer"));
        }
        sink.finish()?;
        let found = shared.iter().filter(|&&shared| shared).count() as u64;
        let [found, offered, rows] = [found, shared.len() as u64, rows].map(HumanCount);
        note(format_args!(
            "identifiers that match: {found} of {offered}; their rows: {rows}"
        ));
        Ok(())
    }
}

/// Writes the header and the rows that are `wanted`, and counts those.
fn copy_rows(
    list: &mut List,
    mut wanted: impl Iterator<Item = bool>,
    sink: &mut Sink,
) -> Result<u64> {
    let (mut block, mut rows) = (list.reader.head(false), 0);
    let is_table = list.reader.header().is_some();
    while let Some(row) = list.next()? {
        if wanted.next() != Some(true) {
            continue;
        }
        rows += 1;
        block.extend(row.text());
        block.extend(if is_table && !row.ending().is_empty() {
            row.ending()
        } else {
            b"\n"
        });
        if block.len() >= BLOCK_BYTES {
            sink.write(&block)?;
            block.clear();
        }
    }
    sink.write(block).map(|()| rows)
}
