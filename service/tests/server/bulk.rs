//! What only a bulk request can do. `Way` sends the other tests' jobs as bulk requests too.

use eccd_proto::JobKind;
use eccd_proto::json::bulk::MAX_COLUMNS;
use eccd_proto::v1::BulkRequest;
use serde_json::{Value, json};

use crate::client::Client;
use crate::custody::support::{Home, column, fresh, text};
use crate::ways::{base64, bytes, rows_of};

fn request(job: Value, columns: &[(&str, Value)]) -> Value {
    let column = |(field, values): &(_, Value)| json!({"field": field, "values": values});
    json!({"job": job, "columns": Vec::from_iter(columns.iter().map(column))})
}

async fn bulk(client: &Client, job: Value, columns: &[(&str, Value)]) -> Value {
    client.ok("POST /v1/bulk", request(job, columns)).await
}

fn values(answer: &Value, at: usize) -> Value {
    answer["columns"][at]["values"].clone()
}

#[tokio::test]
async fn a_bad_row_keeps_its_place_and_fails_alone() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ed25519").await;
    let signature = &admin.sign("k").await["signature"];
    let messages = json!(["aGk=", "?", null, 7, ["aGk="], "aG\nk"]);
    let signed = bulk(
        &admin,
        json!({"sign": {"key": "k"}}),
        &[("message", messages)],
    )
    .await;
    let signatures = json!([signature, "", "", "", "", signature]);
    assert_eq!(
        signed["columns"],
        json!([{"field": "signature", "values": signatures}])
    );
    assert_eq!(signed["key_versions"], json!([1, 0, 0, 0, 0, 1]));
    assert_eq!(column(&signed["errors"], "row"), json!([1, 2, 3, 4]));
    let reasons = [
        "INVALID_BASE64",
        "MISSING_FIELD",
        "INVALID_FIELD",
        "INVALID_FIELD",
    ];
    assert_eq!(
        column(&column(&signed["errors"], "error"), "reason"),
        json!(reasons)
    );

    admin.change("k", "rotate", json!({})).await;
    let newer = &admin.sign("k").await["signature"];
    let job = json!({"verify": {"key": "k", "message": "aGk="}});
    assert_eq!(
        bulk(&admin, job, &[("signature", json!([newer, "", signature]))]).await,
        json!({"columns": [], "valid": [true, false, true], "key_versions": [2, 0, 1], "errors": []})
    );
}

#[tokio::test]
async fn a_fault_in_what_the_rows_share_refuses_the_request() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ed25519").await;
    let (sign, two) = (json!({"sign": {"key": "k"}}), json!(["", ""]));
    let messages = [("message", two.clone())];
    let long = json!({"sign": {"key": "k", "message": base64([0; 1 << 20])}});
    for (body, verdict) in [
        (
            request(json!({"sign": {"key": "other"}}), &messages),
            "404 KEY_NOT_FOUND",
        ),
        (
            request(json!({"sign": {"key": "k", "hash": "sha256"}}), &messages),
            "400 UNUSED_FIELD",
        ),
        (
            request(json!({"sign": {"key": "k", "message": ""}}), &messages),
            "400 INVALID_FIELD",
        ),
        (request(sign.clone(), &[]), "400 MISSING_FIELD"),
        (
            request(sign.clone(), &[("context", two.clone())]),
            "400 MISSING_FIELD",
        ),
        (
            request(sign.clone(), &[("key", two.clone())]),
            "400 UNKNOWN_FIELD",
        ),
        (
            request(sign.clone(), &[messages[0].clone(), messages[0].clone()]),
            "400 INVALID_FIELD",
        ),
        (
            request(
                sign.clone(),
                &[messages[0].clone(), ("context", json!([""]))],
            ),
            "400 INVALID_LENGTH",
        ),
        (
            request(sign.clone(), &[("message", json!(vec![""; 65537]))]),
            "413 TOO_MANY_JOBS",
        ),
        (
            request(long, &[("context", json!(vec![""; 40]))]),
            "413 BODY_TOO_LARGE",
        ),
        (
            json!({"job": sign, "columns": [{"field": "message", "texts": ["hi"]}]}),
            "400 INVALID_FIELD",
        ),
        (json!({"columns": []}), "400 MISSING_FIELD"),
    ] {
        assert_eq!(admin.verdict("POST /v1/bulk", body).await, verdict);
    }
    for (keys, jobs, verdict) in [
        ("k", "verify", "403 JOB_FORBIDDEN"),
        ("x", "sign", "403 KEY_FORBIDDEN"),
    ] {
        let scoped = admin.create_token(jobs, &[keys], &[jobs]).await;
        assert_eq!(
            scoped
                .verdict("POST /v1/bulk", request(sign.clone(), &messages))
                .await,
            verdict
        );
    }
    let empty = bulk(&admin, sign, &[("message", json!([]))]).await;
    assert_eq!(
        empty["columns"],
        json!([{"field": "signature", "values": []}])
    );
}

