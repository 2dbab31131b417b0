//! Recipients and identities, in Bech32.

use bech32::primitives::decode::CheckedHrpstring;
use bech32::{Bech32, Hrp};

use crate::failure::{Failure, Result};

const RECIPIENT: Hrp = Hrp::parse_unchecked("age");
const IDENTITY: Hrp = Hrp::parse_unchecked("age-plugin-eccd-");

/// An identity is this byte, then the key's name. It names no server, so that a file from someone
/// else cannot say where the token is sent.
const FORMAT: u8 = 1;

pub fn recipient(public_key: &[u8]) -> String {
    bech32::encode_lower::<Bech32>(RECIPIENT, public_key).expect("a key is short")
}

pub fn identity(key_name: &str) -> String {
    let data = [&[FORMAT], key_name.as_bytes()].concat();
    bech32::encode_upper::<Bech32>(IDENTITY, &data).expect("a name is short")
}

/// The name of the key that an identity stands for.
pub fn key_name(identity: &str) -> Result<String> {
    let read = || {
        let decoded = CheckedHrpstring::new::<Bech32>(identity).ok()?;
        let mut data = decoded.byte_iter();
        let is_ours = decoded.hrp() == IDENTITY && data.next()? == FORMAT;
        let name = String::from_utf8(data.collect()).ok()?;
        (is_ours && !name.is_empty()).then_some(name)
    };
    read().ok_or_else(|| {
        Failure::usage("the identity names no stored key")
            .hint("`eccctl age identity --key NAME` prints one, for `age -i`")
    })
}

/// Users keep these in files, so they must never change.
#[test]
fn an_identity_keeps_its_form() {
    let known = "AGE-PLUGIN-ECCD-1Q93XZCMTW4C8XUJKDWA";
    assert_eq!(identity("backups"), known);
    assert_eq!(key_name(known).unwrap(), "backups");
    for other in [
        &known[..known.len() - 1],
        &identity(""),
        &recipient(b"\x01a"),
    ] {
        assert!(key_name(other).is_err(), "{other}");
    }
}
