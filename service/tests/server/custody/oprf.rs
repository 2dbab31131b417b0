//! `multiply` and the OPRF jobs, with stored and inline keys.

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::{RistrettoPoint, Scalar};
use eccd_ffi::{Group, Oprf};
use eccd_testing::TestServer;
use serde_json::{Value, json};

use super::support::*;
use crate::ways::{Sender, Way};

const DST: &str = "a test's tag";

/// The members of `base`, and then those of `more`.
fn with(base: &Value, more: Value) -> Value {
    let mut joined = base.as_object().unwrap().clone();
    joined.extend(more.as_object().unwrap().clone());
    joined.into()
}

/// Blinds the inputs and has the stored key `name` evaluate them; gives the request to finalize.
async fn exchange(client: &Client, name: &str, oprf: Oprf, inputs: &[String]) -> Value {
    let (algorithm, info) = (oprf.name(), oprf.has_info().then(|| base64("2027")));
    let mut blinded = Vec::new();
    for input in inputs {
        let request = json!({"algorithm": algorithm, "input": input});
        blinded.push(client.ok("POST /v1/oprf/blind", request).await);
    }
    let blinded = Value::from(blinded);
    let elements = column(&blinded, "blinded_element");
    let request = json!({"key": name, "blinded_elements": elements, "info": info});
    let answer = client.ok("POST /v1/oprf/blind-evaluate", request).await;
    assert_eq!(answer["proof"] != "", oprf.has_proof());
    let finalize = json!({
        "algorithm": algorithm, "inputs": inputs, "blinds": column(&blinded, "blind"), "info": info,
        "evaluated_elements": answer["evaluated_elements"], "proof": answer["proof"],
    });
    if !oprf.has_proof() {
        return finalize;
    }
    let key = client.get(&format!("/v1/keys/{name}")).await;
    let public_key = &key["versions"][0]["public_key"];
    with(
        &finalize,
        json!({"blinded_elements": elements, "public_key": public_key}),
    )
}

#[tokio::test]
async fn a_client_learns_what_the_key_gives_in_every_algorithm() {
    let (_server, admin) = fresh();
    let inputs = ["alice", "", "bob"].map(base64);
    for &oprf in Oprf::ALL {
        let name = oprf.name();
        admin.create_key(name, name).await;
        let finalize = exchange(&admin, name, oprf, &inputs).await;
        let anyone = admin.with(None);
        let outputs = anyone.ok("POST /v1/oprf/finalize", finalize.clone()).await;
        for (i, input) in inputs.iter().enumerate() {
            let output = &outputs["outputs"][i];
            let request = json!({"key": name, "input": input, "info": finalize["info"]});
            assert_eq!(
                admin.ok("POST /v1/oprf/evaluate", request.clone()).await,
                json!({"output": output, "key_version": 1}),
            );
            let claim = with(&request, json!({"output": outputs["outputs"][0]}));
            assert_eq!(
                admin.ok("POST /v1/oprf/verify", claim).await["valid"],
                i == 0
            );
        }
        if oprf.has_proof() {
            let other_key = json!({"public_key": finalize["blinded_elements"][0]});
            let verdict = anyone.verdict("POST /v1/oprf/finalize", with(&finalize, other_key));
            assert_eq!(verdict.await, "400 INVALID_PROOF", "{oprf}");
        }
    }
}

#[tokio::test]
async fn two_keys_commute_in_every_group() {
    let (_server, admin) = fresh();
    for &group in Group::ALL {
        admin.create_key(group.name(), group.name()).await;
        let pair = json!({"algorithm": group.name()});
        let pair = admin.ok("POST /v1/key-pair", pair).await;
        let stored = json!({"key": group.name()});
        let inline = json!({"algorithm": group.name(), "private_key": pair["private_key"]});
        let both = async |first: &Value, second: &Value| {
            let hashed = with(first, json!({"message": base64("alice"), "dst": DST}));
            let once = admin.ok("POST /v1/multiply", hashed).await;
            let again = with(second, json!({"point": once["point"]}));
            let twice = admin.ok("POST /v1/multiply", again).await;
            assert_ne!(once["point"], twice["point"]);
            bytes(&twice["point"])
        };
        let product = both(&stored, &inline).await;
        assert_eq!(product, both(&inline, &stored).await, "{group}");
        assert_eq!(product.len(), group.element_len());
    }
}

#[tokio::test]
async fn a_token_may_redeem_without_the_right_to_mint() {
    let (_server, admin) = fresh();
    admin.create_key("passes", "voprf-p256").await;
    let request = json!({"key": "passes", "input": base64("pass")});
    let minted = admin.ok("POST /v1/oprf/evaluate", request.clone()).await;
    let gate = admin
        .create_token("gate", &["passes"], &["oprf_verify"])
        .await;
    let claim = with(&request, json!({"output": minted["output"]}));
    assert_eq!(gate.ok("POST /v1/oprf/verify", claim).await["valid"], true);
    assert_eq!(
        gate.verdict("POST /v1/oprf/evaluate", request).await,
        "403 JOB_FORBIDDEN"
    );
}

