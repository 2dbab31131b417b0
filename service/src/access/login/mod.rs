//! Gives a role's token to a workload that proves who it is.

mod certificate;
mod fetch;
mod issuers;
mod jwt;
mod key_set;
mod verifier;

use std::sync::Arc;

use eccd_engine::budget::Account;
use eccd_engine::error::{Error, Reason, Result};
use zeroize::Zeroizing;

pub(crate) use self::certificate::ClientCertificate;
use self::issuers::Issuers;
use self::jwt::Jwt;
use self::key_set::KeySet;
use crate::clock::now_ms;
use crate::custody::keys::Custody;
use crate::custody::tokens::{Admission, Holder, JwtRules, KeySource, Session};
use crate::observe::audit;
use crate::observe::metrics::Metrics;

/// A login that names no role is tried against no more than these.
const MAX_UNNAMED_ROLES: usize = 1000;

const NO_CERTIFICATE: &str = "the connection has no client certificate";

/// Why a login fails, for the audit log alone. It quotes nothing that the caller sent.
struct Refusal {
    cause: String,
    /// Once a signature has vouched for it.
    subject: Option<String>,
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(cause: T) -> Self {
        Self {
            cause: cause.into(),
            subject: None,
        }
    }
}

/// The subject who is admitted.
type Verdict = Result<String, Refusal>;

pub(crate) struct Logins {
    custody: Arc<Custody>,
    metrics: Arc<Metrics>,
    /// Checks are done at its pace, apart from the runtime's threads.
    account: Arc<Account>,
    issuers: Issuers,
}

/// Someone on a connection who may ask to log in.
#[derive(Clone)]
pub struct Applicant {
    logins: Arc<Logins>,
    certificate: Option<Arc<dyn ClientCertificate>>,
}

pub struct Login {
    pub token: Zeroizing<String>,
    pub holder: Holder,
    /// In milliseconds since 1970.
    pub expires_ms: i64,
}

/// Finds the faults that would keep everyone out of a new role.
pub(crate) fn check_admission(admits: &Admission) -> Result<()> {
    let Admission::Jwt(rules) = admits else {
        return Ok(());
    };
    let checked = match &rules.keys {
        KeySource::Given(text) => KeySet::check(text).map_err(|fault| format!("`jwks` {fault}")),
        KeySource::Fetched(address) => fetch::check(&rules.issuer, address),
    };
    checked.map_err(|message| Error::new(Reason::InvalidField, message))
}

impl Logins {
    pub fn new(custody: Arc<Custody>, metrics: Arc<Metrics>, account: Arc<Account>) -> Arc<Self> {
        verifier::install();
        Arc::new(Self {
            custody,
            metrics,
            account,
            issuers: Issuers::default(),
        })
    }

    pub fn applicant(
        self: &Arc<Self>,
        certificate: Option<Arc<dyn ClientCertificate>>,
    ) -> Applicant {
        Applicant {
            logins: self.clone(),
            certificate,
        }
    }

    /// What waits for its turn here holds no copy of the rules, which nobody would pay for.
    async fn check_jwt(&self, rules: Arc<JwtRules>, text: &str) -> Verdict {
        let jwt = Jwt::read(text)?;
        let fetched = match &rules.keys {
            KeySource::Given(_) => None,
            KeySource::Fetched(address) => Some(
                self.issuers
                    .keys(&rules.issuer, address, jwt.header())
                    .await?,
            ),
        };
        let check = move || match (&rules.keys, fetched) {
            (KeySource::Given(text), _) => jwt.check(&rules, &KeySet::read(text.as_bytes())?),
            (_, keys) => jwt.check(&rules, &keys.unwrap_or_default()),
        };
        self.account.pace.aside(check).await
    }
}

impl Applicant {
    async fn check(&self, admits: &Admission, jwt: Option<&str>) -> Verdict {
        match (admits, jwt, self.certificate.clone()) {
            (Admission::Jwt(rules), Some(jwt), _) => {
                self.logins.check_jwt(rules.clone(), jwt).await
            }
            (Admission::Jwt(_), None, _) => Err("the role takes a `jwt`".into()),
            (Admission::Certificate(_), Some(_), _) => {
                Err("the role takes a certificate, not a `jwt`".into())
            }
            (Admission::Certificate(_), None, None) => Err(NO_CERTIFICATE.into()),
            (Admission::Certificate(pattern), None, Some(shown)) => {
                let pattern = pattern.clone();
                let check = move || certificate::check(&*shown, &pattern);
                self.logins.account.pace.aside(check).await
            }
        }
    }

    async fn admit(&self, role: Option<&Holder>, jwt: Option<&str>) -> Result<Login, Refusal> {
        let terms = role.and_then(|holder| Some((holder, holder.token.role.as_ref()?)));
        let (role, terms) = terms.ok_or("there is no such role, or it has ended")?;
        let subject = self.check(&terms.admits, jwt).await?;
        let now = now_ms();
        let expires_ms = (now + terms.ttl_ms).min(role.expires_ms().unwrap_or(i64::MAX));
        let session = Session::new(now, expires_ms, &subject);
        let token = session.token_text(&role.token);
        let holder = Holder {
            session: Some(session.into()),
            ..role.clone()
        };
        Ok(Login {
            token,
            holder,
            expires_ms,
        })
    }

    /// By `jwt`, or else by the connection's certificate. Every refusal is the same to the caller.
    pub async fn log_in(&self, role: &str, jwt: Option<&str>) -> Result<Login> {
        self.logins.custody.check_fresh()?;
        let role = self.logins.custody.role(role);
        self.record(role.as_ref(), self.admit(role.as_ref(), jwt).await)
    }

    /// To the one role that admits the connection's certificate. Managers' roles are left out, or
    /// one team could capture or block another's logins.
    pub async fn log_in_unnamed(&self) -> Result<Login> {
        let Logins {
            custody, account, ..
        } = &*self.logins;
        custody.check_fresh()?;
        let found = async {
            let shown = self.certificate.clone().ok_or(NO_CERTIFICATE)?;
            let custody = custody.clone();
            let find = move || {
                let roles = custody.certificate_roles(MAX_UNNAMED_ROLES);
                let roles =
                    roles.ok_or("the login names no role, and there are too many to try")?;
                certificate::only_role(&*shown, roles)
            };
            account.pace.aside(find).await
        };
        match found.await {
            Ok(token) => {
                let role = Holder {
                    token,
                    makers: Vec::new(),
                    session: None,
                };
                self.record(Some(&role), self.admit(Some(&role), None).await)
            }
            Err(refusal) => self.record(None, Err(refusal)),
        }
    }

    fn record(&self, role: Option<&Holder>, outcome: Result<Login, Refusal>) -> Result<Login> {
        let name = role.map(|role| role.token.short_name());
        let (subject, cause) = match &outcome {
            Ok(login) => (
                login
                    .holder
                    .session
                    .as_ref()
                    .map(|session| &session.subject),
                None,
            ),
            Err(refusal) => (refusal.subject.as_ref(), Some(&*refusal.cause)),
        };
        self.logins.metrics.count_login(outcome.is_ok());
        audit::login(name, subject.map(String::as_str), cause);
        let message = "the login was refused; the server's audit log says why";
        outcome.map_err(|_| Error::new(Reason::LoginRefused, message))
    }
}
