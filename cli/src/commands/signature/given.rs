//! A signature as its signer's tool wrote it.

use std::path::Path;

use eccd_engine::algorithm::{Algorithm, Purpose};
use eccd_engine::keyfile::{self, text};
use eccd_ffi::{Ecdsa, Hash, SignatureFormat};

use crate::failure::{Failure, Result};
use crate::files::{self, Encoded, Source};

/// Hash-based signatures reach 27 KiB, and hex doubles that.
const MAX_FILE_BYTES: usize = 192 << 10;

/// What DER adds to r and s: three headers, and up to two sign bytes. It adds less only by chance.
const DER_OVERHEAD: std::ops::RangeInclusive<usize> = 4..=8;

pub struct GivenSignature {
    pub bytes: Vec<u8>,
    /// ECDSA's hash, where the file says.
    pub hash: Option<Hash>,
    /// Transit writes either of ECDSA's forms under one prefix.
    may_be_raw: bool,
    name: String,
    /// For the message, if `bytes` are no signature.
    what: String,
}

/// The base64 of `vault:vN:…`, alone or in the table that Vault's tool prints.
fn in_vault_form(text: &str) -> Option<&str> {
    let mut words = text
        .split_ascii_whitespace()
        .map(|word| word.trim_matches('"'));
    let (_version, base64) = words
        .find_map(|word| word.strip_prefix("vault:v"))?
        .split_once(':')?;
    Some(base64)
}

/// `openssl dgst -hex` writes `EC-SHA2-256(FILE)= HEX`.
fn in_openssl_form(text: &str) -> Option<(Vec<u8>, Option<Hash>)> {
    let (head, hex) = text.rsplit_once(")=")?;
    let label = head.split_once('(')?.0.replace("SHA2-", "SHA");
    let hash = label.rsplit('-').next()?.parse().ok();
    // A raw signature may end in `)=` and a few digits by chance.
    let bytes = text::decode_hex(hex).filter(|bytes| bytes.len() >= 32)?;
    Some((bytes.to_vec(), hash))
}

impl GivenSignature {
    pub fn read(path: &Path) -> Result<Self> {
        let file = Source::open(path)?.read_all(MAX_FILE_BYTES);
        let file = file.map_err(|failure| failure.hint("check the order of the arguments"))?;
        Self::parse(file, files::name_of(path))
    }

    pub fn parse(file: Vec<u8>, name: String) -> Result<Self> {
        let refusal = |what: &str| not_a_signature(&name, what);
        let (file, what) = match keyfile::json_member(&file, "signature") {
            Ok(member) => (
                member.as_bytes().to_vec(),
                "JSON whose `signature` is neither hex nor base64".into(),
            ),
            Err(what) => (file, what),
        };
        let text = text::without_comments(&text::to_ascii(&file));
        let in_vault = in_vault_form(&text);
        let is_key = keyfile::read_public(&file).is_ok_and(|key| key.key_type.is_some())
            || keyfile::read_private(&file, None).is_ok_and(|key| !key.is_bare());
        let (bytes, hash) = match (in_vault, in_openssl_form(&text)) {
            _ if is_key => return Err(refusal("a key or a certificate")),
            // Transit's hash, unless the signer chose another, is SHA-256 on every curve.
            (Some(base64), _) => {
                let bytes = text::decode_base64(base64);
                let bytes = bytes.ok_or_else(|| refusal("`vault:v…:` without base64 after it"))?;
                (bytes.to_vec(), Some(Hash::Sha256))
            }
            (None, Some(found)) => found,
            (None, None) => (
                Encoded::of_file(file.clone())
                    .map_err(|_| refusal(&what))?
                    .0,
                None,
            ),
        };
        // Prose is base64 too, once its spaces are gone.
        let is_prose =
            text.trim().contains(' ') && text::decode_hex(&text).is_none() && hash.is_none();
        Ok(Self {
            what: match bytes == file || is_prose {
                true => format!("{} ({} bytes)", keyfile::describe(&file), file.len()),
                false => format!("{} bytes in hex or base64", bytes.len()),
            },
            bytes,
            hash,
            may_be_raw: in_vault.is_some(),
            name,
        })
    }

    fn is_der(&self) -> bool {
        match self.bytes[..] {
            [0x30, 0x81, length, 2, ..] => usize::from(length) + 3 == self.bytes.len(),
            [0x30, length, 2, ..] => usize::from(length) + 2 == self.bytes.len(),
            _ => false,
        }
    }

