//! age's own `X25519` stanza, with the exchange done by the server.

use base64ct::{Base64Unpadded, Encoding};
use eccd_engine::keyfile::Secret;
use eccd_proto::v1::{ExchangeRequest, Key};
use ring::aead::CHACHA20_POLY1305;
use ring::hkdf::HKDF_SHA256;

use super::stanza::Stanza;
use crate::commands::shared::symmetric::{self, Cipher};
use crate::failure::{Failure, Result};
use crate::key_args::usable_versions;
use crate::runner::Runner;

const ALGORITHM: &str = "x25519";
const TYPE: &str = "X25519";
const INFO: &[u8] = b"age-encryption.org/v1/X25519";

/// Another key on the same curve will not do, since a key has one purpose.
pub fn check_algorithm(name: &str, algorithm: &str) -> Result<()> {
    if algorithm == ALGORITHM {
        return Ok(());
    }
    let problem = format!("`{name}` is for {algorithm}, and age needs a key for {ALGORITHM}");
    Err(Failure::usage(problem).hint("`eccctl keys create NAME --algorithm x25519` makes one"))
}

/// A file key, wrapped for a recipient that the stanza does not name.
pub struct Wrapped {
    share: Vec<u8>,
    pub body: Vec<u8>,
}

fn with_cipher<T>(
    shared_secret: Secret,
    share: &[u8],
    recipient: &[u8],
    apply: impl FnOnce(Cipher<'_>) -> T,
) -> T {
    let secret = symmetric::extract(HKDF_SHA256, &[share, recipient].concat(), &[&shared_secret]);
    apply(Cipher {
        algorithm: &CHACHA20_POLY1305,
        key: &symmetric::expand(HKDF_SHA256, &secret, &[INFO], 32),
        nonce: &[0; Cipher::NONCE_LEN],
    })
}

impl Wrapped {
    /// `None` for a stanza of another type.
    pub fn parse(stanza: &Stanza) -> Option<Result<Self>> {
        let (_, arguments) = (stanza.words.split_first()).filter(|(kind, _)| *kind == TYPE)?;
        let share = match arguments {
            [share] => Base64Unpadded::decode_vec(share).ok(),
            _ => None,
        };
        let share = share.filter(|share| share.len() == 32 && stanza.body.len() == 32);
        let body = stanza.body.to_vec();
        let wrapped = share.map(|share| Self { share, body });
        Some(wrapped.ok_or_else(|| Failure::usage("the file has a malformed X25519 stanza")))
    }

    pub fn words(&self) -> String {
        format!("{TYPE} {}", Base64Unpadded::encode_string(&self.share))
    }

    /// With a one-time key, which `local` makes.
    pub async fn new(local: &Runner, recipient: &[u8], file_key: &[u8]) -> Result<Self> {
        let request = ExchangeRequest {
            algorithm: ALGORITHM.into(),
            peer_public_key: Some(recipient.into()),
            ..Default::default()
        };
        let answer = local.run(request).await?;
        let share = answer.public_key.expect("a one-time key was made");
        let seal = |cipher: Cipher<'_>| cipher.seal(file_key);
        let body = with_cipher(answer.shared_secret.into(), &share, recipient, seal);
        Ok(Self { share, body })
    }

    /// The file key, if a version that is not retired is the recipient. A share of low order is
    /// an error, as age requires: the job refuses it.
    pub async fn open(&self, runner: &Runner, key: &Key) -> Result<Option<Secret>> {
        for version in usable_versions(key) {
            let request = ExchangeRequest {
                key: key.name.clone(),
                key_version: Some(version.version),
                peer_public_key: Some(self.share.clone()),
                ..Default::default()
            };
            let secret = runner.run_paced(request).await?.shared_secret.into();
            let open = |cipher: Cipher<'_>| cipher.open(&[], &self.body);
            if let Some(file_key) = with_cipher(secret, &self.share, &version.public_key, open) {
                return Ok(Some(file_key));
            }
        }
        Ok(None)
    }
}
