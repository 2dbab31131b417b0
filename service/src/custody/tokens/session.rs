//! The token that a login gives. It is stored nowhere: its role's key vouches for it.
//!
//! After the prefix comes base64url of the role's id (16 bytes), the times of issue and expiry
//! (8 each, big-endian), the subject, and an HMAC-SHA256 of all that (32).

use base64ct::{Base64UrlUnpadded, Encoding};
use ring::hmac;
use zeroize::Zeroizing;

use super::{Id, Token};
use crate::token_text::LOGIN_PREFIX;

const MAX_SUBJECT_BYTES: usize = 256;
const MAX_TEXT_BYTES: usize = 512;

/// Times are milliseconds since 1970.
#[derive(Debug)]
pub struct Session {
    pub issued_ms: i64,
    pub expires_ms: i64,
    /// Who logged in, for the audit log.
    pub subject: String,
}

fn key_of(role: &Token) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, &role.key)
}

impl Session {
    pub(crate) fn new(issued_ms: i64, expires_ms: i64, subject: &str) -> Self {
        Self {
            issued_ms,
            expires_ms,
            subject: subject[..subject.floor_char_boundary(MAX_SUBJECT_BYTES)].into(),
        }
    }

    pub(crate) fn token_text(&self, role: &Token) -> Zeroizing<String> {
        let (issued, expires) = (self.issued_ms.to_be_bytes(), self.expires_ms.to_be_bytes());
        let signed = [&role.id.0[..], &issued, &expires, self.subject.as_bytes()].concat();
        let tag = hmac::sign(&key_of(role), &signed);
        let bytes = Zeroizing::new([&signed, tag.as_ref()].concat());
        let digits = Zeroizing::new(Base64UrlUnpadded::encode_string(&bytes));
        Zeroizing::new([LOGIN_PREFIX, &digits].concat())
    }
}

/// A login's token that has not been checked yet.
pub(crate) struct Ticket(Zeroizing<Vec<u8>>);

impl Ticket {
    pub fn read(text: &str) -> Option<Self> {
        let digits = text.strip_prefix(LOGIN_PREFIX);
        let digits = digits.filter(|digits| digits.len() <= MAX_TEXT_BYTES)?;
        Some(Self(Base64UrlUnpadded::decode_vec(digits).ok()?.into()))
    }

    pub fn role(&self) -> Option<Id> {
        self.0.first_chunk().copied().map(Id)
    }

    pub fn open(&self, role: &Token) -> Option<Session> {
        // A plain token's key is empty, or known to its holder.
        role.role.as_ref()?;
        let (signed, tag) = self.0.split_last_chunk::<32>()?;
        hmac::verify(&key_of(role), signed, tag).ok()?;
        let (issued, rest) = signed.strip_prefix(&role.id.0)?.split_first_chunk()?;
        let (expires, subject) = rest.split_first_chunk()?;
        Some(Session {
            issued_ms: i64::from_be_bytes(*issued),
            expires_ms: i64::from_be_bytes(*expires),
            subject: str::from_utf8(subject).ok()?.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Admission, Rights, Role};
    use super::*;

    fn token(key: u8) -> Token {
        Token::new("role:r", Rights::default(), [7; 32], vec![key; 32].into())
    }

    fn role(key: u8) -> Token {
        let admits = Admission::Certificate("*".into());
        Token {
            role: Some(Role { ttl_ms: 1, admits }),
            ..token(key)
        }
    }

    #[test]
    fn only_the_role_s_own_unchanged_token_opens() {
        let text = Session::new(1, 2, &"é".repeat(200)).token_text(&role(1));
        let ticket = Ticket::read(&text).unwrap();
        let session = ticket.open(&role(1)).unwrap();
        assert_eq!((session.issued_ms, session.expires_ms), (1, 2));
        assert_eq!(session.subject, "é".repeat(128));
        assert!(ticket.open(&role(2)).is_none() && ticket.open(&token(1)).is_none());
        for at in 0..ticket.0.len() {
            let mut changed = ticket.0.clone();
            changed[at] ^= 1;
            assert!(Ticket(changed).open(&role(1)).is_none());
            assert!(
                Ticket(ticket.0[..at].to_vec().into())
                    .open(&role(1))
                    .is_none()
            );
        }
    }
}
