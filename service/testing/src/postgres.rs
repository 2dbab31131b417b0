//! A PostgreSQL server of a test's own, on loopback.

use std::fs::Permissions;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// Stopped and removed on drop. Every method blocks, and panics if PostgreSQL fails or is missing.
pub struct Postgres {
    directory: TempDir,
    port: u16,
    /// PostgreSQL refuses to run as root, so root runs it as this user and group.
    account: Option<(u32, u32)>,
}

/// Debian keeps the server's programs off the PATH.
fn program(name: &str) -> PathBuf {
    let versions = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten();
    let programs = versions.map(|version| version.path().join("bin").join(name));
    programs
        .filter(|path| path.exists())
        .max()
        .unwrap_or_else(|| name.into())
}

fn run(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

impl Postgres {
    pub fn start() -> Self {
        let directory = tempfile::tempdir().expect("a temporary directory");
        let is_root = directory
            .path()
            .metadata()
            .is_ok_and(|metadata| metadata.uid() == 0);
        let id = |which| {
            run(Command::new("id").args([which, "postgres"]))
                .parse()
                .expect("an id")
        };
        let account = is_root.then(|| (id("-u"), id("-g")));
        if let Some((user, group)) = account {
            chown(directory.path(), Some(user), Some(group)).expect("root may give it away");
        }
        let mut server = Self {
            directory,
            port: 0,
            account,
        };
        run(server.command("initdb").args([
            "--username=eccd",
            "--auth=trust",
            "--no-sync",
            "--no-locale",
        ]));
        let free = TcpListener::bind("127.0.0.1:0").and_then(|socket| socket.local_addr());
        server.port = free.expect("a free port").port();
        server.resume();
        server
    }

    /// Writes a file of the server's, such as `server.crt`, and gives its path.
    pub fn install(&self, name: &str, contents: &[u8]) -> PathBuf {
        let path = self.directory.path().join("data").join(name);
        std::fs::write(&path, contents).expect("its directory is writable");
        std::fs::set_permissions(&path, Permissions::from_mode(0o600)).expect("the file is ours");
        if let Some((user, group)) = self.account {
            chown(&path, Some(user), Some(group)).expect("root may give it away");
        }
        path
    }

    /// One of PostgreSQL's programs, or any by its full path, to be run as the server's user.
    pub fn command(&self, name: &str) -> Command {
        let mut command = Command::new(program(name));
        command
            .current_dir(&self.directory)
            .env("PGDATA", self.directory.path().join("data"));
        if let Some((user, group)) = self.account {
            command.uid(user).gid(group);
        }
        command
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// For `--database-url`.
    pub fn url(&self) -> String {
        format!("postgres://eccd@127.0.0.1:{}/postgres", self.port)
    }

    /// Runs statements, and gives the last one's rows as text.
    pub fn sql(&self, statements: &str) -> String {
        run(self
            .command("psql")
            .args(["-XAtq", &self.url(), "-c", statements]))
    }

    fn stop_command(&self) -> Command {
        let mut command = self.command("pg_ctl");
        command.args(["stop", "--mode=immediate"]);
        command
    }

    /// Ends the server as a crash would.
    pub fn stop(&self) {
        run(&mut self.stop_command());
    }

    /// Starts it again, with the same data and port.
    pub fn resume(&self) {
        let options = format!("-h 127.0.0.1 -p {} -k '' -c shared_buffers=16MB", self.port);
        run(self
            .command("pg_ctl")
            .args(["start", "--log=log", "-o", &options]));
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // It may have been stopped already.
        self.stop_command().output().ok();
    }
}
