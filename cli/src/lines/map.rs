//! `--lines`: the same job on each line of a file, and one value from each answer.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use eccd_proto::client::Error as JobError;
use eccd_proto::v1::ErrorResponse;
use eccd_proto::v1::job::Request;
use eccd_proto::{JobRequest, json};

use super::{Marker, Pipeline, RowJob, answer, refusal};
use crate::args::Globals;
use crate::failure::{Result, note};
use crate::output::{OutArgs, Privacy};
use crate::reader::{ReadArgs, Row, Shape, check_list};
use crate::runner::{Outcome, Runner};
use crate::spelling::Spelling;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("reading").args(["any_bytes", "csv_column", "input_encoding", "header_line"]).multiple(true).requires("lines"))]
pub struct LinesArgs {
    /// Take each line of this file, or of standard input for `-`, and give one line for each
    #[arg(long, value_name = "FILE")]
    lines: Option<PathBuf>,

    /// Take lines as they are, though they are not UTF-8 or hold control characters
    #[arg(long)]
    any_bytes: bool,

    /// The file is CSV: take the cells under this heading
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    csv_column: Option<String>,

    #[command(flatten)]
    read: ReadArgs,

    #[arg(skip)]
    encoded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Identifiers,
    AnyBytes,
    /// Values in hex or base64, which the request reads.
    Encoded,
}

impl LinesArgs {
    /// The lines, of `path` if there is one, spell values in hex or base64.
    pub fn hold_encoded_values(&mut self, path: Option<PathBuf>) {
        self.lines = path.or(self.lines.take());
        self.encoded = true;
    }

    pub fn is_given(&self) -> bool {
        self.lines.is_some()
    }

    /// Runs `request` of each line and writes `value` of its answer. An `Err` fails that line.
    pub async fn map<R: JobRequest>(
        &self,
        globals: &Globals,
        runner: Runner,
        out: &OutArgs,
        request: impl Fn(&[u8]) -> eccd_engine::error::Result<R> + Send + Sync + 'static,
        value: fn(&R::Response) -> &[u8],
    ) -> Result<()> {
        let path = self
            .lines
            .as_deref()
            .expect("the caller has checked `is_given`");
        let read = ReadArgs {
            keeps_controls: self.any_bytes,
            ..self.read.clone()
        };
        let reader = read.open(path, Shape::of_column(&self.csv_column))?;
        let job = Arc::new(Map {
            request: Box::new(request),
            value,
            json: globals.json,
            content: match (self.encoded, self.any_bytes) {
                (true, _) => Content::Encoded,
                (_, true) => Content::AnyBytes,
                _ => Content::Identifiers,
            },
            list_name: self.csv_column.is_none().then(|| reader.name.clone()),
            marker: Marker::new()?,
            blank: AtomicU64::new(0),
            respelled: AtomicU64::new(0),
        });
        let (sink, head) = (out.open(Privacy::Public)?, Vec::new());
        let outcome = Pipeline {
            runner,
            reader,
            sink,
            head,
        }
        .run(job.clone())
        .await;
        job.note_surprises();
        outcome
    }
}

type MakeRequest<R> = dyn Fn(&[u8]) -> eccd_engine::error::Result<R> + Send + Sync;

struct Map<R: JobRequest> {
    request: Box<MakeRequest<R>>,
    value: fn(&R::Response) -> &[u8],
    json: bool,
    content: Content,
    /// Of the file, unless it is a table.
    list_name: Option<String>,
    marker: Marker,
    blank: AtomicU64,
    /// Identifiers that [`Spelling::Text`] would change or refuse.
    respelled: AtomicU64,
}

impl<R: JobRequest> Map<R> {
    fn cell<'a>(&self, row: &'a Row) -> Cow<'a, [u8]> {
        match (self.content, &self.list_name) {
            (Content::Identifiers, None) => row.identifier(0),
            _ => row.value(0),
        }
    }

    fn note_surprises(&self) {
        if let count @ 1.. = self.blank.load(Relaxed) {
            note(format_args!("note: blank lines ({count}) stay blank"));
        }
        if let count @ 1.. = self.respelled.load(Relaxed) {
            note(format_args!(
                "note: identifiers that `--as text` would spell differently ({count}) were taken as they stand; \
                 `eccctl match` and `eccctl pseudonymize` even out case, spaces and Unicode forms"
            ));
        }
    }
}

impl<R: JobRequest> RowJob for Map<R> {
    fn notice(&self, row: &Row) -> Result<()> {
        if self.content != Content::Identifiers {
            return Ok(());
        }
        if let (1, Some(name)) = (row.line, &self.list_name) {
            check_list(name, row, true, "--any-bytes")?;
        }
        let (cell, identifier) = (self.cell(row), row.identifier(0));
        let is_plain = Spelling::Text
            .spell(&identifier)
            .is_ok_and(|text| text.as_bytes() == &*cell);
        if !is_plain
            && Spelling::Exact
                .spell(&cell)
                .is_ok_and(|text| !text.is_empty())
        {
            self.respelled.fetch_add(1, Relaxed);
        }
        Ok(())
    }

    fn request(&self, row: &Row, _: usize) -> eccd_engine::error::Result<Option<Request>> {
        let cell = self.cell(row);
        let is_blank = match self.content {
            Content::Identifiers => Spelling::Exact.spell(&cell).map_err(refusal)?.is_empty(),
            Content::AnyBytes => cell.is_empty(),
            Content::Encoded => false,
        };
        (!is_blank)
            .then(|| (self.request)(&cell).map(Into::into))
            .transpose()
    }

    fn write(
        &self,
        row: &Row,
        outcomes: &mut [Option<Outcome>],
        line: &mut Vec<u8>,
    ) -> Result<Option<String>, JobError> {
        let mut problem = None;
        match outcomes[0].take().map(answer::<R>).transpose()? {
            None => {
                self.blank.fetch_add(1, Relaxed);
                line.extend(if self.json { &b"{}"[..] } else { b"" });
            }
            Some(Ok(response)) if self.json => json::write(&response, line),
            Some(Ok(response)) => {
                let (value, start) = ((self.value)(&response), line.len());
                line.resize(start + 2 * value.len(), 0);
                base16ct::lower::encode(value, &mut line[start..]).expect("there is room");
            }
            Some(Err(error)) => {
                problem = Some(error.message.clone());
                let error = Some(error.into());
                match self.json {
                    true => json::write(&ErrorResponse { error }, line),
                    false => line.extend(self.marker.of(row.line).as_bytes()),
                }
            }
        }
        line.push(b'\n');
        Ok(problem)
    }
}
