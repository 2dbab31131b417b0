//! The master key, which seals the data key, which seals every private key and token.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use sqlx::query;

use super::seal::{Binding, KEY_BYTES};
use super::{Db, Head, SealingKey, StoreConfig, StoreError, files, random_bytes};
use crate::keyfile::{hex_line, text};

fn data_key_binding() -> Binding {
    Binding::new(&[b"eccd data key"])
}

/// A fresh data key, and its sealed form.
fn new_data_key(master: &SealingKey) -> (SealingKey, Vec<u8>) {
    let bytes = random_bytes(KEY_BYTES);
    let key = SealingKey::new(&bytes).expect("a key's length");
    (key, master.seal(&data_key_binding(), &bytes))
}

fn open_data_key(master: &SealingKey, head: &Head) -> Option<SealingKey> {
    SealingKey::new(&master.open(&data_key_binding(), &head.data_key)?)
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

fn read_or_create(path: &Path) -> Result<SealingKey, StoreError> {
    files::create_if_missing(path, hex_line(&random_bytes(KEY_BYTES)).as_bytes())?;
    read(path)
}

fn unlock_with(path: &Path, head: &Head) -> Result<SealingKey, StoreError> {
    open_data_key(&read(path)?, head).ok_or_else(|| StoreError::WrongMasterKey(path.to_owned()))
}

#[derive(Clone)]
pub(crate) struct MasterKeyFile(pub PathBuf);

impl MasterKeyFile {
    /// Where a rotation keeps the new key until the database has committed to it.
    fn pending(&self) -> PathBuf {
        self.resolved().with_added_extension("new")
    }

    /// A link is followed, so that a new key lands where the old one was kept.
    fn resolved(&self) -> PathBuf {
        let target = self.0.is_symlink().then(|| self.0.canonicalize().ok());
        target.flatten().unwrap_or_else(|| self.0.clone())
    }

    /// Gives a new database its data key. A master key is made only here, so never over keys.
    pub async fn initialise(&self, db: &mut Db) -> Result<(), StoreError> {
        if db.try_head().await?.is_some() {
            return Ok(());
        }
        let (_, data_key) = new_data_key(&read_or_create(&self.0)?);
        // Of replicas that start together, the first one wins.
        db.begin().await?;
        db.insert_head(&Head {
            revision: 0,
            data_key,
        })
        .await?;
        db.commit().await
    }

    /// The data key of `head`.
    pub fn unlock(&self, head: &Head) -> Result<SealingKey, StoreError> {
        unlock_with(&self.0, head)
            .or_else(|error| unlock_with(&self.pending(), head).or(Err(error)))
    }

    /// Moves the pending key into place. Older backups need the old one, so it is kept.
    fn promote_pending(&self) -> Result<PathBuf, StoreError> {
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let path = self.resolved();
        let old = path.with_added_extension(format!("until-{}", now.as_millis()));
        if let Some(bytes) = files::read_secret(&path)? {
            files::create_if_missing(&old, &bytes)?;
        }
        files::rename(&self.pending(), &path)?;
        Ok(old)
    }
}

impl Db {
    /// False if the database has a head already.
    pub(super) async fn insert_head(&mut self, head: &Head) -> Result<bool, StoreError> {
        let insert = query(
            "INSERT INTO store (id, revision, data_key) VALUES (1, $1, $2) ON CONFLICT DO NOTHING",
        );
        Ok(self
            .execute(insert.bind(head.revision).bind(&head.data_key))
            .await?
            == 1)
    }
}

pub struct Rotation {
    pub new_key_file: PathBuf,
    pub old_key_file: PathBuf,
    pub resealed: u64,
    /// Records that did not open under the old key either; they are left as they were.
    pub damaged: u64,
}

/// Reseals the whole store under a new data key and a new master key, in one transaction: the old
/// master key with an old backup then opens nothing in a later copy of the database.
///
/// With `new_key_file`, that key is used (or made) and no file is replaced.
pub async fn rotate_master_key(
    config: &StoreConfig,
    new_key_file: Option<&Path>,
) -> Result<Rotation, StoreError> {
    let paths = config.paths()?;
    let file = paths.master_key;
    let mut db = Db::open(&paths.database).await?;
    let head = db.begin_write().await?;
    let old = file.unlock(&head)?;
    if unlock_with(&file.pending(), &head).is_ok() {
        // The last rotation was cut off after its commit.
        file.promote_pending()?;
    }
    let mut rotation = Rotation {
        new_key_file: new_key_file.map_or_else(|| file.pending(), Path::to_owned),
        old_key_file: file.0.clone(),
        resealed: 0,
        damaged: 0,
    };
    let master = read_or_create(&rotation.new_key_file)?;
    if open_data_key(&master, &head).is_some() {
        return Err(StoreError::SameMasterKey(rotation.new_key_file));
    }
    let (new, sealed_data_key) = new_data_key(&master);
    reseal(&mut db, &head, (&old, &new), &mut rotation).await?;
    db.execute(query("UPDATE store SET data_key = $1").bind(sealed_data_key))
        .await?;
    let replaced = new_key_file.is_none().then_some(file);
    match finish(db, replaced, &mut rotation).await {
        Ok(()) => Ok(rotation),
        Err(cause) => Err(StoreError::UnfinishedRotation(
            rotation.new_key_file,
            Box::new(cause),
        )),
    }
}

/// From here on the store may open only with the key in `rotation.new_key_file`.
async fn finish(
    mut db: Db,
    replaced: Option<MasterKeyFile>,
    rotation: &mut Rotation,
) -> Result<(), StoreError> {
    db.commit().await?;
    if let Some(file) = replaced {
        // Under the write lock, so that another rotation cannot swap the pending key meanwhile.
        let head = db.begin_write().await?;
        if unlock_with(&file.pending(), &head).is_ok() {
            rotation.old_key_file = file.promote_pending()?;
        }
        rotation.new_key_file = file.0;
        db.rollback().await?;
    }
    db.scrub().await?;
    db.close().await
}

async fn reseal(
    db: &mut Db,
    head: &Head,
    (old, new): (&SealingKey, &SealingKey),
    counts: &mut Rotation,
) -> Result<(), StoreError> {
    let mut reseal = |binding: Binding, sealed: &mut Vec<u8>| match old.open(&binding, sealed) {
        Some(secret) => {
            *sealed = new.seal(&binding, &secret);
            counts.resealed += 1;
        }
        None => counts.damaged += 1,
    };
    let mut revision = 0;
    while let Some(page) = db.next_page(&mut revision, head.revision).await? {
        for before in page.keys {
            let mut key = before.clone();
            for version in &mut key.versions {
                reseal(before.binding(version.version), &mut version.sealed);
            }
            db.put_key(&key, &before).await?;
        }
        for mut token in page
            .tokens
            .into_iter()
            .filter(|token| !token.sealed.is_empty())
        {
            reseal(token.binding(), &mut token.sealed);
            db.put_token(&token).await?;
        }
    }
    Ok(())
}
