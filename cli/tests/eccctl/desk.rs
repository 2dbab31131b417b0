//! A directory to work in, and perhaps a server.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use eccd_engine::algorithm::{Algorithm, Purpose};
use eccd_testing::TestServer;
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub struct Desk {
    directory: TempDir,
    server: Option<(TestServer, Runtime)>,
}

impl Desk {
    /// Every command gets `--local`.
    pub fn local() -> Self {
        Self {
            directory: tempfile::tempdir().unwrap(),
            server: None,
        }
    }

    pub fn served(flags: &[&str]) -> Self {
        Self::local().serve(flags)
    }

    pub fn both() -> [Self; 2] {
        [Self::local(), Self::served(&[])]
    }

    pub fn serve(mut self, flags: &[&str]) -> Self {
        let runtime = Runtime::new().unwrap();
        self.server = Some((runtime.block_on(TestServer::start(flags)), runtime));
        self
    }

    pub fn server(&self) -> &TestServer {
        &self.server.as_ref().unwrap().0
    }

    /// How many jobs of this kind the server has answered.
    pub fn served_jobs(&self, job: &str) -> u64 {
        let series = format!("eccd_jobs_total{{job=\"{job}\"}}");
        eccd_testing::metric(&self.server().metrics_text(), &series) as u64
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.path(name)).unwrap().permissions().mode() & 0o777
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_eccctl"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.directory);
        command
            .env_clear()
            .env("HOME", self.directory.path())
            .stdin(Stdio::null());
        match &self.server {
            Some((server, _)) => command
                .env("ECCCTL_SERVER", server.url())
                .env("ECCD_DATA_DIR", server.directory()),
            None => command.arg("--local"),
        };
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The output of a command that must succeed, without its last line ending.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        self.run(arguments).ok()
    }

    /// Runs a command with this on its standard input.
    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        let (reader, mut writer) = std::io::pipe().unwrap();
        std::io::Write::write_all(&mut writer, input.as_ref()).unwrap();
        drop(writer);
        Ran::of(self.command(arguments).stdin(reader))
    }

    /// Another program in this directory, with eccctl on its path and the server in its environment.
    pub fn script(&self, program: &str) -> Command {
        let tools = Path::new(env!("CARGO_BIN_EXE_eccctl")).parent().unwrap();
        let path = format!("{}:{}", tools.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.current_dir(&self.directory).env("PATH", path);
        if let Some((server, _)) = &self.server {
            command
                .env("ECCCTL_SERVER", server.url())
                .env("ECCD_DATA_DIR", server.directory());
        }
        command
    }

    /// Makes `NAME.key` and `NAME.pub`, and gives the public key in hex.
    pub fn keygen(&self, name: &str, algorithm: impl std::fmt::Display) -> String {
        let public_key = self.ok(&format!(
            "keygen --algorithm {algorithm} --out {name}.key --force"
        ));
        self.ok(&format!(
            "pubkey {name}.key --algorithm {algorithm} --out {name}.pub"
        ));
        public_key
    }

    #[track_caller]
    pub fn openssl(&self, arguments: &str) -> Vec<u8> {
        let mut command = Command::new("openssl");
        let output = command
            .args(arguments.split_whitespace())
            .current_dir(&self.directory)
            .output()
            .unwrap();
        assert!(output.status.success(), "openssl {arguments}: {output:?}");
        output.stdout
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.stdout
            .strip_suffix('\n')
            .unwrap_or(&self.stdout)
            .into()
    }

    /// Checks the exit code and that the message has these words, and gives the output.
    #[track_caller]
    pub fn fails(self, code: i32, words: &[&str]) -> String {
        assert_eq!(self.code, code, "{self:?}");
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in {self:?}");
        }
        self.stdout
    }
}

/// The algorithms for `purpose` whose keys have a standard file form.
pub fn algorithms(purpose: Purpose) -> impl Iterator<Item = Algorithm> {
    Algorithm::all().filter(move |known| known.purpose() == purpose && known.key_type().is_some())
}

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    base16ct::lower::encode_string(bytes.as_ref())
}

pub fn unhex(text: &str) -> Vec<u8> {
    base16ct::lower::decode_vec(text).unwrap()
}

/// The values on the lines of `output` that start with `name`.
pub fn parts<'a>(output: &'a str, name: &str) -> Vec<&'a str> {
    let lines = output.lines().filter_map(|line| line.split_once(' '));
    lines
        .filter(|(found, _)| *found == name)
        .map(|(_, value)| value)
        .collect()
}

/// The output with each failed line's marker cut to `failed:line-N`.
pub fn unmarked(output: &str) -> String {
    let mut parts = output.split("failed:line-");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        let (line, rest) = part.split_once(':').unwrap();
        assert_eq!(unhex(&rest[..16]).len(), 8);
        format!("{text}failed:line-{line}{}", &rest[16..])
    })
}

/// An LF-ended text as editors and shells save it.
pub fn as_saved(text: &str) -> [Vec<u8>; 6] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    [
        text.into(),
        text.trim_end_matches('\n').into(),
        text.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        windows.clone().into(),
    ]
}
