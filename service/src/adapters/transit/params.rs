//! Request bodies as Vault's clients write them: loosely typed, with fields that do not apply.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use eccd_engine::error::{Error, Reason, Result};
use eccd_proto::json;
use http::Uri;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A string, a number or a boolean, as text. Null is absent.
#[derive(Default)]
pub(super) struct Loose<'a>(Option<Result<Cow<'a, str>, ()>>);

impl<'de: 'a, 'a> Deserialize<'de> for Loose<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?.get();
        Ok(Self(match json.as_bytes().first() {
            Some(b'n') => None,
            Some(b'"') if !json.contains('\\') => Some(Ok(json[1..json.len() - 1].into())),
            Some(b'"') => Some(serde_json::from_str(json).map_err(drop)),
            Some(b'[' | b'{') => Some(Err(())),
            _ => Some(Ok(json.into())),
        }))
    }
}

impl<'a> Loose<'a> {
    /// The first parameter of that name.
    pub fn of_query(uri: &'a Uri, name: &str) -> Self {
        let find = |query: &'a str| {
            form_urlencoded::parse(query.as_bytes()).find(|(given, _)| given == name)
        };
        let found = uri.query().and_then(find);
        Self(found.map(|(_, value)| Ok(value)))
    }

    pub fn text(&self, field: &str) -> Result<Option<&str>> {
        let text = self.0.as_ref().map(|text| text.as_deref()).transpose();
        text.map_err(|()| Error::must_be(field, "a single value"))
    }

    /// As Go's zero values have it, the empty string counts as absent.
    pub fn word(&self, field: &str) -> Result<Option<&str>> {
        Ok(self.text(field)?.filter(|word| !word.is_empty()))
    }

    pub fn flag(&self, field: &str) -> Result<bool> {
        match self.word(field)?.map(str::to_ascii_lowercase).as_deref() {
            None | Some("false" | "f" | "0") => Ok(false),
            Some("true" | "t" | "1") => Ok(true),
            Some(_) => Err(Error::must_be(field, "true or false")),
        }
    }

    pub fn number(&self, field: &str) -> Result<u32> {
        let number = self.word(field)?.map_or(Ok(0), str::parse);
        number.map_err(|_| Error::must_be(field, "a whole number"))
    }
}

/// Reads an object. Nothing, or `null`, counts as an empty one.
pub(super) fn object<'a, T: Deserialize<'a> + Default>(json: &'a [u8]) -> Result<T> {
    let json = json[json::bom_length(json)?..].trim_ascii();
    match json {
        b"" | b"null" => Ok(T::default()),
        [b'{', ..] => serde_json::from_slice(json)
            .map_err(|error| Error::new(Reason::InvalidJson, format!("invalid JSON: {error}"))),
        _ => Err(Error::new(Reason::InvalidJson, "expected a JSON object")),
    }
}

/// Where in `body` the items of its `batch_input` are, each still unread so that a bad one fails alone.
pub(super) fn items(body: &[u8], list: &RawValue, limit: usize) -> Result<Vec<Range<usize>>> {
    struct UpTo(usize);

    impl<'de> Visitor<'de> for UpTo {
        /// `None` past the limit.
        type Value = Option<Vec<&'de RawValue>>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = list.next_element()? {
                if items.len() == self.0 {
                    while list.next_element::<de::IgnoredAny>()?.is_some() {}
                    return Ok(None);
                }
                items.push(item);
            }
            Ok(Some(items))
        }
    }

    let place = |item: &RawValue| {
        let start = item.get().as_ptr().addr() - body.as_ptr().addr();
        start..start + item.get().len()
    };
    match list.deserialize_seq(UpTo(limit)) {
        Ok(Some(items)) if !items.is_empty() => Ok(items.into_iter().map(place).collect()),
        Ok(None) => Err(Error::new(
            Reason::TooManyJobs,
            format!("`batch_input` takes at most {limit} items"),
        )),
        _ => Err(Error::must_be("batch_input", "a list that is not empty")),
    }
}
