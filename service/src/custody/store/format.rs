//! The format of a store, and the migrations that lead to the current one.

use sha2::{Digest, Sha384};

use super::sql::query;
use super::{Db, Location, StoreError};

/// A released migration never changes: its checksum is in every store.
const MIGRATIONS: &[(&str, &str)] = &[
    (
        "keys and tokens",
        include_str!("../../../migrations/0001_keys_and_tokens.sql"),
    ),
    ("xmss", include_str!("../../../migrations/0002_xmss.sql")),
    (
        "identity",
        include_str!("../../../migrations/0003_identity.sql"),
    ),
];

pub(super) const FORMAT: i64 = MIGRATIONS.len() as i64;

/// The table that sqlx's migrator keeps, which made formats 1 and 2.
const MAKE_TABLE: &str = "CREATE TABLE IF NOT EXISTS _sqlx_migrations (
    version BIGINT PRIMARY KEY,
    description TEXT NOT NULL,
    installed_on TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
    success BOOLEAN NOT NULL,
    checksum BYTEA NOT NULL,
    execution_time BIGINT NOT NULL
)";

impl Db {
    /// Connects to read a store in the format that it has. Needs no right but to read.
    pub(super) async fn as_found(location: &Location) -> Result<Self, StoreError> {
        let mut db = Self::connect(location).await?;
        db.read_format().await?;
        Ok(db)
    }

    /// Connects to a store that exists, and brings it to the current format.
    pub(super) async fn upgraded(location: &Location) -> Result<Self, StoreError> {
        let mut db = Self::as_found(location).await?;
        db.head().await?;
        db.upgrade().await?;
        Ok(db)
    }

    /// A database without our tables has format 0.
    pub(super) async fn read_format(&mut self) -> Result<(), StoreError> {
        self.format = 0;
        let table = self.fetch(query(self.dialect().find_migrations)).await?;
        if table.is_empty() {
            return Ok(());
        }
        let applied = query("SELECT version, checksum FROM _sqlx_migrations ORDER BY version");
        for row in self.fetch(applied).await? {
            let version = row.number(0)?;
            let Some((_, script)) = MIGRATIONS
                .get(self.format as usize)
                .filter(|_| version <= FORMAT)
            else {
                return Err(StoreError::NewerFormat(version));
            };
            if row.bytes(1)? != Sha384::digest(script)[..] {
                return Err(StoreError::ForeignMigration(version));
            }
            self.format += 1;
        }
        Ok(())
    }

    /// Begins a transaction in which nobody else makes a store here or changes its format.
    pub(super) async fn lock_format(&mut self) -> Result<(), StoreError> {
        self.run(self.dialect().begin_write).await?;
        self.run_long(self.dialect().lock_format).await?;
        self.read_format().await
    }

    /// Applies the missing migrations, after [`Db::lock_format`].
    pub(super) async fn migrate(&mut self) -> Result<(), StoreError> {
        let outcome = self.apply_missing().await;
        outcome.map_err(|cause| StoreError::Migration(Box::new(cause)))
    }

    async fn apply_missing(&mut self) -> Result<(), StoreError> {
        if self.format == 0 {
            self.run(MAKE_TABLE).await?;
        }
        for (name, script) in &MIGRATIONS[self.format as usize..] {
            self.run_long(script).await?;
            self.format += 1;
            let record = query(
                "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES ($1, $2, TRUE, $3, 0)",
            );
            let checksum = Sha384::digest(script);
            self.execute(record.number(self.format).text(name).bytes(&checksum))
                .await?;
        }
        match self.try_head().await? {
            Some(head) => {
                self.execute(query("UPDATE store SET identity = $1").text(&head.identity))
                    .await
            }
            None => Ok(()),
        }
    }

    pub(super) async fn upgrade(&mut self) -> Result<(), StoreError> {
        if self.format < FORMAT {
            self.lock_format().await?;
            self.migrate().await?;
            self.commit().await?;
        }
        Ok(())
    }
}
