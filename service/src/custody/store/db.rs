//! One connection to either database, with a deadline on every statement.

use std::path::Path;
use std::time::Duration;

use super::format::FORMAT;
use super::postgres::{Postgres, Settings};
use super::sql::{Query, Row, query};
use super::sqlite::Sqlite;
use super::{FileId, Location, StoreError};

/// A second longer than the wait for a lock, so that the database's own message comes first.
const STATEMENT_DEADLINE: Duration = Duration::from_secs(5);

/// For what may take time with the size of the store.
const LONG_DEADLINE: Duration = Duration::from_secs(120);

/// The statements that differ.
pub(super) struct Dialect {
    pub begin_read: &'static str,
    pub begin_write: &'static str,
    /// Waits for other writers, unless `begin_write` has.
    pub lock_store: &'static str,
    /// The same, where there may be no tables yet.
    pub lock_format: &'static str,
    /// Lets a write stand idle for as long as the other end of a copy takes.
    pub allow_idling: &'static str,
    /// Gives a row if there is a table of migrations.
    pub find_migrations: &'static str,
}

const SQLITE: Dialect = Dialect {
    begin_read: "BEGIN",
    begin_write: "BEGIN IMMEDIATE",
    lock_store: "",
    lock_format: "",
    allow_idling: "",
    find_migrations: "SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations'",
};

/// Nothing here outlasts its transaction, so a pooler may hand the session on.
const POSTGRES: Dialect = Dialect {
    begin_read: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    // A replica that is cut off must not keep the write lock, and a commit must reach the disk.
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '4s';
                  SET LOCAL idle_in_transaction_session_timeout = '10s';
                  SELECT set_config('synchronous_commit', 'on', true)
                  WHERE current_setting('synchronous_commit') = 'off'",
    lock_store: "SELECT id FROM store FOR UPDATE",
    // The number spells `eccd`.
    lock_format: "SET LOCAL lock_timeout = '100s'; SELECT pg_advisory_xact_lock(1701012324)",
    allow_idling: "SET LOCAL idle_in_transaction_session_timeout = 0",
    find_migrations:
        "SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                      WHERE relname = '_sqlx_migrations' AND nspname = ANY (current_schemas(false))",
};

enum Connection {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

/// Drop it after any error: a statement that missed its deadline may still be running.
pub(crate) struct Db {
    connection: Connection,
    pub(super) location: Location,
    /// The format that reads expect. Writes need the current one.
    pub(super) format: i64,
}

async fn within<T>(
    deadline: Duration,
    work: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    let outcome = tokio::time::timeout(deadline, work).await;
    outcome.map_err(|_| StoreError::Timeout)?
}

impl Connection {
    async fn run(&mut self, script: &'static str) -> Result<(), StoreError> {
        match self {
            _ if script.is_empty() => Ok(()),
            Self::Sqlite(sqlite) => sqlite.run(script).await,
            Self::Postgres(postgres) => postgres.run(script).await,
        }
    }

    async fn fetch(&mut self, query: Query) -> Result<Vec<Row>, StoreError> {
        match self {
            Self::Sqlite(sqlite) => sqlite.fetch(query).await,
            Self::Postgres(postgres) => postgres.fetch(query).await,
        }
    }
}

impl Db {
    /// To a database that exists.
    pub async fn connect(location: &Location) -> Result<Self, StoreError> {
        let connection = match location {
            Location::File(path) if !path.exists() => {
                return Err(StoreError::NoStore(location.to_string()));
            }
            Location::File(path) => {
                Connection::Sqlite(within(STATEMENT_DEADLINE, Sqlite::connect(path)).await?)
            }
            Location::Server(url) => {
                let settings = Settings::new(&url.0, |name| std::env::var(name).ok())?;
                let deadline = settings.connect_timeout.unwrap_or(STATEMENT_DEADLINE);
                Connection::Postgres(within(deadline, Postgres::connect(settings)).await?)
            }
        };
        Ok(Self {
            connection,
            location: location.clone(),
            format: FORMAT,
        })
    }

    /// Opens a file to be read, and checks that it is whole.
    pub(super) async fn read_only(path: &Path) -> Result<Self, StoreError> {
        let mut connection = Connection::Sqlite(Sqlite::read_only(path).await?);
        let check = connection.fetch(query("PRAGMA integrity_check(1)"));
        for verdict in within(LONG_DEADLINE, check).await? {
            if verdict.text(0)? != "ok" {
                return Err(StoreError::Database("the file is damaged".into()));
            }
        }
        Ok(Self {
            connection,
            location: Location::File(path.to_owned()),
            format: FORMAT,
        })
    }

    /// The SQLite file that is open.
    pub fn file(&self) -> Option<FileId> {
        match &self.connection {
            Connection::Sqlite(sqlite) => sqlite.file(),
            Connection::Postgres(_) => None,
        }
    }

    pub(super) fn dialect(&self) -> &'static Dialect {
        match self.connection {
            Connection::Sqlite(_) => &SQLITE,
            Connection::Postgres(_) => &POSTGRES,
        }
    }

    pub async fn run(&mut self, script: &'static str) -> Result<(), StoreError> {
        within(STATEMENT_DEADLINE, self.connection.run(script)).await
    }

    pub(super) async fn run_long(&mut self, script: &'static str) -> Result<(), StoreError> {
        within(LONG_DEADLINE, self.connection.run(script)).await
    }

    pub(super) async fn execute(&mut self, query: Query) -> Result<(), StoreError> {
        self.fetch(query).await.map(drop)
    }

    pub(super) async fn fetch(&mut self, query: Query) -> Result<Vec<Row>, StoreError> {
        within(STATEMENT_DEADLINE, self.connection.fetch(query)).await
    }

    /// For a connection that has been idle: makes the next reads show what is in the file now.
    pub async fn look_again(&mut self) -> Result<(), StoreError> {
        if let Connection::Sqlite(sqlite) = &self.connection {
            sqlite.check_files()?;
            self.run("PRAGMA shrink_memory").await?;
        }
        Ok(())
    }

    /// Returns once the write is on the disk, in the file that has the store's name.
    pub async fn commit(&mut self) -> Result<(), StoreError> {
        self.run("COMMIT").await?;
        if let Connection::Sqlite(sqlite) = &self.connection {
            sqlite.check_files()?;
        }
        // The write is safe in the log even if the disk has no room for this.
        self.settle().await.ok();
        Ok(())
    }

    pub async fn rollback(&mut self) -> Result<(), StoreError> {
        self.run("ROLLBACK").await
    }

    /// Brings SQLite's one file up to date, which also removes old copies of overwritten rows.
    pub async fn settle(&mut self) -> Result<(), StoreError> {
        match &mut self.connection {
            Connection::Sqlite(sqlite) => within(LONG_DEADLINE, sqlite.settle()).await,
            Connection::Postgres(_) => Ok(()),
        }
    }

    /// Leaves an SQLite store as one file, unless another process has it open.
    pub async fn close(self) -> Result<(), StoreError> {
        match self.connection {
            Connection::Sqlite(sqlite) => within(STATEMENT_DEADLINE, sqlite.close()).await,
            Connection::Postgres(postgres) => within(STATEMENT_DEADLINE, postgres.close()).await,
        }
    }
}
