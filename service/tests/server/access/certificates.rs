//! Roles that admit by a client certificate.

use eccd_proto::client::Client;
use eccd_proto::v1::{CreateRoleRequest, LoginRequest};
use rcgen::{CertificateParams, SanType};

use crate::tls::Authority;

#[tokio::test]
async fn a_name_admits_while_its_authority_is_trusted() {
    let (directory, authority) = (tempfile::tempdir().unwrap(), Authority::new());
    let server = authority.serve(directory.path()).await;
    let admin = Client::new(
        &server.url(),
        &authority.trusted().token(server.admin_token()),
    )
    .unwrap();
    for (name, pattern) in [
        ("dns", "*.Team.example"),
        ("uri", "spiffe://example/team/*"),
    ] {
        let role = CreateRoleRequest {
            name: name.into(),
            certificate_san: pattern.into(),
            ..Default::default()
        };
        admin.admin().create_role(role).await.unwrap();
    }
    let showing = |name: &str, issuer: &Authority| {
        let mut params = CertificateParams::default();
        params.subject_alt_names = vec![match name.contains("://") {
            true => SanType::URI(name.try_into().unwrap()),
            false => SanType::DnsName(name.try_into().unwrap()),
        }];
        let (certificate, key) = issuer.issue_for(params);
        Client::new(
            &server.url(),
            &authority.trusted().identity(certificate, key),
        )
        .unwrap()
    };
    let admits = async |client: &Client, role: &str| {
        let request = LoginRequest {
            role: role.into(),
            jwt: String::new(),
        };
        client.admin().login(request).await.is_ok()
    };
    for (name, expected) in [
        ("API.team.example", [true, false]),
        ("spiffe://example/team/api", [false, true]),
        ("team.example", [false, false]),
        ("spiffe://example/a.team.example", [false, false]),
    ] {
        let client = showing(name, &authority);
        assert_eq!(
            [admits(&client, "dns").await, admits(&client, "uri").await],
            expected,
            "{name}"
        );
    }
    assert!(!admits(&admin, "dns").await);
    assert!(!admits(&showing("api.team.example", &Authority::new()), "dns").await);

    let open = showing("api.team.example", &authority);
    assert!(admits(&open, "dns").await);
    std::fs::write(directory.path().join("ca"), Authority::new().pem()).unwrap();
    server.reload_tls().unwrap();
    assert!(open.info().await.is_ok() && !admits(&open, "dns").await);
}
