//! The master key, which seals the data key, which seals every private key and token.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use eccd_engine::keyfile::{Secret, hex_line, text};
use eccd_engine::supervise::blocking;
use zeroize::Zeroizing;

use super::seal::{Binding, KEY_BYTES};
use super::{Head, SealingKey, ShellCommand, StoreError, command, files};
use crate::primitives::random_bytes;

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

/// Where a master key comes from, as a message names it.
#[derive(Clone, Debug)]
pub enum KeyPlace {
    File(PathBuf),
    /// The flag that gives the command.
    Command(&'static str),
}

impl fmt::Display for KeyPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Command(flag) => write!(f, "the output of {flag}"),
        }
    }
}

/// A master key in memory.
pub(crate) struct HeldKey {
    pub(super) key: SealingKey,
    pub(super) place: KeyPlace,
}

impl HeldKey {
    fn parse(bytes: Secret, place: KeyPlace) -> Result<Self, StoreError> {
        // 32 characters of text are a passphrase or half a key, not 32 random bytes.
        let key = if bytes.len() == KEY_BYTES && !bytes.is_ascii() {
            Some(bytes)
        } else {
            let bytes = text::to_ascii(&bytes);
            text::decode_hex(&bytes).or_else(|| text::decode_base64(&bytes))
        };
        match key.and_then(|key| SealingKey::new(&key)) {
            Some(key) => Ok(Self { key, place }),
            None => Err(StoreError::MalformedMasterKey(place)),
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self, StoreError> {
        let file = files::read_secret(path)?;
        let file = file.ok_or_else(|| StoreError::MissingMasterKey(path.to_owned()))?;
        Self::parse(file, KeyPlace::File(path.to_owned()))
    }

    pub(super) fn read_or_create(path: &Path) -> Result<Self, StoreError> {
        files::create_if_missing(path, hex_line(&random_bytes(KEY_BYTES)).as_bytes())?;
        Self::read(path)
    }

    /// May take many seconds, so it is never called under a lock.
    pub(super) async fn ask(
        command: &ShellCommand,
        flag: &'static str,
    ) -> Result<Self, StoreError> {
        let command = command.clone();
        let output = blocking(move || command::output(&command, command::DEADLINE)).await;
        let output = output.map_err(|cause| StoreError::KeyCommand(flag, cause))?;
        Self::parse(output, KeyPlace::Command(flag))
    }

    /// For a key that a store is about to depend on: the command must be able to give it again.
    pub(super) async fn ask_twice(
        command: &ShellCommand,
        flag: &'static str,
    ) -> Result<Self, StoreError> {
        let (first, second) = (
            Self::ask(command, flag).await?,
            Self::ask(command, flag).await?,
        );
        let sealed = first.key.seal(&data_key_binding(), b"");
        match second.key.open(&data_key_binding(), &sealed) {
            Some(_) => Ok(first),
            None => Err(StoreError::UnsteadyKeyCommand(flag)),
        }
    }

    pub(super) fn unlock(&self, head: &Head) -> Result<DataKeys, StoreError> {
        let bytes = self.key.open(&data_key_binding(), &head.data_key);
        bytes
            .and_then(DataKeys::new)
            .ok_or_else(|| StoreError::WrongMasterKey(self.place.clone()))
    }
}

fn unlock_with(path: &Path, head: &Head) -> Result<DataKeys, StoreError> {
    HeldKey::read(path)?.unlock(head)
}

/// Where the operator keeps the master key.
#[derive(Clone)]
pub(crate) enum MasterKey {
    File(MasterKeyFile),
    Command(ShellCommand),
}

const FLAG: &str = "--master-key-command";

impl MasterKey {
    /// False if it is a file that is yet to be made.
    pub(super) fn exists(&self) -> bool {
        !matches!(self, Self::File(file) if !file.0.exists())
    }

    pub(super) async fn at_hand(&self) -> Result<AtHand, StoreError> {
        Ok(match self {
            Self::File(file) => AtHand::File(file.clone()),
            Self::Command(command) => AtHand::Held(HeldKey::ask(command, FLAG).await?),
        })
    }

    pub(super) async fn for_new_store(&self) -> Result<AtHand, StoreError> {
        match self {
            Self::File(_) => self.at_hand().await,
            Self::Command(command) => HeldKey::ask_twice(command, FLAG).await.map(AtHand::Held),
        }
    }

    pub async fn unlock(&self, head: &Head) -> Result<DataKeys, StoreError> {
        self.at_hand().await?.unlock(head)
    }
}

/// A master key that is quick to use, even under a lock.
pub(crate) enum AtHand {
    File(MasterKeyFile),
    Held(HeldKey),
}

impl AtHand {
    pub fn unlock(&self, head: &Head) -> Result<DataKeys, StoreError> {
        match self {
            Self::File(file) => file.unlock(head),
            Self::Held(held) => held.unlock(head),
        }
    }

    /// The head of a new store. A master key is made only for that, so never over keys.
    pub fn new_head(&self) -> Result<Head, StoreError> {
        let data_keys = DataKeys::joined(&[&random_bytes(KEY_BYTES)]);
        Ok(Head::new(match self {
            Self::File(file) => data_keys.sealed_under(&HeldKey::read_or_create(&file.0)?.key),
            Self::Held(held) => data_keys.sealed_under(&held.key),
        }))
    }

    pub fn place(&self) -> KeyPlace {
        match self {
            Self::File(file) => KeyPlace::File(file.0.clone()),
            Self::Held(held) => held.place.clone(),
        }
    }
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
