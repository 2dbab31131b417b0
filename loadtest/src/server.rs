//! An `eccd` process of the generator's own, on loopback.

use std::fs::{self, File};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::cores::Cores;
use crate::target::{Target, read_token};

pub const START_POLL: Duration = Duration::from_millis(10);
pub const START_POLLS: u32 = 3000;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "The generator's own server")]
pub struct ServerFlags {
    /// The program [default: the eccd beside this one]
    #[arg(long, value_name = "FILE")]
    eccd: Option<PathBuf>,

    /// Further flags for it
    #[arg(last = true, value_name = "ECCD_FLAGS")]
    eccd_flags: Vec<String>,
}

/// Killed when dropped.
pub struct Process(Child);

pub struct OwnServer {
    pub process: Process,
    directory: TempDir,
    pub target: Target,
}

impl ServerFlags {
    fn program(&self) -> Result<PathBuf> {
        let beside = || std::env::current_exe().map(|own| own.with_file_name("eccd"));
        Ok(self.eccd.clone().map_or_else(beside, Ok)?)
    }

    /// Starts a server with an empty store, and a worker on each of the cores at these `places`.
    pub async fn start(
        &self,
        cores: &Cores,
        places: Range<usize>,
        max_lanes: u32,
    ) -> Result<OwnServer> {
        let (program, directory) = (self.program()?, tempfile::tempdir()?);
        let mut command = Command::new(&program);
        std::env::vars_os()
            .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"ECCD_"))
            .for_each(|(name, _)| _ = command.env_remove(name));
        // As variables, so that the user's flags win.
        command
            .env("ECCD_DATA_DIR", directory.path().join("data"))
            .env("ECCD_LISTEN", "127.0.0.1:0")
            .env("ECCD_METRICS_LISTEN", "127.0.0.1:0")
            .env("ECCD_WORKERS", places.len().to_string())
            .env("ECCD_MAX_LANES", max_lanes.to_string())
            .args(&self.eccd_flags)
            .stderr(File::create(directory.path().join("log"))?);
        let process = Process::start(&mut command, cores, places).with_context(|| {
            let program = program.display();
            format!("cannot start {program}; build it with `cargo build --release`, or give --eccd")
        })?;
        let mut server = OwnServer {
            process,
            directory,
            target: Target::default(),
        };
        server.target = server.wait_until_listening().await?;
        Ok(server)
    }
}

impl OwnServer {
    async fn wait_until_listening(&mut self) -> Result<Target> {
        #[derive(serde::Deserialize)]
        struct Listening {
            url: String,
            metrics: String,
        }
        for _ in 0..START_POLLS {
            let exited = self.process.0.try_wait()?.is_some();
            let log = fs::read_to_string(self.directory.path().join("log"))?;
            if exited {
                bail!("the server did not start: {}", log.trim());
            }
            let found = log.lines().find_map(|line| serde_json::from_str(line).ok());
            if let Some(Listening { url, metrics }) = found {
                let token = read_token(&self.directory.path().join("data/admin.token"))?;
                return Ok(Target::plain(url, metrics, token));
            }
            tokio::time::sleep(START_POLL).await;
        }
        bail!("the server did not report its address in a JSON log line")
    }
}

impl Process {
    pub fn start(command: &mut Command, cores: &Cores, places: Range<usize>) -> Result<Self> {
        let command = command.stdin(Stdio::null());
        Ok(Self(cores.as_server(places, || command.spawn())??))
    }

    /// User and system time so far, from Linux's /proc, in steps of about 10 ms.
    pub fn cpu_seconds(&self) -> Result<f64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id()))?;
        // They are the 14th and 15th fields. The second is a name, which may hold spaces.
        let fields = stat
            .rsplit(')')
            .next()
            .unwrap_or_default()
            .split_whitespace();
        let ticks: Result<f64, _> = fields.skip(11).take(2).map(str::parse::<f64>).sum();
        Ok(ticks? / rustix::param::clock_ticks_per_second() as f64)
    }

    /// The most resident memory that it has had, from Linux's /proc.
    pub fn peak_memory_bytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kib = line
            .context("the server has gone")?
            .trim_end_matches("kB")
            .trim();
        Ok(kib.parse::<f64>()? * 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if it has already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