/// RFC 9497, A.1.1, beside products that dalek checks and a job that fails.
#[tokio::test]
async fn known_answers_come_by_every_way() {
    let derived = "XrzqXuNwI8y5/C0gGfnXc3voVZGuhlL/qe8PTTcGOw4=";
    let blinded = "YJoK5owVo89pA3ZkYTB+XIuy+V5+ZVDh/6LcmeQSgDw=";
    let evaluated = "fsZXiuUSCVjrLbF0V1j/N553y2T+d7Cy2MyRfqCGnH4=";
    let element = |point: RistrettoPoint| base64(point.compress().0);
    let multiply = |k: u8, point: String| {
        let key = base64(Scalar::from(k).to_bytes());
        json!({"multiply": {"algorithm": "Group-Ristretto255", "private_key": key, "point": point}})
    };
    let mut jobs = vec![
        json!({"key_pair": {
            "algorithm": "oprf-ristretto255", "seed": base64([0xa3; 32]), "info": base64("test key"),
        }}),
        json!({"oprf_blind_evaluate": {
            "algorithm": "oprf-ristretto255", "private_key": derived, "blinded_elements": vec![blinded; 70],
        }}),
        multiply(1, base64([0; 32])),
    ];
    jobs.extend((1..12).map(|k| multiply(k, element(RISTRETTO_BASEPOINT_POINT))));

    let server = TestServer::start(&[]).await;
    let mut sender = Sender::new(&server).await;
    for way in Way::ALL {
        let results = sender.send(way, &jobs).await;
        assert_eq!(results[0]["key_pair"]["private_key"], derived);
        let answer = &results[1]["oprf_blind_evaluate"];
        assert_eq!(answer["evaluated_elements"], json!(vec![evaluated; 70]));
        assert_eq!(results[2]["error"]["reason"], "INVALID_POINT");
        for (k, result) in (1u8..).zip(&results[3..]) {
            let product = RistrettoPoint::mul_base(&Scalar::from(k));
            assert_eq!(result["multiply"]["point"], element(product), "{way:?}");
        }
    }
}

#[tokio::test]
async fn bad_requests_name_their_fault() {
    let home = Home::new(&["--max-elements", "2"]);
    let server = home.start();
    let admin = &server.admin;
    admin.create_key("g", "group-ristretto255").await;
    admin.create_key("v", "voprf-ristretto255").await;
    let finalize = exchange(admin, "v", Oprf::VerifiableRistretto255, &[base64("a")]).await;
    let (point, zero) = (&finalize["blinded_elements"][0], base64([0; 32]));
    let changed = |change| with(&finalize, change);
    #[rustfmt::skip]
    let cases = [
        ("multiply", json!({"key": "g"}), "MISSING_FIELD", "point"),
        ("multiply", json!({"key": "g", "message": ""}), "MISSING_FIELD", "dst"),
        ("multiply", json!({"key": "g", "point": point, "message": ""}), "UNUSED_FIELD", "message"),
        ("multiply", json!({"key": "g", "point": point, "dst": DST}), "UNUSED_FIELD", "dst"),
        ("multiply", json!({"key": "g", "point": zero}), "INVALID_POINT", "identity"),
        ("multiply", json!({"key": "g", "point": "AA=="}), "INVALID_LENGTH", "point"),
        ("multiply", json!({"key": "v", "point": point}), "WRONG_PURPOSE", "group-p256"),
        ("multiply", json!({"algorithm": "group-p256", "private_key": zero, "message": "", "dst": DST}), "INVALID_PRIVATE_KEY", "order"),
        ("key-pair", json!({"algorithm": "oprf-p256", "seed": "AA=="}), "INVALID_LENGTH", "seed"),
        ("key-pair", json!({"algorithm": "oprf-p256", "info": ""}), "UNUSED_FIELD", "info"),
        ("key-pair", json!({"algorithm": "group-p256", "seed": zero}), "UNUSED_FIELD", "seed"),
        ("oprf/evaluate", json!({"key": "g", "input": ""}), "WRONG_PURPOSE", "poprf-p521"),
        ("oprf/evaluate", json!({"key": "v"}), "MISSING_FIELD", "input"),
        ("oprf/evaluate", json!({"key": "v", "input": "", "info": ""}), "UNUSED_FIELD", "info"),
        ("oprf/evaluate", json!({"key": "v", "input": base64(vec![0; 65536])}), "INVALID_LENGTH", "65535"),
        ("oprf/verify", json!({"key": "v", "input": ""}), "MISSING_FIELD", "output"),
        ("oprf/blind", json!({"algorithm": "x448", "input": ""}), "WRONG_PURPOSE", "oprf-p256"),
        ("oprf/blind-evaluate", json!({"key": "v", "blinded_elements": []}), "MISSING_FIELD", "blinded_elements"),
        ("oprf/blind-evaluate", json!({"key": "v", "blinded_elements": [point, zero]}), "INVALID_POINT", "blinded_elements"),
        ("oprf/blind-evaluate", json!({"key": "v", "blinded_elements": [point, point, point]}), "TOO_MANY_ELEMENTS", "limit is 2"),
        ("oprf/finalize", changed(json!({"inputs": ["", "", ""]})), "TOO_MANY_ELEMENTS", "inputs"),
        ("oprf/finalize", changed(json!({"evaluated_elements": [point, point]})), "INVALID_LENGTH", "evaluated_elements"),
        ("oprf/finalize", changed(json!({"evaluated_elements": [point]})), "INVALID_PROOF", "proof"),
        ("oprf/finalize", changed(json!({"blinds": [zero]})), "INVALID_FIELD", "blind"),
        ("oprf/finalize", changed(json!({"public_key": zero})), "INVALID_POINT", "public_key"),
        ("oprf/finalize", changed(json!({"proof": null})), "MISSING_FIELD", "proof"),
        ("oprf/finalize", changed(json!({"public_key": null})), "MISSING_FIELD", "public_key"),
        ("oprf/finalize", changed(json!({"algorithm": "oprf-ristretto255"})), "UNUSED_FIELD", "proof"),
    ];
    for (route, request, reason, named) in cases {
        let (_, answer) = admin.send(&format!("POST /v1/{route}"), request).await;
        let error = &answer["error"];
        assert_eq!(error["reason"], reason, "{route}: {answer}");
        assert!(text(&error["message"]).contains(named), "{route}: {answer}");
    }
}
