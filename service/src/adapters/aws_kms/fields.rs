//! A request's fields. An operation takes those that it knows, and any that is left is refused.

use std::borrow::Cow;
use std::fmt;

use eccd_engine::error::{Error, Reason, Result};
use eccd_proto::json::base64;
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::unserved;

/// More than any operation has.
const MAX_FIELDS: usize = 32;

/// Each with its JSON text. One that is `null` counts as absent.
pub(super) struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<&str, &RawValue>()? {
            if self.0.len() == MAX_FIELDS || self.0.iter().any(|(known, _)| *known == name) {
                return Err(de::Error::custom("too many fields, or one twice"));
            }
            if value.get() != "null" {
                self.0.push((name, value.get()));
            }
        }
        Ok(self)
    }
}

fn parse<'a, T: Deserialize<'a>>(name: &str, json: &'a str, wanted: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|_| Error {
        reason: Reason::InvalidJson,
        ..Error::must_be(name, wanted)
    })
}

impl<'a> Fields<'a> {
    pub fn read(body: &'a [u8]) -> Result<Self> {
        let fields = Self(Vec::with_capacity(8));
        if body.is_empty() {
            return Ok(fields);
        }
        let mut reader = serde_json::Deserializer::from_slice(body);
        let fields = reader.deserialize_map(fields);
        fields.and_then(|fields| reader.end().map(|()| fields)).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            let message = format!(
                "the body must be a JSON object with each field once; see line {line}, column {column}"
            );
            Error::new(Reason::InvalidJson, message)
        })
    }

    fn take(&mut self, name: &str) -> Option<&'a str> {
        let at = self.0.iter().position(|(known, _)| *known == name)?;
        Some(self.0.swap_remove(at).1)
    }

    /// `wanted` says what a `T` is.
    pub fn value<T: Deserialize<'a>>(&mut self, name: &str, wanted: &str) -> Result<Option<T>> {
        self.take(name)
            .map(|json| parse(name, json, wanted))
            .transpose()
    }

    pub fn flag(&mut self, name: &str) -> Result<bool> {
        Ok(self.value(name, "true or false")?.unwrap_or_default())
    }

    pub fn number(&mut self, name: &str, (least, most): (i64, i64)) -> Result<Option<i64>> {
        match self.value(name, "an integer")? {
            Some(number) if !(least..=most).contains(&number) => {
                Err(Error::must_be(name, format_args!("from {least} to {most}")))
            }
            number => Ok(number),
        }
    }

    pub fn text(&mut self, name: &str) -> Result<Option<Cow<'a, str>>> {
        let read = |json: &'a str| {
            let quoted = json
                .strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'));
            match quoted.filter(|text| !text.contains('\\')) {
                Some(text) => Ok(text.into()),
                None => parse::<String>(name, json, "a string").map(Cow::from),
            }
        };
        self.take(name).map(read).transpose()
    }

    pub fn required(&mut self, name: &str) -> Result<Cow<'a, str>> {
        self.text(name)?.ok_or_else(|| Error::missing(name))
    }

    /// No such field is a secret.
    pub fn bytes(&mut self, name: &str, most: usize) -> Result<Vec<u8>> {
        let Some(bytes) = base64::decode(&self.required(name)?, false) else {
            return Err(Error::new(
                Reason::InvalidBase64,
                format!("`{name}` must be base64"),
            ));
        };
        match bytes.len() <= most {
            true => Ok(bytes),
            false => Err(Error::must_be(
                name,
                format_args!("at most {most} bytes long"),
            )),
        }
    }

    /// To be called before anything is done.
    pub fn finish(self) -> Result<()> {
        (self.0.iter()).try_for_each(|(name, json)| unserved::check_field(name, json))
    }
}
