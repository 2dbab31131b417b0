//! What the port offers besides jobs, and gRPC's framing.

use bytes::Bytes;
use eccd_proto::v1::{BatchRequest, BatchResponse, job_result::Response};
use eccd_testing::{TestServer, metric};
use futures_util::{StreamExt, stream};
use prost::Message;
use serde_json::json;
use tonic::transport::Endpoint;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_request, server_reflection_response,
};

use crate::http::{Http, until};
use crate::ways::{grpc, typed};

const HEALTH_WATCH: &str = "/grpc.health.v1.Health/Watch";

pub fn framed(message: &[u8]) -> Vec<u8> {
    [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat()
}

pub fn hash_batch(jobs: usize) -> BatchRequest {
    BatchRequest {
        jobs: vec![typed(&json!({"hash": {"algorithm": "sha512", "message": ""}})); jobs],
    }
}

/// Starts a call on a connection of its own, whose window lets in 64 KiB of unread answers. `rpc` is
/// a method of `Ecc`, or a whole path.
pub async fn raw_call(
    server: &TestServer,
    rpc: &str,
) -> (h2::client::ResponseFuture, h2::SendStream<Bytes>) {
    raw_call_within(server, rpc, None).await
}

/// As [`raw_call`], with this `grpc-timeout`, which only the server heeds.
pub async fn raw_call_within(
    server: &TestServer,
    rpc: &str,
    timeout: Option<&str>,
) -> (h2::client::ResponseFuture, h2::SendStream<Bytes>) {
    let socket = tokio::net::TcpStream::connect(server.address())
        .await
        .unwrap();
    socket.set_nodelay(true).unwrap();
    let (client, connection) = h2::client::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let service = if rpc.contains('/') {
        ""
    } else {
        "/ecc.v1.Ecc/"
    };
    let request = http::Request::post(format!("{}{service}{rpc}", server.url()))
        .header("content-type", "application/grpc");
    let request = timeout.into_iter().fold(request, |request, time| {
        request.header("grpc-timeout", time)
    });
    client
        .ready()
        .await
        .unwrap()
        .send_request(request.body(()).unwrap(), false)
        .unwrap()
}

/// The answer's bytes, and the reason of its error if it has one.
pub async fn raw_answer(response: h2::client::ResponseFuture) -> (Vec<u8>, Option<String>) {
    let (head, mut body) = response.await.unwrap().into_parts();
    let mut bytes = Vec::new();
    while let Some(data) = body.data().await {
        bytes.extend_from_slice(&data.unwrap());
    }
    let status = body.trailers().await.unwrap().unwrap_or(head.headers);
    let reason = status
        .get("eccd-reason")
        .map(|reason| reason.to_str().unwrap().to_owned());
    assert_eq!(status["grpc-status"] == "0", reason.is_none());
    (bytes, reason)
}

async fn exchange(server: &TestServer, rpc: &str, frames: &[&[u8]]) -> (Vec<u8>, Option<String>) {
    let (response, mut sender) = raw_call(server, rpc).await;
    for (index, frame) in frames.iter().enumerate() {
        sender
            .send_data(frame.to_vec().into(), index + 1 == frames.len())
            .unwrap();
    }
    raw_answer(response).await
}

#[tokio::test]
async fn grpc_messages_may_be_cut_anywhere() {
    let server = TestServer::start(&[]).await;
    let message = framed(&hash_batch(2).encode_to_vec());
    let (answer, _) = exchange(&server, "Batch", &[&message]).await;
    assert_eq!(
        BatchResponse::decode(&answer[5..]).unwrap().results.len(),
        2
    );
    for step in [1, 4, 7, message.len() + 2] {
        let messages = message.repeat(3);
        let frames: Vec<_> = messages.chunks(step).collect();
        assert_eq!(
            exchange(&server, "Stream", &frames).await,
            (answer.repeat(3), None)
        );
    }
}

#[tokio::test]
async fn faulty_grpc_messages() {
    let server = TestServer::start(&["--max-batch-jobs", "3"]).await;
    let good = framed(&hash_batch(1).encode_to_vec());
    let (answer, _) = exchange(&server, "Batch", &[&good]).await;
    for (message, reason) in [
        (framed(b"\x0a\x7fshort"), "INVALID_PROTOBUF"),
        (framed(&hash_batch(4).encode_to_vec()), "TOO_MANY_JOBS"),
        (vec![1, 0, 0, 0, 0], "UNKNOWN_METHOD"),
        (vec![0, 0xff, 0xff, 0xff, 0xff], "BODY_TOO_LARGE"),
        (vec![0, 0, 0, 0, 9, 1], "INCOMPLETE_BODY"),
    ] {
        assert_eq!(
            exchange(&server, "Batch", &[&message]).await,
            (vec![], Some(reason.into()))
        );
        let after_a_good_one = [&good[..], &message].concat();
        assert_eq!(
            exchange(&server, "Stream", &[&after_a_good_one]).await,
            (answer.clone(), Some(reason.into()))
        );
    }
    assert_eq!(
        exchange(&server, "Batch", &[&good, &good]).await.1.unwrap(),
        "INVALID_PROTOBUF"
    );
    assert_eq!(
        exchange(&server, "Nothing", &[&good]).await.1.unwrap(),
        "UNKNOWN_METHOD"
    );

    let name_is_not_utf8 = framed(b"\x0a\x01\xff");
    let answer = exchange(&server, "/ecc.v1.Admin/GetKey", &[&name_is_not_utf8]).await;
    assert_eq!(answer.1.unwrap(), "INVALID_PROTOBUF");

    // A job whose algorithm is not UTF-8, an empty job, then a good one.
    let mixed = [b"\x0a\x05\x12\x03\x0a\x01\xff\x0a\x00", &good[5..]].concat();
    let (answer, _) = exchange(&server, "Batch", &[&framed(&mixed)]).await;
    let reasons = BatchResponse::decode(&answer[5..])
        .unwrap()
        .results
        .into_iter()
        .map(|result| match result.response {
            Some(Response::Error(error)) => error.reason,
            _ => "none".into(),
        });
    assert_eq!(
        Vec::from_iter(reasons),
        ["INVALID_PROTOBUF", "MISSING_FIELD", "none"]
    );
}

#[tokio::test]
async fn info_is_the_same_over_both_protocols() {
    let server = TestServer::start(&[
        "--max-lanes",
        "1",
        "--backend",
        "Portable",
        "--max-body-bytes",
        "1MiB",
    ])
    .await;
    let info = Http::connect(server.address())
        .await
        .get("/v1/info")
        .await
        .json();
    assert_eq!(
        info,
        serde_json::to_value(grpc(&server).info().await.unwrap()).unwrap()
    );
    assert_eq!(
        (&info["backend"], &info["lanes"]),
        (&json!("portable"), &json!(1))
    );
    assert_eq!(info["limits"]["max_body_bytes"], 1 << 20);
    assert!(
        info["algorithms"]
            .as_array()
            .unwrap()
            .contains(&json!("hpke-x25519"))
    );
}

#[tokio::test]
async fn reflection_lists_the_services() {
    let server = TestServer::start(&[]).await;
    let channel = Endpoint::new(server.url()).unwrap().connect_lazy();
    let message_request = Some(server_reflection_request::MessageRequest::ListServices(
        String::new(),
    ));
    let requests = stream::iter([ServerReflectionRequest {
        host: String::new(),
        message_request,
    }]);
    let mut answers = ServerReflectionClient::new(channel)
        .server_reflection_info(requests)
        .await
        .unwrap()
        .into_inner();
    let answer = answers.message().await.unwrap().unwrap().message_response;
    let Some(server_reflection_response::MessageResponse::ListServicesResponse(list)) = answer
    else {
        panic!("{answer:?}")
    };
    assert!(
        list.service
            .iter()
            .any(|service| service.name == "ecc.v1.Ecc")
    );
    assert!(answers.message().await.unwrap().is_none());
}

/// Their answers have no bound, and plain HTTP's are collected whole.
#[tokio::test]
async fn health_and_reflection_are_for_grpc_alone() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    for path in [
        HEALTH_WATCH,
        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    ] {
        let reply = http.request("POST", path, "", framed(b"")).await;
        reply.assert_error(404, "UNKNOWN_ROUTE");
    }
}

