//! The subcommands, which work on the key store.

use std::path::PathBuf;

use crate::{DatabaseUrl, ShellCommand};

#[derive(Clone, Debug, clap::Subcommand)]
pub enum Maintenance {
    /// Make the key store, or bring one that exists to the current format
    Init,

    /// Copy the key store, still encrypted, to a new file
    #[command(arg_required_else_help = true)]
    Backup {
        file: Option<PathBuf>,

        /// Check that the master key opens every record: of the new file, or of an earlier BACKUP
        #[arg(long, value_name = "BACKUP")]
        verify: Option<Option<PathBuf>>,
    },

    /// Fill an empty data directory or database from a backup. Its XMSS keys will only verify
    Restore { file: PathBuf },

    /// Copy the key store to an empty place, where its XMSS keys go on signing, and close them here
    Move(Destination),

    /// Encrypt the key store anew, under a new master key
    RotateMasterKey {
        /// Use the key in this file, or make one there, and leave the old file alone
        #[arg(long, value_name = "FILE")]
        new_key_file: Option<PathBuf>,

        /// Use the key that this shell command prints
        #[arg(
            long,
            env = "ECCD_NEW_KEY_COMMAND",
            hide_env_values = true,
            value_name = "COMMAND",
            conflicts_with = "new_key_file"
        )]
        new_key_command: Option<ShellCommand>,
    },

    /// Write a new admin token to its file; running servers take it up
    ReplaceAdminToken,

    /// Stop every XMSS version from signing, as after a return to a snapshot
    CloseXmss,

    /// Let a closed XMSS version sign again, if no other copy of it ever will
    ReopenXmss {
        name: String,

        #[arg(long, value_name = "N")]
        key_version: u32,

        /// A leaf that you can prove to be above every one that any copy has reserved
        #[arg(long, value_name = "N")]
        next_leaf: u64,
    },
}

/// Where a store moves to.
#[derive(Clone, Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub struct Destination {
    /// Move to SQLite in this data directory
    #[arg(long, value_name = "DIR")]
    pub to_data_dir: Option<PathBuf>,

    /// Move to this PostgreSQL database
    #[arg(
        long,
        env = "ECCD_TO_DATABASE_URL",
        value_name = "URL",
        hide_env_values = true
    )]
    pub to_database_url: Option<DatabaseUrl>,
}
