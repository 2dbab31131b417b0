use std::time::Duration;

use clap::Args;
use eccd_bench::{JOB_COUNTS, Workload};
use eccd_engine::kernel::Subject;
use eccd_lab::workloads;
use indicatif::HumanCount;

use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::output::print_line;

const CELL_COLUMNS: usize = 12;

#[derive(Args)]
pub struct Bench {
    /// Kernels, the starts of their names, or algorithms [default: all]
    #[arg(value_name = "KERNEL")]
    kernels: Vec<String>,

    /// How long to sample each measurement; the least time seen is reported
    #[arg(long, default_value = "100ms", value_name = "TIME", value_parser = humantime::parse_duration)]
    time: Duration,
}

fn workloads_of(subject: Subject) -> impl Iterator<Item = &'static Workload> {
    let labels: Vec<_> = subject.kernels().map(|kernel| kernel.to_string()).collect();
    Workload::all().filter(move |workload| labels.iter().any(|label| label == workload.kernel()))
}

impl Bench {
    fn workloads(&self) -> Result<Vec<&'static Workload>> {
        if self.kernels.is_empty() {
            return Ok(workloads().collect());
        }
        let mut chosen = Vec::new();
        for kernel in &self.kernels {
            let (start, before) = (kernel.to_ascii_lowercase(), chosen.len());
            match workloads().find(|known| known.name == start) {
                Some(workload) => chosen.push(workload),
                None => chosen.extend(workloads().filter(|known| known.name.starts_with(&start))),
            }
            if let (true, Some(subject)) = (chosen.len() == before, Subject::named(kernel)) {
                chosen.extend(workloads_of(subject));
            }
            if chosen.len() == before {
                let names: Vec<_> = workloads().map(|known| known.name).collect();
                return Err(Failure::usage(format!("there is no kernel named {kernel}"))
                    .hint(format!("the kernels are {}", names.join(", "))));
            }
        }
        Ok(chosen)
    }

    pub fn run(self, globals: &Globals) -> Result<()> {
        let (workloads, engine) = (self.workloads()?, globals.engine()?);
        let backend = engine.backend();
        let nanos = |workload: &Workload, jobs| {
            workload.nanos_per_job(engine, jobs, self.time).round() as u64
        };
        if globals.json {
            for workload in workloads {
                for &jobs in workload.job_counts {
                    let (kernel, nanos) = (workload.name, nanos(workload, jobs));
                    print_line(format_args!(
                        r#"{{"kernel": "{kernel}", "backend": "{backend}", "jobs": {jobs}, "ns_per_job": {nanos}}}"#
                    ))?;
                }
            }
            return Ok(());
        }
        // Each row is printed as soon as it is measured, so the widths are fixed beforehand.
        let width = workloads
            .iter()
            .map(|workload| workload.name.len())
            .max()
            .unwrap_or(0);
        let row = |name: &str, cell: &dyn Fn(usize) -> String| {
            let cells = JOB_COUNTS
                .iter()
                .map(|&jobs| format!("{:>CELL_COLUMNS$}", cell(jobs)));
            print_line(format_args!("{name:width$}{}", cells.collect::<String>()))
        };
        print_line(format_args!(
            "Nanoseconds a job on one core ({backend}), by the jobs in a call"
        ))?;
        row("", &|jobs| jobs.to_string())?;
        for workload in workloads {
            row(
                workload.name,
                &|jobs| match workload.job_counts.contains(&jobs) {
                    true => HumanCount(nanos(workload, jobs)).to_string(),
                    false => "-".into(),
                },
            )?;
        }
        Ok(())
    }
}

#[test]
fn every_workload_is_a_kernel_of_the_metrics() {
    let labelled: Vec<_> = Subject::all()
        .flat_map(workloads_of)
        .map(|workload| workload.name)
        .collect();
    for workload in Workload::all() {
        assert!(
            labelled.contains(&workload.name),
            "no algorithm has the label {}",
            workload.kernel()
        );
    }
}