#[tokio::test]
async fn a_list_in_the_answer_gives_a_column_for_each_item() {
    let (_server, admin) = fresh();
    admin.create_key("to", "hpke-x25519").await;
    admin.create_key("from", "hpke-x25519").await;
    let sender = &admin.change("from", "rotate", json!({})).await["versions"][1]["public_key"];
    let exports = json!([{"context": "", "length": 3}, {"context": "AA==", "length": 5}]);
    let plaintexts = Vec::from_iter((0..700).map(|row| base64(vec![row as u8; row])));
    let mut given = json!(plaintexts);
    given[0] = Value::Null;
    let job = json!({"hpke_seal": {"key": "to", "sender_key": "from", "exports": exports}});
    let sealed = bulk(&admin, job, &[("plaintext", given)]).await;
    assert_eq!(
        column(&sealed["columns"], "field"),
        json!(["enc", "ciphertext", "exported", "exported"])
    );
    assert_eq!(
        [
            &sealed["sender_key_versions"][1],
            &sealed["key_versions"][1]
        ],
        [2, 1]
    );

    let job = json!({"hpke_open": {"key": "to", "sender_public_key": sender, "exports": exports}});
    let opened = bulk(
        &admin,
        job,
        &[
            ("ciphertext", values(&sealed, 1)),
            ("enc", values(&sealed, 0)),
        ],
    )
    .await;
    assert_eq!(values(&opened, 0), json!(plaintexts));
    assert_eq!(
        [values(&opened, 1), values(&opened, 2)],
        [values(&sealed, 2), values(&sealed, 3)]
    );
    assert_eq!(
        (
            bytes(&values(&opened, 2)[699]).len(),
            column(&opened["errors"], "row")
        ),
        (5, json!([0]))
    );
}

#[tokio::test]
async fn a_column_that_names_a_list_gives_each_row_one_item() {
    let (_server, admin) = fresh();
    let algorithm = "voprf-p256";
    let public_key = &admin.create_key("k", algorithm).await["versions"][0]["public_key"];
    let inputs = json!(["YQ==", "Yg==", "Yw=="]);
    let blind = json!({"oprf_blind": {"algorithm": algorithm}});
    let blinded = bulk(&admin, blind, &[("input", inputs.clone())]).await;
    let elements = ("blinded_elements", values(&blinded, 1));
    let evaluate = json!({"oprf_blind_evaluate": {"key": "k"}});
    let evaluated = bulk(&admin, evaluate, std::slice::from_ref(&elements)).await;
    let failed = bulk(
        &admin,
        json!({"oprf_blind_evaluate": {"key": "k"}}),
        &[(elements.0, json!(["AA=="]))],
    )
    .await;
    assert_eq!(
        column(&failed["columns"], "field"),
        column(&evaluated["columns"], "field")
    );
    let columns = [
        ("inputs", inputs.clone()),
        ("blinds", values(&blinded, 0)),
        ("evaluatedElements", values(&evaluated, 0)),
        ("proof", values(&evaluated, 1)),
        elements,
    ];
    let finalize = json!({"oprf_finalize": {"algorithm": algorithm, "public_key": public_key}});
    let direct = bulk(
        &admin,
        json!({"oprf_evaluate": {"key": "k"}}),
        &[("input", inputs)],
    )
    .await;
    assert_eq!(
        values(&bulk(&admin, finalize, &columns).await, 0),
        values(&direct, 0)
    );
    assert_eq!(direct["errors"], json!([]));
}

