//! Published, protected and self-rotating keys.

use std::io::{Read, Write};

use eccd_proto::v1::{ConfigureKeyRequest, GetKeyRequest};
use serde_json::{Value, json};

use super::backups::{FORMATS, home_with};
use super::support::*;

/// What a web page gets under a public host name: the whole response but its date.
fn from_a_page(process: &Process, method: &str, path: &str, headers: &str) -> String {
    let mut socket = std::net::TcpStream::connect(process.address()).unwrap();
    let request = format!(
        "{method} {path} HTTP/1.1\r\nHost: keys.example\r\nOrigin: https://app.example\r\n\
         Connection: close\r\n{headers}\r\n"
    );
    socket.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    Vec::from_iter(response.lines().filter(|line| !line.starts_with("date:"))).join("\n")
}

#[tokio::test]
async fn a_stranger_gets_a_published_set_and_learns_of_no_other_key() {
    let home = Home::new(&["--require-token"]);
    let process = home.start();
    let admin = &process.admin;
    let fetch = |method, name| from_a_page(&process, method, &format!("/v1/keys/{name}/jwks"), "");
    let refusal = fetch("GET", "k");
    assert!(refusal.starts_with("HTTP/1.1 401") && !refusal.contains("access-control"));
    let key = admin.create_key("k", "ed25519").await;
    admin.create_key("x", "x25519").await;
    for name in ["k", "x", "missing", "%ff", "-"] {
        assert_eq!(fetch("GET", name), refusal, "{name}");
    }

    admin
        .change("k", "config", json!({"published": true}))
        .await;
    let set = fetch("GET", "k");
    for part in [
        "HTTP/1.1 200",
        "\ncache-control: public, max-age=300\n",
        "\naccess-control-allow-origin: *\n",
        text(&key["versions"][0]["kid"]),
    ] {
        assert!(
            set.contains(part) && !set.contains("no-store"),
            "{part}: {set}"
        );
    }
    assert!(fetch("HEAD", "k").starts_with("HTTP/1.1 200"));
    assert!(fetch("OPTIONS", "k").starts_with("HTTP/1.1 204"));
    assert_eq!(fetch("OPTIONS", "k"), fetch("OPTIONS", "missing"));
    let bearer = format!("Authorization: Bearer {}\r\n", home.admin_token());
    for (path, headers) in [
        ("/v1/keys/k", ""),
        ("/v1/jwks", ""),
        ("/v1/keys/x/jwks", &*bearer),
    ] {
        assert!(from_a_page(&process, "GET", path, headers).contains("ORIGIN_REFUSED"));
    }
    let outsider = admin.create_token("t", &["other"], &[]).await;
    let set = admin.with(None).get("/v1/keys/k/jwks").await;
    assert_eq!(outsider.get("/v1/keys/k/jwks").await, set);
    let request = GetKeyRequest { name: "k".into() };
    let over_grpc = outsider.grpc().admin().get_key_jwks(request).await.unwrap();
    assert_eq!(serde_json::to_value(over_grpc.get_ref()).unwrap(), set);

    let key = admin.change("k", "rotate", Value::Null).await;
    assert_eq!(
        column(&key["versions"], "state"),
        json!(["current", "staged"])
    );
    assert!(text(&key["versions"][1]["activates_at"]) > text(&key["versions"][1]["created_at"]));
    assert!(fetch("GET", "k").contains(text(&key["versions"][1]["kid"])));

    admin
        .change("k", "config", json!({"published": false}))
        .await;
    assert_eq!(fetch("GET", "k"), refusal);
}

#[tokio::test]
async fn a_protected_key_is_deleted_only_after_that_is_turned_off() {
    let ((mut process, _home), admin) = fresh();
    let new = json!({"name": "k", "algorithm": "ed25519", "protected": true, "published": true, "rotation_period": "30d"});
    admin.ok("POST /v1/keys", new).await;
    admin.change("k", "rotate", Value::Null).await;
    admin.change("k", "rotate", json!({"activate": true})).await;
    assert_eq!(process.record("action", "rotate_key")["version"], 3);
    for route in ["DELETE /v1/keys/k", "DELETE /v1/keys/k?version=1"] {
        assert_eq!(admin.verdict(route, Value::Null).await, "400 KEY_PROTECTED");
    }
    let lift = ConfigureKeyRequest {
        name: "k".into(),
        protected: Some(false),
        ..Default::default()
    };
    let key = admin
        .grpc()
        .admin()
        .configure_key(lift)
        .await
        .unwrap()
        .into_inner();
    assert!(key.published && !key.protected);
    assert_eq!(key.rotation_period.unwrap().seconds, 30 * 86_400);
    assert_eq!(
        process.record("action", "configure_key")["protected"],
        false
    );
    admin.ok("DELETE /v1/keys/k", Value::Null).await;
    let again = admin.create_key("k", "ed25519").await;
    assert!(again["published"] == false && again["rotation_period"].is_null());
}

