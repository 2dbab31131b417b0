//! The rows of keys and tokens, and what their sealed parts are bound to.

use eccd_engine::keyfile::Secret;
use eccd_engine::keys::KeySettings;

use super::seal::Binding;
use super::sql::{Query, Row, query};
use super::{DataKeys, Db, StoreError};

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

#[derive(Clone, Default, PartialEq)]
pub(crate) struct VersionRecord {
    pub version: u32,
    pub activated: bool,
    pub retired: bool,
    pub created_at: i64,
    /// When it is to become the current one, or 0.
    pub activates_at: i64,
    /// Or 0. Only a new row is written with it; see [`Db::put_uses`].
    pub last_used: i64,
    /// Not to be trusted until `sealed` has opened, nor is `notes`.
    pub settings: KeySettings,
    pub notes: String,
    /// For XMSS, as are the next two.
    pub next_leaf: u64,
    pub generated_percent: u32,
    pub closed: bool,
    pub sealed: Vec<u8>,
}

pub(super) fn key_binding(
    name: &str,
    version: u32,
    algorithm: &str,
    exportable: bool,
    settings: KeySettings,
    notes: &str,
) -> Binding {
    let fields: [&[u8]; _] = [
        b"eccd key",
        name.as_bytes(),
        &version.to_be_bytes(),
        algorithm.as_bytes(),
        &[exportable.into()],
        &[settings.published.into()],
        &[settings.protected.into()],
        &settings.rotation_period.to_be_bytes(),
        &[settings.deletion_allowed.into()],
        notes.as_bytes(),
    ];
    // With every setting off and no notes, a record is bound as in formats 1 and 2.
    match settings == KeySettings::default() && notes.is_empty() {
        true => Binding::new(&fields[..5]),
        false => Binding::new(&fields),
    }
}

/// From the columns `published, protected, rotation_period, deletion_allowed`, which begin at `first`.
pub(super) fn settings_of(row: &Row, first: usize) -> Result<KeySettings, StoreError> {
    Ok(KeySettings {
        published: row.flag(first)?,
        protected: row.flag(first + 1)?,
        rotation_period: row.number(first + 2)?,
        deletion_allowed: row.flag(first + 3)?,
    })
}

impl KeyRecord {
    pub fn binding(&self, version: u32) -> Binding {
        let stored = self.position(version).map(|at| &self.versions[at]);
        key_binding(
            &self.name,
            version,
            &self.algorithm,
            self.exportable,
            stored.map(|stored| stored.settings).unwrap_or_default(),
            stored.map_or("", |stored| &stored.notes),
        )
    }

    pub fn open(&self, version: &VersionRecord, data_keys: &DataKeys) -> Option<Secret> {
        data_keys.open(&self.binding(version.version), &version.sealed)
    }

    /// Those that the versions that open vouch for. They differ only if an older copy of a row
    /// was put back, and then the stricter counts.
    pub fn settings(&self, data_keys: &DataKeys) -> Option<KeySettings> {
        let opens = |version: &&VersionRecord| self.open(version, data_keys).is_some();
        let vouched = self.versions.iter().filter(opens);
        vouched
            .map(|version| version.settings)
            .reduce(|a, b| KeySettings {
                published: a.published && b.published,
                protected: a.protected || b.protected,
                deletion_allowed: a.deletion_allowed && b.deletion_allowed,
                rotation_period: match (a.rotation_period, b.rotation_period) {
                    (0, period) | (period, 0) => period,
                    (a, b) => a.min(b),
                },
            })
    }

