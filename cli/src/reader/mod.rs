//! The one reader of lists and tables.
//!
//! Bytes become text ([`text`]), text becomes lines ([`lines`]) and lines become records ([`csv`]).
//! Among a table's first records stands its [`header`], and [`table`] holds the rest to it.

mod cells;
mod csv;
#[cfg(test)]
mod fuzz;
mod header;
mod lines;
mod row;
mod second_header;
mod table;
mod text;

use std::io::{self, Read};
use std::path::Path;

use clap::Args;
use encoding_rs::Encoding;
use indicatif::ProgressBar;

pub use header::Header;
pub use row::{Quoting, Row};
pub use table::ShortRows;

use self::lines::Lines;
use self::table::Table;
use crate::failure::{Failure, Result, note};
use crate::files::{Source, has_extension};
use crate::output::progress_bar;

type Input = Box<dyn Read + Send>;

fn invalid(problem: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem)
}

#[derive(Args, Clone, Default)]
pub struct ReadArgs {
    /// The file's encoding, unless it has a byte order mark: windows-1252, gbk, utf-16le… [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding_named)]
    pub input_encoding: Option<&'static Encoding>,

    /// The line of the table's header, where two rows could be it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=header::LAST_LINE))]
    pub header_line: Option<u64>,

    /// Whether control characters are data, where they could also end a line or the file.
    #[arg(skip)]
    pub keeps_controls: bool,
}

pub fn encoding_named(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("the names are those of the WHATWG Encoding Standard, such as windows-1252")
}

/// What a command takes from a file.
#[derive(Clone, Copy)]
pub enum Shape<'a> {
    /// Each line is a row of one cell.
    List,
    /// The cells under these headings.
    Table(&'a [String], ShortRows),
}

impl<'a> Shape<'a> {
    /// Of `--csv-column`.
    pub fn of_column(column: &'a Option<String>) -> Self {
        match column {
            Some(_) => Self::Table(column.as_slice(), ShortRows::MustReachTheColumns),
            None => Self::List,
        }
    }
}

pub struct Reader {
    /// Of the file, for messages.
    pub name: String,
    /// Moves as the file is read.
    pub bar: ProgressBar,
    lines: Lines<Input>,
    /// `None` for a list, and for a table with nothing in it.
    table: Option<Table>,
    /// Whether the file had a byte order mark, or another encoding than UTF-8.
    marked: bool,
}

impl ReadArgs {
    pub fn open(&self, path: &Path, shape: Shape<'_>) -> Result<Reader> {
        if self.header_line.is_some() && matches!(shape, Shape::List) {
            return Err(Failure::usage("a list has no header").hint("add --csv-column NAME"));
        }
        let source = Source::open(path)?;
        let (name, bar) = (source.to_string(), progress_bar(source.size()));
        let reader = self.read(bar.wrap_read(source), shape);
        let reader = reader.map_err(|error| Failure::cannot_read(&name, &error))?;
        Ok(Reader {
            name,
            bar,
            ..reader
        })
    }

    fn read(&self, input: impl Read + Send + 'static, shape: Shape<'_>) -> io::Result<Reader> {
        let (text, marked) = text::decode(input, self.input_encoding)?;
        let (lines, table) = match shape {
            Shape::List if self.keeps_controls => (Lines::of_any_bytes(text)?, None),
            Shape::List => (Lines::new(text), None),
            Shape::Table(names, short) => {
                let mut lines = Lines::new(text);
                lines.keeps_ctrl_z = self.keeps_controls;
                Table::open(lines, names, self.header_line, short)?
            }
        };
        Ok(Reader {
            name: String::new(),
            bar: ProgressBar::hidden(),
            lines,
            table,
            marked,
        })
    }
}

impl Reader {
    pub fn next(&mut self) -> Result<Option<Row>> {
        let row = match &self.table {
            Some(table) => table.next(&mut self.lines),
            None => Row::of_line(&mut self.lines),
        };
        row.map_err(|error| Failure::cannot_read(&self.name, &error))
    }

    /// False if `next` may have to wait.
    pub fn has_ready(&self) -> bool {
        self.lines.has_ready()
    }

    pub fn header(&self) -> Option<&Header> {
        self.table.as_ref().map(|table| &table.header)
    }

    /// The start of a table in UTF-8, through its header. It has a byte order mark wherever a
    /// spreadsheet would need one to read it as it read the file.
    pub fn head(&self, with_titles: bool) -> Vec<u8> {
        let Some(Table { above, header, .. }) = &self.table else {
            return Vec::new();
        };
        let mark = if self.marked { lines::BOM } else { b"" };
        let above = above
            .iter()
            .filter(|row| with_titles || header::named_separator(row).is_some());
        let rows = above.chain([&header.row]).flat_map(|row| &row.raw);
        mark.iter().chain(rows).copied().collect()
    }
}

/// Looks at the first line of a list of identifiers, which may be a table whose column was not
/// named. `whole_rows` says whether the rows of a table could be meant.
pub fn check_list(name: &str, first: &Row, whole_rows: bool, way_out: &str) -> Result<()> {
    let line = first.text();
    let is_named_csv = has_extension(Path::new(name), &["csv", "tsv"]);
    let has_cells = line.iter().any(|byte| csv::SEPARATORS.contains(byte));
    let problem = if let Some(kind) = text::binary_kind(line) {
        return Err(Failure::cannot_read(name, &kind));
    } else if csv::starts_with_quoted_cell(line) {
        "starts with a quoted cell"
    } else if is_named_csv && has_cells && !whole_rows {
        "has several cells"
    } else {
        if is_named_csv {
            note(format_args!(
                "note: without --csv-column, each whole line of {name} is taken, and so is any header"
            ));
        }
        return Ok(());
    };
    let shown = match cells::pieces(line).any(cells::may_identify) {
        true => String::new(),
        false => format!(": {}", cells::shorten(&String::from_utf8_lossy(line), 200)),
    };
    Err(Failure::usage(format!(
        "{name} looks like a table: line 1 {problem}{shown}"
    ))
    .hint(format!(
        "name a heading with --csv-column, or take whole lines with {way_out}"
    )))
}
