//! Refusing a later row that is a header too: the rows below it may have other columns.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io;

use super::cells::{Data, ambiguous, data_in, headings, key, pieces};
use super::header::Header;
use super::invalid;
use super::row::Row;

/// The keys of a header's cells.
pub struct Keys {
    all: HashSet<String>,
    /// Every row is looked at, so most cells must be told from the headings without folding them.
    ends: HashSet<[u8; 2]>,
}

fn ends(text: &[u8]) -> Option<[u8; 2]> {
    let text = text.trim_ascii();
    Some([text.first()?, text.last()?].map(u8::to_ascii_lowercase))
}

impl Keys {
    pub fn new(keys: Vec<String>) -> Self {
        Self {
            ends: keys.iter().filter_map(|key| ends(key.as_bytes())).collect(),
            all: keys.into_iter().filter(|key| !key.is_empty()).collect(),
        }
    }

    /// The heading that a cell spells.
    fn find(&self, cell: &[u8]) -> Option<&String> {
        if cell.is_ascii() && !self.ends.contains(&ends(cell)?) {
            return None;
        }
        self.all.get(&key(cell))
    }
}

pub fn check(header: &Header, row: &Row) -> io::Result<()> {
    let cells: Vec<_> = match row.cells.len() {
        // A joined file may have another separator.
        1 if header.width > 1 => pieces(row.text()).map(Cow::from).collect(),
        _ => row.values().collect(),
    };
    let heading = |cell: &Cow<'_, [u8]>| header.keys.find(cell);
    let data = |cell: &Cow<'_, [u8]>| data_in(cell).filter(|_| heading(cell).is_none());
    let asked = || {
        let asked = header
            .columns
            .iter()
            .filter_map(|&column| cells.get(column));
        asked.filter(|cell| !cell.trim_ascii().is_empty())
    };
    let is_under_labels =
        row.line == header.row.line + 1 && row.filled().count() > header.row.filled().count();
    // A year can be a heading, so numbers make a row data only if no word stands for an identifier.
    let is_words = cells.iter().all(|cell| data(cell).is_none());
    let is_data = cells.iter().any(|cell| data(cell) == Some(Data::Address))
        || !is_words && !is_under_labels && asked().all(|cell| data(cell).is_some());
    if is_data {
        return Ok(());
    }
    let found: HashSet<_> = cells.iter().filter_map(heading).collect();
    let wanted = header.wanted.iter().filter(|name| found.contains(name));
    let (wanted, filled) = (wanted.count(), asked().count());
    let heads_a_column = asked().any(|cell| heading(cell).is_some());
    let is_alike = found.len() >= row.filled().count().max(header.keys.all.len()).min(2);
    if is_alike && (heads_a_column || filled > 0 && wanted == header.wanted.len()) {
        return Err(invalid(format!(
            "the header comes again, as when files are joined: line {} repeats headings, where {}; take it out, or read each file alone",
            row.line,
            headings(&header.row)
        )));
    }
    let is_placed_like_one = is_under_labels || is_words && filled > 0;
    let could_be_one = is_alike && (is_words || wanted > 0)
        || is_placed_like_one && (wanted > 0 || heads_a_column);
    match could_be_one && !header.is_chosen {
        true => Err(ambiguous(&header.row, row)),
        false => Ok(()),
    }
}
