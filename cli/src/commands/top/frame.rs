//! The picture of what happened between two readings.

use std::collections::{BTreeMap, BTreeSet};

use console::{measure_text_width, style};
use indicatif::{BinaryBytes, HumanCount};

use super::scrape::{Sample, Scrape};
use crate::table;

const LANE_JOBS: &str = "eccd_lane_jobs_total";
const BAR_COLUMNS: f64 = 36.0;

/// It stands above the kernels, where a short terminal does not cut it off.
const LEGEND: &str = "\
Legend  LANES: jobs side by side in one call  FILL: lanes that held a job
        SHARE: of all jobs  A JOB: kernel time of one  BUSY: of one core
";

struct Window<'a> {
    before: &'a Scrape,
    now: &'a Scrape,
}

/// What some lanes did in a second.
struct Work {
    jobs: f64,
    calls: f64,
    busy_seconds: f64,
}

impl Window<'_> {
    fn seconds(&self) -> f64 {
        (self.now.at - self.before.at).as_secs_f64()
    }

    /// A counter's growth in a second. One that has fallen was reset by a restart.
    fn rate(&self, name: &str, wanted: impl Fn(&Sample) -> bool) -> f64 {
        let (before, now) = (self.before.sum(name, &wanted), self.now.sum(name, &wanted));
        let growth = if now < before { now } else { now - before };
        ratio(growth, self.seconds()).unwrap_or(0.0)
    }

    fn total_rate(&self, name: &str) -> f64 {
        self.rate(name, |_| true)
    }

    /// Of one kernel, or of all.
    fn work(&self, kernel: Option<&str>, lanes: u32) -> Work {
        let wanted = |sample: &Sample| {
            lanes_of(sample) == lanes
                && kernel.is_none_or(|kernel| sample.label("kernel") == kernel)
        };
        Work {
            jobs: self.rate(LANE_JOBS, wanted),
            calls: self.rate("eccd_lane_calls_total", wanted),
            busy_seconds: self.rate("eccd_lane_busy_seconds_total", wanted),
        }
    }

    fn mean(&self, histogram: &str) -> Option<f64> {
        let rate = |part| self.total_rate(&format!("{histogram}_{part}"));
        ratio(rate("sum"), rate("count"))
    }

    fn summary(&self, place: &str) -> String {
        let build = |label| {
            self.now
                .series("eccd_build_info")
                .next()
                .map_or("", |info| info.label(label))
        };
        let gauge = |name| self.now.sum(name, |_| true);
        let failed = self.rate("eccd_jobs_total", |sample| sample.label("code") != "OK");
        let facts = [
            [
                ("jobs/s", count(self.total_rate("eccd_jobs_total"))),
                (
                    "mean request",
                    time(self.mean("eccd_request_duration_seconds")),
                ),
                (
                    "CPU",
                    percent(Some(self.total_rate("process_cpu_seconds_total"))),
                ),
            ],
            [
                ("failed/s", count(failed)),
                (
                    "mean queue wait",
                    time(self.mean("eccd_queue_wait_seconds")),
                ),
                (
                    "memory",
                    BinaryBytes(gauge("process_resident_memory_bytes") as u64).to_string(),
                ),
            ],
            [
                ("refused/s", count(self.total_rate("eccd_rejected_total"))),
                ("queued jobs", count(gauge("eccd_queued_jobs"))),
                ("connections", count(gauge("eccd_open_connections"))),
            ],
        ];
        let facts = facts.map(|[a, b, c]| {
            [
                format!("{:<10}{:>11}", a.0, a.1),
                format!("  {:<16}{:>9}", b.0, b.1),
                format!("  {:<12}{:>10}", c.0, c.1),
            ]
        });
        let title = style(format!("eccd {} at {place}", build("version"))).bold();
        let (backend, seconds) = (build("backend"), self.seconds());
        format!(
            "{title}  {backend}  last {seconds:.1} s\n{}",
            table::render(&facts, &[])
        )
    }

    fn by_width(&self) -> String {
        let seen = self.now.series(LANE_JOBS).map(lanes_of);
        let widths: BTreeSet<u32> = seen.chain([1, 2, 4, 8]).collect();
        let all_jobs = self.total_rate(LANE_JOBS);
        let rows = widths.into_iter().map(|lanes| {
            let work = self.work(None, lanes);
            let share = ratio(work.jobs, all_jobs);
            let bar = "█".repeat((share.unwrap_or(0.0).min(1.0) * BAR_COLUMNS).round() as usize);
            [
                lanes.to_string(),
                count(work.jobs),
                work.fill(lanes),
                percent(share),
                style(bar).cyan().to_string(),
            ]
        });
        table::titled(
            ["LANES", "    JOBS/S", "FILL", "SHARE", ""],
            rows,
            &[0, 1, 2, 3],
        )
    }

    /// The busiest kernels come first, so that a short terminal cuts off the idle ones.
    fn by_kernel(&self, columns: usize) -> String {
        let totals: BTreeMap<_, _> = (self.now.series(LANE_JOBS))
            .map(|sample| ((sample.label("kernel"), lanes_of(sample)), sample.value))
            .collect();
        let mut rows: Vec<_> = (totals.into_iter())
            .map(|((kernel, lanes), total)| (kernel, lanes, total, self.work(Some(kernel), lanes)))
            .collect();
        if rows.is_empty() {
            return "No job has run yet.\n".into();
        }
        rows.sort_by(|a, b| b.3.jobs.total_cmp(&a.3.jobs));
        let names: Vec<_> = rows.iter().map(|row| row.0).collect();
        let rows = rows.into_iter().map(|(_, lanes, total, work)| {
            let cost = time(ratio(work.busy_seconds, work.jobs));
            [
                lanes.to_string(),
                count(work.jobs),
                work.fill(lanes),
                cost,
                percent(Some(work.busy_seconds)),
                count(total),
            ]
        });
        let titles = [
            "LANES",
            "    JOBS/S",
            "FILL",
            "   A JOB",
            "BUSY",
            "JOBS IN ALL",
        ];
        let numbers = table::titled(titles, rows, &[0, 1, 2, 3, 4, 5]);
        beside_names(&names, &numbers, columns)
    }
}

