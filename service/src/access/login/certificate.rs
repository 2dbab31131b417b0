//! Admits by a name in the client's certificate.

use rustls::pki_types::CertificateDer;
use webpki::EndEntityCert;

use super::{Refusal, Verdict};
use crate::custody::tokens::Pattern;

/// What a client showed when it connected.
pub(crate) trait ClientCertificate: Send + Sync {
    /// A connection can outlast its certificate, or the trust in its authority.
    fn verified_now(&self) -> Result<&CertificateDer<'static>, rustls::Error>;
}

/// A pattern is for URIs or for DNS names, so that `*.example.com` cannot match a URI's path.
pub(super) fn check(shown: &dyn ClientCertificate, pattern: &str) -> Verdict {
    let der = shown.verified_now().map_err(|error| error.to_string())?;
    let certificate = EndEntityCert::try_from(der).map_err(|error| error.to_string())?;
    let (pattern, names): (_, Vec<String>) = match pattern.contains("://") {
        true => (
            Pattern::new(pattern),
            certificate.valid_uri_names().map(Into::into).collect(),
        ),
        false => (
            Pattern::new(&pattern.to_ascii_lowercase()),
            certificate
                .valid_dns_names()
                .map(str::to_ascii_lowercase)
                .collect(),
        ),
    };
    let admitted = names.iter().find(|name| pattern.matches(name));
    admitted.cloned().ok_or_else(|| Refusal {
        cause: "no name in the certificate matches `certificate_san`".into(),
        subject: names.first().cloned(),
    })
}
