//! A server with stored keys, called without `async`, and a reference for its answers.

use bytes::Bytes;
use eccd::{Caller, Config, Service};
use eccd_proto::v1::{job::Request, job_result::Response};
use eccd_testing::TestServer;
use http::HeaderMap;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http2::{SendRequest, handshake};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::json;
use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};

use crate::ways::base64;

/// Each is named after its algorithm, and has the [`private_key`]s 1 and 2 as its versions.
pub const STORED_KEYS: [&str; 3] = ["ed25519", "ecdsa-p256", "hpke-x25519"];

/// In range for every algorithm with keys of this length, and the same in every run.
pub fn private_key(number: u8, len: usize) -> Vec<u8> {
    let mut key = vec![0; len];
    fastrand::Rng::with_seed(number.into()).fill(&mut key[1..len - 1]);
    key
}

/// A job's response as protobuf, or the reason for its error.
pub type Answer = Result<Vec<u8>, String>;

pub fn answer_of(response: Response) -> Answer {
    if let Response::Error(error) = response {
        return Err(error.reason);
    }
    let mut bytes = Vec::new();
    response.write_bare_protobuf(&mut bytes);
    Ok(bytes)
}

pub struct Rig {
    server: TestServer,
    connection: SendRequest<Full<Bytes>>,
    caller: Caller,
    /// The portable back end, a job at a time.
    reference: Service,
    runtime: Runtime,
}

fn service(runtime: &Runtime, backend: &str, lanes: &str) -> Service {
    let config = Config::from_flags(&["--backend", backend, "--max-lanes", lanes]).unwrap();
    runtime.block_on(async { Service::new(&config.compute, &config.limits).unwrap() })
}

impl Rig {
    pub fn new() -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let (server, connection) = runtime.block_on(async {
            let server = TestServer::start(&[]).await;
            let socket = TcpStream::connect(server.address()).await.unwrap();
            socket.set_nodelay(true).unwrap();
            let opened = handshake(TokioExecutor::new(), TokioIo::new(socket)).await;
            let (connection, driver) = opened.unwrap();
            tokio::spawn(driver);
            (server, connection)
        });
        let rig = Self {
            caller: Caller::authenticate(server.custody(), server.admin_token()).unwrap(),
            reference: service(&runtime, "portable", "1"),
            server,
            connection,
            runtime,
        };
        for name in STORED_KEYS {
            let [first, second] = [1, 2].map(|version| base64(private_key(version, 32)));
            let create = json!({"name": name, "algorithm": name, "private_key": first});
            let rotate = json!({"private_key": second});
            for (path, body) in [(String::new(), create), (format!("/{name}/rotate"), rotate)] {
                let (status, _) = rig.http(&format!("/v1/keys{path}"), body.to_string().as_bytes());
                assert_eq!(status, 200);
            }
        }
        rig
    }

    pub fn service(&self, backend: &str, lanes: &str) -> Service {
        service(&self.runtime, backend, lanes)
    }

    fn post(&self, path: &str, content_type: &str, body: Vec<u8>) -> (u16, HeaderMap, Bytes) {
        let request = http::Request::post(format!("http://localhost{path}"))
            .header("content-type", content_type)
            .header(
                "authorization",
                format!("Bearer {}", self.server.admin_token()),
            )
            .body(Full::from(body));
        self.send(request.unwrap())
    }

    /// The status, the headers with the trailers, and the body.
    pub fn send(&self, request: http::Request<Full<Bytes>>) -> (u16, HeaderMap, Bytes) {
        self.runtime.block_on(async {
            let response = self.connection.clone().send_request(request).await;
            let (mut head, body) = response.expect("the server answers").into_parts();
            let body = body.collect().await.expect("the answer is whole");
            head.headers
                .extend(body.trailers().cloned().unwrap_or_default());
            (head.status.as_u16(), head.headers, body.to_bytes())
        })
    }

    pub fn http(&self, path: &str, body: &[u8]) -> (u16, Bytes) {
        let (status, _, body) = self.post(path, "application/json", body.to_vec());
        assert!(status < 500, "{status}: {body:?}");
        (status, body)
    }

    pub fn grpc(&self, path: &str, message: &[u8]) -> Answer {
        let prefix = |len: usize| [&[0][..], &(len as u32).to_be_bytes()].concat();
        let framed = [&prefix(message.len()), message].concat();
        let (_, headers, body) = self.post(path, "application/grpc", framed);
        if headers["grpc-status"] != "0" {
            let reason = headers[eccd_proto::REASON_METADATA].to_str().unwrap();
            return Err(reason.into());
        }
        assert_eq!(body[..5], prefix(body.len() - 5));
        Ok(body[5..].to_vec())
    }

    pub fn run_on(&self, service: &Service, requests: &[Request]) -> Vec<Response> {
        let jobs = requests.iter().cloned().map(Ok).collect();
        let outcomes = self.runtime.block_on(service.run_batch(&self.caller, jobs));
        let respond = |outcome: eccd_engine::Outcome| {
            outcome.unwrap_or_else(|error| Response::Error(error.into()))
        };
        outcomes.unwrap().into_iter().map(respond).collect()
    }

    pub fn run_alone(&self, request: &Request) -> Response {
        let requests = std::slice::from_ref(request);
        self.run_on(&self.reference, requests).remove(0)
    }

    /// Each of `answers` must be what `request` gets alone, unless that has random parts.
    pub fn check(&self, request: &Request, answers: impl IntoIterator<Item = Answer>) -> bool {
        let expected = answer_of(self.run_alone(request));
        assert_ne!(expected, Err("INTERNAL".into()), "{request:?}");
        let mut is_random = None;
        for answer in answers.into_iter().filter(|answer| *answer != expected) {
            // Some answers have only a few random bits.
            let differs = || (0..64).any(|_| answer_of(self.run_alone(request)) != expected);
            assert!(
                answer.is_ok() && *is_random.get_or_insert_with(differs),
                "{request:?}\n     got {answer:02x?}\nexpected {expected:02x?}"
            );
        }
        expected.is_ok()
    }
}
