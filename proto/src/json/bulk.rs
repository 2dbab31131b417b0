//! A bulk request as a server reads it: each column's text in one buffer, not yet decoded.

use std::fmt;
use std::ops::Range;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::error::{invalid_field, missing_field};
use super::messages::Seen;
use super::value::{Field, Readable, Reader};
use super::{Error, bom_length};

/// No job has more fields that may be columns.
pub const MAX_COLUMNS: usize = 8;

pub struct RawBulk {
    /// The JSON text of the job.
    pub job: Box<RawValue>,
    pub columns: Vec<RawColumn>,
}

#[derive(Default)]
pub struct RawColumn {
    pub field: String,
    pub values: Cells,
    pub texts: Cells,
}

/// The items of a list of strings. One that is no string fails its row alone.
#[derive(Default)]
pub struct Cells {
    text: Vec<u8>,
    /// Where each ends in `text`, or one of the two marks.
    ends: Vec<u32>,
}

const NULL: u32 = u32::MAX;
const NO_STRING: u32 = u32::MAX - 1;

pub enum Cell<'a> {
    Text(&'a [u8]),
    Null,
    NoString,
}

impl Cells {
    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell<'_>> {
        let mut last: Range<usize> = 0..0;
        self.ends.iter().map(move |&end| match end {
            NULL => Cell::Null,
            NO_STRING => Cell::NoString,
            _ => {
                last = last.end..end as usize;
                Cell::Text(&self.text[last.clone()])
            }
        })
    }
}

impl RawBulk {
    /// `text` must have under 4 GiB.
    pub fn from_slice(text: &[u8]) -> Result<Self, Error> {
        let field = Field::public("BulkRequest");
        let mut json = serde_json::Deserializer::from_slice(&text[bom_length(text)?..]);
        let bulk = Reader::new(field).deserialize(&mut json)?;
        json.end()?;
        Ok(bulk.ok_or_else(|| field.expected::<serde_json::Error>(Self::EXPECTED))?)
    }
}

impl Readable for RawBulk {
    const EXPECTED: &'static str = "an object with the fields `job` and `columns`";

    fn read_object<'de, A: MapAccess<'de>>(mut object: A, _: Field) -> Result<Self, A::Error> {
        let (mut seen, mut job, mut columns) = (Seen::new(&["job", "columns"]), None, None);
        while let Some(index) = seen.next(&mut object)? {
            match index {
                0 => job = object.next_value()?,
                _ => columns = object.next_value_seed(Reader::new(Field::public("columns")))?,
            }
        }
        let Columns(columns) = columns.ok_or_else(|| missing_field("columns"))?;
        let job = job.ok_or_else(|| missing_field("job"))?;
        Ok(Self { job, columns })
    }
}

struct Columns(Vec<RawColumn>);

impl Readable for Columns {
    const EXPECTED: &'static str = "a list";

    fn read_list<'de, A: SeqAccess<'de>>(mut list: A, field: Field) -> Result<Self, A::Error> {
        let mut columns = Vec::new();
        while let Some(column) = list.next_element_seed(Reader::new(field))? {
            if columns.len() == MAX_COLUMNS {
                return Err(invalid_field(field.name, "no job has so many fields"));
            }
            columns.push(column.ok_or_else(|| field.expected::<A::Error>(RawColumn::EXPECTED))?);
        }
        Ok(Self(columns))
    }
}

impl Readable for RawColumn {
    const EXPECTED: &'static str = "an object with the fields `field` and `values`";

    fn read_object<'de, A: MapAccess<'de>>(mut object: A, _: Field) -> Result<Self, A::Error> {
        const NAMES: &[&str] = &["field", "values", "texts"];
        let (mut seen, mut column) = (Seen::new(NAMES), Self::default());
        while let Some(index) = seen.next(&mut object)? {
            let field = Field::public(NAMES[index]);
            let cells = match index {
                0 => {
                    column.field = object
                        .next_value_seed(Reader::new(field))?
                        .unwrap_or_default();
                    continue;
                }
                1 => &mut column.values,
                _ => &mut column.texts,
            };
            *cells = object
                .next_value_seed(Reader::new(field))?
                .unwrap_or_default();
        }
        Ok(column)
    }
}

impl Readable for Cells {
    const EXPECTED: &'static str = "a list of strings";

    fn read_list<'de, A: SeqAccess<'de>>(mut list: A, _: Field) -> Result<Self, A::Error> {
        let mut cells = Self::default();
        while let Some(end) = list.next_element_seed(Append(&mut cells.text))? {
            cells.ends.push(end);
        }
        Ok(cells)
    }
}

/// Appends a string, and gives its entry in [`Cells::ends`].
struct Append<'a>(&'a mut Vec<u8>);

impl<'de> DeserializeSeed<'de> for Append<'_> {
    type Value = u32;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<u32, D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! no_string {
    ($($visit:ident($type:ty)),*) => {$(
        fn $visit<E: de::Error>(self, _: $type) -> Result<u32, E> {
            Ok(NO_STRING)
        }
    )*};
}

impl<'de> Visitor<'de> for Append<'_> {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    #[inline]
    fn visit_str<E: de::Error>(self, text: &str) -> Result<u32, E> {
        self.0.extend_from_slice(text.as_bytes());
        Ok(self.0.len() as u32)
    }

    fn visit_unit<E: de::Error>(self) -> Result<u32, E> {
        Ok(NULL)
    }

    no_string!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<u32, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| NO_STRING)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<u32, A::Error> {
        IgnoredAny.visit_map(object).map(|_| NO_STRING)
    }
}