    /// Puts `secret` in the version at position `at`.
    pub fn seal(&mut self, at: usize, secret: &[u8], settings: KeySettings, data_keys: &DataKeys) {
        self.versions[at].settings = settings;
        let binding = self.binding(self.versions[at].version);
        self.versions[at].sealed = data_keys.seal(&binding, secret);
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
    pub terms: String,
    pub sealed: Vec<u8>,
    pub revision: i64,
}

/// Begins the stored name of a role. No token's name has a colon.
pub(crate) const ROLE_PREFIX: &str = "role:";

pub(super) fn token_binding(
    name: &str,
    keys: &str,
    jobs: &str,
    expires_ms: i64,
    terms: &str,
) -> Binding {
    let fields: [&[u8]; _] = [
        b"eccd token",
        name.as_bytes(),
        keys.as_bytes(),
        jobs.as_bytes(),
        &expires_ms.to_be_bytes(),
        terms.as_bytes(),
    ];
    // Without terms, a record is bound as in formats 1 and 2.
    Binding::new(&fields[..fields.len() - usize::from(terms.is_empty())])
}

impl TokenRecord {
    pub fn revoked(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    pub fn binding(&self) -> Binding {
        token_binding(
            &self.name,
            &self.key_scope,
            &self.job_scope,
            self.expires_ms,
            &self.terms,
        )
    }
}

/// The keys and tokens that were last written in some span of revisions.
#[derive(Default)]
pub(crate) struct Page {
    pub keys: Vec<KeyRecord>,
    pub tokens: Vec<TokenRecord>,
}

fn select_keys(format: i64, condition: &str) -> Query {
    let later = match format {
        1 => "0, 0, 0, 0, 0, 0, 0, 0, 0, ''",
        2 => "next_leaf, generated_percent, 0, 0, 0, 0, 0, 0, 0, ''",
        _ => {
            "next_leaf, generated_percent, closed, activates_at, published, protected, rotation_period,
             deletion_allowed, last_used, notes"
        }
    };
    query(format!(
        "SELECT k.name, algorithm, exportable, current_version, last_version, revision,
                version, activated, retired, created_at, sealed, {later}
         FROM keys k LEFT JOIN key_versions v ON v.name = k.name WHERE {condition}
         ORDER BY revision, version"
    ))
}

fn select_tokens(format: i64, condition: &str) -> Query {
    let terms = if format < 3 { "''" } else { "terms" };
    query(format!(
        "SELECT name, key_scope, job_scope, created_at, expires_ms, sealed, revision, {terms}
         FROM tokens WHERE {condition}"
    ))
}

fn keys_of(rows: &[Row]) -> Result<Vec<KeyRecord>, StoreError> {
    let mut keys: Vec<KeyRecord> = Vec::new();
    for row in rows {
        let revision = row.number(5)?;
        let mut key = match keys.pop_if(|key| key.revision == revision) {
            Some(key) => key,
            None => KeyRecord {
                name: row.text(0)?,
                algorithm: row.text(1)?,
                exportable: row.flag(2)?,
                current_version: row.number(3)?,
                last_version: row.number(4)?,
                revision,
                versions: Vec::new(),
            },
        };
        if !row.is_null(6) {
            key.versions.push(VersionRecord {
                version: row.number(6)?,
                activated: row.flag(7)?,
                retired: row.flag(8)?,
                created_at: row.number(9)?,
                next_leaf: row.number(11)?,
                generated_percent: row.number(12)?,
                closed: row.flag(13)?,
                activates_at: row.number(14)?,
                settings: settings_of(row, 15)?,
                last_used: row.number(19)?,
                notes: row.text(20)?,
                sealed: row.bytes(10)?,
            });
        }
        keys.push(key);
    }
    Ok(keys)
}

fn token_of(row: &Row) -> Result<TokenRecord, StoreError> {
    Ok(TokenRecord {
        name: row.text(0)?,
        key_scope: row.text(1)?,
        job_scope: row.text(2)?,
        created_at: row.number(3)?,
        expires_ms: row.number(4)?,
        sealed: row.bytes(5)?,
        revision: row.number(6)?,
        terms: row.text(7)?,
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
        let span = "revision > $1 AND revision <= $2";
        let keys = select_keys(self.format, span).number(low).number(high);
        let tokens = select_tokens(self.format, span).number(low).number(high);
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
        for row in self.fetch(next.number(after).number(last)).await? {
            end = end.min(row.number(0)?).min(row.number(1)?);
        }
        Ok(end)
    }

    /// A name that was never used gives a record without versions, as a deleted one does.
    pub async fn key(&mut self, name: &str) -> Result<KeyRecord, StoreError> {
        let rows = self
            .fetch(select_keys(self.format, "k.name = $1").text(name))
            .await?;
        Ok(keys_of(&rows)?.pop().unwrap_or_else(|| KeyRecord {
            name: name.to_owned(),
            ..KeyRecord::default()
        }))
    }

    /// `None` also for a revoked token.
    pub async fn token(&mut self, name: &str) -> Result<Option<TokenRecord>, StoreError> {
        let rows = self
            .fetch(select_tokens(self.format, "name = $1").text(name))
            .await?;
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
        .text(&key.name)
        .text(&key.algorithm)
        .number(key.exportable)
        .number(key.current_version)
        .number(key.last_version)
        .number(key.revision);
        self.execute(upsert).await?;
        for old in &before.versions {
            if key.position(old.version).is_none() {
                let delete = query("DELETE FROM key_versions WHERE name = $1 AND version = $2");
                self.execute(delete.text(&key.name).number(old.version))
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
             (name, version, activated, retired, created_at, sealed, next_leaf, generated_percent,
              closed, activates_at, published, protected, rotation_period, last_used, deletion_allowed,
              notes)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
             ON CONFLICT (name, version) DO UPDATE SET
             activated = $3, retired = $4, sealed = $6, next_leaf = $7, generated_percent = $8,
             closed = $9, activates_at = $10, published = $11, protected = $12, rotation_period = $13,
             deletion_allowed = $15, notes = $16",
        )
        .text(name)
        .number(version.version)
        .number(version.activated)
        .number(version.retired)
        .number(version.created_at)
        .bytes(&version.sealed)
        .number(version.next_leaf.cast_signed())
        .number(version.generated_percent)
        .number(version.closed)
        .number(version.activates_at)
        .number(version.settings.published)
        .number(version.settings.protected)
        .number(version.settings.rotation_period)
        .number(version.last_used)
        .number(version.settings.deletion_allowed)
        .text(&version.notes);
        self.execute(upsert).await
    }

    pub async fn put_token(&mut self, token: &TokenRecord) -> Result<(), StoreError> {
        let upsert = query(
            "INSERT INTO tokens
             (name, key_scope, job_scope, created_at, expires_ms, sealed, revision, terms)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (name) DO UPDATE SET
             key_scope = $2, job_scope = $3, created_at = $4, expires_ms = $5, sealed = $6,
             revision = $7, terms = $8",
        )
        .text(&token.name)
        .text(&token.key_scope)
        .text(&token.job_scope)
        .number(token.created_at)
        .number(token.expires_ms)
        .bytes(&token.sealed)
        .number(token.revision)
        .text(&token.terms);
        self.execute(upsert).await
    }
}
