//! Whether the server is fit to be sent work, and the stages of a shutdown.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use eccd_engine::error::{Error, Reason, Result};
use tokio::sync::watch;

use crate::custody::keys::Custody;
use crate::http_error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Ready,
    /// `/readyz` is off, so that balancers turn away, but requests are still served.
    Draining,
    /// Accepted work finishes, and nothing new is taken.
    Closing,
}

#[derive(Clone)]
pub struct Lifecycle(watch::Sender<Stage>, Option<Arc<Custody>>);

impl Lifecycle {
    /// It is not ready while `custody` is stale.
    pub fn new(custody: Option<Arc<Custody>>) -> Self {
        Self(watch::Sender::new(Stage::Ready), custody)
    }

    pub fn stage(&self) -> Stage {
        *self.0.borrow()
    }

    pub fn enter(&self, stage: Stage) {
        self.0.send_replace(stage);
    }

    pub async fn reached(&self, stage: Stage) {
        // The sender is `self`, so the channel cannot close.
        let _ = self
            .0
            .subscribe()
            .wait_for(|current| *current >= stage)
            .await;
    }

    pub fn check_ready(&self) -> Result<()> {
        if self.stage() != Stage::Ready {
            return Err(shutting_down());
        }
        if self.1.as_ref().is_some_and(|custody| custody.is_stale()) {
            let message = "the key store has not been read for longer than --max-staleness";
            return Err(Error::new(Reason::StoreUnavailable, message));
        }
        Ok(())
    }

    /// The answer of `/healthz`, or of `/readyz`.
    pub fn probe(&self, readiness: bool) -> Response {
        match readiness.then(|| self.check_ready()) {
            Some(Err(error)) => http_error::response(error),
            _ => "ok\n".into_response(),
        }
    }
}

pub fn shutting_down() -> Error {
    Error::new(
        Reason::ShuttingDown,
        "the server is shutting down; try another, or try again shortly",
    )
}
