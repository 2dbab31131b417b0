//! What belongs to the `eccd` process rather than to a server: its limits, runtime and signals.

use std::io;

use eccd_engine::process::forbid_core_dumps;
use eccd_flags::Config;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use crate::custody::maintenance;
use crate::observe::log;
use crate::server::Server;
use crate::start_error::StartError;

/// Runs the subcommand, or else serves until SIGTERM or SIGINT.
pub fn run(config: &Config) -> Result<(), StartError> {
    log::start(config.log_format).map_err(system("start the log"))?;
    forbid_core_dumps().map_err(system("turn off core dumps"))?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(config.compute.workers())
        .thread_name("eccd-worker")
        .enable_all()
        .build()
        .map_err(system("start the runtime"))?;
    let result = runtime.block_on(async {
        match &config.maintenance {
            Some(command) => println!("{}", maintenance::run(command, &config.store).await?),
            None => serve(config).await?,
        }
        Ok(())
    });
    runtime.block_on(log::written());
    runtime.shutdown_background();
    result
}

fn system(action: &'static str) -> impl Fn(io::Error) -> StartError {
    move |cause| StartError::System { action, cause }
}

/// Raises the limit on open files, whose usual 1,024 is too low. Gives the number of connections
/// that then leaves files for the metrics port and the database.
fn fit_connections(wanted: usize) -> usize {
    let (limit, files) = (
        getrlimit(Resource::Nofile),
        Server::files_for(wanted) as u64,
    );
    if limit.current.is_some_and(|current| current < files) {
        let current = Some(limit.maximum.map_or(files, |maximum| maximum.min(files)));
        // If this fails, the old limit is read back below.
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
    let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let fits = |connections: &usize| Server::files_for(*connections) as u64 <= files;
    let most = wanted.min(files.try_into().unwrap_or(wanted));
    let connections = (1..=most).rev().find(fits).unwrap_or(1);
    if connections < wanted {
        tracing::warn!(
            files,
            connections,
            "the limit on open files lowers --max-connections"
        );
    }
    connections
}

async fn serve(config: &Config) -> Result<(), StartError> {
    let watch = |kind| signal(kind).map_err(system("watch for signals"));
    let mut terminate = watch(SignalKind::terminate())?;
    let mut interrupt = watch(SignalKind::interrupt())?;
    let mut hangup = watch(SignalKind::hangup())?;
    let mut stop = async || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };

    let mut config = config.clone();
    config.limits.max_connections = fit_connections(config.limits.max_connections);
    let mut server = Server::start(&config).await?;
    let engine = server.service().engine();
    tracing::info!(
        url = %server.url(),
        metrics = %format_args!("http://{}/metrics", server.metrics_address()),
        backend = %engine.backend(),
        lanes = engine.lanes(),
        workers = config.compute.workers(),
        version = %crate::VERSION,
        "listening",
    );
    loop {
        tokio::select! {
            () = stop() => break,
            () = server.failed() => {
                // Not through `main`, whose message could wait for a stuck log.
                tracing::error!("a listener has failed");
                log::written().await;
                std::process::exit(1);
            }
            _ = hangup.recv() => match server.reload_tls() {
                Ok(true) => tracing::info!("reloaded the TLS files"),
                Ok(false) => tracing::info!("no TLS files to reload"),
                Err(error) => tracing::error!(%error, "keeping the old TLS files"),
            },
        }
    }
    tracing::info!("shutting down");
    tokio::select! {
        finished = server.shut_down() => match finished {
            true => tracing::info!("stopped"),
            false => tracing::warn!("stopped with work unfinished after --shutdown-timeout"),
        },
        () = stop() => tracing::warn!("stopped at once by a second signal"),
    }
    Ok(())
}
