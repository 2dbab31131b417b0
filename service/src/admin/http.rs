//! `ecc.v1.Admin` over HTTP. A request's fields come from its path, and its body or its query.

use axum::Router;
use axum::extract::rejection::RawPathParamsRejection;
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, get, on, post};
use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::StoredKey;
use eccd_proto::json::{self, Message};
use eccd_proto::v1::*;
use http::StatusCode;
use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    CACHE_CONTROL, CONTENT_TYPE,
};
use serde_json::{Map, Value};

use super::MAX_REQUEST_BYTES;
use crate::access::Caller;
use crate::custody::keys::JWKS_MAX_AGE;
use crate::observe::audit;

pub(super) fn routes() -> Router {
    use MethodFilter as M;
    Router::new()
        .route("/v1/keys", call(M::POST, super::create_key))
        .route("/v1/keys", call(M::GET, super::list_keys))
        .route("/v1/keys/{name}", call(M::GET, super::get_key))
        .route("/v1/keys/{name}", call(M::DELETE, super::delete_key))
        .route(
            "/v1/keys/{name}/config",
            call(M::POST, super::configure_key),
        )
        .route("/v1/keys/{name}/rotate", call(M::POST, super::rotate_key))
        .route(
            "/v1/keys/{name}/activate",
            call(M::POST, super::activate_key),
        )
        .route("/v1/keys/{name}/retire", call(M::POST, super::retire_key))
        .route("/v1/keys/{name}/restore", call(M::POST, super::restore_key))
        .route("/v1/keys/{name}/export", call(M::POST, super::export_key))
        .route("/v1/keys/{name}/jwks", get(key_set).options(preflight))
        .route("/v1/jwks", call(M::GET, super::get_jwks))
        .route("/v1/tokens", call(M::POST, super::create_token))
        .route("/v1/tokens", call(M::GET, super::list_tokens))
        .route("/v1/tokens/{name}", call(M::DELETE, super::delete_token))
        .route("/v1/roles", call(M::POST, super::create_role))
        .route("/v1/roles", call(M::GET, super::list_roles))
        .route("/v1/roles/{name}", call(M::DELETE, super::delete_role))
        .route("/v1/login", post(login))
}

/// A request whose `name`, if it has one, may come from the path.
trait Named: Message + Send + 'static {
    fn name(&mut self) -> Option<&mut String> {
        None
    }
}

macro_rules! named {
    ($($request:ty),*) => {
        $(impl Named for $request {
            fn name(&mut self) -> Option<&mut String> {
                Some(&mut self.name)
            }
        })*
    };
}

named!(
    GetKeyRequest,
    ConfigureKeyRequest,
    RotateKeyRequest,
    KeyVersionRequest,
    DeleteTokenRequest,
    DeleteRoleRequest
);
impl Named for CreateKeyRequest {}
impl Named for ListKeysRequest {}
impl Named for GetJwksRequest {}
impl Named for CreateTokenRequest {}
impl Named for ListTokensRequest {}
impl Named for CreateRoleRequest {}
impl Named for ListRolesRequest {}
impl Named for LoginRequest {}

fn call<Q: Named, A: Message, F>(method: MethodFilter, perform: fn(Caller, Q) -> F) -> MethodRouter
where
    F: Future<Output = Result<A>> + Send + 'static,
{
    on(method, move |request: Request| answer(request, perform))
}

async fn answer<Q: Named, A: Message, F>(request: Request, perform: fn(Caller, Q) -> F) -> Response
where
    F: Future<Output = Result<A>>,
{
    let caller = request
        .extensions()
        .get()
        .cloned()
        .unwrap_or(Caller::anonymous());
    let work = async {
        caller.grant()?;
        let message = read(request).await?.decode()?;
        perform(caller, message).await
    };
    conclude(work.await)
}

async fn login(mut request: Request) -> Response {
    let applicant = request.extensions_mut().remove();
    let work = async {
        let message = read(request).await?.decode()?;
        super::login(applicant, message).await
    };
    conclude(work.await)
}

fn conclude(outcome: Result<impl Message>) -> Response {
    outcome.map_or_else(audit::failure, |answer| respond(json::to_vec(&answer)))
}

