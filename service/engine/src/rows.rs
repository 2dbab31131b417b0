//! Like jobs as the engine takes them: one request, and columns for the fields that differ.

use std::ops::Range;

use bytes::Bytes;
use eccd_proto::JobKind;
use eccd_proto::schema::FieldInfo;
use eccd_proto::v1::job::Request;

use crate::error::Result;
use crate::faults::Faults;

/// One field of each row. Its cells lie where they arrived, or where they were decoded to.
pub struct Column {
    pub field: &'static FieldInfo,
    data: Bytes,
    cells: Vec<Range<u32>>,
    /// The rows whose cells could not be read.
    pub faults: Faults,
}

impl Column {
    /// Each of `cells` must lie within `data`.
    pub fn new(field: &'static FieldInfo, data: Bytes, cells: Vec<Range<u32>>) -> Self {
        Self {
            field,
            data,
            cells,
            faults: Faults::default(),
        }
    }

    /// Copies `cells`, which must have under 4 GiB together.
    pub fn of(field: &'static FieldInfo, cells: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        let mut data = Vec::new();
        let end = |data: &Vec<u8>| u32::try_from(data.len()).expect("under 4 GiB");
        let mut append = |cell: &[u8]| {
            let start = end(&data);
            data.extend_from_slice(cell);
            start..end(&data)
        };
        let cells = Vec::from_iter(cells.into_iter().map(|cell| append(cell.as_ref())));
        Self::new(field, data.into(), cells)
    }

    pub fn rows(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn at(&self, row: usize) -> &[u8] {
        let Range { start, end } = self.cells[row];
        &self.data[start as usize..end as usize]
    }

    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        self.cells.iter().map(Range::len)
    }
}

/// Jobs that differ only in their columns, as a transport read them.
pub struct Jobs {
    /// `None` if they are too malformed to tell.
    pub kind: Option<JobKind>,
    /// A column overrides its field here.
    pub request: Result<Request>,
    /// Each has `rows` cells.
    pub columns: Vec<Column>,
    pub rows: usize,
}

impl Jobs {
    pub fn like(request: Result<Request>, columns: Vec<Column>, rows: usize) -> Self {
        assert!(columns.iter().all(|column| column.rows() == rows));
        Self {
            kind: request.as_ref().ok().map(Request::kind),
            request,
            columns,
            rows,
        }
    }
}

/// One job.
impl From<Result<Request>> for Jobs {
    #[inline]
    fn from(request: Result<Request>) -> Self {
        Self::like(request, Vec::new(), 1)
    }
}
