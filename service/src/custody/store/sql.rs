//! Statements and rows, in the form that both databases take.

use std::borrow::Cow;

use super::StoreError;

pub(super) enum Value {
    Null,
    Number(i64),
    Text(String),
    Bytes(Vec<u8>),
}

/// Its text is ours alone: whatever else it needs is bound to `$1`, `$2` and so on.
pub(super) struct Query {
    pub text: Cow<'static, str>,
    pub values: Vec<Value>,
}

pub(super) fn query(text: impl Into<Cow<'static, str>>) -> Query {
    Query {
        text: text.into(),
        values: Vec::new(),
    }
}

impl Query {
    pub fn number(self, number: impl Into<i64>) -> Self {
        self.bind(Value::Number(number.into()))
    }

    pub fn text(self, text: &str) -> Self {
        self.bind(Value::Text(text.into()))
    }

    pub fn bytes(self, bytes: &[u8]) -> Self {
        self.bind(Value::Bytes(bytes.into()))
    }

    fn bind(mut self, value: Value) -> Self {
        self.values.push(value);
        self
    }
}

pub(super) struct Row(pub Vec<Value>);

fn mistyped() -> StoreError {
    StoreError::Database("a column holds a value of the wrong type or range".into())
}

impl Row {
    pub fn is_null(&self, column: usize) -> bool {
        matches!(self.0[column], Value::Null)
    }

    pub fn number<T: TryFrom<i64>>(&self, column: usize) -> Result<T, StoreError> {
        match self.0[column] {
            Value::Number(number) => number.try_into().map_err(|_| mistyped()),
            _ => Err(mistyped()),
        }
    }

    pub fn flag(&self, column: usize) -> Result<bool, StoreError> {
        Ok(self.number::<i64>(column)? != 0)
    }

    pub fn text(&self, column: usize) -> Result<String, StoreError> {
        match &self.0[column] {
            Value::Text(text) => Ok(text.clone()),
            _ => Err(mistyped()),
        }
    }

    pub fn bytes(&self, column: usize) -> Result<Vec<u8>, StoreError> {
        match &self.0[column] {
            Value::Bytes(bytes) => Ok(bytes.clone()),
            _ => Err(mistyped()),
        }
    }
}
