//! `top`: the server's lanes, live, from its metrics.

mod frame;
mod scrape;

use std::time::Duration;

use clap::Args;
use console::{Key, Term};
use eccd_proto::client::Options;
use http::Uri;
use tokio::sync::oneshot;

use self::scrape::{Scrape, scrape};
use crate::args::Globals;
use crate::failure::{Failure, Result};
use crate::output::print;

const METRICS_PORT: u16 = 7749;
const MIN_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Top {
    /// The server's --metrics-listen address [default: port 7749 of the server's host]
    #[arg(long, env = "ECCCTL_METRICS", value_name = "ADDRESS")]
    metrics: Option<String>,

    /// The time that a picture covers
    #[arg(long, default_value = "1s", value_name = "TIME", value_parser = humantime::parse_duration)]
    interval: Duration,

    /// Print one picture and stop, as it does when the output is not a terminal
    #[arg(long)]
    once: bool,
}

impl Top {
    fn address(&self, globals: &Globals) -> Result<Uri> {
        let address = match &self.metrics {
            Some(address) => address.trim_end_matches("/metrics").into(),
            None => format!(
                "{}:{METRICS_PORT}",
                globals.server.url()?.host().unwrap_or_default()
            ),
        };
        let address = Options::default().resolve(&address).ok();
        address
            .filter(|address| address.scheme_str() == Some("http"))
            .ok_or_else(|| {
                Failure::usage("--metrics takes HOST:PORT, and eccd serves it without TLS")
            })
    }

    pub async fn run(self, globals: &Globals) -> Result<()> {
        if globals.local || globals.json {
            return Err(Failure::usage(
                "top draws a server's metrics, so it takes neither --local nor --json",
            )
            .hint("`eccctl bench` times this machine, and programs can read /metrics"));
        }
        let (address, terminal) = (self.address(globals)?, Term::stdout());
        let place = address.authority().map_or("", |place| place.as_str());
        let read = async || scrape(&address, globals.server.timeout).await;
        let next = async || {
            tokio::time::sleep(self.interval.max(MIN_INTERVAL)).await;
            read().await
        };
        let render =
            |before: &Scrape, now: &Scrape| frame::render(place, before, now, columns(&terminal));
        let mut before: Scrape = read().await?;
        if self.once || !terminal.is_term() {
            return print(render(&before, &next().await?));
        }
        let mut quit = quit_key();
        let mut picture = render(&before, &before);
        loop {
            draw(&terminal, &picture)?;
            tokio::select! {
                Ok(()) = &mut quit, if !quit.is_terminated() => return print("\n"),
                now = next() => match now {
                    Ok(now) => {
                        picture = render(&before, &now);
                        before = now;
                    }
                    Err(failure) => {
                        let message = console::truncate_str(&failure.message, columns(&terminal), "…");
                        picture = format!("{message}\ntrying again\n");
                    }
                },
            }
        }
    }
}

/// Completes once q has been pressed and the terminal is back in its usual mode.
fn quit_key() -> oneshot::Receiver<()> {
    let (pressed, quit) = oneshot::channel();
    std::thread::spawn(move || {
        while let Ok(key) = Term::stdout().read_key() {
            if matches!(key, Key::Char('q' | 'Q') | Key::Escape) {
                return pressed.send(());
            }
        }
        Ok(())
    });
    quit
}

/// A pipe counts as 80 wide. The last column stays free, or clearing the line would erase it.
fn columns(terminal: &Term) -> usize {
    usize::from(terminal.size().1).saturating_sub(1)
}

/// Writes over the last picture instead of clearing it first, which would flicker.
fn draw(terminal: &Term, picture: &str) -> Result<()> {
    const HOME: &str = "\x1b[H";
    const CLEAR_LINE: &str = "\x1b[K";
    const CLEAR_BELOW: &str = "\x1b[J";
    let (rows, columns) = (terminal.size().0, columns(terminal));
    let mut screen = String::from(HOME);
    for line in picture.lines().take(usize::from(rows).saturating_sub(2)) {
        screen.extend([frame::fit(line, columns), CLEAR_LINE, "\n"]);
    }
    print(format!(
        "{screen}{CLEAR_BELOW}{}",
        console::style("q quits").dim()
    ))
}
