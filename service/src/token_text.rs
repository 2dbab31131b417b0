//! The secret of a token: how it is made, recognised and looked up.

use base64ct::{Base64UrlUnpadded, Encoding};
use zeroize::Zeroizing;

use crate::primitives::random_bytes;

/// The SHA-256 of a token. A token is 256 random bits, so a fast hash is enough, and what a
/// look-up by digest leaks does not help to find one.
pub(crate) type Digest = [u8; 32];

/// Lets secret scanners recognise a token.
const PREFIX: &str = "eccd_";

/// That of the tokens that logins give.
pub(crate) const LOGIN_PREFIX: &str = "eccd_login_";

/// Whether `text` has the form of one of our tokens: 32 bytes take 43 digits.
pub(crate) fn is_secret(text: &str) -> bool {
    text.strip_prefix(PREFIX).is_some_and(|digits| {
        digits.len() == 43 || text.starts_with(LOGIN_PREFIX) && digits.len() > 43
    })
}

pub(crate) fn new_secret() -> Zeroizing<String> {
    let random = Zeroizing::new(Base64UrlUnpadded::encode_string(&random_bytes(32)));
    Zeroizing::new([PREFIX, &random].concat())
}
