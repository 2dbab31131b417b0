//! Errors, and what Vault would act on and eccd does not.

use serde_json::{Value, json};

use crate::custody::support::*;
use crate::http::Http;

#[tokio::test]
async fn errors_have_vaults_form_and_status() {
    let home = Home::new(&["--max-batch-jobs", "2"]);
    let process = home.start();
    let admin = &process.admin;
    admin.create_key("k", "ed25519").await;
    admin.create_key("x", "x25519").await;
    let (verifier, nobody, stranger) = (
        &admin.create_token("t", &["k"], &["verify"]).await,
        &admin.with(None),
        &admin.with(Some("s.x")),
    );
    let input = || json!({"input": ""});
    for (client, route, body, status, cause) in [
        (nobody, "PUT sign/k", input(), 403, "token"),
        (stranger, "PUT sign/k", input(), 403, "token"),
        (
            verifier,
            "PUT sign/k",
            json!({"batch_input": [input()]}),
            403,
            "`sign`",
        ),
        (
            verifier,
            "PUT keys/k",
            json!({"type": "ed25519"}),
            403,
            "admin",
        ),
        (admin, "GET keys/none", Value::Null, 404, "no key"),
        (admin, "PUT sign/none", input(), 400, "no key"),
        (admin, "PUT sign/x", input(), 400, "x25519"),
        (admin, "PUT keys/x/rotate", Value::Null, 400, "x25519"),
        (admin, "PUT keys/n", Value::Null, 400, "`type`"),
        (
            admin,
            "PUT keys/n",
            json!({"type": "ed25519", "derived": true}),
            400,
            "`derived`",
        ),
        (admin, "PUT sign/k", json!({}), 400, "`input`"),
        (admin, "PUT sign/k", json!({"input": "!"}), 400, "base64"),
        (
            admin,
            "PUT sign/k",
            json!({"input": "", "key_version": -1}),
            400,
            "`key_version`",
        ),
        (
            admin,
            "PUT sign/k",
            json!({"input": "", "key_version": 2}),
            400,
            "no version 2",
        ),
        (
            admin,
            "PUT sign/k/sha2-256",
            json!({"input": base64([0; 64]), "prehashed": true, "hash_algorithm": "sha2-512"}),
            400,
            "sha2-512",
        ),
        (
            admin,
            "PUT sign/k",
            json!({"batch_input": []}),
            400,
            "`batch_input`",
        ),
        (
            admin,
            "PUT sign/k",
            json!({"batch_input": [input(), input(), input()]}),
            413,
            "at most 2",
        ),
        (
            admin,
            "PUT verify/k",
            json!({"input": "", "signature": "AAAA"}),
            400,
            "vault:v",
        ),
        (
            admin,
            "PUT verify/k",
            json!({"input": "", "signature": "vault:v1:!"}),
            400,
            "base64",
        ),
        (admin, "DELETE sign/k", Value::Null, 405, "unsupported"),
        (admin, "PUT nothing/k", input(), 404, "unsupported"),
        (admin, "PUT encrypt/k", input(), 400, "no symmetric"),
        (admin, "PUT hmac/k", input(), 400, "no HMAC"),
        (admin, "PUT keys/n", json!({}), 400, "no symmetric"),
        (
            admin,
            "PUT keys/n",
            json!({"type": "rsa-2048"}),
            400,
            "no RSA",
        ),
        (
            admin,
            "PUT keys/k/import",
            input(),
            400,
            "eccctl keys import",
        ),
    ] {
        client.is_refused(route, body, status, cause).await;
    }
}

