//! The `hash_to_curve` job.

use eccd_ffi::{HashToCurveJob, Suite};
use eccd_proto::v1::{HashToCurveRequest, HashToCurveResponse};

use super::{Context, fields};
use crate::error::{Error, Reason, Result};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work};

struct HashToCurve {
    suite: Suite,
    dst: String,
    message: Vec<u8>,
    uncompressed: bool,
}

/// A domain separation tag, which RFC 9380 does not let be empty.
pub fn dst(dst: String, cx: &Context<'_>) -> Result<String> {
    if dst.is_empty() {
        return Err(Error::new(
            Reason::MissingField,
            "missing field `dst`, which must not be empty",
        ));
    }
    cx.check_length("dst", dst.len())?;
    Ok(dst)
}

pub fn prepare(request: HashToCurveRequest, cx: &mut Context<'_>) -> Result<Work> {
    let task = HashToCurve {
        suite: fields::name("suite", &request.suite)?,
        dst: dst(request.dst, cx)?,
        message: cx.message("message", request.message)?,
        uncompressed: request.uncompressed,
    };
    Ok(task.into())
}

impl HashToCurve {
    fn job(&self) -> HashToCurveJob<'_> {
        HashToCurveJob {
            message: &self.message,
            dst: self.dst.as_bytes(),
            uncompressed: self.uncompressed,
        }
    }
}

impl Task for HashToCurve {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.suite.name(), "h2c")
    }

    fn weight(&self) -> usize {
        self.message.len() + self.dst.len()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let jobs: Vec<_> = slots.iter().map(|slot| slot.task.job()).collect();
        let points = lanes.engine.hash_to_curve(slots[0].task.suite, &jobs);
        lanes.answer(slots, points, |_, point| HashToCurveResponse {
            point: point.to_vec(),
        });
    }
}
