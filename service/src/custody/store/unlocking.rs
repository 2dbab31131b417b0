//! How a running server comes by a rotated master key, without waiting long for a command.

use std::time::{Duration, Instant};

use tokio::task::JoinHandle;

use super::master::AtHand;
use super::{DataKeys, Head, MasterKey, StoreError};

/// How long a poll or a change waits for the command. It runs on after that.
const PATIENCE: Duration = Duration::from_secs(1);

/// The store is polled far more often than a KMS should be asked.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) enum Unlocking {
    #[default]
    Idle,
    Running(Instant, JoinHandle<Result<AtHand, StoreError>>),
    Failed(Instant, String),
}

impl Unlocking {
    pub async fn unlock(
        &mut self,
        master: &MasterKey,
        head: &Head,
    ) -> Result<DataKeys, StoreError> {
        if let MasterKey::File(file) = master {
            return file.unlock(head);
        }
        loop {
            match self {
                Self::Failed(time, cause) if time.elapsed() < RETRY_INTERVAL => {
                    return Err(StoreError::AwaitingMasterKey(cause.clone()));
                }
                Self::Idle | Self::Failed(..) => {
                    let master = master.clone();
                    let task = tokio::spawn(async move { master.at_hand().await });
                    *self = Self::Running(Instant::now(), task);
                }
                Self::Running(started, task) => {
                    let patience = PATIENCE.saturating_sub(started.elapsed());
                    let Ok(ended) = tokio::time::timeout(patience, task).await else {
                        return Err(StoreError::AwaitingMasterKey(
                            "its command is still running".into(),
                        ));
                    };
                    *self = Self::Idle;
                    let cause = match ended.map(|key| key?.unlock(head)) {
                        Ok(Ok(data_keys)) => return Ok(data_keys),
                        Ok(Err(error)) => error.to_string(),
                        Err(error) => error.to_string(),
                    };
                    *self = Self::Failed(Instant::now(), cause);
                }
            }
        }
    }
}
