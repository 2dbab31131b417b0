//! The signing part of Vault's Transit API, over our keys, tokens and scheduler.

mod answers;
mod keys;
mod params;
mod signing;
mod unserved;

use axum::response::Response;
use eccd_engine::error::{Error, Reason, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::Method;
use http::request::Parts;
use serde_json::{Value, json};

use self::params::Loose;
use crate::access::{Caller, bearer_token};
use crate::custody::store::now_ms;
use crate::serve::{Adapter, Answer, Exchange};

pub struct Transit;

/// Vault's clients double slashes and add them at the end.
fn segments(request: &Parts) -> impl Iterator<Item = &str> {
    let segments = request.uri.path().split('/');
    segments.filter(|segment| !segment.is_empty())
}

impl Adapter for Transit {
    fn name(&self) -> &'static str {
        "transit"
    }

    fn serves(&self, request: &Parts) -> bool {
        let mut segments = segments(request);
        matches!(
            (segments.next(), segments.next()),
            (Some("v1"), Some("transit" | "auth"))
        )
    }

    fn token<'a>(&self, request: &'a Parts) -> Result<Option<&'a str>> {
        match request.headers.get("x-vault-token") {
            Some(token) => Ok(Some(token.to_str().unwrap_or_default())),
            None => bearer_token(&request.headers),
        }
    }

    fn failure(&self, method: &Method, error: &Error) -> Response {
        answers::failure(method, error)
    }

    fn handle<'a>(
        &self,
        request: &'a Parts,
        exchange: Exchange<'a>,
    ) -> BoxFuture<'a, Result<Answer>> {
        serve(request, exchange).boxed()
    }
}

async fn serve(request: &Parts, exchange: Exchange<'_>) -> Result<Answer> {
    exchange.caller.grant()?;
    unserved::check_head(request)?;
    let lists = Loose::of_query(&request.uri, "list").flag("list")?;
    let method = match request.method.as_str() {
        "GET" if lists => "LIST",
        "PUT" => "POST",
        other => other,
    };
    let path: Vec<_> = segments(request).skip(1).take(5).collect();
    match (method, &path[..]) {
        ("POST", ["transit", job @ ("sign" | "verify"), key, hash @ ..]) if hash.len() < 2 => {
            signing::run(exchange, *job == "verify", key, hash.first().copied()).await
        }
        // Boxed, so that a signature's future stays small.
        _ => Box::pin(exchange.manage(manage(method, &path, request, &exchange)))
            .await
            .map(answers::success),
    }
}

async fn manage(
    method: &str,
    path: &[&str],
    request: &Parts,
    exchange: &Exchange<'_>,
) -> Result<Value> {
    let (caller, body) = (exchange.caller, &exchange.body);
    match (method, path) {
        ("GET", ["auth", "token", "lookup-self"]) => look_up_token(caller),
        ("LIST", ["transit", "keys"]) => keys::list(caller, &request.uri).await,
        ("GET", ["transit", "keys", name]) => keys::read(caller, name),
        ("POST", ["transit", "keys", name]) => keys::create(caller, name, body).await,
        ("POST", ["transit", "keys", name, "rotate"]) => keys::rotate(caller, name, body).await,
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

fn look_up_token(caller: &Caller) -> Result<Value> {
    let expires_ms = caller
        .grant()?
        .scoped()
        .and_then(|holder| holder.expires_ms());
    Ok(json!({
        "display_name": caller.to_string(),
        "expire_time": expires_ms.map(|end| keys::rfc3339(end / 1000)),
        // Zero would mean that it never expires.
        "ttl": expires_ms.map_or(0, |end| ((end - now_ms()) / 1000).max(1)),
        "renewable": false,
        "policies": [],
    }))
}
