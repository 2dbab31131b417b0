//! Tokens with `manage`.

use serde_json::{Value, json};

use super::support::*;

fn team(name: &str, changes: Value) -> Value {
    let scope = [format!("{}-*", &name[..1])];
    with(
        json!({"name": name, "keys": scope, "manage": scope, "jobs": ["sign", "verify"]}),
        changes,
    )
}

#[tokio::test]
async fn a_manager_runs_its_own_keys_and_no_others() {
    let (_server, admin) = fresh();
    let a = admin
        .make_token(team("a", json!({"keys": ["a-k", "shared"]})))
        .await;
    admin.create_key("shared", "ed25519").await;
    a.ok(
        "POST /v1/keys",
        json!({"name": "a-1", "algorithm": "ed25519", "exportable": true}),
    )
    .await;
    a.change("a-1", "rotate", Value::Null).await;
    a.change("a-1", "retire", json!({"version": 1})).await;
    a.change("a-1", "config", json!({"protected": true})).await;
    a.get("/v1/keys/a-1/jwks").await;
    assert_eq!(
        column(&a.get("/v1/keys").await["keys"], "name"),
        json!(["a-1", "shared"])
    );
    assert_eq!(a.sign_verdict("a-1").await, "403 KEY_FORBIDDEN");
    let version = || json!({"version": 1});
    for (route, body, verdict) in [
        (
            "POST /v1/keys",
            json!({"name": "b-1", "algorithm": "ed25519"}),
            "403 KEY_FORBIDDEN",
        ),
        (
            "POST /v1/keys/shared/rotate",
            Value::Null,
            "403 KEY_FORBIDDEN",
        ),
        (
            "POST /v1/keys/absent/rotate",
            Value::Null,
            "403 KEY_FORBIDDEN",
        ),
        (
            "POST /v1/keys/shared/config",
            json!({"published": true}),
            "403 KEY_FORBIDDEN",
        ),
        (
            "POST /v1/keys/shared/activate",
            version(),
            "403 KEY_FORBIDDEN",
        ),
        (
            "POST /v1/keys/shared/retire",
            version(),
            "403 KEY_FORBIDDEN",
        ),
        (
            "POST /v1/keys/shared/restore",
            version(),
            "403 KEY_FORBIDDEN",
        ),
        ("DELETE /v1/keys/shared", Value::Null, "403 KEY_FORBIDDEN"),
        (
            "POST /v1/keys/a-1/rotate",
            json!({"private_key": base64([1; 32]), "version": u32::MAX}),
            "400 INVALID_FIELD",
        ),
        (
            "POST /v1/keys/a-1/export",
            Value::Null,
            "403 ADMIN_REQUIRED",
        ),
        (
            "POST /v1/keys/a-1/config",
            json!({"protected": false}),
            "403 ADMIN_REQUIRED",
        ),
        ("DELETE /v1/keys/a-1", Value::Null, "400 KEY_PROTECTED"),
    ] {
        assert_eq!(a.verdict(route, body).await, verdict, "{route}");
    }
    admin
        .change("a-1", "config", json!({"protected": false}))
        .await;
    a.ok("DELETE /v1/keys/a-1", Value::Null).await;
}

