//! `login`: a role's token, for a program that cannot log in by itself.

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use eccd_engine::error::Reason;
use eccd_proto::client::{self, lifetime, time_to_next_login};
use tokio::time::{Instant, sleep, timeout};
use zeroize::Zeroizing;

use crate::args::Globals;
use crate::commands::shared::signals::stop_signal;
use crate::credentials::Credential;
use crate::failure::{Failure, Result, note, reason_of};
use crate::files;
use crate::output::{SecretFile, print_json};
use crate::server::{Address, Server};

/// How the tokens of logins begin.
const PREFIX: &[u8] = b"eccd_login_";

/// How often a kept token is tried, since a change to its role can end it early.
const CHECK_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Args)]
#[command(after_help = "\
Examples:
  eccctl login --role billing --jwt-file /var/run/secrets/eccd/token
  eccctl login --role billing --tls-cert me.pem --tls-key me.key --out token --keep-running")]
pub struct Login {
    /// A file for the token, which only its owner can read. An earlier login's is replaced
    #[arg(
        long,
        short,
        value_name = "FILE",
        default_value = "-",
        hide_default_value = true
    )]
    out: PathBuf,

    /// Stay, and replace the file before each token ends, as a sidecar
    #[arg(long)]
    keep_running: bool,

    /// Replace the file whatever it holds
    #[arg(long)]
    force: bool,
}

/// The token that was last written.
struct Held {
    /// Shows that token.
    server: Server,
    ends: Instant,
}

impl Login {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let login = globals.server.login()?;
        if !self.keep_running {
            return self.once(globals, &login).await.map(drop);
        }
        if files::is_dash(&self.out) {
            return Err(Failure::usage("--keep-running needs a file").hint("name one with --out"));
        }
        let stop = stop_signal()?;
        tokio::select! {
            Err(failure) = self.keep(globals, &login) => Err(failure),
            () = stop => Ok(()),
        }
    }

    /// Only the first login can fail it: that shows a mistake, and a later one an outage.
    async fn keep(&self, globals: &Globals, login: &client::Login) -> Result<Infallible> {
        let (mut held, mut has_failed) = (self.once(globals, login).await?, false);
        loop {
            let left = held.ends.saturating_duration_since(Instant::now());
            let pause = time_to_next_login(left, has_failed);
            if timeout(pause, until_refused(&held.server)).await.is_ok() {
                held.ends = Instant::now();
            }
            let outcome = self.once(globals, login).await;
            match &outcome {
                Err(failure) => note(format_args!(
                    "cannot log in, and will try again: {}",
                    failure.message
                )),
                Ok(_) if has_failed => note("logged in again"),
                Ok(_) => {}
            }
            has_failed = outcome.map(|fresh| held = fresh).is_err();
        }
    }

    /// Reads the TLS files anew, since a short-lived certificate is renewed in place.
    async fn once(&self, globals: &Globals, login: &client::Login) -> Result<Held> {
        let file = SecretFile::prepare(&self.out, self.force || self.holds_only_a_login())?;
        let address = Address::of(globals)?;
        let (server, asked) = (address.with(None)?, Instant::now());
        let answer = server.client.log_in(login).await;
        let mut answer = answer.map_err(|error| server.explain(error))?;
        let (ends, token) = (
            asked + lifetime(&answer)?,
            Zeroizing::new(answer.token.clone()),
        );
        if !(globals.json && file.is_stdout()) {
            answer.token.clear();
            file.write(&Zeroizing::new([&token, "\n"].concat()))?;
        }
        if globals.json {
            print_json(&answer)?;
        }
        let server = address.with(Some(Credential::Token(token, "a login".into())))?;
        Ok(Held { server, ends })
    }

    /// An empty file, as from `mktemp`, has nothing to lose either.
    fn holds_only_a_login(&self) -> bool {
        let is_file = !files::is_dash(&self.out) && self.out.is_file();
        is_file
            && files::read_small(&self.out)
                .is_ok_and(|file| file.is_empty() || file.starts_with(PREFIX))
    }
}

async fn until_refused(server: &Server) {
    loop {
        sleep(CHECK_INTERVAL).await;
        let answer = server.client.info().await;
        if answer.is_err_and(|error| reason_of(&error) == Some(Reason::InvalidToken)) {
            return;
        }
    }
}
