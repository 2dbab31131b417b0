//! Why a command stops: an exit code, a message and the next step.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use eccd_engine::error::Reason;
use eccd_proto::client::{Code, Error as JobError};
use eccd_proto::v1;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// An invalid signature or a failed job.
    Failed = 1,
    /// Bad usage or input.
    Usage = 2,
    /// The server is unreachable or refuses.
    Server = 3,
    /// The reader of our output has left. A shell reports death by SIGPIPE with this code.
    BrokenPipe = 141,
}

#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
    /// Of a job or a call that failed.
    pub reason: Option<Reason>,
    /// The server was not reached, or cannot serve for now.
    pub is_outage: bool,
    hint: Option<String>,
}

impl Failure {
    pub fn new(exit: Exit, message: impl Display) -> Self {
        Self {
            exit,
            message: message.to_string(),
            reason: None,
            is_outage: false,
            hint: None,
        }
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(Exit::Usage, message)
    }

    pub fn outage(message: impl Display) -> Self {
        Self {
            is_outage: true,
            ..Self::new(Exit::Server, message)
        }
    }

    pub fn cannot_read(name: impl Display, error: &io::Error) -> Self {
        Self::usage(format!("cannot read {name}: {error}"))
    }

    pub fn cannot_write(name: impl Display, error: &io::Error) -> Self {
        let exit = match error.kind() {
            io::ErrorKind::BrokenPipe => Exit::BrokenPipe,
            _ => Exit::Usage,
        };
        Self::new(exit, format!("cannot write {name}: {error}"))
    }

    /// Names the next step.
    pub fn hint(mut self, hint: impl Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }

    /// Says which file or option is at fault.
    pub fn about(mut self, name: impl Display) -> Self {
        self.message = format!("{name}: {}", self.message);
        self
    }

    /// The message and the hint, for a command that goes on or that speaks through another program.
    pub fn in_one_line(&self) -> String {
        match &self.hint {
            Some(hint) => format!("{}; {hint}", self.message),
            None => self.message.clone(),
        }
    }

    pub fn report(self) -> ExitCode {
        if self.exit != Exit::BrokenPipe {
            note(format_args!("error: {}", self.message));
            if let Some(hint) = self.hint {
                note(format_args!("hint: {hint}"));
            }
        }
        ExitCode::from(self.exit as u8)
    }
}

/// Writes a line to standard error, with any control characters of a file or a server escaped.
pub fn note(text: impl Display) {
    let mut line = String::new();
    for character in text.to_string().chars() {
        match character.is_control() {
            true => line.extend(character.escape_default()),
            false => line.push(character),
        }
    }
    // There is nowhere left to report a failure here.
    let _ = writeln!(io::stderr(), "{line}");
}

/// The service's error as a server would have sent it.
pub fn job_error(error: impl Into<eccd_engine::error::Error>) -> JobError {
    v1::Error::from(error.into()).into()
}

pub fn reason_of(error: &JobError) -> Option<Reason> {
    let mut reasons = Reason::ALL.iter().copied();
    reasons.find(|reason| reason.name() == error.reason)
}

fn exit_of(error: &JobError) -> Exit {
    match (error.code, reason_of(error)) {
        (
            _,
            Some(
                Reason::OpenFailed
                | Reason::LowOrderPoint
                | Reason::InvalidPoint
                | Reason::InvalidProof
                | Reason::NoRepresentative,
            ),
        )
        | (Code::FailedPrecondition, _) => Exit::Failed,
        (Code::InvalidArgument | Code::OutOfRange | Code::NotFound | Code::AlreadyExists, _) => {
            Exit::Usage
        }
        _ => Exit::Server,
    }
}

fn hint_for(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::OpenFailed => {
            "the key, the sender, --info, --aad, --kdf, --aead and the PSK must all be those of the seal"
        }
        Reason::LowOrderPoint | Reason::InvalidPoint => {
            "ask the key's owner for a valid public key"
        }
        Reason::NoRepresentative => {
            "`eccctl keygen --encoding elligator2` makes a key that has one"
        }
        Reason::TokenRequired => "set ECCCTL_TOKEN, pass --token-file FILE, or log in with --role",
        Reason::KeyNotFound => {
            "`eccctl keys list` shows the keys, and `eccctl keys create` makes one"
        }
        Reason::VersionNotFound => "`eccctl keys show NAME` lists the versions",
        Reason::KeyDisabled | Reason::VersionRetired => "`eccctl keys restore` undoes a retirement",
        Reason::TokenNotFound => "`eccctl tokens list` shows the tokens",
        Reason::RoleNotFound => "`eccctl roles list` shows the roles",
        Reason::LoginRefused => {
            "check --role, and that the JWT or the certificate is current and one that the role admits"
        }
        Reason::ScopeExceeded => {
            "a manager can give only the keys, jobs, rate and time that it has itself"
        }
        Reason::RateExceeded => {
            "others may be using the same rate; a role's logins and a manager's tokens share one"
        }
        Reason::KeyForbidden | Reason::JobForbidden => {
            "use a token whose scope covers this; `eccctl tokens create` makes one"
        }
        Reason::AdminRequired => {
            "pass --token-file with the server's admin.token, or with a manager's if that is enough"
        }
        Reason::BodyTooLarge | Reason::MessageTooLarge => "`eccctl status` shows the limits",
        Reason::QueueFull | Reason::MemoryFull | Reason::TooManyConnections => {
            "the server is overloaded; try again shortly"
        }
        _ => return None,
    })
}

impl From<JobError> for Failure {
    fn from(error: JobError) -> Self {
        let hint = reason_of(&error).and_then(hint_for).map(String::from);
        Self {
            exit: exit_of(&error),
            reason: reason_of(&error),
            is_outage: error.code == Code::Unavailable,
            message: error.message,
            hint,
        }
    }
}

impl From<eccd_engine::error::Error> for Failure {
    fn from(error: eccd_engine::error::Error) -> Self {
        job_error(error).into()
    }
}

impl From<eccd_engine::keyfile::KeyFileError> for Failure {
    fn from(error: eccd_engine::keyfile::KeyFileError) -> Self {
        Self::usage(error)
    }
}