#[tokio::test]
async fn a_field_that_is_not_honoured_is_refused_unless_it_is_off() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ed25519").await;
    admin.create_key("p", "ecdsa-p256").await;
    let create = json!({"type": "ed25519"});
    let verify = json!({"input": "", "signature": "vault:v1:AAAA"});
    let batch = json!({"batch_input": [verify]});
    let of_new_key = "derived context convergent_encryption allow_plaintext_backup \
        key_size parameter_set hybrid_key_type_ec hybrid_key_type_pqc managed_key_name managed_key_id \
        external_key_ref";
    for (route, body, fields) in [
        ("keys/new", &create, of_new_key),
        (
            "keys/p/rotate",
            &json!({}),
            "managed_key_name managed_key_id external_key_ref auto_rotate_period",
        ),
        ("keys/k", &create, "auto_rotate_period"),
        ("sign/k", &verify, "context"),
        ("sign/p", &verify, "signature_context"),
        ("verify/k", &verify, "context hmac cmac mac_length"),
        ("verify/k", &batch, "context signature_context"),
    ] {
        let route = format!("PUT /v1/transit/{route}");
        for field in fields.split_whitespace() {
            let mut body = body.clone();
            body[field] = "3600".into();
            let (status, answer) = admin.send(&route, body.clone()).await;
            let named = status == 400 && text(&answer["errors"][0]).contains(field);
            assert!(named, "{route} {field}: {answer}");
            body[field] = "".into();
            admin.ok(&route, body).await;
        }
    }
    for period in [json!(0), json!("0s"), json!("0h0m0s"), Value::Null] {
        let body = json!({"type": "ed25519", "auto_rotate_period": period, "key_size": 0, "derived": false});
        admin.ok("PUT /v1/transit/keys/new", body).await;
    }
    for (name, period, seconds) in [("a", json!(3600), 3600), ("b", json!("24h0m0s"), 86400)] {
        let body = json!({"type": "ed25519", "auto_rotate_period": period});
        let key = admin
            .ok(&format!("PUT /v1/transit/keys/{name}"), body)
            .await;
        assert_eq!(key["data"]["auto_rotate_period"], seconds);
    }
    let items = json!({"batch_input": [{"input": "", "context": "AAAA"}, {"input": ""}]});
    let results = &admin.ok("PUT /v1/transit/sign/k", items).await["data"]["batch_results"];
    assert!(text(&results[0]["error"]).contains("`context`") && results[1]["error"].is_null());
}

#[tokio::test]
async fn so_is_a_header_or_a_query() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ed25519").await;
    let address = admin.url.trim_start_matches("http://").parse().unwrap();
    let mut http = Http::connect(address).await;
    for (query, header, status) in [
        ("", "X-Vault-Namespace: team/", 400),
        (
            "",
            "X-Vault-Namespace: root\r\nX-Vault-Namespace: team",
            400,
        ),
        ("", "X-Vault-Wrap-TTL: 5m", 400),
        ("", "X-Vault-MFA: totp:123456", 400),
        ("", "X-Vault-Index: djE6", 400),
        ("", "X-Vault-Inline-Auth-Path: auth/userpass/login/me", 400),
        ("?context=AAAA", "X-Vault-Request: true", 400),
        ("?read_snapshot_id=1234", "X-Vault-Request: true", 400),
        ("?context=", "X-Vault-Request: true", 200),
        ("", "X-Vault-Namespace: root/", 200),
        ("", "X-Vault-Namespace: ", 200),
        ("", "X-Vault-Wrap-TTL: 0", 200),
    ] {
        let token = admin.token.as_ref().unwrap();
        let headers = format!("X-Vault-Token: {token}\r\n{header}\r\n");
        let path = format!("/v1/transit/keys/k{query}");
        let reply = http.request("GET", &path, &headers, "").await;
        assert_eq!(reply.status, status, "{query} {header}");
    }
}

#[tokio::test]
async fn only_a_time_is_read_as_one() {
    let home = Home::new(&[]);
    let process = home.start();
    let admin = &process.admin;
    admin.create_key("k", "ed25519").await;
    let derived = json!({"input": "", "context": "000s"});
    admin
        .is_refused("PUT sign/k", derived, 400, "`context`")
        .await;
    let period = |text| json!({"auto_rotate_period": text});
    admin.transit("PUT keys/k/rotate", period("0h0m0s")).await;
    for route in ["PUT keys/k/rotate", "PUT keys/k/config"] {
        let endless = period("18446744073709551615s1000ms");
        admin
            .is_refused(route, endless, 400, "`auto_rotate_period`")
            .await;
    }
}
