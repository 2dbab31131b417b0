//! Bad input names its cause, and fails its own job alone.

use eccd_engine::error::Reason;
use eccd_testing::TestServer;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::http::Http;
use crate::oracle;
use crate::ways::{Sender, Way, base64};

fn good_request(kind: &str) -> Value {
    let key = base64([9; 32]);
    match kind {
        "hash" => json!({"algorithm": "sha256", "message": ""}),
        "hash_to_curve" => {
            json!({"suite": "ristretto255_XMD:SHA-512_R255MAP_RO_", "dst": "tag", "message": ""})
        }
        "key_pair" => json!({"algorithm": "hpke-x25519"}),
        "exchange" => json!({"algorithm": "x25519", "private_key": key, "peer_public_key": key}),
        "sign" => json!({"algorithm": "ed25519", "private_key": key, "message": ""}),
        "verify" => {
            json!({"algorithm": "ed25519", "public_key": base64([0; 32]), "message": "", "signature": ""})
        }
        "hpke_encap" => json!({"algorithm": "hpke-x25519", "public_key": key}),
        "hpke_decap" => json!({"algorithm": "hpke-x25519", "private_key": key, "enc": key}),
        "hpke_seal" => json!({"algorithm": "hpke-x25519", "public_key": key, "plaintext": ""}),
        _ => json!({"algorithm": "hpke-x25519", "private_key": key, "enc": key, "ciphertext": key}),
    }
}

