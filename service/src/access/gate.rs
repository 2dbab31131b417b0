//! What a request's headers must show before anything else is read.

use std::net::IpAddr;
use std::sync::Arc;

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::StoredKey;
use http::HeaderMap;
use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;

use super::Caller;
use crate::custody::keys::Custody;

/// The way from any request to the keys that are published.
#[derive(Clone)]
pub struct Published(Arc<Custody>);

impl Published {
    /// `None` both for a key that is not published and for a missing one.
    pub fn key(&self, name: &str) -> Result<Option<Arc<StoredKey>>> {
        self.0.published_key(name)
    }
}

pub struct Gate {
    custody: Option<Arc<Custody>>,
    loopback: bool,
    require_token: bool,
}

impl Gate {
    /// Without custody, no token is valid.
    pub fn new(custody: Option<Arc<Custody>>, listener: IpAddr, require_token: bool) -> Self {
        Self {
            custody,
            loopback: listener.to_canonical().is_loopback(),
            require_token,
        }
    }

    /// Keeps web pages out. A browser sends `Origin` with whatever a page posts, and a page that
    /// has pointed its own name at loopback still sends that name as `Host`.
    pub fn refuse_browsers(&self, request: &Parts, authenticated: bool) -> Result<()> {
        if request.headers.contains_key(ORIGIN) {
            let message = "requests from web pages are refused; send no Origin header";
            return Err(Error::new(Reason::OriginRefused, message));
        }
        if self.loopback && !authenticated && !names_loopback(request) {
            let message = "without a token, Host must be localhost or a loopback address";
            return Err(Error::new(Reason::HostRefused, message));
        }
        Ok(())
    }

    pub fn custody(&self) -> Option<&Arc<Custody>> {
        self.custody.as_ref()
    }

    pub fn published(&self) -> Option<Published> {
        self.custody.clone().map(Published)
    }

    /// The caller of a request that shows `token`. A `public` route needs none on any listener.
    pub fn admit(&self, request: &Parts, token: Option<&str>, public: bool) -> Result<Caller> {
        self.refuse_browsers(request, token.is_some())?;
        let caller = self.identify(token)?;
        if !public && (self.require_token || !self.loopback) {
            caller.grant()?;
        }
        Ok(caller)
    }

    /// For a request whose credentials come with its body. Those may arrive under any host name.
    pub fn admit_unproven(&self, request: &Parts) -> Result<Caller> {
        self.refuse_browsers(request, true)
            .map(|()| Caller::anonymous())
    }

    fn identify(&self, token: Option<&str>) -> Result<Caller> {
        match (token, &self.custody) {
            (None, _) => Ok(Caller::anonymous()),
            (Some(token), Some(custody)) => Caller::authenticate(custody, token),
            (Some(_), None) => Err(Error::new(Reason::InvalidToken, "the token is not known")),
        }
    }
}

pub fn bearer_token(headers: &HeaderMap) -> Result<Option<&str>> {
    let Some(value) = headers.get(AUTHORIZATION) else {
        return Ok(None);
    };
    match value.to_str().ok().and_then(|value| value.split_once(' ')) {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(Some(token.trim())),
        _ => Err(Error::new(
            Reason::InvalidToken,
            "Authorization must read `Bearer TOKEN`",
        )),
    }
}

/// Whether every host that the request names is this machine. Browsers always name one.
fn names_loopback(request: &Parts) -> bool {
    let mut headers = request.headers.get_all(HOST).iter();
    request.uri.host().is_none_or(is_loopback)
        && headers.all(|host| {
            Authority::try_from(host.as_bytes()).is_ok_and(|host| is_loopback(host.host()))
        })
}

fn is_loopback(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host.trim_end_matches('.').eq_ignore_ascii_case("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(listener: [u8; 4], host: &str, public: bool) -> Option<Reason> {
        let (request, ()) = http::Request::get("/")
            .header(HOST, host)
            .body(())
            .unwrap()
            .into_parts();
        let gate = Gate::new(None, listener.into(), false);
        gate.admit(&request, None, public)
            .err()
            .map(|error| error.reason)
    }

    #[test]
    fn on_loopback_only_loopback_names_pass_without_a_token() {
        for host in [
            "localhost",
            "LOCALHOST.:7748",
            "127.0.0.1:7748",
            "127.9.9.9",
            "[::1]:7748",
        ] {
            assert_eq!(refusal([127, 0, 0, 1], host, false), None, "{host}");
        }
        for host in [
            "example.com",
            "localhost.example.com",
            "127.0.0.1.example.com",
            "0.0.0.0",
            "",
        ] {
            assert_eq!(
                refusal([127, 0, 0, 1], host, false),
                Some(Reason::HostRefused),
                "{host}"
            );
        }
    }

    #[test]
    fn off_loopback_only_public_routes_pass_without_a_token() {
        assert_eq!(
            refusal([0; 4], "localhost", false),
            Some(Reason::TokenRequired)
        );
        assert_eq!(refusal([0; 4], "example.com", true), None);
    }
}
