//! Whatever one caller does, the others are still served.

use bytes::Bytes;
use eccd_testing::TestServer;
use futures_util::stream::{FuturesUnordered, StreamExt};
use h2::client::{ResponseFuture, SendRequest};
use prost::Message;
use serde_json::{Value, json};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_request::MessageRequest,
};

use crate::client::Client;
use crate::http::{Http, head, until};
use crate::limits::{admin_of, batch, until_value, value};
use crate::protocols::{framed, hash_batch};

const REFLECTION: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";

fn bearer(client: &Client) -> String {
    format!(
        "Authorization: Bearer {}\r\n",
        client.token.as_ref().unwrap()
    )
}

/// A server that waits an hour for a slow peer, with its admin and two tokens.
async fn patient_server(flags: &[&str]) -> (TestServer, Client, [Client; 2]) {
    let server = TestServer::start(&[&["--io-timeout", "1h"], flags].concat()).await;
    let admin = admin_of(&server);
    let greedy = admin.create_token("greedy", &[], &["*"]).await;
    let modest = admin.create_token("modest", &[], &["*"]).await;
    until_value(&server, "eccd_open_connections", |open| open == 0.0).await;
    (server, admin, [greedy, modest])
}

/// An HTTP/2 connection that lets no byte of any answer's body in.
async fn deaf_connection(server: &TestServer) -> SendRequest<Bytes> {
    let socket = tokio::net::TcpStream::connect(server.address())
        .await
        .unwrap();
    let mut builder = h2::client::Builder::new();
    let (client, connection) = builder
        .initial_window_size(0)
        .handshake(socket)
        .await
        .unwrap();
    tokio::spawn(connection);
    client
}

/// Leaves the request open. `None` if the server has closed the connection.
async fn begin(
    connection: &SendRequest<Bytes>,
    path: &str,
    body: &[u8],
) -> Option<(ResponseFuture, h2::SendStream<Bytes>)> {
    let request = http::Request::builder().uri(format!("http://localhost{path}"));
    let request = match path.starts_with("/grpc.") || path.starts_with("/ecc.") {
        true => request
            .method("POST")
            .header("content-type", "application/grpc"),
        false => request,
    };
    let mut connection = connection.clone().ready().await.ok()?;
    let is_get = request.method_ref().unwrap() == "GET";
    let (response, mut sender) = connection
        .send_request(request.body(()).unwrap(), is_get)
        .ok()?;
    if !is_get {
        sender.send_data(body.to_vec().into(), false).ok()?;
    }
    Some((response, sender))
}

#[tokio::test]
async fn declared_bodies_that_never_come_hold_no_memory() {
    let (server, _, [greedy, _]) = patient_server(&[]).await;
    let mut silent = Vec::new();
    for _ in 0..20 {
        let mut http = Http::connect(server.address()).await;
        let headers = bearer(&greedy) + "Expect: 100-continue\r\n";
        http.send(head("POST", "/v1/batch", &headers, 30 << 20))
            .await;
        assert_eq!(http.reply().await.status, 100);
        silent.push(http);
    }
    assert!(value(&server, "eccd_queued_bytes") < 1e6);
}

#[tokio::test]
async fn unfinished_bodies_leave_memory_for_other_tokens_and_for_revocation() {
    let (server, admin, [greedy, modest]) = patient_server(&["--max-queued-bytes", "4MiB"]).await;
    let mut unfinished = Vec::new();
    for length in [100_000, 5_000] {
        let refused = r#"eccd_rejected_total{reason="MEMORY_FULL"}"#;
        let before = value(&server, refused);
        while value(&server, refused) == before {
            let held = value(&server, "eccd_queued_bytes");
            let mut http = Http::connect(server.address()).await;
            let start = head("POST", "/v1/batch", &bearer(&greedy), length + 1);
            http.send(start + &" ".repeat(length)).await;
            unfinished.push(http);
            until(async || {
                value(&server, "eccd_queued_bytes") > held + 3.0 * length as f64
                    || value(&server, refused) > before
            })
            .await;
        }
    }
    assert!(value(&server, "eccd_queued_bytes") > 2e6);
    modest.ok("POST /v1/batch", batch(100)).await;
    admin.ok("DELETE /v1/tokens/greedy", Value::Null).await;
}

