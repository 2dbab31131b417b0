//! Reads a server's metrics.

use prometheus_parse::{Sample, Scrape, Value};

fn samples<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Sample> {
    let scrape = Scrape::parse(lines.map(|line| Ok(line.into())));
    scrape.expect("it fails only if a line does").samples
}

/// The sum of the series that `selector`, such as `eccd_jobs_total{job="sign"}`, selects in `text`.
pub fn metric(text: &str, selector: &str) -> f64 {
    let wanted = samples([&*format!("{selector} 0")].into_iter()).remove(0);
    let lines = text.lines().filter(|line| line.starts_with(&wanted.metric));
    let value = |sample: Sample| match sample.value {
        Value::Untyped(value)
            if sample.metric == wanted.metric
                && (wanted.labels.iter())
                    .all(|(name, text)| sample.labels.get(name) == Some(text)) =>
        {
            value
        }
        _ => 0.0,
    };
    samples(lines).into_iter().map(value).sum()
}
