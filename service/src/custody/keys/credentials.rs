//! Making and ending tokens and roles. A manager reaches only those that it made.

use std::iter::successors;
use std::sync::Arc;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::name;
use eccd_engine::supervise::blocking;
use zeroize::Zeroizing;

use super::snapshot::Snapshot;
use super::{Bearer, Custody, Errand};
use crate::clock::now_ms;
use crate::custody::store::TokenRecord;
use crate::custody::tokens::{Admission, Holder, Id, ROLE_PREFIX, Rights, Role, Token};
use crate::primitives::{digest, random_bytes};
use crate::token_text::new_secret;

/// Each request looks at all of a token's makers.
const MAX_MAKERS: usize = 8;

const DEFAULT_LOGIN_MS: i64 = 15 * 60 * 1000;

/// AWS's own secrets have as many: 40 characters of base64.
const AWS_SECRET_BYTES: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Token,
    Role,
}

impl Kind {
    pub(super) const fn prefix(self) -> &'static str {
        match self {
            Self::Token => "",
            Self::Role => ROLE_PREFIX,
        }
    }

    fn stored_name(self, name: &str) -> Result<String> {
        name::check("name", name).map(|()| [self.prefix(), name].concat())
    }

    fn taken(self, name: &str) -> Error {
        let (reason, noun, advice) = match self {
            Self::Token => (Reason::TokenExists, "token", "revoke it"),
            Self::Role => (Reason::RoleExists, "role", "have its maker delete it"),
        };
        let message = format!("the {noun} `{name}` exists; {advice}, or choose another name");
        Error::new(reason, message)
    }

    fn missing(self, name: &str) -> Error {
        let (reason, noun) = match self {
            Self::Token => (Reason::TokenNotFound, "token"),
            Self::Role => (Reason::RoleNotFound, "role"),
        };
        Error::new(reason, format!("there is no {noun} named `{name}`"))
    }
}

/// What a token and a role have in common when they are asked for.
pub struct Draft<'a> {
    pub name: &'a str,
    pub rights: Rights,
    /// Of the token, or of each login.
    pub ttl_ms: Option<i64>,
}

impl Bearer {
    fn id(&self) -> Option<Id> {
        self.scoped().map(|holder| holder.token.id)
    }

    /// A token or a role that it has just made, with its makers.
    pub fn made(&self, token: Arc<Token>) -> Holder {
        let makers = self
            .scoped()
            .into_iter()
            .flat_map(Holder::chain)
            .cloned()
            .collect();
        Holder {
            token,
            makers,
            session: None,
        }
    }

    pub(super) fn controls(&self, token: &Token) -> bool {
        self.scoped().is_none() || token.maker == self.id()
    }

    fn expires_ms(&self) -> Option<i64> {
        self.scoped().and_then(Holder::expires_ms)
    }

    fn check_within(&self, draft: &Draft<'_>, now: i64) -> Result<()> {
        let Some(maker) = self.scoped() else {
            return Ok(());
        };
        let beyond = |message: String| Err(Error::new(Reason::ScopeExceeded, message));
        let outlasts = |(ttl, end): (i64, i64)| now + ttl > end;
        let excess = maker
            .chain()
            .find_map(|link| draft.rights.excess_over(&link.rights));
        match excess.or(draft
            .ttl_ms
            .zip(maker.expires_ms())
            .is_some_and(outlasts)
            .then_some("ttl"))
        {
            Some(field) => beyond(format!("`{field}` reaches past this token's own")),
            None if maker.chain().count() > MAX_MAKERS => beyond(format!(
                "a token can have at most {MAX_MAKERS} makers in a row"
            )),
            None => Ok(()),
        }
    }
}

impl Custody {
    /// Under the write lock, the one of this name that a maker's revocation has not ended.
    fn standing(&self, stored_name: &str) -> Option<Holder> {
        let snapshot = self.snapshot.load();
        snapshot.with_makers(snapshot.tokens.get(stored_name)?)
    }

