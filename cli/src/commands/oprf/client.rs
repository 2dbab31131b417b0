//! The client's OPRF commands. They run in this process: a server must see neither the input nor
//! the blind.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use eccd_engine::keyfile::hex_line;
use eccd_ffi::Oprf;
use eccd_proto::v1::{OprfBlindEvaluateRequest, OprfBlindRequest, OprfFinalizeRequest};
use zeroize::Zeroizing;

use super::InfoArgs;
use crate::args::{Globals, one_of};
use crate::commands::shared::input::InputArgs;
use crate::failure::{Failure, Result};
use crate::files::{self, Encoded};
use crate::output::{OutArgs, Privacy, SecretFile, print, print_json};
use crate::runner::Runner;

#[derive(Args)]
#[command(group = ArgGroup::new("input").args(["message", "file"]).required(true))]
struct ClientArgs {
    /// The algorithm of the key that evaluates
    #[arg(long, short, ignore_case = true, value_parser = one_of(Oprf::ALL, Oprf::name))]
    algorithm: Oprf,

    /// The secret that `blind` writes and `finalize` reads
    #[arg(long, value_name = "FILE")]
    blind_file: PathBuf,

    #[command(flatten)]
    input: InputArgs,
}

#[derive(Args)]
pub struct Blind {
    #[command(flatten)]
    client: ClientArgs,

    /// Replace the blind's file if it exists
    #[arg(long)]
    force: bool,
}

impl Blind {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let file = SecretFile::prepare(&self.client.blind_file, self.force)?;
        if file.is_stdout() {
            return Err(Failure::usage(
                "the blind and the element to send cannot share standard output",
            )
            .hint("give --blind-file the name of a file"));
        }
        let runner = Runner::local(globals)?;
        let request = OprfBlindRequest {
            algorithm: self.client.algorithm.name().into(),
            input: Some(self.client.input.read(&runner)?),
        };
        let answer = runner.run(request).await?;
        file.write(&hex_line(&Zeroizing::new(answer.blind)))?;
        if globals.json {
            let element = OprfBlindEvaluateRequest {
                blinded_elements: vec![answer.blinded_element],
                ..Default::default()
            };
            return print_json(&element);
        }
        print(hex_line(&answer.blinded_element))
    }
}

#[derive(Args)]
pub struct Finalize {
    #[command(flatten)]
    client: ClientArgs,

    /// What `blind-evaluate` gave, in hex or base64
    #[arg(long, value_name = "ELEMENT")]
    evaluated_element: Encoded,

    /// Its proof, for a voprf or poprf key
    #[arg(long, requires_all = ["blinded_element", "public_key"])]
    proof: Option<Encoded>,

    /// What `blind` printed, to check the proof
    #[arg(long, value_name = "ELEMENT", requires = "proof")]
    blinded_element: Option<Encoded>,

    /// The evaluator's public key, to check the proof
    #[arg(long, value_name = "KEY", requires = "proof")]
    public_key: Option<Encoded>,

    #[command(flatten)]
    info: InfoArgs,

    #[command(flatten)]
    out: OutArgs,
}

impl Finalize {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let runner = Runner::local(globals)?;
        let bytes = |value: Option<Encoded>| value.map(|value| value.0);
        let request = OprfFinalizeRequest {
            algorithm: self.client.algorithm.name().into(),
            blinds: vec![files::read_hex(&self.client.blind_file)?.to_vec()],
            inputs: vec![self.client.input.read(&runner)?],
            evaluated_elements: vec![self.evaluated_element.0],
            proof: bytes(self.proof),
            blinded_elements: bytes(self.blinded_element).into_iter().collect(),
            public_key: bytes(self.public_key),
            info: self.info.bytes(),
        };
        let answer = runner.run(request).await?;
        let parts: Vec<_> = answer
            .outputs
            .iter()
            .map(|output| ("output", &output[..]))
            .collect();
        self.out.show(globals, &answer, Privacy::Secret, &parts)
    }
}