#[tokio::test]
async fn nothing_that_a_manager_makes_is_wider_or_lasts_longer() {
    let (_server, admin) = fresh();
    let made = admin
        .ok(
            "POST /v1/tokens",
            team("a", json!({"ttl": "3600s", "rate": 50})),
        )
        .await;
    let a = admin.with(made["token"].as_str());
    for wider in [
        json!({"keys": ["*"]}),
        json!({"keys": ["a*"]}),
        json!({"manage": ["a-x", "b-x"]}),
        json!({"jobs": ["*"]}),
        json!({"ttl": "7200s"}),
        json!({"rate": 51}),
    ] {
        let token = team("a2", wider.clone());
        assert_eq!(
            a.verdict("POST /v1/roles", role(token.clone())).await,
            "403 SCOPE_EXCEEDED",
            "{wider}"
        );
        assert_eq!(
            a.verdict("POST /v1/tokens", token).await,
            "403 SCOPE_EXCEEDED",
            "{wider}"
        );
    }
    let fetching = with(role(team("ar", json!({}))), json!({"jwks": null}));
    assert_eq!(
        a.verdict("POST /v1/roles", fetching).await,
        "403 ADMIN_REQUIRED"
    );

    // By way of a role, and then of one token after another.
    a.put_role(team("ar", json!({}))).await;
    let mut last = a.log_in("ar").await;
    for depth in 0..7 {
        let next = last
            .ok("POST /v1/tokens", team(&format!("a{depth}"), json!({})))
            .await;
        assert!(text(&next["expires_at"]) < text(&made["expires_at"]));
        last = admin.with(next["token"].as_str());
    }
    assert_eq!(
        last.verdict("POST /v1/tokens", team("az", json!({}))).await,
        "403 SCOPE_EXCEEDED"
    );
    last.create_key("a-k", "ed25519").await;
    a.put_role(team("ar", json!({"manage": ["a-x"], "keys": []})))
        .await;
    assert_eq!(last.sign_verdict("a-k").await, "403 KEY_FORBIDDEN");
    assert_eq!(
        last.verdict("DELETE /v1/keys/a-k", Value::Null).await,
        "403 KEY_FORBIDDEN"
    );
}

#[tokio::test]
async fn a_manager_reaches_only_what_it_made_and_takes_that_with_it() {
    let ((process, home), admin) = fresh();
    let (a, b) = (
        admin.make_token(team("a", json!({}))).await,
        admin.make_token(team("b", json!({}))).await,
    );
    a.create_key("a-k", "ed25519").await;
    let child = a.make_token(team("a-child", json!({}))).await;
    let grandchild = child
        .create_token("a-grandchild", &["a-k"], &["sign"])
        .await;
    assert_eq!(
        a.put_role(team("ar", json!({}))).await["made_by"],
        "token:a"
    );
    let pod = a.log_in("ar").await;
    assert_eq!(
        column(&a.get("/v1/tokens").await["tokens"], "name"),
        json!(["a-child"])
    );
    assert_eq!(
        column(&a.get("/v1/roles").await["roles"], "name"),
        json!(["ar"])
    );
    assert_eq!(
        json!([
            b.get("/v1/tokens").await["tokens"],
            b.get("/v1/roles").await["roles"]
        ]),
        json!([[], []])
    );
    for (route, body, verdict) in [
        (
            "DELETE /v1/tokens/a-child",
            Value::Null,
            "404 TOKEN_NOT_FOUND",
        ),
        ("DELETE /v1/tokens/b", Value::Null, "404 TOKEN_NOT_FOUND"),
        ("DELETE /v1/roles/ar", Value::Null, "404 ROLE_NOT_FOUND"),
        (
            "POST /v1/roles",
            role(team("b", json!({"name": "ar"}))),
            "409 ROLE_EXISTS",
        ),
        (
            "POST /v1/tokens",
            team("b", json!({"name": "a"})),
            "409 TOKEN_EXISTS",
        ),
    ] {
        assert_eq!(b.verdict(route, body).await, verdict, "{route}");
    }
    for holder in [&child, &grandchild, &pod] {
        holder.sign("a-k").await;
    }

    admin.ok("DELETE /v1/tokens/a", Value::Null).await;
    admin.make_token(team("a", json!({}))).await;
    let restarted = home.start();
    for server in [&process.admin, &restarted.admin] {
        for holder in [&child, &grandchild, &pod] {
            assert_eq!(
                server
                    .with(holder.token.as_deref())
                    .sign_verdict("a-k")
                    .await,
                ENDED
            );
        }
        assert_eq!(
            server
                .login_verdict("ar", &IssuerKey(1).jwt(json!({})))
                .await,
            REFUSED
        );
        assert_eq!(
            column(&server.get("/v1/tokens").await["tokens"], "name"),
            json!(["a", "b"])
        );
        server.sign("a-k").await;
    }
    let backups = std::cell::Cell::new(0);
    eventually(async || {
        let file = format!("{}.db", backups.replace(backups.get() + 1));
        home.succeeds(&["backup", &file]).contains(" 2 tokens")
    })
    .await;
    b.make_token(team("b", json!({"name": "a-child"}))).await;
}
