//! `match offer`.

use std::path::{self, PathBuf};

use clap::Args;
use eccd_ffi::Engine;

use super::file::{self, NO_PLACE, OfferHead, StateHead};
use super::group::{GROUP, Key, Point, failed, to_point};
use super::list::{Hashed, ListArgs};
use crate::failure::{Failure, Result};
use crate::files;
use crate::output::{OutArgs, Privacy, Sink, hex};
use crate::spelling::Spelling;

#[derive(Args)]
#[command(mut_arg("out", |out| out.required(true).help("Write the offer to this file, and send it to the other party")))]
pub struct Offer {
    #[command(flatten)]
    list: ListArgs,

    /// How identifiers are spelled before they are compared, in both lists
    #[arg(
        long = "as",
        value_name = "RULE",
        value_enum,
        default_value_t,
        ignore_case = true
    )]
    spelling: Spelling,

    /// Write this secret file, which `match finish` needs. Never send it
    #[arg(long, value_name = "FILE")]
    state: PathBuf,

    #[command(flatten)]
    out: OutArgs,
}

impl Offer {
    fn create_state(&self) -> Result<Sink> {
        let state = &self.state;
        let place = |path: &path::Path| {
            let path = path::absolute(path).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        let is_free = state.metadata().map_or(true, |old| {
            old.is_file() && (old.len() == 0 || file::is_state(state))
        });
        let problem = if files::is_dash(state) {
            "--state needs the name of a file".into()
        } else if self
            .out
            .file()
            .and_then(place)
            .is_some_and(|out| Some(out) == place(state))
        {
            "--state and --out name the same file".into()
        } else if !is_free || files::is_same(state, &self.list.list) {
            format!(
                "{} exists, and is not the state of an earlier offer",
                state.display()
            )
        } else {
            return Sink::draft_of(state, Privacy::Secret);
        };
        Err(Failure::usage(problem).hint("give --state another name"))
    }

    pub fn run(self, engine: Engine) -> Result<()> {
        let list = self.list.open()?;
        let (mut state, mut offer) = (self.create_state()?, file::create(&self.out)?);
        let (key, mut nonce) = (Key::fresh(engine)?, [0; 16]);
        getrandom::fill(&mut nonce).map_err(failed)?;
        let dst = format!("eccd-match-v1-{}", hex(&nonce));
        let Hashed { mut items, report } = list.hash(&key, self.spelling, &dst, |point, row| {
            (to_point(point), row)
        })?;

        // Under a fresh key, the order of the points is a random one. It also joins the repeated.
        items.sort_unstable();
        let mut places = vec![NO_PLACE; report.rows as usize];
        let mut points: Vec<Point> = Vec::with_capacity(items.len());
        for equal in items.chunk_by(|a, b| a.0 == b.0) {
            for &(_, row) in equal {
                places[row as usize] = (points.len() as u32).to_le_bytes();
            }
            points.push(equal[0].0);
        }

        let head = OfferHead {
            group: GROUP.name().into(),
            dst,
            spelling: self.spelling.name(),
            points: points.len() as u32,
        };
        let head = StateHead {
            offer: file::write(&mut offer, &head, &[points.as_flattened()])?,
            points: head.points,
            list: report.digest.clone(),
            rows: report.rows,
            csv_column: self.list.csv_column,
            input_encoding: self
                .list
                .read
                .input_encoding
                .map(|encoding| encoding.name().into()),
            header_line: self.list.read.header_line,
        };
        file::write(&mut state, &head, &[&key.inverse()?, places.as_flattened()])?;
        state.finish()?;
        offer.finish()?;
        report.close(points.len(), "offer")
    }
}