    /// The form in which to check it on `curve`, if it can be in the one `asked` for. A damaged
    /// signature keeps its length, so that passes too.
    pub fn format(&self, curve: Ecdsa, asked: Option<SignatureFormat>) -> Option<SignatureFormat> {
        let overhead = self.bytes.len().checked_sub(curve.raw_signature_len());
        let fits_der = self.is_der() || overhead.is_some_and(|bytes| DER_OVERHEAD.contains(&bytes));
        match asked {
            None | Some(SignatureFormat::Der) if fits_der => Some(SignatureFormat::Der),
            None if self.may_be_raw && overhead == Some(0) => Some(SignatureFormat::Raw),
            Some(format) if format.signature_len(curve) == Some(self.bytes.len()) => asked,
            _ => None,
        }
    }

    /// Refuses bytes that no signer with this algorithm could have made.
    pub fn check_fits(&self, algorithm: Algorithm, asked: Option<SignatureFormat>) -> Result<()> {
        let length = self.bytes.len();
        let expected = match algorithm {
            Algorithm::Ecdsa(curve) if self.format(curve, asked).is_none() => {
                return Err(self.misfit_of_ecdsa(curve, algorithm));
            }
            Algorithm::Ecdsa(_) => length,
            _ if algorithm.purpose() != Purpose::Sign => length,
            _ => algorithm.descriptor().signature_len,
        };
        let what = match self.is_der() {
            _ if length == expected => return Ok(()),
            true => "an ECDSA signature in DER",
            false => &self.what,
        };
        let what = format!("{what}, but a signature of {algorithm} has {expected} bytes");
        Err(not_a_signature(&self.name, &what))
    }

    fn misfit_of_ecdsa(&self, curve: Ecdsa, algorithm: Algorithm) -> Failure {
        let (name, raw_len) = (&self.name, curve.raw_signature_len());
        if self.bytes.len() == raw_len {
            let problem = format!("{name} is not in DER, but is as long as r and s alone");
            return Failure::usage(problem).hint("pass --format raw");
        }
        let recoverable = SignatureFormat::Recoverable;
        if curve.formats().contains(&recoverable)
            && recoverable.signature_len(curve) == Some(self.bytes.len())
        {
            let problem = format!("{name} is as long as r, s and a recovery byte");
            return Failure::usage(problem).hint("pass --format recoverable");
        }
        if self.is_der() {
            return Failure::usage(format!("{name} is in DER")).hint("leave out --format");
        }
        let what = format!(
            "{}, but a signature of {algorithm} is DER or has {raw_len} bytes",
            self.what
        );
        not_a_signature(name, &what)
    }

    /// Of the algorithms of a key set, those that can have made it: DER also fits a larger curve, and
    /// several algorithms have signatures of one length. If none can, the nearest, for its error.
    pub fn choose(
        &self,
        algorithms: impl Iterator<Item = Algorithm>,
        asked: Option<SignatureFormat>,
        suits_options: impl Fn(Algorithm) -> bool,
    ) -> Vec<Algorithm> {
        let distance = |algorithm| {
            let (misfits, raw_len) = match algorithm {
                Algorithm::Ecdsa(curve) => {
                    let raw_len = curve.raw_signature_len();
                    let lacks_format =
                        asked.is_some_and(|format| !curve.formats().contains(&format));
                    (
                        lacks_format || self.bytes.len() > raw_len + DER_OVERHEAD.end(),
                        raw_len,
                    )
                }
                _ => (false, 0),
            };
            (
                self.check_fits(algorithm, asked).is_err(),
                !suits_options(algorithm),
                misfits,
                raw_len,
            )
        };
        let mut algorithms: Vec<_> = algorithms.collect();
        let least = algorithms.iter().copied().map(distance).min();
        algorithms.retain(|&algorithm| Some(distance(algorithm)) == least);
        algorithms
    }
}

fn not_a_signature(name: &str, what: &str) -> Failure {
    Failure::usage(format!("{name} is {what}"))
        .hint("nothing was verified; give the signature alone, in hex, in base64 or as raw bytes")
}

#[test]
fn a_raw_signature_that_looks_a_little_like_text_stays_raw() {
    for (start, end) in [
        (&b"("[..], &b")=ab"[..]),
        (b"{}", b""),
        (b"\xff\xfe", b""),
        (b"#", b"\nab"),
    ] {
        let raw = [start, &[0x90; 64][start.len() + end.len()..], end].concat();
        assert_eq!(
            GivenSignature::parse(raw.clone(), String::new())
                .unwrap()
                .bytes,
            raw
        );
    }
}
