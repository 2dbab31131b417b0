//! TLS and mutual TLS, from files that can be read again while the server runs.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arc_swap::ArcSwap;
use eccd_engine::keyfile::{self, KeyType, text};
use eccd_flags::TlsConfig;
use eccd_proto::client::TLS_KEY_TYPES;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;
use zeroize::Zeroizing;

use crate::access::ClientCertificate;
use crate::start_error::StartError;

pub struct Tls {
    files: Files,
    current: ArcSwap<Loaded>,
}

struct Loaded {
    config: Arc<ServerConfig>,
    clients: Arc<dyn ClientCertVerifier>,
}

struct Shown {
    tls: Arc<Tls>,
    chain: Vec<CertificateDer<'static>>,
}

impl ClientCertificate for Shown {
    fn verified_now(&self) -> Result<&CertificateDer<'static>, rustls::Error> {
        let (own, others) = self
            .chain
            .split_first()
            .ok_or(rustls::Error::NoCertificatesPresented)?;
        self.tls
            .current
            .load()
            .clients
            .verify_client_cert(own, others, UnixTime::now())?;
        Ok(own)
    }
}

impl Tls {
    /// `None` if no certificate is configured.
    pub fn load(config: &TlsConfig) -> Result<Option<Arc<Self>>, StartError> {
        let (Some(cert), Some(key)) = (&config.tls_cert, &config.tls_key) else {
            return Ok(None);
        };
        let files = Files {
            cert: File::new("--tls-cert", cert),
            key: File::new("--tls-key", key),
            client_ca: config
                .tls_client_ca
                .as_ref()
                .map(|path| File::new("--tls-client-ca", path)),
            client_optional: config.tls_client_optional,
        };
        Ok(Some(Arc::new(Self {
            current: ArcSwap::from_pointee(files.read()?),
            files,
        })))
    }

    /// New connections use the files as they are now. After an error the old ones stay in use.
    pub fn reload(&self) -> Result<(), StartError> {
        self.current.store(self.files.read()?.into());
        Ok(())
    }

    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.current.load().config.clone().into()
    }

    /// `chain` is that of a finished handshake.
    pub(super) fn shown(
        self: &Arc<Self>,
        chain: &[CertificateDer<'static>],
    ) -> Arc<dyn ClientCertificate> {
        Arc::new(Shown {
            tls: self.clone(),
            chain: chain.into(),
        })
    }
}

struct Files {
    cert: File,
    key: File,
    client_ca: Option<File>,
    client_optional: bool,
}

impl Files {
    fn read(&self) -> Result<Loaded, StartError> {
        let provider = crate::tls_provider::provider();
        let clients = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(file) => {
                let mut roots = RootCertStore::empty();
                let certificates = file.certificates()?;
                let key_type = |der: &CertificateDer| keyfile::read_public(der).ok()?.key_type;
                // Among others, such an authority only admits nobody.
                if certificates.iter().all(|der| is_foreign(key_type(der))) {
                    return Err(file.foreign_key(key_type(&certificates[0])));
                }
                for certificate in certificates {
                    roots.add(certificate).map_err(|error| file.fault(error))?;
                }
                let mut verifier =
                    WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
                if self.client_optional {
                    verifier = verifier.allow_unauthenticated();
                }
                verifier.build().map_err(|error| file.fault(error))?
            }
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring has cipher suites for the default versions")
            .with_client_cert_verifier(clients.clone())
            .with_single_cert(self.cert.certificates()?, self.key.private_key()?)
            .map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => self
                    .key
                    .fault("it is not the key of the first certificate in --tls-cert"),
                rustls::Error::InvalidCertificate(_) => self.cert.fault(error),
                error => self.key.fault(error),
            })?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Loaded {
            config: config.into(),
            clients,
        })
    }
}

struct File {
    flag: &'static str,
    path: PathBuf,
}

impl File {
    fn new(flag: &'static str, path: &Path) -> Self {
        Self {
            flag,
            path: path.to_owned(),
        }
    }

    fn fault(&self, cause: impl Display) -> StartError {
        StartError::TlsFile {
            flag: self.flag,
            path: self.path.clone(),
            cause: cause.to_string(),
        }
    }

    /// The parser's own errors quote the file, which may hold a key.
    fn pem_fault(&self, error: &pem::Error, wanted: &str) -> StartError {
        match error {
            pem::Error::NoItemsFound => self.fault(format_args!("it holds no {wanted} in PEM")),
            _ => self.fault("its PEM is damaged"),
        }
    }

    /// The lines of the file, without the indentation that editors add.
    fn text(&self) -> Result<Zeroizing<String>, StartError> {
        let bytes = Zeroizing::new(std::fs::read(&self.path).map_err(|error| self.fault(error))?);
        Ok(text::without_comments(&text::to_ascii(&bytes)))
    }

    fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, StartError> {
        let certificates: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(self.text()?.as_bytes()).collect();
        let found = certificates.and_then(|found| {
            if found.is_empty() {
                Err(pem::Error::NoItemsFound)
            } else {
                Ok(found)
            }
        });
        found.map_err(|error| self.pem_fault(&error, "certificate"))
    }

    fn private_key(&self) -> Result<PrivateKeyDer<'static>, StartError> {
        let key = PrivateKeyDer::from_pem_slice(self.text()?.as_bytes())
            .map_err(|error| self.pem_fault(&error, "unencrypted private key"))?;
        match keyfile::read_private(key.secret_der(), None) {
            Ok(file) if is_foreign(file.key_type()) => Err(self.foreign_key(file.key_type())),
            _ => Ok(key),
        }
    }

    fn foreign_key(&self, key_type: Option<KeyType>) -> StartError {
        let name = key_type.map(KeyType::name).unwrap_or_default();
        self.fault(format_args!(
            "its key is of type {name}, and {TLS_KEY_TYPES}"
        ))
    }
}

/// Whether ring lacks a type that key files have.
fn is_foreign(key_type: Option<KeyType>) -> bool {
    !matches!(
        key_type,
        None | Some(KeyType::P256 | KeyType::P384 | KeyType::Ed25519)
    )
}
