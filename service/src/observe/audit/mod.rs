//! Audit records: log events with the target `audit`.

mod limit;

use std::fmt::Display;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Instant;

use axum::response::Response;
use eccd_engine::Tally;
use eccd_engine::error::{Code, Error, Reason};
use eccd_engine::keys::name;

use self::limit::Limit;
use crate::http_error;
use crate::observe::log::ROUTINE;

/// Records that were left out because their caller caused too many.
pub(crate) static OMITTED: AtomicU64 = AtomicU64::new(0);

/// The most of a subject that is recorded, in bytes.
const MAX_SUBJECT: usize = 256;

/// The keys that one record names. A longer record could be dropped whole.
const MAX_KEYS: usize = 1024;

/// Who did something. It displays as the record's `caller`.
pub(crate) trait Actor: Display {
    /// Who logged in, if the caller is a role.
    fn subject(&self) -> Option<&str> {
        None
    }

    /// Whose share of records it uses.
    fn team(&self) -> String {
        self.to_string()
    }
}

impl Actor for &str {}

/// A caller's text is recorded only if it is a well-formed name, so that it cannot forge a record
/// or put a misplaced secret in one.
fn is_recordable(name: &&str) -> bool {
    name::is_valid(name) && !crate::token_text::is_secret(name)
}

/// With spaces between; `None` for none.
fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    Some(Vec::from_iter(items).join(" ")).filter(|text| !text.is_empty())
}

/// The `omitted` field of a record that is to be written.
struct Omitted(Option<u64>);

/// `None` if `caller` has had its share of records for now. Each `kind` has a share of its own.
fn within_limit(kind: &str, caller: &dyn Display) -> Option<Omitted> {
    static LIMIT: LazyLock<Mutex<Limit>> = LazyLock::new(Mutex::default);
    let caller = format!("{kind} {caller}");
    let mut limit = LIMIT.lock().unwrap_or_else(PoisonError::into_inner);
    let omitted = limit.admit(caller, Instant::now());
    OMITTED.fetch_add(omitted.is_none().into(), Relaxed);
    omitted.map(|count| Omitted((count > 0).then_some(count)))
}

/// A request as a whole.
pub(crate) struct Request<'a> {
    pub is_denied: bool,
    pub peer: SocketAddr,
    pub caller: &'a dyn Actor,
    pub transport: &'static str,
    pub method: &'static str,
    pub tally: &'a Tally,
    pub code: &'static str,
    pub error: Option<&'a Error>,
    pub seconds: f64,
}

pub(crate) fn request(request: &Request<'_>) {
    let (action, allowed) = match request.is_denied {
        true => ("refusal", within_limit("refusal", &request.caller.team())),
        false => ("request", Some(Omitted(None))),
    };
    let Some(Omitted(omitted)) = allowed else {
        return;
    };
    let (tally, error) = (request.tally, request.error);
    let keys = tally.keys();
    let used = keys
        .iter()
        .take(MAX_KEYS)
        .map(|(name, version)| format!("{name}:{version}"));
    tracing::info!(
        name: ROUTINE,
        target: "audit",
        action,
        peer = %request.peer,
        caller = %request.caller,
        subject = request.caller.subject(),
        transport = request.transport,
        method = request.method,
        jobs = tally.jobs,
        keys = listed(used),
        more_keys = keys.len().checked_sub(MAX_KEYS).filter(|more| *more > 0),
        denied_jobs = tally.denied,
        denied_keys = listed(tally.denied_keys().filter(is_recordable).map(Into::into)),
        code = request.code,
        reason = error.map(|error| error.reason.name()),
        cause = error.and_then(|error| error.cause.as_deref()),
        seconds = request.seconds,
        omitted,
    );
}

