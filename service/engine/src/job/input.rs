//! A field of bytes in a run of like jobs: the same for all rows, or a column.

use crate::rows::Column;

/// Any of them may be a secret, so all are wiped. The programs' allocator wipes the columns.
#[derive(Default)]
pub struct Wiped(pub Vec<u8>);

impl Drop for Wiped {
    fn drop(&mut self) {
        // An empty one points nowhere, which costs an AVX-512 `memset` 0.1 µs.
        if !self.0.is_empty() {
            self.0.fill(0);
            zeroize::optimization_barrier(&self.0);
        }
    }
}

pub enum Input {
    Shared(Wiped),
    Column(Column),
}

/// Empty in every row.
impl Default for Input {
    fn default() -> Self {
        Self::Shared(Wiped::default())
    }
}

impl Input {
    #[inline]
    pub fn at(&self, row: usize) -> &[u8] {
        match self {
            Self::Shared(bytes) => &bytes.0,
            Self::Column(column) => column.at(row),
        }
    }

    pub fn shared(&self) -> Option<&[u8]> {
        match self {
            Self::Shared(bytes) => Some(&bytes.0),
            Self::Column(_) => None,
        }
    }
}

/// A row of a field that may be absent.
pub fn optional_at(input: &Option<Input>, row: usize) -> Option<&[u8]> {
    input.as_ref().map(|input| input.at(row))
}

pub fn optional_len(input: &Option<Input>, row: usize) -> usize {
    optional_at(input, row).map_or(0, <[u8]>::len)
}

/// A list of bytes. A column gives each row a list of one.
pub struct List(pub Vec<Input>);

impl List {
    pub fn at(&self, row: usize) -> Vec<&[u8]> {
        self.0.iter().map(|item| item.at(row)).collect()
    }
}
