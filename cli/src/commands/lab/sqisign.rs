//! `lab sqisign-verify`.

use std::path::PathBuf;

use clap::Args;
use eccd_lab::sqisign::{self, Job};
use serde::Deserialize;
use serde_json::json;

use crate::args::Globals;
use crate::failure::{Exit, Failure, Result, note};
use crate::output::print_line;
use crate::reader::{ReadArgs, Row, Shape};

/// Lines are verified together until there are this many, or they hold this much.
const BATCH_LINES: usize = 64;
const BATCH_BYTES: usize = 32 << 20;

/// The bytes of a key and of a signature, at levels 1, 3 and 5.
const SIZES: [(usize, usize); 3] = [(83, 200), (129, 306), (169, 406)];

#[derive(Args)]
#[command(mut_arg("header_line", |line| line.hide(true)))]
#[command(after_help = r#"A line is {"pk": HEX, "msg": HEX, "sig": HEX}, at level 1, 3 or 5."#)]
pub struct Verify {
    /// The signatures, or `-` for standard input. Blank lines are passed over
    #[arg(value_name = "FILE")]
    file: PathBuf,

    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct HexLine {
    pk: String,
    msg: String,
    sig: String,
}

struct Signed {
    line: u64,
    public_key: Vec<u8>,
    message: Vec<u8>,
    signature: Vec<u8>,
}

impl Signed {
    fn parse(row: &Row) -> Result<Self, String> {
        if let Some(problem) = &row.problem {
            return Err(problem.clone());
        }
        let fields: HexLine = serde_json::from_slice(row.text())
            .map_err(|error| error.to_string().replace("at line 1 column", "at column"))?;
        let bytes = |name, text: &str| {
            base16ct::mixed::decode_vec(text).map_err(|_| format!("{name} is not hex"))
        };
        Ok(Self {
            line: row.line,
            public_key: bytes("pk", &fields.pk)?,
            message: bytes("msg", &fields.msg)?,
            signature: bytes("sig", &fields.sig)?,
        })
    }

    fn job(&self) -> Job<'_> {
        Job {
            public_key: &self.public_key,
            message: &self.message,
            signature: &self.signature,
        }
    }
}

/// Prints the verdicts, and gives the number of invalid signatures.
fn judge(globals: &Globals, batch: &[Signed]) -> Result<usize> {
    let jobs: Vec<_> = batch.iter().map(Signed::job).collect();
    let verdicts = sqisign::verify(globals.engine()?, &jobs);
    for (signed, &valid) in batch.iter().zip(&verdicts) {
        let sizes @ (key, signature) = (signed.public_key.len(), signed.signature.len());
        if !SIZES.contains(&sizes) {
            note(format_args!(
                "line {}: no level of SQIsign 3.0 has a key of {key} bytes with a signature of {signature}",
                signed.line
            ));
        }
        match globals.json {
            true => print_line(json!({"line": signed.line, "valid": valid}))?,
            false => print_line(if valid { "valid" } else { "invalid" })?,
        }
    }
    Ok(verdicts.iter().filter(|&&valid| !valid).count())
}

impl Verify {
    pub fn run(self, globals: &Globals) -> Result<()> {
        let mut reader = self.read.open(&self.file, Shape::List)?;
        reader.bar.finish_and_clear();
        let (mut batch, mut held, mut total, mut invalid) = (Vec::new(), 0, 0, 0);
        let ending = loop {
            let row = match reader.next() {
                Ok(Some(row)) => row,
                end => break end.map(drop),
            };
            if row.problem.is_some() || !row.text().trim_ascii().is_empty() {
                match Signed::parse(&row) {
                    Ok(signed) => batch.push(signed),
                    Err(problem) => break Err(unreadable(&reader.name, &row, &problem)),
                }
                (held, total) = (held + row.raw.len(), total + 1);
            }
            if batch.len() == BATCH_LINES || held > BATCH_BYTES || !reader.has_ready() {
                invalid += judge(globals, &batch)?;
                (batch, held) = (Vec::new(), 0);
            }
        };
        invalid += judge(globals, &batch)?;
        ending?;
        match (total, invalid) {
            (0, _) => Err(Failure::usage(format!("{} has no signatures", reader.name))),
            (_, 0) => Ok(()),
            _ => Err(Failure::new(
                Exit::Failed,
                format!("invalid signatures: {invalid} of {total}"),
            )),
        }
    }
}

fn unreadable(name: &str, row: &Row, problem: &str) -> Failure {
    Failure::usage(format!("{name}, line {}: {problem}", row.line))
        .hint(r#"each line is one whole {"pk": HEX, "msg": HEX, "sig": HEX}"#)
}
