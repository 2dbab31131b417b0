//! What Vault's clients ask before they have a token. A server that is not ready counts as sealed.

use eccd_engine::error::{Error, Result};
use http::request::Parts;
use http::{Method, StatusCode};
use serde_json::json;

use super::answers::bare;
use super::params::Loose;
use crate::clock::now_seconds;
use crate::serve::Answer;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The query's other parameters are for states that no replica is ever in, such as standby.
pub(super) fn health(request: &Parts, is_ready: bool) -> Result<Answer> {
    let code = |name, usual| match Loose::of_query(&request.uri, name).word(name)? {
        None => Ok(usual),
        Some(code) => (code.parse().ok())
            .filter(|code: &StatusCode| !code.is_informational())
            .ok_or_else(|| Error::must_be(name, "an HTTP status from 200 on")),
    };
    let active = code("activecode", StatusCode::OK)?;
    let sealed = code("sealedcode", StatusCode::SERVICE_UNAVAILABLE)?;
    let mut answer = bare(&json!({
        "initialized": true,
        "sealed": !is_ready,
        "standby": false,
        "performance_standby": false,
        "replication_performance_mode": "disabled",
        "replication_dr_mode": "disabled",
        "server_time_utc": now_seconds(),
        "version": VERSION,
        "enterprise": false,
        "cluster_name": "eccd",
    }));
    *answer.status_mut() = if is_ready { active } else { sealed };
    let has_no_body = [StatusCode::NO_CONTENT, StatusCode::NOT_MODIFIED];
    if request.method == Method::HEAD || has_no_body.contains(&answer.status()) {
        answer.body_mut().clear();
    }
    Ok(answer)
}

pub(super) fn seal(is_ready: bool) -> Answer {
    bare(&json!({
        "type": "eccd",
        "initialized": true,
        "sealed": !is_ready,
        "t": 0,
        "n": 0,
        "progress": 0,
        "nonce": "",
        "version": VERSION,
        "build_date": "",
        "migration": false,
        "cluster_name": "eccd",
        "recovery_seal": false,
        "storage_type": "eccd",
    }))
}

/// Every replica serves, so none leads.
pub(super) fn leader() -> Answer {
    bare(&json!({
        "ha_enabled": false,
        "is_self": false,
        "leader_address": "",
        "leader_cluster_address": "",
        "performance_standby": false,
    }))
}

pub(super) fn init() -> Answer {
    bare(&json!({"initialized": true}))
}
