//! Answers and exceptions in KMS's form.

use std::borrow::Cow;

use axum::response::Response;
use base64ct::{Base64, Encoding};
use eccd_engine::error::{Code, Error, Reason};
use http::header::CONTENT_TYPE;
use http::{HeaderName, HeaderValue, StatusCode};
use serde_json::{Value, json};

use crate::adapters::uuid::Uuid;
use crate::serve::Answer;

const JSON: HeaderValue = HeaderValue::from_static("application/x-amz-json-1.1");
const REQUEST_ID: HeaderName = HeaderName::from_static("x-amzn-requestid");

macro_rules! exceptions {
    ($($exception:ident = $reason:ident,)+) => {
        /// Those that are finer than our reasons. Its name travels as the error's cause, which the
        /// audit log shows too.
        #[derive(Clone, Copy)]
        pub(super) enum Exception {
            $($exception,)+
        }

        const FINER: &[(&str, Reason)] = &[$((concat!(stringify!($exception), "Exception"), Reason::$reason)),+];
    };
}

exceptions! {
    IncompleteSignature = InvalidToken,
    InvalidSignature = InvalidToken,
    InvalidAliasName = InvalidField,
    InvalidArn = InvalidField,
    InvalidCiphertext = InvalidLength,
    InvalidGrantToken = UnusedField,
    InvalidMarker = InvalidField,
}

impl Exception {
    #[cold]
    pub fn with(self, message: impl Into<Cow<'static, str>>) -> Error {
        let (name, reason) = FINER[self as usize];
        Error::new(reason, message).because(name)
    }
}

/// AWS's clients repeat a request after `ThrottlingException` or any status of 500 and up.
fn exception_of(error: &Error) -> (StatusCode, &'static str) {
    use Reason::*;
    let finer = FINER
        .iter()
        .find(|(name, _)| error.cause.as_deref() == Some(name));
    let name = match (error.code(), error.reason) {
        (_, KeyUnreadable) => {
            return (StatusCode::INTERNAL_SERVER_ERROR, "KeyUnavailableException");
        }
        (Code::Internal, _) => return (StatusCode::INTERNAL_SERVER_ERROR, "KMSInternalException"),
        (Code::Unavailable | Code::DeadlineExceeded, _) => {
            return (
                StatusCode::SERVICE_UNAVAILABLE,
                "DependencyTimeoutException",
            );
        }
        (_, TokenRequired) => "MissingAuthenticationTokenException",
        (Code::Unauthenticated, _) => "UnrecognizedClientException",
        (Code::PermissionDenied, _) => "AccessDeniedException",
        (Code::ResourceExhausted, _) => "ThrottlingException",
        (_, UnknownRoute | UnknownMethod) => "UnknownOperationException",
        (Code::NotFound, _) => "NotFoundException",
        (Code::AlreadyExists, _) => "AlreadyExistsException",
        (_, KeyDisabled) => "DisabledException",
        (Code::FailedPrecondition, _) => "KMSInvalidStateException",
        (_, WrongPurpose) => "InvalidKeyUsageException",
        (_, UnusedField) => "UnsupportedOperationException",
        (_, TooManyElements) => "LimitExceededException",
        (_, InvalidJson | InvalidBase64) => "SerializationException",
        (_, SlowSender) => "RequestTimeoutException",
        _ => "ValidationException",
    };
    (
        StatusCode::BAD_REQUEST,
        finer.map_or(name, |(name, _)| name),
    )
}

fn answer(body: Vec<u8>) -> Answer {
    let mut answer = Answer::new(vec![body]);
    let id = HeaderValue::from_str(Uuid::for_request().as_str()).expect("digits and dashes");
    answer.headers_mut().insert(CONTENT_TYPE, JSON);
    answer.headers_mut().insert(REQUEST_ID, id);
    answer
}

pub(super) fn success(value: Value) -> Answer {
    answer(value.to_string().into())
}

/// Also for an outcome that is no error of ours, such as a signature that is not valid.
pub(super) fn exception(status: StatusCode, name: &'static str, message: &str) -> Answer {
    let mut answer = success(json!({"__type": name, "message": message}));
    *answer.status_mut() = status;
    (answer.headers_mut()).insert("x-amzn-errortype", HeaderValue::from_static(name));
    answer
}

pub(super) fn failure(error: &Error) -> Response {
    let (status, name) = exception_of(error);
    exception(status, name, &error.message).map(|parts| parts.concat().into())
}

/// A job's answer, written straight into its buffer. No text in it needs an escape.
pub(super) struct Members(Vec<u8>);

impl Members {
    /// Begins with the `KeyId`, which is given in parts.
    pub fn new(arn: &[&str]) -> Self {
        let mut text = Vec::with_capacity(320);
        text.extend_from_slice(br#"{"KeyId":""#);
        arn.iter()
            .for_each(|part| text.extend_from_slice(part.as_bytes()));
        text.push(b'"');
        Self(text)
    }

    fn add(&mut self, name: &str, quote: &str, value: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        for part in [",\"", name, "\":", quote] {
            self.0.extend_from_slice(part.as_bytes());
        }
        value(&mut self.0);
        self.0.extend_from_slice(quote.as_bytes());
        self
    }

    pub fn word(&mut self, name: &str, word: &'static str) -> &mut Self {
        self.add(name, "\"", |text| text.extend_from_slice(word.as_bytes()))
    }

    pub fn yes(&mut self, name: &str) -> &mut Self {
        self.add(name, "", |text| text.extend_from_slice(b"true"))
    }

    pub fn bytes(&mut self, name: &str, bytes: &[u8]) -> &mut Self {
        self.add(name, "\"", |text| {
            base64_simd::STANDARD.encode_append(bytes, text)
        })
    }

    /// Encoded with no table look-up.
    pub fn secret(&mut self, name: &str, secret: &[u8]) -> &mut Self {
        self.add(name, "\"", |text| {
            let start = text.len();
            text.resize(start + Base64::encoded_len(secret), 0);
            Base64::encode(secret, &mut text[start..]).expect("there is room");
        })
    }

    pub fn finish(mut self) -> Answer {
        self.0.push(b'}');
        answer(self.0)
    }
}
