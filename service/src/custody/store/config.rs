use std::fmt;
use std::path::PathBuf;

use eccd_engine::process::default_data_dir;
use eccd_flags::{DatabaseUrl, StoreConfig};

use super::{FileId, MasterKey, MasterKeyFile, StoreError};

#[derive(Clone)]
pub(crate) enum Location {
    File(PathBuf),
    Server(DatabaseUrl),
}

impl Location {
    /// The file that has this name at the moment.
    pub fn file(&self) -> Option<FileId> {
        match self {
            Self::File(path) => FileId::of(path),
            Self::Server(_) => None,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Server(_) => f.write_str("the PostgreSQL database"),
        }
    }
}

pub(crate) struct Paths {
    pub database: Location,
    pub master_key: MasterKey,
    pub admin_token: PathBuf,
    /// `store.id`, unless the data directory is not in use.
    pub memory: Option<PathBuf>,
}

impl Paths {
    pub(crate) fn of(config: &StoreConfig) -> Result<Self, StoreError> {
        let or_default = |given: &Option<PathBuf>, name: &str| {
            let default = || {
                Some(
                    config
                        .data_dir
                        .clone()
                        .or_else(default_data_dir)?
                        .join(name),
                )
            };
            given.clone().or_else(default).ok_or(StoreError::NoDataDir)
        };
        let uses_directory = config.data_dir.is_some()
            || config.database_url.is_none()
            || config.master_key_file.is_none() && config.master_key_command.is_none()
            || config.admin_token_file.is_none();
        Ok(Self {
            memory: uses_directory
                .then(|| or_default(&None, "store.id"))
                .transpose()?,
            database: match &config.database_url {
                Some(url) => Location::Server(url.clone()),
                None => Location::File(or_default(&None, "keys.db")?),
            },
            master_key: match (&config.master_key_command, &config.master_key_file) {
                (None, file) => MasterKey::File(MasterKeyFile(or_default(file, "master.key")?)),
                (Some(command), None) => MasterKey::Command(command.clone()),
                (Some(_), Some(_)) => {
                    return Err(StoreError::Usage(
                        "give --master-key-file or --master-key-command, not both",
                    ));
                }
            },
            admin_token: or_default(&config.admin_token_file, "admin.token")?,
        })
    }
}
