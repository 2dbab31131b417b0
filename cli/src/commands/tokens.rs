//! `tokens`: who may use which keys for which jobs.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use eccd_proto::v1::{
    CreateTokenRequest, DeleteTokenRequest, ListTokensRequest, ListTokensResponse,
};
use zeroize::Zeroizing;

use crate::args::Globals;
use crate::failure::{Failure, Result, note};
use crate::output::{SecretFile, print, print_json};
use crate::server::{Need, Server};
use crate::table;

#[derive(Subcommand)]
pub enum Tokens {
    /// Make a token and print it. It cannot be shown again
    Create(Create),
    /// List the tokens, without their secrets
    List,
    /// Revoke a token
    #[command(alias = "delete")]
    Revoke {
        /// The token's name
        name: String,
    },
}

#[derive(Args)]
pub struct Create {
    /// The token's name
    name: String,

    /// The keys that it may use, with commas between; `*` matches any text, and '' is none
    #[arg(long, required = true, value_name = "NAMES", value_delimiter = ',')]
    keys: Vec<String>,

    /// The jobs that it may run, in the same way, such as sign,verify or 'hpke_*'
    #[arg(long, required = true, value_name = "NAMES", value_delimiter = ',')]
    jobs: Vec<String>,

    /// How long it lasts, such as 12h or 90d [default: until it is revoked]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    ttl: Option<Duration>,

    /// A new file for the token, which only its owner can read
    #[arg(
        long,
        short,
        value_name = "FILE",
        default_value = "-",
        hide_default_value = true
    )]
    out: PathBuf,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl Tokens {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let server = Server::connect(globals, Need::Certain).await?;
        match self {
            Self::Create(command) => command.run(globals, &server).await,
            Self::List => list(globals, &server).await,
            Self::Revoke { name } => {
                let request = DeleteTokenRequest { name: name.clone() };
                let answer = server
                    .admin(async |admin| admin.delete_token(request).await)
                    .await?;
                note(format_args!("revoked the token `{name}`"));
                if globals.json {
                    print_json(&answer)
                } else {
                    Ok(())
                }
            }
        }
    }
}

impl Create {
    async fn run(self, globals: &Globals, server: &Server) -> Result<()> {
        let names = |given: &[String]| {
            let names = given.iter().map(|name| name.trim().to_owned());
            names.filter(|name| !name.is_empty()).collect()
        };
        let ttl = self.ttl.map(TryInto::try_into).transpose();
        let request = CreateTokenRequest {
            name: self.name,
            keys: names(&self.keys),
            jobs: names(&self.jobs),
            ttl: ttl.map_err(|_| Failure::usage("--ttl is too long"))?,
            ..Default::default()
        };
        let file = SecretFile::prepare(&self.out, self.force)?;
        let mut token = server
            .admin(async |admin| admin.create_token(request).await)
            .await?;
        if !(globals.json && file.is_stdout()) {
            let secret = Zeroizing::new(token.token.take().unwrap_or_default());
            file.write(&Zeroizing::new([&secret, "\n"].concat()))?;
        }
        if globals.json {
            print_json(&token)
        } else {
            Ok(())
        }
    }
}

async fn list(globals: &Globals, server: &Server) -> Result<()> {
    let mut all = ListTokensResponse::default();
    loop {
        let request = ListTokensRequest {
            page_token: all.next_page_token,
            ..Default::default()
        };
        let page = server
            .admin(async |admin| admin.list_tokens(request).await)
            .await?;
        all.tokens.extend(page.tokens);
        all.next_page_token = page.next_page_token;
        if all.next_page_token.is_empty() {
            break;
        }
    }
    if globals.json {
        return print_json(&all);
    }
    let names = |names: Vec<String>| {
        if names.is_empty() {
            "-".into()
        } else {
            names.join(",")
        }
    };
    let rows = all.tokens.into_iter().map(|token| {
        [
            token.name,
            names(token.keys),
            names(token.jobs),
            table::time(token.created_at),
            table::time(token.expires_at),
        ]
    });
    print(table::titled(
        ["NAME", "KEYS", "JOBS", "CREATED", "EXPIRES"],
        rows,
        &[],
    ))
}
