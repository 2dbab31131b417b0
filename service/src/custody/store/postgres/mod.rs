//! A connection to PostgreSQL. It prepares no named statement, so it works through a pooler.

mod password;
mod settings;
mod tls;

use std::error::Error;

use tokio::task::JoinSet;
use tokio_postgres::Client;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres_rustls::MakeRustlsConnect;

pub(super) use self::settings::Settings;
use super::StoreError;
use super::sql::{Query, Row, Value};

pub(super) struct Postgres {
    client: Client,
    /// Dropping it closes the socket, even with a statement unanswered.
    socket: JoinSet<Result<(), tokio_postgres::Error>>,
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Database(match (error.as_db_error(), error.source()) {
            (Some(error), _) => error.message().into(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        })
    }
}

fn row_of(row: tokio_postgres::Row) -> Result<Row, StoreError> {
    let value = |column: usize| {
        let value = match *row.columns()[column].type_() {
            Type::INT8 => row.try_get::<_, Option<i64>>(column)?.map(Value::Number),
            Type::INT4 => row
                .try_get::<_, Option<i32>>(column)?
                .map(i64::from)
                .map(Value::Number),
            Type::TEXT => row.try_get::<_, Option<String>>(column)?.map(Value::Text),
            _ => row.try_get::<_, Option<Vec<u8>>>(column)?.map(Value::Bytes),
        };
        Ok(value.unwrap_or(Value::Null))
    };
    (0..row.len()).map(value).collect::<Result<_, _>>().map(Row)
}

impl Postgres {
    pub async fn connect(settings: Settings) -> Result<Self, StoreError> {
        let tls = MakeRustlsConnect::new(tls::client_config(&settings)?);
        let (client, socket) = settings.config.connect(tls).await?;
        Ok(Self {
            client,
            socket: JoinSet::from_iter([socket]),
        })
    }

    pub async fn run(&self, script: &str) -> Result<(), StoreError> {
        Ok(self.client.batch_execute(script).await?)
    }

    pub async fn fetch(&self, query: Query) -> Result<Vec<Row>, StoreError> {
        let values = Vec::from_iter(
            query
                .values
                .iter()
                .map(|value| -> (&(dyn ToSql + Sync), _) {
                    match value {
                        Value::Null => (&None::<i64>, Type::INT8),
                        Value::Number(number) => (number, Type::INT8),
                        Value::Text(text) => (text, Type::TEXT),
                        Value::Bytes(bytes) => (bytes, Type::BYTEA),
                    }
                }),
        );
        let rows = self.client.query_typed(&query.text, &values).await?;
        rows.into_iter().map(row_of).collect()
    }

    pub async fn close(mut self) -> Result<(), StoreError> {
        drop(self.client);
        self.socket.join_next().await;
        Ok(())
    }
}