#[tokio::test]
async fn health_watches_use_up_neither_streams_nor_health_checks() {
    let server = TestServer::start(&["--max-streams", "1"]).await;
    let (watch, mut sender) = raw_call(&server, HEALTH_WATCH).await;
    sender.send_data(framed(b"").into(), true).unwrap();
    let _watch = watch.await.unwrap();
    let (second, _sender) = raw_call(&server, HEALTH_WATCH).await;
    assert_eq!(raw_answer(second).await.1.unwrap(), "TOO_MANY_STREAMS");
    for rpc in ["Stream", "/grpc.health.v1.Health/Check"] {
        assert_eq!(exchange(&server, rpc, &[&framed(b"")]).await.1, None);
    }
}

#[tokio::test]
async fn grpc_health_follows_a_shutdown() {
    let server = TestServer::start(&["--shutdown-delay", "1h"]).await;
    let mut health = HealthClient::new(Endpoint::new(server.url()).unwrap().connect_lazy());
    let watch = health
        .watch(HealthCheckRequest {
            service: "ecc.v1.Ecc".into(),
        })
        .await
        .unwrap();
    let mut statuses = watch.into_inner().map(|answer| answer.unwrap().status());
    assert_eq!(statuses.next().await, Some(ServingStatus::Serving));
    let address = server.address();
    tokio::spawn(server.shut_down());
    assert_eq!(statuses.next().await, Some(ServingStatus::NotServing));

    Http::connect(address)
        .await
        .get("/readyz")
        .await
        .assert_error(503, "SHUTTING_DOWN");
    let reply = Http::connect(address).await.get("/v1/info").await;
    assert!(
        reply.status == 200 && reply.headers.contains("connection: close"),
        "{reply:?}"
    );
}

