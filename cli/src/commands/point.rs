//! `point encode` and `point decode`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, Args, Subcommand};
use eccd_engine::algorithm::{Algorithm, Purpose};
use eccd_engine::encoding::curve_codec;
use eccd_ffi::{Codec, Encoding};
use eccd_proto::JobRequest;
use eccd_proto::v1::{PointDecodeRequest, PointEncodeRequest};

use super::multiply::read_point;
use crate::args::{Globals, encodings};
use crate::failure::{Exit, Failure, Result};
use crate::files::Encoded;
use crate::key_args::GivenPublic;
use crate::lines::LinesArgs;
use crate::output::{OutArgs, Privacy, holds_private_key};
use crate::runner::Runner;

#[derive(Subcommand)]
pub enum Point {
    /// Write a point as bytes that look random
    #[command(
        after_help = "Decoding gives the same point back, so it shows whether that has prime order. For keys, use keygen or pubkey with --encoding."
    )]
    Encode(Conversion),
    /// Give the point that such bytes stand for
    Decode(Conversion),
}

#[derive(Args)]
#[command(group = ArgGroup::new("input").args(["value", "file", "lines"]).required(true))]
pub struct Conversion {
    /// The point's curve
    #[arg(long, short, ignore_case = true, value_parser = PossibleValuesParser::new(Codec::curve_names()))]
    curve: String,

    /// How the point is written
    #[arg(long, short, ignore_case = true, value_parser = encodings())]
    encoding: Encoding,

    /// What to convert, in hex or base64
    value: Option<Encoded>,

    /// Take it from this file: hex, base64, raw bytes or, to encode, a public key file
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,

    #[command(flatten)]
    lines: LinesArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Point {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let (Self::Encode(args) | Self::Decode(args)) = &self;
        let codec = curve_codec(&args.curve, args.encoding)?;
        let (curve, encoding) = (codec.curve_name(), codec.encoding().name());
        let (value, file) = (args.value.as_ref(), args.file.as_deref());
        if let Some(path) =
            file.filter(|path| matches!(self, Self::Encode(_)) && holds_private_key(path))
        {
            let problem = format!(
                "{} looks like a private key, and an encoding hides nothing",
                path.display()
            );
            return Err(Failure::usage(problem).hint(
                "use `eccctl pubkey --encoding`; if it is public, give its hex as the argument",
            ));
        }
        let given = GivenPublic::read_any(value, file)?;
        match self {
            Self::Encode(args) => {
                if let Some(given) = &given {
                    given.algorithm(Some(Algorithm::Exchange(codec.curve())), Purpose::Exchange)?;
                }
                let request = move |point| PointEncodeRequest {
                    curve: curve.into(),
                    encoding: encoding.into(),
                    point: Some(point),
                };
                let run = args.run(globals, given, request, |answer| &answer.representative);
                run.await
            }
            Self::Decode(args) => {
                let given = given.map(GivenPublic::encoded).transpose()?;
                let request = move |representative| PointDecodeRequest {
                    curve: curve.into(),
                    encoding: encoding.into(),
                    representative: Some(representative),
                };
                let run = args.run(globals, given, request, |answer| &answer.point);
                run.await
            }
        }
    }
}

impl Conversion {
    async fn run<R: JobRequest>(
        mut self,
        globals: &Globals,
        given: Option<GivenPublic>,
        request: impl Fn(Vec<u8>) -> R + Send + Sync + 'static,
        value: fn(&R::Response) -> &[u8],
    ) -> Result<()> {
        let runner = Runner::nearest(globals).await?;
        let Some(given) = given else {
            self.lines.hold_encoded_values(None);
            let request = move |line: &[u8]| read_point(line).map(&request);
            let run = self.lines.map(globals, runner, &self.out, request, value);
            return run.await;
        };
        let answer = runner.run(request(given.bytes)).await;
        let answer = answer.map_err(|failure| match failure.exit {
            Exit::Usage | Exit::Failed if self.file.is_some() => failure.about(given.name),
            _ => failure,
        })?;
        let parts = [(R::KIND.name(), value(&answer))];
        self.out.show(globals, &answer, Privacy::Public, &parts)
    }
}
