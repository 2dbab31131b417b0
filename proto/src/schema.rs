//! What the schema says of its fields and routes, for code that treats all messages alike.

use crate::v1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Bytes,
    BytesList,
    Text,
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub struct FieldInfo {
    pub name: &'static str,
    pub number: u32,
    pub shape: Shape,
    /// Whether its absence differs from its default.
    pub optional: bool,
    pub secret: bool,
    /// Whether a bulk request may give it as a column.
    pub column: bool,
    pub required_in_json: bool,
    /// Whether it is written even with its default value.
    pub always_in_json: bool,
}

include!(concat!(env!("OUT_DIR"), "/schema.rs"));

/// The fields of the message of this name.
pub fn fields(message: &str) -> Option<&'static [FieldInfo]> {
    let found = MESSAGES.iter().find(|(name, _)| *name == message);
    found.map(|(_, fields)| *fields)
}

/// The HTTP method and path of the RPC of this name.
pub fn route(rpc: &str) -> Option<(&'static str, &'static str)> {
    let found = ROUTES.iter().find(|(name, ..)| *name == rpc);
    found.map(|&(_, method, path)| (method, path))
}

macro_rules! field_types {
    ($($variant:ident($type:ty),)*) => {
        /// A field of a job or of its answer.
        pub enum FieldMut<'a> {
            $($variant(&'a mut $type),)*
        }

        $(impl<'a> From<&'a mut $type> for FieldMut<'a> {
            #[inline]
            fn from(field: &'a mut $type) -> Self {
                Self::$variant(field)
            }
        })*
    };
}

field_types! {
    Bytes(Vec<u8>),
    OptionalBytes(Option<Vec<u8>>),
    BytesList(Vec<Vec<u8>>),
    Text(String),
    Flag(bool),
    Number(Option<u32>),
    Count(Option<u64>),
    Exports(Vec<v1::HpkeExport>),
}