/// A kind of job, the changes to its good request, the reason, and a part of the message.
type Row = (&'static str, Value, &'static str, &'static str);

async fn check(ways: &[Way], rows: &[Row]) {
    let server = TestServer::start(&[
        "--max-message-bytes",
        "1000",
        "--max-elements",
        "4",
        "--max-export-bytes",
        "9000",
    ])
    .await;
    let (mut sender, mut rng) = (Sender::new(&server).await, Rng::with_seed(2));
    let neighbours: Vec<_> = rows
        .iter()
        .map(|_| oracle::sign(&mut rng, b"next door"))
        .collect();
    let jobs = rows
        .iter()
        .zip(&neighbours)
        .flat_map(|((kind, changes, ..), neighbour)| {
            let mut request = good_request(kind);
            request
                .as_object_mut()
                .unwrap()
                .extend(changes.as_object().unwrap().clone());
            [json!({*kind: request}), neighbour.job.clone()]
        });
    let jobs: Vec<_> = jobs.collect();
    for way in ways {
        let results = sender.send(*way, &jobs).await;
        for ((row @ (.., reason, words), neighbour), pair) in
            rows.iter().zip(&neighbours).zip(results.chunks(2))
        {
            let error = &pair[0]["error"];
            let message = error["message"].as_str().unwrap_or_default();
            assert!(
                error["reason"] == *reason && message.contains(words),
                "{way:?} {row:?} gave {}",
                pair[0]
            );
            assert!(!message.contains("CQkJ"), "{message} shows the key");
            neighbour.check(&pair[1]);
        }
    }
}

#[tokio::test]
#[rustfmt::skip]
async fn faulty_fields() {
    let of = |length: usize| base64(vec![9; length]);
    let zero = base64([0; 32]);
    check(&Way::ALL, &[
        ("hash", json!({"algorithm": "md5"}), "UNKNOWN_NAME", "sha256, sha384, sha512"),
        ("hash", json!({"algorithm": null}), "MISSING_FIELD", "`algorithm`"),
        ("hash", json!({"message": null}), "MISSING_FIELD", "`message`"),
        ("hash", json!({"message": of(1001)}), "MESSAGE_TOO_LARGE", "1000"),
        ("hash_to_curve", json!({"suite": "edwards25519"}), "UNKNOWN_NAME", "edwards25519_XMD:SHA-512_ELL2_NU_"),
        ("hash_to_curve", json!({"dst": ""}), "MISSING_FIELD", "`dst`"),
        ("hash_to_curve", json!({"uncompressed": true}), "UNUSED_FIELD", "uncompressed"),
        ("key_pair", json!({"algorithm": "rsa"}), "UNKNOWN_NAME", "ed25519"),
        ("key_pair", json!({"seed": of(31)}), "INVALID_LENGTH", "seed"),
        ("key_pair", json!({"seed": of(32), "private_key": of(32)}), "UNUSED_FIELD", "`seed`"),
        ("key_pair", json!({"seed": of(32), "info": ""}), "UNUSED_FIELD", "`info`"),
        ("key_pair", json!({"algorithm": "ed25519", "seed": of(32)}), "UNUSED_FIELD", "`seed`"),
        ("key_pair", json!({"private_key": ""}), "INVALID_LENGTH", "private_key"),
        ("exchange", json!({"peer_public_key": zero}), "LOW_ORDER_POINT", "low-order"),
        ("exchange", json!({"peer_public_key": of(33)}), "INVALID_LENGTH", "peer_public_key"),
        ("exchange", json!({"private_key": ""}), "INVALID_LENGTH", "private_key"),
        ("exchange", json!({"algorithm": "hpke-x25519"}), "WRONG_PURPOSE", "x25519"),
        ("sign", json!({"private_key": of(64)}), "INVALID_LENGTH", "32 bytes"),
        ("sign", json!({"private_key": null}), "MISSING_FIELD", "`private_key`"),
        ("sign", json!({"private_key": null, "algorithm": null}), "MISSING_FIELD", "`key`"),
        ("sign", json!({"private_key": null, "algorithm": null, "key": "k"}), "TOKEN_REQUIRED", "Bearer"),
        ("sign", json!({"key": "k"}), "UNUSED_FIELD", "`private_key`"),
        ("sign", json!({"key_version": 1}), "UNUSED_FIELD", "`key_version`"),
        ("sign", json!({"algorithm": "x25519"}), "WRONG_PURPOSE", "ed25519"),
        ("sign", json!({"message": null}), "MISSING_FIELD", "`message`"),
        ("sign", json!({"hash": "sha256"}), "UNUSED_FIELD", "`hash`"),
        ("sign", json!({"format": "der"}), "UNUSED_FIELD", "`format`"),
        ("sign", json!({"digest": of(64), "prehash": true}), "UNUSED_FIELD", "`digest`"),
        ("sign", json!({"message": null, "digest": of(64)}), "UNUSED_FIELD", "`prehash`"),
        ("sign", json!({"message": null, "digest": of(65), "prehash": true}), "INVALID_LENGTH", "digest"),
        ("sign", json!({"context": of(256)}), "INVALID_LENGTH", "context"),
        ("verify", json!({"public_key": of(31)}), "INVALID_LENGTH", "public_key"),
        ("verify", json!({"public_key": base64([2; 32])}), "INVALID_POINT", "curve"),
        ("verify", json!({"signature": null}), "MISSING_FIELD", "`signature`"),
        ("hpke_encap", json!({"public_key": zero}), "LOW_ORDER_POINT", "low-order"),
        ("hpke_encap", json!({"sender_private_key": of(3)}), "INVALID_LENGTH", "sender_private_key"),
        ("hpke_encap", json!({"sender_key_version": 1}), "UNUSED_FIELD", "`sender_key_version`"),
        ("hpke_encap", json!({"sender_key": "k"}), "TOKEN_REQUIRED", "Bearer"),
        ("hpke_decap", json!({"enc": of(31)}), "INVALID_LENGTH", "enc"),
        ("hpke_decap", json!({"sender_public_key": ""}), "INVALID_LENGTH", "sender_public_key"),
        ("hpke_seal", json!({"plaintext": null}), "MISSING_FIELD", "`plaintext`"),
        ("hpke_seal", json!({"aead": "rot13"}), "UNKNOWN_NAME", "export-only"),
        ("hpke_seal", json!({"kdf": "sha256"}), "UNKNOWN_NAME", "hkdf-sha256"),
        ("hpke_seal", json!({"psk": of(32)}), "MISSING_FIELD", "psk_id"),
        ("hpke_seal", json!({"psk_id": of(2)}), "MISSING_FIELD", "psk "),
        ("hpke_seal", json!({"psk": "", "psk_id": of(2)}), "INVALID_LENGTH", "psk "),
        ("hpke_seal", json!({"aead": "export-only", "plaintext": of(1)}), "UNUSED_FIELD", "`plaintext`"),
        ("hpke_seal", json!({"exports": [{}]}), "MISSING_FIELD", "length"),
        ("hpke_seal", json!({"exports": [{"length": 8161}]}), "INVALID_LENGTH", "8160"),
        ("hpke_seal", json!({"exports": [{"length": u32::MAX}]}), "EXPORT_TOO_LARGE", "9000"),
        ("hpke_seal", json!({"exports": vec![json!({"length": 1}); 5]}), "TOO_MANY_ELEMENTS", "4"),
        ("hpke_seal", json!({"exports": vec![json!({}); 100]}), "TOO_MANY_ELEMENTS", "4"),
        ("hpke_open", json!({}), "OPEN_FAILED", "could not be opened"),
        ("hpke_open", json!({"ciphertext": of(15)}), "OPEN_FAILED", "could not be opened"),
        ("hpke_open", json!({"enc": zero}), "OPEN_FAILED", "could not be opened"),
        ("hpke_open", json!({"ciphertext": of(1016)}), "OPEN_FAILED", "could not be opened"),
        ("hpke_open", json!({"ciphertext": of(1017)}), "MESSAGE_TOO_LARGE", "`ciphertext`"),
    ]).await;
}

#[tokio::test]
#[rustfmt::skip]
async fn faulty_json_inside_a_job() {
    check(&[Way::HttpSingles, Way::HttpBatch], &[
        ("sign", json!({"private_key": "CQkJ!"}), "INVALID_BASE64", "`private_key`"),
        ("sign", json!({"public_key": ""}), "UNKNOWN_FIELD", "`public_key`"),
        ("sign", json!({"prehash": "CQkJ"}), "INVALID_FIELD", "`prehash`"),
        ("sign", json!({"key_version": -1}), "INVALID_FIELD", "`key_version`"),
        ("hpke_seal", json!({"exports": [{"size": 1}]}), "UNKNOWN_FIELD", "`size`"),
    ]).await;
}

#[tokio::test]
async fn faulty_requests() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    for path in ["/v1/hash", "/v1/batch"] {
        for body in [
            "",
            "{",
            "{\"jobs\":[{]}",
            &"[".repeat(100_000),
            "\u{0}{\u{0}}",
        ] {
            assert_eq!(http.post(path, body).await.status, 400, "{path} {body:.20}");
        }
        let reply = http.get(path).await;
        reply.assert_error(405, "UNKNOWN_METHOD");
        assert!(reply.headers.contains("allow: post"));
    }
    http.post("/v1/batch", "{}")
        .await
        .assert_error(400, "MISSING_FIELD");
    http.post("/v1/nothing", "{}")
        .await
        .assert_error(404, "UNKNOWN_ROUTE");
    http.request("POST", "/v1/hash", "Content-Encoding: gzip\r\n", "")
        .await
        .assert_error(400, "INVALID_HEADER");
    http.request("POST", "/v1/hash", "grpc-timeout: soon\r\n", "")
        .await
        .assert_error(400, "INVALID_HEADER");

    let jobs = json!({"jobs": [7, null, {}, {"md5": {}}, {"hash": good_request("hash")}]});
    let results = http.post("/v1/batch", jobs).await.json();
    let reasons =
        Vec::from_iter((0..5).map(|job| results["results"][job]["error"]["reason"].as_str()));
    assert_eq!(
        reasons,
        [
            Some("INVALID_FIELD"),
            Some("INVALID_FIELD"),
            Some("MISSING_FIELD"),
            Some("UNKNOWN_FIELD"),
            None
        ]
    );
}

#[tokio::test]
async fn a_damaged_batch_is_never_a_server_fault() {
    let server = TestServer::start(&[]).await;
    let (mut http, mut rng) = (Http::connect(server.address()).await, Rng::with_seed(3));
    let jobs = Vec::from_iter((0..6).map(|_| oracle::any(&mut rng).job));
    let body = json!({"jobs": jobs}).to_string().into_bytes();
    for _ in 0..200 {
        let mut body = body.clone();
        let place = rng.usize(..body.len());
        body[place] = *rng.choice(b"{}[],:\"\\0-e \xff").unwrap();
        let reply = http.request("POST", "/v1/batch", "", body).await;
        assert!(
            matches!(reply.status, 200 | 400) && !reply.json().to_string().contains("\"INTERNAL\""),
            "{reply:?}"
        );
    }
}

#[test]
fn the_manual_explains_every_reason() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/api.md")).unwrap();
    for reason in Reason::ALL {
        let row = format!(
            "| `{}` | {} |",
            reason.name(),
            reason.code().http().as_u16()
        );
        assert!(manual.contains(&row), "docs/api.md needs the row {row}");
    }
}
