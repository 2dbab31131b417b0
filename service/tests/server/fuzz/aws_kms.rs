//! The bodies of AWS KMS's operations, and its `Authorization` header.

use std::time::SystemTime;

use base64ct::{Base64, Encoding};
use eccd_fuzz::{fuzz, tagged, untag};
use ed25519_dalek::{Signer, SigningKey};
use http::HeaderValue;
use serde_json::{Value, json};

use super::rig::{Rig, private_key};
use crate::aws_kms::support::{Headers, Kms, headers, signing};
use crate::ways::base64;

/// None disables a key, which would end the use of it.
const OPERATIONS: [&str; 11] = [
    "Sign",
    "Verify",
    "DeriveSharedSecret",
    "Decapsulate",
    "DescribeKey",
    "GetPublicKey",
    "ListKeys",
    "ListAliases",
    "CreateKey",
    "UpdateAlias",
    "UpdateKeyDescription",
];

fn start() -> (Rig, Kms) {
    let rig = Rig::new();
    let token = json!({"name": "t", "aws": true, "manage": ["*"], "keys": ["*"], "jobs": ["*"]});
    let (_, made) = rig.http("/v1/tokens", token.to_string().as_bytes());
    let kms = Kms::of(
        ([127, 0, 0, 1], 0).into(),
        &serde_json::from_slice(&made).unwrap(),
    );
    (rig, kms)
}

/// Over HTTP/2, which has no `host` header. `None` for a refusal in KMS's form.
fn send(rig: &Rig, headers: &Headers, authorization: &[u8], body: &[u8]) -> Option<Value> {
    let request = http::Request::post("http://localhost/")
        .header("x-amz-date", &headers["x-amz-date"])
        .header("x-amz-target", &headers["x-amz-target"])
        .header(
            "authorization",
            HeaderValue::from_bytes(authorization).ok()?,
        );
    let (status, _, answer) = rig.send(request.body(body.to_vec().into()).unwrap());
    let answer: Value = serde_json::from_slice(&answer).unwrap();
    let is_refusal = status == 400 && answer["__type"].is_string() && answer["message"].is_string();
    assert!(status == 200 || is_refusal, "{status} {answer}");
    (status == 200).then_some(answer)
}

fn call(rig: &Rig, kms: &Kms, operation: &str, body: &[u8]) -> Option<Value> {
    let headers = kms.sign(headers(operation, SystemTime::now()), body);
    send(rig, &headers, headers["authorization"].as_bytes(), body)
}

fn seeds(rig: &Rig, kms: &Kms) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    let mut seed = |operation: &str, body: &Value| {
        let tag = OPERATIONS.iter().position(|known| *known == operation);
        let body = body.to_string();
        seeds.extend(tag.map(|tag| tagged(tag, body.as_bytes())));
        call(rig, kms, operation, body.as_bytes()).unwrap_or_else(|| panic!("{operation} {body}"))
    };
    let digest = |key: &str, length, kind, algorithm| {
        json!({"KeyId": key, "Message": base64(vec![3; length]), "MessageType": kind,
               "SigningAlgorithm": algorithm, "DryRun": false, "GrantTokens": []})
    };
    for mut body in [
        signing("alias/ed25519"),
        digest(
            "arn:aws:kms:eu-west-1:111122223333:alias/ed25519",
            64,
            "PRE_HASH",
            "ED25519_PH_SHA_512",
        ),
        digest("alias/ecdsa-p256", 32, "DIGEST", "ECDSA_SHA_256"),
    ] {
        body["Signature"] = seed("Sign", &body)["Signature"].take();
        seed("Verify", &body);
    }
    let [agreeing, kem] = [
        ("ECC_NIST_P256", "KEY_AGREEMENT"),
        ("ML_KEM_512", "ENCAPSULATE_DECAPSULATE"),
    ]
    .map(|(spec, usage)| {
        seed("CreateKey", &json!({"KeySpec": spec, "KeyUsage": usage}))["KeyMetadata"]["Arn"].take()
    });
    let public = seed("GetPublicKey", &json!({"KeyId": agreeing}))["PublicKey"].take();
    seed(
        "DeriveSharedSecret",
        &json!({"KeyId": agreeing, "KeyAgreementAlgorithm": "ECDH", "PublicKey": public}),
    );
    let blob = base64([5; 768]);
    seed(
        "Decapsulate",
        &json!({"KeyId": kem, "EncapsulationAlgorithm": "ML_KEM", "SharedSecretCiphertextBlob": blob}),
    );
    seed(
        "UpdateKeyDescription",
        &json!({"KeyId": kem, "Description": "é\n"}),
    );
    for operation in ["CreateAlias", "UpdateAlias"] {
        seed(
            operation,
            &json!({"AliasName": "alias/a/b", "TargetKeyId": kem}),
        );
    }
    seed("DescribeKey", &json!({"KeyId": "alias/a/b"}));
    seed(
        "ListKeys",
        &json!({"Limit": 2, "Marker": "ecdsa-p256:1", "ResourceOwners": ["SELF"]}),
    );
    seed("ListAliases", &json!({"KeyId": kem, "Marker": "alias/a"}));
    seeds
}

#[test]
fn aws_kms() {
    let (rig, kms) = start();
    let dalek = SigningKey::try_from(&private_key(2, 32)[..]).unwrap();
    fuzz(&seeds(&rig, &kms), 200, |input| {
        let (operation, body) = untag(&OPERATIONS, input);
        let Some(answer) = call(&rig, &kms, operation, body) else {
            return false;
        };
        if let ("Sign", Ok(mut fields)) = (&**operation, serde_json::from_slice::<Value>(body)) {
            if fields["SigningAlgorithm"] == "ED25519_SHA_512"
                && let Ok(message) = Base64::decode_vec(fields["Message"].as_str().unwrap())
            {
                assert_eq!(answer["Signature"], base64(dalek.sign(&message).to_bytes()));
            }
            fields["Signature"] = answer["Signature"].clone();
            assert!(call(&rig, &kms, "Verify", fields.to_string().as_bytes()).is_some());
        }
        true
    });
}

/// The bytes 1, 2 and 3 stand for the access key id, the day and the signature, so that an input
/// means the same in every run.
#[test]
fn aws_authorization() {
    let (rig, kms) = start();
    let seed = b"AWS4-HMAC-SHA256 Credential=\x01/\x02/eu-west-1/kms/aws4_request, \
                 SignedHeaders=host;x-amz-date;x-amz-target, Signature=\x03";
    let words = |text: &[u8]| {
        Vec::from_iter(
            text.iter()
                .copied()
                .filter(|byte| !byte.is_ascii_whitespace()),
        )
    };
    fuzz(&[seed.to_vec()], 200, |input| {
        let headers = kms.sign(headers("ListKeys", SystemTime::now()), b"{}");
        let good = headers["authorization"].as_bytes();
        let filled = input.iter().flat_map(|byte| match byte {
            1 => kms.access_key_id.as_bytes(),
            2 => &headers["x-amz-date"].as_bytes()[..8],
            3 => &good[good.len() - 64..],
            _ => std::slice::from_ref(byte),
        });
        let filled = Vec::from_iter(filled.copied());
        // HTTP/2 forbids white space at a value's ends.
        let passes = send(&rig, &headers, filled.trim_ascii(), b"{}").is_some();
        assert!(!passes || words(&filled) == words(good));
        passes
    });
}
