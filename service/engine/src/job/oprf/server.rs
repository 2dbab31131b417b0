//! The jobs that use an OPRF key.

use eccd_ffi::{BlindEvaluateJob, EvaluateJob, Oprf};
use eccd_proto::v1::{
    OprfBlindEvaluateRequest, OprfBlindEvaluateResponse, OprfEvaluateRequest, OprfEvaluateResponse,
    OprfVerifyRequest, OprfVerifyResponse,
};
use zeroize::Zeroizing;

use super::{borrowed, check_list, info_len, oprf_of};
use crate::error::Result;
use crate::job::Context;
use crate::job::fields::required;
use crate::job::key::{JobKey, KeyFields, key_fields};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, OPERATION_WEIGHT, Slot, Task, Work};

struct Server {
    oprf: Oprf,
    key: JobKey,
    info: Option<Vec<u8>>,
}

impl Server {
    fn new(key: KeyFields, info: Option<Vec<u8>>, cx: &mut Context<'_>) -> Result<Self> {
        let (algorithm, key) = key.one(cx)?;
        Ok(Self {
            oprf: oprf_of(algorithm)?,
            key,
            info: cx.optional("info", info)?,
        })
    }
}

struct Evaluate {
    server: Server,
    input: Zeroizing<Vec<u8>>,
}

pub fn prepare_evaluate(request: OprfEvaluateRequest, cx: &mut Context<'_>) -> Result<Work> {
    let server = Server::new(key_fields!(request.private_key), request.info, cx)?;
    Ok(Evaluate::new(server, request.input, cx)?.into())
}

impl Evaluate {
    fn new(server: Server, input: Option<Vec<u8>>, cx: &Context<'_>) -> Result<Self> {
        let input = Zeroizing::new(cx.message("input", input)?);
        Ok(Self { server, input })
    }

    fn job(&self) -> EvaluateJob<'_> {
        EvaluateJob {
            private_key: self.server.key.secret(),
            input: &self.input,
            info: self.server.info.as_deref(),
        }
    }
}

impl Task for Evaluate {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.server.oprf.name(), "evaluate")
    }

    /// Both are hashed twice.
    fn weight(&self) -> usize {
        2 * (self.input.len() + info_len(self.server.info.as_deref()))
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let jobs: Vec<_> = slots.iter().map(|slot| slot.task.job()).collect();
        let outputs = lanes.engine.oprf_evaluate(slots[0].task.server.oprf, &jobs);
        lanes.answer(slots, outputs, |task, output| OprfEvaluateResponse {
            output: output.to_vec(),
            key_version: task.server.key.version(),
        });
    }
}

struct Verify {
    evaluate: Evaluate,
    output: Zeroizing<Vec<u8>>,
}

pub fn prepare_verify(request: OprfVerifyRequest, cx: &mut Context<'_>) -> Result<Work> {
    let server = Server::new(key_fields!(request.private_key), request.info, cx)?;
    let task = Verify {
        evaluate: Evaluate::new(server, request.input, cx)?,
        output: Zeroizing::new(required("output", request.output)?),
    };
    Ok(task.into())
}

impl Task for Verify {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.evaluate.server.oprf.name(), "verify")
    }

    fn weight(&self) -> usize {
        self.evaluate.weight()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let oprf = slots[0].task.evaluate.server.oprf;
        let claims: Vec<_> = (slots.iter())
            .map(|slot| (slot.task.evaluate.job(), &slot.task.output[..]))
            .collect();
        let verdicts = lanes.engine.oprf_verify(oprf, &claims);
        lanes.answer(slots, verdicts, |task, valid| OprfVerifyResponse {
            valid,
            key_version: task.evaluate.server.key.version(),
        });
    }
}

struct BlindEvaluate {
    server: Server,
    blinded_elements: Vec<Vec<u8>>,
}

pub fn prepare_blind_evaluate(
    request: OprfBlindEvaluateRequest,
    cx: &mut Context<'_>,
) -> Result<Work> {
    let server = Server::new(key_fields!(request.private_key), request.info, cx)?;
    check_list("blinded_elements", &request.blinded_elements, cx)?;
    let task = BlindEvaluate {
        server,
        blinded_elements: request.blinded_elements,
    };
    Ok(task.into())
}

impl Task for BlindEvaluate {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.server.oprf.name(), "blind_evaluate")
    }

    /// A proof takes a second product for each element, and two of its own.
    fn weight(&self) -> usize {
        let count = self.blinded_elements.len();
        let products = count + usize::from(self.server.oprf.has_proof()) * (count + 2);
        (products - 1) * OPERATION_WEIGHT + info_len(self.server.info.as_deref())
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let lists: Vec<_> = (slots.iter())
            .map(|slot| borrowed(&slot.task.blinded_elements))
            .collect();
        let jobs: Vec<_> = (slots.iter().zip(&lists))
            .map(|(slot, blinded_elements)| BlindEvaluateJob {
                private_key: slot.task.server.key.secret(),
                blinded_elements,
                info: slot.task.server.info.as_deref(),
            })
            .collect();
        let oprf = slots[0].task.server.oprf;
        let evaluations = lanes.engine.oprf_blind_evaluate(oprf, &jobs);
        lanes.answer(slots, evaluations, |task, evaluation| {
            OprfBlindEvaluateResponse {
                evaluated_elements: evaluation.evaluated_elements().map(Vec::from).collect(),
                proof: evaluation.proof().map(Vec::from).unwrap_or_default(),
                key_version: task.server.key.version(),
            }
        });
    }
}
