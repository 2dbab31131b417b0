//! The `multiply` job.

use eccd_ffi::{DivideJob, Group, Multiplicand, MultiplyJob};
use eccd_proto::v1::{MultiplyRequest, MultiplyResponse};

use super::fields::unused;
use super::input::Input;
use super::key::{JobKey, key_fields};
use super::run::{Prepared, Respond, ready};
use super::{Context, hash_to_curve};
use crate::algorithm::{Algorithm, Purpose};
use crate::error::{Error, Reason, Result};
use crate::kernel::Kernel;
use crate::keys::{StoredKey, Version};
use crate::scheduler::{Lanes, Row, Task};

struct Multiply {
    group: Group,
    key: JobKey,
    input: Input,
    /// Present if the input is a message, and not a point.
    dst: Option<String>,
}

pub fn prepare(request: MultiplyRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let (point, message) = (
        cx.input("point", request.point),
        cx.input("message", request.message),
    );
    let from = match request.from_key_version {
        Some(number) => {
            unused(
                "from_key_version",
                request.key.is_empty(),
                "a key that is not stored",
            )?;
            unused("from_key_version", message.is_some(), "`message`")?;
            Some(cx.stored_version(&request.key, |key| {
                older_version(key, number, request.key_version)
            })?)
        }
        None => None,
    };
    let (algorithm, key) = key_fields!(request.private_key, cx).one(cx)?;
    let Algorithm::Group(group) = algorithm else {
        return Err(algorithm.wrong_purpose(Purpose::Multiply));
    };
    message
        .iter()
        .try_for_each(|message| cx.check_input("message", message, 0))?;
    let (input, dst) = match (point, message) {
        (Some(point), message) => {
            unused("message", message.is_some(), "`point`")?;
            unused("dst", !request.dst.is_empty(), "`point`")?;
            (point, None)
        }
        (None, Some(message)) => (message, Some(hash_to_curve::dst(request.dst, cx)?)),
        (None, None) => {
            let message = "missing field `point`, or `message` with `dst`";
            return Err(Error::new(Reason::MissingField, message));
        }
    };
    let task = Multiply {
        group,
        key,
        input,
        dst,
    };
    match from {
        Some(from) => ready::<MultiplyResponse, _>(Rekey { to: task, from }),
        None => ready::<MultiplyResponse, _>(task),
    }
}

/// Points move only forwards, or a leaked old version would open what the current one protects.
fn older_version(key: &StoredKey, from: u32, to: Option<u32>) -> Result<&Version> {
    let (version, current) = (key.version(Some(from))?, key.current_version);
    let rule = if from >= current {
        "`from_key_version` must be older than"
    } else if to.is_some_and(|to| to != current) {
        "with `from_key_version`, `key_version` can only be"
    } else {
        return Ok(version);
    };
    let message = format!("{rule} the current version, which is {current}");
    Err(Error::new(Reason::InvalidField, message))
}

impl Multiply {
    fn job(&self, row: usize) -> MultiplyJob<'_> {
        MultiplyJob {
            private_key: self.key.at(row).secret(),
            input: match &self.dst {
                None => Multiplicand::Point(self.input.at(row)),
                Some(dst) => Multiplicand::Message {
                    message: self.input.at(row),
                    dst: dst.as_bytes(),
                },
            },
        }
    }
}

impl Task for Multiply {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        let operation = self.dst.as_ref().map_or("mul", |_| "hash_mul");
        Kernel::new(self.group.name(), operation)
    }

    fn weight(&self, row: usize) -> usize {
        self.input.at(row).len() + self.dst.as_ref().map_or(0, String::len)
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let jobs = Vec::from_iter(rows.iter().map(|row| row.task.job(row.index)));
        let products = lanes.engine.multiply(rows[0].task.group, &jobs);
        lanes.answer(rows, products, |product| product.to_vec());
    }
}

impl Respond<Multiply> for MultiplyResponse {
    fn respond(task: &Multiply, _: usize, point: Vec<u8>) -> Self {
        Self {
            point,
            key_version: task.key.version(),
        }
    }
}

/// A multiplication of a point that carries the version `from` as a factor, which it takes out.
struct Rekey {
    to: Multiply,
    from: Version,
}

impl Task for Rekey {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.to.group.name(), "rekey")
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let group = rows[0].task.to.group;
        let keys = rows.iter().map(|row| DivideJob {
            dividend: row.task.to.key.at(row.index).secret(),
            divisor: row.task.from.key.secret(),
        });
        let quotients = lanes.engine.divide_keys(group, &Vec::from_iter(keys));
        let jobs = rows
            .iter()
            .zip(&quotients)
            .map(|(row, quotient)| MultiplyJob {
                private_key: quotient.as_ref().expect("stored keys are in range"),
                ..row.task.to.job(row.index)
            });
        let products = lanes.engine.multiply(group, &Vec::from_iter(jobs));
        lanes.answer(rows, products, |product| product.to_vec());
    }
}

impl Respond<Rekey> for MultiplyResponse {
    fn respond(task: &Rekey, row: usize, point: Vec<u8>) -> Self {
        Self::respond(&task.to, row, point)
    }
}
