//! Opening with a stored key what the server would not take. It only decapsulates; the key
//! schedule (RFC 9180, 5.1) and the cipher run here.

use std::mem;

use eccd_engine::error::{Error, Reason};
use eccd_engine::keyfile::Secret;
use eccd_ffi::{Aead, Error as KernelError, Field, Kdf, Kem};
use eccd_proto::v1::{HpkeDecapRequest, HpkeOpenRequest, HpkeOpenResponse};
use ring::{aead, hkdf};

use crate::commands::shared::symmetric::{self, Cipher};
use crate::failure::{Failure, Result};
use crate::key_args::{JobKey, with_key};
use crate::runner::Runner;

const VERSION_LABEL: &[u8] = b"HPKE-v1";

/// Answers as the job `hpke_open` would.
pub async fn open(
    runner: &Runner,
    key: JobKey,
    suite: Suite,
    request: &HpkeOpenRequest,
) -> Result<HpkeOpenResponse> {
    suite.check(request)?;
    for key in key.into_versions()? {
        let decap = with_key!(key, HpkeDecapRequest.private_key {
            enc: request.enc.clone(),
            sender_public_key: request.sender_public_key.clone(),
        });
        let answer = runner.run_paced(decap).await.map_err(explain)?;
        if let Some(opened) = suite.open(&Secret::new(answer.shared_secret), request) {
            return Ok(HpkeOpenResponse {
                key_version: answer.key_version,
                ..opened
            });
        }
    }
    Err(refusal(KernelError::OpenFailed))
}

fn refusal(error: KernelError) -> Failure {
    Error::from(error).into()
}

fn explain(failure: Failure) -> Failure {
    match failure.reason {
        Some(Reason::LowOrderPoint | Reason::InvalidPoint) => refusal(KernelError::OpenFailed),
        Some(Reason::JobForbidden) => failure
            .about("the message is too large for the server, so opening it takes hpke_decap")
            .hint("use a token made with `--jobs hpke_open,hpke_decap`"),
        _ => failure,
    }
}

fn bytes(field: &Option<Vec<u8>>) -> &[u8] {
    field.as_deref().unwrap_or_default()
}

pub struct Suite {
    id: Vec<u8>,
    kdf: Kdf,
    cipher: &'static aead::Algorithm,
}

impl Suite {
    /// `None` for export-only, which has no ciphertext that could be large.
    pub fn new(kem: Kem, kdf: Option<Kdf>, aead: Aead) -> Option<Self> {
        let kdf = kdf.unwrap_or(kem.kdf());
        let ids = [kem.id(), kdf.id(), aead.id()].map(u16::to_be_bytes);
        let cipher = match aead {
            Aead::Aes128Gcm => &aead::AES_128_GCM,
            Aead::Aes256Gcm => &aead::AES_256_GCM,
            Aead::ChaCha20Poly1305 => &aead::CHACHA20_POLY1305,
            Aead::ExportOnly => return None,
        };
        let id = [b"HPKE", ids.as_flattened()].concat();
        Some(Self { id, kdf, cipher })
    }

    fn check(&self, request: &HpkeOpenRequest) -> Result<()> {
        for (field, value) in [(Field::Psk, &request.psk), (Field::PskId, &request.psk_id)] {
            if value.as_ref().is_some_and(Vec::is_empty) {
                return Err(refusal(KernelError::Empty(field)));
            }
        }
        let lengths = request.exports.iter().map(|export| export.length());
        let longest = lengths.max().unwrap_or(0) as usize;
        if longest > self.kdf.max_export_len() {
            return Err(refusal(KernelError::TooLong {
                field: Field::Export,
                max: self.kdf.max_export_len(),
                actual: longest,
            }));
        }
        Ok(())
    }

    fn hkdf(&self) -> hkdf::Algorithm {
        match self.kdf {
            Kdf::HkdfSha256 => hkdf::HKDF_SHA256,
            Kdf::HkdfSha384 => hkdf::HKDF_SHA384,
            Kdf::HkdfSha512 => hkdf::HKDF_SHA512,
        }
    }

    fn extract(&self, salt: &[u8], label: &str, input: &[u8]) -> Secret {
        let input = [VERSION_LABEL, &self.id, label.as_bytes(), input];
        symmetric::extract(self.hkdf(), salt, &input)
    }

    /// 255 digests are fewer than 2^16 bytes.
    fn expand(&self, key: &[u8], label: &str, info: &[u8], length: usize) -> Secret {
        let prefix = (length as u16).to_be_bytes();
        let info = [&prefix, VERSION_LABEL, &self.id, label.as_bytes(), info];
        symmetric::expand(self.hkdf(), key, &info, length)
    }

    fn open(&self, shared_secret: &[u8], request: &HpkeOpenRequest) -> Option<HpkeOpenResponse> {
        let authenticated = request.sender_public_key.is_some();
        let mode = u8::from(authenticated) << 1 | u8::from(request.psk.is_some());
        let psk_id_hash = self.extract(&[], "psk_id_hash", bytes(&request.psk_id));
        let info_hash = self.extract(&[], "info_hash", bytes(&request.info));
        let context = [&[mode][..], &psk_id_hash, &info_hash].concat();
        let secret = self.extract(shared_secret, "secret", bytes(&request.psk));
        let derive = |label, length| self.expand(&secret, label, &context, length);

        let cipher = Cipher {
            algorithm: self.cipher,
            key: &derive("key", self.cipher.key_len()),
            nonce: &derive("base_nonce", Cipher::NONCE_LEN),
        };
        let mut plaintext = cipher.open(bytes(&request.aad), bytes(&request.ciphertext))?;
        let exporter = derive("exp", self.kdf.hash().digest_len());
        let exported = request.exports.iter().map(|export| {
            let length = export.length() as usize;
            (self.expand(&exporter, "sec", &export.context, length)).to_vec()
        });
        Some(HpkeOpenResponse {
            plaintext: mem::take(&mut plaintext),
            exported: exported.collect(),
            key_version: None,
        })
    }
}
