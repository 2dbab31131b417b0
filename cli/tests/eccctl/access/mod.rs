//! Reaching a server, and who may do what on it.

mod client_login;
mod connection;
mod custody;
mod login;
mod teams;
