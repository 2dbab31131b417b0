//! Numbers as people read and write them.

use std::time::Duration;

pub const MIB: f64 = (1 << 20) as f64;

/// Three significant digits at most: `950`, `12.3k`, `1.05M`.
pub fn count(value: f64) -> String {
    match value {
        999_500.0.. => format!("{}M", digits(value / 1e6)),
        999.5.. => format!("{}k", digits(value / 1e3)),
        _ => digits(value),
    }
}

pub fn micros(value: f64) -> String {
    match value {
        999_500.0.. => format!("{} s", digits(value / 1e6)),
        999.5.. => format!("{} ms", digits(value / 1e3)),
        _ => format!("{} µs", digits(value)),
    }
}

pub fn digits(value: f64) -> String {
    let scale = match value.abs() {
        100.0.. => 1.0,
        10.0.. => 10.0,
        _ => 100.0,
    };
    ((value * scale).round() / scale).to_string()
}

pub fn times(ratio: f64) -> String {
    format!("{}×", digits(ratio))
}

pub fn mebibytes(bytes: f64) -> String {
    format!("{} MiB", digits(bytes / MIB))
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// For flags. The bound keeps every loop finite.
pub fn duration(text: &str) -> Result<Duration, String> {
    const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);
    (humantime::parse_duration(text).ok())
        .filter(|time| *time <= WEEK)
        .ok_or("give a time of at most a week with its unit, such as 500ms, 10s or 20m".into())
}