#[tokio::test]
async fn a_setting_that_cannot_hold_is_refused() {
    let home = Home::new(&["--allow-xmss-signing"]);
    let process = home.start();
    let admin = &process.admin;
    let key = admin.create_key("x", "x25519").await;
    let scoped = admin.create_token("t", &["*"], &["*"]).await;
    let (config, create) = ("POST /v1/keys/x/config", "POST /v1/keys");
    let every = |period: &str, algorithm: &str| json!({"name": "s", "algorithm": algorithm, "rotation_period": period});
    let hourly = |algorithm| every("1h", algorithm);
    for (client, route, body, verdict) in [
        (
            admin,
            config,
            json!({"published": true}),
            "400 WRONG_PURPOSE",
        ),
        (
            admin,
            config,
            json!({"rotation_period": "0.5s"}),
            "400 INVALID_FIELD",
        ),
        (
            admin,
            config,
            json!({"rotation_period": "101y"}),
            "400 INVALID_FIELD",
        ),
        (
            admin,
            config,
            json!({"exportable": true}),
            "400 UNKNOWN_FIELD",
        ),
        (
            admin,
            "POST /v1/keys/y/config",
            json!({}),
            "404 KEY_NOT_FOUND",
        ),
        (
            admin,
            create,
            hourly("group-ristretto255"),
            "400 WRONG_PURPOSE",
        ),
        (admin, create, hourly("x25519"), "400 WRONG_PURPOSE"),
        (admin, create, every("59m", "ed25519"), "400 INVALID_FIELD"),
        (
            admin,
            create,
            hourly("xmss-sha2-10-256"),
            "400 WRONG_PURPOSE",
        ),
        (
            &scoped,
            config,
            json!({"protected": true}),
            "403 ADMIN_REQUIRED",
        ),
    ] {
        assert_eq!(client.verdict(route, body.clone()).await, verdict, "{body}");
    }
    assert_eq!(admin.get("/v1/keys").await["keys"], json!([key]));
}

#[tokio::test]
async fn a_server_stages_an_old_key_s_next_version_unasked_and_records_it() {
    let home = home_with("keys.db", FORMATS[0].0);
    let mut process = home.start();
    let admin = process.admin.clone();
    let signed = admin.sign("signer").await;
    admin
        .change("signer", "config", json!({"rotation_period": "1h"}))
        .await;
    let newest = async || {
        let key = admin.get("/v1/keys/signer").await;
        key["versions"].as_array().unwrap().last().unwrap().clone()
    };
    eventually(async || newest().await["activates_at"].is_string()).await;
    let record = process.record("caller", "schedule");
    assert!(record["action"] == "stage_key" && record["name"] == "signer");
    assert_eq!(record["version"], newest().await["version"]);
    assert_eq!(admin.sign("signer").await, signed);
    let key = admin
        .change("signer", "config", json!({"rotation_period": "0s"}))
        .await;
    assert!(key["rotation_period"].is_null());
}

#[tokio::test]
async fn a_job_that_a_later_rotation_would_break_needs_its_version_from_the_start() {
    let (_server, admin) = fresh();
    admin.create_key("h", "hpke-x25519").await;
    let sent = admin.ok("POST /v1/hpke/encap", json!({"key": "h"})).await;
    let decap = async |version: Option<u32>| {
        let job = json!({"key": "h", "key_version": version, "enc": sent["enc"]});
        admin.verdict("POST /v1/hpke/decap", job).await
    };
    assert_eq!(decap(None).await, "200");
    admin
        .change("h", "config", json!({"rotation_period": "30d"}))
        .await;
    assert_eq!(decap(None).await, "400 MISSING_FIELD");
    assert_eq!(decap(Some(1)).await, "200");
}

#[test]
#[ignore = "needs Python with PyJWT and cryptography"]
fn a_jwt_library_verifies_tokens_from_a_bare_url() {
    let (_server, admin) = fresh();
    admin.run_python(include_str!("published_client.py"), []);
}
