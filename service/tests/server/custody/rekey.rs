//! `multiply` with `from_key_version`.

use eccd_ffi::Group;
use eccd_proto::v1::MultiplyRequest;
use serde_json::{Value, json};

use super::support::*;

async fn product(client: &Client, key: &str, version: u32) -> Value {
    let request = json!({"key": key, "key_version": version, "message": "YQ==", "dst": "t"});
    client.ok("POST /v1/multiply", request).await["point"].clone()
}

#[tokio::test]
async fn a_point_of_any_older_version_becomes_the_current_ones() {
    let (_server, admin) = fresh();
    for key in Group::ALL.iter().map(|group| group.name()) {
        admin.create_key(key, key).await;
        admin.change(key, "rotate", Value::Null).await;
        admin.change(key, "rotate", Value::Null).await;
        let moved = json!({"multiply": {"point": product(&admin, key, 3).await, "key_version": 3}});
        let job = |from: u32, point: &Value| json!({"multiply": {"key": key, "point": point, "from_key_version": from}});
        let (first, second) = (product(&admin, key, 1).await, product(&admin, key, 2).await);
        let jobs = [job(1, &first), job(1, &json!("AA==")), job(2, &second)];
        let answer = admin.ok("POST /v1/batch", json!({"jobs": jobs})).await;
        let results = &answer["results"];
        assert_eq!([&results[0], &results[2]], [&moved; 2], "{key}");
        assert_eq!(results[1]["error"]["reason"], "INVALID_LENGTH");

        let request = MultiplyRequest {
            key: key.into(),
            point: Some(bytes(&first)),
            from_key_version: Some(1),
            ..Default::default()
        };
        let answer = admin.grpc().call(request).await.unwrap();
        assert_eq!(answer.point, bytes(&moved["multiply"]["point"]));
    }
}

#[tokio::test]
async fn a_point_never_moves_backwards_or_from_a_retired_version() {
    let (_server, admin) = fresh();
    admin.create_key("k", "group-ristretto255").await;
    for activate in [true, true, false] {
        admin
            .change("k", "rotate", json!({"activate": activate}))
            .await;
    }
    admin.change("k", "retire", json!({"version": 1})).await;
    let point = product(&admin, "k", 2).await;
    let moving = |from: u32, to: Option<u32>| json!({"key": "k", "point": point, "from_key_version": from, "key_version": to});
    admin.ok("POST /v1/multiply", moving(2, Some(3))).await;
    let inline = json!({
        "algorithm": "group-p256", "private_key": base64([1; 32]), "point": point, "from_key_version": 2,
    });
    let hashed = json!({"key": "k", "message": "", "dst": "t", "from_key_version": 2});
    for (request, verdict) in [
        (moving(1, None), "400 VERSION_RETIRED"),
        (moving(3, None), "400 INVALID_FIELD"),
        (moving(4, None), "400 INVALID_FIELD"),
        (moving(3, Some(2)), "400 INVALID_FIELD"),
        (moving(2, Some(4)), "400 INVALID_FIELD"),
        (moving(9, None), "404 VERSION_NOT_FOUND"),
        (inline, "400 UNUSED_FIELD"),
        (hashed, "400 UNUSED_FIELD"),
    ] {
        let found = admin.verdict("POST /v1/multiply", request.clone()).await;
        assert_eq!(found, verdict, "{request}");
    }
}
