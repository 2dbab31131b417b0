//! TLS, mutual TLS and reloading.

use std::path::Path;

use eccd::{Config, Server, StartError};
use eccd_engine::algorithm::Algorithm;
use eccd_engine::keyfile::{self, KeyType};
use eccd_proto::client::{Client, Options};
use eccd_testing::TestServer;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        // OpenSSL takes a certificate that has its issuer's name for a self-signed one.
        params
            .distinguished_name
            .push(DnType::CommonName, "authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    /// A certificate for loopback, and its key.
    pub fn issue(&self) -> (String, String) {
        self.issue_for(CertificateParams::new(["127.0.0.1".into()]).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn issue_for(&self, params: CertificateParams) -> (String, String) {
        let key = KeyPair::generate().unwrap();
        (
            params.signed_by(&key, &self.0).unwrap().pem(),
            key.serialize_pem(),
        )
    }

    /// Writes a server's files as a Windows editor would, and gives the flags for them.
    pub fn install(&self, directory: &Path) -> [String; 2] {
        let (cert, key) = self.issue();
        [("cert", cert), ("key", key)].map(|(name, pem)| {
            let path = directory.join(name);
            std::fs::write(&path, format!("\u{feff}{}", pem.replace('\n', "\r\n"))).unwrap();
            format!("--tls-{name}={}", path.display())
        })
    }

    /// A server that takes this authority's client certificates, from the file `ca`, or none.
    pub async fn serve(&self, directory: &Path) -> TestServer {
        let ([cert, key], ca) = (self.install(directory), directory.join("ca"));
        std::fs::write(&ca, self.pem()).unwrap();
        let client_ca = format!("--tls-client-ca={}", ca.display());
        TestServer::start(&[&cert, &key, &client_ca, "--tls-client-optional"]).await
    }

    pub fn trusted(&self) -> Options {
        Options::default().ca(self.0.pem())
    }
}

pub async fn connects(url: &str, options: &Options) -> bool {
    Client::new(url, options).unwrap().info().await.is_ok()
}

#[tokio::test]
async fn a_reload_changes_new_connections_only_and_survives_bad_files() {
    let (directory, old, new) = (
        tempfile::tempdir().unwrap(),
        Authority::new(),
        Authority::new(),
    );
    let [cert, key] = old.install(directory.path());
    let server = TestServer::start(&[&cert, &key]).await;
    let (url, open) = (
        server.url(),
        Client::connect(&server.url(), &old.trusted())
            .await
            .unwrap(),
    );
    assert!(!connects(&url, &new.trusted()).await);
    assert!(!connects(&url.replace("https", "http"), &Options::default()).await);

    std::fs::write(directory.path().join("key"), new.issue().1).unwrap();
    assert!(
        server
            .reload_tls()
            .unwrap_err()
            .to_string()
            .contains("not the key of")
    );
    assert!(connects(&url, &old.trusted()).await);

    new.install(directory.path());
    assert!(server.reload_tls().unwrap());
    assert!(connects(&url, &new.trusted()).await && !connects(&url, &old.trusted()).await);
    open.info().await.unwrap();
}

#[tokio::test]
async fn mutual_tls_admits_only_the_authority_s_clients() {
    let (directory, authority) = (tempfile::tempdir().unwrap(), Authority::new());
    let [cert, key] = authority.install(directory.path());
    let ca = directory.path().join("ca");
    std::fs::write(&ca, authority.0.pem()).unwrap();
    let server = TestServer::start(&[&cert, &key, "--tls-client-ca", ca.to_str().unwrap()]).await;
    let with = |(cert, key): (String, String)| authority.trusted().identity(cert, key);
    assert!(connects(&server.url(), &with(authority.issue())).await);
    assert!(!connects(&server.url(), &with(Authority::new().issue())).await);
    assert!(!connects(&server.url(), &authority.trusted()).await);
}

#[tokio::test]
async fn a_wrong_file_stops_the_start_and_names_its_flag() {
    let directory = tempfile::tempdir().unwrap();
    let [cert, key] = Authority::new().install(directory.path());
    let swapped = [
        key.replace("--tls-key", "--tls-cert"),
        cert.replace("--tls-cert", "--tls-key"),
    ];
    for (flags, words) in [
        ([&swapped[0], &key], "no certificate"),
        ([&cert, &swapped[1]], "no unencrypted private key"),
        ([&cert, &format!("{key}.missing")], "--tls-key"),
    ] {
        let error = Server::start(&Config::from_flags(flags).unwrap())
            .await
            .err()
            .unwrap();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_p521_key_is_named() {
    let directory = tempfile::tempdir().unwrap();
    let [cert, key] = Authority::new().install(directory.path());
    let algorithm: Algorithm = "ecdsa-p521".parse().unwrap();
    let pair = algorithm
        .generate(&Default::default(), 1)
        .into_single()
        .unwrap();
    let pem = keyfile::private_key_pem(KeyType::P521, pair.secret(), pair.public_key());
    std::fs::write(directory.path().join("key"), pem.unwrap()).unwrap();
    let started = Server::start(&Config::from_flags([&cert, &key]).unwrap()).await;
    let message = started.err().unwrap().to_string();
    assert!(
        message.contains("its key is of type P-521, and TLS takes only"),
        "{message}"
    );
}

/// The refusal comes before any socket is opened, and the address is one kept for examples.
#[tokio::test]
async fn plain_text_off_loopback_must_be_asked_for() {
    let config = Config::from_flags(["--listen", "192.0.2.1:0"]).unwrap();
    assert!(matches!(
        Server::start(&config).await,
        Err(StartError::Plaintext(_))
    ));
}
