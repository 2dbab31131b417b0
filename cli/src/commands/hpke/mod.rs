//! `hpke`. A sealed message is `enc` followed by the ciphertext.

mod large;
mod options;
mod receive;
mod send;

use clap::Subcommand;

use crate::args::Globals;
use crate::failure::Result;

#[derive(Subcommand)]
pub enum Hpke {
    /// Encrypt a file to a public key
    Seal(send::Seal),
    /// Decrypt what `seal` gave
    Open(receive::Open),
    /// Make a shared secret and its encapsulation
    Encap(send::Encap),
    /// Recover an encapsulated shared secret
    Decap(receive::Decap),
}

impl Hpke {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        match self {
            Self::Seal(command) => command.run(globals).await,
            Self::Open(command) => command.run(globals).await,
            Self::Encap(command) => command.run(globals).await,
            Self::Decap(command) => command.run(globals).await,
        }
    }
}
