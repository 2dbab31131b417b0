//! Servers for tests: eccd itself, and PostgreSQL.

mod metrics;
mod postgres;

use std::io::Write;
use std::ops::Deref;
use std::path::Path;

use eccd::{Config, Server};
use tempfile::TempDir;

pub use self::metrics::metric;
pub use self::postgres::Postgres;

/// Says that the calling test cannot run here. `eprintln!` would be shown only for one that fails.
pub fn skip(why: &str) {
    let test = std::thread::current();
    let _ = writeln!(
        std::io::stderr(),
        "skipped {}: {why}",
        test.name().unwrap_or("a test")
    );
}

/// A server on free loopback ports, with a directory of its own. It runs on the caller's tokio
/// runtime until it is dropped, and derefs to [`Server`].
pub struct TestServer {
    server: Server,
    admin_token: String,
    directory: TempDir,
}

impl TestServer {
    /// Starts with these flags of `eccd`, ignoring the environment.
    ///
    /// # Panics
    ///
    /// If the server does not start.
    pub async fn start(flags: &[&str]) -> Self {
        let directory = tempfile::tempdir().expect("a temporary directory");
        let mut config = Config::from_flags(flags).expect("valid flags");
        config.listen.set_port(0);
        config.metrics_listen.set_port(0);
        let data_dir = config
            .store
            .data_dir
            .get_or_insert_with(|| directory.path().into());
        let in_data_dir = data_dir.join("admin.token");
        let server = Server::start(&config).await.expect("the server starts");
        let token_file = config.store.admin_token_file.unwrap_or(in_data_dir);
        let admin_token = std::fs::read_to_string(token_file)
            .expect("the admin token")
            .trim()
            .into();
        Self {
            server,
            admin_token,
            directory,
        }
    }

    pub fn admin_token(&self) -> &str {
        &self.admin_token
    }

    /// The data directory, unless a flag named another.
    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// See [`Server::shut_down`].
    pub async fn shut_down(self) -> bool {
        self.server.shut_down().await
    }
}

impl Deref for TestServer {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
