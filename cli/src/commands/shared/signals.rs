//! How a command that keeps running is stopped.

use tokio::signal::unix::{SignalKind, signal};

use crate::failure::{Exit, Failure, Result};

/// Catches SIGINT and SIGTERM from now on, and ends at the first. A container's first process is
/// not ended by a signal that it does not handle. SIGHUP is left alone: a handler would undo `nohup`.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let catch = |kind| {
        signal(kind).map_err(|error| Failure::new(Exit::Failed, error).about("cannot start"))
    };
    let mut interrupt = catch(SignalKind::interrupt())?;
    let mut terminate = catch(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
