//! Scoped tokens and roles. A role is kept like a token, and its logins act as that token.

mod allowance;
mod holder;
mod role;
mod scope;
mod session;

use std::fmt;
use std::sync::Arc;

use arc_swap::ArcSwapOption;
use base64ct::{Base64, Encoding};
use eccd_engine::keyfile::Secret;
use ring::hmac;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use zeroize::Zeroizing;

use self::allowance::Allowance;
pub use self::holder::Holder;
pub use self::role::{Admission, JwtRules, KeyAddress, KeySource, Role};
pub use self::scope::Scope;
pub(crate) use self::scope::{Pattern, Span};
pub use self::session::Session;
pub(crate) use self::session::Ticket;
use super::store::{DataKeys, TokenRecord};
use super::turns::Turns;
pub(crate) use crate::custody::store::ROLE_PREFIX;
use crate::primitives::digest;
use crate::token_text::Digest;

const AWS_PREFIX: &str = "ECCD";

/// Tells a token from any other that has had its name. It is no secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Id([u8; 16]);

impl Id {
    fn of(token: &Digest) -> Self {
        let hash = digest(&[b"eccd token id", &token[..]].concat());
        Self(*hash.first_chunk().expect("a digest is longer"))
    }

    pub fn from_aws(access_key_id: &str) -> Option<Self> {
        let digits = access_key_id.strip_prefix(AWS_PREFIX)?;
        let mut id = [0; 16];
        let length = base16ct::upper::decode(digits, &mut id).ok()?.len();
        (length == id.len()).then_some(Self(id))
    }
}

/// What a token or a role may do.
#[derive(Clone, Debug, Default)]
pub struct Rights {
    pub keys: Scope,
    pub jobs: Scope,
    pub manage: Scope,
    /// Jobs a second.
    pub rate: Option<u32>,
}

impl Rights {
    /// The first field in which these reach past `other`. Having no rate does not, since a maker's
    /// rate holds too.
    pub fn excess_over(&self, other: &Self) -> Option<&'static str> {
        let fields = [
            ("keys", other.keys.includes(&self.keys)),
            ("jobs", other.jobs.includes(&self.jobs)),
            ("manage", other.manage.includes(&self.manage)),
            ("rate", other.rate.is_none() || self.rate <= other.rate),
        ];
        let (field, _) = fields.into_iter().find(|(_, is_within)| !is_within)?;
        Some(field)
    }
}

/// The `terms` of a record.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Terms {
    manage: String,
    rate: Option<u32>,
    maker: Option<Id>,
    role: Option<Role>,
}

pub struct Token {
    /// With [`ROLE_PREFIX`] for a role.
    pub name: Arc<str>,
    pub id: Id,
    pub rights: Rights,
    /// Seconds since 1970.
    pub created_at: i64,
    /// Milliseconds since 1970.
    pub expires_ms: Option<i64>,
    /// `None` for the admin token.
    pub maker: Option<Id>,
    pub role: Option<Role>,
    /// Of the token's text. A role's is random.
    pub(crate) digest: Digest,
    /// A role's key for its logins, a token's secret for AWS clients, or nothing.
    pub(crate) key: Secret,
    /// The day and region of its last valid AWS signature, with the key that was derived for them.
    pub(crate) aws_signing_key: ArcSwapOption<(Box<str>, hmac::Key)>,
    pub(crate) meters: Arc<Meters>,
}

/// What a token's requests share on this replica. It outlasts a change to the token's record.
pub(crate) struct Meters {
    allowance: Allowance,
    pub listings: Turns,
    /// One for a team's changes to the store, so that its queue stays its own, and one for its
    /// revocations, so that they pass that queue.
    queues: [Arc<Mutex<()>>; 2],
    /// The account of a team's Admin calls, which its jobs cannot fill.
    pub management: Arc<str>,
}

impl Token {
    /// One that never expires, made by the admin token.
    pub(crate) fn new(name: &str, rights: Rights, digest: Digest, key: Secret) -> Self {
        Self {
            name: name.into(),
            id: Id::of(&digest),
            rights,
            created_at: 0,
            expires_ms: None,
            maker: None,
            role: None,
            digest,
            key,
            aws_signing_key: ArcSwapOption::empty(),
            meters: Arc::new(Meters {
                allowance: Allowance::default(),
                listings: Turns::of_one_caller(),
                queues: Default::default(),
                management: format!("managing {name}").into(),
            }),
        }
    }

    /// As its maker gave it.
    pub fn short_name(&self) -> &str {
        self.name.strip_prefix(ROLE_PREFIX).unwrap_or(&self.name)
    }

    /// The pattern of a role that admits by a certificate.
    pub fn certificate_san(&self) -> Option<&str> {
        match &self.role.as_ref()?.admits {
            Admission::Certificate(pattern) => Some(pattern),
            Admission::Jwt(_) => None,
        }
    }

    fn has_aws_credentials(&self) -> bool {
        self.role.is_none() && !self.key.is_empty()
    }

    pub fn aws_access_key_id(&self) -> Option<String> {
        let digits = || base16ct::upper::encode_string(&self.id.0);
        self.has_aws_credentials()
            .then(|| format!("{AWS_PREFIX}{}", digits()))
    }

    pub fn aws_secret_access_key(&self) -> Option<Zeroizing<String>> {
        self.has_aws_credentials()
            .then(|| Base64::encode_string(&self.key).into())
    }

    pub(crate) fn seal(&self, data_key: &DataKeys) -> TokenRecord {
        let terms = Terms {
            manage: self.rights.manage.to_stored(),
            rate: self.rights.rate,
            maker: self.maker,
            role: self.role.clone(),
        };
        let mut record = TokenRecord {
            name: self.name.to_string(),
            key_scope: self.rights.keys.to_stored(),
            job_scope: self.rights.jobs.to_stored(),
            created_at: self.created_at,
            expires_ms: self.expires_ms.unwrap_or(0),
            ..TokenRecord::default()
        };
        if terms != Terms::default() {
            record.terms = serde_json::to_string(&terms).expect("its maps have string keys");
        }
        let secrets = Zeroizing::new([&self.digest[..], &self.key].concat());
        record.sealed = data_key.seal(&record.binding(), &secrets);
        record
    }

    /// `None` if it was revoked, or altered in the database.
    pub(crate) fn open(record: &TokenRecord, data_key: &DataKeys) -> Option<Self> {
        let secrets = data_key.open(&record.binding(), &record.sealed)?;
        let (digest, key) = secrets.split_first_chunk()?;
        let terms = match record.terms.as_str() {
            "" => Terms::default(),
            json => serde_json::from_str(json).ok()?,
        };
        let rights = Rights {
            keys: Scope::from_stored(&record.key_scope),
            jobs: Scope::from_stored(&record.job_scope),
            manage: Scope::from_stored(&terms.manage),
            rate: terms.rate,
        };
        Some(Self {
            created_at: record.created_at,
            expires_ms: (record.expires_ms != 0).then_some(record.expires_ms),
            maker: terms.maker,
            role: terms.role,
            ..Self::new(&record.name, rights, *digest, key.to_vec().into())
        })
    }
}

/// As audit records name it.
impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.role.is_some() { "role" } else { "token" };
        write!(f, "{kind}:{}", self.short_name())
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
