//! Listing, configuring, trimming, deleting and exporting keys.

use eccd_engine::keyfile::vault;
use eccd_ffi::Engine;
use serde_json::{Value, json};

use crate::access::support::*;

/// An exportable key `k` with three versions.
async fn rotated(admin: &Client, key_type: &str) {
    let new = json!({"type": key_type, "exportable": true});
    admin.transit("PUT keys/k", new).await;
    for _ in 0..2 {
        admin.transit("PUT keys/k/rotate", Value::Null).await;
    }
}

async fn states(admin: &Client) -> Value {
    column(&admin.get("/v1/keys/k").await["versions"], "state")
}

async fn team_manager(admin: &Client) -> Client {
    let token = json!({"name": "m", "manage": ["k"], "keys": ["k"], "jobs": []});
    admin.make_token(token).await
}

#[tokio::test]
async fn deletion_needs_leave_and_never_overrides_protection() {
    let home = Home::new(&[]);
    let (mut process, replica) = (home.start(), home.start());
    let admin = &process.admin.clone();
    rotated(admin, "ed25519").await;
    let (manager, user) = (
        team_manager(admin).await,
        admin.create_token("u", &["k"], &["*"]).await,
    );
    let allow = |is_allowed| json!({"deletion_allowed": is_allowed});
    admin
        .is_refused("DELETE keys/k", Value::Null, 400, "not allowed")
        .await;
    user.is_refused("PUT keys/k/config", allow(true), 403, "admin")
        .await;
    let refused = process.record("action", "configure_key");
    assert_eq!(refused["reason"], "ADMIN_REQUIRED");

    assert_eq!(
        manager.transit("PUT keys/k/config", allow(true)).await["deletion_allowed"],
        true
    );
    assert_eq!(
        process.record("action", "configure_key")["deletion_allowed"],
        true
    );
    user.is_refused("DELETE keys/k", Value::Null, 403, "admin")
        .await;
    manager.transit("PUT keys/k/config", allow(false)).await;
    replica
        .admin
        .is_refused("DELETE keys/k", Value::Null, 400, "not allowed")
        .await;

    manager.transit("PUT keys/k/config", allow(true)).await;
    admin
        .change("k", "config", json!({"protected": true}))
        .await;
    assert_eq!(
        admin.transit("GET keys/k", Value::Null).await["deletion_allowed"],
        false
    );
    admin
        .is_refused("DELETE keys/k", Value::Null, 400, "protected")
        .await;
    admin
        .is_refused("PUT keys/k/config", allow(true), 400, "protected")
        .await;
    admin
        .change("k", "config", json!({"protected": false}))
        .await;
    assert_eq!(
        replica
            .admin
            .send("DELETE /v1/transit/keys/k", Value::Null)
            .await
            .0,
        204
    );

    // A new key of that name is guarded again, and our own route never needed the leave.
    admin
        .transit("PUT keys/k", json!({"type": "ed25519"}))
        .await;
    admin
        .is_refused("DELETE keys/k", Value::Null, 400, "not allowed")
        .await;
    admin.ok("DELETE /v1/keys/k", Value::Null).await;
}

#[tokio::test]
async fn a_config_is_applied_whole_or_refused_whole() {
    let (_server, admin) = fresh();
    rotated(&admin, "ed25519").await;
    let sound = json!({"min_decryption_version": 2, "min_encryption_version": "2", "deletion_allowed": true,
        "auto_rotate_period": "48h", "exportable": false, "allow_plaintext_backup": false});
    let before = admin.transit("GET keys/k", Value::Null).await;
    for (field, value) in [
        ("min_decryption_version", json!(4)),
        ("min_decryption_version", json!(-1)),
        ("min_encryption_version", json!(3)),
        ("deletion_allowed", json!("perhaps")),
        ("auto_rotate_period", json!("59m")),
        ("auto_rotate_period", json!("200years")),
        ("allow_plaintext_backup", json!(true)),
    ] {
        let body = with(sound.clone(), json!({field: value}));
        let words = field.trim_start_matches("auto_rotate");
        admin
            .is_refused("PUT keys/k/config", body, 400, words)
            .await;
    }
    assert_eq!(admin.transit("GET keys/k", Value::Null).await, before);

    for _ in 0..2 {
        let key = admin.transit("PUT keys/k/config", sound.clone()).await;
        let found =
            ["min_decryption_version", "auto_rotate_period", "exportable"].map(|name| &key[name]);
        assert_eq!(json!(found), json!([2, 172_800, true]));
    }
    for lower in [0, 1] {
        let body = json!({"min_decryption_version": lower});
        admin
            .is_refused("PUT keys/k/config", body, 400, "keys restore")
            .await;
    }
    assert_eq!(
        states(&admin).await,
        json!(["retired", "previous", "current"])
    );
    let key = admin
        .transit("PUT keys/k/config", json!({"auto_rotate_period": 0}))
        .await;
    assert!(key["auto_rotate_period"] == 0 && key["deletion_allowed"] == true);

    admin.create_key("shut", "ed25519").await;
    admin
        .is_refused(
            "PUT keys/shut/config",
            json!({"exportable": true}),
            400,
            "`exportable`",
        )
        .await;
    admin.create_key("x", "x25519").await;
    admin
        .is_refused(
            "PUT keys/x/config",
            json!({"deletion_allowed": true}),
            400,
            "x25519",
        )
        .await;
}

