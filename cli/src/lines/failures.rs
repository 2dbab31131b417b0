//! Rows that fail while the run goes on.

use crate::failure::{Exit, Failure, Result, note};

const MAX_NAMED: u64 = 20;
const MARKER_START: &str = "failed:line-";

/// Names the first few on standard error, and counts all.
pub struct Failures {
    /// Of the file.
    name: String,
    pub count: u64,
}

impl Failures {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            count: 0,
        }
    }

    pub fn add(&mut self, line: u64, problem: &str, bar: &indicatif::ProgressBar) {
        self.count += 1;
        if self.count <= MAX_NAMED {
            bar.suspend(|| note(format_args!("{}, line {line}: {problem}", self.name)));
        }
    }

    /// `fate` says what became of them.
    pub fn check(&self, rows: u64, fate: &str) -> Result<()> {
        match self.count {
            0 => Ok(()),
            count => Err(
                Failure::new(Exit::Failed, format!("{count} of {rows} lines failed")).hint(fate),
            ),
        }
    }
}

/// What stands in the output for a failed row. It equals nothing else, in this run or another.
pub struct Marker {
    run: u64,
}

impl Marker {
    pub fn new() -> Result<Self> {
        let run = getrandom::u64().map_err(|error| Failure::new(Exit::Failed, error))?;
        Ok(Self { run })
    }

    pub fn of(&self, line: u64) -> String {
        format!("{MARKER_START}{line}:{:016x}", self.run)
    }

    pub fn is_one(text: &[u8]) -> bool {
        let rest = text.strip_prefix(MARKER_START.as_bytes());
        rest.is_some_and(|rest| {
            rest.iter()
                .all(|&byte| byte.is_ascii_hexdigit() || byte == b':')
        })
    }
}
