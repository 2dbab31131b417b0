//! What a second core gives one process, against a second process.

use anyhow::{Result, ensure};

use super::rig::{Lab, ROUNDS, Rig, checked, median, server_use};
use super::table::Table;
use crate::load::{Load, Shape, Transport::Http};
use crate::units::{count, digits, micros, percent, times};

/// Each is sent twice over.
const TRAFFIC: [(&str, Shape); 4] = [
    ("sign", Shape::bulk(Http, 1024, 4)),
    ("sign", Shape::batches(Http, 1024, 4)),
    ("verify", Shape::batches(Http, 1024, 4)),
    ("sign", Shape::singles(Http, 64)),
];

#[derive(Clone, Copy)]
struct Run {
    rate: f64,
    /// Of a job.
    cpu_us: f64,
    generator_cores: f64,
}

/// Two loads at once, on one server or on two.
struct Pair {
    loads: [Load; 2],
    servers: f64,
    runs: Vec<Run>,
}

impl Pair {
    async fn run(&mut self, lab: &Lab) -> Result<()> {
        let ([first, second], time) = (&mut self.loads, lab.step / 4);
        let (first, second) = tokio::try_join!(first.run(None, time), second.run(None, time))?;
        let (first, second) = (checked(first)?, checked(second)?);
        let cores = (server_use(&first)?.cores + server_use(&second)?.cores) / 2.0 * self.servers;
        let rate = first.rate + second.rate;
        self.runs.push(Run {
            rate,
            cpu_us: cores * 1e6 / rate,
            generator_cores: first.generator_cores,
        });
        Ok(())
    }

    fn median(&self, pick: fn(&Run) -> f64) -> f64 {
        median(self.runs.iter().map(pick))
    }

    fn rate_over(&self, other: &Self) -> f64 {
        let rounds = self.runs.iter().zip(&other.runs);
        median(rounds.map(|(own, other)| own.rate / other.rate))
    }

    fn show(&self) -> String {
        let (rate, cpu) = (self.median(|run| run.rate), self.median(|run| run.cpu_us));
        format!("{} jobs/s, {} each", count(rate), micros(cpu))
    }
}

pub async fn measure(lab: &Lab) -> Result<Table> {
    ensure!(lab.cores.count() >= 2, "this needs two cores");
    let header = &[
        "Ed25519, each load sent twice",
        "one worker",
        "two workers",
        "two processes",
        "two workers over one",
        "over two processes",
        "the generator's cores",
    ];
    let mut table = Table::new("Two cores", header);
    let (mut first, mut second) = (lab.rig_on(0..1, 8).await?, lab.rig_on(1..2, 8).await?);
    let mut both = lab.rig_on(0..2, 8).await?;
    for (job, shape) in TRAFFIC {
        let load = async |rig: &mut Rig<'_>| rig.load(job, shape).await;
        let mut pairs = [
            ([load(&mut first).await?, load(&mut first).await?], 1.0),
            ([load(&mut both).await?, load(&mut both).await?], 1.0),
            ([load(&mut first).await?, load(&mut second).await?], 2.0),
        ]
        .map(|(loads, servers)| Pair {
            loads,
            servers,
            runs: Vec::new(),
        });
        for _ in 0..ROUNDS {
            for pair in &mut pairs {
                pair.run(lab).await?;
            }
        }
        let [one, workers, processes] = &pairs;
        table.add([
            format!("`{job}` in {shape}"),
            one.show(),
            workers.show(),
            processes.show(),
            times(workers.rate_over(one)),
            percent(workers.rate_over(processes)),
            digits(workers.median(|run| run.generator_cores)),
        ]);
    }
    Ok(table)
}
