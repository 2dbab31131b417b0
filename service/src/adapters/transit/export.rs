//! `export`: the private or the public side of a key's versions.

use eccd_engine::error::{Error, Result};
use eccd_engine::keyfile::vault;
use eccd_proto::v1::KeyVersionRequest;
use http::Uri;
use serde_json::{Map, Value, json};
use zeroize::Zeroizing;

use super::keys;
use super::params::Loose;
use super::unserved::{self, NO_ENCRYPTION, NO_MACS, refusal};
use crate::access::Caller;
use crate::admin;

pub(super) async fn read(
    caller: &Caller,
    uri: &Uri,
    kind: &str,
    name: &str,
    version: Option<&str>,
) -> Result<Value> {
    let is_private = match kind {
        "signing-key" => true,
        "public-key" => false,
        "encryption-key" => return Err(refusal(kind, NO_ENCRYPTION)),
        "hmac-key" | "cmac-key" => return Err(refusal(kind, NO_MACS)),
        "certificate-chain" => return Err(refusal(kind, unserved::NO_CERTIFICATES)),
        _ => return Err(Error::must_be("type", "signing-key or public-key")),
    };
    let format = Loose::of_query(uri, "format");
    unserved::check_fields(&[(&format, "format", "each type of key has one form")])?;
    let action = if is_private { "export_key" } else { "get_key" };
    let key = admin::audit_failure(action, caller, name, caller.grant()?.visible_key(name))?;
    let (type_name, key_type) = keys::types(&key)?;
    let numbers = match version {
        None => keys::listed(&key).map(|version| version.number).collect(),
        Some("latest") => vec![key.current_version],
        Some(text) => {
            let number = text.strip_prefix('v').unwrap_or(text).parse();
            vec![number.map_err(|_| Error::must_be("version", "a number, or latest"))?]
        }
    };
    // Whoever moves a key must not take a part of it for the whole.
    if version.is_none() && (numbers.is_empty() || !key.unreadable.is_empty()) {
        key.version(key.unreadable.first().copied())?;
    }
    let mut texts = Map::new();
    for number in numbers {
        let text = if is_private {
            let request = KeyVersionRequest {
                name: name.into(),
                version: Some(number),
            };
            let exported = admin::export_key(caller.clone(), request).await?;
            let secret = Zeroizing::new(exported.private_key);
            vault::private_key_text(key_type, &secret, &exported.public_key)?
        } else {
            let public_key = key.version(Some(number))?.key.public_key();
            vault::public_key_text(key_type, public_key)?.into()
        };
        texts.insert(number.to_string(), text.trim_ascii_end().into());
    }
    Ok(json!({"name": name, "type": type_name, "keys": texts}))
}
