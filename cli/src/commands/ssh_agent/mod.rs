//! `ssh-agent`: stored keys for OpenSSH, and so for git.

mod keys;
mod socket;
mod wire;

use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use clap::Args;
use tokio::net::UnixStream;
use tokio::task::{JoinSet, LocalSet};

use self::keys::Keys;
use self::socket::Socket;
use self::wire::{Answer, Request};
use crate::args::Globals;
use crate::commands::shared::signals::stop_signal;
use crate::failure::{Result, note};

/// Half of the usual limit on open files. Further clients wait.
const MAX_CLIENTS: usize = 512;

#[derive(Args)]
#[command(after_help = "It runs until it is stopped. Give ssh the socket in SSH_AUTH_SOCK.")]
pub struct SshAgent {
    /// A stored ed25519, ecdsa-p256, ecdsa-p384 or ecdsa-p521 key to offer; may be repeated
    #[arg(
        long,
        short,
        value_name = "NAME",
        required = true,
        value_delimiter = ','
    )]
    key: Vec<String>,

    /// Where to make the socket, which only its owner can use
    #[arg(long, value_name = "PATH")]
    socket: PathBuf,
}

impl SshAgent {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let keys = Rc::new(Keys::connect(globals, self.key).await?);
        // Caught before the socket exists, so that neither signal leaves it behind.
        let stop = stop_signal()?;
        let socket = Socket::bind(&self.socket).await?;
        note(format_args!("listening on {}", self.socket.display()));
        let clients = LocalSet::new();
        tokio::select! {
            _ = clients.run_until(accept(&socket, keys)) => {}
            () = stop => {}
        }
        Ok(())
    }
}

async fn accept(socket: &Socket, keys: Rc<Keys>) {
    let mut clients = JoinSet::new();
    loop {
        while clients.try_join_next().is_some() {}
        if clients.len() >= MAX_CLIENTS {
            clients.join_next().await;
        }
        match socket.accept().await {
            Ok(stream) => drop(clients.spawn_local(serve(stream, keys.clone()))),
            Err(error) => {
                note(format_args!("cannot accept a client: {error}"));
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
    }
}

/// Ends when the client leaves, or sends what cannot be cut into messages.
async fn serve(mut stream: UnixStream, keys: Rc<Keys>) -> io::Result<()> {
    loop {
        let answer = match Request::read(&mut stream).await? {
            Request::Identities => keys.identities().await.map(Answer::Identities),
            Request::Sign { key, data } => keys.sign(&key, data).await.map(Answer::Signature),
            Request::Other => Ok(Answer::Failure),
        };
        // The protocol's refusal has no room for a cause.
        let answer = answer.unwrap_or_else(|failure| {
            note(format_args!("refused: {}", failure.in_one_line()));
            Answer::Failure
        });
        answer.write(&mut stream).await?;
    }
}
