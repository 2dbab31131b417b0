//! Runs the real `eccd` program on loopback, and reads its log.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;

use serde_json::Value;
use tempfile::TempDir;

use crate::client::Client;

pub const ECCD: &str = env!("CARGO_BIN_EXE_eccd");

/// A data directory, and the flags that its servers and subcommands share.
pub struct Home {
    directory: TempDir,
    flags: Vec<String>,
}

impl Home {
    pub fn new(flags: &[&str]) -> Self {
        let flags = flags.iter().map(ToString::to_string).collect();
        Self {
            directory: tempfile::tempdir().unwrap(),
            flags,
        }
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    /// Gives `program`, which is or becomes `eccd`, this directory and free ports.
    pub fn prepare(&self, mut program: Command) -> Command {
        program
            .env_clear()
            .env("ECCD_LISTEN", "127.0.0.1:0")
            .env("ECCD_METRICS_LISTEN", "127.0.0.1:0");
        program
            .current_dir(self.path())
            .args(["--data-dir", "."])
            .args(&self.flags);
        program
    }

    pub fn command(&self) -> Command {
        self.prepare(Command::new(ECCD))
    }

    /// Runs `eccd` to its end.
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command().args(arguments).output().unwrap()
    }

    pub fn start(&self) -> Process {
        self.start_with(&mut self.command())
    }

    /// Returns once the server listens. `command` is one that this home has prepared.
    pub fn start_with(&self, command: &mut Command) -> Process {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, log)) = (
            BufReader::new(child.stderr.take().unwrap()).lines(),
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        let mut process = Process::new(child, log);
        let listening = process.record("message", "listening");
        process.listens(self, &listening);
        process
    }

    pub fn admin_token(&self) -> String {
        std::fs::read_to_string(self.path().join("admin.token"))
            .unwrap()
            .trim()
            .into()
    }
}

/// Dropping it sends SIGKILL.
pub struct Process {
    pub child: Child,
    log: mpsc::Receiver<String>,
    /// The lines that [`Self::record`] has read, which begin with those of the start.
    pub log_so_far: String,
    pub admin: Client,
    pub metrics: SocketAddr,
}

fn address_in(url: &str) -> SocketAddr {
    url.split('/').nth(2).unwrap().parse().unwrap()
}

impl Process {
    pub fn new(child: Child, log: mpsc::Receiver<String>) -> Self {
        Self {
            child,
            log,
            log_so_far: String::new(),
            admin: Client::default(),
            metrics: ([127, 0, 0, 1], 0).into(),
        }
    }

    /// Takes its addresses from the log's record of them.
    pub fn listens(&mut self, home: &Home, record: &Value) {
        self.metrics = address_in(record["metrics"].as_str().unwrap());
        self.admin = Client {
            url: record["url"].as_str().unwrap().into(),
            token: Some(home.admin_token()),
        };
    }

    pub fn address(&self) -> SocketAddr {
        address_in(&self.admin.url)
    }

    /// The next record of the log that has this field.
    pub fn record(&mut self, field: &str, value: &str) -> Value {
        let parse = |line: String| {
            self.log_so_far += &line;
            serde_json::from_str::<Value>(&line).unwrap_or_else(|_| panic!("not JSON: {line}"))
        };
        let found = self
            .log
            .iter()
            .map(parse)
            .find(|record| record[field] == value);
        found.unwrap_or_else(|| panic!("no {field} is {value:?} in {}", self.log_so_far))
    }

    /// Kills it, and gives the rest of its log.
    pub fn kill(mut self) -> Vec<String> {
        self.child.kill().unwrap();
        self.log.iter().collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
