use serde_json::{Value, json};

use super::support::*;

#[tokio::test]
async fn admin_actions_and_refusals_are_recorded_without_secrets() {
    let ((process, _home), admin) = fresh();
    let (private_key, message) = (base64([0x5a; 32]), base64("a private message"));
    admin.ok("POST /v1/keys", json!({"name": "k", "algorithm": "ed25519", "private_key": private_key, "exportable": true})).await;
    admin.change("k", "export", Value::Null).await;
    let app = admin.create_token("app", &["k"], &["sign"]).await;
    let token = app.token.clone().unwrap();
    app.get("/v1/keys/k").await;
    app.send("DELETE /v1/keys/k", Value::Null).await;
    let sign = |key: &str| json!({"sign": {"key": key, "message": message}});
    app.ok("POST /v1/batch", json!({"jobs": [sign("k"), sign("k")]}))
        .await;
    app.ok(
        "POST /v1/batch",
        json!({"jobs": [sign("x"), sign("k"), sign("y")]}),
    )
    .await;
    app.send("POST /v1/transit/sign/x", json!({"input": message}))
        .await;
    app.get("/v1/transit/keys?list=true").await;
    admin.with(None).send("GET /v1/tokens", Value::Null).await;
    admin
        .send(&format!("DELETE /v1/tokens/{token}"), Value::Null)
        .await;
    admin.send("DELETE /v1/keys/a%0Aforged", Value::Null).await;

    let log = process.kill();
    for secret in [
        &private_key,
        &message,
        &token,
        admin.token.as_ref().unwrap(),
        "forged",
    ] {
        assert!(!log.concat().contains(secret), "{log:?}");
    }
    let records = log
        .iter()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let records = records
        .filter(|record| record["target"] == "audit")
        .map(|record| {
            assert!(record.to_string().contains("127.0.0.1"), "{record}");
            let fields = [
                "action",
                "caller",
                "name",
                "version",
                "imported",
                "key_scope",
                "denied_jobs",
                "reason",
            ];
            fields
                .into_iter()
                .filter_map(|field| record.get(field).cloned())
                .collect::<Value>()
        });
    let expected = json!([
        ["create_key", "admin", "k", 1, true],
        ["export_key", "admin", "k", 1],
        ["create_token", "admin", "app", "k"],
        ["delete_key", "token:app", "k", "ADMIN_REQUIRED"],
        ["refusal", "token:app", 0, "ADMIN_REQUIRED"],
        ["refusal", "token:app", 2],
        ["refusal", "token:app", 0, "KEY_FORBIDDEN"],
        ["list_keys", "token:app"],
        ["refusal", "anonymous", 0, "TOKEN_REQUIRED"],
        ["delete_token", "admin", "TOKEN_NOT_FOUND"],
        ["delete_key", "admin", "INVALID_FIELD"],
    ]);
    assert_eq!(records.collect::<Value>(), expected);
}
