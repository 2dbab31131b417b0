//! A new master key and a new data key, in steps that hold up no other write for long.
//!
//! The first step seals both data keys under the new master key. Records are then sealed anew a
//! few at a time, and the last step drops the old data key. Their contents and revisions do not
//! change, so replicas have nothing to load again.

use std::path::Path;
use std::time::Instant;

use super::Paths;
use super::master::{AtHand, HeldKey};
use super::records::{key_binding, settings_of, token_binding};
use super::seal::Binding;
use super::sql::{Row, query};
use super::{
    DataKeys, Db, KeyPlace, MasterKeyFile, SealingKey, ShellCommand, StoreConfig, StoreError,
};

const STEP_RECORDS: i64 = 256;

/// A table of sealed values, whose rows have a name and a version.
struct Table {
    /// The rows after `($1, $2)`: the name, the version, the sealed value and what binds it.
    select: &'static str,
    /// Replaces `column3` with `column4`, unless a server has written the row meanwhile.
    update: [&'static str; 2],
    binding: fn(&Row) -> Result<Binding, StoreError>,
}

const TABLES: [Table; 2] = [
    Table {
        select: "SELECT v.name, version, sealed, algorithm, exportable,
                        published, protected, rotation_period, deletion_allowed, notes
                 FROM (SELECT * FROM key_versions WHERE (name, version) > ($1, $2)
                       ORDER BY name, version LIMIT $3) v
                 JOIN keys k ON k.name = v.name ORDER BY v.name, version",
        update: [
            "UPDATE key_versions SET sealed = column4 FROM (VALUES ",
            ") AS fresh WHERE name = column1 AND version = column2 AND sealed = column3",
        ],
        binding: |row| {
            Ok(key_binding(
                &row.text(0)?,
                row.number(1)?,
                &row.text(3)?,
                row.flag(4)?,
                settings_of(row, 5)?,
                &row.text(9)?,
            ))
        },
    },
    Table {
        select: "SELECT name, $2, sealed, key_scope, job_scope, expires_ms, terms FROM tokens
                 WHERE name > $1 AND length(sealed) > 0 ORDER BY name LIMIT $3",
        update: [
            "UPDATE tokens SET sealed = column4 FROM (VALUES ",
            ") AS fresh WHERE name = column1 AND sealed = column3",
        ],
        binding: |row| {
            Ok(token_binding(
                &row.text(0)?,
                &row.text(3)?,
                &row.text(4)?,
                row.number(5)?,
                &row.text(6)?,
            ))
        },
    },
];

pub struct Rotation {
    pub new_key: KeyPlace,
    pub old_key: KeyPlace,
    pub resealed: u64,
    /// Records that did not open under the old key either; they are left as they were.
    pub damaged: u64,
}

/// Reseals the whole store under a new data key and a new master key: the old master key with an
/// old backup then opens nothing in a later copy of the database.
///
/// With `new_key_file`, that key is used (or made) and no file is replaced.
pub async fn rotate_master_key(
    config: &StoreConfig,
    new_key_file: Option<&Path>,
) -> Result<Rotation, StoreError> {
    rotate(config, new_key_file.map_or(NewKey::InPlace, NewKey::File)).await
}

/// As [`rotate_master_key`], to the key that `command` prints.
pub async fn rotate_to_command(
    config: &StoreConfig,
    command: &ShellCommand,
) -> Result<Rotation, StoreError> {
    let key = HeldKey::ask_twice(command, "--new-key-command").await?;
    rotate(config, NewKey::Held(key)).await
}

enum NewKey<'a> {
    InPlace,
    File(&'a Path),
    Held(HeldKey),
}

async fn rotate(config: &StoreConfig, new_key: NewKey<'_>) -> Result<Rotation, StoreError> {
    let rotating = Rotating::begin(config, new_key).await?;
    let place = rotating.report.new_key.clone();
    let outcome = rotating.finish().await;
    outcome.map_err(|cause| StoreError::UnfinishedRotation(place, Box::new(cause)))
}

struct Rotating {
    db: Db,
    master: SealingKey,
    data_keys: DataKeys,
    /// `data_keys` as the head has them.
    sealed: Vec<u8>,
    /// The file that the new master key is to replace.
    replaced: Option<MasterKeyFile>,
    report: Rotation,
}

impl Rotating {
    /// Writes the first step, and does not commit it yet.
    async fn begin(config: &StoreConfig, new_key: NewKey<'_>) -> Result<Self, StoreError> {
        let paths = Paths::of(config)?;
        let old_key = paths.master_key.at_hand().await?;
        let mut db = Db::upgraded(&paths.database).await?;
        let head = db.begin_write().await?;
        let try_new = |key: &HeldKey| Some((key.unlock(&head).ok()?, key.place.clone()));
        let opened_by_new = match &new_key {
            NewKey::InPlace => None,
            NewKey::File(path) => HeldKey::read(path).ok().as_ref().and_then(try_new),
            NewKey::Held(key) => try_new(key),
        };
        let old = match opened_by_new {
            // This very rotation was cut off.
            Some((keys, _)) if keys.is_rotating() => keys,
            Some((_, place)) => return Err(StoreError::SameMasterKey(place)),
            None => old_key.unlock(&head)?,
        };
        if let AtHand::File(file) = &old_key {
            file.promote_pending(&head)?;
        }
        let (HeldKey { key: master, place }, replaced) = match (new_key, &old_key) {
            (NewKey::Held(key), _) => (key, None),
            (NewKey::File(path), _) => (HeldKey::read_or_create(path)?, None),
            (NewKey::InPlace, AtHand::File(file)) => (
                HeldKey::read_or_create(&file.pending())?,
                Some(file.clone()),
            ),
            (NewKey::InPlace, AtHand::Held(_)) => {
                return Err(StoreError::Usage(
                    "eccd cannot replace a key that a command holds; give --new-key-command or --new-key-file",
                ));
            }
        };
        let report = Rotation {
            new_key: place,
            old_key: old_key.place(),
            resealed: 0,
            damaged: 0,
        };
        let data_keys = old.with_new_key();
        let sealed = data_keys.sealed_under(&master);
        db.put_data_keys(&sealed).await?;
        Ok(Self {
            replaced,
            db,
            master,
            data_keys,
            sealed,
            report,
        })
    }

