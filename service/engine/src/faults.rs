//! The rows of a run that failed before it was queued. Any number of them may fail alike, so a row
//! costs a number, not an error of its own.

use std::ops::Range;

use crate::error::Error;

#[derive(Default)]
pub struct Faults {
    errors: Vec<Error>,
    /// For each row up to the last that failed: 0, or its [`Fault`].
    rows: Vec<u32>,
}

/// An error that rows may share: one more than its position in the [`Faults`] that gave it.
#[derive(Clone, Copy)]
pub struct Fault(u32);

impl Faults {
    pub fn note(&mut self, error: Error) -> Fault {
        self.errors.push(error);
        Fault(self.errors.len() as u32)
    }

    /// A row's first fault stands.
    pub fn fail(&mut self, rows: Range<usize>, fault: Fault) {
        self.rows.resize(self.rows.len().max(rows.end), 0);
        for own in self.rows[rows].iter_mut().filter(|own| **own == 0) {
            *own = fault.0;
        }
    }

    pub fn append(&mut self, later: Self) {
        let before = self.errors.len() as u32;
        self.errors.extend(later.errors);
        for (row, own) in later
            .rows
            .into_iter()
            .enumerate()
            .filter(|(_, own)| *own > 0)
        {
            self.fail(row..row + 1, Fault(before + own));
        }
    }

    /// The first of `rows` that has failed.
    #[inline]
    pub fn first(&self, rows: Range<usize>) -> Option<(usize, &Error)> {
        let mut known = rows.start..rows.end.min(self.rows.len());
        let row = known.find(|row| self.rows[*row] > 0)?;
        Some((row, &self.errors[self.rows[row] as usize - 1]))
    }

    /// Those of the first `rows` that have not failed.
    pub fn sound(&self, rows: usize) -> impl Iterator<Item = usize> {
        (0..rows).filter(|row| self.rows.get(*row).is_none_or(|own| *own == 0))
    }
}
