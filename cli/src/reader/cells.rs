//! Telling headings from data, and showing the one without the other.

use std::io;

use super::csv::SEPARATORS;
use super::invalid;
use super::row::Row;
use crate::spelling::fold;

const MAX_SHOWN_HEADINGS: usize = 40;

/// The digits that a heading may have: of a year, and of a date.
const YEAR_DIGITS: usize = 4;
const DATE_DIGITS: usize = 8;

/// What two spellings of a heading have in common.
pub fn key(heading: &[u8]) -> String {
    let folded = fold(&String::from_utf8_lossy(heading));
    folded.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What a heading seldom is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Data {
    Number,
    Address,
}

pub fn data_in(cell: &[u8]) -> Option<Data> {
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

pub fn holds_data(row: &Row) -> bool {
    row.values().any(|value| data_in(&value).is_some())
}

/// Roughly the cells of a text whose separator is not known.
pub fn pieces(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let pieces = text.split(|byte| SEPARATORS.contains(byte));
    pieces.map(|piece| match piece.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner,
        piece => piece,
    })
}

fn digits(cell: &[u8]) -> usize {
    cell.iter().filter(|byte| byte.is_ascii_digit()).count()
}

/// Whether a message must leave it out.
pub fn may_identify(cell: &[u8]) -> bool {
    data_in(cell).is_some()
        || cell[1.min(cell.len())..].contains(&b'@')
        || digits(cell) > YEAR_DIGITS
}

/// Whether it holds an address or a long number. Its words are then somebody's data too.
pub fn is_personal(row: &Row) -> bool {
    pieces(row.text()).any(|piece| match data_in(piece) {
        Some(Data::Number) => digits(piece) > DATE_DIGITS,
        data => data.is_some(),
    })
}

pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// For a message, which may reach a log.
pub fn headings(row: &Row) -> String {
    if is_personal(row) {
        return format!("line {} looks like data, not like headings", row.line);
    }
    let shown = |value: &[u8]| match may_identify(value) {
        true => "(data)".into(),
        false => format!("`{}`", shorten(String::from_utf8_lossy(value).trim(), 60)),
    };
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

/// One of the two may be data, so only the likelier header is shown.
pub fn ambiguous(likelier: &Row, rival: &Row) -> io::Error {
    invalid(format!(
        "two rows could be the header, line {} and line {}: {}; give a heading of the right one, and its line with --header-line",
        likelier.line.min(rival.line),
        likelier.line.max(rival.line),
        headings(likelier)
    ))
}
