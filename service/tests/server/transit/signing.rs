//! Signing and verifying.

use serde_json::{Value, json};

use crate::custody::support::*;

#[tokio::test]
#[ignore = "needs Python with hvac and cryptography"]
async fn hvac_works_unmodified() {
    let (_server, admin) = fresh();
    let algorithms = &admin.get("/v1/info").await["algorithms"];
    let types = algorithms.as_array().unwrap().iter().map(text);
    let types = types.filter(|name| *name == "ed25519" || name.starts_with("ecdsa-p"));
    admin.run_python(include_str!("hvac_client.py"), types);
}

#[tokio::test]
async fn takes_requests_as_go_clients_send_them() {
    let (_server, admin) = fresh();
    admin
        .ok(
            "PUT /v1/transit/keys/k",
            json!({"type": "ed25519", "exportable": "true", "derived": null}),
        )
        .await;
    for body in ["", "null", "{}"] {
        assert_eq!(
            admin
                .try_send("PUT /v1/transit/keys/k/rotate/", body.into())
                .await
                .unwrap()
                .0,
            200
        );
    }
    let key = &admin.get("//v1/transit//keys/k").await["data"];
    assert_eq!(
        (&key["latest_version"], &key["exportable"]),
        (&json!(4), &json!(true))
    );
    admin.create_key("not-for-transit", "x25519").await;
    assert_eq!(
        admin.ok("LIST /v1/transit/keys/", Value::Null).await["data"]["keys"],
        json!(["k"])
    );

    let signer = admin.create_token("t", &["k"], &["sign", "verify"]).await;
    let request = json!({"input": "aGk=", "key_version": "0", "prehashed": false, "signature_algorithm": "pkcs1v15"});
    let signed = signer.ok("PUT /v1/transit/sign/k/sha2-256", request).await;
    let signature = format!("vault:v4:{}", text(&admin.sign("k").await["signature"]));
    assert_eq!(
        signed["data"],
        json!({"signature": signature, "key_version": 4})
    );
    for member in [
        "request_id",
        "lease_id",
        "lease_duration",
        "renewable",
        "warnings",
        "wrap_info",
        "auth",
    ] {
        assert!(signed.get(member).is_some(), "{member}");
    }

    let items = json!([
        {"input": "aGk=", "signature": signature, "reference": "right"},
        {"input": "", "signature": signature},
        {"input": "aGk=", "signature": "vault:v4:AAAA"},
        {"input": "aGk=", "signature": "vault:v9:AAAA", "reference": 7},
        "not an object",
    ]);
    let results = &signer
        .ok(
            "PUT /v1/transit/verify/k",
            json!({"batch_input": items, "input": null}),
        )
        .await["data"]["batch_results"];
    assert_eq!(
        column(results, "valid"),
        json!([true, false, false, false, false])
    );
    assert_eq!(
        column(results, "reference"),
        json!(["right", "", "", "7", ""])
    );
    let failed: Vec<_> = results
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["error"].is_string())
        .collect();
    assert_eq!(failed, [false, false, false, true, true]);

    let many = json!({"batch_input": vec![json!({"input": "aGk="}); 2500]});
    assert_eq!(
        signer.ok("PUT /v1/transit/sign/k", many).await["data"]["batch_results"][2499]["signature"],
        signature
    );
}

#[tokio::test]
async fn short_items_count_against_the_memory_limit() {
    let home = Home::new(&["--max-queued-bytes", "1MiB"]);
    let process = home.start();
    let admin = &process.admin;
    admin.create_key("k", "ed25519").await;
    for (items, status) in [(100, 200), (5000, 413)] {
        let items = vec![json!({}); items];
        let body = json!({"batch_input": items});
        assert_eq!(admin.send("PUT /v1/transit/sign/k", body).await.0, status);
    }
}

#[tokio::test]
async fn a_signature_is_bound_to_its_context() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ed25519").await;
    let signed = json!({"input": "aGk=", "signature_context": base64("app")});
    let signed = admin.ok("PUT /v1/transit/sign/k", signed).await;
    let signature = &signed["data"]["signature"];
    let native = json!({"key": "k", "message": "aGk=", "context": base64("app")});
    let native = admin.ok("POST /v1/sign", native).await;
    assert_eq!(
        *signature,
        format!("vault:v1:{}", text(&native["signature"]))
    );

    let items = ["app", "other", ""].map(|context| {
        json!({"input": "aGk=", "signature": signature, "signature_context": base64(context)})
    });
    let verdicts = admin
        .ok("PUT /v1/transit/verify/k", json!({"batch_input": items}))
        .await;
    assert_eq!(
        column(&verdicts["data"]["batch_results"], "valid"),
        json!([true, false, false])
    );
}

#[tokio::test]
async fn a_digest_is_taken_by_its_length() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ecdsa-p384").await;
    let digest = |length| Vec::from_iter(1..=length);
    let lengths = [32, 64, 64, 20, 40, 48, 0, 28];
    let mut items = lengths.map(|length| json!({"input": base64(digest(length))}));
    let request = json!({"batch_input": items, "prehashed": true});
    let signed = admin.transit("PUT sign/k/sha3-256", request).await;
    for (i, length) in lengths.into_iter().enumerate() {
        let result = &signed["batch_results"][i];
        items[i]["signature"] = result["signature"].clone();
        if [0, 40].contains(&length) {
            assert!(text(&result["error"]).contains("48 or 64 bytes"));
            continue;
        }
        let width = length.max(32);
        let padded = [vec![0; (width - length).into()], digest(length)].concat();
        let hash = format!("sha{}", 8 * u32::from(width));
        let own = json!({"key": "k", "digest": base64(padded), "hash": hash, "format": "der"});
        let own = admin.ok("POST /v1/sign", own).await;
        let expected = format!("vault:v1:{}", text(&own["signature"]));
        assert_eq!(result["signature"], expected);
    }
    let request = json!({"batch_input": items, "prehashed": true});
    assert_eq!(
        column(
            &admin.transit("PUT verify/k", request).await["batch_results"],
            "valid"
        ),
        json!([true, true, true, true, false, true, false, true])
    );
    for (hash, prehashed) in [("sha1", false), ("md5", true)] {
        let request = json!({"input": base64(digest(32)), "prehashed": prehashed});
        let route = format!("PUT sign/k/{hash}");
        admin
            .is_refused(&route, request, 400, "`hash_algorithm`")
            .await;
    }
}
