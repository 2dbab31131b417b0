//! The `multiply` job.

use eccd_ffi::{DivideJob, Element, Group, Multiplicand, MultiplyJob};
use eccd_proto::v1::{MultiplyRequest, MultiplyResponse};

use super::fields::unused;
use super::key::{JobKey, key_fields};
use super::{Context, hash_to_curve};
use crate::algorithm::{Algorithm, Purpose};
use crate::error::{Error, Reason, Result};
use crate::kernel::Kernel;
use crate::keys::{StoredKey, Version};
use crate::scheduler::{Lanes, Slot, Task, Work};

struct Multiply {
    group: Group,
    key: JobKey,
    input: Vec<u8>,
    /// Present if the input is a message, and not a point.
    dst: Option<String>,
}

pub fn prepare(request: MultiplyRequest, cx: &mut Context<'_>) -> Result<Work> {
    let from = match request.from_key_version {
        Some(number) => {
            unused(
                "from_key_version",
                request.key.is_empty(),
                "a key that is not stored",
            )?;
            unused("from_key_version", request.message.is_some(), "`message`")?;
            Some(older_version(
                cx.stored_key(&request.key)?,
                number,
                request.key_version,
            )?)
        }
        None => None,
    };
    let (algorithm, key) = key_fields!(request.private_key).one(cx)?;
    let Algorithm::Group(group) = algorithm else {
        return Err(algorithm.wrong_purpose(Purpose::Multiply));
    };
    let (input, dst) = match (request.point, cx.optional("message", request.message)?) {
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
    Ok(match from {
        Some(from) => Rekey { to: task, from }.into(),
        None => task.into(),
    })
}

/// Points move only forwards, or a leaked old version would open what the current one protects.
fn older_version(key: &StoredKey, from: u32, to: Option<u32>) -> Result<Version> {
    let (version, current) = (key.version(Some(from))?, key.current_version);
    let rule = if from >= current {
        "`from_key_version` must be older than"
    } else if to.is_some_and(|to| to != current) {
        "with `from_key_version`, `key_version` can only be"
    } else {
        return Ok(version.clone());
    };
    let message = format!("{rule} the current version, which is {current}");
    Err(Error::new(Reason::InvalidField, message))
}

impl Multiply {
    fn job(&self) -> MultiplyJob<'_> {
        MultiplyJob {
            private_key: self.key.secret(),
            input: match &self.dst {
                None => Multiplicand::Point(&self.input),
                Some(dst) => Multiplicand::Message {
                    message: &self.input,
                    dst: dst.as_bytes(),
                },
            },
        }
    }

    fn respond(&self, product: Element) -> MultiplyResponse {
        MultiplyResponse {
            point: product.to_vec(),
            key_version: self.key.version(),
        }
    }
}

impl Task for Multiply {
    fn kernel(&self) -> Kernel {
        let operation = self.dst.as_ref().map_or("mul", |_| "hash_mul");
        Kernel::new(self.group.name(), operation)
    }

    fn weight(&self) -> usize {
        self.input.len() + self.dst.as_ref().map_or(0, String::len)
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let jobs: Vec<_> = slots.iter().map(|slot| slot.task.job()).collect();
        let products = lanes.engine.multiply(slots[0].task.group, &jobs);
        lanes.answer(slots, products, Self::respond);
    }
}

/// A multiplication of a point that carries the version `from` as a factor, which it takes out.
struct Rekey {
    to: Multiply,
    from: Version,
}

impl Task for Rekey {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.to.group.name(), "rekey")
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let group = slots[0].task.to.group;
        let keys = slots.iter().map(|slot| DivideJob {
            dividend: slot.task.to.key.secret(),
            divisor: slot.task.from.key.secret(),
        });
        let quotients = lanes.engine.divide_keys(group, &keys.collect::<Vec<_>>());
        let jobs = slots
            .iter()
            .zip(&quotients)
            .map(|(slot, quotient)| MultiplyJob {
                private_key: quotient.as_ref().expect("stored keys are in range"),
                ..slot.task.to.job()
            });
        let products = lanes.engine.multiply(group, &jobs.collect::<Vec<_>>());
        lanes.answer(slots, products, |task, product| task.to.respond(product));
    }
}
