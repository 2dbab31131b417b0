use std::path::PathBuf;

use clap::{ArgGroup, Args};
use eccd_engine::algorithm::Purpose;
use eccd_ffi::Encoding;
use eccd_proto::v1::ExchangeRequest;

use crate::args::{Globals, encodings};
use crate::failure::Result;
use crate::files::Encoded;
use crate::key_args::{GivenPublic, PrivateArgs, with_key};
use crate::output::{OutArgs, Privacy};
use crate::runner::Runner;

#[derive(Args)]
#[command(group = ArgGroup::new("peer").args(["peer_public_key", "peer_public_key_file"]).required(true))]
#[command(mut_group("private", |group| group.required(false)))]
#[command(
    after_help = "With neither --key nor --key-file, it makes a one-time key and prints its public half too."
)]
pub struct Exchange {
    #[command(flatten)]
    key: PrivateArgs,

    /// The peer's public key in hex or base64
    #[arg(long, value_name = "KEY")]
    peer_public_key: Option<Encoded>,

    /// The peer's public key file
    #[arg(long, value_name = "FILE")]
    peer_public_key_file: Option<PathBuf>,

    /// The peer's key is encoded to look random, and a one-time key will be
    #[arg(long, short, ignore_case = true, value_parser = encodings())]
    encoding: Option<Encoding>,

    #[command(flatten)]
    out: OutArgs,
}

impl Exchange {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let (value, path) = (&self.peer_public_key, self.peer_public_key_file.as_deref());
        let peer = match self.encoding {
            Some(_) => GivenPublic::read_any(value.as_ref(), path)?
                .map(GivenPublic::encoded)
                .transpose()?,
            None => GivenPublic::read(value.as_ref(), path)?,
        };
        let peer = peer.expect("the group is required");
        let fields = ExchangeRequest {
            peer_public_key: Some(peer.bytes.clone()),
            encoding: self.encoding.map(Encoding::name).unwrap_or_default().into(),
            ..Default::default()
        };
        let answer = if self.key.is_given() {
            let (runner, key) = self.key.resolve(globals, Purpose::Exchange).await?;
            peer.algorithm(Some(key.algorithm()?), Purpose::Exchange)?;
            runner
                .run(with_key!(key, ExchangeRequest.private_key { ..fields }))
                .await?
        } else {
            let algorithm = peer.algorithm(self.key.stored.algorithm, Purpose::Exchange)?;
            let request = ExchangeRequest {
                algorithm: algorithm.name().into(),
                ..fields
            };
            Runner::nearest(globals).await?.run(request).await?
        };
        let mut parts = vec![("shared_secret", &answer.shared_secret[..])];
        parts.extend(answer.public_key.as_deref().map(|key| ("public_key", key)));
        self.out.show(globals, &answer, Privacy::Secret, &parts)
    }
}
