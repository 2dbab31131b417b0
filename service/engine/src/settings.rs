//! The flags of `eccd` that the engine reads. Each is also an `ECCD_*` variable.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, Command, FromArgMatches};
use eccd_ffi::{Backend, Engine, EngineError};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Compute")]
pub struct Compute {
    /// auto, portable, avx2, avx512ifma or neon, which auto never picks
    #[arg(long, env = "ECCD_BACKEND", default_value = "auto", value_parser = backend)]
    pub backend: Backend,

    /// The most jobs that run side by side: 1, 2, 4 or 8
    #[arg(long, env = "ECCD_MAX_LANES", default_value = "8", value_name = "N")]
    pub max_lanes: u32,

    /// How long a part-filled call may wait for company, such as 2ms
    #[arg(long, env = "ECCD_MAX_WAIT", default_value = "0", value_name = "TIME", value_parser = duration)]
    pub max_wait: Duration,

    /// Memory for the faster forms of keys that are used again and again
    #[arg(long, env = "ECCD_KEY_CACHE_BYTES", default_value = "32MiB", value_name = "SIZE", value_parser = size)]
    pub key_cache_bytes: usize,

    /// Threads that serve requests and run jobs [default: the usable cores]
    #[arg(long, env = "ECCD_WORKERS", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=4096))]
    pub workers: Option<usize>,
}

impl Compute {
    pub fn engine(&self) -> Result<Engine, EngineError> {
        Engine::new(self.backend, self.max_lanes)
    }

    /// The standard library's count heeds both the cgroup's quota and the affinity mask.
    pub fn workers(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.workers.unwrap_or_else(cores)
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// One request body or gRPC message
    #[arg(long, env = "ECCD_MAX_BODY_BYTES", default_value = "32MiB", value_name = "SIZE", value_parser = size)]
    pub max_body_bytes: usize,

    /// Jobs in one batch
    #[arg(long, env = "ECCD_MAX_BATCH_JOBS", default_value = "65536", value_name = "N", value_parser = count())]
    pub max_batch_jobs: usize,

    /// One message, plaintext or other field of free length
    #[arg(long, env = "ECCD_MAX_MESSAGE_BYTES", default_value = "16MiB", value_name = "SIZE", value_parser = size)]
    pub max_message_bytes: usize,

    /// Items in a list inside one job
    #[arg(long, env = "ECCD_MAX_ELEMENTS", default_value = "1024", value_name = "N", value_parser = count())]
    pub max_elements: usize,

    /// The sum of one HPKE job's export lengths
    #[arg(long, env = "ECCD_MAX_EXPORT_BYTES", default_value = "64KiB", value_name = "SIZE", value_parser = size)]
    pub max_export_bytes: usize,

    /// Jobs accepted and not yet answered, over all connections
    #[arg(long, env = "ECCD_MAX_QUEUED_JOBS", default_value = "524288", value_name = "N", value_parser = count())]
    pub max_queued_jobs: usize,

    /// Memory for requests and unsent responses, over all connections
    #[arg(long, env = "ECCD_MAX_QUEUED_BYTES", default_value = "256MiB", value_name = "SIZE", value_parser = size)]
    pub max_queued_bytes: usize,

    /// Open connections
    #[arg(long, env = "ECCD_MAX_CONNECTIONS", default_value = "2048", value_name = "N", value_parser = count())]
    pub max_connections: usize,

    /// Open gRPC streams, over all connections
    #[arg(long, env = "ECCD_MAX_STREAMS", default_value = "4096", value_name = "N", value_parser = count())]
    pub max_streams: usize,
}

/// What the flags are when neither the command line nor the environment sets any.
fn defaults<T: Args + FromArgMatches>() -> T {
    let command = T::augment_args(Command::new("eccd")).mut_args(|flag| flag.env(None));
    T::from_arg_matches(&command.get_matches_from(["eccd"])).expect("every flag has a default")
}

impl Default for Compute {
    fn default() -> Self {
        defaults()
    }
}

impl Default for Limits {
    fn default() -> Self {
        defaults()
    }
}

fn backend(name: &str) -> Result<Backend, String> {
    match name.eq_ignore_ascii_case("auto") {
        true => Ok(Backend::best()),
        false => name.parse().map_err(|error| format!("{error}, auto")),
    }
}

fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1 << 28)
}

/// gRPC's length prefix and the fields of `/v1/info` are 32 bits wide.
fn size(text: &str) -> Result<usize, String> {
    match parse_size::parse_size(text).map(u32::try_from) {
        Ok(Ok(bytes @ 1..)) => Ok(bytes as usize),
        _ => Err("give a size above 0 and below 4GiB, such as 65536 or 32MiB".into()),
    }
}

/// A time with its units. humantime panics on a sum of just 2^64 seconds, which takes a number of
/// twelve digits or six of eleven.
pub fn parse_time(text: &str) -> Option<Duration> {
    let mut numbers = text.split(|letter: char| letter.is_alphabetic());
    let is_short = |part: &str| part.bytes().filter(u8::is_ascii_digit).count() < 12;
    let is_safe = text.len() <= 64 && numbers.all(is_short);
    humantime::parse_duration(is_safe.then_some(text)?).ok()
}

/// Bounded, so that adding one to a clock's reading cannot overflow.
pub fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    match parse_time(text) {
        Some(time) if time <= YEAR => Ok(time),
        _ => Err("give a time of at most a year with its unit, such as 500us, 2ms or 30s".into()),
    }
}
