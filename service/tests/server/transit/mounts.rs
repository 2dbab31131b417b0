//! Other mounts beside our own routes, and `sys`.

use std::collections::BTreeSet;

use eccd_testing::TestServer;
use serde_json::json;

use crate::http::{Http, until};

#[tokio::test]
async fn any_name_is_a_mount_to_a_vault_client_but_for_our_own() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let vault = format!("X-Vault-Token: {}\r\n", server.admin_token());
    let own = format!("Authorization: Bearer {}\r\n", server.admin_token());
    let new = json!({"type": "ed25519"}).to_string();
    let made = http
        .request("PUT", "/v1/signing/keys/sign", &vault, new)
        .await;
    assert!(made.status == 200 && made.headers.contains("cache-control: no-store"));
    for mount in ["transit", "transit/eu", "a/b/c/d"] {
        let path = format!("/v1/{mount}/sign/sign/sha2-256");
        let signed = http.request("PUT", &path, &vault, r#"{"input": ""}"#).await;
        assert_eq!(signed.json()["data"]["key_version"], 1, "{mount}");
    }
    for path in [
        "/v1/secret/data/app",
        "/v1/secret/data/keys/sign",
        "/v1/team/store/data/keys/sign",
        "/v1/store/metadata/keys/sign",
        "/v1/kv/keys/sign",
        "/v1/totp/keys/sign",
        "/v1/1/2/3/4/5/keys/sign",
        "/v1/sys/mounts",
        "/v1/1/2/3/4/5/6/7/keys/sign",
    ] {
        for method in ["GET", "DELETE"] {
            let reply = http.request(method, path, &vault, "").await;
            let is_unknown = reply.status == 404 && reply.body.contains("unsupported path");
            assert!(is_unknown && reply.json()["errors"].is_array(), "{path}");
        }
    }
    for path in [
        "/v1/kyes/sign",
        "/v1/signing/keys/sign",
        "/v1/kyes/sign/export",
    ] {
        http.request("GET", path, &own, "")
            .await
            .assert_error(404, "UNKNOWN_ROUTE");
    }

    let schema = http.get("/openapi.json").await.json();
    let paths = schema["paths"].as_object().unwrap().keys();
    let names = BTreeSet::from_iter(paths.filter_map(|path| path.split('/').nth(2)));
    assert!(names.contains("roles") && names.contains("hpke"));
    for name in names {
        let path = format!("/v1/{name}/keys/sign");
        let reply = http
            .request("GET", &path, &format!("{vault}{own}"), "")
            .await;
        reply.assert_error(404, "UNKNOWN_ROUTE");
    }
}

#[tokio::test]
async fn health_needs_no_token_and_follows_readiness() {
    let server = TestServer::start(&["--require-token", "--shutdown-delay", "10m"]).await;
    let address = server.address();
    let ask = async |path: &str| {
        let (mut http, path) = (Http::connect(address).await, format!("/v1/sys/{path}"));
        let reply = http
            .request("GET", &path, "X-Vault-Token: stale\r\n", "")
            .await;
        (reply.status, reply.json()["sealed"].as_bool())
    };
    for (path, expected) in [
        ("health?standbyok=true&sealedcode=299", (200, Some(false))),
        ("health?activecode=299", (299, Some(false))),
        ("health?activecode=100", (400, None)),
        ("health?help=18446744073709551615s1000ms", (400, None)),
        ("seal-status", (200, Some(false))),
        ("mounts", (403, None)),
    ] {
        assert_eq!(ask(path).await, expected, "{path}");
    }
    let shutdown = tokio::spawn(server.shut_down());
    until(async || ask("health").await == (503, Some(true))).await;
    assert_eq!(ask("health?sealedcode=299").await, (299, Some(true)));
    assert_eq!(ask("seal-status").await, (200, Some(true)));
    shutdown.abort();
}
