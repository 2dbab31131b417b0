//! `pseudonymize`: a table in, and the same table out with some columns replaced.

mod cells;
mod pseudonym;
mod rows;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use eccd_engine::algorithm::Purpose;

use self::cells::Cells;
use self::rows::Rows;
use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::key_args::PrivateArgs;
use crate::lines::Pipeline;
use crate::output::OutArgs;
use crate::reader::{ReadArgs, Shape, ShortRows};
use crate::spelling::Spelling;

#[derive(Args)]
#[command(mut_arg("out", |out| out.help("Write the table to this file")))]
pub struct Pseudonymize {
    /// The table, or `-` for standard input
    #[arg(value_name = "FILE")]
    table: PathBuf,

    #[command(flatten)]
    key: PrivateArgs,

    /// The headings of the columns to replace. Each may name its spelling: email:email,tel:phone
    #[arg(long, value_name = "NAME[:RULE],…", required = true)]
    columns: Vec<String>,

    /// How identifiers are spelled before they are hashed, in a column that does not say
    #[arg(
        long = "as",
        value_name = "RULE",
        value_enum,
        default_value_t,
        ignore_case = true
    )]
    spelling: Spelling,

    /// The columns hold pseudonyms: move them to the current version of --key
    #[arg(long, requires = "key", conflicts_with_all = ["key_file", "key_version"])]
    rekey: bool,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Pseudonymize {
    /// A heading may hold a comma if it is in quotes, and a colon unless a rule's name follows it.
    fn columns(&self) -> (Vec<String>, Vec<Spelling>) {
        let mut is_quoted = false;
        let list = self.columns.join(",");
        let parts = list.split(|character| {
            is_quoted ^= character == '"';
            character == ',' && !is_quoted
        });
        parts.map(|given| self.column(given)).unzip()
    }

    fn column(&self, given: &str) -> (String, Spelling) {
        let ruled = given
            .rsplit_once(':')
            .and_then(|(name, rule)| Some((name, Spelling::named(rule.trim())?)));
        let (name, spelling) = ruled.unwrap_or((given, self.spelling));
        let unquoted = name
            .trim()
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        (unquoted.unwrap_or(name).into(), spelling)
    }

    pub async fn run(self, globals: &Globals) -> Result<()> {
        if globals.json {
            return Err(Failure::usage(
                "pseudonymize writes a table, so it takes no --json",
            ));
        }
        let (names, spellings) = self.columns();
        let purpose = match self
            .key
            .stored
            .algorithm
            .map(|algorithm| algorithm.purpose())
        {
            Some(Purpose::Oprf) => Purpose::Oprf,
            _ => Purpose::Multiply,
        };
        let (runner, key) = self.key.resolve(globals, purpose).await?;
        let cells = Cells::new(key, spellings, self.rekey)?;
        let reader = self
            .read
            .open(&self.table, Shape::Table(&names, ShortRows::Fail))?;
        let sink = self.out.draft()?;
        let Some(header) = reader.header() else {
            return sink.finish();
        };
        let (rows, head) = (
            Rows::new(cells, header, names, &reader.name)?,
            reader.head(true),
        );
        Pipeline {
            runner,
            reader,
            sink,
            head,
        }
        .run(Arc::new(rows))
        .await
    }
}
