//! The options of the NIST curves, as a caller gives them.

use eccd_testing::TestServer;
use serde_json::{Value, json};
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::http::Http;
use crate::ways::{base64, bytes};

fn with(request: &Value, changes: Value) -> Value {
    let mut request = request.clone();
    let members = request.as_object_mut().unwrap();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    request
}

fn compressed(public_key: &Value) -> String {
    let mut point = bytes(public_key);
    point[0] = 2 | (point.last().unwrap() & 1);
    base64(&point[..point.len().div_ceil(2)])
}

async fn key_pair(http: &mut Http, algorithm: &str) -> Value {
    let request = json!({"algorithm": algorithm});
    http.post("/v1/key-pair", request).await.json()
}

#[tokio::test]
async fn ecdsa_takes_a_hash_a_digest_and_a_format() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    for (algorithm, own_hash, digest, raw_length) in [
        ("ecdsa-p256", "SHA256", Sha256::digest("hi").to_vec(), 64),
        ("ecdsa-p384", "sha384", Sha384::digest("hi").to_vec(), 96),
        ("ECDSA-P521", "sha512", Sha512::digest("hi").to_vec(), 132),
    ] {
        let pair = key_pair(&mut http, algorithm).await;
        let content = json!({"algorithm": algorithm, "message": base64("hi")});
        let signing = with(&content, json!({"private_key": pair["private_key"]}));
        let mut sign = async |changes| {
            let reply = http.post("/v1/sign", with(&signing, changes)).await;
            reply.json()["signature"].clone()
        };
        let der = sign(json!({})).await;
        assert_eq!(sign(json!({"hash": own_hash, "format": "DER"})).await, der);
        assert_eq!(
            sign(json!({"message": null, "digest": base64(digest)})).await,
            der
        );
        let raw = sign(json!({"format": "raw"})).await;
        assert_eq!((bytes(&der)[0], bytes(&raw).len()), (0x30, raw_length));
        let other_hash = if raw_length == 64 { "sha512" } else { "sha256" };
        let other = sign(json!({"hash": other_hash})).await;

        let verifying = with(
            &content,
            json!({"public_key": pair["public_key"], "signature": der}),
        );
        for (changes, valid) in [
            (json!({}), true),
            (json!({"public_key": compressed(&pair["public_key"])}), true),
            (json!({"signature": raw, "format": "raw"}), true),
            (json!({"signature": other, "hash": other_hash}), true),
            (json!({"signature": other}), false),
            (json!({"signature": raw}), false),
            (json!({"format": "raw"}), false),
            (
                json!({"signature": base64([bytes(&der), vec![0]].concat())}),
                false,
            ),
            (json!({"message": ""}), false),
        ] {
            let reply = http
                .post("/v1/verify", with(&verifying, changes.clone()))
                .await;
            assert_eq!(
                reply.json(),
                json!({"valid": valid}),
                "{algorithm} {changes}"
            );
        }
    }
}

#[tokio::test]
async fn exchange_and_hpke_read_compressed_keys() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    for curve in ["p256", "p384", "p521"] {
        for (purpose, send, receive, theirs, sent) in [
            (
                "ecdh",
                "exchange",
                "exchange",
                "peer_public_key",
                ["public_key", "peer_public_key"],
            ),
            (
                "hpke",
                "hpke/encap",
                "hpke/decap",
                "public_key",
                ["enc", "enc"],
            ),
        ] {
            let algorithm = format!("{purpose}-{curve}");
            let pair = key_pair(&mut http, &algorithm).await;
            let request = json!({"algorithm": algorithm, theirs: compressed(&pair["public_key"])});
            let first = http.post(&format!("/v1/{send}"), request).await.json();
            let request = json!({
                "algorithm": algorithm, "private_key": pair["private_key"], sent[1]: first[sent[0]],
            });
            let second = http.post(&format!("/v1/{receive}"), request).await.json();
            assert_eq!(
                bytes(&first["shared_secret"]),
                bytes(&second["shared_secret"])
            );
        }
    }
}

#[tokio::test]
async fn bad_input_names_its_cause() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let (key, off_curve) = (base64([9; 32]), base64([4; 65]));
    let sign = json!({"algorithm": "ecdsa-p256", "private_key": key, "message": ""});
    let verify = with(&sign, json!({"private_key": null, "signature": ""}));
    let exchange = json!({"algorithm": "ecdh-p256", "private_key": key});
    #[rustfmt::skip]
    let rows = [
        ("sign", &sign, json!({"message": null, "digest": base64([1; 48])}), "digest must be 32 bytes"),
        ("sign", &sign, json!({"hash": "md5"}), "sha256, sha384, sha512"),
        ("sign", &sign, json!({"format": "pem"}), "der, raw"),
        ("sign", &sign, json!({"context": key}), "`context`"),
        ("sign", &sign, json!({"prehash": true}), "`prehash`"),
        ("sign", &sign, json!({"private_key": base64([0; 32])}), "between 1 and"),
        ("sign", &sign, json!({"private_key": base64([0xff; 32])}), "between 1 and"),
        ("sign", &sign, json!({"algorithm": "ecdh-p256"}), "ecdsa-p256"),
        ("verify", &verify, json!({"public_key": off_curve}), "point on the curve"),
        ("verify", &verify, json!({"public_key": base64([4; 64])}), "must be 65 bytes"),
        ("exchange", &exchange, json!({"peer_public_key": off_curve}), "point on the curve"),
        ("exchange", &exchange, json!({"peer_public_key": base64([0])}), "point on the curve"),
    ];
    for (job, request, changes, cause) in rows {
        let reply = http
            .post(&format!("/v1/{job}"), with(request, changes))
            .await;
        assert!(
            reply.status == 400 && reply.body.contains(cause),
            "{cause}: {}",
            reply.body
        );
    }
}
