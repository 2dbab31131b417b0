//! The `hash` job.

use eccd_ffi::Hash;
use eccd_proto::v1::{HashRequest, HashResponse};

use super::input::Input;
use super::run::{Prepared, Respond, ready};
use super::{Context, fields};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Row, Task};

struct Digest {
    hash: Hash,
    message: Input,
}

pub fn prepare(request: HashRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let hash = fields::name("algorithm", &request.algorithm)?;
    let message = cx.message("message", request.message)?;
    ready::<HashResponse, _>(Digest { hash, message })
}

impl Task for Digest {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.hash.name(), "")
    }

    fn weight(&self, row: usize) -> usize {
        self.message.at(row).len()
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let messages = Vec::from_iter(rows.iter().map(|row| row.task.message.at(row.index)));
        let digests = lanes.engine.hash(rows[0].task.hash, &messages);
        lanes.answer(rows, digests, |digest| digest.to_vec());
    }
}

impl Respond<Digest> for HashResponse {
    fn respond(_: &Digest, _: usize, digest: Vec<u8>) -> Self {
        Self { digest }
    }
}
