//! Valid inputs that other tools have got wrong.

use eccd_testing::TestServer;
use ed25519_dalek::SigningKey;
use fastrand::Rng;
use serde_json::json;
use sha2::{Digest, Sha512};

use crate::concurrent::send_and_check;
use crate::http::Http;
use crate::oracle;
use crate::program::Home;
use crate::ways::{Sender, Way, base64, bytes};

#[tokio::test]
async fn empty_messages_and_long_infos() {
    let (server, mut rng) = (TestServer::start(&[]).await, Rng::with_seed(4));
    let mut cases = vec![
        oracle::sign(&mut rng, b""),
        oracle::verify(&mut rng, b""),
        oracle::hash(&mut rng, b""),
    ];
    cases.push(oracle::hash_to_curve(b"", &"t".repeat(255)));
    for (sealing, length) in [
        (true, 65),
        (false, 65),
        (true, 1025),
        (false, 1025),
        (true, 40_000),
    ] {
        cases.push(oracle::hpke(&mut rng, sealing, Vec::new(), vec![1; length]));
    }
    let mut sender = Sender::new(&server).await;
    for way in Way::ALL {
        send_and_check(&mut sender, way, &cases).await;
    }
}

#[tokio::test]
async fn the_variants_of_eddsa() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let (key, hashed) = (
        SigningKey::from_bytes(&[5; 32]),
        Sha512::new_with_prefix("hi"),
    );
    let expected = base64(
        key.sign_prehashed(hashed.clone(), Some(b"app"))
            .unwrap()
            .to_bytes(),
    );
    for (field, content) in [
        ("message", base64("hi")),
        ("digest", base64(hashed.finalize())),
    ] {
        let request = json!({
            "algorithm": "ED25519", "private_key": base64([5; 32]), field: content, "prehash": true, "context": base64("app"),
        });
        assert_eq!(
            http.post("/v1/sign", request).await.json()["signature"],
            expected
        );
    }
    let longer = base64([bytes(&json!(expected)), vec![0]].concat());
    for (signature, context, prehash, valid) in [
        (&*expected, "app", true, true),
        (&expected, "other", true, false),
        (&expected, "app", false, false),
        (&longer, "app", true, false),
        ("", "app", true, false),
    ] {
        let request = json!({
            "algorithm": "ed25519", "public_key": base64(key.verifying_key()), "message": base64("hi"),
            "signature": signature, "context": base64(context), "prehash": prehash,
        });
        assert_eq!(
            http.post("/v1/verify", request).await.json(),
            json!({"valid": valid})
        );
    }
}

#[tokio::test]
async fn a_key_of_small_order_and_a_short_psk_are_errors() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let identity = [&[1][..], &[0; 31]].concat();
    let forged = json!({
        "algorithm": "ed25519", "public_key": base64(&identity), "message": base64("any"),
        "signature": base64([identity, vec![0; 32]].concat()),
    });
    let answer = http.post("/v1/verify", forged).await;
    answer.assert_error(400, "LOW_ORDER_POINT");
    let seal = json!({
        "algorithm": "hpke-x25519", "public_key": base64([9; 32]), "plaintext": "",
        "psk": base64([1; 31]), "psk_id": base64("id"),
    });
    let answer = http.post("/v1/hpke/seal", seal).await;
    answer.assert_error(400, "INVALID_LENGTH");
}

#[tokio::test]
async fn export_only_has_no_text() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let pair = http
        .post("/v1/key-pair", json!({"algorithm": "hpke-x25519"}))
        .await
        .json();
    let mut seal = json!({"algorithm": "hpke-x25519", "aead": "export-only", "exports": [{"length": 8160}, {"length": 0}]});
    let mut open = seal.clone();
    seal["public_key"] = pair["public_key"].clone();
    let sealed = http.post("/v1/hpke/seal", seal).await.json();
    assert_eq!(
        (&sealed["ciphertext"], bytes(&sealed["exported"][0]).len()),
        (&json!(""), 8160)
    );
    (open["private_key"], open["enc"]) = (pair["private_key"].clone(), sealed["enc"].clone());
    let opened = http.post("/v1/hpke/open", open).await.json();
    assert_eq!(
        opened,
        json!({"plaintext": "", "exported": sealed["exported"]})
    );
}

#[tokio::test]
async fn every_route_reads_lower_camel_case() {
    let home = Home::new(&[]);
    let process = home.start();
    let admin = &process.admin;
    let key = json!({"name": "k", "algorithm": "ed25519", "privateKey": base64([5; 32])});
    admin.ok("POST /v1/keys", key).await;
    let sign = json!({"key": "k", "keyVersion": 1, "message": "aGk="});
    assert_eq!(admin.ok("POST /v1/sign", sign).await["key_version"], 1);
    let job = json!({"keyPair": {"algorithm": "ed25519", "privateKey": base64([5; 32])}});
    let batch = admin.ok("POST /v1/batch", json!({"jobs": [job]})).await;
    let listed = admin.get("/v1/keys?pageSize=1&pageToken=").await;
    let public_key = json!(base64(SigningKey::from_bytes(&[5; 32]).verifying_key()));
    assert_eq!(batch["results"][0]["key_pair"]["public_key"], public_key);
    assert_eq!(listed["keys"][0]["versions"][0]["public_key"], public_key);
    let twice = admin.verdict("GET /v1/keys?pageSize=1&page_size=1", json!(null));
    assert_eq!(twice.await, "400 INVALID_FIELD");
}

#[tokio::test]
async fn bodies_as_tools_send_them() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let body = r#"{"algorithm":"sha512","message":"+/8="}"#;
    let expected = json!({"digest": base64(Sha512::digest([0xfb, 0xff]))});
    let saved = "\u{feff}{\r\n  \"message\": \"-_8\",\r\n  \"algorithm\": \"SHA512\"\r\n}\r\n\r\n";
    assert_eq!(http.post("/v1/hash?x=1", saved).await.json(), expected);
    let form = "Content-Type: application/x-www-form-urlencoded\r\n";
    assert_eq!(
        http.request("POST", "/v1/hash", form, body).await.json(),
        expected
    );

    http.send(
        "POST /v1/hash HTTP/1.1\r\nTransfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n",
    )
    .await;
    assert_eq!(http.reply().await.status, 100);
    http.send(format!(
        "5\r\n{}\r\n{:x}\r\n{}\r\n0\r\n\r\n",
        &body[..5],
        body.len() - 5,
        &body[5..]
    ))
    .await;
    assert_eq!(http.reply().await.json(), expected);
    assert_eq!(
        http.post("/v1/batch", r#"{"jobs":[]}"#).await.json(),
        json!({"results": []})
    );
}
