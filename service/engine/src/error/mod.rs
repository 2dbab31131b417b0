//! Why a job or a request failed: a gRPC code, a stable reason and a message for people.

mod reason;

use std::borrow::Cow;
use std::fmt;

use eccd_proto::{REASON_METADATA, json, v1};
use tonic::metadata::MetadataValue;

pub use reason::{Code, Reason};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The message names fields, lengths and limits, and never holds a secret or a caller's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub reason: Reason,
    pub message: Cow<'static, str>,
    /// What the audit log is told, and the caller is not.
    pub cause: Option<Box<str>>,
}

impl Error {
    pub fn new(reason: Reason, message: impl Into<Cow<'static, str>>) -> Self {
        Self {
            reason,
            message: message.into(),
            cause: None,
        }
    }

    pub fn because(self, cause: impl fmt::Display) -> Self {
        let cause = Some(cause.to_string().into());
        Self { cause, ..self }
    }

    pub const fn code(&self) -> Code {
        self.reason.code()
    }

    /// Whether the caller lacks a token, or the right to do this.
    pub const fn is_denial(&self) -> bool {
        matches!(self.code(), Code::Unauthenticated | Code::PermissionDenied)
    }

    pub fn missing(field: &str) -> Self {
        Self::new(Reason::MissingField, format!("missing field `{field}`"))
    }

    pub fn invalid(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Reason::InvalidField, message)
    }

    pub fn must_be(field: &str, wanted: impl fmt::Display) -> Self {
        Self::invalid(format!("`{field}` must be {wanted}"))
    }

    /// `field` was given, but has no use with `context`.
    pub fn unused(field: &str, context: impl fmt::Display) -> Self {
        Self::new(
            Reason::UnusedField,
            format!("`{field}` cannot be used with {context}"),
        )
    }

    /// The text in `field` is none of the `valid` names.
    pub fn unknown_name<'a>(field: &str, valid: impl IntoIterator<Item = &'a str>) -> Self {
        let valid = valid.into_iter().collect::<Vec<_>>().join(", ");
        Self::new(
            Reason::UnknownName,
            format!("unknown `{field}`; the valid names are {valid}"),
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<eccd_ffi::Error> for Error {
    fn from(error: eccd_ffi::Error) -> Self {
        use eccd_ffi::Error::*;
        let reason = match error {
            Length { .. } | TooShort { .. } | TooLong { .. } | Empty(_) => Reason::InvalidLength,
            Missing { .. } => Reason::MissingField,
            Unused { .. } | NoAuthenticatedMode(_) | HashNotOffered(..) | FormatNotOffered(..) => {
                Reason::UnusedField
            }
            WrongAlgorithm { .. } => Reason::WrongPurpose,
            InvalidPrivateKey => Reason::InvalidPrivateKey,
            InvalidPoint | InvalidElement(_) | Identity => Reason::InvalidPoint,
            InvalidProof => Reason::InvalidProof,
            ListLength { .. } => Reason::InvalidLength,
            TooMany { .. } => Reason::TooManyElements,
            LowOrderPoint | SmallOrderKey => Reason::LowOrderPoint,
            NoRepresentative => Reason::NoRepresentative,
            OpenFailed => Reason::OpenFailed,
            _ if error.is_bad_input() => Reason::InvalidField,
            _ => Reason::Internal,
        };
        Self::new(reason, error.to_string())
    }
}

impl From<json::Error> for Error {
    fn from(error: json::Error) -> Self {
        let reason = match error.fault {
            json::Fault::Syntax => Reason::InvalidJson,
            json::Fault::UnknownField => Reason::UnknownField,
            json::Fault::MissingField => Reason::MissingField,
            json::Fault::Base64 => Reason::InvalidBase64,
            json::Fault::InvalidField => Reason::InvalidField,
        };
        Self::new(reason, error.message)
    }
}

impl From<prost::DecodeError> for Error {
    fn from(error: prost::DecodeError) -> Self {
        Self::new(Reason::InvalidProtobuf, error.to_string())
    }
}

impl From<Error> for v1::Error {
    fn from(error: Error) -> Self {
        Self {
            code: error.code().name().into(),
            reason: error.reason.name().into(),
            message: error.message.into(),
        }
    }
}

impl From<Error> for tonic::Status {
    fn from(error: Error) -> Self {
        let mut status = Self::new(error.code().grpc(), error.message);
        let reason = MetadataValue::from_static(error.reason.name());
        status.metadata_mut().insert(REASON_METADATA, reason);
        status
    }
}
