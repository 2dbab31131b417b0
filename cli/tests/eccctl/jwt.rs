//! `jwt sign`.

use base64ct::{Base64UrlUnpadded, Encoding};
use eccd_engine::algorithm::Algorithm;
use serde_json::Value;

use crate::desk::{Desk, Ran, as_saved};

const CLAIMS: &str = r#"{"sub":"zoë"}"#;

fn part(token: &str, index: usize) -> Vec<u8> {
    Base64UrlUnpadded::decode_vec(token.split('.').nth(index).unwrap()).unwrap()
}

#[test]
fn every_jose_algorithm_signs_tokens_that_its_key_set_verifies() {
    let desk = Desk::served(&[]);
    for algorithm in Algorithm::all() {
        let Some(alg) = algorithm.descriptor().jose else {
            continue;
        };
        desk.ok(&format!("keys create {algorithm} -a {algorithm}"));
        let token = desk.ok(&format!(
            r#"jwt sign --key {algorithm} --claims {CLAIMS} --header {{"typ":"at+jwt"}}"#
        ));
        desk.write("jwks", desk.ok(&format!("keys jwks {algorithm}")));
        let [header, jwks]: [Value; 2] =
            [part(&token, 0), desk.read("jwks")].map(|text| serde_json::from_slice(&text).unwrap());
        assert!(
            header["alg"] == alg
                && header["typ"] == "at+jwt"
                && header["kid"] == jwks["keys"][0]["kid"]
        );
        desk.write("signed", token.rsplit_once('.').unwrap().0);
        desk.write("sig", part(&token, 2));
        let format = if alg.starts_with("ES") {
            "--format raw"
        } else {
            ""
        };
        desk.ok(&format!(
            "verify --public-key-file jwks -s sig signed {format}"
        ));
    }
}

#[test]
fn claims_are_read_as_editors_save_them() {
    let desk = Desk::served(&[]);
    desk.ok("keys create k");
    for file in as_saved(&format!("{CLAIMS}\n")) {
        assert_eq!(
            part(&desk.pipe("jwt sign --key k", file).ok(), 1),
            CLAIMS.as_bytes()
        );
    }
    desk.ok("jwt sign --key k -c {} --out token");
    assert_eq!(desk.mode("token"), 0o600);
    desk.pipe("jwt sign --key k", b"{\"sub\":\"zo\xeb\"}")
        .fails(2, &["UTF-8"]);
    desk.run("jwt sign --key k -c []")
        .fails(2, &["JSON object"]);
}

#[test]
#[ignore = "needs Python with PyJWT"]
fn pyjwt_takes_the_tokens() {
    const CHECK: &str = "import jwt, sys
token, keys = sys.argv[1], jwt.PyJWKSet.from_json(sys.argv[2])
print(jwt.decode(token, keys[jwt.get_unverified_header(token)['kid']])['sub'])";
    let desk = Desk::served(&[]);
    for algorithm in ["ed25519", "ecdsa-p521", "ecdsa-secp256k1"] {
        desk.ok(&format!("keys create {algorithm} -a {algorithm}"));
        let token = desk.ok(&format!("jwt sign --key {algorithm} -c {CLAIMS}"));
        let arguments = ["-c", CHECK, &token, &desk.ok("keys jwks")];
        assert_eq!(Ran::of(desk.script("python3").args(arguments)).ok(), "zoë");
    }
}