#[tokio::test]
async fn web_pages_are_kept_out() {
    let server = TestServer::start(&[]).await;
    for (address, path) in [
        (server.address(), "/v1/info"),
        (server.metrics_address(), "/metrics"),
    ] {
        let mut http = Http::connect(address).await;
        assert_eq!(http.get(path).await.status, 200);
        http.request("GET", path, "Origin: http://localhost\r\n", "")
            .await
            .assert_error(403, "ORIGIN_REFUSED");
        http.send(format!("GET {path} HTTP/1.1\r\nHost: rebound.test\r\n\r\n"))
            .await;
        http.reply().await.assert_error(403, "HOST_REFUSED");
    }
}

#[tokio::test]
async fn require_token_leaves_only_the_probes_open() {
    let server = TestServer::start(&["--require-token"]).await;
    let mut http = Http::connect(server.address()).await;
    let reply = http.post("/v1/batch", r#"{"jobs":[]}"#).await;
    reply.assert_error(401, "TOKEN_REQUIRED");
    assert!(reply.headers.contains("www-authenticate: bearer"));
    http.request("GET", "/v1/info", "Authorization: Bearer guess\r\n", "")
        .await
        .assert_error(401, "INVALID_TOKEN");
    assert_eq!(
        grpc(&server).info().await.unwrap_err().reason,
        "TOKEN_REQUIRED"
    );
    assert_eq!(
        (
            http.get("/healthz").await.status,
            http.get("/readyz").await.status
        ),
        (200, 200)
    );
}

#[tokio::test]
async fn metrics_count_what_happened_and_hold_no_text_of_callers() {
    let server = TestServer::start(&["--max-lanes", "1"]).await;
    let mut http = Http::connect(server.address()).await;
    let job = |algorithm| json!({"hash": {"algorithm": algorithm, "message": ""}});
    http.post(
        "/v1/batch",
        json!({"jobs": [job("sha256"), job("sha256"), job("mine"), {"mine": {}}]}),
    )
    .await;
    http.get("/mine").await;
    let text = Http::connect(server.metrics_address())
        .await
        .get("/metrics")
        .await
        .body;
    for (series, value) in [
        (r#"eccd_jobs_total{code="OK",job="hash"}"#, 2.0),
        (
            r#"eccd_jobs_total{code="INVALID_ARGUMENT",job="hash"}"#,
            1.0,
        ),
        (
            r#"eccd_jobs_total{code="INVALID_ARGUMENT",job="unknown"}"#,
            1.0,
        ),
        (r#"eccd_lane_calls_total{kernel="sha256",lanes="1"}"#, 2.0),
        (
            r#"eccd_request_duration_seconds_count{method="batch",transport="http"}"#,
            1.0,
        ),
        ("eccd_queue_wait_seconds_count", 1.0),
        ("eccd_open_connections", 1.0),
        ("eccd_build_info", 1.0),
    ] {
        assert_eq!(metric(&text, series), value, "{series}");
    }
    assert!(!text.contains("mine"));
}

#[tokio::test]
async fn a_health_watch_of_an_unknown_service_says_so_and_stays_open() {
    let server = TestServer::start(&[]).await;
    let mut health = HealthClient::new(Endpoint::new(server.url()).unwrap().connect_lazy());
    let unknown = || HealthCheckRequest {
        service: "other".into(),
    };
    assert_eq!(
        health.check(unknown()).await.unwrap_err().code(),
        tonic::Code::NotFound
    );
    let mut watch = health.watch(unknown()).await.unwrap().into_inner();
    let status = watch.message().await.unwrap().unwrap().status();
    assert_eq!(status, ServingStatus::ServiceUnknown);
    server.shut_down().await;
    assert_eq!(
        watch.message().await.unwrap_err().code(),
        tonic::Code::Unavailable
    );
}

#[tokio::test]
async fn reflection_answers_each_question_in_turn_and_ends_at_an_unknown_one() {
    let server = TestServer::start(&[]).await;
    let questions = ["ecc.v1.Ecc", "grpc.health.v1.Health", "other"].map(|symbol| {
        let symbol = server_reflection_request::MessageRequest::FileContainingSymbol(symbol.into());
        ServerReflectionRequest {
            host: String::new(),
            message_request: Some(symbol),
        }
    });
    let mut client =
        ServerReflectionClient::new(Endpoint::new(server.url()).unwrap().connect_lazy());
    let answers = client.server_reflection_info(stream::iter(questions.clone()));
    let mut answers = answers.await.unwrap().into_inner();
    for question in &questions[..2] {
        let answer = answers.message().await.unwrap().unwrap();
        assert_eq!(answer.original_request.as_ref(), Some(question));
    }
    assert_eq!(
        answers.message().await.unwrap_err().code(),
        tonic::Code::NotFound
    );
}

#[tokio::test]
async fn a_refused_compression_names_what_is_accepted() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let headers = "Content-Type: application/grpc\r\ngrpc-encoding: gzip\r\n";
    let reply = http
        .request("POST", "/ecc.v1.Ecc/Hash", headers, [1, 0, 0, 0, 0])
        .await;
    for header in ["grpc-status: 12\r\n", "grpc-accept-encoding: identity\r\n"] {
        assert!(reply.headers.contains(header), "{reply:?}");
    }
}

#[tokio::test]
async fn commas_in_a_text_are_not_a_list() {
    let server = TestServer::start(&[]).await;
    let mut http = Http::connect(server.address()).await;
    let dst = format!("\\\"{}", ",".repeat(5000));
    let job = json!({"suite": "P256_XMD:SHA-256_SSWU_RO_", "dst": dst, "message": ""});
    let point = http.post("/v1/hash-to-curve", &job).await.json();
    let batch = http
        .post("/v1/batch", json!({"jobs": [{"hash_to_curve": job}]}))
        .await;
    assert!(point["point"].is_string(), "{point}");
    assert_eq!(batch.json()["results"][0]["hash_to_curve"], point);
}
#[tokio::test]
async fn a_stale_store_turns_readiness_off_and_shows_its_age() {
    let server = TestServer::start(&["--max-staleness", "2s"]).await;
    let mut http = Http::connect(server.metrics_address()).await;
    let mut health = HealthClient::new(Endpoint::new(server.url()).unwrap().connect_lazy());
    std::fs::remove_file(server.directory().join("keys.db")).unwrap();
    until(async || http.get("/readyz").await.status == 503).await;
    http.get("/readyz")
        .await
        .assert_error(503, "STORE_UNAVAILABLE");
    assert!(metric(&http.get("/metrics").await.body, "eccd_store_age_seconds") > 0.0);
    assert_eq!(http.get("/healthz").await.status, 200);
    let answer = health.check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(answer.get_ref().status(), ServingStatus::NotServing);
}
