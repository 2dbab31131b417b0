//! `jwt sign`.

use clap::{Args, Subcommand};
use eccd_engine::keyfile::text;
use eccd_proto::json;
use eccd_proto::v1::JwtSignRequest;
use zeroize::Zeroizing;

use super::shared::message::MessageArgs;
use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::output::{OutArgs, Privacy};
use crate::runner::Runner;
use crate::server::Need;

#[derive(Subcommand)]
pub enum Jwt {
    /// Sign a JSON object of claims with a stored key, and print the token
    Sign(Sign),
}

#[derive(Args)]
#[command(mut_arg("file", |file| file.help("The file of claims, which are signed as given [default: standard input]")))]
#[command(mut_arg("message", |text| text.long("claims").short('c').value_name("JSON").help("The claims themselves, instead of a file")))]
#[command(mut_arg("out", |out| out.help("Write the token to this file, which only its owner can read")))]
pub struct Sign {
    /// A key stored on the server
    #[arg(long, short, value_name = "NAME")]
    key: String,

    /// The stored key's version
    #[arg(long, value_name = "N")]
    key_version: Option<u32>,

    #[command(flatten)]
    claims: MessageArgs,

    /// Further members of the header, as a JSON object
    #[arg(long, value_name = "JSON")]
    header: Option<String>,

    #[command(flatten)]
    out: OutArgs,
}

impl Jwt {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let Self::Sign(sign) = self;
        let mut claims = sign.claims.open()?;
        let runner = Runner::remote(globals, Need::Certain).await?;
        let file = claims.take(runner.max_message_bytes(), "a token's claims are short")?;
        let claims = text::decode(&file);
        if claims.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&file).is_err() {
            return Err(Failure::usage("the claims are not text").hint("save them as UTF-8"));
        }
        let request = JwtSignRequest {
            key: sign.key,
            key_version: sign.key_version,
            claims: claims.trim().into(),
            header: sign.header.unwrap_or_default(),
        };
        let answer = runner.run(request).await?;
        let mut line = Zeroizing::new(match globals.json {
            true => json::to_string(&answer),
            false => answer.token,
        });
        line.push('\n');
        sign.out.open(Privacy::Secret)?.write(&line)
    }
}
