//! The Prometheus metrics. Every label is a fixed word, never a caller's text, and each series is
//! looked up once.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use eccd_ffi::{Engine, Report};
use eccd_proto::JobKind;
use prometheus::core::Collector;
use prometheus::{
    Counter, CounterVec, Gauge, Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec,
    IntGauge, IntGaugeVec, Opts, Registry, TextEncoder,
};

use crate::budget::{Budget, Resource};
use crate::error::{Code, Reason};
use crate::kernel::Kernel;
use crate::{audit, log};

const SECONDS: [f64; 19] = [
    10e-6, 25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 1e-3, 2.5e-3, 5e-3, 10e-3, 25e-3, 50e-3, 0.1,
    0.25, 0.5, 1.0, 2.5, 5.0, 10.0,
];

pub struct Metrics {
    registry: Registry,
    lane_jobs: IntCounterVec,
    lane_calls: IntCounterVec,
    lane_busy: CounterVec,
    jobs: IntCounterVec,
    /// By kind (the last row is for jobs too malformed to have one), then by code.
    job_series: [[OnceLock<IntCounter>; Code::ALL.len()]; JobKind::ALL.len() + 1],
    request_duration: HistogramVec,
    rejected: IntCounterVec,
    pub(crate) queue_wait: Histogram,
    pub(crate) connections: IntGauge,
    pub(crate) store_age: Gauge,
    queued_jobs: IntGauge,
    queued_bytes: IntGauge,
}

fn add<C: Collector + Clone + 'static>(registry: &Registry, metric: prometheus::Result<C>) -> C {
    let metric = metric.expect("the metric's name and labels are well formed");
    registry
        .register(Box::new(metric.clone()))
        .expect("each metric has its own name");
    metric
}

impl Metrics {
    pub(crate) fn new(engine: &Engine) -> Self {
        let registry = Registry::new();
        let counters = |name, help, labels: &[&str]| {
            add(&registry, IntCounterVec::new(Opts::new(name, help), labels))
        };
        let gauge = |name, help| add(&registry, IntGauge::new(name, help));
        let timing = |name, help| HistogramOpts::new(name, help).buckets(SECONDS.to_vec());
        let lanes = ["kernel", "lanes"];

        let build = Opts::new("eccd_build_info", "The server's version and back end");
        add(&registry, IntGaugeVec::new(build, &["version", "backend"]))
            .with_label_values(&[crate::VERSION, engine.backend().name()])
            .set(1);
        let rejected = counters(
            "eccd_rejected_total",
            "Requests refused as a whole",
            &["reason"],
        );
        // An alert on a rate misses the first event of a series that starts with it.
        for reason in Reason::ALL
            .iter()
            .filter(|reason| reason.code() == Code::ResourceExhausted)
        {
            rejected.with_label_values(&[reason.name()]);
        }
        let busy = Opts::new(
            "eccd_lane_busy_seconds_total",
            "Time in kernels at each lane width",
        );
        let duration = timing(
            "eccd_request_duration_seconds",
            "Time from a request's headers to its answer",
        );
        let wait = timing(
            "eccd_queue_wait_seconds",
            "Time from queueing to the start of a kernel call",
        );
        Self {
            lane_jobs: counters(
                "eccd_lane_jobs_total",
                "Jobs run at each lane width",
                &lanes,
            ),
            lane_calls: counters(
                "eccd_lane_calls_total",
                "Groups of lanes run, padded ones included",
                &lanes,
            ),
            lane_busy: add(&registry, CounterVec::new(busy, &lanes)),
            jobs: counters("eccd_jobs_total", "Jobs answered", &["job", "code"]),
            job_series: std::array::from_fn(|_| Default::default()),
            request_duration: add(
                &registry,
                HistogramVec::new(duration, &["transport", "method"]),
            ),
            rejected,
            queue_wait: add(&registry, Histogram::with_opts(wait)),
            connections: gauge(
                "eccd_open_connections",
                "Open connections to the API's port",
            ),
            store_age: add(
                &registry,
                Gauge::new(
                    "eccd_store_age_seconds",
                    "Time since the key store was last read in full",
                ),
            ),
            queued_jobs: gauge("eccd_queued_jobs", "Jobs accepted and not yet answered"),
            queued_bytes: gauge(
                "eccd_queued_bytes",
                "Memory set aside for requests and unsent responses",
            ),
            registry,
        }
    }

    pub(crate) fn count_jobs(&self, kind: Option<JobKind>, code: Code, count: usize) {
        let row = kind.map_or(JobKind::ALL.len(), |kind| kind as usize);
        let labels = || [kind.map_or("unknown", JobKind::name), code.name()];
        let series = self.job_series[row][code as usize]
            .get_or_init(|| self.jobs.with_label_values(&labels()));
        series.inc_by(count as u64);
    }

    pub(crate) fn count_rejection(&self, reason: Reason) {
        self.rejected.with_label_values(&[reason.name()]).inc();
    }

    pub(crate) fn request_duration(
        &self,
        transport: &'static str,
        method: &'static str,
    ) -> Histogram {
        self.request_duration
            .with_label_values(&[transport, method])
    }

    pub(crate) fn render(&self, budget: &Budget) -> String {
        self.queued_jobs.set(budget.used(Resource::Jobs) as i64);
        self.queued_bytes.set(budget.used(Resource::Bytes) as i64);
        let families = [self.registry.gather(), process_metrics().gather()].concat();
        TextEncoder::new()
            .encode_to_string(&families)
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

struct WidthSeries {
    jobs: IntCounter,
    calls: IntCounter,
    busy: Counter,
}

/// Adds lane reports to the metrics. Each drainer has its own, so it takes no lock.
pub(crate) struct LaneRecorder {
    metrics: Arc<Metrics>,
    series: HashMap<Kernel, [Option<WidthSeries>; Report::LANES.len()]>,
}

impl LaneRecorder {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self {
            metrics,
            series: HashMap::new(),
        }
    }

    pub fn record(&mut self, kernel: Kernel, report: Report) {
        let widths = self
            .series
            .entry(kernel)
            .or_default()
            .iter_mut()
            .zip(report.widths());
        for (series, (lanes, work)) in widths.filter(|(_, (_, work))| work.calls > 0) {
            let series = series.get_or_insert_with(|| {
                let labels = [kernel.to_string(), lanes.to_string()];
                WidthSeries {
                    jobs: self.metrics.lane_jobs.with_label_values(&labels),
                    calls: self.metrics.lane_calls.with_label_values(&labels),
                    busy: self.metrics.lane_busy.with_label_values(&labels),
                }
            });
            series.jobs.inc_by(work.jobs);
            series.calls.inc_by(work.calls);
            series
                .busy
                .inc_by(Duration::from_nanos(work.busy_nanos).as_secs_f64());
        }
    }
}
