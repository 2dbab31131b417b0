//! The time that a caller allows.

use std::time::Duration;

use eccd_engine::error::{Error, Reason, Result};
use http::HeaderMap;

/// The `grpc-timeout` header: up to eight digits and a unit. HTTP callers may send it too.
pub fn caller_timeout(headers: &HeaderMap) -> Result<Option<Duration>> {
    let Some(value) = headers.get("grpc-timeout") else {
        return Ok(None);
    };
    let message = "grpc-timeout must be up to 8 digits and a unit, such as 250m for 250 ms";
    parse(value.as_bytes())
        .map(Some)
        .ok_or_else(|| Error::new(Reason::InvalidHeader, message))
}

fn parse(value: &[u8]) -> Option<Duration> {
    let (unit, digits) = value.split_last().filter(|(_, digits)| digits.len() <= 8)?;
    let count: u64 = str::from_utf8(digits).ok()?.parse().ok()?;
    Some(match unit {
        b'H' => Duration::from_hours(count),
        b'M' => Duration::from_mins(count),
        b'S' => Duration::from_secs(count),
        b'm' => Duration::from_millis(count),
        b'u' => Duration::from_micros(count),
        b'n' => Duration::from_nanos(count),
        _ => return None,
    })
}

pub fn exceeded() -> Error {
    Error::new(
        Reason::DeadlineExceeded,
        "the deadline passed before the work was done",
    )
}

/// Drops `work`, and so cancels its queued jobs, once `limit` has passed.
pub async fn within<T>(
    limit: Option<Duration>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    match limit {
        None => work.await,
        Some(Duration::ZERO) => Err(exceeded()),
        Some(limit) => tokio::time::timeout(limit, work)
            .await
            .map_err(|_| exceeded())?,
    }
}
