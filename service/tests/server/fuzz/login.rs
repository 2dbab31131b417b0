//! Logins: whole bodies, and the parts of a JWT under a good signature.

use eccd_fuzz::{fuzz, tagged, untag};
use serde_json::{Value, json};

use super::rig::Rig;
use crate::access::support::{ISSUER, IssuerKey, claims, now, role};

const PARTS: [&str; 4] = ["body", "jwt", "header", "claims"];
const HEADER: &[u8] = br#"{"alg":"EdDSA","kid":"1","typ":"JWT"}"#;

fn names(claim: &Value, wanted: &str) -> bool {
    claim == wanted
        || claim
            .as_array()
            .is_some_and(|all| all.contains(&wanted.into()))
}

#[test]
fn login() {
    let (rig, key) = (Rig::new(), IssuerKey(1));
    assert_eq!(
        rig.http("/v1/roles", role(json!({})).to_string().as_bytes())
            .0,
        200
    );
    let good =
        claims(json!({"aud": ["x", "eccd"], "exp": 4_000_000_000_u64, "nbf": 1})).to_string();
    let jwt = key.sign(HEADER, good.as_bytes());
    let body = |jwt: &str| json!({"role": "r", "jwt": jwt}).to_string().into_bytes();
    let seeds = [&body(&jwt), jwt.as_bytes(), HEADER, good.as_bytes()];
    let seeds = Vec::from_iter(
        seeds
            .iter()
            .enumerate()
            .map(|(part, seed)| tagged(part, seed)),
    );
    fuzz(&seeds, 400, |input| {
        let (&part, bytes) = untag(&PARTS, input);
        let before = now();
        let (status, _) = rig.http(
            "/v1/login",
            &match part {
                "body" => bytes.to_vec(),
                "jwt" => body(&String::from_utf8_lossy(bytes)),
                "header" => body(&key.sign(bytes, good.as_bytes())),
                _ => body(&key.sign(HEADER, bytes)),
            },
        );
        if status != 200 {
            assert!([400, 401, 413].contains(&status), "{status}");
            return false;
        }
        let given = || serde_json::from_slice::<Value>(bytes).unwrap();
        match part {
            "body" => assert_eq!(given()["jwt"].as_str().unwrap().trim(), jwt),
            "jwt" => assert_eq!(str::from_utf8(bytes).unwrap().trim(), jwt),
            "header" => assert_eq!(given()["alg"], "EdDSA"),
            _ => {
                let claims = given();
                assert!(names(&claims["iss"], ISSUER) && names(&claims["aud"], "eccd"));
                assert!(claims["sub"].as_str().unwrap().starts_with("team:"));
                assert!(claims["exp"].as_f64().unwrap() > before as f64);
            }
        }
        true
    });
}
