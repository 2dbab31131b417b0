//! Stored keys and tokens, through the real `eccd` program.

mod audit;
mod backups;
mod database;
mod durability;
mod encodings;
mod identity;
mod import;
mod jobs;
mod key_command;
mod keys;
mod ml_dsa;
mod oprf;
mod rekey;
mod replicas;
mod settings;
pub mod support;
mod tokens;
mod xmss;