/// Records a login, which failed if it has a `cause`. `role` is one that exists.
pub(crate) fn login(role: Option<&str>, subject: Option<&str>, cause: Option<&str>) {
    let allowed = match cause {
        Some(_) => within_limit("login", &role.unwrap_or_default()),
        None => Some(Omitted(None)),
    };
    let Some(Omitted(omitted)) = allowed else {
        return;
    };
    let reason = cause.map(|_| Reason::LoginRefused);
    tracing::info!(
        name: ROUTINE,
        target: "audit",
        action = "login",
        role,
        subject = subject.map(|text| &text[..text.floor_char_boundary(MAX_SUBJECT)]),
        code = reason.map_or(Code::Ok, Reason::code).name(),
        reason = reason.map(Reason::name),
        cause,
        omitted,
    );
}

/// Records a TLS handshake that failed.
pub(crate) fn handshake(peer: SocketAddr, error: &dyn Display) {
    let (action, reason) = ("refusal", "TLS_HANDSHAKE");
    if let Some(Omitted(omitted)) = within_limit(reason, &"") {
        tracing::info!(name: ROUTINE, target: "audit", action, %peer, reason, %error, omitted);
    }
}

/// The fields that only some actions have.
#[derive(Default)]
pub(crate) struct Details {
    /// What the call turned out to be, where that depends on the key.
    pub action: Option<&'static str>,
    /// The key, where only the work finds out which it is.
    pub name: Option<String>,
    pub version: Option<u32>,
    pub algorithm: Option<String>,
    pub exportable: Option<bool>,
    pub published: Option<bool>,
    pub protected: Option<bool>,
    pub deletion_allowed: Option<bool>,
    /// In seconds.
    pub rotation_period: Option<i64>,
    pub imported: Option<bool>,
    pub alias: Option<String>,
    /// In seconds since 1970.
    pub deletes_at: Option<i64>,
    pub keys: Option<String>,
    pub jobs: Option<String>,
    pub manage: Option<String>,
    pub rate: Option<u32>,
    pub expires_at: Option<String>,
    /// The access key id.
    pub aws: Option<String>,
    /// Whom a role admits, and for how long.
    pub admits: Option<String>,
}

/// Records an admin action.
pub(crate) fn admin(
    action: &str,
    caller: &dyn Actor,
    name: &str,
    details: Details,
    error: Option<&Error>,
) {
    // What the admin does, and every change, is always recorded.
    let changes_nothing = error.is_some() || action.starts_with("list_");
    let allowed = match changes_nothing && caller.to_string() != "admin" {
        true => within_limit("action", &caller.team()),
        false => Some(Omitted(None)),
    };
    let Some(Omitted(omitted)) = allowed else {
        return;
    };
    tracing::info!(
        target: "audit",
        action = details.action.unwrap_or(action),
        %caller,
        subject = caller.subject(),
        name = details.name.as_deref().or(Some(name)).filter(is_recordable),
        version = details.version,
        algorithm = details.algorithm,
        exportable = details.exportable,
        published = details.published,
        protected = details.protected,
        deletion_allowed = details.deletion_allowed,
        rotation_period = details.rotation_period,
        imported = details.imported,
        alias = details.alias.filter(|alias| !crate::token_text::is_secret(alias)),
        deletes_at = details.deletes_at,
        key_scope = details.keys,
        job_scope = details.jobs,
        manage_scope = details.manage,
        rate = details.rate,
        expires_at = details.expires_at,
        aws_access_key_id = details.aws,
        admits = details.admits,
        code = error.map_or("OK", |error| error.code().name()),
        reason = error.map(|error| error.reason.name()),
        cause = error.and_then(|error| error.cause.as_deref()),
        omitted,
    );
}

/// Tells the transport which error `response` stands for, so that it records a refusal.
pub(crate) fn noted(mut response: Response, error: Error) -> Response {
    response.extensions_mut().insert(error);
    response
}

/// The HTTP form of `error`, [`noted`].
pub(crate) fn failure(error: Error) -> Response {
    noted(http_error::response(error.clone()), error)
}

/// Records a subcommand of `eccd`.
pub(crate) fn maintenance(action: &str, succeeded: bool) {
    let user = rustix::process::getuid().as_raw();
    let code = if succeeded { "OK" } else { "FAILED" };
    tracing::info!(target: "audit", action, caller = %format_args!("uid:{user}"), code);
}
