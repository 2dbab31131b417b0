//! TLS towards PostgreSQL, with libpq's meaning of `sslmode` and `sslrootcert`.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use eccd_engine::keyfile::text;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use tokio_postgres::config::ChannelBinding;
use zeroize::Zeroizing;

use super::settings::{Check, Settings};
use crate::custody::store::StoreError;

#[derive(Debug)]
struct Verifier {
    check: Check,
    /// Whether anything rests on the server's having its certificate's key.
    needs_proof: bool,
    roots: RootCertStore,
    /// What `sslrootcert` holds. A self-signed server may be among them.
    named: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

fn is(error: &Error, wanted: webpki::Error) -> bool {
    matches!(error, Error::InvalidCertificate(CertificateError::Other(cause))
        if cause.0.downcast_ref() == Some(&wanted))
}

fn explain(error: Error) -> Error {
    let advice = "the database's certificate is X.509 version 1, which cannot be verified; \
                  issue one of version 3, with a subjectAltName";
    match is(&error, webpki::Error::UnsupportedCertVersion) {
        true => Error::General(advice.into()),
        false => error,
    }
}

impl Verifier {
    fn prove(
        &self,
        verify: impl FnOnce() -> Result<HandshakeSignatureValid, Error>,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self.needs_proof {
            true => verify().map_err(explain),
            false => Ok(HandshakeSignatureValid::assertion()),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.check != Check::Nothing {
            let parsed = ParsedCertificate::try_from(certificate).map_err(explain)?;
            let (roots, algorithms) = (&self.roots, self.algorithms.all);
            match verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain, now, algorithms)
            {
                // OpenSSL marks a self-signed certificate as an authority. Its dates are checked first.
                Err(error) if is(&error, webpki::Error::CaUsedAsEndEntity) => {
                    if !self.named.contains(certificate) {
                        return Err(CertificateError::UnknownIssuer.into());
                    }
                }
                outcome => outcome?,
            }
            if self.check == Check::AuthorityAndName {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.prove(|| verify_tls12_signature(message, certificate, signature, &self.algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.prove(|| verify_tls13_signature(message, certificate, signature, &self.algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn unusable(parameter: &str, cause: impl Display) -> StoreError {
    StoreError::Url(format!("the file in `{parameter}` cannot be used: {cause}"))
}

fn read(parameter: &str, path: &Path) -> Result<Zeroizing<String>, StoreError> {
    let file = std::fs::read(path).map_err(|error| unusable(parameter, error))?;
    Ok(text::to_ascii(&Zeroizing::new(file)))
}

fn certificates(parameter: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>, StoreError> {
    let file = read(parameter, path)?;
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(file.as_bytes()).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| unusable(parameter, "expected certificates in PEM"))
}

pub(super) fn client_config(settings: &Settings) -> Result<ClientConfig, StoreError> {
    let provider = crate::tls_provider::provider();
    let is_bound = settings.config.get_channel_binding() == ChannelBinding::Require;
    let mut verifier = Verifier {
        check: settings.check,
        needs_proof: settings.check != Check::Nothing || is_bound,
        roots: RootCertStore::empty(),
        named: Vec::new(),
        algorithms: provider.signature_verification_algorithms,
    };
    if settings.check != Check::Nothing {
        let trusted = match &settings.roots {
            Some(path) => {
                verifier.named = certificates("sslrootcert", path)?;
                verifier.named.clone()
            }
            None => rustls_native_certs::load_native_certs().certs,
        };
        verifier.roots.add_parsable_certificates(trusted);
    }
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring has both versions")
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier));
    let Some((certificate, key)) = &settings.identity else {
        return Ok(config.with_no_client_auth());
    };
    let key = PrivateKeyDer::from_pem_slice(read("sslkey", key)?.as_bytes())
        .map_err(|_| unusable("sslkey", "expected an unencrypted private key in PEM"))?;
    config
        .with_client_auth_cert(certificates("sslcert", certificate)?, key)
        .map_err(
            |error| match is(&error, webpki::Error::UnsupportedCertVersion) {
                true => unusable("sslcert", "it is X.509 version 1; issue one of version 3"),
                false => unusable("sslcert", error),
            },
        )
}
