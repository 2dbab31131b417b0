//! The flags of the key store.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

const MAX_STALENESS: &str = "15m";

/// Where keys, tokens and the secrets that guard them are kept.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Key store", about = None, long_about = None)]
pub struct StoreConfig {
    /// Holds keys.db, master.key, admin.token and store.id [default: eccd in the user's data directory]
    #[arg(long, env = "ECCD_DATA_DIR", value_name = "DIR", global = true)]
    pub data_dir: Option<PathBuf>,

    /// A postgres:// URL, for replicas that share keys [default: keys.db in the data directory]
    #[arg(
        long,
        env = "ECCD_DATABASE_URL",
        value_name = "URL",
        hide_env_values = true,
        global = true
    )]
    pub database_url: Option<DatabaseUrl>,

    /// The key that encrypts the store [default: master.key in the data directory]
    #[arg(long, env = "ECCD_MASTER_KEY_FILE", value_name = "FILE", global = true)]
    pub master_key_file: Option<PathBuf>,

    /// A shell command that prints the master key, in place of its file
    #[arg(
        long,
        env = "ECCD_MASTER_KEY_COMMAND",
        value_name = "COMMAND",
        hide_env_values = true,
        global = true
    )]
    pub master_key_command: Option<ShellCommand>,

    /// The token that manages keys and tokens [default: admin.token in the data directory]
    #[arg(
        long,
        env = "ECCD_ADMIN_TOKEN_FILE",
        value_name = "FILE",
        global = true
    )]
    pub admin_token_file: Option<PathBuf>,

    /// Never make a new key store; `eccd init` makes the first
    #[arg(long, env = "ECCD_REQUIRE_STORE", global = true, value_parser = clap::builder::BoolishValueParser::new())]
    pub require_store: bool,

    /// How long stored keys and tokens go on serving while the store cannot be read
    #[arg(long, env = "ECCD_MAX_STALENESS", default_value = MAX_STALENESS, value_name = "TIME", value_parser = staleness)]
    pub max_staleness: Duration,

    /// Create XMSS keys and sign with them. They have a state: see docs/keys.md
    #[arg(long, env = "ECCD_ALLOW_XMSS_SIGNING", value_parser = clap::builder::BoolishValueParser::new())]
    pub allow_xmss_signing: bool,
}

/// The store is read four times a second, so a shorter limit would stop a healthy server.
fn staleness(text: &str) -> Result<Duration, &'static str> {
    let time = eccd_engine::settings::parse_time(text);
    time.filter(|time| time.as_secs() >= 1)
        .ok_or("give a time of at least 1s with its unit, such as 30s or 15m")
}

/// It may hold a password, so it is never printed. For the same reason it is checked on first use:
/// clap would quote a value that it refuses.
#[derive(Clone)]
pub struct DatabaseUrl(pub String);

impl From<String> for DatabaseUrl {
    fn from(url: String) -> Self {
        Self(url)
    }
}

impl fmt::Debug for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("DatabaseUrl(..)")
    }
}

/// A line for `/bin/sh -c`. It may hold a PIN, so it is never printed.
#[derive(Clone)]
pub struct ShellCommand(pub String);

impl From<String> for ShellCommand {
    fn from(line: String) -> Self {
        Self(line)
    }
}

impl fmt::Debug for ShellCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ShellCommand(..)")
    }
}

impl StoreConfig {
    /// Everything inside `data_dir`.
    pub fn in_dir(data_dir: impl Into<PathBuf>) -> Self {
        Self {
            data_dir: Some(data_dir.into()),
            database_url: None,
            master_key_file: None,
            master_key_command: None,
            admin_token_file: None,
            require_store: false,
            max_staleness: staleness(MAX_STALENESS).expect("a valid default"),
            allow_xmss_signing: false,
        }
    }
}
