//! Public keys that look like random bytes, by every way of sending a job.

use std::collections::HashSet;

use eccd_ffi::{Codec, Engine, ExchangeJob};
use eccd_testing::TestServer;
use serde_json::{Value, json};

use crate::http::Http;
use crate::ways::{Sender, Way, base64, bytes};

const JOBS: usize = 5;

/// A job on the keys of `codec`.
fn key_job(kind: &str, codec: Codec, mut fields: Value) -> Value {
    fields["algorithm"] = codec.curve().name().into();
    fields["encoding"] = codec.encoding().name().into();
    json!({kind: fields})
}

fn point_job(kind: &str, codec: Codec, mut fields: Value) -> Value {
    fields["curve"] = codec.curve_name().to_uppercase().into();
    fields["encoding"] = codec.encoding().name().to_uppercase().into();
    json!({kind: fields})
}

fn decode(codec: Codec, representative: &Value) -> Vec<u8> {
    let points = Engine::default().decode_points(codec, &[bytes(representative)]);
    points.into_single().unwrap().to_vec()
}

fn secret(codec: Codec, private_key: &Value, peer_public_key: &[u8]) -> Value {
    let job = ExchangeJob {
        private_key: &bytes(private_key),
        peer_public_key,
    };
    let secrets = Engine::default().exchange(codec.curve(), &[job]);
    base64(&secrets.into_single().unwrap()[..]).into()
}

/// Each codec in turn, so that one batch mixes them all.
fn codecs() -> impl Iterator<Item = Codec> {
    let all = Codec::ALL.iter().copied();
    all.cycle().take(JOBS * Codec::ALL.len())
}

async fn key_pairs(sender: &mut Sender, way: Way) -> Vec<Value> {
    let jobs = codecs().map(|codec| key_job("key_pair", codec, json!({})));
    let results = sender.send(way, &jobs.collect::<Vec<_>>()).await;
    results.iter().map(|one| one["key_pair"].clone()).collect()
}

#[tokio::test]
async fn encoded_keys_exchange_beside_plain_ones() {
    let server = TestServer::start(&[]).await;
    let mut sender = Sender::new(&server).await;
    for way in Way::ALL {
        let ours = key_pairs(&mut sender, way).await;
        let theirs = key_pairs(&mut sender, way).await;
        let parties = || codecs().zip(ours.iter().zip(&theirs));
        let jobs = parties().flat_map(|(codec, (ours, theirs))| {
            let (key, peer) = (&ours["private_key"], &theirs["public_key"]);
            let (algorithm, plain) = (codec.curve().name(), base64(decode(codec, peer)));
            [
                key_job("exchange", codec, json!({"private_key": key, "peer_public_key": peer})),
                json!({"exchange": {"algorithm": algorithm, "private_key": key, "peer_public_key": plain}}),
                key_job("exchange", codec, json!({"peer_public_key": peer})),
                json!({"exchange": {"algorithm": algorithm, "peer_public_key": plain}}),
            ]
        });
        let results = sender.send(way, &jobs.collect::<Vec<_>>()).await;
        for ((codec, (ours, theirs)), results) in parties().zip(results.chunks(4)) {
            let answer = |i: usize, field: &str| &results[i]["exchange"][field];
            let their_secret = |peer: Vec<u8>| secret(codec, &theirs["private_key"], &peer);
            let fixed = their_secret(decode(codec, &ours["public_key"]));
            let expected = [
                fixed.clone(),
                fixed,
                their_secret(decode(codec, answer(2, "public_key"))),
                their_secret(bytes(answer(3, "public_key"))),
            ];
            let secrets = [0, 1, 2, 3].map(|i| answer(i, "shared_secret").clone());
            assert_eq!(secrets, expected, "{way:?} {codec}");
            assert!(answer(0, "public_key").is_null());
        }
    }
}

