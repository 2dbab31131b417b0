//! Which keys and versions a request has used.

use eccd_testing::Postgres;
use serde_json::{Value, json};

use super::support::*;

#[tokio::test]
async fn a_request_s_one_record_names_its_keys_and_versions() {
    let home = Home::new(&["--audit-requests"]);
    let mut process = home.start();
    let admin = process.admin.clone();
    admin.create_key("a", "ed25519").await;
    admin.create_key("b", "ed25519").await;
    let old = admin.sign("a").await["signature"].clone();
    admin.change("a", "rotate", Value::Null).await;
    let app = admin.create_token("app", &["a", "b"], &["*"]).await;
    let sign = |key: &str| json!({"sign": {"key": key, "message": "aGk="}});
    let bulk = |key: &str| json!({"job": {"sign": {"key": key}}, "columns": [{"field": "message", "values": ["", ""]}]});
    for (route, body, expected) in [
        (
            "sign",
            json!({"key": "a", "message": ""}),
            json!(["a:2", null]),
        ),
        (
            "jwt/sign",
            json!({"key": "b", "claims": "{}"}),
            json!(["b:1", null]),
        ),
        (
            "verify",
            json!({"key": "a", "message": "aGk=", "signature": old}),
            json!(["a:1", null]),
        ),
        (
            "batch",
            json!({"jobs": [sign("b"), sign("a"), sign("x"), sign("b"), sign("y\nforged")]}),
            json!(["a:2 b:1", "x"]),
        ),
        ("bulk", bulk("b"), json!(["b:1", null])),
        ("bulk", bulk("x"), json!([null, "x"])),
        (
            "sign",
            json!({"key": app.token, "message": ""}),
            json!([null, null]),
        ),
        (
            "transit/sign/a",
            json!({"input": "", "key_version": 1}),
            json!(["a:1", null]),
        ),
        (
            "transit/sign/a",
            json!({"batch_input": [{"input": ""}]}),
            json!(["a:2", null]),
        ),
        ("transit/sign/x", json!({"input": ""}), json!([null, "x"])),
    ] {
        app.send(&format!("POST /v1/{route}"), body).await;
        let record = process.record("caller", "token:app");
        assert_eq!(
            json!([record["keys"], record["denied_keys"]]),
            expected,
            "{route}"
        );
    }
    let request = eccd_proto::v1::SignRequest {
        key: "b".into(),
        message: Some(Vec::new()),
        ..Default::default()
    };
    app.grpc().call(request).await.unwrap();
    let record = process.record("caller", "token:app");
    assert_eq!(
        json!([record["transport"], record["keys"]]),
        json!(["grpc", "b:1"])
    );
}

async fn last_uses_reach_other_replicas_and_outlast_them(home: Home) {
    let (first, second) = (home.start(), home.start());
    let used = async |server: &Process| {
        let key = server.admin.send("GET /v1/keys/k", Value::Null).await.1;
        [0, 1].map(|at| key["versions"][at]["last_used_at"].is_string())
    };
    first.admin.create_key("k", "ed25519").await;
    assert_eq!(used(&first).await, [false, false]);
    first.admin.sign("k").await;
    first.admin.change("k", "rotate", Value::Null).await;
    assert_eq!(used(&first).await, [true, false]);
    eventually(async || used(&second).await == [true, false]).await;
    second
        .admin
        .change("k", "config", json!({"protected": true}))
        .await;
    drop((first, second));
    assert_eq!(used(&home.start()).await, [true, false]);
}

#[tokio::test]
async fn last_uses_are_shared_on_sqlite() {
    last_uses_reach_other_replicas_and_outlast_them(Home::new(&[])).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn last_uses_are_shared_on_postgresql() {
    let postgres = Postgres::start();
    last_uses_reach_other_replicas_and_outlast_them(Home::new(&[
        "--database-url",
        &postgres.url(),
    ]))
    .await;
}
