//! Answers in Vault's form.

use std::sync::mpsc;
use std::time::{Duration, UNIX_EPOCH};

use axum::response::{IntoResponse, Response};
use base64_simd::{STANDARD, URL_SAFE_NO_PAD};
use eccd_engine::Answered;
use eccd_engine::error::{Code, Error, Reason};
use eccd_proto::v1::job_result::Response as JobResponse;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Method, StatusCode};
use serde::Serialize;
use serde_json::{Value, json};

use crate::adapters::uuid::Uuid;
use crate::serve::{Answer, Answers};

const JSON: HeaderValue = HeaderValue::from_static("application/json");

pub(super) fn failure(method: &Method, error: &Error) -> Response {
    let status = match (error.code(), error.reason) {
        (Code::Unauthenticated, _) => StatusCode::FORBIDDEN,
        (_, Reason::KeyNotFound) if method != Method::GET => StatusCode::BAD_REQUEST,
        (_, Reason::VersionNotFound | Reason::NotExportable) => StatusCode::BAD_REQUEST,
        (code, _) => code.http(),
    };
    let body = json!({"errors": [error.message]}).to_string();
    let mut response = (status, [(CONTENT_TYPE, JSON)], body).into_response();
    if matches!(error.code(), Code::ResourceExhausted | Code::Unavailable) {
        response
            .headers_mut()
            .insert(RETRY_AFTER, HeaderValue::from(1));
    }
    response
}

/// An answer up to the members that differ, with room for a short one.
fn head() -> Vec<u8> {
    let mut text = Vec::with_capacity(384);
    text.extend(br#"{"request_id":""#);
    text.extend(Uuid::for_request().as_str().as_bytes());
    text.extend(br#"","lease_id":"","renewable":false,"lease_duration":0,"wrap_info":null,"#);
    text
}

/// An answer up to the value of `data`.
fn begin() -> Vec<u8> {
    let mut text = head();
    text.extend(br#""warnings":null,"auth":null,"data":"#);
    text
}

fn end(mut parts: Vec<Vec<u8>>, rest: &[u8]) -> Answer {
    parts.last_mut().expect("it has been begun").extend(rest);
    let mut answer = Answer::new(parts);
    answer.headers_mut().insert(CONTENT_TYPE, JSON);
    answer
}

fn write(text: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(text, value).expect("its maps have string keys");
}

pub(super) fn success(data: Value) -> Answer {
    let mut text = begin();
    write(&mut text, &data);
    end(vec![text], b"}")
}

pub(super) fn warned(data: Value, warning: Option<&str>) -> Answer {
    full(data, Value::Null, warning)
}

/// An answer with a token in place of `data`.
pub(super) fn authenticated(auth: Value, warning: Option<&str>) -> Answer {
    full(Value::Null, auth, warning)
}

fn full(data: Value, auth: Value, warning: Option<&str>) -> Answer {
    let mut text = head();
    text.extend(br#""data":"#);
    write(&mut text, &data);
    text.extend(br#","warnings":"#);
    write(&mut text, &warning.map(|warning| [warning]));
    text.extend(br#","auth":"#);
    write(&mut text, &auth);
    end(vec![text], b"}")
}

/// `sys` answers with nothing around its members.
pub(super) fn bare(members: &Value) -> Answer {
    end(vec![members.to_string().into()], b"")
}

pub(super) fn no_content((): ()) -> Answer {
    let mut answer = Answer::default();
    *answer.status_mut() = StatusCode::NO_CONTENT;
    answer
}

pub(super) fn rfc3339(seconds: i64) -> String {
    // The last second that the format can write.
    let seconds = seconds.clamp(0, 253_402_300_799) as u64;
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds)).to_string()
}

/// How the outcomes of one call are written.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub verify: bool,
    pub jws: bool,
}

impl Form {
    /// All but the closing brace.
    fn open(self, text: &mut Vec<u8>, response: &JobResponse) {
        match response {
            JobResponse::Sign(signed) => {
                let version = signed.key_version();
                text.extend(br#"{"signature":"vault:v"#);
                write(text, &version);
                text.push(b':');
                let alphabet = if self.jws { URL_SAFE_NO_PAD } else { STANDARD };
                alphabet.encode_append(&signed.signature, text);
                text.extend(br#"","key_version":"#);
                write(text, &version);
            }
            JobResponse::Verify(verdict) => {
                text.extend(br#"{"valid":"#);
                write(text, &verdict.valid);
            }
            _ => unreachable!("a job is answered in its own kind"),
        }
    }

    pub fn single(self, response: &JobResponse) -> Answer {
        let mut text = begin();
        self.open(&mut text, response);
        end(vec![text], b"}}")
    }
}

/// Writes `batch_results`, a part for each window.
pub(super) struct Results {
    form: Form,
    /// Those of each window's items, as it is decoded.
    references: mpsc::Receiver<Vec<String>>,
    parts: Vec<Vec<u8>>,
    bytes: usize,
}

impl Results {
    pub fn new(form: Form, references: mpsc::Receiver<Vec<String>>) -> Self {
        let mut head = begin();
        head.extend(br#"{"batch_results":["#);
        Self {
            form,
            references,
            parts: vec![head],
            bytes: 0,
        }
    }

    pub fn finish(mut self) -> Answer {
        // The comma after the last result.
        self.parts.last_mut().and_then(Vec::pop);
        end(self.parts, b"]}}")
    }
}

impl Answers for Results {
    fn add(&mut self, outcomes: Answered, bytes: usize) {
        let references = self
            .references
            .try_recv()
            .expect("the window has been decoded");
        let mut text = Vec::with_capacity(bytes * 4 / 3 + 64 * outcomes.len());
        for (outcome, reference) in outcomes.zip(references) {
            match &outcome {
                Ok(response) => self.form.open(&mut text, response),
                Err(error) => {
                    let start = if self.form.verify {
                        r#"{"valid":false,"error":"#
                    } else {
                        r#"{"error":"#
                    };
                    text.extend(start.as_bytes());
                    write(&mut text, &error.message);
                }
            }
            text.extend(br#","reference":"#);
            write(&mut text, &reference);
            text.extend(b"},");
        }
        self.bytes += text.capacity();
        self.parts.push(text);
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}
