use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args};
use eccd_ffi::Suite;
use eccd_proto::v1::HashToCurveRequest;

use super::shared::input::InputArgs;
use crate::args::{Globals, one_of};
use crate::failure::Result;
use crate::lines::LinesArgs;
use crate::output::{OutArgs, Privacy};
use crate::runner::Runner;
use crate::server::Need;

#[derive(Args)]
#[command(group = ArgGroup::new("input").args(["message", "file", "lines"]).required(true))]
pub struct HashToCurve {
    /// The suite's full identifier
    #[arg(long, short, ignore_case = true, value_parser = one_of(Suite::ALL, Suite::name))]
    suite: Suite,

    /// The domain separation tag: text that is unique to your application
    #[arg(long, short, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    dst: String,

    /// Give both coordinates
    #[arg(long)]
    uncompressed: bool,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    lines: LinesArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl HashToCurve {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let Self {
            suite,
            dst,
            uncompressed,
            input,
            lines,
            out,
        } = self;
        let request = move |message| HashToCurveRequest {
            suite: suite.name().into(),
            dst: dst.clone(),
            message: Some(message),
            uncompressed,
        };
        let runner = Runner::new(globals, Need::Unlikely).await?;
        if lines.is_given() {
            let request = move |line: &[u8]| Ok(request(line.to_vec()));
            return lines
                .map(globals, runner, &out, request, |answer| &answer.point)
                .await;
        }
        let answer = runner.run(request(input.read(&runner)?)).await?;
        out.show(
            globals,
            &answer,
            Privacy::Public,
            &[("point", &answer.point)],
        )
    }
}
