//! A party's own list.

use std::path::PathBuf;
use std::sync::Mutex;

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use eccd_ffi::Multiplicand;
use indicatif::HumanCount;
use sha2::{Digest, Sha256};

use super::group::{CHUNK, Key, failed, on_all_cores};
use crate::failure::{Failure, Result, note};
use crate::lines::Failures;
use crate::output::hex;
use crate::reader::{ReadArgs, Reader, Row, Shape, check_list};
use crate::spelling::Spelling;

const CHUNK_BYTES: usize = 256 << 10;

#[derive(Args)]
pub struct ListArgs {
    /// Your list: an identifier a line, or a table; `-` is standard input
    #[arg(value_name = "LIST")]
    pub list: PathBuf,

    /// The list is CSV: take the cells under this heading
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub csv_column: Option<String>,

    #[command(flatten)]
    pub read: ReadArgs,
}

/// A reader that counts its rows, and sums them up in a digest.
pub struct List {
    pub reader: Reader,
    pub rows: u32,
    digest: Sha256,
}

impl ListArgs {
    pub fn open(&self) -> Result<List> {
        let reader = self
            .read
            .open(&self.list, Shape::of_column(&self.csv_column))?;
        let digest = Sha256::new_with_prefix(reader.head(true));
        Ok(List {
            reader,
            rows: 0,
            digest,
        })
    }
}

/// What a list gave, with `T` for each identifier.
pub struct Hashed<T> {
    /// In no particular order.
    pub items: Vec<T>,
    pub report: Report,
}

pub struct Report {
    pub rows: u32,
    pub digest: String,
    identifiers: usize,
    failures: Failures,
}

impl Report {
    /// Says what became of the rows, once the file with `distinct` identifiers is written.
    pub fn close(&self, distinct: usize, file: &str) -> Result<()> {
        let blank = u64::from(self.rows) - self.identifiers as u64 - self.failures.count;
        let [distinct, repeated, blank] =
            [distinct as u64, (self.identifiers - distinct) as u64, blank].map(HumanCount);
        note(format_args!(
            "identifiers in the {file}: {distinct}; left out: {repeated} repeated, {blank} blank"
        ));
        let fate = format!("the {file} is written without them, so they match nothing");
        self.failures.check(self.rows.into(), &fate)
    }
}

/// What the workers share.
struct Feed {
    list: List,
    spelling: Spelling,
    failures: Failures,
    ended: bool,
}

impl Feed {
    /// Appends identifiers to `text`, and gives each one's row and end. Empty at the end.
    fn take(&mut self, text: &mut Vec<u8>) -> Result<Vec<(u32, std::ops::Range<usize>)>> {
        let mut taken = Vec::with_capacity(CHUNK);
        // It stays set after an error, which stops the other workers.
        let mut ended = std::mem::replace(&mut self.ended, true);
        while !ended && taken.len() < CHUNK && text.len() < CHUNK_BYTES {
            let Some(row) = self.list.next()? else {
                ended = true;
                break;
            };
            let reader = &self.list.reader;
            if row.line == 1 && reader.header().is_none() && self.spelling != Spelling::Exact {
                check_list(&reader.name, &row, false, "--as exact")?;
            }
            let cell = row.identifier(0);
            match row
                .problem
                .clone()
                .map_or_else(|| self.spelling.spell(&cell), |problem| Err(problem.into()))
            {
                Ok(identifier) if identifier.is_empty() => {}
                Ok(identifier) => {
                    taken.push((
                        self.list.rows - 1,
                        text.len()..text.len() + identifier.len(),
                    ));
                    text.extend(identifier.as_bytes());
                }
                Err(problem) => self.failures.add(row.line, &problem, &reader.bar),
            }
        }
        self.ended = ended;
        Ok(taken)
    }
}

impl List {
    pub fn next(&mut self) -> Result<Option<Row>> {
        let row = self.reader.next()?;
        if let Some(row) = &row {
            self.digest.update(&row.raw);
            self.rows = (self.rows.checked_add(1)).ok_or_else(|| {
                Failure::usage(format!(
                    "{} has more than {} rows",
                    self.reader.name,
                    u32::MAX
                ))
            })?;
        }
        Ok(row)
    }

    /// Of all that has been read.
    pub fn digest(&self) -> String {
        hex(&self.digest.clone().finalize())
    }

    /// Hashes each identifier to the group and multiplies it. `keep` gets the product and its row.
    pub fn hash<T: Send>(
        self,
        key: &Key,
        spelling: Spelling,
        dst: &str,
        keep: impl Fn(&[u8], u32) -> T + Sync,
    ) -> Result<Hashed<T>> {
        const HELD: &str = "a worker does not panic";
        let failures = Failures::new(&self.reader.name);
        let feed = Mutex::new(Feed {
            list: self,
            spelling,
            failures,
            ended: false,
        });
        let items = Mutex::new(Vec::new());
        on_all_cores(|| {
            let mut text = Vec::new();
            loop {
                text.clear();
                let taken = feed.lock().expect(HELD).take(&mut text)?;
                if taken.is_empty() {
                    return Ok(());
                }
                let products = key.multiply(taken.iter().map(|(_, span)| Multiplicand::Message {
                    message: &text[span.clone()],
                    dst: dst.as_bytes(),
                }));
                let kept = (products.iter().zip(&taken))
                    .map(|(product, (row, _))| Ok(keep(product.as_ref().map_err(failed)?, *row)));
                let kept = kept.collect::<Result<Vec<_>>>()?;
                items.lock().expect(HELD).extend(kept);
            }
        })?;
        let (Feed { list, failures, .. }, items) = (
            feed.into_inner().expect(HELD),
            items.into_inner().expect(HELD),
        );
        let report = Report {
            rows: list.rows,
            digest: list.digest(),
            identifiers: items.len(),
            failures,
        };
        Ok(Hashed { items, report })
    }
}
