//! The signing part of Vault's Transit API, over our keys, tokens and scheduler.

mod keys;
mod params;
mod signing;
mod unserved;

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use eccd_engine::Access;
use eccd_engine::Service;
use eccd_engine::error::{Code, Error, Reason, Result};
use eccd_proto::JobKind;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, StatusCode};
use serde::Serialize;
use serde_json::{Value, json};

use self::params::Loose;
use self::signing::{Call, Target};
use crate::access::Caller;
use crate::custody::store::now_ms;
use crate::observe::audit;
use crate::token_text::random_bytes;

pub(crate) const TOKEN_HEADER: &str = "x-vault-token";

/// Reading or writing more than this would hold up other callers.
const INLINE_BYTES: usize = 32 * 1024;

/// Vault's clients double slashes and add them at the end.
fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

pub(crate) fn serves(path: &str) -> bool {
    let mut segments = segments(path);
    matches!(
        (segments.next(), segments.next()),
        (Some("v1"), Some("transit" | "auth"))
    )
}

/// An error as Vault gives it.
pub(crate) fn failure(error: &Error) -> Response {
    let status = match error.code() {
        Code::Unauthenticated => StatusCode::FORBIDDEN,
        code => code.http(),
    };
    let mut response = respond(
        status,
        json!({"errors": [error.message]}).to_string().into(),
    );
    if matches!(error.code(), Code::ResourceExhausted | Code::Unavailable) {
        response
            .headers_mut()
            .insert(RETRY_AFTER, HeaderValue::from(1));
    }
    response
}

fn respond(status: StatusCode, json: Vec<u8>) -> Response {
    (status, [(CONTENT_TYPE, "application/json")], json).into_response()
}

fn success(data: impl Serialize) -> Vec<u8> {
    let id = base16ct::lower::encode_string(&random_bytes(16));
    let id = [&id[..8], &id[8..12], &id[12..16], &id[16..20], &id[20..]].join("-");
    let mut json = format!(
        r#"{{"request_id":"{id}","lease_id":"","renewable":false,"lease_duration":0,"wrap_info":null,"warnings":null,"auth":null,"data":"#
    )
    .into_bytes();
    serde_json::to_writer(&mut json, &data).expect("its maps have string keys");
    json.push(b'}');
    json
}

/// Answers a request whose path it [`serves`], with the [`Caller`] among its extensions.
pub(crate) async fn handle(service: &Service, request: Request) -> Response {
    let reads = request.method() == http::Method::GET;
    match serve(service, request).await {
        Ok(json) => respond(StatusCode::OK, json),
        Err(error) => {
            let mut response = failure(&error);
            if !reads && matches!(error.reason, Reason::KeyNotFound | Reason::VersionNotFound) {
                *response.status_mut() = StatusCode::BAD_REQUEST;
            }
            audit::noted(response, error)
        }
    }
}

async fn serve(service: &Service, request: Request) -> Result<Vec<u8>> {
    let (mut head, body) = request.into_parts();
    let caller = head.extensions.remove().unwrap_or(Caller::anonymous());
    caller.grant()?;
    caller.confirm()?;
    // The transport has read the body, within its limits.
    let body = axum::body::to_bytes(body, usize::MAX).await;
    let body =
        body.map_err(|_| Error::new(Reason::IncompleteBody, "the body could not be read"))?;
    unserved::check_head(&head)?;
    let lists = Loose::of_query(&head.uri, "list").flag("list")?;
    let method = match head.method.as_str() {
        "GET" if lists => "LIST",
        "PUT" => "POST",
        other => other,
    };
    let path: Vec<_> = segments(head.uri.path()).skip(1).take(5).collect();
    match (method, &path[..]) {
        ("GET", ["auth", "token", "lookup-self"]) => look_up_token(&caller).map(success),
        ("LIST", ["transit", "keys"]) => keys::list(&caller, &head.uri).await.map(success),
        ("GET", ["transit", "keys", name]) => keys::read(&caller, name).map(success),
        ("POST", ["transit", "keys", name]) => {
            keys::create(&caller, name, &body).await.map(success)
        }
        ("POST", ["transit", "keys", name, "rotate"]) => {
            keys::rotate(&caller, name, &body).await.map(success)
        }
        ("POST", ["transit", job @ ("sign" | "verify"), name, hash @ ..]) if hash.len() < 2 => {
            let verify = *job == "verify";
            caller.check_job(if verify {
                JobKind::Verify
            } else {
                JobKind::Sign
            })?;
            let key_type = keys::key_type(&*caller.grant()?.key(name)?)?;
            let hash = hash.first().map(|&hash| hash.to_owned());
            run(
                service,
                &caller,
                Target {
                    verify,
                    key: (*name).to_owned(),
                    key_type,
                    hash,
                },
                body,
            )
            .await
        }
        (
            _,
            ["transit", "keys"]
            | ["transit", "keys" | "sign" | "verify", _]
            | ["transit", "keys", _, "rotate"],
        ) => Err(Error::new(Reason::UnknownMethod, "unsupported operation")),
        _ => Err(Error::new(
            Reason::UnknownRoute,
            "unsupported path: eccd serves Transit's keys, sign and verify",
        )),
    }
}

async fn run(service: &Service, caller: &Caller, target: Target, body: Bytes) -> Result<Vec<u8>> {
    let (large, max_jobs) = (body.len() > INLINE_BYTES, service.limits().max_batch_jobs);
    let share = service.share(caller);
    let (pace, paying) = (&share.account.pace, share.clone());
    let read = move || Call::read(target, &body, max_jobs, &paying);
    let (call, jobs) = if large {
        pace.aside(read).await
    } else {
        read()
    }?;
    let outcomes = service.run_batch(caller, jobs).await?;
    let write = move || call.finish(outcomes).map(success);
    if large {
        pace.aside(write).await
    } else {
        write()
    }
}

fn look_up_token(caller: &Caller) -> Result<Value> {
    let expires_ms = caller.grant()?.scoped().and_then(|token| token.expires_ms);
    Ok(json!({
        "display_name": caller.to_string(),
        "expire_time": expires_ms.map(|end| keys::rfc3339(end / 1000)),
        // Zero would mean that it never expires.
        "ttl": expires_ms.map_or(0, |end| ((end - now_ms()) / 1000).max(1)),
        "renewable": false,
        "policies": [],
    }))
}
