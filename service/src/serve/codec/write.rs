//! Response bodies: JSON with a final newline, or protobuf behind gRPC's five-byte prefix.

use eccd_proto::json;
use eccd_proto::v1::job_result::Response;

use crate::serve::inbound::GRPC_PREFIX_BYTES;
use crate::serve::route::Protocol;

/// Room for `results` answers whose protobuf form has `bytes` bytes, to spare a reallocation.
pub fn room(protocol: Protocol, bytes: usize, results: usize) -> usize {
    match protocol {
        Protocol::Http => bytes / 3 * 4 + 64 * results + 16,
        Protocol::Grpc => bytes + 10 * results + GRPC_PREFIX_BYTES,
    }
}

/// Fills in the prefix, which `chunk` starts with.
pub fn set_length(chunk: &mut [u8], length: usize) {
    let length = u32::try_from(length).expect("the limits keep a response under 4 GiB");
    chunk[1..GRPC_PREFIX_BYTES].copy_from_slice(&length.to_be_bytes());
}

fn framed(protocol: Protocol, bytes: usize, write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut body = Vec::with_capacity(room(protocol, bytes, 1));
    match protocol {
        Protocol::Http => {
            write(&mut body);
            body.push(b'\n');
        }
        Protocol::Grpc => {
            body.resize(GRPC_PREFIX_BYTES, 0);
            write(&mut body);
            let length = body.len() - GRPC_PREFIX_BYTES;
            set_length(&mut body, length);
        }
    }
    body
}

/// An encoded message behind gRPC's prefix.
pub fn grpc_frame(message: &[u8]) -> Vec<u8> {
    framed(Protocol::Grpc, message.len(), |body| {
        body.extend_from_slice(message)
    })
}

pub fn write_message(
    protocol: Protocol,
    message: &(impl prost::Message + json::Message),
) -> Vec<u8> {
    framed(protocol, message.encoded_len(), |body| match protocol {
        Protocol::Http => json::write(message, body),
        Protocol::Grpc => body.extend(message.encode_to_vec()),
    })
}

/// The answer of one job's own route, about `bytes` long as protobuf.
pub fn response(protocol: Protocol, response: &Response, bytes: usize) -> Vec<u8> {
    framed(protocol, bytes, |body| match protocol {
        Protocol::Http => response.write_bare_json(body),
        Protocol::Grpc => response.write_bare_protobuf(body),
    })
}
