//! The subcommands of `eccd`, which work on the key store directly, with servers running or not.

use std::path::{Path, PathBuf};

use eccd_flags::{Maintenance, StoreConfig};

use super::store::{self, Contents, StoreError};
use crate::observe::audit;

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn describe(contents: &Contents) -> String {
    let (keys, tokens) = (count(contents.keys, "key"), count(contents.tokens, "token"));
    match contents.roles {
        0 => format!("{keys} and {tokens}"),
        roles => format!("{keys}, {tokens} and {}", count(roles, "role")),
    }
}

/// Gives what to tell the operator.
pub async fn run(command: &Maintenance, config: &StoreConfig) -> Result<String, StoreError> {
    let (action, outcome) = match command {
        Maintenance::Init => {
            let report = |is_new| match is_new {
                true => "Made the key store. Keep a copy of the master key elsewhere.".into(),
                false => "The key store was there already, and has the current format.".into(),
            };
            ("init", store::init(config).await.map(report))
        }
        Maintenance::Backup {
            file,
            verify: check,
        } => match (file, check) {
            (Some(file), None | Some(None)) => {
                ("backup", backup(config, file, check.is_some()).await)
            }
            (None, Some(Some(file))) => ("verify_backup", verify(config, file).await),
            _ => {
                return Err(StoreError::Usage(
                    "name one file: `backup FILE --verify` makes and checks it, and `backup --verify FILE` only checks it",
                ));
            }
        },
        Maintenance::Restore { file } => (
            "restore",
            store::restore(config, file).await.map(report_restore),
        ),
        Maintenance::Move(to) => ("move", store::move_store(config, to).await.map(report_move)),
        Maintenance::RotateMasterKey {
            new_key_file,
            new_key_command,
        } => {
            let rotation = match new_key_command {
                Some(command) => store::rotate_to_command(config, command).await,
                None => store::rotate_master_key(config, new_key_file.as_deref()).await,
            };
            ("rotate_master_key", rotation.map(report_rotation))
        }
        Maintenance::ReplaceAdminToken => {
            let report = |file: PathBuf| format!("The new admin token is in {}.", file.display());
            (
                "replace_admin_token",
                store::replace_admin_token(config).map(report),
            )
        }
        Maintenance::CloseXmss => {
            let report = |closed| format!("Closed {}.", count(closed, "XMSS version"));
            ("close_xmss", store::close_xmss(config).await.map(report))
        }
        Maintenance::ReopenXmss {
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

async fn backup(config: &StoreConfig, file: &Path, verifies: bool) -> Result<String, StoreError> {
    let mut report = format!(
        "Saved {} to {}. It is useless without the master key; keep a copy of that elsewhere.",
        describe(&store::backup(config, file).await?),
        file.display()
    );
    if verifies {
        report = format!("{report}\n{}", verify(config, file).await?);
    }
    Ok(report)
}

async fn verify(config: &StoreConfig, file: &Path) -> Result<String, StoreError> {
    let contents = describe(&store::verify_backup(config, file).await?);
    Ok(format!(
        "{} is whole, and the master key opens its {contents}.",
        file.display()
    ))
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
         If that one has leaked, also replace the stored keys, roles and AWS tokens.\n\
         Records encrypted anew: {}.",
        rotation.new_key, rotation.old_key, rotation.resealed,
    );
    if rotation.damaged > 0 {
        report += &format!(" Damaged, and left as they were: {}.", rotation.damaged);
    }
    report
}
