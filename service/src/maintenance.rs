//! The subcommands of `eccd`, which work on the key store directly, with servers running or not.

use std::path::PathBuf;

use crate::store::{self, Contents, Destination, StoreConfig, StoreError};
use crate::{audit, tokens};

#[derive(Clone, Debug, clap::Subcommand)]
pub enum Maintenance {
    /// Make the key store, or bring one that exists to the current format
    Init,

    /// Copy the key store, still encrypted, to a new file
    Backup { file: PathBuf },

    /// Fill an empty data directory or database from a backup. Its XMSS keys will only verify
    Restore { file: PathBuf },

    /// Copy the key store to an empty place, where its XMSS keys go on signing, and close them here
    Move(Destination),

    /// Encrypt the key store anew, under a new master key
    RotateMasterKey {
        /// Use the key in this file, or make one there, and leave the old file alone
        #[arg(long, value_name = "FILE")]
        new_key_file: Option<PathBuf>,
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

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn describe(&Contents { keys, tokens, .. }: &Contents) -> String {
    format!("{} and {}", count(keys, "key"), count(tokens, "token"))
}

impl Maintenance {
    /// Gives what to tell the operator.
    pub async fn run(&self, config: &StoreConfig) -> Result<String, StoreError> {
        let (action, outcome) = match self {
            Self::Init => {
                let report = |is_new| match is_new {
                    true => "Made the key store. Keep a copy of the master key elsewhere.".into(),
                    false => "The key store was there already, and has the current format.".into(),
                };
                ("init", store::init(config).await.map(report))
            }
            Self::Backup { file } => {
                let advice = "It is useless without the master key; keep a copy of that elsewhere.";
                let report = |copied| {
                    format!(
                        "Saved {} to {}. {advice}",
                        describe(&copied),
                        file.display()
                    )
                };
                ("backup", store::backup(config, file).await.map(report))
            }
            Self::Restore { file } => (
                "restore",
                store::restore(config, file).await.map(report_restore),
            ),
            Self::Move(to) => ("move", store::move_store(config, to).await.map(report_move)),
            Self::RotateMasterKey { new_key_file } => {
                let rotation = store::rotate_master_key(config, new_key_file.as_deref()).await;
                ("rotate_master_key", rotation.map(report_rotation))
            }
            Self::ReplaceAdminToken => {
                let report =
                    |file: PathBuf| format!("The new admin token is in {}.", file.display());
                (
                    "replace_admin_token",
                    tokens::replace_admin_token(config).map(report),
                )
            }
            Self::CloseXmss => {
                let report = |closed| format!("Closed {}.", count(closed, "XMSS version"));
                ("close_xmss", store::close_xmss(config).await.map(report))
            }
            Self::ReopenXmss {
                name,
                key_version,
                next_leaf,
            } => {
                let left = store::reopen_xmss(config, name, *key_version, *next_leaf).await;
                let report = |left| format!("The version is open. Signatures left: {left}.");
                ("reopen_xmss", left.map(report))
            }
        };
        audit::maintenance(action, outcome.is_ok());
        outcome
    }
}

fn report_restore((copied, master_key_fits): (Contents, bool)) -> String {
    let advice = match master_key_fits {
        true => "The master key opens them.",
        false => "Start eccd with the master key that was in use at the backup.",
    };
    let mut report = format!("Restored {}. {advice}", describe(&copied));
    if copied.xmss_keys > 0 {
        report += "\nThe XMSS keys are closed, since they may have signed after the backup: \
                   they verify, and sign again once they are rotated.";
    }
    report
}

fn report_move(copied: Contents) -> String {
    let mut report = format!(
        "Copied {}. Start eccd on the new store, with the same master key.",
        describe(&copied)
    );
    if copied.xmss_keys > 0 {
        report += "\nThe XMSS keys go on signing there, and are closed here.";
    }
    report
}

fn report_rotation(rotation: store::Rotation) -> String {
    let mut report = format!(
        "The new master key is in {}; every replica needs it. Older backups need the old one, in {}.\n\
         Records encrypted anew: {}.",
        rotation.new_key_file.display(),
        rotation.old_key_file.display(),
        rotation.resealed,
    );
    if rotation.damaged > 0 {
        report += &format!(" Damaged, and left as they were: {}.", rotation.damaged);
    }
    report
}
