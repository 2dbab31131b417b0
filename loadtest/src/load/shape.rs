//! How jobs are packed into requests, and how those travel.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    /// JSON over HTTP/1.1
    Http,
    /// Unary gRPC calls
    Grpc,
    /// One gRPC stream a connection; single jobs go through the client that merges calls
    Stream,
    /// Vault's Transit API over HTTP/1.1, for `sign` with a stored key
    Transit,
    /// AWS KMS's protocol over HTTP/1.1, for single Ed25519 `sign` jobs with a stored key
    Kms,
}

impl Transport {
    pub fn is_http(self) -> bool {
        matches!(self, Self::Http | Self::Transit | Self::Kms)
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shape {
    pub transport: Transport,
    /// The jobs in a request; none for each job's own route.
    pub batch: Option<usize>,
    /// Whether they are the rows of a bulk request.
    pub bulk: bool,
    pub connections: usize,
    /// The calls in flight on each connection.
    pub depth: usize,
}

impl Shape {
    pub const fn singles(transport: Transport, connections: usize) -> Self {
        Self {
            transport,
            batch: None,
            bulk: false,
            connections,
            depth: 1,
        }
    }

    pub const fn batches(transport: Transport, jobs: usize, connections: usize) -> Self {
        Self {
            batch: Some(jobs),
            ..Self::singles(transport, connections)
        }
    }

    pub const fn bulk(transport: Transport, rows: usize, connections: usize) -> Self {
        Self {
            bulk: true,
            ..Self::batches(transport, rows, connections)
        }
    }

    pub const fn deep(self, depth: usize) -> Self {
        Self { depth, ..self }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let form = if self.bulk { "bulk" } else { "batches" };
        match (self.transport, self.batch) {
            (Transport::Http, None) => write!(f, "single JSON requests"),
            (Transport::Grpc, None) => write!(f, "single gRPC calls"),
            (Transport::Stream, None) => write!(f, "single calls merged by the client"),
            (Transport::Transit, None) => write!(f, "single Transit requests"),
            (Transport::Kms, _) => write!(f, "single KMS requests"),
            (Transport::Http, Some(jobs)) => write!(f, "JSON {form} of {jobs}"),
            (Transport::Grpc, Some(jobs)) => write!(f, "gRPC {form} of {jobs}"),
            (Transport::Stream, Some(jobs)) => write!(f, "{form} of {jobs} on a stream"),
            (Transport::Transit, Some(jobs)) => write!(f, "Transit batches of {jobs}"),
        }?;
        write!(f, ", {} in flight", self.connections * self.depth)
    }
}
