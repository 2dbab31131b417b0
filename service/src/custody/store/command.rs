//! Runs a command that prints a secret. Neither the command nor anything it prints is ever shown.

use std::io::{self, ErrorKind};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use eccd_engine::keyfile::Secret;
use rustix::process::{Pid, Signal, kill_process_group};

use super::{ShellCommand, files};

pub(super) const DEADLINE: Duration = Duration::from_secs(30);

/// Blocks for at most `deadline`.
pub(super) fn output(command: &ShellCommand, deadline: Duration) -> io::Result<Secret> {
    let mut child = Command::new("/bin/sh")
        // Other users can read a process's arguments, but not its environment.
        .args(["-c", r#"eval "unset ECCD_LINE; $ECCD_LINE""#])
        .env("ECCD_LINE", &command.0)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        // A tool may quote the key in a complaint or a trace.
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
        .map_err(|cause| io::Error::other(format!("cannot start /bin/sh: {cause}")))?;
    let ended = finish(&mut child, deadline);
    let output = ended.inspect_err(|_| {
        // The shell has not been waited for, so the group's number is still its own.
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    });
    match (output, child.wait()?) {
        (Ok(_), status) if !status.success() => Err(io::Error::other(status.to_string())),
        (output, _) => output,
    }
}

/// Waits for the end of the output, and then of the shell.
fn finish(child: &mut Child, deadline: Duration) -> io::Result<Secret> {
    let (started, (sender, printed)) = (Instant::now(), mpsc::channel());
    let late = || io::Error::other(format!("it did not end within {deadline:?}"));
    let pipe = child.stdout.take().expect("it is piped");
    std::thread::Builder::new().spawn(move || drop(sender.send(files::read_to_end(pipe))))?;
    let output = match printed.recv_timeout(deadline).map_err(|_| late())? {
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            return Err(io::Error::other("it printed far more than a key"));
        }
        output => output?,
    };
    while child.try_wait()?.is_none() {
        if started.elapsed() > deadline {
            return Err(late());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(output)
}

#[test]
fn a_command_that_does_not_end_is_given_up() {
    for line in ["sleep 600 | cat", "exec >&-; sleep 600"] {
        let outcome = output(&ShellCommand(line.into()), Duration::from_millis(50));
        assert!(outcome.unwrap_err().to_string().contains("did not end"));
    }
}