#[tokio::test]
async fn points_come_back_from_their_representatives() {
    let server = TestServer::start(&[]).await;
    let mut sender = Sender::new(&server).await;
    for way in Way::ALL {
        let pairs = key_pairs(&mut sender, way).await;
        let keys = || codecs().zip(pairs.iter().map(|pair| &pair["public_key"]));
        let jobs = keys().flat_map(|(codec, key)| {
            [
                point_job("point_decode", codec, json!({"representative": key})),
                point_job(
                    "point_encode",
                    codec,
                    json!({"point": base64(decode(codec, key))}),
                ),
            ]
        });
        let results = sender.send(way, &jobs.collect::<Vec<_>>()).await;
        for ((codec, key), results) in keys().zip(results.chunks(2)) {
            let (point, again) = (decode(codec, key), &results[1]["point_encode"]);
            assert_eq!(bytes(&results[0]["point_decode"]["point"]), point);
            assert_eq!(decode(codec, &again["representative"]), point);
        }
    }
}

/// On Curve25519 each form of one key decodes to that key plus one of eight points of small order.
#[tokio::test]
async fn a_supplied_key_is_encoded_afresh_with_a_part_of_small_order() {
    let server = TestServer::start(&[]).await;
    let (codec, key) = (Codec::Curve25519Squared, json!(base64([0xff; 32])));
    let jobs = vec![key_job("key_pair", codec, json!({"private_key": key})); 256];
    let results = Sender::new(&server).await.send(Way::HttpBatch, &jobs).await;
    let mut forms = HashSet::new();
    let mut points = HashSet::new();
    for result in &results {
        assert_eq!(result["key_pair"]["private_key"], key);
        forms.insert(bytes(&result["key_pair"]["public_key"]));
        points.insert(decode(codec, &result["key_pair"]["public_key"]));
    }
    assert_eq!((forms.len(), points.len()), (256, 8));
}

