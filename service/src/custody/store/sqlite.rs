//! A connection to SQLite, which notices when its files are taken from under it.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteRow};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, Row as _, TypeInfo, ValueRef};

use super::StoreError;
use super::sql::{Query, Row, Value};

const SET_UP: &str = "PRAGMA busy_timeout = 4000; PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
    SELECT 1 FROM sqlite_schema LIMIT 0";
const SQLITE_BUSY: &str = "5";

/// Tells a file from another that has taken its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FileId(u64, u64);

impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata()
            .ok()
            .map(|file| Self(file.dev(), file.ino()))
    }
}

pub(super) struct Sqlite {
    connection: sqlx::SqliteConnection,
    path: PathBuf,
    /// The database, its log and the log's index, as they were opened.
    files: [(PathBuf, Option<FileId>); 3],
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(match error.as_database_error() {
            Some(error) => error.message().into(),
            None => error.to_string(),
        })
    }
}

/// SQLite keeps its other files beside the target of a link.
fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.canonicalize().unwrap_or(path.into()).into_os_string();
    name.push(suffix);
    name.into()
}

fn log_has_changes(log: &Path) -> bool {
    log.metadata().is_ok_and(|log| log.len() > 0)
}

fn bound(query: Query) -> sqlx::query::Query<'static, sqlx::Sqlite, SqliteArguments> {
    let statement = sqlx::query(AssertSqlSafe(query.text));
    let values = query.values.into_iter();
    values.fold(statement, |statement, value| match value {
        Value::Null => statement.bind(None::<i64>),
        Value::Number(number) => statement.bind(number),
        Value::Text(text) => statement.bind(text),
        Value::Bytes(bytes) => statement.bind(bytes),
    })
}

fn row_of(row: SqliteRow) -> Result<Row, StoreError> {
    let value = |column| {
        let raw = row.try_get_raw(column)?;
        Ok(match raw.type_info().name() {
            _ if raw.is_null() => Value::Null,
            "INTEGER" => Value::Number(row.try_get(column)?),
            "TEXT" => Value::Text(row.try_get(column)?),
            _ => Value::Bytes(row.try_get(column)?),
        })
    };
    (0..row.len()).map(value).collect::<Result<_, _>>().map(Row)
}

impl Sqlite {
    async fn open(path: &Path, options: SqliteConnectOptions) -> Result<Self, StoreError> {
        // A relative name could be taken for a `file:` URL.
        let path = std::path::absolute(path).map_err(StoreError::file("find", path))?;
        let files = [
            (path.clone(), FileId::of(&path)),
            (beside(&path, "-wal"), None),
            (beside(&path, "-shm"), None),
        ];
        let options = options.filename(&path).disable_statement_logging();
        Ok(Self {
            connection: options.connect().await?,
            path,
            files,
        })
    }

    pub async fn connect(path: &Path) -> Result<Self, StoreError> {
        let mut this = Self::open(path, SqliteConnectOptions::new()).await?;
        // Turning a new file's log on does not wait for another process that does the same.
        while let Err(error) = this.connection.execute(SET_UP).await {
            let code = error.as_database_error().and_then(|error| error.code());
            if code.as_deref() != Some(SQLITE_BUSY) {
                return Err(error.into());
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        for (path, id) in &mut this.files[1..] {
            *id = FileId::of(path);
        }
        Ok(this)
    }

    /// Writes nothing, so the file may be on a read-only disk.
    pub async fn read_only(path: &Path) -> Result<Self, StoreError> {
        let whole = !log_has_changes(&beside(path, "-wal"));
        let options = SqliteConnectOptions::new().read_only(true).immutable(whole);
        Self::open(path, options).await
    }

    pub async fn run(&mut self, script: &'static str) -> Result<(), StoreError> {
        Ok(self.connection.execute(script).await.map(drop)?)
    }

    pub async fn fetch(&mut self, query: Query) -> Result<Vec<Row>, StoreError> {
        let rows = bound(query).fetch_all(&mut self.connection).await?;
        rows.into_iter().map(row_of).collect()
    }

    pub fn file(&self) -> Option<FileId> {
        self.files[0].1
    }

    /// SQLite would go on writing to a file that has been deleted.
    pub fn check_files(&self) -> Result<(), StoreError> {
        match self.files.iter().all(|(path, id)| FileId::of(path) == *id) {
            true => Ok(()),
            false => Err(StoreError::Replaced(self.path.display().to_string())),
        }
    }

    /// Empties the log into the database, unless that would mean waiting for a reader. Left there,
    /// it would hide a file that is copied over the database, and then be mixed into that.
    pub async fn settle(&mut self) -> Result<(), StoreError> {
        if !log_has_changes(&self.files[1].0) {
            return Ok(());
        }
        let checkpoint = "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)";
        let outcome = self.run(checkpoint).await;
        self.run("PRAGMA busy_timeout = 4000").await.and(outcome)
    }

    pub async fn close(self) -> Result<(), StoreError> {
        Ok(self.connection.close().await?)
    }
}
