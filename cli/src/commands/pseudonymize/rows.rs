//! Copying a row around the cells that are replaced.

use eccd_proto::client::Error as JobError;
use eccd_proto::v1::job::Request;

use super::cells::Cells;
use crate::failure::Result;
use crate::lines::{Marker, RowJob};
use crate::reader::{Header, Quoting, Row};
use crate::runner::Outcome;

pub struct Rows {
    cells: Cells,
    /// Of the file and of each column, for messages.
    file: String,
    names: Vec<String>,
    /// Each column's place in a row and its number among those asked for, from left to right.
    order: Vec<(usize, usize)>,
    separator: u8,
    width: usize,
    marker: Marker,
}

impl Rows {
    pub fn new(cells: Cells, header: &Header, names: Vec<String>, file: &str) -> Result<Self> {
        let mut order: Vec<_> = header.columns.iter().copied().zip(0..).collect();
        order.sort_unstable();
        Ok(Self {
            cells,
            file: file.into(),
            names,
            order,
            separator: header.separator,
            width: header.width,
            marker: Marker::new()?,
        })
    }

    /// `text` holds no quote.
    fn put(&self, text: &str, was_quoted: bool, output: &mut Vec<u8>) {
        let needs_quotes = was_quoted || text.as_bytes().contains(&self.separator);
        let quote = if needs_quotes { "\"" } else { "" };
        output.extend([quote, text, quote].iter().flat_map(|part| part.bytes()));
    }

    /// Where the cells cannot be told apart, any may be the identifier, so none is copied.
    fn put_emptied(&self, row: &Row, output: &mut Vec<u8>) {
        for place in 0..self.width {
            output.extend((place > 0).then_some(self.separator));
            if self.order.iter().any(|&(wanted, _)| wanted == place) {
                self.put(&self.marker.of(row.line), false, output);
            }
        }
        output.extend(row.ending());
    }
}

impl RowJob for Rows {
    fn columns(&self) -> usize {
        self.order.len()
    }

    fn notice(&self, row: &Row) -> Result<()> {
        self.names
            .iter()
            .enumerate()
            .try_for_each(|(column, name)| {
                let checked = self.cells.check(&row.value(column));
                checked.map_err(|failure| {
                    failure.about(format_args!("{}, line {}, `{name}`", self.file, row.line))
                })
            })
    }

    fn request(&self, row: &Row, column: usize) -> eccd_engine::error::Result<Option<Request>> {
        self.cells.request(&row.identifier(column), column)
    }

    fn write(
        &self,
        row: &Row,
        outcomes: &mut [Option<Outcome>],
        output: &mut Vec<u8>,
    ) -> Result<Option<String>, JobError> {
        if row.problem.is_some() {
            self.put_emptied(row, output);
            return Ok(row.problem.clone());
        }
        let (mut copied, mut problems) = (0, Vec::new());
        for &(_, column) in &self.order {
            let Some(cell) = row.cells.get(column) else {
                continue;
            };
            let text = match outcomes[column]
                .take()
                .map(|outcome| self.cells.pseudonym(outcome))
                .transpose()?
            {
                None if self.cells.rekey => continue,
                None => String::new(),
                Some(Ok(pseudonym)) => pseudonym.to_string(),
                Some(Err(error)) => {
                    problems.push(format!("`{}`: {}", self.names[column], error.message));
                    self.marker.of(row.line)
                }
            };
            output.extend(&row.raw[copied..cell.span.start]);
            self.put(&text, cell.quoting == Quoting::Whole, output);
            copied = cell.span.end;
        }
        output.extend(&row.raw[copied..]);
        Ok((!problems.is_empty()).then(|| problems.join("; ")))
    }
}
