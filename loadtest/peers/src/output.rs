//! A row as Markdown or as JSON.

use serde_json::{Value, json};

use crate::measure::{Row, Time};

pub const TABLE_HEAD: &str = "\
| kernel | back end | jobs | ns a job | peer | peer's ns | ratio | must | goal | reached | other peers' ns |
|---|---|--:|--:|---|--:|--:|--:|--:|---|---|";

fn reached(row: &Row<'_>) -> Option<&'static str> {
    let ratio = row.ratio()?;
    Some(match row.target.goal {
        Some(goal) if ratio >= goal => "goal",
        _ if ratio >= row.target.must => "must",
        _ => "MISSED",
    })
}

pub fn table_line(row: &Row<'_>) -> String {
    let nanos = |nanos: f64| format!("{nanos:.0}");
    let ratio = |ratio: f64| format!("{ratio:.2}×");
    let others: Vec<_> = row
        .others
        .iter()
        .map(|&(library, time)| format!("{library} {}", nanos(time)))
        .collect();
    let cells = [
        Some(format!("`{}`", row.target.kernel)),
        Some(row.target.backend.to_string()),
        Some(row.target.jobs.to_string()),
        row.ours.map(nanos),
        row.rival.map(|(library, _)| library.to_owned()),
        row.rival.map(|(_, time)| nanos(time)),
        row.ratio().map(ratio),
        Some(ratio(row.target.must)),
        row.target.goal.map(ratio),
        reached(row).map(str::to_owned),
        Some(others.join(", ")),
    ];
    format!("| {} |", cells.map(Option::unwrap_or_default).join(" | "))
}

pub fn json(row: &Row<'_>) -> Value {
    let peer = |&(library, nanos): &Time| json!({"name": library, "ns_per_job": nanos});
    json!({
        "kernel": row.target.kernel,
        "backend": row.target.backend.name(),
        "jobs": row.target.jobs,
        "ns_per_job": row.ours,
        "peer": row.rival.as_ref().map(peer),
        "ratio": row.ratio(),
        "must": row.target.must,
        "goal": row.target.goal,
        "reached": reached(row),
        "other_peers": row.others.iter().map(peer).collect::<Vec<_>>(),
    })
}
