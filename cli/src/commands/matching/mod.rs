//! `match`: two parties find the identifiers that they share, and show each other no others.
//!
//! With H a hash to the group, the offer holds a·H(x) for each x of the first list. The answer holds
//! b times each of those, and a tag of b·H(y) for each y of the second list. Dividing by a leaves
//! b·H(x), whose tag is among them if x is some y. docs/private-matching.md has the formats.

mod answer;
mod file;
mod finish;
mod group;
mod list;
mod offer;
mod tags;

use clap::Subcommand;

use crate::args::Globals;
use crate::failure::{Failure, Result};

#[derive(Subcommand)]
pub enum Match {
    /// First, the party that learns the result: hide your list in an offer
    Offer(offer::Offer),
    /// Second, the other party: answer the offer with your list
    Answer(answer::Answer),
    /// Last, the party that offered: print your rows that the other party has too
    Finish(finish::Finish),
}

impl Match {
    pub fn run(self, globals: &Globals) -> Result<()> {
        if globals.json {
            return Err(Failure::usage(
                "match writes files and rows, so it takes no --json",
            ));
        }
        let engine = globals.engine()?;
        match self {
            Self::Offer(command) => command.run(engine),
            Self::Answer(command) => command.run(engine),
            Self::Finish(command) => command.run(engine),
        }
    }
}
