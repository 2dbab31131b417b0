//! The HTTP form of an error.

use axum::response::Response;
use eccd_engine::error::{Code, Error};
use eccd_proto::json;
use eccd_proto::v1::ErrorResponse;
use http::HeaderValue;
use http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};

pub fn response(error: Error) -> Response {
    let code = error.code();
    let mut body = json::to_vec(&ErrorResponse {
        error: Some(error.into()),
    });
    body.push(b'\n');
    let mut response = Response::new(body.into());
    response.headers_mut().insert(
        CONTENT_TYPE,
        const { HeaderValue::from_static("application/json") },
    );
    *response.status_mut() = code.http();
    let advice = match code {
        Code::Unauthenticated => Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
        Code::ResourceExhausted | Code::Unavailable => Some((RETRY_AFTER, HeaderValue::from(1))),
        _ => None,
    };
    response.headers_mut().extend(advice);
    response
}
