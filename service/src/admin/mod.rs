//! The Admin service, whichever way a call came: its checks, its work and its audit record.

mod grpc;
mod http;
mod keys;
mod roles;
mod tokens;
mod versions;
mod view;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use eccd_engine::error::{Error, Reason, Result};
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use tracing::Instrument;

pub(crate) use self::keys::*;
pub(crate) use self::roles::*;
pub(crate) use self::tokens::*;
pub(crate) use self::versions::*;
use crate::access::Caller;
use crate::custody::keys::Custody;
use crate::observe::audit::{self, Details};

/// Room for the largest key file in base64.
const MAX_REQUEST_BYTES: usize = 2 * eccd_engine::keyfile::MAX_FILE_BYTES;
/// The longest time that a request may give.
const CENTURY: Duration = Duration::from_secs(36_525 * 24 * 60 * 60);
const DEFAULT_PAGE_SIZE: u32 = 100;
const MAX_PAGE_SIZE: u32 = 1000;

/// Both transports. Each request needs its [`Caller`] among its extensions.
pub(crate) fn routes() -> Router {
    http::routes().route_service("/ecc.v1.Admin/{rpc}", grpc::service())
}

/// What the audit record of a call says.
struct Action {
    action: &'static str,
    caller: Caller,
    name: String,
    details: Details,
    revokes: bool,
}

impl Action {
    fn new(action: &'static str, caller: &Caller, name: &str, version: Option<u32>) -> Self {
        Self {
            action,
            caller: caller.clone(),
            name: name.to_owned(),
            revokes: false,
            details: Details {
                version,
                ..Details::default()
            },
        }
    }

    /// Does `work` on a task of its own: a caller who hangs up must not part a change from its
    /// record. `describe` adds what the work made or chose.
    async fn run<T: Send + 'static>(
        self,
        describe: fn(&T, &mut Details),
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        // Taken before there is a task, so that a team's abandoned calls do not pile up.
        let manager = self.caller.scoped().filter(|holder| holder.is_manager());
        let turn = manager.map(|holder| holder.turn_to_change(self.revokes));
        let turn = OptionFuture::from(turn).await;
        let recorded = self.run_here(describe, work).inspect(|_| drop(turn));
        let task = tokio::spawn(recorded.in_current_span());
        task.await
            .unwrap_or_else(|_| Err(Error::new(Reason::Internal, "the call was cut off")))
    }

    /// For a listing, which must end with its request or the abandoned ones would pile up.
    async fn run_here<T>(
        mut self,
        describe: fn(&T, &mut Details),
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let outcome = work.await;
        if let Ok(answer) = &outcome {
            describe(answer, &mut self.details);
        }
        self.record(outcome.as_ref().err());
        outcome
    }

    fn record(self, error: Option<&Error>) {
        audit::admin(self.action, &self.caller, &self.name, self.details, error);
    }
}

fn no_details<T>(_: &T, _: &mut Details) {}

/// Zero stands for the default, as it does in other gRPC APIs.
fn page_size(asked: Option<u32>) -> usize {
    asked
        .filter(|&size| size > 0)
        .unwrap_or(DEFAULT_PAGE_SIZE)
        .min(MAX_PAGE_SIZE) as usize
}

/// Cuts `items` to `size`. If there were more, the last name left is the next page's token.
fn end_page<T>(items: &mut Vec<T>, size: usize, name: impl Fn(&T) -> &str) -> String {
    if items.len() <= size {
        return String::new();
    }
    items.truncate(size);
    name(&items[size - 1]).to_owned()
}

/// The way to the key `name`, for a caller who may change it.
fn managing<'a>(caller: &'a Caller, name: &str) -> Result<&'a Arc<Custody>> {
    let grant = caller.grant()?;
    grant.manager()?;
    grant.managing(required_name(name)?)
}

fn required_name(name: &str) -> Result<&str> {
    if name.is_empty() {
        Err(Error::missing("name"))
    } else {
        Ok(name)
    }
}
