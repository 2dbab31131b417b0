//! A line of a list, or a record of a table.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use super::lines::{Line, Lines, TOO_LONG};

/// What databases and spreadsheets write for a missing value.
const NULLS: [&[u8]; 3] = [b"NULL", b"\\N", b"#N/A"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Whole,
    /// Text follows the closing quote.
    Broken,
}

#[derive(Clone)]
pub struct Cell {
    /// Its place in the row, with its quotes.
    pub span: Range<usize>,
    pub quoting: Quoting,
}

#[derive(Clone, Default)]
pub struct Row {
    /// The line of the file that it starts in, from 1.
    pub line: u64,
    /// As it stands in the file, with its ending.
    pub raw: Vec<u8>,
    /// The part of `raw` before the ending.
    pub span: Range<usize>,
    /// From a [`Reader`](super::Reader), those that were asked for, in that order. An empty row of a
    /// table has none, and nor has a row with a problem.
    pub cells: Vec<Cell>,
    pub problem: Option<String>,
}

impl Row {
    pub(super) fn of_line(lines: &mut Lines<impl Read>) -> io::Result<Option<Self>> {
        let mut row = Self::default();
        match lines.next(&mut row.raw)? {
            None => return Ok(None),
            Some(Line::TooLong) => row.problem = Some(TOO_LONG.into()),
            Some(Line::Text(span)) => {
                row.span = span.clone();
                let quoting = Quoting::None;
                row.cells = vec![Cell { span, quoting }];
            }
        }
        row.line = lines.number;
        Ok(Some(row))
    }

    pub fn text(&self) -> &[u8] {
        &self.raw[self.span.clone()]
    }

    pub fn ending(&self) -> &[u8] {
        &self.raw[self.span.end..]
    }

    /// A cell without its quotes. One that the row lacks is empty.
    pub fn value(&self, index: usize) -> Cow<'_, [u8]> {
        let Some(cell) = self.cells.get(index) else {
            return Cow::default();
        };
        match (cell.quoting, &self.raw[cell.span.clone()]) {
            (Quoting::Whole, [_, inner @ .., _]) if inner.contains(&b'"') => {
                let mut quotes = 0;
                let once = inner.iter().filter(|&&byte| {
                    quotes += usize::from(byte == b'"');
                    byte != b'"' || quotes % 2 == 0
                });
                once.copied().collect()
            }
            (Quoting::Whole, [_, inner @ .., _]) => inner.into(),
            (_, text) => text.into(),
        }
    }

    /// As [`Self::value`], but empty where the cell says, without quotes, that it has no value.
    pub fn identifier(&self, index: usize) -> Cow<'_, [u8]> {
        let is_null = |cell: &Cell| NULLS.contains(&self.raw[cell.span.clone()].trim_ascii());
        match self.cells.get(index).is_some_and(is_null) {
            true => Cow::default(),
            false => self.value(index),
        }
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Cow<'_, [u8]>> {
        (0..self.cells.len()).map(|index| self.value(index))
    }

    /// The cells that hold more than spaces.
    pub(super) fn filled(&self) -> impl Iterator<Item = Cow<'_, [u8]>> {
        self.values().filter(|value| !value.trim_ascii().is_empty())
    }
}
