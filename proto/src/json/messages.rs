//! The JSON mapping and `Debug` of each message, from the table that the build script writes.

use std::fmt;

use serde::de::{DeserializeSeed, MapAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_json::value::RawValue;

use super::error::{invalid_field, missing_field};
use super::value::{Field, Member, Names, Readable, Reader, Shown, Value, close};
use super::{Fault, Message};
use crate::v1::*;

macro_rules! entry_points {
    ($message:ident) => {
        impl Message for $message {
            #[inline]
            fn write_json(&self, out: &mut Vec<u8>) {
                self.write(Field::public(stringify!($message)), out);
            }
        }

        impl Serialize for $message {
            fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
                let text = RawValue::from_string(super::to_string(self));
                text.map_err(ser::Error::custom)?.serialize(json)
            }
        }

        impl<'de> Deserialize<'de> for $message {
            fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
                let field = Field::public(stringify!($message));
                let message = Reader::new(field).deserialize(json)?;
                message.ok_or_else(|| field.expected(Self::EXPECTED))
            }
        }

        impl fmt::Debug for $message {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.show(Field::public(stringify!($message)), f)
            }
        }
    };
}

/// Tracks which of an object's fields have been read.
pub struct Seen {
    names: &'static [&'static str],
    given: u64,
}

impl Seen {
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self { names, given: 0 }
    }

    #[inline]
    pub fn next<'de, A: MapAccess<'de>>(
        &mut self,
        object: &mut A,
    ) -> Result<Option<usize>, A::Error> {
        let Some(index) = object.next_key_seed(Names(self.names))? else {
            return Ok(None);
        };
        if self.given & (1 << index) != 0 {
            return Err(invalid_field(self.names[index], "it is given twice"));
        }
        self.given |= 1 << index;
        Ok(Some(index))
    }
}

macro_rules! message {
    ($message:ident {
        $($member:ident $name:literal secret=$secret:tt required=$required:tt always=$always:tt,)*
    }) => {
        entry_points!($message);

        // The allowances are for messages with no field.
        #[allow(unused_mut, unused_variables, dead_code, non_camel_case_types)]
        impl Readable for $message {
            const EXPECTED: &'static str = "an object";

            fn read_object<'de, A: MapAccess<'de>>(mut object: A, _: Field) -> Result<Self, A::Error> {
                enum Index { $($member,)* }
                let mut message = Self::default();
                let mut seen = Seen::new(&[$($name),*]);
                while let Some(index) = seen.next(&mut object)? {
                    $(if index == Index::$member as usize {
                        let field = Field { name: $name, secret: $secret };
                        match object.next_value_seed(Reader::new(field))? {
                            Some(value) => message.$member.set(value),
                            None if $required => return Err(missing_field($name)),
                            None => {}
                        }
                    })*
                }
                $(if $required && seen.given & (1 << Index::$member as usize) == 0 {
                    return Err(missing_field($name));
                })*
                Ok(message)
            }
        }

        #[allow(unused_mut, unused_variables)]
        impl Value for $message {
            fn write(&self, _: Field, out: &mut Vec<u8>) {
                out.push(b'{');
                $(if let Some(value) = Member::get(&self.$member, $always) {
                    out.extend_from_slice(concat!('"', $name, "\":").as_bytes());
                    value.write(Field { name: $name, secret: $secret }, out);
                    out.push(b',');
                })*
                close(b'}', out);
            }

            fn show(&self, _: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut shown = f.debug_struct(stringify!($message));
                $(if let Some(value) = Member::get(&self.$member, $always) {
                    shown.field($name, &Shown(value, Field { name: $name, secret: $secret }));
                })*
                shown.finish()
            }
        }
    };
}

macro_rules! oneof {
    ($message:ident.$member:ident: $module:ident::$choice:ident { $($variant:ident $name:literal,)* }) => {
        entry_points!($message);

        impl Readable for $message {
            const EXPECTED: &'static str = "an object with one field, which names the job";

            fn read_object<'de, A: MapAccess<'de>>(mut object: A, _: Field) -> Result<Self, A::Error> {
                enum Index { $($variant,)* }
                const NAMES: &[&str] = &[$($name),*];
                let mut choice = None;
                let mut seen = Seen::new(NAMES);
                while let Some(index) = seen.next(&mut object)? {
                    $(if index == Index::$variant as usize {
                        let value = object.next_value_seed(Reader::new(Field::public($name)))?;
                        if let Some(value) = value {
                            if choice.is_some() {
                                return Err(invalid_field($name, "an object holds one job only"));
                            }
                            choice = Some($module::$choice::$variant(value));
                        }
                    })*
                }
                if choice.is_none() {
                    let names = NAMES.join(", ");
                    return Err(Fault::MissingField.error(format_args!("for the job: one of {names}")));
                }
                Ok(Self { $member: choice })
            }
        }

        impl Value for $message {
            fn write(&self, _: Field, out: &mut Vec<u8>) {
                match &self.$member {
                    $(Some($module::$choice::$variant(value)) => {
                        out.extend_from_slice(concat!("{\"", $name, "\":").as_bytes());
                        value.write_json(out);
                    })*
                    None => out.push(b'{'),
                }
                out.push(b'}');
            }

            fn show(&self, _: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($message)).field(&self.$member).finish()
            }
        }

        impl fmt::Debug for $module::$choice {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$variant(value) => value.fmt(f),)*
                }
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/messages.rs"));
