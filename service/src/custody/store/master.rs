//! The master key, which seals the data key, which seals every private key and token.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use eccd_engine::keyfile::{Secret, hex_line, text};
use zeroize::Zeroizing;

use super::seal::{Binding, KEY_BYTES};
use super::{Head, SealingKey, StoreError, files};
use crate::token_text::random_bytes;

fn data_key_binding() -> Binding {
    Binding::new(&[b"eccd data key"])
}

/// The data key, which seals. During a rotation older ones follow it, which only open.
pub(crate) struct DataKeys {
    bytes: Secret,
    keys: Vec<SealingKey>,
}

impl DataKeys {
    fn new(bytes: Secret) -> Option<Self> {
        let keys: Vec<_> = bytes
            .chunks(KEY_BYTES)
            .map(SealingKey::new)
            .collect::<Option<_>>()?;
        (!keys.is_empty()).then_some(Self { bytes, keys })
    }

    fn joined(parts: &[&[u8]]) -> Self {
        Self::new(Zeroizing::new(parts.concat())).expect("whole keys")
    }

    pub(super) fn with_new_key(&self) -> Self {
        Self::joined(&[&random_bytes(KEY_BYTES), &self.bytes])
    }

    pub(super) fn newest_alone(&self) -> Self {
        Self::joined(&[&self.bytes[..KEY_BYTES]])
    }

    pub(super) fn sealed_under(&self, master: &SealingKey) -> Vec<u8> {
        master.seal(&data_key_binding(), &self.bytes)
    }

    pub fn is_rotating(&self) -> bool {
        self.keys.len() > 1
    }

    pub fn seal(&self, binding: &Binding, secret: &[u8]) -> Vec<u8> {
        self.keys[0].seal(binding, secret)
    }

    pub fn open(&self, binding: &Binding, sealed: &[u8]) -> Option<Secret> {
        self.keys.iter().find_map(|key| key.open(binding, sealed))
    }
}

fn read(path: &Path) -> Result<SealingKey, StoreError> {
    let file = files::read_secret(path)?;
    let file = file.ok_or_else(|| StoreError::MissingMasterKey(path.to_owned()))?;
    // 32 characters of text are a passphrase or half a key, not 32 random bytes.
    let key = if file.len() == KEY_BYTES && !file.is_ascii() {
        Some(file)
    } else {
        let file = text::to_ascii(&file);
        text::decode_hex(&file).or_else(|| text::decode_base64(&file))
    };
    key.and_then(|key| SealingKey::new(&key))
        .ok_or_else(|| StoreError::MalformedMasterKey(path.to_owned()))
}

pub(super) fn read_or_create(path: &Path) -> Result<SealingKey, StoreError> {
    files::create_if_missing(path, hex_line(&random_bytes(KEY_BYTES)).as_bytes())?;
    read(path)
}

pub(super) fn unlock_with(path: &Path, head: &Head) -> Result<DataKeys, StoreError> {
    let bytes = read(path)?.open(&data_key_binding(), &head.data_key);
    bytes
        .and_then(DataKeys::new)
        .ok_or_else(|| StoreError::WrongMasterKey(path.to_owned()))
}

#[derive(Clone)]
pub(crate) struct MasterKeyFile(pub PathBuf);

impl MasterKeyFile {
    /// Where a rotation keeps the new key until the database has committed to it.
    pub(super) fn pending(&self) -> PathBuf {
        self.resolved().with_added_extension("new")
    }

    /// A link is followed, so that a new key lands where the old one was kept.
    fn resolved(&self) -> PathBuf {
        let target = self.0.is_symlink().then(|| self.0.canonicalize().ok());
        target.flatten().unwrap_or_else(|| self.0.clone())
    }

    /// The head of a new store. A master key is made only for that, so never over keys.
    pub(super) fn new_head(&self) -> Result<Head, StoreError> {
        let data_keys = DataKeys::joined(&[&random_bytes(KEY_BYTES)]);
        Ok(Head::new(data_keys.sealed_under(&read_or_create(&self.0)?)))
    }

    /// Tries the pending key first, since a rotation may be moving it into place.
    pub fn unlock(&self, head: &Head) -> Result<DataKeys, StoreError> {
        unlock_with(&self.pending(), head).or_else(|_| unlock_with(&self.0, head))
    }

    /// Moves the pending key into place, if `head` is sealed under it. Older backups need the old
    /// one, so that is kept, in the file that this gives.
    pub(super) fn promote_pending(&self, head: &Head) -> Result<Option<PathBuf>, StoreError> {
        if unlock_with(&self.pending(), head).is_err() {
            return Ok(None);
        }
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let path = self.resolved();
        let old = path.with_added_extension(format!("until-{}", now.as_millis()));
        if let Some(bytes) = files::read_secret(&path)? {
            files::create_if_missing(&old, &bytes)?;
        }
        files::rename(&self.pending(), &path)?;
        Ok(Some(old))
    }
}
