//! The `hash_to_curve` job.

use eccd_ffi::{HashToCurveJob, Suite};
use eccd_proto::v1::{HashToCurveRequest, HashToCurveResponse};

use super::input::Input;
use super::run::{Prepared, Respond, ready};
use super::{Context, fields};
use crate::error::{Error, Reason, Result};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Row, Task};

struct HashToCurve {
    suite: Suite,
    dst: String,
    message: Input,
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

pub fn prepare(request: HashToCurveRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let task = HashToCurve {
        suite: fields::name("suite", &request.suite)?,
        dst: dst(request.dst, cx)?,
        message: cx.message("message", request.message)?,
        uncompressed: request.uncompressed,
    };
    ready::<HashToCurveResponse, _>(task)
}

impl HashToCurve {
    fn job(&self, row: usize) -> HashToCurveJob<'_> {
        HashToCurveJob {
            message: self.message.at(row),
            dst: self.dst.as_bytes(),
            uncompressed: self.uncompressed,
        }
    }
}

impl Task for HashToCurve {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.suite.name(), "h2c")
    }

    fn weight(&self, row: usize) -> usize {
        self.message.at(row).len() + self.dst.len()
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let jobs = Vec::from_iter(rows.iter().map(|row| row.task.job(row.index)));
        let points = lanes.engine.hash_to_curve(rows[0].task.suite, &jobs);
        lanes.answer(rows, points, |point| point.to_vec());
    }
}

impl Respond<HashToCurve> for HashToCurveResponse {
    fn respond(_: &HashToCurve, _: usize, point: Vec<u8>) -> Self {
        Self { point }
    }
}
