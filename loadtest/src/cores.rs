//! Keeps the generator and its server on different cores. Only Linux can; elsewhere they share all.

use std::io;
use std::ops::Range;

#[cfg(target_os = "linux")]
mod system {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

    pub fn allowed() -> std::io::Result<Vec<usize>> {
        let set = sched_getaffinity(None)?;
        Ok((0..CpuSet::MAX_CPU)
            .filter(|&cpu| set.is_set(cpu))
            .collect())
    }

    pub fn pin(cores: &[usize]) -> std::io::Result<()> {
        let mut set = CpuSet::new();
        cores.iter().for_each(|&cpu| set.set(cpu));
        Ok(sched_setaffinity(None, &set)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn allowed() -> std::io::Result<Vec<usize>> {
        Ok((0..std::thread::available_parallelism()?.get()).collect())
    }

    pub fn pin(_: &[usize]) -> std::io::Result<()> {
        Ok(())
    }
}

/// The cores that the process had at its start. Servers take the first, the generator the last.
#[derive(Clone, Debug)]
pub struct Cores(Vec<usize>);

impl Cores {
    pub fn allowed() -> io::Result<Self> {
        system::allowed().map(Self)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Holds for the calling thread, and for the threads that it starts afterwards.
    pub fn pin_generator(&self, threads: usize) -> io::Result<()> {
        system::pin(&self.0[self.count().saturating_sub(threads)..])
    }

    /// Runs `action` on the cores at these positions. A process that it starts stays there.
    pub fn as_server<T>(&self, places: Range<usize>, action: impl FnOnce() -> T) -> io::Result<T> {
        let before = system::allowed()?;
        system::pin(&self.0[places.start..places.end.min(self.count())])?;
        let result = action();
        system::pin(&before)?;
        Ok(result)
    }
}

/// The CPU time of this process so far, in seconds.
pub fn own_cpu_seconds() -> f64 {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
