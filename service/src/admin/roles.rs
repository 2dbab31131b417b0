//! The Admin calls on roles, and logging in to one.

use std::sync::Arc;
use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use eccd_proto::v1::{
    CreateRoleRequest, DeleteRoleRequest, DeleteRoleResponse, ListRolesRequest, ListRolesResponse,
    LoginRequest, LoginResponse, Role,
};
use serde_json::json;
use zeroize::Zeroizing;

use super::tokens::{describe_rights, lifetime, list_credentials, revoke, rights};
use super::{Action, no_details, required_name, view};
use crate::access::{Applicant, Caller, Grant, check_admission};
use crate::clock::now_ms;
use crate::custody::keys::{Draft, Kind};
use crate::custody::tokens::{Admission, JwtRules, KeyAddress, KeySource};
use crate::observe::audit::Details;
use crate::primitives::digest;

const LONGEST_LOGIN: Duration = Duration::from_hours(24);
const MAX_TEXT_BYTES: usize = 1024;
const MAX_CA_BYTES: usize = 64 << 10;
const MAX_CLAIMS: usize = 32;

fn optional(field: &str, text: &str, longest: usize) -> Result<Option<String>> {
    match text.len() {
        0 => Ok(None),
        length if length <= longest => Ok(Some(text.into())),
        _ => Err(Error::invalid(format!(
            "`{field}` has at most {longest} bytes"
        ))),
    }
}

fn required(field: &str, text: &str) -> Result<String> {
    optional(field, text, MAX_TEXT_BYTES)?.ok_or_else(|| Error::missing(field))
}

fn refuse_given(fields: &[(&str, &String)], context: &str) -> Result<()> {
    match fields.iter().find(|(_, text)| !text.is_empty()) {
        Some((field, _)) => Err(Error::unused(field, context)),
        None => Ok(()),
    }
}

fn key_source(grant: &Grant, request: &CreateRoleRequest) -> Result<KeySource> {
    if !request.jwks.is_empty() {
        refuse_given(
            &[
                ("jwks_url", &request.jwks_url),
                ("issuer_ca", &request.issuer_ca),
            ],
            "`jwks`",
        )?;
        return Ok(KeySource::Given(request.jwks.clone()));
    }
    if grant.scoped().is_some() {
        let message = "only the admin token can make a role that fetches keys; give `jwks`";
        return Err(Error::new(Reason::AdminRequired, message));
    }
    Ok(KeySource::Fetched(KeyAddress {
        url: optional("jwks_url", &request.jwks_url, MAX_TEXT_BYTES)?,
        ca: optional("issuer_ca", &request.issuer_ca, MAX_CA_BYTES)?,
    }))
}

fn admission(grant: &Grant, request: &CreateRoleRequest) -> Result<Admission> {
    if let Some(pattern) = optional("certificate_san", &request.certificate_san, MAX_TEXT_BYTES)? {
        let of_jwts = [
            ("issuer", &request.issuer),
            ("audience", &request.audience),
            ("subject", &request.subject),
            ("jwks", &request.jwks),
            ("jwks_url", &request.jwks_url),
            ("issuer_ca", &request.issuer_ca),
        ];
        refuse_given(&of_jwts, "`certificate_san`")?;
        return match request.claims.is_empty() {
            true => Ok(Admission::Certificate(pattern)),
            false => Err(Error::unused("claims", "`certificate_san`")),
        };
    }
    if request.issuer.is_empty() {
        return Err(Error::new(
            Reason::MissingField,
            "missing field `issuer`, or `certificate_san`",
        ));
    }
    let is_long =
        |(name, pattern): (&String, &String)| name.len().max(pattern.len()) > MAX_TEXT_BYTES;
    if request.claims.len() > MAX_CLAIMS || request.claims.iter().any(is_long) {
        return Err(Error::invalid(format!(
            "`claims` has at most {MAX_CLAIMS} members, of {MAX_TEXT_BYTES} bytes each"
        )));
    }
    Ok(Admission::Jwt(Arc::new(JwtRules {
        issuer: required("issuer", &request.issuer)?,
        audience: required("audience", &request.audience)?,
        subject: required("subject", &request.subject)?,
        claims: request.claims.clone(),
        keys: key_source(grant, request)?,
    })))
}

fn describe(role: &Role, details: &mut Details) {
    describe_rights([&role.keys, &role.jobs, &role.manage], role.rate, details);
    details.expires_at = role.expires_at.map(|time| time.to_string());
    // These two can be long, and their digests show a change as well.
    let digest = |text: &Option<String>| {
        Some(base16ct::lower::encode_string(&digest(
            text.as_ref()?.as_bytes(),
        )))
    };
    let mut terms = json!({
        "ttl": role.ttl.map(|ttl| ttl.to_string()),
        "issuer": role.issuer,
        "audience": role.audience,
        "subject": role.subject,
        "claims": Some(&role.claims).filter(|claims| !claims.is_empty()),
        "jwks_sha256": digest(&role.jwks),
        "jwks_url": role.jwks_url,
        "issuer_ca_sha256": digest(&role.issuer_ca),
        "certificate_san": role.certificate_san,
    });
    if let Some(members) = terms.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    details.admits = Some(terms.to_string());
}

pub async fn create_role(caller: Caller, request: CreateRoleRequest) -> Result<Role> {
    let action = Action::new("create_role", &caller, &request.name, None);
    let work = async move {
        let grant = caller.grant()?;
        let custody = grant.manager()?;
        let ttl_ms = |ttl| {
            lifetime(ttl, LONGEST_LOGIN)
                .ok_or_else(|| Error::invalid("`ttl` must lie between 0.001s and a day"))
        };
        let draft = Draft {
            name: required_name(&request.name)?,
            rights: rights(
                [&request.keys, &request.jobs, &request.manage],
                request.rate,
            )?,
            ttl_ms: request.ttl.map(ttl_ms).transpose()?,
        };
        let admits = admission(grant, &request)?;
        check_admission(&admits)?;
        let role = custody.put_role(grant.bearer(), draft, admits).await?;
        Ok(view::role(&grant.bearer().made(role)))
    };
    action.run(describe, work).await
}

pub async fn list_roles(caller: Caller, request: ListRolesRequest) -> Result<ListRolesResponse> {
    let action = Action::new("list_roles", &caller, "", None);
    let work = list_credentials(
        caller,
        Kind::Role,
        (request.page_size, request.page_token),
        view::role,
    );
    let (roles, next_page_token) = action.run_here(no_details, work).await?;
    Ok(ListRolesResponse {
        roles,
        next_page_token,
    })
}

pub async fn delete_role(caller: Caller, request: DeleteRoleRequest) -> Result<DeleteRoleResponse> {
    revoke("delete_role", caller, Kind::Role, request.name).await?;
    Ok(DeleteRoleResponse {})
}

pub async fn login(applicant: Option<Applicant>, request: LoginRequest) -> Result<LoginResponse> {
    let applicant =
        applicant.ok_or_else(|| Error::new(Reason::UnknownRoute, "logins are not served here"))?;
    let jwt = Zeroizing::new(request.jwt);
    if request.role.is_empty() {
        return Err(Error::missing("role"));
    }
    let login = applicant
        .log_in(&request.role, (!jwt.is_empty()).then_some(&jwt))
        .await?;
    Ok(LoginResponse {
        token: login.token.to_string(),
        expires_at: Some(view::timestamp(login.expires_ms)),
        ttl: Some(view::duration((login.expires_ms - now_ms()).max(0))),
    })
}
