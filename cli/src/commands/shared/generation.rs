//! Waiting for the server to generate a large XMSS key.

use std::time::Duration;

use eccd_proto::v1::Key;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure::{Result, note};
use crate::server::Server;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Gives `key` again once its newest version is generated.
pub async fn await_generation(server: &Server, mut key: Key) -> Result<Key> {
    let newest = key.versions.last().map(|version| version.version);
    let percent = |key: &Key| {
        let version = key.versions.iter().find(|v| Some(v.version) == newest)?;
        version.generated_percent.filter(|&percent| percent < 100)
    };
    if percent(&key).is_none() {
        return Ok(key);
    }
    note(format_args!(
        "generating `{}`; the server goes on if you leave, and `keys show` tells how far it is",
        key.name
    ));
    let style = ProgressStyle::with_template("{wide_bar} {pos}%, {eta} left");
    let bar = ProgressBar::new(100)
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear);
    while let Some(percent) = percent(&key) {
        bar.set_position(percent.into());
        tokio::time::sleep(POLL_INTERVAL).await;
        key = server.key(&key.name).await?;
    }
    Ok(key)
}
