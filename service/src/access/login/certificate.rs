//! Admits by a name in the client's certificate.

use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use webpki::EndEntityCert;

use super::{Refusal, Verdict};
use crate::custody::tokens::{Pattern, Token};

/// What a client showed when it connected.
pub(crate) trait ClientCertificate: Send + Sync {
    /// A connection can outlast its certificate, or the trust in its authority.
    fn verified_now(&self) -> Result<&CertificateDer<'static>, rustls::Error>;
}

struct Names {
    uris: Vec<String>,
    /// In lower case.
    hosts: Vec<String>,
}

impl Names {
    fn of(shown: &dyn ClientCertificate) -> Result<Self, Refusal> {
        let der = shown.verified_now().map_err(|error| error.to_string())?;
        let certificate = EndEntityCert::try_from(der).map_err(|error| error.to_string())?;
        let hosts = certificate.valid_dns_names().map(str::to_ascii_lowercase);
        Ok(Self {
            uris: certificate.valid_uri_names().map(Into::into).collect(),
            hosts: hosts.collect(),
        })
    }

    /// A pattern is for URIs or for DNS names, so that `*.example.com` cannot match a URI's path.
    fn check(&self, pattern: &str) -> Verdict {
        let (pattern, names) = match pattern.contains("://") {
            true => (Pattern::new(pattern), &self.uris),
            false => (Pattern::new(&pattern.to_ascii_lowercase()), &self.hosts),
        };
        let admitted = names.iter().find(|name| pattern.matches(name));
        admitted.cloned().ok_or_else(|| Refusal {
            cause: "no name in the certificate matches `certificate_san`".into(),
            subject: names.first().cloned(),
        })
    }
}

pub(super) fn check(shown: &dyn ClientCertificate, pattern: &str) -> Verdict {
    Names::of(shown)?.check(pattern)
}

/// The one among `roles` that admits the certificate.
pub(super) fn only_role(
    shown: &dyn ClientCertificate,
    mut roles: Vec<Arc<Token>>,
) -> Result<Arc<Token>, Refusal> {
    let names = Names::of(shown)?;
    roles.retain(|role| (role.certificate_san()).is_some_and(|san| names.check(san).is_ok()));
    let cause = match &roles[..] {
        [only] => return Ok(only.clone()),
        [] => "the login names no role, and none that the admin made admits the certificate".into(),
        [one, other, ..] => format!("the login names no role, and both {one} and {other} admit it"),
    };
    let subject = names.uris.first().or(names.hosts.first()).cloned();
    Err(Refusal { cause, subject })
}
