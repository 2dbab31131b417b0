//! The Admin calls on tokens.

use std::sync::Arc;
use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use eccd_proto::v1::{
    CreateTokenRequest, DeleteTokenRequest, DeleteTokenResponse, ListTokensRequest,
    ListTokensResponse, Token,
};

use super::{Action, CENTURY, end_page, no_details, page_size, required_name, view};
use crate::access::Caller;
use crate::custody::tokens::{self, Scope};
use crate::observe::audit::Details;

fn lifetime(ttl: eccd_proto::Duration) -> Result<Duration> {
    let allowed = Duration::from_millis(1)..=CENTURY;
    Duration::try_from(ttl)
        .ok()
        .filter(|ttl| allowed.contains(ttl))
        .ok_or_else(|| {
            let message = "`ttl` must lie between 0.001s and 100 years; leave it out for no expiry";
            Error::new(Reason::InvalidField, message)
        })
}

fn scope(token: &Token, details: &mut Details) {
    details.keys = Some(token.keys.join(" "));
    details.jobs = Some(token.jobs.join(" "));
}

pub async fn create_token(caller: Caller, request: CreateTokenRequest) -> Result<Token> {
    let action = Action::new("create_token", &caller, &request.name, None);
    let work = async move {
        let (custody, name) = (caller.grant()?.admin()?, required_name(&request.name)?);
        let (keys, jobs) = (
            Scope::of_keys(&request.keys)?,
            Scope::of_jobs(&request.jobs)?,
        );
        let ttl = request.ttl.map(lifetime).transpose()?;
        let (token, secret) = custody.create_token(name, keys, jobs, ttl).await?;
        Ok(Token {
            token: Some(secret.to_string()),
            ..view::token(&token)
        })
    };
    action.run(scope, work).await
}

pub async fn list_tokens(caller: Caller, request: ListTokensRequest) -> Result<ListTokensResponse> {
    let action = Action::new("list_tokens", &caller, "", None);
    let size = page_size(request.page_size);
    let page = move |mut tokens: Vec<Arc<tokens::Token>>| ListTokensResponse {
        next_page_token: end_page(&mut tokens, size, |token| &token.name),
        tokens: tokens.iter().map(|token| view::token(token)).collect(),
    };
    let work = async move {
        let custody = caller.grant()?.fresh()?.admin()?;
        Ok(custody
            .list_tokens(request.page_token, size + 1, page)
            .await)
    };
    action.run_here(no_details, work).await
}

pub async fn delete_token(
    caller: Caller,
    request: DeleteTokenRequest,
) -> Result<DeleteTokenResponse> {
    let action = Action::new("delete_token", &caller, &request.name, None);
    let work = async move {
        caller
            .grant()?
            .admin()?
            .revoke_token(required_name(&request.name)?)
            .await?;
        Ok(DeleteTokenResponse {})
    };
    action.run(no_details, work).await
}
