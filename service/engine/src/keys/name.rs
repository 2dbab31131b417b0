//! The names of keys and tokens: safe as they are in a URL, a log or a shell.

use crate::error::{Error, Reason, Result};

pub const MAX_BYTES: usize = 128;

pub fn is_valid(name: &str) -> bool {
    name.len() <= MAX_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

pub fn check(field: &str, name: &str) -> Result<()> {
    if is_valid(name) {
        return Ok(());
    }
    let message = format!(
        "a name in `{field}` has 1 to {MAX_BYTES} letters, digits, `.`, `_` or `-`, \
         and starts with neither `.` nor `-`"
    );
    Err(Error::new(Reason::InvalidField, message))
}
