//! What Vault or OpenBao would act on and eccd does not. Each is refused unless it is switched off.

use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use http::request::Parts;

use super::params::Loose;

pub(super) const NOT_DERIVED: &str = "keys are not derived from a context";
const NO_SNAPSHOTS: &str = "there are no snapshots to read";

/// Each with the reason for refusing it.
#[rustfmt::skip]
const HEADERS: [(&str, &str); 6] = [
    ("X-Vault-Namespace", "there are no namespaces; limit a token to some keys instead"),
    ("X-Vault-Wrap-TTL", "answers are not wrapped"),
    ("X-Vault-MFA", "there is no second factor"),
    ("X-Vault-Index", "a replica does not wait for another's state"),
    ("X-Vault-Inline-Auth-Path", "a caller is known by its token alone"),
    ("X-Vault-Recover-Snapshot-Id", NO_SNAPSHOTS),
];

const QUERY: [(&str, &str); 5] = [
    ("context", NOT_DERIVED),
    ("help", "the routes have no help"),
    ("scan", "use `list`"),
    ("read_snapshot_id", NO_SNAPSHOTS),
    ("recover_snapshot_id", NO_SNAPSHOTS),
];

/// Clients that send every field send these for the ones that nobody set.
fn is_off(value: &str) -> bool {
    let words = ["", "0", "f", "false"];
    words.iter().any(|word| value.eq_ignore_ascii_case(word))
        || humantime::parse_duration(value) == Ok(Duration::ZERO)
}

fn refusal(name: &str, why: &str) -> Error {
    let message = format!("`{name}` is not supported: {why}");
    Error::new(Reason::UnusedField, message)
}

/// Takes each field with its name and the reason for refusing it.
pub(super) fn check_fields(fields: &[(&Loose, &str, &str)]) -> Result<()> {
    let is_set = |field: &Loose, name| !field.text(name).is_ok_and(|text| text.is_none_or(is_off));
    match fields.iter().find(|(field, name, _)| is_set(field, name)) {
        Some((_, name, why)) => Err(refusal(name, why)),
        None => Ok(()),
    }
}

pub(super) fn check_head(head: &Parts) -> Result<()> {
    // Looking a name up by its text costs far more than passing over the few that a request has.
    for (given, value) in &head.headers {
        let is_given = |(name, _): &(&str, _)| name.eq_ignore_ascii_case(given.as_str());
        let Some((name, why)) = HEADERS.into_iter().find(is_given) else {
            continue;
        };
        let passes = |value: &str| match name {
            "X-Vault-Namespace" => matches!(value.trim_matches('/'), "" | "root"),
            _ => is_off(value),
        };
        if !value.to_str().is_ok_and(passes) {
            return Err(refusal(name, why));
        }
    }
    let check = |&(name, why)| check_fields(&[(&Loose::of_query(&head.uri, name), name, why)]);
    QUERY.iter().try_for_each(check)
}
