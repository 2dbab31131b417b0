//! What `tokens` and `roles` have in common.

use std::time::Duration;

use clap::Args;

use crate::failure::{Failure, Result};

#[derive(Args)]
pub struct ScopeArgs {
    /// The keys that it may use, with commas between; `*` matches any text, and '' is none
    #[arg(long, required = true, value_name = "NAMES", value_delimiter = ',')]
    keys: Vec<String>,

    /// The jobs that it may run, in the same way, such as sign,verify or 'hpke_*'
    #[arg(long, required = true, value_name = "NAMES", value_delimiter = ',')]
    jobs: Vec<String>,

    /// The keys that it may create, change and delete. It may then make tokens and roles too
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    manage: Vec<String>,

    /// Its most jobs a second, on each replica
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub rate: Option<u32>,
}

impl ScopeArgs {
    /// `keys`, `jobs` and `manage`.
    pub fn patterns(&self) -> [Vec<String>; 3] {
        [&self.keys, &self.jobs, &self.manage].map(|given| {
            let names = given.iter().map(|name| name.trim().to_owned());
            names.filter(|name| !name.is_empty()).collect()
        })
    }
}

/// `--ttl` as a request has it.
pub fn ttl<T: TryFrom<Duration>>(given: Option<Duration>) -> Result<Option<T>> {
    let ttl = given.map(T::try_from).transpose();
    ttl.map_err(|_| Failure::usage("--ttl is too long"))
}

/// With commas between, or a dash. A manager may have chosen them, so none can steer a terminal.
pub fn cell(items: impl IntoIterator<Item = impl ToString>) -> String {
    let escaped = |item: String| item.escape_debug().to_string();
    let items = Vec::from_iter(items.into_iter().map(|item| escaped(item.to_string())));
    match items.is_empty() {
        true => "-".into(),
        false => items.join(","),
    }
}
