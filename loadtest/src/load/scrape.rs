//! What the server's metrics say of it.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use prometheus_parse::{Sample, Value};

use crate::target::Target;

#[derive(Clone, Debug, Default)]
pub struct Scrape {
    pub cpu_seconds: f64,
    pub resident_bytes: f64,
    pub queued_jobs: f64,
    pub kernel_seconds: f64,
    /// By lane width.
    pub jobs: BTreeMap<u32, f64>,
    pub calls: BTreeMap<u32, f64>,
}

impl Scrape {
    /// None if the target has no metrics port.
    pub async fn of(target: &Target) -> Result<Option<Self>> {
        let Some(endpoint) = target.metrics()? else {
            return Ok(None);
        };
        let (mut connection, request) = (endpoint.connection(), endpoint.get("/metrics"));
        let answer = tokio::time::timeout(Duration::from_secs(30), connection.exchange(&request));
        let (status, body) = answer.await?.context("cannot read the metrics")?;
        ensure!(
            status == 200,
            "/metrics answered {status}; is --metrics the metrics port?"
        );
        let mut scrape = Self::default();
        for sample in prometheus_parse::Scrape::parse(body.lines())?.samples {
            scrape.add(&sample);
        }
        Ok(Some(scrape))
    }

    fn add(&mut self, sample: &Sample) -> Option<()> {
        let (Value::Counter(value) | Value::Gauge(value)) = sample.value else {
            return None;
        };
        let lanes = || sample.labels.get("lanes")?.parse().ok();
        *match &*sample.metric {
            "process_cpu_seconds_total" => &mut self.cpu_seconds,
            "process_resident_memory_bytes" => &mut self.resident_bytes,
            "eccd_queued_jobs" => &mut self.queued_jobs,
            "eccd_lane_busy_seconds_total" => &mut self.kernel_seconds,
            "eccd_lane_jobs_total" => self.jobs.entry(lanes()?).or_default(),
            "eccd_lane_calls_total" => self.calls.entry(lanes()?).or_default(),
            _ => return None,
        } += value;
        Some(())
    }
}
