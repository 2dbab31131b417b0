//! The life of a key.

use std::os::unix::fs::MetadataExt;

use eccd_proto::v1::*;
use serde_json::{Value, json};

use super::support::*;

fn states(key: &Value) -> Value {
    column(&key["versions"], "state")
}

#[tokio::test]
async fn versions_move_through_their_states() {
    let (_server, admin) = fresh();
    let version = |number: u32| json!({"version": number});
    let sign_with = async |number: u32| {
        admin
            .verdict(
                "POST /v1/sign",
                json!({"key": "k", "key_version": number, "message": ""}),
            )
            .await
    };
    admin.create_key("k", "Ed25519").await;
    admin.change("k", "rotate", Value::Null).await;
    let key = admin
        .change("k", "rotate", json!({"activate": false}))
        .await;
    assert_eq!(states(&key), json!(["previous", "current", "staged"]));
    assert_eq!(admin.sign("k").await["key_version"], 2);
    assert_eq!(
        [sign_with(1).await, sign_with(3).await, sign_with(4).await],
        ["200", "200", "404 VERSION_NOT_FOUND"]
    );

    for number in 1..=3 {
        admin.change("k", "retire", version(number)).await;
    }
    assert_eq!(admin.sign_verdict("k").await, "400 KEY_DISABLED");
    assert_eq!(sign_with(1).await, "400 VERSION_RETIRED");
    assert_eq!(
        admin.verdict("POST /v1/keys/k/activate", version(3)).await,
        "400 VERSION_RETIRED"
    );
    for number in 1..=3 {
        admin.change("k", "restore", version(number)).await;
    }
    let mut restored = admin.get("/v1/keys/k").await;
    for version in restored["versions"].as_array_mut().unwrap() {
        assert!(
            version
                .as_object_mut()
                .unwrap()
                .remove("last_used_at")
                .is_some()
        );
    }
    assert_eq!(restored, key);

    assert_eq!(
        states(&admin.change("k", "activate", version(3)).await),
        json!(["previous", "previous", "current"])
    );
    assert_eq!(
        admin.verdict("DELETE /v1/keys/k", version(3)).await,
        "400 VERSION_IS_CURRENT"
    );
    admin.ok("DELETE /v1/keys/k?version=1", Value::Null).await;
    assert_eq!(
        column(&admin.get("/v1/keys/k").await["versions"], "version"),
        json!([2, 3])
    );
    admin.ok("DELETE /v1/keys/k", Value::Null).await;
    assert_eq!(admin.sign_verdict("k").await, "404 KEY_NOT_FOUND");
    assert_eq!(admin.create_key("k", "x25519").await["current_version"], 4);
}

#[tokio::test]
async fn bad_requests_name_their_cause_and_change_nothing() {
    let (_server, admin) = fresh();
    let key = admin.create_key("k", "ed25519").await;
    let named = |name: &str| json!({"name": name, "algorithm": "ed25519"});
    for (route, body, verdict) in [
        ("POST /v1/keys", named("k"), "409 KEY_EXISTS"),
        ("POST /v1/keys", named(""), "400 MISSING_FIELD"),
        ("POST /v1/keys", named(".."), "400 INVALID_FIELD"),
        (
            "POST /v1/keys",
            named("a'; DROP TABLE keys"),
            "400 INVALID_FIELD",
        ),
        (
            "POST /v1/keys",
            named(&"a".repeat(129)),
            "400 INVALID_FIELD",
        ),
        (
            "POST /v1/keys",
            named(&"a".repeat(1 << 20)),
            "413 BODY_TOO_LARGE",
        ),
        ("POST /v1/keys", json!({"name": "n"}), "400 MISSING_FIELD"),
        (
            "POST /v1/keys",
            json!({"name": "n", "algorithm": "rsa"}),
            "400 UNKNOWN_NAME",
        ),
        ("POST /v1/keys/k/retire", Value::Null, "400 MISSING_FIELD"),
        (
            "POST /v1/keys/k/retire",
            json!({"version": 0}),
            "404 VERSION_NOT_FOUND",
        ),
        (
            "POST /v1/keys/k/rotate",
            json!({"name": "other"}),
            "400 INVALID_FIELD",
        ),
        ("POST /v1/keys/k/export", Value::Null, "403 NOT_EXPORTABLE"),
        (
            "POST /v1/keys/none/rotate",
            Value::Null,
            "404 KEY_NOT_FOUND",
        ),
        ("DELETE /v1/keys/none", Value::Null, "404 KEY_NOT_FOUND"),
        (
            "DELETE /v1/keys/k?verison=1",
            Value::Null,
            "400 UNKNOWN_FIELD",
        ),
        (
            "DELETE /v1/keys/k?version=",
            Value::Null,
            "400 INVALID_FIELD",
        ),
        ("DELETE /v1/keys/%00", Value::Null, "400 INVALID_FIELD"),
        ("GET /v1/keys/%ff", Value::Null, "400 INVALID_FIELD"),
        ("PUT /v1/keys/k", Value::Null, "405 UNKNOWN_METHOD"),
    ] {
        assert_eq!(admin.verdict(route, body).await, verdict, "{route}");
    }
    assert_eq!(admin.get("/v1/keys").await["keys"], json!([key]));
}

#[tokio::test]
async fn lists_come_in_pages_by_name() {
    let (_server, admin) = fresh();
    for name in ["d", "a", "f", "c", "b", "e"] {
        admin.create_key(name, "x25519").await;
        admin.create_token(name, &[], &[]).await;
    }
    for list in ["keys", "tokens"] {
        let mut token = String::new();
        for expected in [["a", "b"], ["c", "d"], ["e", "f"]] {
            let page = admin
                .get(&format!("/v1/{list}?page_size=2&page_token={token}"))
                .await;
            assert_eq!(column(&page[list], "name"), json!(expected));
            token = text(&page["next_page_token"]).into();
        }
        assert_eq!(token, "");
    }
}

