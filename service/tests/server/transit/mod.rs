//! Vault's Transit routes. The tool's tests compare them with a real Vault's.

mod auth;
mod keys;
mod mounts;
mod refusals;
mod signing;

use serde_json::Value;

use crate::custody::support::*;

impl Client {
    /// `route` reads like `PUT keys/k`. Gives the answer's `data`.
    async fn transit(&self, route: &str, body: Value) -> Value {
        self.ok(&route.replace(' ', " /v1/transit/"), body).await["data"].take()
    }

    /// The request must fail in Vault's form, with this status and these words.
    async fn is_refused(&self, route: &str, body: Value, status: u16, words: &str) {
        let mount = if route.contains(" /") {
            " "
        } else {
            " /v1/transit/"
        };
        let (found, answer) = self.send(&route.replace(' ', mount), body).await;
        let is_named = found == status && text(&answer["errors"][0]).contains(words);
        assert!(is_named, "{route}: {found} {answer}");
    }
}
