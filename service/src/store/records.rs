//! The rows of keys and tokens, and what their sealed parts are bound to.

use std::num::TryFromIntError;

use sqlx::any::AnyRow;
use sqlx::{Row, query};

use super::seal::Binding;
use super::{Db, StoreError};

/// A page is read, expanded and dropped before the next, which bounds memory.
const PAGE_REVISIONS: i64 = 1024;

/// Without versions, it stands for a deleted key.
#[derive(Clone, Default)]
pub(crate) struct KeyRecord {
    pub name: String,
    pub algorithm: String,
    pub exportable: bool,
    pub current_version: u32,
    pub last_version: u32,
    pub revision: i64,
    /// In ascending order.
    pub versions: Vec<VersionRecord>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct VersionRecord {
    pub version: u32,
    pub activated: bool,
    pub retired: bool,
    pub created_at: i64,
    /// For XMSS, as is the next.
    pub next_leaf: u64,
    pub generated_percent: u32,
    pub sealed: Vec<u8>,
}

impl KeyRecord {
    pub fn binding(&self, version: u32) -> Binding {
        Binding::new(&[
            b"eccd key",
            self.name.as_bytes(),
            &version.to_be_bytes(),
            self.algorithm.as_bytes(),
            &[self.exportable.into()],
        ])
    }

    pub fn position(&self, version: u32) -> Option<usize> {
        self.versions
            .binary_search_by_key(&version, |record| record.version)
            .ok()
    }
}

/// With `sealed` empty, it stands for a revoked token.
#[derive(Clone, Default)]
pub(crate) struct TokenRecord {
    pub name: String,
    pub key_scope: String,
    pub job_scope: String,
    pub created_at: i64,
    pub expires_ms: i64,
    pub sealed: Vec<u8>,
    pub revision: i64,
}

impl TokenRecord {
    pub fn binding(&self) -> Binding {
        Binding::new(&[
            b"eccd token",
            self.name.as_bytes(),
            self.key_scope.as_bytes(),
            self.job_scope.as_bytes(),
            &self.expires_ms.to_be_bytes(),
        ])
    }
}

/// The keys and tokens that were last written in some span of revisions.
#[derive(Default)]
pub(crate) struct Page {
    pub keys: Vec<KeyRecord>,
    pub tokens: Vec<TokenRecord>,
}

macro_rules! select_keys {
    ($condition:literal) => {
        query(concat!(
            "SELECT k.name, algorithm, exportable, current_version, last_version, revision,
                    version, activated, retired, created_at, sealed, next_leaf, generated_percent
             FROM keys k LEFT JOIN key_versions v ON v.name = k.name WHERE ",
            $condition,
            " ORDER BY revision, version"
        ))
    };
}

macro_rules! select_tokens {
    ($condition:literal) => {
        query(concat!(
            "SELECT name, key_scope, job_scope, created_at, expires_ms, sealed, revision
             FROM tokens WHERE ",
            $condition
        ))
    };
}

fn flag(row: &AnyRow, column: usize) -> sqlx::Result<bool> {
    Ok(row.try_get::<i64, _>(column)? != 0)
}

pub(super) fn number<T: TryFrom<i64, Error = TryFromIntError>>(
    row: &AnyRow,
    column: usize,
) -> sqlx::Result<T> {
    T::try_from(row.try_get::<i64, _>(column)?).map_err(|error| sqlx::Error::Decode(error.into()))
}

fn keys_of(rows: &[AnyRow]) -> sqlx::Result<Vec<KeyRecord>> {
    let mut keys: Vec<KeyRecord> = Vec::new();
    for row in rows {
        let revision = row.try_get(5)?;
        let mut key = match keys.pop_if(|key| key.revision == revision) {
            Some(key) => key,
            None => KeyRecord {
                name: row.try_get(0)?,
                algorithm: row.try_get(1)?,
                exportable: flag(row, 2)?,
                current_version: number(row, 3)?,
                last_version: number(row, 4)?,
                revision,
                versions: Vec::new(),
            },
        };
        if let Some(sealed) = row.try_get(10)? {
            key.versions.push(VersionRecord {
                version: number(row, 6)?,
                activated: flag(row, 7)?,
                retired: flag(row, 8)?,
                created_at: row.try_get(9)?,
                next_leaf: number(row, 11)?,
                generated_percent: number(row, 12)?,
                sealed,
            });
        }
        keys.push(key);
    }
    Ok(keys)
}

fn token_of(row: &AnyRow) -> sqlx::Result<TokenRecord> {
    Ok(TokenRecord {
        name: row.try_get(0)?,
        key_scope: row.try_get(1)?,
        job_scope: row.try_get(2)?,
        created_at: row.try_get(3)?,
        expires_ms: row.try_get(4)?,
        sealed: row.try_get(5)?,
        revision: row.try_get(6)?,
    })
}

impl Db {
    /// Reads the next page above `*after` and moves that on; `None` once it has reached `last`.
    pub async fn next_page(
        &mut self,
        after: &mut i64,
        last: i64,
    ) -> Result<Option<Page>, StoreError> {
        if *after >= last {
            return Ok(None);
        }
        let (low, high) = (*after, last.min(*after + PAGE_REVISIONS));
        let keys = select_keys!("revision > $1 AND revision <= $2")
            .bind(low)
            .bind(high);
        let tokens = select_tokens!("revision > $1 AND revision <= $2")
            .bind(low)
            .bind(high);
        let keys = keys_of(&self.fetch(keys).await?)?;
        let tokens = self.fetch(tokens).await?;
        let tokens: Vec<_> = tokens.iter().map(token_of).collect::<Result<_, _>>()?;
        *after = match keys.is_empty() && tokens.is_empty() {
            true => self.end_of_gap(high, last).await?,
            false => high,
        };
        Ok(Some(Page { keys, tokens }))
    }