#[tokio::test]
async fn a_jwt_is_the_same_alone_in_a_batch_and_in_bulk_and_names_the_version_that_signed() {
    let (_server, admin) = fresh();
    let claims = [r#"{"sub": "a\"é"}"#, "{}", "[]", "", r#"{"sub":"b"}"#];
    let part = |token: &Value, at| {
        let part = text(token).split('.').nth(at).unwrap();
        eccd_proto::json::base64::decode(part, false).unwrap()
    };
    for (key, alg, format) in [("ed25519", "EdDSA", ""), ("ecdsa-p384", "ES384", "raw")] {
        admin.create_key(key, key).await;
        let kid = &admin.change(key, "rotate", json!({})).await["versions"][1]["kid"];
        let job =
            |claims| json!({"jwt_sign": {"key": key, "header": r#"{"x":[1]}"#, "claims": claims}});
        let batch = admin
            .ok("POST /v1/batch", json!({"jobs": claims.map(job)}))
            .await;
        let body = json!({"job": job(""), "columns": [{"field": "claims", "texts": claims}]});
        let rows = rows_of(
            "jwt_sign",
            &admin.ok("POST /v1/bulk", body.clone()).await,
            claims.len(),
        );
        assert_eq!(json!(rows), batch["results"]);
        let typed = eccd_proto::json::from_slice(body.to_string().as_bytes()).unwrap();
        let typed = admin
            .grpc()
            .ecc()
            .bulk(tonic::Request::<BulkRequest>::new(typed))
            .await
            .unwrap()
            .into_inner();
        assert_eq!(rows_of("jwt_sign", &json!(typed), claims.len()), rows);
        assert_eq!(
            [&rows[2]["error"]["reason"], &rows[3]["error"]["reason"]],
            ["INVALID_FIELD", "MISSING_FIELD"]
        );

        let alone = admin
            .ok("POST /v1/jwt/sign", job(claims[0])["jwt_sign"].clone())
            .await;
        assert_eq!(
            (&alone, &alone["key_version"]),
            (&rows[0]["jwt_sign"], &json!(2))
        );
        let token = &alone["token"];
        let header: Value = serde_json::from_slice(&part(token, 0)).unwrap();
        assert_eq!(
            header,
            json!({"alg": alg, "kid": kid, "typ": "JWT", "x": [1]})
        );
        assert_eq!(part(token, 1), claims[0].as_bytes());
        let message = base64(text(token).rsplit_once('.').unwrap().0);
        let verify = json!({"key": key, "message": message, "signature": base64(part(token, 2)), "format": format});
        assert_eq!(
            admin.ok("POST /v1/verify", verify).await,
            json!({"valid": true, "key_version": 2})
        );
    }
    for header in [
        r#"{"alg":"none"}"#,
        r#"{"\u006bid":"k"}"#,
        r#"{"b64":false}"#,
        "1",
    ] {
        let job = json!({"key": "ed25519", "claims": "{}", "header": header});
        assert_eq!(
            admin.verdict("POST /v1/jwt/sign", job).await,
            "400 INVALID_FIELD"
        );
    }
}

#[tokio::test]
async fn a_stream_answers_in_order_and_runs_nothing_after_a_refusal() {
    let home = Home::new(&["--allow-xmss-signing"]);
    let server = home.start();
    let admin = &server.admin;
    admin.create_key("k", "xmssmt-sha2-20-4-256").await;
    let sign =
        |key, messages: Value| request(json!({"sign": {"key": key}}), &[("message", messages)]);
    let requests = [
        sign("k", json!(["YQ==", "Yg==", "Yw=="])),
        sign("k", json!([])),
        sign("k", json!(["ZA=="])),
        sign("other", json!([base64([0; 1 << 20])])),
        sign("k", json!(["ZQ=="])),
    ];
    let requests =
        requests.map(|request| serde_json::from_str::<BulkRequest>(&request.to_string()).unwrap());
    let answers = admin
        .grpc()
        .ecc()
        .bulk_stream(futures_util::stream::iter(requests))
        .await;
    let (mut answers, mut left) = (answers.unwrap().into_inner(), Vec::new());
    for messages in [json!(["YQ==", "Yg==", "Yw=="]), json!([]), json!(["ZA=="])] {
        let signed = answers.message().await.unwrap().unwrap();
        let columns = [
            ("message", messages),
            ("signature", values(&json!(signed), 0)),
        ];
        if !signed.key_versions.is_empty() {
            let verdicts = bulk(admin, json!({"verify": {"key": "k"}}), &columns).await;
            assert_eq!(
                verdicts["valid"],
                json!(vec![true; signed.key_versions.len()])
            );
        }
        left.extend(signed.signatures_left);
    }
    assert_eq!(
        answers.message().await.unwrap_err().code(),
        tonic::Code::NotFound
    );
    left.push(
        text(&admin.sign("k").await["signatures_left"])
            .parse()
            .unwrap(),
    );
    left.sort_unstable();
    assert_eq!(left, Vec::from_iter((1 << 20) - 5..1 << 20));
}

#[test]
fn every_job_may_have_all_its_columns() {
    let columns = |kind: &JobKind| {
        kind.request_fields()
            .iter()
            .filter(|field| field.column)
            .count()
    };
    assert_eq!(JobKind::ALL.iter().map(columns).max(), Some(MAX_COLUMNS));
}
