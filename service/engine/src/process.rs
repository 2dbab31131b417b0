//! What `eccd` and `eccctl` have in common as processes.

use std::io;
use std::path::PathBuf;

use rustix::process::{Resource, Rlimit, setrlimit};

/// A core dump would hold every loaded key.
pub fn forbid_core_dumps() -> io::Result<()> {
    setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    )?;
    // A dump that is piped to a program ignores the limit. This also keeps debuggers out.
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    Ok(())
}

pub fn default_data_dir() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("eccd"))
}
