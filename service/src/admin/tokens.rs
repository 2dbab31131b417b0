//! The Admin calls on tokens, and what those on roles share with them.

use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use eccd_proto::v1::{
    CreateTokenRequest, DeleteTokenRequest, DeleteTokenResponse, ListTokensRequest,
    ListTokensResponse, Token,
};

use super::{Action, CENTURY, end_page, no_details, page_size, required_name, view};
use crate::access::Caller;
use crate::custody::keys::{Draft, Kind};
use crate::custody::tokens::{Holder, Rights, Scope};
use crate::observe::audit::Details;

/// In milliseconds; `None` if it is out of range.
pub(super) fn lifetime(ttl: eccd_proto::Duration, longest: Duration) -> Option<i64> {
    let ttl = Duration::try_from(ttl).ok()?;
    (Duration::from_millis(1)..=longest)
        .contains(&ttl)
        .then_some(ttl.as_millis() as i64)
}

pub(super) fn rights([keys, jobs, manage]: [&[String]; 3], rate: Option<u32>) -> Result<Rights> {
    if rate == Some(0) {
        return Err(Error::new(
            Reason::InvalidField,
            "`rate` must be at least 1; leave it out for no limit",
        ));
    }
    Ok(Rights {
        keys: Scope::of_keys("keys", keys)?,
        jobs: Scope::of_jobs(jobs)?,
        manage: Scope::of_keys("manage", manage)?,
        rate,
    })
}

pub(super) fn describe_rights(
    [keys, jobs, manage]: [&[String]; 3],
    rate: Option<u32>,
    details: &mut Details,
) {
    details.keys = Some(keys.join(" "));
    details.jobs = Some(jobs.join(" "));
    details.manage = (!manage.is_empty()).then(|| manage.join(" "));
    details.rate = rate;
}

/// A page of the tokens or roles that the caller controls, and the next page's token.
pub(super) async fn list_credentials<T: Send + 'static>(
    caller: Caller,
    kind: Kind,
    (size, after): (Option<u32>, String),
    view: fn(&Holder) -> T,
) -> Result<(Vec<T>, String)> {
    let (grant, size) = (caller.grant()?.fresh()?, page_size(size));
    let page = move |mut found: Vec<Holder>| {
        let next = end_page(&mut found, size, |holder| holder.token.short_name());
        (found.iter().map(view).collect(), next)
    };
    Ok(grant
        .manager()?
        .list_credentials(grant.bearer(), kind, after, size + 1, page)
        .await)
}

pub(super) async fn revoke(
    action: &'static str,
    caller: Caller,
    kind: Kind,
    name: String,
) -> Result<()> {
    let action = Action {
        revokes: true,
        ..Action::new(action, &caller, &name, None)
    };
    let work = async move {
        let grant = caller.grant()?;
        grant
            .manager()?
            .revoke(grant.bearer(), kind, required_name(&name)?)
            .await
    };
    action.run(no_details, work).await
}

pub async fn create_token(caller: Caller, request: CreateTokenRequest) -> Result<Token> {
    let action = Action::new("create_token", &caller, &request.name, None);
    let work = async move {
        let grant = caller.grant()?;
        let custody = grant.manager()?;
        let message = "`ttl` must lie between 0.001s and 100 years; leave it out for no expiry";
        let ttl_ms =
            |ttl| lifetime(ttl, CENTURY).ok_or_else(|| Error::new(Reason::InvalidField, message));
        let draft = Draft {
            name: required_name(&request.name)?,
            rights: rights(
                [&request.keys, &request.jobs, &request.manage],
                request.rate,
            )?,
            ttl_ms: request.ttl.map(ttl_ms).transpose()?,
        };
        let (token, secret) = custody
            .create_token(grant.bearer(), draft, request.aws)
            .await?;
        Ok(Token {
            token: Some(secret.to_string()),
            aws_secret_access_key: token
                .aws_secret_access_key()
                .map(|secret| secret.to_string()),
            ..view::token(&grant.bearer().made(token.into()))
        })
    };
    let describe = |token: &Token, details: &mut Details| {
        describe_rights(
            [&token.keys, &token.jobs, &token.manage],
            token.rate,
            details,
        );
        details.expires_at = token.expires_at.map(|time| time.to_string());
        details.aws = token.aws_access_key_id.clone();
    };
    action.run(describe, work).await
}

pub async fn list_tokens(caller: Caller, request: ListTokensRequest) -> Result<ListTokensResponse> {
    let action = Action::new("list_tokens", &caller, "", None);
    let work = list_credentials(
        caller,
        Kind::Token,
        (request.page_size, request.page_token),
        view::token,
    );
    let (tokens, next_page_token) = action.run_here(no_details, work).await?;
    Ok(ListTokensResponse {
        tokens,
        next_page_token,
    })
}

pub async fn delete_token(
    caller: Caller,
    request: DeleteTokenRequest,
) -> Result<DeleteTokenResponse> {
    revoke("delete_token", caller, Kind::Token, request.name).await?;
    Ok(DeleteTokenResponse {})
}
