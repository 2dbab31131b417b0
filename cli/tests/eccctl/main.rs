//! The `eccctl` binary as a user runs it, against a test server and with `--local`.

mod access;
mod age;
mod algorithms;
mod client;
mod desk;
mod jobs;
mod jwt;
mod key_files;
mod lab;
mod lines;
mod manual;
mod matching;
mod pseudonyms;
mod ssh_agent;
mod sums;
mod tables;
mod tools;
mod vault;