#[tokio::test]
async fn a_jwk_set_has_the_signing_versions_in_service_and_in_scope() {
    let (_server, admin) = fresh();
    for (name, algorithm) in [("a", "ed25519"), ("b", "ed25519"), ("x", "x25519")] {
        admin.create_key(name, algorithm).await;
    }
    admin.change("a", "rotate", Value::Null).await;
    admin
        .change("a", "rotate", json!({"activate": false}))
        .await;
    let versions = &admin.change("a", "retire", json!({"version": 1})).await["versions"];
    let set = admin.get("/v1/keys/a/jwks").await;
    assert_eq!(
        column(&set["keys"], "kid"),
        json!([versions[2]["kid"], versions[1]["kid"]])
    );
    let x = text(&versions[2]["public_key"])
        .replace('+', "-")
        .replace('/', "_")
        .replace('=', "");
    let expected = json!({"kty": "OKP", "crv": "Ed25519", "x": x, "kid": versions[2]["kid"], "alg": "EdDSA", "use": "sig"});
    assert_eq!(set["keys"][0], expected);
    assert_eq!(
        admin.get("/v1/jwks").await["keys"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    assert_eq!(
        admin
            .create_token("t", &["a", "x"], &[])
            .await
            .get("/v1/jwks")
            .await,
        set
    );
    assert_eq!(
        admin.verdict("GET /v1/keys/x/jwks", Value::Null).await,
        "400 WRONG_PURPOSE"
    );
}

#[tokio::test]
async fn every_admin_rpc_works_over_grpc() {
    let (_server, http) = fresh();
    let mut admin = http.grpc().admin();
    let name = || String::from("k");
    let at = |version| KeyVersionRequest {
        name: name(),
        version,
    };
    let create = CreateKeyRequest {
        name: name(),
        algorithm: "ed25519".into(),
        exportable: true,
        ..Default::default()
    };
    let refusal = http
        .with(None)
        .grpc()
        .admin()
        .create_key(create.clone())
        .await
        .unwrap_err();
    assert_eq!(refusal.code(), tonic::Code::Unauthenticated);
    admin.create_key(create.clone()).await.unwrap();
    let refusal = admin.create_key(create).await.unwrap_err();
    assert_eq!(
        refusal.metadata().get(eccd_proto::REASON_METADATA).unwrap(),
        "KEY_EXISTS"
    );

    admin
        .rotate_key(RotateKeyRequest {
            name: name(),
            activate: Some(false),
            ..Default::default()
        })
        .await
        .unwrap();
    assert_eq!(
        admin
            .activate_key(at(Some(2)))
            .await
            .unwrap()
            .get_ref()
            .current_version,
        2
    );
    assert_eq!(
        admin
            .retire_key(at(Some(1)))
            .await
            .unwrap()
            .get_ref()
            .versions[0]
            .state,
        "retired"
    );
    let key = admin.restore_key(at(Some(1))).await.unwrap().into_inner();
    assert_eq!(
        serde_json::to_value(&key).unwrap(),
        http.get("/v1/keys/k").await
    );
    assert_eq!(
        admin
            .get_key(GetKeyRequest { name: name() })
            .await
            .unwrap()
            .into_inner(),
        key
    );
    assert_eq!(
        admin
            .export_key(at(None))
            .await
            .unwrap()
            .get_ref()
            .public_key,
        key.versions[1].public_key
    );
    assert_eq!(
        admin
            .list_keys(ListKeysRequest::default())
            .await
            .unwrap()
            .get_ref()
            .keys,
        [key]
    );
    let set = admin
        .get_key_jwks(GetKeyRequest { name: name() })
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        admin
            .get_jwks(GetJwksRequest {})
            .await
            .unwrap()
            .into_inner(),
        set
    );

    let scope = CreateTokenRequest {
        name: name(),
        keys: vec![name()],
        jobs: vec!["sign".into()],
        ..Default::default()
    };
    let token = admin.create_token(scope).await.unwrap().into_inner();
    let signer = http.with(token.token.as_deref());
    let request = SignRequest {
        key: name(),
        message: Some(b"hi".into()),
        ..Default::default()
    };
    assert_eq!(
        signer.grpc().call(request).await.unwrap().signature,
        bytes(&http.sign("k").await["signature"])
    );
    let listed = admin
        .list_tokens(ListTokensRequest::default())
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        listed.tokens,
        [Token {
            token: None,
            ..token
        }]
    );
    admin
        .delete_token(DeleteTokenRequest { name: name() })
        .await
        .unwrap();
    admin.delete_key(at(None)).await.unwrap();
    assert_eq!(signer.sign_verdict("k").await, "401 INVALID_TOKEN");
    assert_eq!(http.sign_verdict("k").await, "404 KEY_NOT_FOUND");
}

#[tokio::test]
async fn the_data_directory_is_owner_only() {
    let home = Home::new(&["--master-key-file", "made/here/master.key"]);
    let server = home.start();
    server.admin.create_key("k", "ed25519").await;
    for name in [
        "keys.db",
        "keys.db-wal",
        "admin.token",
        "made",
        "made/here",
        "made/here/master.key",
    ] {
        assert_eq!(
            home.path().join(name).metadata().unwrap().mode() & 0o077,
            0,
            "{name}"
        );
    }
}
