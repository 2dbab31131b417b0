//! What Vault or OpenBao would act on and eccd does not. Each is refused unless it is switched off.

use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::settings::parse_time;
use http::request::Parts;

use super::params::Loose;

pub(super) const NOT_DERIVED: &str = "keys are not derived from a context";
pub(super) const NO_ENCRYPTION: &str = "eccd has no symmetric encryption and no RSA";
pub(super) const NO_MACS: &str = "eccd has no HMAC or CMAC";
pub(super) const NO_BACKUPS: &str = "use `exportable`, or `eccd backup`";
pub(super) const NO_CERTIFICATES: &str = "keys have no certificates";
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
fn is_off(name: &str, value: &str) -> bool {
    let is_time = matches!(name, "X-Vault-Wrap-TTL" | "auto_rotate_period");
    let words = ["", "0", "f", "false"];
    words.iter().any(|word| value.eq_ignore_ascii_case(word))
        || is_time && parse_time(value) == Some(Duration::ZERO)
}

pub(super) fn refusal(name: &str, why: &str) -> Error {
    let message = format!("`{name}` is not supported: {why}");
    Error::new(Reason::UnusedField, message)
}

/// Why a route of Transit's that begins with `word` is refused.
pub(super) fn route(word: &str) -> Option<&'static str> {
    Some(match word {
        "encrypt" | "decrypt" | "rewrap" | "datakey" | "datakeys" => NO_ENCRYPTION,
        "hmac" | "cmac" => NO_MACS,
        "backup" | "restore" => NO_BACKUPS,
        "wrapping_key" | "byok-export" => "keys are not wrapped, since eccd has no RSA",
        "hash" => "use `POST /v1/hash`",
        "random" => "eccd hands out no random bytes",
        "cache-config" => "every key is in memory",
        _ => return None,
    })
}

/// For a path that is not served. `word` is quoted only if it is one of Vault's.
pub(super) fn path(word: &str) -> Error {
    let why = route(word).or(match word {
        "import" | "import_version" => Some("use `eccctl keys import`"),
        "csr" | "set-certificate" => Some(NO_CERTIFICATES),
        "soft-delete" | "soft-delete-restore" => Some("use `eccctl keys retire` and `restore`"),
        "create" | "create-orphan" => Some("use `eccctl tokens create`"),
        "revoke" | "revoke-self" => {
            Some("a login lasts until it expires, and `eccctl tokens revoke` ends any other token")
        }
        _ => None,
    });
    let message =
        "unsupported path: of Vault's API, eccd serves Transit's signing, logins and health";
    why.map_or(Error::new(Reason::UnknownRoute, message), |why| {
        refusal(word, why)
    })
}

/// Why one of Vault's other types of key is refused.
pub(super) fn key_type(name: &str) -> Option<&'static str> {
    let has = |part| name.to_ascii_lowercase().contains(part);
    let families = [
        ("mac", NO_MACS),
        ("aes", NO_ENCRYPTION),
        ("chacha", NO_ENCRYPTION),
        ("rsa", NO_ENCRYPTION),
        ("managed", "eccd has no PKCS#11, and holds its keys itself"),
    ];
    let found = families.into_iter().find(|(part, _)| has(*part));
    found.map(|(_, why)| why)
}

/// Takes each field with its name and the reason for refusing it.
pub(super) fn check_fields(fields: &[(&Loose, &str, &str)]) -> Result<()> {
    let is_set = |field: &Loose, name| {
        !field
            .text(name)
            .is_ok_and(|text| text.is_none_or(|text| is_off(name, text)))
    };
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
            _ => is_off(name, value),
        };
        if !value.to_str().is_ok_and(passes) {
            return Err(refusal(name, why));
        }
    }
    let check = |&(name, why)| check_fields(&[(&Loose::of_query(&head.uri, name), name, why)]);
    QUERY.iter().try_for_each(check)
}
