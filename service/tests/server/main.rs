//! The server, driven through its sockets.

mod access;
mod adapter;
mod aws_kms;
mod bad_input;
mod bulk;
mod client;
mod concurrent;
mod custody;
mod edge_cases;
mod encodings;
mod fuzz;
mod http;
mod layers;
mod limits;
mod log;
mod nist;
mod oracle;
mod process;
mod program;
mod protocols;
mod sharing;
mod tls;
mod transit;
mod ways;