#[tokio::test]
async fn trimming_deletes_only_retired_versions() {
    let (_server, admin) = fresh();
    rotated(&admin, "ed25519").await;
    let up_to = |number| json!({"min_available_version": number});
    admin
        .transit("PUT keys/k/config", json!({"min_decryption_version": 2}))
        .await;
    for number in [0, 3, 4] {
        admin
            .is_refused(
                "PUT keys/k/trim",
                up_to(number),
                400,
                "`min_available_version`",
            )
            .await;
    }
    admin
        .change("k", "config", json!({"protected": true}))
        .await;
    admin
        .is_refused("PUT keys/k/trim", up_to(2), 400, "protected")
        .await;
    assert_eq!(
        states(&admin).await,
        json!(["retired", "previous", "current"])
    );
    admin
        .change("k", "config", json!({"protected": false}))
        .await;
    assert_eq!(
        admin.transit("PUT keys/k/trim", up_to(2)).await["min_available_version"],
        2
    );
    assert_eq!(states(&admin).await, json!(["previous", "current"]));
}

#[tokio::test]
async fn every_type_s_export_reads_back() {
    let (_server, admin) = fresh();
    for (key_type, _) in vault::TYPES {
        rotated(&admin, key_type).await;
        let answer = admin.get("/v1/transit/export/signing-key/k").await;
        let export = vault::read(answer.to_string().as_bytes()).unwrap().unwrap();
        let versions = export.versions.iter().map(|(number, file)| {
            let key = file.load(&Engine::default(), export.algorithm).unwrap();
            json!([number, base64(key.public_key())])
        });
        let stored = admin.get("/v1/keys/k").await;
        let stored = stored["versions"].as_array().unwrap().iter();
        let stored = stored.map(|version| json!([version["version"], version["public_key"]]));
        assert_eq!(Vec::from_iter(versions), Vec::from_iter(stored));
        let public = admin.get("/v1/transit/export/public-key/k").await;
        let refusal = vault::read(public.to_string().as_bytes()).err().unwrap();
        assert!(refusal.to_string().contains("`signing-key`"), "{refusal}");
        admin.ok("DELETE /v1/keys/k", Value::Null).await;
    }
}

#[tokio::test]
async fn only_the_admin_exports_and_only_what_is_exportable_and_in_service() {
    let ((mut process, _home), admin) = fresh();
    rotated(&admin, "ecdsa-p256").await;
    admin.create_key("shut", "ed25519").await;
    admin.change("k", "retire", json!({"version": 1})).await;
    let manager = team_manager(&admin).await;
    for (client, path, status, words) in [
        (&manager, "signing-key/k", 403, "admin"),
        (&manager, "public-key/shut", 403, "scope"),
        (&admin, "signing-key/shut", 400, "exportable"),
        (&admin, "signing-key/k/1", 400, "retired"),
        (&admin, "public-key/k/1", 400, "retired"),
        (&admin, "signing-key/k/9", 400, "no version"),
        (&admin, "signing-key/k?format=der", 400, "`format`"),
        (&admin, "encryption-key/k", 400, "no symmetric"),
        (&admin, "signing-key/none", 404, "no key"),
    ] {
        client
            .is_refused(&format!("GET export/{path}"), Value::Null, status, words)
            .await;
    }
    for (client, path, numbers) in [
        (&manager, "public-key/k", "23"),
        (&admin, "signing-key/k/v2", "2"),
        (&admin, "signing-key/k/latest", "3"),
    ] {
        let export = client
            .transit(&format!("GET export/{path}"), Value::Null)
            .await;
        assert_eq!(
            String::from_iter(export["keys"].as_object().unwrap().keys().cloned()),
            numbers
        );
    }
    while process.record("action", "export_key")["code"] != "OK" {}
    assert!(!process.log_so_far.contains("PRIVATE KEY"));
}

#[tokio::test]
async fn keys_are_listed_in_pages() {
    let (_server, admin) = fresh();
    for (name, algorithm) in [
        ("a", "ed25519"),
        ("b", "x25519"),
        ("c", "ed25519"),
        ("d", "ed25519"),
    ] {
        admin.create_key(name, algorithm).await;
    }
    for (query, names) in [
        ("limit=2", json!(["a", "c"])),
        ("after=a&limit=1", json!(["c"])),
        ("after=b&limit=-1", json!(["c", "d"])),
    ] {
        let listed = admin
            .get(&format!("/v1/transit/keys?list=true&{query}"))
            .await;
        assert_eq!(listed["data"]["keys"], names, "{query}");
    }
}

#[tokio::test]
async fn a_second_write_warns_and_refused_changes_are_recorded() {
    let home = Home::new(&[]);
    let mut process = home.start();
    let admin = &process.admin.clone();
    for warnings in [Value::Null, json!(["key a already existed"])] {
        let answer = admin
            .ok("PUT /v1/transit/keys/a", json!({"type": "ed25519"}))
            .await;
        assert!(answer["warnings"] == warnings && answer["data"]["name"] == "a");
    }
    let other = &team_manager(admin).await;
    for (client, route, action, reason) in [
        (
            admin,
            "DELETE /v1/transit/keys/a",
            "delete_key",
            "KEY_PROTECTED",
        ),
        (
            other,
            "DELETE /v1/transit/keys/a",
            "delete_key",
            "KEY_FORBIDDEN",
        ),
        (
            other,
            "PUT /v1/transit/keys/a/config",
            "configure_key",
            "KEY_FORBIDDEN",
        ),
        (
            other,
            "GET /v1/transit/export/signing-key/a",
            "export_key",
            "KEY_FORBIDDEN",
        ),
    ] {
        client.send(route, Value::Null).await;
        let record = process.record("action", action);
        assert!(
            record["name"] == "a" && record["reason"] == reason,
            "{record}"
        );
    }
}
