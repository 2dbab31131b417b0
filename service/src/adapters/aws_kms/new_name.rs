//! The name of a key that `CreateKey` makes, since KMS's keys have none.

use std::cmp::max_by_key;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::name;

use crate::access::Grant;
use crate::primitives::random_bytes;

/// Each that is tried costs a pass over the token's patterns.
const MAX_PAIRS: usize = 256;

/// What stands before the first star, between the stars, and after the last.
fn parts(pattern: &str) -> Option<(&str, &str, &str)> {
    let (start, rest) = pattern.split_once('*')?;
    let (inner, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    Some((start, inner, end))
}

/// A pattern whose names match both, if both have a star and their ends agree.
fn common(a: &str, b: &str) -> Option<String> {
    let ((start_a, inner_a, end_a), (start_b, inner_b, end_b)) = (parts(a)?, parts(b)?);
    let start = max_by_key(start_a, start_b, |text| text.len());
    let end = max_by_key(end_a, end_b, |text| text.len());
    let starts_agree = start.starts_with(start_a) && start.starts_with(start_b);
    let ends_agree = end.ends_with(end_a) && end.ends_with(end_b);
    (starts_agree && ends_agree).then(|| format!("{start}*{inner_a}*{inner_b}*{end}"))
}

/// A free name in the caller's `manage`, and if possible in its `keys` too: a pattern with
/// something random for its first star.
pub(super) fn new_name(grant: &Grant) -> Result<String> {
    let random = format!("kms-{}", base16ct::lower::encode_string(&random_bytes(8)));
    let Some(holder) = grant.scoped() else {
        return Ok(random);
    };
    let rights = &holder.token.rights;
    let (keys, manage) = (rights.keys.patterns(), rights.manage.patterns());
    let pairs = (keys.iter()).flat_map(|a| manage.iter().filter_map(move |b| common(a, b)));
    let (starred, plain): (Vec<_>, Vec<_>) =
        (keys.iter().chain(&manage).cloned()).partition(|text| text.contains('*'));
    let is_free = |name: &String| {
        name::is_valid(name)
            && holder.may(|rights| rights.manage.contains(name))
            && (grant.place_of_alias(name)).is_err_and(|error| error.reason == Reason::KeyNotFound)
    };
    let patterns = starred
        .into_iter()
        .chain(pairs.take(MAX_PAIRS))
        .chain(plain);
    let mut fallback = None;
    for name in patterns
        .map(|text| text.replacen('*', &random, 1).replace('*', ""))
        .filter(is_free)
    {
        if holder.may(|rights| rights.keys.contains(&name)) {
            return Ok(name);
        }
        fallback.get_or_insert(name);
    }
    fallback.ok_or_else(|| {
        let message = "this token's `manage` has no free name; give it a pattern with `*`";
        Error::new(Reason::TooManyElements, message)
    })
}
