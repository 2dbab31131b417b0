//! The rows below a header.

use std::io;

use super::csv::{self, QUOTING, SEPARATORS};
use super::header::Header;
use super::lines::{Line, Lines, MAX_LINE_BYTES, TOO_LONG};
use super::row::{Quoting, Row};
use super::{Input, invalid, second_header, text};

/// What is read to find the header: its last possible line, and rows to compare it with.
const SAMPLE_LINES: u64 = 128;

/// Up to here, a line is not counted if it may be the rest of a row that `paste` made.
const PASTED_BYTES: usize = 1 << 20;

/// What becomes of a row with fewer cells than the header. Some programs leave out empty cells at
/// the end, but the missing one could be any.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShortRows {
    MustReachTheColumns,
    /// For a command that copies the other cells, where an identifier may have slipped.
    Fail,
}

pub struct Table {
    /// Titles and empty rows.
    pub above: Vec<Row>,
    pub header: Header,
    short_rows: ShortRows,
}

impl Table {
    /// Gives the lines below the header. A file with nothing in it has no table.
    pub fn open(
        mut lines: Lines<Input>,
        names: &[String],
        header_line: Option<u64>,
        short_rows: ShortRows,
    ) -> io::Result<(Lines<Input>, Option<Self>)> {
        let (mut sample, mut counted) = (Vec::new(), 0);
        while counted < SAMPLE_LINES && sample.len() < MAX_LINE_BYTES {
            let may_go_on = sample.ends_with(b"\r") && sample.len() < PASTED_BYTES;
            match lines.next(&mut sample)? {
                Some(Line::Text(line)) => {
                    let goes_on = sample[line]
                        .first()
                        .is_some_and(|byte| SEPARATORS.contains(byte));
                    counted += u64::from(!(may_go_on && goes_on));
                }
                Some(Line::TooLong) => {
                    return Err(invalid(format!("line {}: {TOO_LONG}", lines.number)));
                }
                None if sample.trim_ascii().is_empty() => return Ok((lines, None)),
                None => break,
            }
        }
        if let Some(kind) = text::binary_kind(&sample) {
            return Err(kind);
        }
        let header = Header::find(&sample, names, header_line)?;
        let mut lines = lines.start_again(sample);
        lines.joiner = header.joiner;
        let mut above = Vec::new();
        while let Some(row) =
            csv::read(&mut lines, header.separator)?.filter(|row| row.line < header.row.line)
        {
            above.push(row);
        }
        Ok((
            lines,
            Some(Self {
                above,
                header,
                short_rows,
            }),
        ))
    }

    pub fn next(&self, lines: &mut Lines<Input>) -> io::Result<Option<Row>> {
        let Some(mut row) = csv::read(lines, self.header.separator)? else {
            return Ok(None);
        };
        if row.filled().next().is_none() {
            row.cells.clear();
            return Ok(Some(row));
        }
        second_header::check(&self.header, &row)?;
        row.problem = row.problem.take().or_else(|| self.problem_of(&row));
        row.cells = match row.problem {
            Some(_) => Vec::new(),
            None => self
                .header
                .columns
                .iter()
                .map(|&column| row.cells[column].clone())
                .collect(),
        };
        Ok(Some(row))
    }

    fn problem_of(&self, row: &Row) -> Option<String> {
        let (
            Header {
                columns,
                width,
                named_width,
                ..
            },
            cells,
        ) = (&self.header, row.cells.len());
        Some(if cells > *width {
            format!(
                "the row has more cells than the header ({cells}, not {width}); \
                 put quotes around a cell that holds the separator, or give the header a cell for each column"
            )
        } else if columns.iter().any(|&column| column >= cells) {
            format!("the row ends before the column, after {cells} of {width} cells")
        } else if cells < *named_width && self.short_rows == ShortRows::Fail {
            format!(
                "the row has fewer cells than the header ({cells}, not {width}), and any could be the missing one"
            )
        } else if columns
            .iter()
            .any(|&column| row.cells[column].quoting == Quoting::Broken)
        {
            format!("text follows the cell's closing quote; {QUOTING}")
        } else {
            return None;
        })
    }
}
