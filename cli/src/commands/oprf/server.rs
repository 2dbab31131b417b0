//! The OPRF commands that need the private key.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use eccd_engine::algorithm::Purpose;
use eccd_proto::v1::{OprfBlindEvaluateRequest, OprfEvaluateRequest, OprfVerifyRequest};

use super::InfoArgs;
use crate::args::Globals;
use crate::commands::shared::input::InputArgs;
use crate::failure::{Exit, Failure, Result};
use crate::files::{self, Encoded};
use crate::key_args::{PrivateArgs, with_key};
use crate::lines::LinesArgs;
use crate::output::{OutArgs, Privacy, print_verdict};

const MAX_OUTPUT_FILE_BYTES: usize = 1024;

#[derive(Args)]
#[command(group = ArgGroup::new("input").args(["message", "file", "lines"]).required(true))]
pub struct Evaluate {
    #[command(flatten)]
    key: PrivateArgs,

    #[command(flatten)]
    info: InfoArgs,

    #[command(flatten)]
    input: InputArgs,

    #[command(flatten)]
    lines: LinesArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Evaluate {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let (runner, mut key) = self.key.resolve(globals, Purpose::Oprf).await?;
        key.pin_version();
        let info = self.info;
        let request = move |input| {
            let (input, info) = (Some(input), info.bytes());
            with_key!(key, OprfEvaluateRequest.private_key { input, info })
        };
        if self.lines.is_given() {
            let request = move |line: &[u8]| Ok(request(line.to_vec()));
            let run = self
                .lines
                .map(globals, runner, &self.out, request, |answer| &answer.output);
            return run.await;
        }
        let answer = runner.run(request(self.input.read(&runner)?)).await?;
        let parts = [("output", &answer.output[..])];
        self.out.show(globals, &answer, Privacy::Secret, &parts)
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("input").args(["message", "file"]).required(true))]
pub struct Verify {
    #[command(flatten)]
    key: PrivateArgs,

    #[command(flatten)]
    info: InfoArgs,

    /// A file with the output, in hex, in base64 or raw
    #[arg(long, value_name = "FILE")]
    output_file: PathBuf,

    #[command(flatten)]
    input: InputArgs,
}

impl Verify {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let output = Some(files::read_encoded(
            &self.output_file,
            MAX_OUTPUT_FILE_BYTES,
        )?);
        let (runner, key) = self.key.resolve(globals, Purpose::Oprf).await?;
        let (input, info) = (Some(self.input.read(&runner)?), self.info.bytes());
        let request = with_key!(key, OprfVerifyRequest.private_key { input, info, output });
        let answer = runner.run(request).await?;
        print_verdict(globals, &answer, answer.valid)?;
        match answer.valid {
            true => Ok(()),
            false => Err(Failure::new(Exit::Failed, "the output is invalid")
                .hint("the key, the input and any --info must be those that made it")),
        }
    }
}

#[derive(Args)]
pub struct BlindEvaluate {
    #[command(flatten)]
    key: PrivateArgs,

    #[command(flatten)]
    info: InfoArgs,

    /// The blinded elements in hex or base64; one proof covers them all
    #[arg(value_name = "ELEMENT", required = true)]
    elements: Vec<Encoded>,
}

impl BlindEvaluate {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let (runner, key) = self.key.resolve(globals, Purpose::Oprf).await?;
        let blinded_elements = self.elements.into_iter().map(|element| element.0).collect();
        let info = self.info.bytes();
        let request =
            with_key!(key, OprfBlindEvaluateRequest.private_key { blinded_elements, info });
        let answer = runner.run(request).await?;
        let elements = answer.evaluated_elements.iter();
        let mut parts: Vec<_> = elements
            .map(|element| ("evaluated_element", &element[..]))
            .collect();
        if !answer.proof.is_empty() {
            parts.push(("proof", &answer.proof));
        }
        OutArgs::default().show(globals, &answer, Privacy::Public, &parts)
    }
}
