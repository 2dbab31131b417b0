//! `age`: a stored x25519 key as an identity of age (c2sp.org/age), and the plugin that uses it.

mod names;
mod plugin;
mod stanza;
mod x25519;

use clap::{Args, Subcommand};
use serde_json::json;

use crate::args::Globals;
use crate::failure::Result;
use crate::key_args::JobKey;
use crate::output::{OutArgs, Privacy};

#[derive(Subcommand)]
pub enum Age {
    /// Print the recipient, age1…, to which anyone can encrypt with no plugin
    Recipient(Show),
    /// Print an identity file for `age -d -i`. It names the key, and holds no secret
    Identity(Show),
    /// Speak with age, which runs this as age-plugin-eccd
    #[command(hide = true)]
    Plugin(plugin::Plugin),
}

#[derive(Args)]
#[command(mut_arg("out", |out| out.help("Write it to this file")))]
pub struct Show {
    /// A stored x25519 key
    #[arg(long, short, value_name = "NAME")]
    key: String,

    /// The version whose recipient is shown [default: the current one]
    #[arg(long, value_name = "N")]
    key_version: Option<u32>,

    #[command(flatten)]
    out: OutArgs,
}

impl Age {
    pub async fn run(self, globals: &Globals) -> Result<()> {
        let (show, whole_file) = match self {
            Self::Recipient(show) => (show, false),
            Self::Identity(show) => (show, true),
            Self::Plugin(plugin) => return plugin.run(globals).await,
        };
        let (_, key) = JobKey::stored(globals, &show.key, show.key_version).await?;
        x25519::check_algorithm(&show.key, key.algorithm()?.name())?;
        let (name, recipient) = (&show.key, names::recipient(key.public_key()?));
        let identity = names::identity(name);
        let text = match (globals.json, whole_file) {
            (true, _) => json!({"recipient": recipient, "identity": identity}).to_string(),
            (false, true) => format!("# eccd key: {name}\n# recipient: {recipient}\n{identity}"),
            (false, false) => recipient,
        };
        show.out.open(Privacy::Public)?.write(text + "\n")
    }
}
