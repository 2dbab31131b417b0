//! Finds who has presented a token.

use std::fmt::{self, Display};
use std::sync::Arc;

use eccd_engine::error::{Error, Reason, Result};
use subtle::ConstantTimeEq;

use super::Custody;
use super::snapshot::Snapshot;
use crate::custody::tokens::{Holder, Id, ROLE_PREFIX, Session, Ticket, Token};
use crate::primitives::digest;
use crate::token_text::Digest;

/// Who presented a valid token.
#[derive(Clone)]
pub enum Bearer {
    Admin(Digest),
    Scoped(Holder),
}

impl Bearer {
    /// `None` for the admin token, which has no scope.
    pub fn scoped(&self) -> Option<&Holder> {
        match self {
            Self::Admin(_) => None,
            Self::Scoped(holder) => Some(holder),
        }
    }
}

/// As audit records name it.
impl Display for Bearer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scoped() {
            None => f.write_str("admin"),
            Some(holder) => Display::fmt(&holder.token, f),
        }
    }
}

impl fmt::Debug for Bearer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// The one answer to every token that does not serve.
#[cold]
pub fn invalid_token(cause: impl Display) -> Error {
    let message = "the token is unknown, has expired or has been revoked";
    Error::new(Reason::InvalidToken, message).because(cause)
}

impl Snapshot {
    /// `None` if a maker has been revoked, which ends all that it made.
    pub(super) fn with_makers(&self, token: &Arc<Token>) -> Option<Holder> {
        let (mut makers, mut next) = (Vec::new(), token.maker);
        // A maker is older than what it made, so this ends.
        while let Some(id) = next {
            let maker = self.tokens_by_id.get(&id)?;
            makers.push(maker.clone());
            next = maker.maker;
        }
        Some(Holder {
            token: token.clone(),
            makers,
            session: None,
        })
    }

    fn holder(&self, token: &Arc<Token>, session: Option<Arc<Session>>) -> Result<Holder> {
        let ended = || invalid_token(format_args!("a maker of {token} has been revoked"));
        let holder = Holder {
            session,
            ..self.with_makers(token).ok_or_else(ended)?
        };
        match holder.has_expired() {
            true => Err(invalid_token(format_args!("{token} has expired"))),
            false => Ok(holder),
        }
    }

    fn by_id(&self, id: Option<Id>) -> Result<&Arc<Token>> {
        let token = id.and_then(|id| self.tokens_by_id.get(&id));
        token.ok_or_else(|| invalid_token("its token or role is unknown, or has been revoked"))
    }
}

impl Custody {
    fn is_admin(&self, digest: &Digest) -> bool {
        self.admin_token.load().ct_eq(digest).into()
    }

    pub(crate) fn bearer(&self, text: &str) -> Result<Bearer> {
        let digest = digest(text.as_bytes());
        if self.is_admin(&digest) {
            return self
                .check_admin_token_fresh()
                .map(|()| Bearer::Admin(digest));
        }
        self.check_fresh()?;
        let snapshot = self.snapshot.load();
        if let Some(token) = snapshot.tokens_by_digest.get(&digest) {
            return snapshot.holder(token, None).map(Bearer::Scoped);
        }
        let ticket = Ticket::read(text).ok_or_else(|| invalid_token("unknown, or revoked"))?;
        let role = snapshot.by_id(ticket.role())?;
        let forged = || invalid_token(format_args!("{role} did not give it"));
        let session = ticket.open(role).ok_or_else(forged)?;
        snapshot
            .holder(role, Some(session.into()))
            .map(Bearer::Scoped)
    }

    /// The token with this id, if `proves` finds that the caller has its secret.
    pub fn bearer_by_proof(
        &self,
        id: Id,
        proves: impl FnOnce(&Token) -> Result<()>,
    ) -> Result<Bearer> {
        self.check_fresh()?;
        let snapshot = self.snapshot.load();
        let token = snapshot.by_id(Some(id))?;
        proves(token)?;
        snapshot.holder(token, None).map(Bearer::Scoped)
    }

    /// Fails if the bearer's token has ended, or lost a right, since it was presented.
    pub(crate) fn confirm(&self, bearer: &Bearer) -> Result<()> {
        let held = match bearer {
            Bearer::Admin(digest) if self.is_admin(digest) => {
                return self.check_admin_token_fresh();
            }
            Bearer::Admin(_) => return Err(invalid_token("the admin token has been replaced")),
            Bearer::Scoped(held) => held,
        };
        self.check_fresh()?;
        let snapshot = self.snapshot.load();
        let token = snapshot.by_id(Some(held.token.id))?;
        match snapshot
            .holder(token, held.session.clone())?
            .keeps_rights_of(held)
        {
            true => Ok(()),
            false => Err(invalid_token(format_args!("{token} has been narrowed"))),
        }
    }

    /// A role that can be logged in to.
    pub(crate) fn role(&self, name: &str) -> Option<Holder> {
        let snapshot = self.snapshot.load();
        let role = snapshot.tokens.get([ROLE_PREFIX, name].concat().as_str())?;
        snapshot.holder(role, None).ok()
    }
}