/// Puts each name before its row of numbers, or on a line above it where both would not fit.
fn beside_names(names: &[&str], numbers: &str, columns: usize) -> String {
    let title = style("KERNEL").bold().to_string();
    let names = || [&title[..]].into_iter().chain(names.iter().copied());
    let room = columns.saturating_sub(2 + numbers.lines().next().map_or(0, measure_text_width));
    let width = names()
        .map(measure_text_width)
        .filter(|&width| width <= room)
        .max()
        .unwrap_or(0);
    let rows = names().zip(numbers.lines()).map(|(name, numbers)| {
        match width.checked_sub(measure_text_width(name)) {
            Some(padding) => format!("{name}{:padding$}  {numbers}\n", ""),
            None => format!("{name}\n{:width$}  {numbers}\n", ""),
        }
    });
    rows.collect()
}

/// Cuts a line that is still too wide between its columns, and never within a number.
pub fn fit(line: &str, columns: usize) -> &str {
    let ends = line
        .rmatch_indices("  ")
        .map(|(gap, _)| line[..gap].trim_end());
    [line]
        .into_iter()
        .chain(ends)
        .find(|line| measure_text_width(line) <= columns)
        .unwrap_or("")
}

impl Work {
    fn fill(&self, lanes: u32) -> String {
        percent(ratio(self.jobs, self.calls * f64::from(lanes)))
    }
}

pub fn render(place: &str, before: &Scrape, now: &Scrape, columns: usize) -> String {
    let window = Window { before, now };
    [
        window.summary(place),
        window.by_width(),
        LEGEND.into(),
        window.by_kernel(columns),
    ]
    .join("\n")
}

fn lanes_of(sample: &Sample) -> u32 {
    sample.label("lanes").parse().unwrap_or(0)
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

fn count(count: f64) -> String {
    HumanCount(count.round() as u64).to_string()
}

fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.0}%", 100.0 * share))
}

fn time(seconds: Option<f64>) -> String {
    match seconds {
        None => "-".into(),
        Some(seconds @ ..1e-6) => format!("{:.0} ns", seconds * 1e9),
        Some(seconds @ ..1e-3) => format!("{:.1} µs", seconds * 1e6),
        Some(seconds @ ..1.0) => format!("{:.1} ms", seconds * 1e3),
        Some(seconds) => format!("{seconds:.1} s"),
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    /// The kernel's row, two seconds after it stood at `before` jobs, calls and busy seconds.
    fn row(before: [f64; 3], now: [f64; 3]) -> String {
        let scrape = |values: [f64; 3], at| {
            let names = ["jobs", "calls", "busy_seconds"].into_iter().zip(values);
            let lines = names.map(|(name, value)| {
                format!("eccd_lane_{name}_total{{kernel=\"k\",lanes=\"8\"}} {value}\n")
            });
            Scrape::parse(&lines.collect::<String>(), at)
        };
        let start = Instant::now();
        let picture = render(
            "",
            &scrape(before, start),
            &scrape(now, start + Duration::from_secs(2)),
            79,
        );
        let last = picture.lines().last().unwrap();
        last.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn no_number_loses_a_digit_at_any_width() {
        let kernels = ["sha256", "voprf_ristretto255_blind_evaluate"];
        let series =
            |kernel| format!("{LANE_JOBS}{{kernel=\"{kernel}\",lanes=\"8\"}} 123456789012\n");
        let scrape = Scrape::parse(&kernels.map(series).concat(), Instant::now());
        for columns in 20..120 {
            let picture = render("", &scrape, &scrape, columns);
            let shown: Vec<_> = picture.lines().map(|line| fit(line, columns)).collect();
            assert!(shown.iter().all(|line| measure_text_width(line) <= columns));
            let shown = shown.join("\n");
            let totals = shown.matches("123,456,789,012").count();
            assert_eq!(totals, shown.matches("123").count(), "{shown}");
            if columns >= 79 {
                assert_eq!((totals, shown.as_str()), (2, picture.trim_end()));
                assert!(kernels.iter().all(|kernel| shown.contains(kernel)));
            }
        }
    }

    #[test]
    fn rates_come_from_the_growth_of_counters() {
        let (few, many) = ([1000.0, 500.0, 0.5], [601_000.0, 100_500.0, 2.0]);
        assert_eq!(row(few, many), "k 8 300,000 75% 2.5 µs 75% 601,000");
        assert_eq!(row(many, many), "k 8 0 - - 0% 601,000");
        assert_eq!(
            row(many, few),
            "k 8 500 25% 500.0 µs 25% 1,000",
            "a restart"
        );
    }
}
