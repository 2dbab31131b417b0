//! `tokens`: who may use which keys for which jobs.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use eccd_proto::v1::{
    CreateTokenRequest, DeleteTokenRequest, ListTokensRequest, ListTokensResponse,
};
use zeroize::Zeroizing;

use super::shared::pages::all_pages;
use super::shared::scope::{self, ScopeArgs, cell};
use crate::args::Globals;
use crate::failure::{Failure, Result, note};
use crate::files;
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

    #[command(flatten)]
    scope: ScopeArgs,

    /// How long it lasts, such as 12h or 90d [default: as long as its maker]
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

    /// Also give credentials for AWS KMS clients, and print all three with their names
    #[arg(long)]
    aws: bool,

    /// As --aws, but write those to a new AWS credentials file, which only its owner can read
    #[arg(long, value_name = "FILE")]
    aws_out: Option<PathBuf>,

    /// Replace the files if they exist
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
    fn check_destinations(&self) -> Result<()> {
        match &self.aws_out {
            None if self.aws && !files::is_dash(&self.out) => Err(Failure::usage(
                "a token's file has no room for AWS credentials",
            )
            .hint("name a file for them with --aws-out")),
            Some(aws) if files::is_same_destination(aws, &self.out) => Err(Failure::usage(
                "the token and the AWS credentials would go to one place",
            )
            .hint("give --out and --aws-out different files")),
            _ => Ok(()),
        }
    }

    async fn run(self, globals: &Globals, server: &Server) -> Result<()> {
        self.check_destinations()?;
        let [keys, jobs, manage] = self.scope.patterns();
        let request = CreateTokenRequest {
            name: self.name,
            keys,
            jobs,
            manage,
            rate: self.scope.rate,
            ttl: scope::ttl(self.ttl)?,
            aws: self.aws || self.aws_out.is_some(),
        };
        let prepare = |path| SecretFile::prepare(path, self.force);
        let (file, aws_file) = (
            prepare(&self.out)?,
            self.aws_out.as_deref().map(prepare).transpose()?,
        );
        let mut token = server
            .admin(async |admin| admin.create_token(request).await)
            .await?;
        // A secret goes to its file or stays in the JSON, never both.
        let is_wanted = |file: &SecretFile| !(globals.json && file.is_stdout());
        let take = |secret: &mut Option<String>| Zeroizing::new(secret.take().unwrap_or_default());
        let text = |parts: &[&str]| Zeroizing::new(parts.concat());
        let id = token.aws_access_key_id.clone().unwrap_or_default();
        if self.aws && aws_file.is_none() && is_wanted(&file) {
            let (secret, aws) = (
                take(&mut token.token),
                take(&mut token.aws_secret_access_key),
            );
            return file.write(&text(&[
                "token ",
                &secret,
                "\naws_access_key_id ",
                &id,
                "\naws_secret_access_key ",
                &aws,
                "\n",
            ]));
        }
        if is_wanted(&file) {
            file.write(&text(&[&take(&mut token.token), "\n"]))?;
        }
        if let Some(file) = aws_file.filter(is_wanted) {
            let aws = take(&mut token.aws_secret_access_key);
            file.write(&text(&[
                "[default]\naws_access_key_id = ",
                &id,
                "\naws_secret_access_key = ",
                &aws,
                "\n",
            ]))?;
        }
        match globals.json {
            true => print_json(&token),
            false => Ok(()),
        }
    }
}

async fn list(globals: &Globals, server: &Server) -> Result<()> {
    let tokens = all_pages(async |page_token| {
        let request = ListTokensRequest {
            page_token,
            page_size: None,
        };
        let page = server.admin(async |admin| admin.list_tokens(request).await);
        page.await.map(|page| (page.tokens, page.next_page_token))
    });
    let tokens = tokens.await?;
    if globals.json {
        return print_json(&ListTokensResponse {
            tokens,
            ..Default::default()
        });
    }
    let rows = tokens.into_iter().map(|token| {
        [
            token.name,
            cell(token.keys),
            cell(token.jobs),
            table::time(token.created_at),
            table::time(token.expires_at),
            cell(token.manage),
            cell(token.rate),
            cell(token.made_by),
            cell(token.aws_access_key_id),
        ]
    });
    let titles = [
        "NAME",
        "KEYS",
        "JOBS",
        "CREATED",
        "EXPIRES",
        "MANAGE",
        "RATE",
        "MADE BY",
        "AWS KEY ID",
    ];
    print(table::titled(titles, rows, &[]))
}
