//! ML-DSA's `mu`, over HTTP and through Transit.

use eccd_ffi::{MlDsa, MlDsaMu};
use serde_json::{Value, json};

use super::support::*;

fn mu_of(set: MlDsa, public_key: &Value, context: &[u8]) -> String {
    let mut mu = MlDsaMu::new(set, &bytes(public_key), context).unwrap();
    mu.update(b"hi");
    base64(mu.finish())
}

#[tokio::test]
async fn mu_stands_for_the_message_and_its_context_and_for_nothing_else() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ml-dsa-65").await;
    admin.create_key("ed", "ed25519").await;
    let key = admin.get("/v1/keys/k").await;
    let mu = mu_of(MlDsa::MlDsa65, &key["versions"][0]["public_key"], b"c");
    let forms = [
        json!({"key": "k", "mu": mu}),
        json!({"key": "k", "message": "aGk=", "context": "Yw=="}),
    ];
    for signed in &forms {
        let signature = admin.ok("POST /v1/sign", signed.clone()).await["signature"].take();
        for mut claim in forms.clone() {
            claim["signature"] = signature.clone();
            assert_eq!(admin.ok("POST /v1/verify", claim).await["valid"], true);
        }
    }
    let cases = [
        (json!({"key": "k", "mu": mu, "message": ""}), "UNUSED_FIELD"),
        (
            json!({"key": "k", "mu": mu, "context": "Yw=="}),
            "UNUSED_FIELD",
        ),
        (json!({"key": "k", "digest": mu}), "UNUSED_FIELD"),
        (
            json!({"key": "ed", "mu": mu, "message": ""}),
            "UNUSED_FIELD",
        ),
        (json!({"key": "k", "mu": "aGk="}), "INVALID_LENGTH"),
        (json!({"key": "k"}), "MISSING_FIELD"),
    ];
    let jobs = cases
        .iter()
        .map(|(job, _)| job)
        .chain(&forms)
        .map(|job| json!({"sign": job}));
    let answer = admin
        .ok("POST /v1/batch", json!({"jobs": Vec::from_iter(jobs)}))
        .await;
    let (refused, signed) = answer["results"].as_array().unwrap().split_at(cases.len());
    for (result, (job, reason)) in refused.iter().zip(&cases) {
        assert_eq!(result["error"]["reason"], *reason, "{job}");
    }
    for result in signed {
        assert_eq!(bytes(&result["sign"]["signature"]).len(), 3309);
    }
}

#[tokio::test]
async fn transit_has_the_types_of_openbao() {
    let (_server, admin) = fresh();
    for (name, &set) in ["mldsa-44", "mldsa-65", "mldsa-87"].iter().zip(MlDsa::ALL) {
        let key = admin
            .ok(
                &format!("POST /v1/transit/keys/{name}"),
                json!({"type": name}),
            )
            .await;
        assert_eq!(key["data"]["type"], *name);
        let mu = mu_of(set, &key["data"]["keys"]["1"]["public_key"], b"");
        let (sign, verify) = (
            format!("POST /v1/transit/sign/{name}"),
            format!("POST /v1/transit/verify/{name}"),
        );
        for request in [
            json!({"input": "aGk="}),
            json!({"input": mu, "prehashed": true, "hash_algorithm": "mldsa-mu"}),
        ] {
            let signature = admin.ok(&sign, request).await["data"]["signature"].take();
            for (input, valid) in [("aGk=", true), ("aG8=", false)] {
                let verdict = admin
                    .ok(&verify, json!({"input": input, "signature": signature}))
                    .await;
                assert_eq!(verdict["data"]["valid"], valid);
            }
        }
        let unmarked = json!({"input": mu, "hash_algorithm": "mldsa-mu"}).to_string();
        assert_eq!(admin.try_send(&sign, unmarked).await.unwrap().0, 400);
    }
}
