//! The Prometheus metrics of jobs and lanes. Every label is a fixed word, never a caller's text, and each series is
//! looked up once.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use eccd_ffi::{Engine, Report};
use eccd_proto::JobKind;
use foldhash::fast::RandomState;
use prometheus::core::Collector;
use prometheus::proto::MetricFamily;
use prometheus::{
    Counter, CounterVec, Histogram, HistogramOpts, IntCounter, IntCounterVec, IntGauge,
    IntGaugeVec, Opts, Registry,
};

use crate::budget::{Budget, Resource};
use crate::error::Code;
use crate::kernel::Kernel;
use crate::keys::KeyCache;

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
    pub(crate) queue_wait: Histogram,
    queued_jobs: IntGauge,
    queued_bytes: IntGauge,
    key_cache_bytes: IntGauge,
}

/// A histogram of times from 10 µs to 10 s.
pub fn timing(name: &str, help: &str) -> HistogramOpts {
    HistogramOpts::new(name, help).buckets(SECONDS.to_vec())
}

/// Registers `metric`, and gives it back.
pub fn add<C: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<C>,
) -> C {
    let metric = metric.expect("the metric's name and labels are well formed");
    registry
        .register(Box::new(metric.clone()))
        .expect("each metric has its own name");
    metric
}

impl Metrics {
    pub fn new(engine: &Engine) -> Self {
        let registry = Registry::new();
        let counters = |name, help, labels: &[&str]| {
            add(&registry, IntCounterVec::new(Opts::new(name, help), labels))
        };
        let gauge = |name, help| add(&registry, IntGauge::new(name, help));
        let lanes = ["kernel", "lanes"];

        let build = Opts::new("eccd_build_info", "The server's version and back end");
        add(&registry, IntGaugeVec::new(build, &["version", "backend"]))
            .with_label_values(&[crate::VERSION, engine.backend().name()])
            .set(1);
        let busy = Opts::new(
            "eccd_lane_busy_seconds_total",
            "Time in kernels at each lane width",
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
            queue_wait: add(&registry, Histogram::with_opts(wait)),
            queued_jobs: gauge("eccd_queued_jobs", "Jobs accepted and not yet answered"),
            queued_bytes: gauge(
                "eccd_queued_bytes",
                "Memory set aside for requests and unsent responses",
            ),
            key_cache_bytes: gauge(
                "eccd_key_cache_bytes",
                "Memory of the faster forms of keys in use",
            ),
            registry,
        }
    }

    pub fn count_jobs(&self, kind: Option<JobKind>, code: Code, count: usize) {
        let row = kind.map_or(JobKind::ALL.len(), |kind| kind as usize);
        let labels = || [kind.map_or("unknown", JobKind::name), code.name()];
        let series = self.job_series[row][code as usize]
            .get_or_init(|| self.jobs.with_label_values(&labels()));
        series.inc_by(count as u64);
    }

    pub(crate) fn gather(&self, budget: &Budget, cache: &KeyCache) -> Vec<MetricFamily> {
        self.queued_jobs.set(budget.used(Resource::Jobs) as i64);
        self.queued_bytes.set(budget.used(Resource::Bytes) as i64);
        self.key_cache_bytes.set(cache.used_bytes() as i64);
        self.registry.gather()
    }
}

struct WidthSeries {
    jobs: IntCounter,
    calls: IntCounter,
    busy: Counter,
}

/// Adds lane reports to the metrics. Each drainer has its own, so it takes no lock.
pub struct LaneRecorder {
    metrics: Arc<Metrics>,
    series: HashMap<Kernel, [Option<WidthSeries>; Report::LANES.len()], RandomState>,
}

impl LaneRecorder {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Self {
            metrics,
            series: HashMap::default(),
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
