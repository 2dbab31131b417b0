//! `match answer`.

use std::path::PathBuf;

use clap::Args;
use eccd_ffi::Engine;
use indicatif::HumanCount;

use super::file::{self, AnswerHead, OfferHead};
use super::group::{GROUP, Key, to_point};
use super::list::{Hashed, ListArgs};
use super::tags::{Width, long_tag};
use crate::failure::{Failure, Result, note};
use crate::output::OutArgs;
use crate::spelling::Spelling;

#[derive(Args)]
#[command(mut_arg("out", |out| out.required(true).help("Write the answer to this file, and send it back")))]
pub struct Answer {
    /// The other party's offer
    #[arg(value_name = "OFFER")]
    offer: PathBuf,

    #[command(flatten)]
    list: ListArgs,

    /// Refuse an offer of more identifiers than this. Each is a question about your list
    #[arg(long, value_name = "N")]
    max_offer: Option<u64>,

    /// Refuse an offer that spells identifiers in another way [default: as the offer does]
    #[arg(long = "as", value_name = "RULE", value_enum, ignore_case = true)]
    spelling: Option<Spelling>,

    #[command(flatten)]
    out: OutArgs,
}

impl Answer {
    /// The offer's spelling, if its terms are acceptable.
    fn accept(&self, offer: &OfferHead) -> Result<Spelling> {
        let known = Spelling::named(&offer.spelling);
        let Some(spelling) = known.filter(|_| offer.group == GROUP.name() && !offer.dst.is_empty())
        else {
            return Err(Failure::usage(
                "this eccctl does not know its group, tag or spelling rule",
            )
            .hint("install the version that wrote it"));
        };
        match self.spelling {
            Some(wanted) if wanted != spelling => Err(Failure::usage(format!(
                "it was made with --as {}",
                spelling.name()
            ))
            .hint("leave out --as, or ask for another offer")),
            _ => Ok(spelling),
        }
    }

    pub fn run(self, engine: Engine) -> Result<()> {
        let mut offer = file::open::<OfferHead>(&self.offer)?;
        let offered = HumanCount(offer.head.points.into());
        if let Some(most) = self.max_offer.filter(|&most| offered.0 > most) {
            let (name, count) = (offer.name, offered.0);
            return Err(Failure::usage(format!(
                "{name} holds {count} identifiers, and --max-offer is {most}"
            )));
        }
        let (body, digest) = offer.read()?;
        let spelling = self
            .accept(&offer.head)
            .map_err(|failure| failure.about(&offer.name))?;
        let (points, _) = body.as_chunks();
        if !points.is_sorted_by(|a, b| a < b) {
            return Err(Failure::usage("its points are repeated or out of order")
                .about(offer.name)
                .hint("`eccctl match offer` makes no such file"));
        }
        let (list, mut answer) = (self.list.open()?, file::create(&self.out)?);
        let key = Key::fresh(engine)?;
        let products = key.map_points(&offer.name, points, to_point)?;
        drop(body);
        let Hashed {
            items: mut tags,
            report,
        } = list.hash(&key, spelling, &offer.head.dst, |point, _| long_tag(point))?;
        tags.sort_unstable();
        tags.dedup();

        let head = AnswerHead {
            offer: digest,
            points: offer.head.points,
            tags: tags.len() as u32,
        };
        let packed = Width::of(head.points, head.tags).pack(&tags);
        file::write(&mut answer, &head, &[products.as_flattened(), &packed])?;
        answer.finish()?;
        note(format_args!(
            "identifiers in the offer: {offered}, spelled as {}",
            spelling.name()
        ));
        report.close(tags.len(), "answer")
    }
}
