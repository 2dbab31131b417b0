//! Finds the jobs of a JSON batch without reading them.

use std::ops::Range;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::error::{cause, invalid_field, missing_field, unknown_field};
use super::{Error, bom_length};

/// Yields the byte range of each job in `{"jobs": [...]}`, checking only the syntax.
///
/// So a server can count a batch before it runs any of it, pause between jobs, and let a fault
/// inside one job fail that job alone.
pub struct BatchSplitter<'a> {
    text: &'a [u8],
    at: usize,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Start,
    AfterJob,
    Done,
}

impl<'a> BatchSplitter<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            at: 0,
            state: State::Start,
        }
    }

    fn skip_space(&mut self) {
        while let Some(b' ' | b'\t' | b'\r' | b'\n') = self.text.get(self.at) {
            self.at += 1;
        }
    }

    fn eat(&mut self, token: u8) -> bool {
        self.skip_space();
        let found = self.text.get(self.at) == Some(&token);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, token: u8, what: &str) -> Result<(), Error> {
        match self.eat(token) {
            true => Ok(()),
            false => Err(self.unexpected(what)),
        }
    }

    fn unexpected(&self, what: &str) -> Error {
        Error::syntax(format_args!("expected {what} at byte {}", self.at))
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        let mut values = serde_json::Deserializer::from_slice(&self.text[self.at..]).into_iter();
        let value = values.next().ok_or_else(|| self.unexpected("a value"))?;
        let value = value.map_err(|error| {
            Error::syntax(format_args!(
                "{} in the value at byte {}",
                cause(&error),
                self.at
            ))
        })?;
        self.at += values.byte_offset();
        Ok(value)
    }

    /// Reads `"jobs":`.
    fn field_name(&mut self) -> Result<(), Error> {
        self.expect(b'"', "the field `jobs`")?;
        self.at -= 1;
        let name: String = self.value()?;
        if name != "jobs" {
            return Err(unknown_field::<serde_json::Error>(&name, &["jobs"]).into());
        }
        self.expect(b':', "`:`")
    }

    fn open(&mut self) -> Result<(), Error> {
        self.at = bom_length(self.text)?;
        self.expect(b'{', "an object with the field `jobs`")?;
        if self.eat(b'}') {
            return Err(missing_field::<serde_json::Error>("jobs").into());
        }
        self.field_name()?;
        match self.eat(b'[') {
            true => Ok(()),
            false => Err(invalid_field::<serde_json::Error>("jobs", "expected a list").into()),
        }
    }

    fn close(&mut self) -> Result<(), Error> {
        if self.eat(b',') {
            self.field_name()?;
            return Err(invalid_field::<serde_json::Error>("jobs", "it is given twice").into());
        }
        self.expect(b'}', "`}`")?;
        self.skip_space();
        match self.at == self.text.len() {
            true => Ok(()),
            false => Err(self.unexpected("the end of the text")),
        }
    }

    /// `known` is told where the job starts. It may give its end, if it has checked the syntax.
    #[inline]
    pub fn next_job(
        &mut self,
        known: impl FnOnce(usize) -> Option<usize>,
    ) -> Result<Option<Range<usize>>, Error> {
        let state = std::mem::replace(&mut self.state, State::Done);
        match state {
            State::Start => self.open()?,
            State::AfterJob => {}
            State::Done => return Ok(None),
        }
        if self.eat(b']') {
            return self.close().map(|()| None);
        }
        if let State::AfterJob = state {
            self.expect(b',', "`,` or `]`")?;
        }
        self.skip_space();
        let start = self.at;
        match known(start) {
            Some(end) => self.at = end,
            None => _ = self.value::<IgnoredAny>()?,
        }
        self.state = State::AfterJob;
        Ok(Some(start..self.at))
    }
}

impl Iterator for BatchSplitter<'_> {
    type Item = Result<Range<usize>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_job(|_| None).transpose()
    }
}
