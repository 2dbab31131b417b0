//! How a field of any type is read, written and shown.

use std::collections::BTreeMap;
use std::{fmt, marker::PhantomData};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::error::{invalid_field, unknown_field};

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub secret: bool,
}

impl Field {
    pub const fn public(name: &'static str) -> Self {
        Self {
            name,
            secret: false,
        }
    }

    pub fn expected<E: de::Error>(self, what: &str) -> E {
        invalid_field(self.name, format_args!("expected {what}"))
    }
}

/// A type overrides the readers of the JSON types that it accepts. The others fail without
/// repeating the value, which serde's own errors would do.
pub trait Readable: Sized {
    const EXPECTED: &'static str;

    fn read_text<E: de::Error>(_text: &str, field: Field) -> Result<Self, E> {
        Err(field.expected(Self::EXPECTED))
    }

    fn read_number<E: de::Error>(_number: u64, field: Field) -> Result<Self, E> {
        Err(field.expected(Self::EXPECTED))
    }

    fn read_bool<E: de::Error>(_flag: bool, field: Field) -> Result<Self, E> {
        Err(field.expected(Self::EXPECTED))
    }

    fn read_list<'de, A: SeqAccess<'de>>(_list: A, field: Field) -> Result<Self, A::Error> {
        Err(field.expected(Self::EXPECTED))
    }

    fn read_object<'de, A: MapAccess<'de>>(_object: A, field: Field) -> Result<Self, A::Error> {
        Err(field.expected(Self::EXPECTED))
    }
}

pub trait Value: Readable {
    fn write(&self, field: Field, out: &mut Vec<u8>);

    fn show(&self, field: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

/// A member of a message: a value, with or without presence.
pub trait Member {
    type Value: Value;

    fn set(&mut self, value: Self::Value);

    /// What to write. A default value without presence is left out unless `always`.
    fn get(&self, always: bool) -> Option<&Self::Value>;
}

impl<T: Value + Default + PartialEq> Member for T {
    type Value = T;

    fn set(&mut self, value: T) {
        *self = value;
    }

    fn get(&self, always: bool) -> Option<&T> {
        (always || *self != T::default()).then_some(self)
    }
}

impl<T: Value> Member for Option<T> {
    type Value = T;

    fn set(&mut self, value: T) {
        *self = Some(value);
    }

    fn get(&self, _always: bool) -> Option<&T> {
        self.as_ref()
    }
}

/// Reads a `T`, or `None` for `null`.
pub struct Reader<T>(Field, PhantomData<T>);

impl<T> Reader<T> {
    pub fn new(field: Field) -> Self {
        Self(field, PhantomData)
    }
}

impl<'de, T: Readable> DeserializeSeed<'de> for Reader<T> {
    type Value = Option<T>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Option<T>, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de, T: Readable> Visitor<'de> for Reader<T> {
    type Value = Option<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Option<T>, E> {
        T::read_text(text, self.0).map(Some)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Option<T>, E> {
        T::read_number(number, self.0).map(Some)
    }

    fn visit_i64<E: de::Error>(self, _negative: i64) -> Result<Option<T>, E> {
        Err(self.0.expected(T::EXPECTED))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Option<T>, E> {
        match f64::from(number as u32) == number {
            true => self.visit_u64(number as u64),
            false => Err(self.0.expected(T::EXPECTED)),
        }
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Option<T>, E> {
        T::read_bool(flag, self.0).map(Some)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Option<T>, A::Error> {
        T::read_list(list, self.0).map(Some)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Option<T>, A::Error> {
        T::read_object(object, self.0).map(Some)
    }
}

/// Reads an object's key as one of these names, or as its lowerCamelCase form.
pub struct Names(pub &'static [&'static str]);

impl<'de> DeserializeSeed<'de> for Names {
    type Value = usize;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<usize, D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for Names {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    #[inline]
    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        let position = self.0.iter().position(|known| *known == name);
        position
            .or_else(|| {
                self.0
                    .iter()
                    .position(|known| is_camel_case_of(known, name))
            })
            .ok_or_else(|| unknown_field(name, self.0))
    }
}

/// Whether JSON may call the field `snake` by `name`.
pub fn is_name_of(snake: &str, name: &str) -> bool {
    snake == name || is_camel_case_of(snake, name)
}

/// Protobuf's JSON name: each underscore goes, and the letter after it becomes a capital.
fn is_camel_case_of(snake: &str, name: &str) -> bool {
    let mut after_underscore = false;
    let camel = snake.bytes().filter_map(|byte| {
        let capital = std::mem::replace(&mut after_underscore, byte == b'_');
        (byte != b'_').then(|| {
            if capital {
                byte.to_ascii_uppercase()
            } else {
                byte
            }
        })
    });
    camel.eq(name.bytes())
}

pub struct Shown<'a, T>(pub &'a T, pub Field);

impl<T: Value> fmt::Debug for Shown<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.show(self.1, f)
    }
}

impl<T: Readable> Readable for Vec<T> {
    const EXPECTED: &'static str = "a list";

    fn read_list<'de, A: SeqAccess<'de>>(mut list: A, field: Field) -> Result<Self, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(Reader::new(field))? {
            items.push(item.ok_or_else(|| field.expected::<A::Error>(T::EXPECTED))?);
        }
        Ok(items)
    }
}

impl<T: Value> Value for Vec<T> {
    fn write(&self, field: Field, out: &mut Vec<u8>) {
        out.push(b'[');
        for item in self {
            item.write(field, out);
            out.push(b',');
        }
        close(b']', out);
    }

    fn show(&self, field: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.iter().map(|item| Shown(item, field)))
            .finish()
    }
}

impl<T: Readable> Readable for BTreeMap<String, T> {
    const EXPECTED: &'static str = "an object";

    fn read_object<'de, A: MapAccess<'de>>(mut object: A, field: Field) -> Result<Self, A::Error> {
        let mut members = Self::new();
        while let Some(name) = object.next_key()? {
            let value = object.next_value_seed(Reader::new(field))?;
            let value = value.ok_or_else(|| field.expected::<A::Error>(T::EXPECTED))?;
            if members.insert(name, value).is_some() {
                return Err(invalid_field(field.name, "a member is given twice"));
            }
        }
        Ok(members)
    }
}

impl<T: Value> Value for BTreeMap<String, T> {
    fn write(&self, field: Field, out: &mut Vec<u8>) {
        out.push(b'{');
        for (name, value) in self {
            name.write(field, out);
            out.push(b':');
            value.write(field, out);
            out.push(b',');
        }
        close(b'}', out);
    }

    fn show(&self, field: Field, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = self.iter().map(|(name, value)| (name, Shown(value, field)));
        f.debug_map().entries(members).finish()
    }
}

/// Ends a list or an object whose items were each written with a comma after them.
#[inline]
pub fn close(bracket: u8, out: &mut Vec<u8>) {
    match out.last_mut() {
        Some(last @ b',') => *last = bracket,
        _ => out.push(bracket),
    }
}