    /// Gives the token and its text, which is kept nowhere. An expired token's name is free to
    /// whoever could revoke it.
    pub async fn create_token(
        &self,
        maker: &Bearer,
        draft: Draft<'_>,
        for_aws: bool,
    ) -> Result<(Token, Zeroizing<String>)> {
        let (name, text, now) = (Kind::Token.stored_name(draft.name)?, new_secret(), now_ms());
        maker.check_within(&draft, now)?;
        let key = random_bytes(if for_aws { AWS_SECRET_BYTES } else { 0 });
        let mut token = Token::new(&name, draft.rights, digest(text.as_bytes()), key);
        (token.created_at, token.maker) = (now / 1000, maker.id());
        token.expires_ms = draft.ttl_ms.map(|ttl| now + ttl).or(maker.expires_ms());
        self.edit_token(Errand::Change, &name, |_, data_key| {
            match self.standing(&name) {
                Some(old) if !old.has_expired() || !maker.controls(&old.token) => {
                    Err(Kind::Token.taken(&name))
                }
                _ => Ok(token.seal(data_key)),
            }
        })
        .await?;
        Ok((token, text))
    }

    /// Makes a role or replaces it. Its logins, and what they made, last only while its maker and
    /// `admits` stay the same and its `ttl` gets no shorter.
    pub async fn put_role(
        self: &Arc<Self>,
        maker: &Bearer,
        draft: Draft<'_>,
        admits: Admission,
    ) -> Result<Arc<Token>> {
        let (name, now) = (Kind::Role.stored_name(draft.name)?, now_ms());
        maker.check_within(&draft, now)?;
        let ttl_ms = draft.ttl_ms.unwrap_or(DEFAULT_LOGIN_MS);
        let (mut made, mut ended) = (None, None);
        self.edit_token(Errand::Change, &name, |_, data_key| {
            let old = self.standing(&name);
            if old.as_ref().is_some_and(|old| !maker.controls(&old.token)) {
                return Err(Kind::Role.taken(draft.name));
            }
            let goes_on = |old: &Holder| {
                let is_kept = |was: &Role| was.admits == admits && was.ttl_ms <= ttl_ms;
                old.token.maker == maker.id()
                    && old.token.role.as_ref().is_some_and(is_kept)
                    && !old.has_expired()
            };
            let (secret, key, created_at) = match old {
                Some(old) if goes_on(&old) => (
                    old.token.digest,
                    old.token.key.clone(),
                    old.token.created_at,
                ),
                _ => {
                    ended = old;
                    (digest(&random_bytes(32)), random_bytes(32), now / 1000)
                }
            };
            let mut role = Token::new(&name, draft.rights, secret, key);
            (role.created_at, role.maker, role.expires_ms) =
                (created_at, maker.id(), maker.expires_ms());
            role.role = Some(Role { ttl_ms, admits });
            Ok(made.insert(Arc::new(role)).seal(data_key))
        })
        .await?;
        self.sweep_after(ended);
        Ok(made.expect("the edit has run"))
    }

    /// To a manager, another's token or role looks like a missing one.
    pub async fn revoke(self: &Arc<Self>, bearer: &Bearer, kind: Kind, name: &str) -> Result<()> {
        let (stored_name, mut ended) = (kind.stored_name(name)?, None);
        self.edit_token(Errand::Revocation, &stored_name, |old, _| {
            ended = self.standing(&stored_name);
            let is_own = ended
                .as_ref()
                .is_some_and(|old| bearer.controls(&old.token));
            match old.is_some() && (bearer.scoped().is_none() || is_own) {
                true => Ok(TokenRecord::revoked(&stored_name)),
                false => Err(kind.missing(name)),
            }
        })
        .await?;
        self.sweep_after(ended);
        Ok(())
    }

    /// Clears the records of all that a manager made. They have ended with it, so a sweep that is
    /// cut short leaves only litter.
    fn sweep_after(self: &Arc<Self>, ended: Option<Holder>) {
        let Some(ended) = ended.filter(|ended| !ended.token.rights.manage.is_empty()) else {
            return;
        };
        let custody = self.clone();
        tokio::spawn(async move {
            let snapshot = custody.snapshot.load_full();
            for orphan in blocking(move || snapshot.made_through(ended.token.id)).await {
                // Its name may have been taken again meanwhile.
                let clear = |_, _: &_| match custody.snapshot.load().tokens_by_id.get(&orphan.id) {
                    Some(_) => Ok(TokenRecord::revoked(&orphan.name)),
                    None => Err(Kind::Token.missing(&orphan.name)),
                };
                custody
                    .edit_token(Errand::Change, &orphan.name, clear)
                    .await
                    .ok();
            }
        });
    }
}

impl Snapshot {
    fn made_through(&self, id: Id) -> Vec<Arc<Token>> {
        let makers = |token: &Token| successors(token.maker, |id| self.tokens_by_id.get(id)?.maker);
        let made = self
            .tokens
            .values()
            .filter(|token| makers(token).any(|maker| maker == id));
        made.cloned().collect()
    }
}
