//! Logins, and what a token may ask about itself.

use eccd_engine::error::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::answers::{self, rfc3339};
use super::params::{self, Loose};
use super::unserved;
use crate::access::{Applicant, Caller};
use crate::clock::now_ms;
use crate::custody::tokens::Holder;
use crate::serve::Answer;

pub(super) const METHODS: &str = "eccd has the Kubernetes, JWT and certificate logins";

/// A token in Vault's terms.
struct Described {
    accessor: String,
    /// eccd has scopes instead, so these only tell the admin from the rest.
    policies: [&'static str; 1],
    metadata: Value,
    kind: &'static str,
    path: &'static str,
    is_orphan: bool,
    /// In seconds since 1970, as is the next.
    issued: i64,
    expires: Option<i64>,
    /// Zero means that it never expires.
    seconds_left: i64,
}

impl Described {
    /// `None` is the admin token, whose age is not known.
    fn new(holder: Option<&Holder>) -> Self {
        let expires_ms = holder.and_then(Holder::expires_ms);
        let token = Self {
            accessor: holder.map_or("admin".into(), |holder| holder.token.to_string()),
            policies: [holder.map_or("root", |_| "default")],
            metadata: Value::Null,
            kind: "service",
            path: "auth/token/create",
            is_orphan: holder.is_none_or(|holder| holder.makers.is_empty()),
            issued: holder.map_or(0, |holder| holder.token.created_at),
            expires: expires_ms.map(|end| end / 1000),
            seconds_left: expires_ms.map_or(0, |end| ((end - now_ms()) / 1000).max(1)),
        };
        match holder.and_then(|holder| Some((&holder.token, holder.session.as_ref()?))) {
            // Like Vault's batch tokens, a login is not stored, so clients do not try to revoke it.
            Some((role, login)) => Self {
                accessor: String::new(),
                metadata: json!({"role": role.short_name(), "subject": login.subject}),
                kind: "batch",
                path: "auth/login",
                issued: login.issued_ms / 1000,
                ..token
            },
            None => token,
        }
    }

    fn auth(&self, token: &str) -> Value {
        json!({
            "client_token": token,
            "accessor": self.accessor,
            "policies": self.policies,
            "token_policies": self.policies,
            "metadata": self.metadata,
            "lease_duration": self.seconds_left,
            "renewable": false,
            "entity_id": "",
            "token_type": self.kind,
            "orphan": self.is_orphan,
            "mfa_requirement": null,
            "num_uses": 0,
        })
    }
}

/// `token` is the text that `caller` has shown. `vault login` saves the `id` that comes back.
pub(super) fn look_up(caller: &Caller, token: &str) -> Result<Value> {
    let described = Described::new(caller.grant()?.scoped());
    let lifetime = described.expires.map_or(0, |end| end - described.issued);
    Ok(json!({
        "id": token,
        "accessor": described.accessor,
        "display_name": caller.to_string(),
        "policies": described.policies,
        "meta": described.metadata,
        "type": described.kind,
        "path": described.path,
        "orphan": described.is_orphan,
        "entity_id": "",
        "num_uses": 0,
        "renewable": false,
        "creation_time": described.issued,
        "issue_time": rfc3339(described.issued),
        "creation_ttl": lifetime,
        "explicit_max_ttl": lifetime,
        "expire_time": described.expires.map(rfc3339),
        "ttl": described.seconds_left,
    }))
}

/// As Vault answers for a token at its longest lifetime, where `increment` changes nothing either.
pub(super) fn renew(caller: &Caller, token: &str) -> Result<Answer> {
    let auth = Described::new(caller.grant()?.scoped()).auth(token);
    let warning = "eccd does not renew tokens: this one ends when it would have";
    Ok(answers::authenticated(auth, Some(warning)))
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Credentials<'a> {
    role: Loose<'a>,
    jwt: Loose<'a>,
    /// The role, in a login by certificate.
    name: Loose<'a>,
    role_id: Loose<'a>,
    secret_id: Loose<'a>,
    password: Loose<'a>,
    token: Loose<'a>,
    iam_request_url: Loose<'a>,
    pkcs7: Loose<'a>,
    distributed_claim_access_token: Loose<'a>,
}

/// The fields say which login it is, since a mount can have any name.
#[rustfmt::skip]
pub(super) async fn log_in(applicant: &Applicant, body: &[u8]) -> Result<Answer> {
    let fields: Credentials = params::object(body)?;
    unserved::check_fields(&[
        (&fields.role_id, "role_id", METHODS),
        (&fields.secret_id, "secret_id", METHODS),
        (&fields.password, "password", METHODS),
        (&fields.token, "token", METHODS),
        (&fields.iam_request_url, "iam_request_url", METHODS),
        (&fields.pkcs7, "pkcs7", METHODS),
        (&fields.distributed_claim_access_token, "distributed_claim_access_token", "only the JWT's own claims count"),
    ])?;
    // A JWT that was read from a file ends with a newline.
    let jwt = fields.jwt.word("jwt")?.map(str::trim_ascii);
    let login = match (fields.role.word("role")?, jwt, fields.name.word("name")?) {
        (Some(role), Some(jwt), _) => applicant.log_in(role, Some(jwt)).await,
        (None, Some(_), _) => Err(Error::missing("role")),
        (_, None, Some(role)) => applicant.log_in(role, None).await,
        (Some(_), None, None) => Err(Error::missing("jwt")),
        (None, None, None) => applicant.log_in_unnamed().await,
    }?;
    let auth = Described::new(Some(&login.holder)).auth(&login.token);
    Ok(answers::authenticated(auth, None))
}
