//! The `hash` job.

use eccd_ffi::Hash;
use eccd_proto::v1::{HashRequest, HashResponse};

use super::{Context, fields};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work};

struct HashTask {
    hash: Hash,
    message: Vec<u8>,
}

pub fn prepare(request: HashRequest, cx: &mut Context<'_>) -> Result<Work> {
    let hash = fields::name("algorithm", &request.algorithm)?;
    let message = cx.message("message", request.message)?;
    Ok(HashTask { hash, message }.into())
}

impl Task for HashTask {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.hash.name(), "")
    }

    fn weight(&self) -> usize {
        self.message.len()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let messages: Vec<_> = slots.iter().map(|slot| &slot.task.message).collect();
        let digests = lanes.engine.hash(slots[0].task.hash, &messages);
        lanes.answer(slots, digests, |_, digest| HashResponse {
            digest: digest.to_vec(),
        });
    }
}
