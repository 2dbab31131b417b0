//! Which protocol a request speaks, and what it asks for.

use eccd_engine::error::{Error, Reason, Result};
use eccd_proto::JobKind;
use http::Method;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::request::Parts;

use super::Adapter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http,
    Grpc,
}

impl Protocol {
    pub fn of(request: &Parts) -> Self {
        let content_type = request
            .headers
            .get(CONTENT_TYPE)
            .map(|value| value.as_bytes());
        match content_type.and_then(|value| value.strip_prefix(b"application/grpc")) {
            Some([] | [b'+' | b';', ..]) => Self::Grpc,
            _ => Self::Http,
        }
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Http => "http",
            Self::Grpc => "grpc",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Job(JobKind),
    Batch,
    Stream,
    Bulk,
    BulkStream,
    Info,
    /// `/healthz` and `/readyz`.
    Probe {
        readiness: bool,
    },
    /// gRPC's health check.
    HealthCheck,
    /// Health watches and reflection, whose calls may stay open.
    GrpcMeta,
    /// `/openapi.json`.
    Schema,
    /// `/v1/keys/NAME/jwks` with no token, which only a published key answers.
    KeySet,
    Login,
    /// That of the adapter at this position.
    Adapter(usize),
    /// Whatever the axum router has: keys, tokens, or nothing.
    Other,
}

/// The name in `/v1/keys/NAME/jwks`.
pub fn key_set_name(request: &Parts) -> Option<&str> {
    let rest = request.uri.path().strip_prefix("/v1/keys/")?;
    rest.strip_suffix("/jwks")
        .filter(|name| !name.contains('/'))
}

fn asks_for_published_set(request: &Parts) -> bool {
    key_set_name(request).is_some() && !request.headers.contains_key(AUTHORIZATION)
}

impl Route {
    /// How many values [`Self::number`] has.
    pub fn count(adapters: &[&dyn Adapter]) -> usize {
        Self::Adapter(0).number() + adapters.len()
    }

    pub fn of(protocol: Protocol, request: &Parts, adapters: &[&dyn Adapter]) -> Self {
        let path = request.uri.path();
        let adapter = || adapters.iter().position(|adapter| adapter.serves(request));
        let job = |path_of: fn(JobKind) -> &'static str| {
            let kind = JobKind::ALL.iter().find(|kind| path_of(**kind) == path);
            kind.copied().map(Self::Job)
        };
        match (protocol, path) {
            (Protocol::Http, "/v1/batch") | (Protocol::Grpc, "/ecc.v1.Ecc/Batch") => Self::Batch,
            (Protocol::Http, "/v1/bulk") | (Protocol::Grpc, "/ecc.v1.Ecc/Bulk") => Self::Bulk,
            (Protocol::Grpc, "/ecc.v1.Ecc/BulkStream") => Self::BulkStream,
            (Protocol::Http, "/v1/info") | (Protocol::Grpc, "/ecc.v1.Ecc/Info") => Self::Info,
            (Protocol::Http, "/v1/login") | (Protocol::Grpc, "/ecc.v1.Admin/Login") => Self::Login,
            (Protocol::Http, "/healthz") => Self::Probe { readiness: false },
            (Protocol::Http, "/readyz") => Self::Probe { readiness: true },
            (Protocol::Http, "/openapi.json") => Self::Schema,
            (Protocol::Http, _) if asks_for_published_set(request) => Self::KeySet,
            (Protocol::Http, _) => job(JobKind::route)
                .or_else(|| adapter().map(Self::Adapter))
                .unwrap_or(Self::Other),
            (Protocol::Grpc, "/ecc.v1.Ecc/Stream") => Self::Stream,
            (Protocol::Grpc, "/grpc.health.v1.Health/Check") => Self::HealthCheck,
            (Protocol::Grpc, _) if path.starts_with("/grpc.") => Self::GrpcMeta,
            (Protocol::Grpc, _) => job(JobKind::rpc).unwrap_or(Self::Other),
        }
    }

    /// Whether it needs no token on any listener.
    pub const fn is_public(self) -> bool {
        self.is_probe()
            || matches!(
                self,
                Self::GrpcMeta | Self::Schema | Self::KeySet | Self::Login
            )
    }

    pub const fn is_stream(self) -> bool {
        matches!(self, Self::Stream | Self::BulkStream)
    }

    pub const fn is_probe(self) -> bool {
        matches!(self, Self::Probe { .. } | Self::HealthCheck)
    }

    /// The `method` label of the metrics.
    pub fn label(self, adapters: &[&dyn Adapter]) -> &'static str {
        match self {
            Self::Job(kind) => kind.name(),
            Self::Batch => "batch",
            Self::Stream => "stream",
            Self::Bulk => "bulk",
            Self::BulkStream => "bulk_stream",
            Self::Info => "info",
            Self::Probe { .. } => "health",
            Self::HealthCheck | Self::GrpcMeta | Self::Schema => "meta",
            Self::Login => "login",
            Self::KeySet | Self::Other => "other",
            Self::Adapter(position) => adapters[position].name(),
        }
    }

    /// Stands for its label.
    pub const fn number(self) -> usize {
        const JOBS: usize = JobKind::ALL.len();
        match self {
            Self::Job(kind) => kind as usize,
            Self::Batch => JOBS,
            Self::Stream => JOBS + 1,
            Self::Bulk => JOBS + 2,
            Self::BulkStream => JOBS + 3,
            Self::Info => JOBS + 4,
            Self::Probe { .. } => JOBS + 5,
            Self::HealthCheck | Self::GrpcMeta | Self::Schema => JOBS + 6,
            Self::KeySet | Self::Other => JOBS + 7,
            Self::Login => JOBS + 8,
            Self::Adapter(position) => JOBS + 9 + position,
        }
    }

    /// The HTTP methods that it takes, as an `Allow` header. The axum router checks its own.
    pub const fn methods(self, protocol: Protocol) -> Option<&'static str> {
        match (self, protocol) {
            (Self::Schema | Self::KeySet | Self::Adapter(_) | Self::Other, Protocol::Http) => None,
            (Self::Info | Self::Probe { .. }, Protocol::Http) => Some("GET, HEAD"),
            _ => Some("POST"),
        }
    }

    pub fn check_method(self, protocol: Protocol, method: &Method) -> Result<()> {
        match self.methods(protocol) {
            Some(methods) if !methods.split(", ").any(|allowed| allowed == method) => Err(
                Error::new(Reason::UnknownMethod, format!("this route takes {methods}")),
            ),
            _ => Ok(()),
        }
    }
}
