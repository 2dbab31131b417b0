use std::error::Error as _;
use std::fmt;

use tonic::{Code, Status};

use crate::{REASON_METADATA, v1};

/// In the order of their numbers.
const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

pub(super) const INVALID_TOKEN: &str = "INVALID_TOKEN";
pub(super) const RATE_EXCEEDED: &str = "RATE_EXCEEDED";

/// What ring can sign and verify with, for the messages of the client and the server.
pub const TLS_KEY_TYPES: &str =
    "TLS takes only RSA, P-256, P-384 and Ed25519 keys, not P-521 or Ed448";

/// Says in plain words what rustls means. Its errors reach us only as text.
pub(super) fn explain_tls(cause: String) -> String {
    if cause.contains("CaUsedAsEndEntity") {
        return "the server's own certificate is marked as an authority (CA:TRUE), which no server's \
                may be; make it again with `openssl req -x509 -addext basicConstraints=CA:FALSE`, \
                and a self-signed one can be trusted as it is"
            .into();
    }
    let foreign_key = [
        "failed to parse private key",
        "UnsupportedSignatureAlgorithm",
        "HandshakeFailure",
    ];
    match foreign_key.iter().any(|words| cause.contains(words)) {
        true => format!("{cause}; {TLS_KEY_TYPES}"),
        false => cause,
    }
}

/// Why a call or a job failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    /// The server's stable word, one of this type's constants, or empty if a proxy answered.
    pub reason: String,
    pub message: String,
}

impl Error {
    /// The URL, the token, the JWT or the TLS files cannot be used.
    pub const INVALID_OPTIONS: &str = "INVALID_OPTIONS";
    /// The connection could not be made, or broke. The job may or may not have run.
    pub const CONNECTION_FAILED: &str = "CONNECTION_FAILED";
    /// No answer came within the client's timeout.
    pub const TIMED_OUT: &str = "TIMED_OUT";
    /// The answer does not fit the request.
    pub const BAD_ANSWER: &str = "BAD_ANSWER";

    fn new(code: Code, reason: &str, message: impl Into<String>) -> Self {
        Self {
            code,
            reason: reason.into(),
            message: message.into(),
        }
    }

    pub(super) fn options(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, Self::INVALID_OPTIONS, message)
    }

    pub(super) fn connection(error: &(dyn std::error::Error + 'static)) -> Self {
        match root_cause(error) {
            cause if cause.is::<tonic::TimeoutExpired>() => Self::timed_out(),
            cause => Self::disconnected(explain_tls(cause.to_string())),
        }
    }

    pub(super) fn disconnected(message: impl Into<String>) -> Self {
        Self::new(Code::Unavailable, Self::CONNECTION_FAILED, message)
    }

    pub(super) fn timed_out() -> Self {
        let message = "no answer came in time";
        Self::new(Code::DeadlineExceeded, Self::TIMED_OUT, message)
    }

    pub(super) fn bad_answer(message: impl Into<String>) -> Self {
        Self::new(Code::Internal, Self::BAD_ANSWER, message)
    }

    /// The code as JSON spells it, such as `INVALID_ARGUMENT`.
    pub fn code_name(&self) -> &'static str {
        CODE_NAMES[self.code as usize]
    }

    /// Whether the same call may succeed after a pause.
    pub fn is_retryable(&self) -> bool {
        matches!(self.code, Code::Unavailable | Code::ResourceExhausted)
    }
}

/// The outer layers of a transport error say only "transport error".
pub(super) fn root_cause<'a>(
    mut error: &'a (dyn std::error::Error + 'static),
) -> &'a (dyn std::error::Error + 'static) {
    while let Some(source) = error.source() {
        error = source;
    }
    error
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        // A status that came over the wire has no source.
        if let Some(source) = status.source() {
            return Self::connection(source);
        }
        let reason = status.metadata().get(REASON_METADATA);
        let reason = reason.and_then(|reason| reason.to_str().ok());
        Self::new(status.code(), reason.unwrap_or_default(), status.message())
    }
}

impl Error {
    /// The status that converts back into it.
    pub(super) fn into_status(self) -> Status {
        let mut status = Status::new(self.code, self.message);
        if let Ok(reason) = self.reason.parse() {
            status.metadata_mut().insert(REASON_METADATA, reason);
        }
        status
    }
}

impl From<v1::Error> for Error {
    fn from(error: v1::Error) -> Self {
        let number = CODE_NAMES.iter().position(|&name| name == error.code);
        Self {
            code: number.map_or(Code::Unknown, |number| Code::from_i32(number as i32)),
            reason: error.reason,
            message: error.message,
        }
    }
}

impl From<Error> for v1::Error {
    fn from(error: Error) -> Self {
        Self {
            code: error.code_name().into(),
            reason: error.reason,
            message: error.message,
        }
    }
}
