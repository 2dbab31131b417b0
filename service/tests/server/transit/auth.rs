//! Logins, and a token's questions about itself.

use std::sync::Arc;

use eccd_proto::client::Client as Grpc;
use eccd_proto::v1::{CreateRoleRequest, CreateTokenRequest, DeleteRoleRequest};
use eccd_testing::TestServer;
use rcgen::CertificateParams;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use tokio::io::BufReader;

use crate::access::support::*;
use crate::http::Http;
use crate::tls::Authority;

const RENEW: &str = "PUT /v1/auth/token/renew-self";

async fn look_up(client: &Client) -> Value {
    client.get("/v1/auth/token/lookup-self").await["data"].take()
}

#[tokio::test]
async fn a_login_on_any_mount_passes_over_a_stale_token_and_is_never_extended() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ed25519").await;
    admin.put_role(json!({"ttl": "3600s"})).await;
    let (stale, jwt) = (admin.with(Some("stale")), IssuerKey(1).jwt(json!({})));
    for mount in ["kubernetes", "jwt", "clusters/eu"] {
        let request = json!({"role": "r", "jwt": format!("{jwt}\n")});
        let login = stale
            .ok(&format!("PUT /v1/auth/{mount}/login"), request)
            .await;
        assert_eq!(
            login["auth"]["metadata"],
            json!({"role": "r", "subject": "team:api"})
        );
        let app = admin.with(login["auth"]["client_token"].as_str());
        app.transit("PUT sign/k", json!({"input": ""})).await;

        let before = look_up(&app).await;
        assert!(before["id"] == app.token.as_deref().unwrap() && before["creation_ttl"] == 3600);
        let renewed = app.ok(RENEW, json!({"increment": "24h"})).await["auth"].take();
        assert!(renewed["client_token"] == before["id"] && renewed["renewable"] == false);
        assert!((1..=3600).contains(&renewed["lease_duration"].as_u64().unwrap()));
        assert_eq!(look_up(&app).await["expire_time"], before["expire_time"]);
        app.is_refused(
            "PUT /v1/auth/token/revoke-self",
            Value::Null,
            400,
            "until it expires",
        )
        .await;
    }
    let forged = IssuerKey(2).jwt(json!({}));
    for (route, body, status, words) in [
        (
            "jwt/login",
            json!({"role": "r", "jwt": forged}),
            403,
            "refused",
        ),
        ("jwt/login", json!({"jwt": jwt}), 400, "`role`"),
        ("jwt/login", json!({"role": "r"}), 400, "`jwt`"),
        ("cert/login", json!({"name": "r"}), 403, "refused"),
        ("cert/login", Value::Null, 403, "refused"),
        ("approle/login", json!({"role_id": "r"}), 400, "`role_id`"),
        (
            "userpass/login/me",
            json!({"password": "p"}),
            400,
            "Kubernetes",
        ),
        ("token/renew-self", Value::Null, 403, "token"),
    ] {
        stale
            .is_refused(&format!("PUT /v1/auth/{route}"), body, status, words)
            .await;
    }
}

#[tokio::test]
async fn a_token_that_never_expires_has_no_time_left_to_tell() {
    let (_server, admin) = fresh();
    let app = admin.create_token("app", &[], &[]).await;
    for (client, name, policy) in [(&admin, "admin", "root"), (&app, "token:app", "default")] {
        let token = look_up(client).await;
        let found = ["display_name", "policies", "ttl", "expire_time"].map(|name| &token[name]);
        assert_eq!(json!(found), json!([name, [policy], 0, null]));
        assert_eq!(
            client.ok(RENEW, Value::Null).await["auth"]["lease_duration"],
            0
        );
    }
}

/// The role that a certificate for `host` logs in to.
async fn role_of(server: &TestServer, authority: &Authority, host: &str, body: Value) -> Value {
    let (certificate, key) = authority.issue_for(CertificateParams::new([host.into()]).unwrap());
    let der = |pem: String| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(der(authority.pem())).unwrap();
    #[allow(deprecated, reason = "it is the server's provider too")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_client_auth_cert(
            vec![der(certificate)],
            PrivateKeyDer::from_pem_slice(key.as_bytes()).unwrap(),
        );
    let socket = tokio::net::TcpStream::connect(server.address())
        .await
        .unwrap();
    let connector = tokio_rustls::TlsConnector::from(Arc::new(config.unwrap()));
    let stream = connector
        .connect(server.address().ip().into(), socket)
        .await;
    let mut http = Http(BufReader::new(stream.unwrap()));
    http.post("/v1/auth/cert/login", body).await.json()["auth"]["metadata"]["role"].clone()
}

#[tokio::test]
async fn a_login_that_names_no_role_gets_the_admin_s_only_one() {
    let (directory, authority) = (tempfile::tempdir().unwrap(), Authority::new());
    let server = authority.serve(directory.path()).await;
    let client = |token: &str| Grpc::new(&server.url(), &authority.trusted().token(token)).unwrap();
    let admin = client(server.admin_token());
    let manager = CreateTokenRequest {
        name: "m".into(),
        manage: vec!["m-*".into()],
        ..Default::default()
    };
    let manager = admin.admin().create_token(manager).await.unwrap();
    let manager = client(manager.get_ref().token());
    for (maker, name, pattern) in [
        (&admin, "team", "*.team.example"),
        (&admin, "api", "api.team.example"),
        (&manager, "greedy", "*.example"),
    ] {
        let role = CreateRoleRequest {
            name: name.into(),
            certificate_san: pattern.into(),
            ..Default::default()
        };
        maker.admin().create_role(role).await.unwrap();
    }
    for (host, name, role) in [
        ("web.team.example", "", json!("team")),
        ("api.team.example", "", Value::Null),
        ("api.team.example", "api", json!("api")),
        ("web.team.example", "api", Value::Null),
        ("other.example", "", Value::Null),
        ("other.example", "greedy", json!("greedy")),
    ] {
        let found = role_of(&server, &authority, host, json!({"name": name})).await;
        assert_eq!(found, role, "{host} {name}");
    }
    let team = DeleteRoleRequest {
        name: "team".into(),
    };
    admin.admin().delete_role(team).await.unwrap();
    assert_eq!(
        role_of(&server, &authority, "api.team.example", json!({})).await,
        "api"
    );
}
