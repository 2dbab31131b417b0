use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args};
use eccd_engine::algorithm::Purpose;
use eccd_engine::error::{Error, Reason};
use eccd_proto::v1::MultiplyRequest;

use super::shared::input::InputArgs;
use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::files::Encoded;
use crate::key_args::{PrivateArgs, with_key};
use crate::lines::LinesArgs;
use crate::output::{OutArgs, Privacy};

#[derive(Args)]
#[command(group = ArgGroup::new("input").args(["message", "file", "lines", "point"]))]
#[command(group = ArgGroup::new("form").args(["dst", "point", "points"]).required(true))]
pub struct Multiply {
    #[command(flatten)]
    key: PrivateArgs,

    /// Hash each message to the group first, under this tag: text unique to your application
    #[arg(long, short, value_name = "TEXT", requires = "input", value_parser = NonEmptyStringValueParser::new())]
    dst: Option<String>,

    /// Multiply this point, in hex or base64
    #[arg(long, value_name = "POINT")]
    point: Option<Encoded>,

    /// Multiply the points in this file, or in that of --lines: another party's output
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with_all = ["message", "file"])]
    points: Option<Option<PathBuf>>,

    /// The points were made under this older version of --key: give them as under the current one
    #[arg(long, value_name = "N", requires = "key", conflicts_with_all = ["dst", "key_file", "key_version"])]
    from_key_version: Option<u32>,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    lines: LinesArgs,

    #[command(flatten)]
    out: OutArgs,
}

pub fn read_point(line: &[u8]) -> eccd_engine::error::Result<Vec<u8>> {
    let text = str::from_utf8(line).unwrap_or_default().trim();
    let problem = match text.parse() {
        Ok(Encoded(point)) if !point.is_empty() => return Ok(point),
        _ if text.is_empty() => "it is blank, and holds no point",
        _ => "it is not a point in hex or base64",
    };
    Err(Error::new(Reason::InvalidField, problem))
}

impl Multiply {
    pub async fn run(mut self, globals: &Globals) -> Result<()> {
        if let Some(path) = self.points.take() {
            if path.is_some() == self.lines.is_given() {
                return Err(Failure::usage("--points needs one file")
                    .hint("write --points FILE, or --lines FILE --points"));
            }
            self.lines.hold_encoded_values(path);
        }
        let (runner, mut key) = self.key.resolve(globals, Purpose::Multiply).await?;
        key.pin_version();
        let (dst, from_key_version) = (self.dst.unwrap_or_default(), self.from_key_version);
        // A version that is refused would fail every line alike; any point shows that at once.
        let probe = from_key_version.map(|_| key.public_key().map(Vec::from));
        let hashes = !dst.is_empty();
        let request = move |input: Vec<u8>| {
            let (message, point) = match hashes {
                true => (Some(input), None),
                false => (None, Some(input)),
            };
            let dst = dst.clone();
            with_key!(key, MultiplyRequest.private_key { point, message, dst, from_key_version })
        };
        if self.lines.is_given() {
            if let Some(point) = probe {
                runner.run(request(point?)).await?;
            }
            let request = move |line: &[u8]| match hashes {
                true => Ok(request(line.to_vec())),
                false => read_point(line).map(&request),
            };
            let run = self
                .lines
                .map(globals, runner, &self.out, request, |answer| &answer.point);
            return run.await;
        }
        let input = match self.point {
            Some(Encoded(point)) => point,
            None => self.input.read(&runner)?,
        };
        let answer = runner.run(request(input)).await?;
        let parts = [("point", &answer.point[..])];
        self.out.show(globals, &answer, Privacy::Public, &parts)
    }
}