    /// From here on the store may open only with the new master key.
    async fn finish(mut self) -> Result<Rotation, StoreError> {
        self.db.commit().await?;
        if let Some(file) = self.replaced.take() {
            // Under the write lock, so that another rotation cannot swap the pending key meanwhile.
            let head = self.lock().await?;
            if let Some(old_key_file) = file.promote_pending(&head)? {
                self.report.old_key = KeyPlace::File(old_key_file);
            }
            self.report.new_key = KeyPlace::File(file.0);
            self.db.rollback().await?;
        }
        for table in &TABLES {
            let mut after = (String::new(), 0);
            while self.reseal(table, &mut after).await? {}
        }
        self.lock().await?;
        let newest = self.data_keys.newest_alone().sealed_under(&self.master);
        self.db.put_data_keys(&newest).await?;
        self.db.commit().await?;
        self.db.close().await?;
        Ok(self.report)
    }

    async fn lock(&mut self) -> Result<super::Head, StoreError> {
        let head = self.db.begin_write().await?;
        match head.data_key == self.sealed {
            true => Ok(head),
            false => Err(StoreError::Overtaken),
        }
    }

    /// One step, from the name and version in `after`. False at the end of the table.
    async fn reseal(
        &mut self,
        table: &Table,
        after: &mut (String, i64),
    ) -> Result<bool, StoreError> {
        let select = query(table.select)
            .text(&after.0)
            .number(after.1)
            .number(STEP_RECORDS);
        let rows = self.db.fetch(select).await?;
        let (mut update, mut tuples) = (query(""), Vec::new());
        for row in &rows {
            *after = (row.text(0)?, row.number(1)?);
            let (binding, old) = ((table.binding)(row)?, row.bytes(2)?);
            let Some(secret) = self.data_keys.open(&binding, &old) else {
                self.report.damaged += 1;
                continue;
            };
            let places = [1, 2, 3, 4].map(|place| format!("${}", update.values.len() + place));
            tuples.push(format!("({})", places.join(", ")));
            let new = self.data_keys.seal(&binding, &secret);
            update = update
                .text(&after.0)
                .number(after.1)
                .bytes(&old)
                .bytes(&new);
            self.report.resealed += 1;
        }
        if !tuples.is_empty() {
            update.text = table.update.join(&tuples.join(", ")).into();
            self.lock().await?;
            let locked = Instant::now();
            self.db.execute(update).await?;
            self.db.commit().await?;
            // SQLite's writers do not queue: they try again until they find the lock free.
            tokio::time::sleep(locked.elapsed()).await;
        }
        Ok(!rows.is_empty())
    }
}

impl Db {
    async fn put_data_keys(&mut self, sealed: &[u8]) -> Result<(), StoreError> {
        self.execute(query("UPDATE store SET data_key = $1").bytes(sealed))
            .await
    }
}
