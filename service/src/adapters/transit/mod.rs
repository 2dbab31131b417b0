//! The signing part of Vault's Transit API, over our keys, tokens and scheduler.

mod answers;
mod auth;
mod config;
mod digest;
mod export;
mod keys;
mod params;
mod path;
mod signing;
mod status;
mod unserved;

use axum::response::Response;
use eccd_engine::error::{Error, Reason, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::header::CACHE_CONTROL;
use http::request::Parts;
use http::{HeaderValue, Method};

use self::params::Loose;
use self::path::{Api, Path};
use crate::access::bearer_token;
use crate::serve::{Adapter, Answer, Exchange};

pub struct Transit;

fn shown_token(request: &Parts) -> Result<Option<&str>> {
    match request.headers.get("x-vault-token") {
        Some(token) => Ok(Some(token.to_str().unwrap_or_default())),
        None => bearer_token(&request.headers),
    }
}

impl Adapter for Transit {
    fn name(&self) -> &'static str {
        "transit"
    }

    fn serves(&self, request: &Parts) -> bool {
        path::is_vaults(request)
    }

    /// Clients that log in again, or ask about health, still send the token that has ended.
    fn token<'a>(&self, request: &'a Parts) -> Result<Option<&'a str>> {
        match path::is_public(request) {
            true => Ok(None),
            false => shown_token(request),
        }
    }

    fn is_public(&self, request: &Parts) -> bool {
        path::is_public(request)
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
    if let Err(error) = exchange.caller.grant()
        && !path::is_public(request)
    {
        return Err(error);
    }
    unserved::check_head(request)?;
    let lists = Loose::of_query(&request.uri, "list").flag("list")?;
    let method = match request.method.as_str() {
        "GET" if lists => "LIST",
        "PUT" => "POST",
        other => other,
    };
    let path = Path::of(request);
    match (method, path.api()) {
        ("POST", Api::Transit([job @ ("sign" | "verify"), key, hash @ ..])) if hash.len() < 2 => {
            signing::run(exchange, *job == "verify", key, hash.first().copied()).await
        }
        (_, api) => {
            // Boxed, so that a signature's future stays small.
            let work = Box::pin(exchange.manage(manage(method, api, request, &exchange)));
            let mut answer = work.await?;
            // A GET can give a private key or a token.
            let no_store = HeaderValue::from_static("no-store");
            answer.headers_mut().insert(CACHE_CONTROL, no_store);
            Ok(answer)
        }
    }
}

async fn manage(
    method: &str,
    api: Api<'_>,
    request: &Parts,
    exchange: &Exchange<'_>,
) -> Result<Answer> {
    use Api::{Login, Sys, Token, Transit};
    let (caller, body, uri) = (exchange.caller, &exchange.body, &request.uri);
    let token = || shown_token(request).map(Option::unwrap_or_default);
    let data = match (method, api) {
        ("GET" | "HEAD", Sys(["health"])) => return status::health(request, exchange.is_ready()),
        ("GET", Sys(["seal-status"])) => return Ok(status::seal(exchange.is_ready())),
        ("GET", Sys(["leader"])) => return Ok(status::leader()),
        ("GET", Sys(["init"])) => return Ok(status::init()),
        ("POST", Login([])) => return auth::log_in(&exchange.applicant(), body).await,
        ("POST", Token(["renew-self"])) => return auth::renew(caller, token()?),
        ("GET" | "POST", Token(["lookup-self"])) => auth::look_up(caller, token()?),
        ("LIST", Transit(["keys"])) => keys::list(caller, uri).await,
        ("GET", Transit(["keys", name])) => keys::read(caller, name),
        ("POST", Transit(["keys", name])) => return keys::create(caller, name, body).await,
        ("DELETE", Transit(["keys", name])) => {
            return config::delete(caller, name).await.map(answers::no_content);
        }
        ("POST", Transit(["keys", name, "rotate"])) => keys::rotate(caller, name, body).await,
        ("POST", Transit(["keys", name, "config"])) => config::write(caller, name, body).await,
        ("POST", Transit(["keys", name, "trim"])) => config::trim(caller, name, body).await,
        ("GET", Transit(["export", kind, name, version @ ..])) if version.len() < 2 => {
            export::read(caller, uri, kind, name, version.first().copied()).await
        }
        (
            _,
            Sys(["health" | "seal-status" | "leader" | "init"])
            | Login([])
            | Token(["lookup-self" | "renew-self"])
            | Transit(
                ["keys"]
                | ["keys" | "sign" | "verify", _]
                | ["keys", _, "rotate" | "config" | "trim"]
                | ["export", _, _]
                | ["export", _, _, _],
            ),
        ) => Err(Error::new(Reason::UnknownMethod, "unsupported operation")),
        (_, Login(_)) => Err(unserved::refusal("login/NAME", auth::METHODS)),
        (_, Transit(["keys", _, word] | [word, ..]) | Token([word])) => Err(unserved::path(word)),
        _ => Err(unserved::path("")),
    };
    data.map(answers::success)
}
