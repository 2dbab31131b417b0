//! Finding the header, and with it the separator, among a table's first records.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io;

use super::csv::{self, SEPARATORS};
use super::invalid;
use super::lines::Lines;
use super::row::{Quoting, Row};
use crate::spelling::fold;

/// How far down the header may start, below titles and empty rows.
pub const LAST_LINE: u64 = 50;

const MAX_SHOWN_HEADINGS: usize = 40;

pub struct Header {
    pub separator: u8,
    /// The place in a row of each column that was asked for.
    pub columns: Vec<usize>,
    /// The cells of a full row.
    pub width: usize,
    pub(super) row: Row,
    /// See [`Lines::joiner`].
    pub(super) joiner: Option<u8>,
    /// The cells of a row through the last heading.
    pub(super) named_width: usize,
    /// The keys of the headings that were asked for, and of all.
    wanted: Vec<String>,
    keys: HashSet<String>,
    /// By `--header-line`.
    is_chosen: bool,
}

/// What two spellings of a heading have in common.
fn key(heading: &[u8]) -> String {
    let folded = fold(&String::from_utf8_lossy(heading));
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What a heading seldom is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Data {
    Number,
    Address,
}

fn data_in(cell: &[u8]) -> Option<Data> {
    let cell = cell.trim_ascii();
    let is_number = cell.iter().any(u8::is_ascii_digit)
        && cell
            .iter()
            .all(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic());
    let is_address = cell.iter().skip(1).any(|&byte| byte == b'@') && !cell.contains(&b' ');
    is_address
        .then_some(Data::Address)
        .or(is_number.then_some(Data::Number))
}

fn holds_data(row: &Row) -> bool {
    row.values().any(|value| data_in(&value).is_some())
}

/// Of Excel's first line, `sep=;`.
pub fn named_separator(row: &Row) -> Option<u8> {
    match row.text() {
        [start @ .., separator] if row.line == 1 && start.eq_ignore_ascii_case(b"sep=") => {
            Some(*separator).filter(|&byte| byte != b'"' && !byte.is_ascii_alphanumeric())
        }
        _ => None,
    }
}

pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

fn headings(row: &Row) -> String {
    let shown = |value: &[u8]| format!("`{}`", shorten(String::from_utf8_lossy(value).trim(), 60));
    let mut list: Vec<_> = row
        .filled()
        .take(MAX_SHOWN_HEADINGS)
        .map(|value| shown(&value))
        .collect();
    if row.filled().count() > list.len() {
        list.push("…".into());
    }
    format!("line {} has {}", row.line, list.join(", "))
}

fn ambiguous(upper: &Row, lower: &Row) -> io::Error {
    invalid(format!(
        "two rows could be the header: {}, and {}; give a heading of the right one, and its line with --header-line",
        headings(upper),
        headings(lower)
    ))
}

/// The start of the file, as records under one separator.
struct Reading {
    separator: u8,
    joiner: Option<u8>,
    rows: Vec<Row>,
    /// What ended it early.
    fault: Option<io::Error>,
}

impl Reading {
    fn of(sample: &[u8], separator: u8) -> Self {
        // `paste` leaves a CR before the separator. Where rows end in CR, it is the end of a row.
        let mut after_returns = sample
            .split(|&byte| byte == b'\r')
            .skip(1)
            .filter_map(<[u8]>::first);
        let rows_end_in_lf = sample.contains(&b'\n')
            && !sample.ends_with(b"\r")
            && after_returns.all(|&next| next == b'\n' || next == separator);
        let joined = rows_end_in_lf.then(|| Self::with(sample, separator, Some(separator)));
        let joined = joined.filter(|reading| reading.rows.len() > 1);
        joined.unwrap_or_else(|| Self::with(sample, separator, None))
    }

    fn with(sample: &[u8], separator: u8, joiner: Option<u8>) -> Self {
        let (mut lines, mut rows) = (Lines::new(sample), Vec::new());
        lines.joiner = joiner;
        let fault = loop {
            match csv::read(&mut lines, separator) {
                Ok(Some(row)) => rows.push(row),
                end => break end.err(),
            }
        };
        Self {
            separator,
            joiner,
            rows,
            fault,
        }
    }

    /// The rows that the header may be, each with its place and the keys of its cells.
    fn candidates(&self, line: Option<u64>) -> impl Iterator<Item = (usize, Vec<String>)> {
        let rows = self.rows.iter().enumerate();
        rows.filter(move |(_, row)| line.map_or(row.line <= LAST_LINE, |line| row.line == line))
            .map(|(place, row)| (place, row.values().map(|value| key(&value)).collect()))
    }

    /// A row above `place` that is more than a title. `column` is that of a wanted heading.
    fn rival_above(&self, place: usize, column: usize) -> Option<&Row> {
        let (row, above) = (&self.rows[place], &self.rows[..place]);
        let is_note = |row: &Row| row.text().starts_with(b"# ") || named_separator(row).is_some();
        // The separator may be another, if the heading that suggested this one is data.
        let parts = |row: &Row| match row.filled().count() {
            1 if row.cells[0].quoting == Quoting::None => {
                let parts = row.text().split(|byte| SEPARATORS.contains(byte));
                parts.filter(|part| !part.trim_ascii().is_empty()).count()
            }
            filled => filled,
        };
        let above: Vec<_> = above.iter().filter(|row| !is_note(row)).collect();
        let mut below = self.rows[place + 1..].iter().map(|row| row.value(column));
        let first = below.find(|value| !value.trim_ascii().is_empty());
        // Words over such data head it, unless the same data stands over them.
        if let Some(data) = first
            .and_then(|value| data_in(&value))
            .filter(|_| !holds_data(row))
        {
            return above
                .into_iter()
                .find(|row| data_in(&row.value(column)) == Some(data));
        }
        let adjoining = above
            .rsplit(|row| parts(row) == 0)
            .next()
            .unwrap_or_default();
        let (rivals, least) = match row.filled().count() {
            _ if holds_data(row) => (&above[..], 2),
            1 if adjoining.len() > 1 => (adjoining, 1),
            filled => (adjoining, filled.max(2)),
        };
        rivals.iter().copied().find(|row| parts(row) >= least)
    }

    /// R writes each row's name before its cells, with no heading. It quotes all text, so the
    /// extra cell cannot come from a separator in a cell.
    fn has_row_names(&self, place: usize) -> bool {
        let (header, below) = (&self.rows[place], &self.rows[place + 1..]);
        let mut rows = below
            .iter()
            .filter(|row| row.filled().next().is_some())
            .peekable();
        let is_named = |row: &Row| {
            let ends_in_separator = row.cells.last().is_some_and(|last| last.span.is_empty());
            row.cells.len() == header.cells.len() + 1
                && row.cells[0].quoting == Quoting::Whole
                && !ends_in_separator
        };
        header
            .cells
            .iter()
            .all(|cell| cell.quoting == Quoting::Whole)
            && rows.peek().is_some()
            && rows.all(is_named)
    }

    fn lacks(mut self, names: &[String], line: Option<u64>) -> io::Error {
        let missing = |keys: &[String]| -> Vec<_> {
            let names = names
                .iter()
                .filter(|name| !keys.contains(&key(name.as_bytes())));
            names.map(|name| format!("`{name}`")).collect()
        };
        let filled = |place: usize| self.rows[place].filled().count();
        let widest = (0..self.rows.len()).map(filled).max().unwrap_or(0);
        let likeliest = (self.candidates(line))
            .filter(|(place, _)| filled(*place) > 0)
            .min_by_key(|(place, keys)| (missing(keys).len(), 2 * filled(*place) <= widest));
        let Some((place, keys)) = likeliest else {
            let line = line.map_or(format!("its first {LAST_LINE} lines"), |line| {
                format!("line {line}")
            });
            return (self.fault.take())
                .unwrap_or_else(|| invalid(format!("no header starts in {line}")));
        };
        let row = &self.rows[place];
        let advice = match (&self.fault, str::from_utf8(&row.raw)) {
            (_, text) if text.is_err() || row.raw.contains(&0) => {
                "; it is not UTF-8, so name the file's encoding with --input-encoding".into()
            }
            (Some(fault), _) if self.rows.len() < LAST_LINE as usize => format!("; {fault}"),
            _ => String::new(),
        };
        let missing = missing(&keys).join(" or ");
        invalid(format!(
            "it has no heading {missing}: {}{advice}",
            headings(row)
        ))
    }
}

impl Header {
    /// The header is the first row with all of `names`, under the separator that gives it the
    /// most cells.
    pub(super) fn find(sample: &[u8], names: &[String], line: Option<u64>) -> io::Result<Self> {
        let wanted: Vec<_> = names.iter().map(|name| key(name.as_bytes())).collect();
        if (1..wanted.len()).any(|i| wanted[..i].contains(&wanted[i]))
            || wanted.contains(&String::new())
        {
            return Err(invalid(
                "each column must be asked for once, by its heading".into(),
            ));
        }
        let first = Row::of_line(&mut Lines::new(sample))?.unwrap_or_default();
        let separators = named_separator(&first).map_or(SEPARATORS.to_vec(), |named| vec![named]);
        let readings = separators.into_iter().map(|separator| {
            let reading = Reading::of(sample, separator);
            let holds_all = |(_, keys): &(_, Vec<_>)| wanted.iter().all(|name| keys.contains(name));
            let found = reading.candidates(line).find(holds_all);
            (reading, found)
        });
        let best = readings.min_by_key(|(reading, found)| {
            let is_split = |row: &&Row| row.cells.len() > 1;
            Reverse(match found {
                Some((_, keys)) => (true, keys.len()),
                None => (false, reading.rows.iter().filter(is_split).count()),
            })
        });
        let (reading, found) = best.expect("there is a separator");
        let Some((place, keys)) = found else {
            return Err(reading.lacks(names, line));
        };
        let row = &reading.rows[place];
        let mut asked =
            (0..keys.len()).filter(|&column| line.is_none() && wanted.contains(&keys[column]));
        if let Some(rival) = asked.find_map(|column| reading.rival_above(place, column)) {
            return Err(ambiguous(rival, row));
        }
        if let Some(problem) = &row.problem {
            return Err(invalid(format!("line {}: {problem}", row.line)));
        }
        let shift = usize::from(reading.has_row_names(place));
        let column = |(name, wanted): (&String, &String)| {
            let mut places = (0..keys.len()).filter(|&index| keys[index] == *wanted);
            match (places.next(), places.next()) {
                (Some(index), None) => Ok(shift + index),
                _ => Err(invalid(format!(
                    "two columns are named `{name}`, so rename one: {}",
                    headings(row)
                ))),
            }
        };
        Ok(Self {
            separator: reading.separator,
            columns: names
                .iter()
                .zip(&wanted)
                .map(column)
                .collect::<Result<_, _>>()?,
            width: shift + keys.len(),
            row: row.clone(),
            joiner: reading.joiner,
            named_width: shift
                + keys
                    .iter()
                    .rposition(|key| !key.is_empty())
                    .map_or(0, |last| last + 1),
            wanted,
            keys: keys.into_iter().filter(|key| !key.is_empty()).collect(),
            is_chosen: line.is_some(),
        })
    }

    /// Refuses a later row that is a header too: the rows below it may have other columns.
    pub(super) fn check_is_the_only_one(&self, row: &Row) -> io::Result<()> {
        // Every row comes here, so most cells must be told from the heading without folding them.
        let holds = |name: &String| {
            row.values().any(|value| match name.is_ascii() {
                true => value.trim_ascii().eq_ignore_ascii_case(name.as_bytes()),
                false => !value.is_ascii() && key(&value) == *name,
            })
        };
        if !self.wanted.iter().all(holds) {
            return Ok(());
        }
        let known: HashSet<_> = row.filled().map(|value| key(&value)).collect();
        if known.intersection(&self.keys).count() >= known.len().max(self.keys.len()).min(2) {
            return Err(invalid(format!(
                "the header comes again, as when files are joined: {}; take it out, or read each file alone",
                headings(row)
            )));
        }
        let is_filled = |&column: &usize| !row.value(column).trim_ascii().is_empty();
        let is_words = !holds_data(row) && self.columns.iter().all(is_filled);
        let is_under_labels =
            row.line == self.row.line + 1 && row.filled().count() > self.row.filled().count();
        match !self.is_chosen && (is_words || is_under_labels) {
            true => Err(ambiguous(&self.row, row)),
            false => Ok(()),
        }
    }
}
