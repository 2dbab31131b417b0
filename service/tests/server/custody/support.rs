//! What the custody tests share.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

pub use crate::client::Client;
pub use crate::program::{Home, Process};
pub use crate::ways::{base64, bytes};

pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a string"))
}

/// One member of each object in a list.
pub fn column(list: &Value, member: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[member].clone())
        .collect()
}

/// Waits far longer than any change needs.
pub async fn eventually(condition: impl AsyncFn() -> bool) {
    for _ in 0..1200 {
        if condition().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("it never came true");
}

impl Home {
    pub fn file(&self, name: &str) -> String {
        self.path().join(name).to_str().unwrap().into()
    }

    /// Runs a subcommand that must succeed, and gives what it says.
    pub fn succeeds(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{arguments:?}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// `eccd` must fail with these words.
    pub fn refuses(&self, arguments: &[&str], words: &str) {
        assert_refusal(self.command().args(arguments), words);
    }

    /// Another data directory, with these flags and this one's master key.
    pub fn sibling(&self, flags: &[&str]) -> Self {
        let other = Self::new(flags);
        std::fs::copy(self.file("master.key"), other.file("master.key")).unwrap();
        other
    }
}

/// Does not wait for a server that starts instead.
pub fn assert_refusal(command: &mut Command, words: &str) {
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let log = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let log: String = log
        .take_while(|line| !line.contains("\"listening\""))
        .collect();
    child.kill().unwrap();
    assert!(
        !child.wait().unwrap().success() && log.contains(words),
        "{command:?}: {log}"
    );
}

/// A server on a fresh store. Keep the first part while the client is in use.
pub fn fresh() -> ((Process, Home), Client) {
    let home = Home::new(&[]);
    let process = home.start();
    let admin = process.admin.clone();
    ((process, home), admin)
}
