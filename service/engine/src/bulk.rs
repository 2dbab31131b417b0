//! A bulk request: one run, checked once and queued a window at a time.

use eccd_proto::schema::{FieldInfo, FieldMut};
use eccd_proto::v1::job::Request;

use crate::batch::Pipeline;
use crate::budget::{JOB_BYTES, Share};
use crate::error::{Error, Reason, Result};
use crate::job::{Answered, Run};
use crate::rows::Column;
use crate::scheduler::WINDOW_JOBS;
use crate::settings::Limits;

/// A bulk request in which nothing that its rows share is at fault.
pub struct Checked {
    pub(crate) run: Run,
    pub(crate) rows: usize,
}

pub struct Bulk<'a> {
    pub pipeline: Pipeline<'a>,
    checked: Checked,
    started: usize,
}

/// The number of rows, which all columns must agree on.
pub(crate) fn count_rows(columns: &[Column]) -> Result<usize> {
    let message = "missing field `columns`, which must not be empty";
    let first = columns
        .first()
        .ok_or_else(|| Error::new(Reason::MissingField, message))?;
    for (at, column) in columns.iter().enumerate() {
        let name = column.field.name;
        if columns[..at]
            .iter()
            .any(|earlier| earlier.field == column.field)
        {
            return Err(Error::invalid(format!(
                "there are two columns for `{name}`"
            )));
        }
        if column.rows() != first.rows() {
            let (rows, first, first_rows) = (column.rows(), first.field.name, first.rows());
            let message =
                format!("the column `{name}` has {rows} rows, and `{first}` has {first_rows}");
            return Err(Error::new(Reason::InvalidLength, message));
        }
    }
    Ok(first.rows())
}

/// The bytes of a field, or `None` if it is absent.
fn given(field: FieldMut<'_>) -> Option<usize> {
    let list = |lengths: &mut dyn Iterator<Item = usize>| {
        lengths.map(|length| 2 + length).reduce(|a, b| a + b)
    };
    match field {
        FieldMut::OptionalBytes(bytes) => bytes.as_ref().map(Vec::len),
        FieldMut::Bytes(bytes) => Some(bytes.len()).filter(|length| *length > 0),
        FieldMut::Text(text) => Some(text.len()).filter(|length| *length > 0),
        FieldMut::BytesList(items) => list(&mut items.iter().map(Vec::len)),
        FieldMut::Exports(exports) => list(&mut exports.iter().map(|export| export.context.len())),
        FieldMut::Flag(_) | FieldMut::Number(_) | FieldMut::Count(_) => None,
    }
}

/// What all rows share is hashed, and may be answered, once for each. So it counts as it would in
/// a batch, except for keys and the few bytes that any job is charged.
pub(crate) fn charge_shared(
    request: &mut Request,
    columns: &[Column],
    rows: usize,
    limits: &Limits,
    share: &Share,
) -> Result<()> {
    let (mut shared, mut twice) = (0, None);
    request.visit(&mut |info: &'static FieldInfo, field| {
        let Some(bytes) = given(field) else { return };
        if columns.iter().any(|column| column.field == info) {
            twice = Some(info.name);
        }
        shared += if info.name.ends_with("key") { 0 } else { bytes };
    });
    if let Some(name) = twice {
        return Err(Error::invalid(format!(
            "`{name}` is given both in `job` and as a column"
        )));
    }
    let repeated = shared.saturating_sub(JOB_BYTES) * rows.saturating_sub(1);
    if repeated > limits.max_body_bytes {
        let limit = limits.max_body_bytes;
        let message = format!(
            "the {shared} bytes in `job` count once for each row, and the limit is {limit}; send fewer rows"
        );
        return Err(Error::new(Reason::BodyTooLarge, message));
    }
    share.add_body(repeated)
}

impl<'a> Bulk<'a> {
    pub(crate) fn new(pipeline: Pipeline<'a>, checked: Checked) -> Self {
        Self {
            pipeline,
            checked,
            started: 0,
        }
    }

    /// The outcomes of the next rows.
    pub async fn next(&mut self) -> Option<Answered> {
        while self.started < self.checked.rows && self.pipeline.has_room() {
            let rows = self.started..self.checked.rows.min(self.started + WINDOW_JOBS);
            self.started = rows.end;
            self.pipeline.start_rows(&self.checked.run, rows).await;
        }
        self.pipeline.next().await
    }
}
