//! The `eccctl` binary as a user runs it, against a test server and with `--local`.

mod client;
mod client_login;
mod connection;
mod custody;
mod desk;
mod encodings;
mod gls254;
mod hpke;
mod jobs;
mod jwt;
mod key_files;
mod lab;
mod lattices;
mod lines;
mod manual;
mod matching;
mod multiply;
mod openssl;
mod post_quantum;
mod pseudonyms;
mod qdsa;
mod secp256k1;
mod signatures;
mod sums;
mod tables;
mod tools;
