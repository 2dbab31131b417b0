//! The `ecc.v1` schema in Rust: its messages, gRPC stubs, JSON mapping and a client.
//!
//! ```
//! use eccd_proto::{json, v1::SignRequest};
//!
//! let request: SignRequest = json::from_slice(br#"{"key": "tokens", "message": "aGk="}"#)?;
//! assert_eq!(request.message.as_deref(), Some(&b"hi"[..]));
//! assert_eq!(json::to_string(&request), r#"{"key":"tokens","message":"aGk="}"#);
//! # Ok::<(), json::Error>(())
//! ```

pub mod client;
mod jobs;
pub mod json;
pub mod schema;

pub use prost_types::{Duration, Timestamp};

pub use jobs::{JobKind, JobRequest};

/// The generated messages and stubs. `Debug` shows the length of a byte string, never its content.
#[allow(clippy::large_enum_variant)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/ecc.v1.rs"));
}

/// The schema and its imports as an encoded `FileDescriptorSet`, comments included.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The gRPC metadata entry that holds a failed call's reason.
pub const REASON_METADATA: &str = "eccd-reason";