#[tokio::test]
async fn bad_input_names_its_cause_and_fails_alone() {
    use Codec::{Curve25519Elligator2 as SHORT, Curve25519Squared as LONG, P256Squared as P256};
    let of = |byte: u8, length: usize| base64(vec![byte; length]);
    let small = |u: u8| [&[u][..], &[0; 31]].concat();
    let no_form = (1..=u8::MAX).map(small).find(|point| {
        let encoded = Engine::default().encode_points(SHORT, &[point]);
        encoded[0] == Err(eccd_ffi::Error::NoRepresentative)
    });
    // The elements 1 and p - 1, whose images cancel.
    let minus_one = [
        &[0xff; 4][..],
        &[0, 0, 0, 1],
        &[0; 12],
        &[0xff; 11],
        &[0xfe],
    ]
    .concat();
    let identity = base64([&[0; 47][..], &[1], &[0; 16], &minus_one].concat());
    #[rustfmt::skip]
    let rows = [
        (json!({"key_pair": {"algorithm": "x25519", "encoding": "elligator"}}), "UNKNOWN_NAME", "elligator2, elligator-squared"),
        (json!({"key_pair": {"algorithm": "ecdh-p256", "encoding": "elligator2"}}), "UNUSED_FIELD", "only with x25519, x448"),
        (json!({"key_pair": {"algorithm": "hpke-x25519", "encoding": "elligator2"}}), "UNUSED_FIELD", "`encoding`"),
        (key_job("key_pair", SHORT, json!({"private_key": of(9, 32)})), "UNUSED_FIELD", "supplied key"),
        (key_job("key_pair", LONG, json!({"seed": of(9, 32)})), "UNUSED_FIELD", "`seed`"),
        (key_job("key_pair", LONG, json!({"private_key": of(9, 31)})), "INVALID_LENGTH", "private_key"),
        (key_job("key_pair", P256, json!({"private_key": of(0, 32)})), "INVALID_PRIVATE_KEY", "scalar"),
        (key_job("exchange", LONG, json!({"peer_public_key": of(9, 32)})), "INVALID_LENGTH", "peer_public_key must be encoded too: 64"),
        (key_job("exchange", SHORT, json!({"peer_public_key": of(0, 32)})), "LOW_ORDER_POINT", "low-order"),
        (key_job("exchange", P256, json!({"peer_public_key": identity})), "INVALID_POINT", "curve"),
        (json!({"exchange": {"algorithm": "ecdh-p384", "encoding": "elligator-squared", "peer_public_key": ""}}), "UNUSED_FIELD", "ecdh-p256"),
        (json!({"point_encode": {"encoding": "elligator2", "point": ""}}), "MISSING_FIELD", "`curve`"),
        (json!({"point_encode": {"curve": "p256", "point": ""}}), "MISSING_FIELD", "`encoding`"),
        (json!({"point_encode": {"curve": "x25519", "encoding": "elligator2"}}), "UNKNOWN_NAME", "curve25519, curve448"),
        (json!({"point_decode": {"curve": "curve448", "encoding": "elligator-squared"}}), "UNUSED_FIELD", "only with curve25519"),
        (point_job("point_encode", SHORT, json!({})), "MISSING_FIELD", "`point`"),
        (point_job("point_encode", SHORT, json!({"point": ""})), "INVALID_LENGTH", "point must be 32"),
        (point_job("point_encode", SHORT, json!({"point": base64(no_form.unwrap())})), "NO_REPRESENTATIVE", "half of all points"),
        (point_job("point_encode", LONG, json!({"point": base64(small(2))})), "INVALID_POINT", "curve"),
        (point_job("point_encode", P256, json!({"point": of(4, 65)})), "INVALID_POINT", "curve"),
        (point_job("point_decode", P256, json!({})), "MISSING_FIELD", "`representative`"),
        (point_job("point_decode", P256, json!({"representative": of(9, 64)})), "INVALID_LENGTH", "representative must be 96"),
        (point_job("point_decode", P256, json!({"representative": identity})), "INVALID_POINT", "curve"),
    ];
    let neighbours = Codec::ALL.iter().flat_map(|&codec| {
        let peer = of(9, codec.representative_len());
        [
            key_job("exchange", codec, json!({"peer_public_key": peer})),
            point_job("point_decode", codec, json!({"representative": peer})),
        ]
    });
    let jobs = rows.iter().map(|row| row.0.clone()).chain(neighbours);
    let jobs: Vec<_> = jobs.collect();
    let server = TestServer::start(&[]).await;
    let mut sender = Sender::new(&server).await;
    for way in Way::ALL {
        let results = sender.send(way, &jobs).await;
        for ((job, reason, words), result) in rows.iter().zip(&results) {
            let error = &result["error"];
            let message = error["message"].as_str().unwrap_or_default();
            assert!(
                error["reason"] == *reason && message.contains(words),
                "{way:?} {job} gave {result}"
            );
        }
        for result in &results[rows.len()..] {
            assert!(result["error"].is_null(), "{way:?} {result}");
        }
    }
}

#[tokio::test]
async fn the_server_describes_and_counts_them() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let info = http.get("/v1/info").await.json();
    let p256 = json!({
        "curve": "p256", "algorithm": "ecdh-p256", "encoding": "elligator-squared", "representative_bytes": 96,
    });
    assert!(info["encodings"].as_array().unwrap().contains(&p256));
    let schema = http.get("/openapi.json").await.json();
    assert!(schema["paths"]["/v1/point/decode"]["post"].is_object());
    let exchange = &schema["components"]["schemas"]["ExchangeRequest"];
    assert_eq!(exchange["properties"]["encoding"]["type"], "string");

    let fields = json!({"peer_public_key": base64([9; 96])});
    let job = key_job("exchange", Codec::P256Squared, fields);
    http.post("/v1/exchange", &job["exchange"]).await;
    let metrics = server.metrics_text();
    for kernel in ["p256_squared_decode", "p256_squared_keygen", "p256_ecdh"] {
        let line = format!("eccd_lane_jobs_total{{kernel=\"{kernel}\",lanes=\"1\"}} 1\n");
        assert!(metrics.contains(&line), "{kernel} in {metrics}");
    }
}