#[tokio::test]
async fn what_strangers_leave_unread_or_unfinished_is_inside_their_eighth_of_the_budget() {
    let symbol = MessageRequest::FileContainingSymbol("ecc.v1.Ecc".into());
    let question = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(symbol),
    };
    for (path, body) in [
        (REFLECTION, framed(&question.encode_to_vec()).repeat(5)),
        ("/grpc.health.v1.Health/Check", vec![0, 0, 0, 0, 9]),
        ("/openapi.json", vec![]),
        ("/healthz", vec![]),
        ("/v1/info", vec![]),
    ] {
        let flags = ["--max-queued-bytes", "4MiB", "--require-token"];
        let (server, _, [_, modest]) = patient_server(&flags).await;
        let (connection, mut calls) = (deaf_connection(&server).await, Vec::new());
        let mut most = 0_f64;
        while calls.len() < 200
            && let Some(call) = begin(&connection, path, &body).await
        {
            calls.push(call);
            tokio::task::yield_now().await;
            most = most.max(value(&server, "eccd_queued_bytes"));
        }
        // Calls are refused, ended or cut off once the eighth is used up.
        let was_stopped = async |response: &mut ResponseFuture| match response.await {
            Ok(response) if path == REFLECTION => response.into_body().trailers().await.is_ok(),
            Ok(response) => {
                response.status() == 429 || response.headers().contains_key("eccd-reason")
            }
            Err(_) => true,
        };
        let verdicts = calls.iter_mut().map(|(response, _)| was_stopped(response));
        let verdicts = FuturesUnordered::from_iter(verdicts);
        assert!(verdicts.any(std::future::ready).await, "{path}");
        // An eighth, and the few refusals that a connection is excused.
        let most = most.max(value(&server, "eccd_queued_bytes"));
        assert!(most < 6e5, "{path}: {most}");
        modest.ok("POST /v1/batch", batch(1000)).await;
        assert_eq!(
            modest.with(None).send("GET /v1/info", Value::Null).await.0,
            401
        );
        assert_eq!(
            Http::connect(server.address())
                .await
                .get("/readyz")
                .await
                .status,
            200
        );
    }
}

#[tokio::test]
async fn input_behind_an_unread_answer_is_paid_for() {
    let (server, ..) = patient_server(&[]).await;
    let connection = deaf_connection(&server).await;
    let message = framed(&hash_batch(1).encode_to_vec());
    let (_response, mut sender) = begin(&connection, "/ecc.v1.Ecc/Stream", &message)
        .await
        .unwrap();
    until_value(&server, "eccd_jobs_total", |jobs| jobs == 1.0).await;
    sender
        .send_data(message.repeat(15_000).into(), false)
        .unwrap();
    until_value(&server, "eccd_queued_bytes", |bytes| bytes > 150_000.0).await;
    assert_eq!(value(&server, "eccd_jobs_total"), 1.0);
    sender.send_reset(h2::Reason::CANCEL);
    until_value(&server, "eccd_queued_bytes", |bytes| bytes == 0.0).await;
}

#[tokio::test]
async fn answers_far_longer_than_their_jobs_stop_at_the_budget() {
    let (_server, _, [greedy, _]) = patient_server(&["--max-queued-bytes", "2MiB"]).await;
    let jobs = vec![json!({"key_pair": {"algorithm": "?"}}); 4000];
    let answer = greedy.ok("POST /v1/batch", json!({"jobs": jobs})).await;
    let reason = |job: usize| answer["results"][job]["error"]["reason"].as_str().unwrap();
    assert_eq!(
        [reason(0), reason(3999)],
        ["UNKNOWN_NAME", "BODY_TOO_LARGE"]
    );
}

