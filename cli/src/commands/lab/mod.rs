mod sqisign;

use std::time::Duration;

use clap::{Args, Subcommand};
use console::style;
use eccd_lab::{Cell, Experiment, Outcome, Table};
use serde_json::{Value, json};

use crate::args::Globals;
use crate::failure::{Exit, Failure, Result};
use crate::output::{print, print_line};
use crate::table;

#[derive(Subcommand)]
enum Tool {
    /// Verify SQIsign 3.0 signatures; prints `valid` or `invalid` for each
    SqisignVerify(sqisign::Verify),
}

#[derive(Args)]
#[command(disable_help_subcommand = true)]
pub struct Lab {
    #[command(subcommand)]
    tool: Option<Tool>,

    /// Experiments to run [default: list them]
    #[arg(value_name = "NAME", group = "chosen")]
    names: Vec<String>,

    /// Run every experiment
    #[arg(long, group = "chosen")]
    all: bool,

    /// Check the results, and time nothing
    #[arg(long, requires = "chosen")]
    check: bool,

    /// How long to sample each measurement; the least time seen is reported
    #[arg(long, default_value = "100ms", value_name = "TIME", value_parser = humantime::parse_duration)]
    time: Duration,
}

impl Lab {
    fn experiments(&self) -> Result<Vec<Experiment>> {
        if self.all {
            return Ok(Experiment::all().collect());
        }
        let find = |name: &String| {
            Experiment::named(name).ok_or_else(|| {
                let names: Vec<_> = Experiment::all().map(Experiment::name).collect();
                Failure::usage(format!("there is no experiment named {name}"))
                    .hint(format!("the experiments are {}", names.join(", ")))
            })
        };
        self.names.iter().map(find).collect()
    }

    pub fn run(self, globals: &Globals) -> Result<()> {
        if let Some(Tool::SqisignVerify(verify)) = self.tool {
            return match self.all || !self.names.is_empty() {
                true => Err(Failure::usage("sqisign-verify runs no experiment")),
                false => verify.run(globals),
            };
        }
        let (experiments, engine) = (self.experiments()?, globals.engine()?);
        if experiments.is_empty() {
            return list(globals);
        }
        if !globals.json && !self.check {
            print_line(format_args!(
                "On one core ({}). Our cycles are ticks of the time-stamp counter.",
                engine.backend()
            ))?;
        }
        let mut wrong = Vec::new();
        for experiment in experiments {
            let outcome = match self.check {
                true => experiment.check(engine),
                false => experiment.measure(engine, self.time),
            };
            if globals.json {
                let mut line = outcome_json(experiment, &outcome);
                line["backend"] = engine.backend().to_string().into();
                print_line(line)?;
            } else if self.check {
                print_line(format_args!("{}: {}", experiment.name(), verdict(&outcome)))?;
            } else {
                print(report(experiment, &outcome))?;
            }
            if matches!(outcome, Outcome::Failed(_)) {
                wrong.push(experiment.name());
            }
        }
        if wrong.is_empty() {
            return Ok(());
        }
        let message = format!("wrong results in {}", wrong.join(", "));
        Err(Failure::new(Exit::Failed, message))
    }
}

fn list(globals: &Globals) -> Result<()> {
    if globals.json {
        return Experiment::all().try_for_each(|experiment| print_line(about(experiment)));
    }
    let rows = Experiment::all().map(|experiment| [experiment.name(), experiment.summary()]);
    print(table::render(&rows.collect::<Vec<_>>(), &[]))
}

fn verdict(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Passed { checks, .. } => format!("passed {checks} checks"),
        Outcome::Failed(claims) => format!("FAILED to show that {}", claims.join("; that ")),
        Outcome::Skipped(reason) => format!("skipped, as {reason}"),
    }
}

fn cell_text(cell: &Cell) -> String {
    match cell {
        Cell::Blank => "-".into(),
        Cell::Text(text) => text.clone(),
        Cell::Number { value, decimals } => format!("{value:.decimals$}"),
    }
}

fn table_text(table: &Table) -> String {
    let is_numeric = |&column: &usize| {
        let mut cells = table.rows.iter().map(|row| &row[column]);
        cells.any(|cell| matches!(cell, Cell::Number { .. }))
    };
    let numeric: Vec<_> = (0..table.columns.len()).filter(is_numeric).collect();
    let titles = table
        .columns
        .iter()
        .map(|title| style(title).bold().to_string());
    let mut rows: Vec<Vec<_>> = vec![titles.collect()];
    rows.extend(
        table
            .rows
            .iter()
            .map(|row| row.iter().map(cell_text).collect()),
    );
    let notes: String = table.notes.iter().map(|note| note.clone() + "\n").collect();
    format!(
        "\n{}\n{}{notes}",
        table.title,
        table::render(&rows, &numeric)
    )
}

fn report(experiment: Experiment, outcome: &Outcome) -> String {
    let mut text = format!(
        "\n== {}: {}\nPaper: {}\nResults: {}\n",
        style(experiment.name()).bold(),
        experiment.summary(),
        experiment.paper(),
        verdict(outcome)
    );
    if let Outcome::Passed { tables, .. } = outcome {
        text.extend(tables.iter().map(table_text));
    }
    text
}

fn about(experiment: Experiment) -> Value {
    json!({"name": experiment.name(), "summary": experiment.summary(), "paper": experiment.paper()})
}

fn table_json(table: &Table) -> Value {
    let cell = |cell: &Cell| match cell {
        Cell::Blank => Value::Null,
        Cell::Text(text) => json!(text),
        Cell::Number { value, .. } => json!(value),
    };
    let rows = table
        .rows
        .iter()
        .map(|row| Value::from_iter(row.iter().map(cell)));
    let rows = Value::from_iter(rows);
    json!({"title": table.title, "columns": table.columns, "rows": rows, "notes": table.notes})
}

fn outcome_json(experiment: Experiment, outcome: &Outcome) -> Value {
    let mut line = about(experiment);
    line["outcome"] = match outcome {
        Outcome::Passed { checks, tables } => {
            line["checks"] = json!(checks);
            line["tables"] = tables.iter().map(table_json).collect();
            "passed"
        }
        Outcome::Failed(claims) => {
            line["failed_claims"] = json!(claims);
            "failed"
        }
        Outcome::Skipped(reason) => {
            line["reason"] = json!(reason);
            "skipped"
        }
    }
    .into();
    line
}
