//! Who is calling: roles and logins, managers, rates, and what the audit log says of them.

mod certificates;
mod issuers;
mod kubernetes;
mod managers;
mod rates;
mod roles;
pub mod support;
mod uses;