fn jwks_json(key: &StoredKey) -> Result<bytes::Bytes> {
    if let Some(written) = key.jwks_json.get() {
        return Ok(written.clone());
    }
    let written = json::to_vec(&super::jwks_of(key)?);
    Ok(key.jwks_json.get_or_init(|| written.into()).clone())
}

/// A published key's set is for anyone, and for any cache and web page.
async fn key_set(
    path: Result<RawPathParams, RawPathParamsRejection>,
    request: Request,
) -> Response {
    let name = path.iter().flatten().next().map_or("", |(_, name)| name);
    match super::published_jwks(request.extensions().get(), name, jwks_json) {
        Some(Ok(set)) => {
            let headers = [
                (CACHE_CONTROL, format!("public, max-age={JWKS_MAX_AGE}")),
                (ACCESS_CONTROL_ALLOW_ORIGIN, "*".into()),
            ];
            (headers, respond(set)).into_response()
        }
        Some(Err(error)) => audit::failure(error),
        None => answer(request, super::get_key_jwks).await,
    }
}

/// The same for every name. The wildcard does not cover `Authorization`.
async fn preflight() -> impl IntoResponse {
    let headers = [
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD"),
        (ACCESS_CONTROL_ALLOW_HEADERS, "*"),
    ];
    (StatusCode::NO_CONTENT, headers)
}

fn respond(json: impl IntoResponse) -> Response {
    (
        [
            (CONTENT_TYPE, "application/json"),
            (CACHE_CONTROL, "no-store"),
        ],
        json,
    )
        .into_response()
}

struct Fields {
    name: Option<String>,
    json: bytes::Bytes,
}

async fn read(request: Request) -> Result<Fields> {
    let (mut head, body) = request.into_parts();
    let path = RawPathParams::from_request_parts(&mut head, &()).await;
    let path =
        path.map_err(|_| Error::new(Reason::InvalidField, "the `name` in the path is not UTF-8"))?;
    let body = axum::body::to_bytes(body, MAX_REQUEST_BYTES)
        .await
        .map_err(|_| {
            Error::new(
                Reason::BodyTooLarge,
                format!("an admin request has at most {MAX_REQUEST_BYTES} bytes"),
            )
        })?;
    let query = query_fields(head.uri.query().unwrap_or_default())?;
    let json = match body.trim_ascii() {
        b"" | b"{}" => Value::Object(query).to_string().into(),
        _ if query.is_empty() => body,
        _ => {
            return Err(Error::new(
                Reason::InvalidField,
                "give the fields in the query or in the body, not in both",
            ));
        }
    };
    Ok(Fields {
        name: path.iter().next().map(|(_, name)| name.to_owned()),
        json,
    })
}

/// Strict, since `DELETE /v1/keys/NAME?verison=1` must not delete the whole key.
fn query_fields(query: &str) -> Result<Map<String, Value>> {
    let mut fields = Map::new();
    for (name, text) in form_urlencoded::parse(query.as_bytes()) {
        let invalid = |problem| Error::new(Reason::InvalidField, format!("`{name}` {problem}"));
        let value = match &*name {
            "page_token" | "pageToken" => text.into(),
            "page_size" | "pageSize" | "version" => text
                .parse::<u32>()
                .map_err(|_| invalid("must be a whole number"))?
                .into(),
            _ => {
                let message = "unknown field in the query; it can hold `page_size`, `page_token` or `version`";
                return Err(Error::new(Reason::UnknownField, message));
            }
        };
        if fields.insert(name.to_string(), value).is_some() {
            return Err(invalid("is given twice"));
        }
    }
    Ok(fields)
}

impl Fields {
    fn decode<Q: Named>(self) -> Result<Q> {
        let mut message: Q = json::from_slice(&self.json)?;
        if let Some((in_body, in_path)) = message.name().zip(self.name) {
            if !in_body.is_empty() && *in_body != in_path {
                return Err(Error::new(
                    Reason::InvalidField,
                    "`name` differs from the name in the path",
                ));
            }
            *in_body = in_path;
        }
        Ok(message)
    }
}
