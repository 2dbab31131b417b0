use indicatif::BinaryBytes;

use crate::args::Globals;
use crate::failure::Result;
use crate::output::{print, print_json};
use crate::runner::Runner;
use crate::server::Need;
use crate::table;

const LIST_COLUMNS: usize = 68;

pub async fn run(globals: &Globals) -> Result<()> {
    let runner = match globals.local {
        true => Runner::local(globals)?,
        false => Runner::remote(globals, Need::Unlikely).await?,
    };
    let info = runner.info();
    if globals.json {
        return print_json(&info);
    }
    let limits = info.limits.unwrap_or_default();
    let server = runner
        .server()
        .map_or("none: in this process", |server| &server.url);
    let limits = vec![
        format!(
            "{} a message,",
            BinaryBytes(limits.max_message_bytes.into())
        ),
        format!("{} a request,", BinaryBytes(limits.max_body_bytes.into())),
        format!("{} jobs a batch", limits.max_batch_jobs),
    ];
    let encodings = info.encodings.iter();
    let encodings = encodings.map(|known| format!("{}/{}", known.curve, known.encoding));
    let facts = [
        ("server", vec![server.into()]),
        ("version", vec![info.version]),
        ("backend", vec![info.backend]),
        ("lanes", vec![info.lanes.to_string()]),
        ("workers", vec![info.workers.to_string()]),
        ("limits", limits),
        ("jobs", info.jobs),
        ("algorithms", info.algorithms),
        ("suites", info.suites),
        ("encodings", encodings.collect()),
    ];
    let mut rows = Vec::new();
    for (mut title, words) in facts {
        for line in wrap(words) {
            rows.push([std::mem::take(&mut title).into(), line]);
        }
    }
    print(table::render(&rows, &[]))
}

fn wrap(words: Vec<String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LIST_COLUMNS => line.extend([" ", &word]),
            _ => lines.push(word),
        }
    }
    lines
}
