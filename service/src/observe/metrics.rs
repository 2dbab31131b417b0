//! The Prometheus metrics of the ports, the store and the process. The engine has those of jobs.

use std::sync::atomic::Ordering::Relaxed;

use eccd_engine::Service;
use eccd_engine::error::{Code, Reason};
use eccd_engine::metrics::{add, timing};
use prometheus::{
    Counter, Gauge, Histogram, HistogramVec, IntCounter, IntCounterVec, IntGauge, Opts, Registry,
    TextEncoder,
};

use super::{audit, log};

pub struct Metrics {
    registry: Registry,
    request_duration: HistogramVec,
    rejected: IntCounterVec,
    /// Refused, then admitted.
    logins: [IntCounter; 2],
    pub connections: IntGauge,
    pub store_age: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let registry = Registry::new();
        let rejected = Opts::new("eccd_rejected_total", "Requests refused as a whole");
        let rejected = add(&registry, IntCounterVec::new(rejected, &["reason"]));
        // An alert on a rate misses the first event of a series that starts with it.
        for reason in Reason::ALL
            .iter()
            .filter(|reason| reason.code() == Code::ResourceExhausted)
        {
            rejected.with_label_values(&[reason.name()]);
        }
        let logins = Opts::new("eccd_logins_total", "Logins to roles");
        let logins = add(&registry, IntCounterVec::new(logins, &["outcome"]));
        let duration = timing(
            "eccd_request_duration_seconds",
            "Time from a request's headers to its answer",
        );
        let duration = HistogramVec::new(duration, &["transport", "method"]);
        let connections = IntGauge::new(
            "eccd_open_connections",
            "Open connections to the API's port",
        );
        let store_age = Gauge::new(
            "eccd_store_age_seconds",
            "Time since the key store was last read in full",
        );
        Self {
            request_duration: add(&registry, duration),
            rejected,
            logins: ["refused", "admitted"].map(|outcome| logins.with_label_values(&[outcome])),
            connections: add(&registry, connections),
            store_age: add(&registry, store_age),
            registry,
        }
    }
}

impl Metrics {
    pub fn count_rejection(&self, reason: Reason) {
        self.rejected.with_label_values(&[reason.name()]).inc();
    }

    pub fn count_login(&self, is_admitted: bool) {
        self.logins[usize::from(is_admitted)].inc();
    }

    pub fn request_duration(&self, transport: &'static str, method: &'static str) -> Histogram {
        self.request_duration
            .with_label_values(&[transport, method])
    }

    /// These and the engine's, in Prometheus's text format.
    pub fn render(&self, service: &Service) -> String {
        let families = [
            service.metrics(),
            self.registry.gather(),
            process_metrics().gather(),
        ];
        TextEncoder::new()
            .encode_to_string(&families.concat())
            .expect("gather leaves out empty families")
    }
}

/// Those of the log, and the two standard process metrics that sizing needs.
fn process_metrics() -> Registry {
    let registry = Registry::new();
    for (name, help, count) in [
        (
            "eccd_log_dropped_total",
            "Log records that could not be written",
            &log::DROPPED,
        ),
        (
            "eccd_log_omitted_total",
            "Audit records left out because their caller caused too many",
            &audit::OMITTED,
        ),
    ] {
        add(&registry, IntCounter::new(name, help)).inc_by(count.load(Relaxed));
    }
    let cpu = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    add(
        &registry,
        Counter::new("process_cpu_seconds_total", "User and system CPU time"),
    )
    .inc_by(cpu.tv_sec as f64 + cpu.tv_nsec as f64 / 1e9);
    let statm = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
    if let Some(Ok(pages)) = statm.split(' ').nth(1).map(str::parse::<i64>) {
        add(
            &registry,
            IntGauge::new("process_resident_memory_bytes", "Resident memory"),
        )
        .set(pages * rustix::param::page_size() as i64);
    }
    registry
}