#[tokio::test]
async fn strangers_who_use_up_their_share_get_nobody_elses_connection_closed() {
    let (server, _, [_, modest]) = patient_server(&["--max-queued-bytes", "1MiB"]).await;
    let connection = deaf_connection(&server).await;
    let request = http::Request::post("http://localhost/ecc.v1.Ecc/Stream")
        .header("content-type", "application/grpc")
        .header("authorization", format!("Bearer {}", modest.token.unwrap()));
    let mut ready = connection.clone().ready().await.unwrap();
    let (stream, mut sender) = ready
        .send_request(request.body(()).unwrap(), false)
        .unwrap();
    let mut answers = stream.await.unwrap().into_body();
    // Unfinished calls without a token, as a proxy would pass them on.
    let mut calls = Vec::new();
    for _ in 0..60 {
        calls.extend(begin(&connection, "/grpc.health.v1.Health/Check", b"").await);
    }
    let (refused, _) = calls.pop().unwrap();
    assert_eq!(
        refused.await.unwrap().headers()["eccd-reason"],
        "MEMORY_FULL"
    );
    sender.send_data(Bytes::new(), true).unwrap();
    assert_eq!(
        answers.trailers().await.unwrap().unwrap()["grpc-status"],
        "0"
    );
}

#[tokio::test]
async fn connections_that_once_had_many_calls_open_cannot_pile_up() {
    let (server, ..) = patient_server(&["--max-queued-bytes", "16MiB"]).await;
    let (mut connections, mut was_closed) = (Vec::new(), false);
    // Strangers have tables for 512 calls, and each of these takes nearly 200.
    for _ in 0..4 {
        let (connection, mut calls) = (deaf_connection(&server).await, Vec::new());
        for _ in 0..200 {
            calls.extend(begin(&connection, REFLECTION, b"").await);
        }
        for (response, _) in &mut calls {
            was_closed |= response.await.is_err();
        }
        assert_eq!(was_closed, connections.len() >= 2);
        connections.push(connection);
    }
}

/// Opens connections that have each had an answer.
async fn occupy(server: &TestServer, count: usize, headers: &str) -> Vec<Http> {
    let mut connections = Vec::new();
    for _ in 0..count {
        let mut http = Http::connect(server.address()).await;
        assert_eq!(
            http.request("GET", "/v1/info", headers, "").await.status,
            200
        );
        connections.push(http);
    }
    connections
}

#[tokio::test]
async fn connections_without_a_token_give_way_to_one_with() {
    let (server, _, [greedy, _]) = patient_server(&["--max-connections", "4"]).await;
    let strangers = occupy(&server, 4, "").await;
    // These fill the lobby and the system's queue, and say nothing.
    let mut silent = Vec::new();
    for _ in 0..40 {
        silent.push(Http::connect(server.address()).await);
    }
    let _seated = occupy(&server, 4, &bearer(&greedy)).await;
    for mut stranger in strangers {
        assert!(stranger.try_reply().await.is_none());
    }
}

#[tokio::test]
async fn an_idle_stranger_gives_way_to_any_newcomer() {
    let server = TestServer::start(&["--max-connections", "1"]).await;
    let mut idle = occupy(&server, 1, "").await;
    until(async || {
        Http::connect(server.address())
            .await
            .get("/v1/info")
            .await
            .status
            == 200
    })
    .await;
    assert!(idle[0].try_reply().await.is_none());
}

#[tokio::test]
async fn tokens_share_the_connections_and_probes_and_revocation_always_get_in() {
    let (server, admin, [greedy, modest]) = patient_server(&["--max-connections", "4"]).await;
    let _greedy = occupy(&server, 4, &bearer(&greedy)).await;
    let full = "429 TOO_MANY_CONNECTIONS";
    assert_eq!(greedy.verdict("GET /v1/info", Value::Null).await, full);
    let _modest = occupy(&server, 2, &bearer(&modest)).await;
    assert_eq!(modest.verdict("GET /v1/info", Value::Null).await, full);
    assert_eq!(
        Http::connect(server.address())
            .await
            .get("/readyz")
            .await
            .status,
        200
    );
    admin.ok("DELETE /v1/tokens/greedy", Value::Null).await;
}
