//! Keys anywhere in a JSON document: JWKs and their sets, our own answers, and those of Vault and
//! of the clouds' key services.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::{
    Found, KeyFileError, PrivateKeyFile, PublicKeyFile, describe, jwk, read_encoded, text,
};
use crate::algorithm::Algorithm;

/// Each level is read again, so this bounds the time. Vault's keys lie deepest, at four.
const MAX_DEPTH: usize = 8;

/// It borrows its values, so no secret is copied.
struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl Object<'_> {
    /// The string under `name`, which may be spelled `publicKey` or `PublicKey` for `public_key`.
    fn any_text(&self, name: &str) -> Option<Zeroizing<String>> {
        let letters = |name: &str| name.replace('_', "").to_ascii_lowercase();
        let (_, value) = (self.0.iter()).find(|(given, _)| letters(given) == letters(name))?;
        string(value)
    }

    /// The same, unless it is empty, as our answers have a field that they lack.
    fn text(&self, name: &str) -> Option<Zeroizing<String>> {
        self.any_text(name).filter(|text| !text.is_empty())
    }

    fn says(&self, name: &str, value: &str) -> bool {
        self.text(name).is_some_and(|text| *text == value)
    }
}

pub(super) fn string(value: &RawValue) -> Option<Zeroizing<String>> {
    serde_json::from_str(value.get()).ok()
}

/// The one object in `text`. What stands around it, such as a code block's fence, is passed over.
pub(super) fn document(text: &str) -> Result<&RawValue, KeyFileError> {
    let json = &text[text.find('{').ok_or(KeyFileError::Unrecognised)?..];
    let mut values = serde_json::Deserializer::from_str(json).into_iter();
    let first = values.next().ok_or(KeyFileError::Unrecognised)?;
    let first = first.map_err(|error| KeyFileError::malformed("JSON", error))?;
    match json[values.byte_offset()..].contains('{') {
        true => Err(KeyFileError::SeveralKeys),
        false => Ok(first),
    }
}

/// Calls `visit` on each object, outermost first, with the algorithm that it or one around it
/// names. `visit` says whether to look inside.
fn walk<'a>(
    value: &'a RawValue,
    algorithm: Option<Algorithm>,
    depth: usize,
    visit: &mut impl FnMut(&'a RawValue, &Object<'a>, Option<Algorithm>) -> bool,
) {
    let (inner, algorithm) = match value.get().as_bytes() {
        _ if depth == MAX_DEPTH => return,
        [b'[', ..] => (
            serde_json::from_str(value.get()).unwrap_or_default(),
            algorithm,
        ),
        [b'{', ..] => {
            let object = Object(serde_json::from_str(value.get()).unwrap_or_default());
            let named = |name| object.text(name)?.parse().ok();
            let algorithm = named("algorithm").or(named("type")).or(algorithm);
            if !visit(value, &object, algorithm) {
                return;
            }
            (Vec::from_iter(object.0.into_values()), algorithm)
        }
        _ => return,
    };
    for value in inner {
        walk(value, algorithm, depth + 1, visit);
    }
}

/// The one string under `name` in a JSON file, at any depth. The error says what the file is instead.
pub fn json_member(file: &[u8], name: &str) -> Result<Zeroizing<String>, String> {
    let text = text::without_comments(&text::to_ascii(file));
    let document = document(&text).map_err(|error| match error {
        KeyFileError::Malformed { .. } => error.to_string(),
        KeyFileError::SeveralKeys => "more than one JSON object".into(),
        _ => describe(file),
    })?;
    let mut found = Vec::new();
    walk(document, None, 0, &mut |_, object, _| {
        found.extend(object.any_text(name));
        true
    });
    match (found.pop(), found.is_empty()) {
        (Some(only), true) => Ok(only),
        (None, _) => Err(format!("JSON with no `{name}`")),
        _ => Err(format!("JSON with more than one `{name}`")),
    }
}

type Read = Result<Found, KeyFileError>;

fn public_key(text: &str, algorithm: Option<Algorithm>, is_encoded: bool) -> Read {
    let key = match read_encoded(text, None)? {
        Found::Public(key) => key,
        Found::Bare(bytes) => match algorithm
            .and_then(Algorithm::key_type)
            .filter(|_| !is_encoded)
        {
            Some(key_type) => PublicKeyFile::new(key_type, &bytes)?,
            None => PublicKeyFile::bare(&bytes),
        },
        other => return Ok(other),
    };
    Ok(Found::Public(PublicKeyFile {
        algorithm,
        is_encoded,
        ..key
    }))
}

fn private_key(text: &str, public_key: Option<&str>, algorithm: Option<Algorithm>) -> Read {
    let secret = match read_encoded(text, None)? {
        Found::Bare(secret) => secret,
        other => return Ok(other),
    };
    let claim = public_key.and_then(text::decode_base64);
    Ok(Found::Private(PrivateKeyFile {
        key_type: algorithm.and_then(Algorithm::key_type),
        is_bare: false,
        secret,
        claimed_public_keys: claim.iter().map(|key| key.to_vec()).collect(),
        claimed_hash: None,
    }))
}

/// The keys that `object` holds itself.
fn keys_of(value: &RawValue, object: &Object<'_>, algorithm: Option<Algorithm>) -> Vec<Read> {
    if ["kty", "crv"]
        .iter()
        .any(|name| object.0.contains_key(*name))
    {
        return vec![jwk::read(value.get())];
    }
    let public = object.text("public_key").or(object.text("pem"));
    match (object.text("private_key"), public.as_deref()) {
        (Some(private), public) => vec![private_key(&private, public.map(|key| &**key), algorithm)],
        (None, Some(public)) => vec![public_key(
            public,
            algorithm,
            object.text("encoding").is_some(),
        )],
        // Vault exports either half as a string under the number of its version.
        (None, None) => (object.0.iter())
            .filter(|(name, _)| name.parse::<u32>().is_ok())
            .filter_map(|(_, value)| Some(read_encoded(&string(value)?, None)))
            .collect(),
    }
}

pub(super) fn read(text: &str) -> Read {
    let document = document(text)?;
    let mut keys = Vec::new();
    walk(document, None, 0, &mut |value, object, algorithm| {
        if object.says("state", "retired") {
            return false;
        }
        let (own, verifies) = (
            keys_of(value, object, algorithm),
            !object.says("use", "enc"),
        );
        let holds_none = own.is_empty();
        keys.extend(own.into_iter().map(|key| (key, verifies)));
        holds_none
    });
    if keys.len() < 2 {
        return keys.pop().ok_or(KeyFileError::NoKeyInJson)?.0;
    }
    // RFC 7517, section 5: the keys of a set of another type are passed over. A damaged one is not: its
    // signatures would be called invalid.
    let mut set = Vec::new();
    for key in keys {
        match key {
            (Ok(Found::Public(key)), true) => set.push(key),
            (Ok(Found::Public(_)) | Err(KeyFileError::UnsupportedKey(_)), _) => {}
            (Err(error), _) => return Err(error),
            (Ok(_), _) => return Err(KeyFileError::SeveralKeys),
        }
    }
    Ok(Found::Set(set))
}
