//! PEM blocks, read more leniently than RFC 7468 asks: any wrapping, indentation and text around.

use pkcs8::LineEnding;
use pkcs8::der::pem;
use zeroize::Zeroizing;

use super::error::quoted;
use super::{Found, KeyFileError, asn1, openssh, text};

pub(super) const BEGIN: &str = "-----BEGIN ";
const DASHES: &str = "-----";

pub(super) fn first_label(file: &str) -> Option<String> {
    let (label, _) = file.split_once(BEGIN)?.1.split_once(DASHES)?;
    Some(quoted(label))
}

/// The keys among the blocks. Parameters and certificates beside a key are passed over. Of a chain
/// of certificates, the first is the subject's.
pub(super) fn read(file: &str, passphrase: Option<&[u8]>) -> Result<Found, KeyFileError> {
    let (mut private, mut public) = (Vec::new(), Vec::new());
    let mut certificate = None;
    for block in file.split(BEGIN).skip(1) {
        let (label, rest) = block
            .split_once(DASHES)
            .ok_or_else(|| KeyFileError::malformed("PEM", "the BEGIN line is cut short"))?;
        let label = label.trim_ascii().to_ascii_uppercase();
        if label.ends_with("PRIVATE KEY") {
            private.push((label, rest));
        } else if label.ends_with("PUBLIC KEY") {
            public.push((label, rest));
        } else if label == "CERTIFICATE" {
            certificate.get_or_insert((label, rest));
        }
    }
    let read = |(label, rest): &(String, &str)| read_block(label, rest, passphrase);
    match (&private[..], &public[..]) {
        ([], []) => read(&certificate.ok_or(KeyFileError::Unrecognised)?),
        ([block], []) | ([], [block]) => read(block),
        ([private], [public]) => match (read(private)?, read(public)?) {
            (Found::Private(mut private), Found::Public(public))
                if private.key_type == public.key_type =>
            {
                private.claimed_public_keys.push(public.bytes);
                Ok(Found::Private(private))
            }
            _ => Err(KeyFileError::HalvesDisagree),
        },
        _ => Err(KeyFileError::SeveralKeys),
    }
}

fn read_block(label: &str, rest: &str, passphrase: Option<&[u8]>) -> Result<Found, KeyFileError> {
    if let Some(kind @ ("RSA" | "DSA")) = label.split(' ').next() {
        return Err(KeyFileError::unsupported(kind));
    }
    if label.contains("SIGSTORE") || label.contains("COSIGN") {
        return Err(KeyFileError::Cosign);
    }
    let (body, _) = rest
        .split_once("-----END ")
        .ok_or_else(|| KeyFileError::malformed("PEM", "the END line is missing"))?;
    if body.contains(':') && body.contains("Proc-Type:") {
        return Err(KeyFileError::NeedsConversion {
            what: "a key with OpenSSL's legacy PEM encryption",
            command: "openssl pkcs8 -topk8 -in FILE",
        });
    }
    let bytes = text::decode_base64(body).ok_or_else(|| {
        KeyFileError::malformed("PEM", "the text between BEGIN and END is not base64")
    })?;
    match label {
        "OPENSSH PRIVATE KEY" => openssh::read_private(&bytes, passphrase).map(Found::Private),
        _ => asn1::read(&bytes, passphrase),
    }
}

pub(super) fn write(label: &str, der: &[u8]) -> Result<Zeroizing<String>, KeyFileError> {
    pem::encode_string(label, LineEnding::LF, der)
        .map(Zeroizing::new)
        .map_err(|error| KeyFileError::malformed("PEM", error))
}
