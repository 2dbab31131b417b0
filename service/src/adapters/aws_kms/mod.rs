//! The asymmetric part of AWS KMS's JSON protocol, over our keys, tokens and scheduler.
//!
//! What KMS calls a key is one version of ours.

mod aliases;
mod answers;
mod fields;
mod jobs;
mod keys;
mod listing;
mod names;
mod new_name;
mod sigv4;
mod specs;
mod unserved;

use std::sync::Arc;

use axum::response::Response;
use eccd_engine::error::{Error, Reason, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::request::Parts;
use http::{HeaderName, Method};

use self::fields::Fields;
use crate::access::Caller;
use crate::custody::keys::{AliasChange, Custody, VersionChange};
use crate::serve::{Adapter, Answer, Exchange};

const TARGET: HeaderName = HeaderName::from_static("x-amz-target");

pub struct AwsKms;

impl Adapter for AwsKms {
    fn name(&self) -> &'static str {
        "aws_kms"
    }

    fn serves(&self, request: &Parts) -> bool {
        request.uri.path() == "/" && request.headers.contains_key(TARGET)
    }

    fn token<'a>(&self, _: &'a Parts) -> Result<Option<&'a str>> {
        Ok(None)
    }

    fn is_public(&self, _: &Parts) -> bool {
        true
    }

    fn claim<'a>(&self, request: &'a Parts) -> Option<&'a [u8]> {
        sigv4::claimed(request).map(|claimed| claimed.access_key_id)
    }

    fn sender(
        &self,
        request: &Parts,
        body: &[u8],
        custody: &Arc<Custody>,
    ) -> Result<Option<Caller>> {
        if request.method != Method::POST
            || request.uri.query().is_some_and(|query| !query.is_empty())
        {
            let message = "a KMS request is a POST to / with no query";
            return Err(Error::new(Reason::UnknownMethod, message));
        }
        let bearer = sigv4::verify(request, body, custody)?;
        Ok(Some(Caller::of(custody, bearer)))
    }

    fn failure(&self, _: &Method, error: &Error) -> Response {
        answers::failure(error)
    }

    fn handle<'a>(
        &self,
        request: &'a Parts,
        exchange: Exchange<'a>,
    ) -> BoxFuture<'a, Result<Answer>> {
        serve(request, exchange).boxed()
    }
}

/// What every operation needs beside its fields.
#[derive(Clone, Copy)]
struct Call<'a> {
    caller: &'a Caller,
    /// The one that the request was signed for.
    region: &'a str,
}

async fn serve(request: &Parts, mut exchange: Exchange<'_>) -> Result<Answer> {
    exchange.caller.grant()?;
    let region = sigv4::claimed(request).and_then(|claimed| str::from_utf8(claimed.region).ok());
    let call = Call {
        caller: exchange.caller,
        region: region.unwrap_or_default(),
    };
    let target = request.headers[TARGET].to_str().unwrap_or_default();
    let operation = target.strip_prefix("TrentService.").unwrap_or_default();
    let body = exchange.body.clone();
    let fields = Fields::read(&body)?;
    match jobs::Operation::named(operation) {
        Some(operation) => jobs::run(operation, call, fields, &mut exchange).await,
        // Boxed, so that a signature's future stays small.
        None => Box::pin(exchange.manage(manage(operation, call, fields))).await,
    }
}

async fn manage(operation: &str, call: Call<'_>, mut fields: Fields<'_>) -> Result<Answer> {
    match operation {
        "CreateKey" => keys::create(call, fields).await,
        "DescribeKey" => keys::describe(call, fields).await,
        "GetPublicKey" => keys::public_key(call, fields).await,
        "EnableKey" => keys::change(call, fields, VersionChange::Enable).await,
        "DisableKey" => keys::change(call, fields, VersionChange::Disable).await,
        "UpdateKeyDescription" => {
            let text = keys::description(&mut fields)?;
            let text = text.ok_or_else(|| Error::missing("Description"))?;
            keys::change(call, fields, VersionChange::Describe(text)).await
        }
        "ScheduleKeyDeletion" => keys::schedule_deletion(call, fields).await,
        "CancelKeyDeletion" => keys::cancel_deletion(call, fields).await,
        "CreateAlias" => aliases::point(call, fields, AliasChange::Create).await,
        "UpdateAlias" => aliases::point(call, fields, AliasChange::Update).await,
        "DeleteAlias" => aliases::delete(call, fields).await,
        "ListKeys" => listing::keys(call, fields).await,
        "ListAliases" => listing::aliases(call, fields).await,
        _ => Err(unserved::operation(operation)),
    }
}
