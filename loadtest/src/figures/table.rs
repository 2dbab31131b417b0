//! Markdown tables.

use std::fmt;

#[derive(serde::Serialize)]
pub struct Table {
    title: &'static str,
    header: &'static [&'static str],
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &'static str, header: &'static [&'static str]) -> Self {
        Self {
            title,
            header,
            rows: Vec::new(),
        }
    }

    /// Each row has one figure, and what it was worked out from.
    pub fn of_cases(title: &'static str) -> Self {
        Self::new(title, &["case", "measured", "from"])
    }

    pub fn add(&mut self, row: impl Into<Vec<String>>) {
        self.rows.push(row.into());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "### {}\n\n| {} |", self.title, self.header.join(" | "))?;
        writeln!(f, "|{}", "---|".repeat(self.header.len()))?;
        self.rows
            .iter()
            .try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}
