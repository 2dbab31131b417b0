//! Records, as RFC 4180 has them.
//!
//! The csv crates read every file in some way, so that one stray quote swallows the rows below it.
//! This refuses such a file, and keeps the place of each cell so that a row can be copied.

use std::io::{self, Read};

use memchr::memchr;

use super::invalid;
use super::lines::{Line, Lines, MAX_LINE_BYTES, TOO_LONG};
use super::row::{Cell, Quoting, Row};

pub const SEPARATORS: [u8; 4] = *b",;\t|";

/// Four times a spreadsheet's limit.
const MAX_CELLS: usize = 1 << 16;

/// The next record, with all its cells.
pub fn read(lines: &mut Lines<impl Read>, separator: u8) -> io::Result<Option<Row>> {
    let Some(mut row) = Row::of_line(lines)? else {
        return Ok(None);
    };
    let (line, mut at) = (row.line, row.span.start);
    if row.problem.is_some() {
        return Err(invalid(format!("line {line}: {TOO_LONG}")));
    }
    row.cells.clear();
    while at <= row.span.end {
        if row.cells.len() == MAX_CELLS {
            return Err(invalid(format!(
                "line {line} has more than {MAX_CELLS} cells"
            )));
        }
        let (cell, end) = read_cell(lines, &mut row, at, separator)?;
        row.cells.push(cell);
        at = end + 1;
    }
    Ok(Some(row))
}

pub fn starts_with_quoted_cell(line: &[u8]) -> bool {
    SEPARATORS.into_iter().any(|separator| {
        let row = read(&mut Lines::new(line), separator);
        row.is_ok_and(|row| row.is_some_and(|row| row.cells[0].quoting == Quoting::Whole))
    })
}

/// The cell that starts at `start`, and the place of the separator or the line end after it.
fn read_cell(
    lines: &mut Lines<impl Read>,
    row: &mut Row,
    start: usize,
    separator: u8,
) -> io::Result<(Cell, usize)> {
    let padding = |row: &Row, from: usize| {
        let rest = row.raw[from..row.span.end].iter();
        rest.take_while(|&&byte| byte != separator && matches!(byte, b' ' | b'\r'))
            .count()
    };
    let (open, opened_in) = (start + padding(row, start), lines.number);
    let (mut quoting, mut from) = (Quoting::None, start);
    if row.raw[open..row.span.end].starts_with(b"\"") {
        from = after_closing_quote(lines, row, open + 1)?;
        let (end, closed_in) = (from + padding(row, from), lines.number);
        let is_whole = end == row.span.end || row.raw[end] == separator;
        let has_separator = || row.raw[open..from].contains(&separator);
        let fault = match (is_whole, closed_in > opened_in) {
            (false, true) => Some("in the middle of a cell"),
            // Such files are mostly written with no quoting, where two quotes enclose whole rows.
            (true, true) if separator == b'\t' && has_separator() => {
                Some("after a tab and a line end")
            }
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(invalid(format!(
                "the quote that opens in line {opened_in} closes in line {closed_in}, {fault}; {QUOTING}"
            )));
        }
        if is_whole {
            let (span, quoting) = (open..from, Quoting::Whole);
            return Ok((Cell { span, quoting }, end));
        }
        if has_separator() {
            row.problem = Some(format!("text follows a closing quote; {QUOTING}"));
        }
        quoting = Quoting::Broken;
    }
    let end = memchr(separator, &row.raw[from..row.span.end]).map_or(row.span.end, |at| from + at);
    let returns = row.raw[start..end]
        .iter()
        .rev()
        .take_while(|&&byte| byte == b'\r');
    let span = start..end - returns.count();
    Ok((Cell { span, quoting }, end))
}

pub const QUOTING: &str =
    r#"a quote in a cell is written as "" (not as \"), with quotes around the whole cell"#;

/// Adds lines to the row until the quote closes.
fn after_closing_quote(
    lines: &mut Lines<impl Read>,
    row: &mut Row,
    mut from: usize,
) -> io::Result<usize> {
    let opened_in = lines.number;
    loop {
        let rest = &row.raw[from..row.span.end];
        match memchr(b'"', rest) {
            Some(at) if rest.get(at + 1) == Some(&b'"') => from += at + 2,
            Some(at) => return Ok(from + at + 1),
            None => match lines.next(&mut row.raw)? {
                Some(Line::Text(line)) if line.end <= MAX_LINE_BYTES => {
                    (from, row.span.end) = (line.start, line.end);
                }
                _ => {
                    return Err(invalid(format!(
                        "the quote that opens in line {opened_in} never closes; {QUOTING}"
                    )));
                }
            },
        }
    }
}
