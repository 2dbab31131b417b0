//! Finding the header, and with it the separator, among a table's first records.

use std::cmp::Reverse;
use std::io;

use memchr::memrchr;

use super::cells::{ambiguous, data_in, headings, holds_data, is_personal, key, pieces};
use super::csv::{self, SEPARATORS};
use super::invalid;
use super::lines::Lines;
use super::row::{Quoting, Row};
use super::second_header::Keys;

/// How far down the header may start, below titles and empty rows.
pub const LAST_LINE: u64 = 50;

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
    pub(super) wanted: Vec<String>,
    pub(super) keys: Keys,
    /// By `--header-line`.
    pub(super) is_chosen: bool,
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

fn is_note(row: &Row) -> bool {
    row.text().starts_with(b"# ") || named_separator(row).is_some()
}

/// Whether `row` is a full row below `header`. Two words could as well be a title's.
fn is_row_of(header: &Row, row: &Row) -> bool {
    let width = header.cells.len();
    row.cells.len() == width && (width > 2 || width == 2 && holds_data(row))
}

/// A row with all the headings that were asked for.
struct Found<'a> {
    reading: &'a Reading,
    place: usize,
    keys: Vec<String>,
}

impl Found<'_> {
    fn row(&self) -> &Row {
        &self.reading.rows[self.place]
    }

    /// Whether its separator parts no row below it.
    fn is_title(&self) -> bool {
        let below = &self.reading.rows[self.place + 1..];
        self.keys.len() > 1 && !below.is_empty() && below.iter().all(|row| row.cells.len() == 1)
    }

    /// Refuses it if a row above could be the header, under any separator, or one of `others` below.
    fn check(&self, others: &[Self], readings: &[Reading], wanted: &[String]) -> io::Result<()> {
        let (row, reading) = (self.row(), self.reading);
        let mut asked = (0..self.keys.len()).filter(|&column| wanted.contains(&self.keys[column]));
        let mut rereadings = readings
            .iter()
            .filter(|other| other.separator != reading.separator);
        let above = rereadings
            .find_map(|other| other.header_of(row))
            .or_else(|| asked.find_map(|column| reading.rival_above(self.place, column)));
        match above {
            Some(rival) if holds_data(rival) => return Err(ambiguous(row, rival)),
            Some(rival) => return Err(ambiguous(rival, row)),
            None => {}
        }
        let is_ours = |other: &Row| {
            reading
                .row_in(other.line)
                .is_some_and(|own| is_row_of(row, own))
        };
        // A line inside a quoted cell starts no row.
        let mut below = others
            .iter()
            .map(Self::row)
            .filter(|other| other.line > row.line && reading.row_in(other.line).is_some());
        below
            .find(|other| !is_ours(other))
            .map_or(Ok(()), |rival| Err(ambiguous(row, rival)))
    }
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
        // A last CR may have lost what follows it, so the rows before it must show the pattern.
        let whole_rows = memrchr(b'\n', sample).map(|end| &sample[..end]);
        let is_pasted = |rows: &[u8]| rows.windows(2).any(|pair| pair == [b'\r', separator]);
        let rows_end_in_lf = whole_rows
            .is_some_and(|rows| !sample.ends_with(b"\r") || is_pasted(rows))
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

    fn row_in(&self, line: u64) -> Option<&Row> {
        self.rows.iter().find(|row| row.line == line)
    }

    /// The row above that would head the line of `other`, which another separator has cut.
    fn header_of(&self, other: &Row) -> Option<&Row> {
        let row = self.row_in(other.line)?;
        let mut above = self.rows.iter().take_while(|above| above.line < row.line);
        above.find(|above| !is_note(above) && is_row_of(above, row))
    }

    /// A row above `place` that is more than a title. `column` is that of a wanted heading.
    fn rival_above(&self, place: usize, column: usize) -> Option<&Row> {
        let (row, above) = (&self.rows[place], &self.rows[..place]);
        // The separator may be another, if the heading that suggested this one is data.
        let parts = |row: &Row| match row.filled().count() {
            1 if row.cells[0].quoting == Quoting::None => {
                pieces(row.text()).filter(|piece| !piece.is_empty()).count()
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
            .min_by_key(|(place, keys)| {
                let keys = if is_personal(&self.rows[*place]) {
                    &[]
                } else {
                    &keys[..]
                };
                (missing(keys).len(), 2 * filled(*place) <= widest)
            });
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
    /// The header is the first row with all of `names`, under any separator that parts the rows
    /// below too. Of several that find it in one line, the one that gives the most cells holds.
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
        let readings: Vec<_> = separators
            .into_iter()
            .map(|separator| Reading::of(sample, separator))
            .collect();
        let holds_all = |(_, keys): &(_, Vec<_>)| wanted.iter().all(|name| keys.contains(name));
        let found = readings.iter().filter_map(|reading| {
            let (place, keys) = reading.candidates(line).find(holds_all)?;
            Some(Found {
                reading,
                place,
                keys,
            })
        });
        let mut found: Vec<_> = found.collect();
        found.sort_by_key(|found| {
            (
                found.is_title(),
                found.row().line,
                Reverse(found.keys.len()),
            )
        });
        let Some((best, others)) = found.split_first() else {
            let split_rows = |reading: &Reading| {
                Reverse(
                    reading
                        .rows
                        .iter()
                        .filter(|row| row.cells.len() > 1)
                        .count(),
                )
            };
            let likeliest = readings.into_iter().min_by_key(split_rows);
            return Err(likeliest.expect("there is a separator").lacks(names, line));
        };
        if line.is_none() {
            best.check(others, &readings, &wanted)?;
        }
        let (reading, place, keys, row) = (best.reading, best.place, best.keys.clone(), best.row());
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
            keys: Keys::new(keys),
            is_chosen: line.is_some(),
        })
    }
}
