//! Responses, and the form that each protocol gives an error.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::Body;
use axum::response::Response;
use bytes::Bytes;
use eccd_engine::error::Error;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue};
use http_body::{Frame, SizeHint};
use tonic::Status;

use super::codec::STEP_BYTES;
use super::route::Protocol;
use crate::http_error;

/// A body that is complete in memory.
pub struct Chunks {
    chunks: std::vec::IntoIter<Bytes>,
    trailers: Option<HeaderMap>,
    since_pause: usize,
    /// hyper writes for as long as the body and the socket are ready: milliseconds, for a batch.
    pause: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
}

impl Chunks {
    pub fn body(chunks: Vec<Bytes>, trailers: Option<HeaderMap>) -> Body {
        Body::new(Self {
            chunks: chunks.into_iter(),
            trailers,
            since_pause: 0,
            pause: None,
        })
    }
}

impl http_body::Body for Chunks {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        if let Some(pause) = &mut self.pause {
            std::task::ready!(pause.as_mut().poll(context));
            self.pause = None;
        }
        let chunk = self.chunks.next();
        self.since_pause += chunk.as_ref().map_or(0, Bytes::len);
        if self.since_pause > STEP_BYTES {
            self.since_pause = 0;
            self.pause = Some(Box::pin(tokio::task::yield_now()));
        }
        let frame = chunk.map(Frame::data);
        Poll::Ready(
            frame
                .or_else(|| self.trailers.take().map(Frame::trailers))
                .map(Ok),
        )
    }

    fn is_end_stream(&self) -> bool {
        self.chunks.len() == 0 && self.trailers.is_none()
    }

    /// An exact size becomes Content-Length, which gRPC does not have.
    fn size_hint(&self) -> SizeHint {
        let length = self
            .chunks
            .as_slice()
            .iter()
            .map(|chunk| chunk.len() as u64)
            .sum();
        match self.trailers {
            None => SizeHint::with_exact(length),
            Some(_) => SizeHint::default(),
        }
    }
}

pub fn response(protocol: Protocol, body: Body) -> Response {
    let content_type = match protocol {
        Protocol::Http => const { HeaderValue::from_static("application/json") },
        Protocol::Grpc => const { HeaderValue::from_static("application/grpc") },
    };
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, content_type);
    response
}

/// Tells a gRPC peer, whose compressed message may yet be refused, what to send instead.
pub fn name_encodings(response: &mut Response) {
    let identity = HeaderValue::from_static("identity");
    response
        .headers_mut()
        .insert("grpc-accept-encoding", identity);
}

pub fn success(protocol: Protocol, chunks: Vec<Bytes>) -> Response {
    let trailers = (protocol == Protocol::Grpc).then(|| grpc_trailers(None));
    response(protocol, Chunks::body(chunks, trailers))
}

pub fn grpc_trailers(error: Option<Error>) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    match error {
        None => drop(trailers.insert(Status::GRPC_STATUS, const { HeaderValue::from_static("0") })),
        Some(error) => Status::from(error)
            .add_header(&mut trailers)
            .expect("the message is percent-encoded"),
    }
    trailers
}

pub fn failure(protocol: Protocol, error: Error) -> Response {
    match protocol {
        Protocol::Http => http_error::response(error),
        Protocol::Grpc => Status::from(error).into_http(),
    }
}