    /// The revision before the next one that a record has, or `last`. Every XMSS reservation uses
    /// up a revision, so gaps can be millions long.
    async fn end_of_gap(&mut self, after: i64, last: i64) -> Result<i64, StoreError> {
        let next = query(
            "SELECT COALESCE((SELECT MIN(revision) - 1 FROM keys WHERE revision > $1), $2),
                    COALESCE((SELECT MIN(revision) - 1 FROM tokens WHERE revision > $1), $2)",
        );
        let mut end = last;
        for row in self.fetch(next.bind(after).bind(last)).await? {
            end = end.min(row.try_get(0)?).min(row.try_get(1)?);
        }
        Ok(end)
    }

    /// A name that was never used gives a record without versions, as a deleted one does.
    pub async fn key(&mut self, name: &str) -> Result<KeyRecord, StoreError> {
        let rows = self.fetch(select_keys!("k.name = $1").bind(name)).await?;
        Ok(keys_of(&rows)?.pop().unwrap_or_else(|| KeyRecord {
            name: name.to_owned(),
            ..KeyRecord::default()
        }))
    }

    /// `None` also for a revoked token.
    pub async fn token(&mut self, name: &str) -> Result<Option<TokenRecord>, StoreError> {
        let rows = self.fetch(select_tokens!("name = $1").bind(name)).await?;
        let token = rows.first().map(token_of).transpose()?;
        Ok(token.filter(|token| !token.sealed.is_empty()))
    }

    /// Writes `key`, and those of its versions that differ from the stored ones in `before`.
    pub async fn put_key(&mut self, key: &KeyRecord, before: &KeyRecord) -> Result<(), StoreError> {
        let upsert = query(
            "INSERT INTO keys (name, algorithm, exportable, current_version, last_version, revision)
             VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (name) DO UPDATE SET
             algorithm = $2, exportable = $3, current_version = $4, last_version = $5, revision = $6",
        )
        .bind(&key.name)
        .bind(&key.algorithm)
        .bind(i64::from(key.exportable))
        .bind(i64::from(key.current_version))
        .bind(i64::from(key.last_version))
        .bind(key.revision);
        self.execute(upsert).await?;
        for old in &before.versions {
            if key.position(old.version).is_none() {
                let delete = query("DELETE FROM key_versions WHERE name = $1 AND version = $2");
                self.execute(delete.bind(&key.name).bind(i64::from(old.version)))
                    .await?;
            }
        }
        for new in &key.versions {
            if before.position(new.version).map(|at| &before.versions[at]) != Some(new) {
                self.put_version(&key.name, new).await?;
            }
        }
        Ok(())
    }

    async fn put_version(&mut self, name: &str, version: &VersionRecord) -> Result<(), StoreError> {
        let upsert = query(
            "INSERT INTO key_versions
             (name, version, activated, retired, created_at, sealed, next_leaf, generated_percent)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (name, version) DO UPDATE SET
             activated = $3, retired = $4, sealed = $6, next_leaf = $7, generated_percent = $8",
        )
        .bind(name)
        .bind(i64::from(version.version))
        .bind(i64::from(version.activated))
        .bind(i64::from(version.retired))
        .bind(version.created_at)
        .bind(&version.sealed)
        .bind(version.next_leaf.cast_signed())
        .bind(i64::from(version.generated_percent));
        self.execute(upsert).await.map(drop)
    }

    pub async fn put_token(&mut self, token: &TokenRecord) -> Result<(), StoreError> {
        let upsert = query(
            "INSERT INTO tokens (name, key_scope, job_scope, created_at, expires_ms, sealed, revision)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (name) DO UPDATE SET
             key_scope = $2, job_scope = $3, created_at = $4, expires_ms = $5, sealed = $6,
             revision = $7",
        )
        .bind(&token.name)
        .bind(&token.key_scope)
        .bind(&token.job_scope)
        .bind(token.created_at)
        .bind(token.expires_ms)
        .bind(&token.sealed)
        .bind(token.revision);
        self.execute(upsert).await.map(drop)
    }
}
