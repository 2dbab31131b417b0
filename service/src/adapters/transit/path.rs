//! Which of Vault's APIs a path is in, whatever its mount is called.

use eccd_proto::JobKind;
use http::request::Parts;

const MAX_MOUNT_SEGMENTS: usize = 4;

/// The longest route has four. Longer paths match no route.
const MAX_SEGMENTS: usize = MAX_MOUNT_SEGMENTS + 4;

/// Where Vault usually has other engines, several of which have routes named `keys` or `sign`.
#[rustfmt::skip]
const OTHER_ENGINES: [&str; 9] = [
    "cubbyhole", "gcpkms", "identity", "kv", "pki", "pki_int", "secret", "ssh", "totp",
];

/// What stands between a KV mount and the path of a secret, which can be anything.
#[rustfmt::skip]
const KV_ROUTES: [&str; 7] = [
    "data", "delete", "destroy", "detailed-metadata", "metadata", "subkeys", "undelete",
];

/// What follows `/v1/` in our own routes, but for the jobs'. A test holds this to the schema.
const OWN: [&str; 8] = [
    "batch", "bulk", "info", "jwks", "keys", "login", "roles", "tokens",
];

/// Vault's clients double slashes and add them at the end.
fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// What follows `/v1/`.
fn first(path: &str) -> Option<&str> {
    let mut segments = segments(path);
    segments.next().filter(|version| *version == "v1")?;
    segments.next()
}

/// Any other name is a mount only to a client with Vault's headers, which our own routes never
/// read. So a misspelt route of ours still gets our own answer.
pub(super) fn is_vaults(request: &Parts) -> bool {
    let is_own = |name| {
        let is_job = |kind: &JobKind| first(kind.route()) == Some(name);
        OWN.contains(&name) || JobKind::ALL.iter().any(is_job)
    };
    let has = |header| request.headers.contains_key(header);
    match first(request.uri.path()) {
        Some("transit" | "auth" | "sys") => true,
        Some(name) => (has("x-vault-token") || has("x-vault-request")) && !is_own(name),
        None => false,
    }
}

/// Logins, and what `sys` serves.
pub(super) fn is_public(request: &Parts) -> bool {
    let path = request.uri.path();
    matches!(first(path), Some("auth" | "sys"))
        && matches!(
            Path::of(request).api(),
            Api::Login(_) | Api::Sys(["health" | "seal-status" | "leader" | "init"])
        )
}

/// Each with the segments that follow its name.
#[derive(Clone, Copy)]
pub(super) enum Api<'a> {
    Sys(&'a [&'a str]),
    Token(&'a [&'a str]),
    Login(&'a [&'a str]),
    /// From the first word of Transit's on; whatever comes before is the mount.
    Transit(&'a [&'a str]),
    Unknown,
}

/// The segments after `/v1/`.
pub(super) struct Path<'a> {
    segments: [&'a str; MAX_SEGMENTS],
    count: usize,
}

impl<'a> Path<'a> {
    pub fn of(request: &'a Parts) -> Self {
        let mut given = segments(request.uri.path()).skip(1);
        let (mut segments, mut count) = ([""; MAX_SEGMENTS], 0);
        for (place, segment) in segments.iter_mut().zip(&mut given) {
            (*place, count) = (segment, count + 1);
        }
        if given.next().is_some() {
            count = 0;
        }
        Self { segments, count }
    }

    pub fn api(&self) -> Api<'_> {
        let is_route = |word: &&str| {
            matches!(*word, "sign" | "verify" | "keys" | "export")
                || super::unserved::route(word).is_some()
        };
        match &self.segments[..self.count] {
            ["sys", rest @ ..] => Api::Sys(rest),
            ["auth", "token", rest @ ..] => Api::Token(rest),
            ["auth", _, rest @ ..] => (rest.iter().position(|word| *word == "login"))
                .map_or(Api::Unknown, |at| Api::Login(&rest[at + 1..])),
            [first, ..] if OTHER_ENGINES.contains(first) => Api::Unknown,
            [_, rest @ ..] => (rest.iter().take(MAX_MOUNT_SEGMENTS))
                .take_while(|word| !KV_ROUTES.contains(word))
                .position(is_route)
                .map_or(Api::Unknown, |at| Api::Transit(&rest[at..])),
            [] => Api::Unknown,
        }
    }
}
