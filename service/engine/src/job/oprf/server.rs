//! The jobs that use an OPRF key.

use eccd_ffi::{BlindEvaluateJob, EvaluateJob, Oprf};
use eccd_proto::v1::{
    OprfBlindEvaluateRequest, OprfBlindEvaluateResponse, OprfEvaluateRequest, OprfEvaluateResponse,
    OprfVerifyRequest, OprfVerifyResponse,
};

use super::{check_list, oprf_of};
use crate::error::Result;
use crate::job::Context;
use crate::job::input::{Input, List, optional_at, optional_len};
use crate::job::key::{JobKey, KeyFields, key_fields};
use crate::job::run::{Prepared, Respond, ready};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, OPERATION_WEIGHT, Row, Task};

struct Server {
    oprf: Oprf,
    key: JobKey,
    info: Option<Input>,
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
    input: Input,
}

pub fn prepare_evaluate(request: OprfEvaluateRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let server = Server::new(key_fields!(request.private_key, cx), request.info, cx)?;
    ready::<OprfEvaluateResponse, _>(Evaluate::new(server, request.input, cx)?)
}

impl Evaluate {
    fn new(server: Server, input: Option<Vec<u8>>, cx: &mut Context<'_>) -> Result<Self> {
        let input = cx.message("input", input)?;
        Ok(Self { server, input })
    }

    fn job(&self, row: usize) -> EvaluateJob<'_> {
        EvaluateJob {
            private_key: self.server.key.at(row).secret(),
            input: self.input.at(row),
            info: optional_at(&self.server.info, row),
        }
    }
}

impl Task for Evaluate {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.server.oprf.name(), "evaluate")
    }

    /// Both are hashed twice.
    fn weight(&self, row: usize) -> usize {
        2 * (self.input.at(row).len() + optional_len(&self.server.info, row))
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let jobs = Vec::from_iter(rows.iter().map(|row| row.task.job(row.index)));
        let outputs = lanes.engine.oprf_evaluate(rows[0].task.server.oprf, &jobs);
        lanes.answer(rows, outputs, |output| output.to_vec());
    }
}

impl Respond<Evaluate> for OprfEvaluateResponse {
    fn respond(task: &Evaluate, _: usize, output: Vec<u8>) -> Self {
        Self {
            output,
            key_version: task.server.key.version(),
        }
    }
}

struct Verify {
    evaluate: Evaluate,
    output: Input,
}

pub fn prepare_verify(request: OprfVerifyRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let server = Server::new(key_fields!(request.private_key, cx), request.info, cx)?;
    let task = Verify {
        evaluate: Evaluate::new(server, request.input, cx)?,
        output: cx.fixed("output", request.output)?,
    };
    ready::<OprfVerifyResponse, _>(task)
}

impl Task for Verify {
    type Output = bool;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.evaluate.server.oprf.name(), "verify")
    }

    fn weight(&self, row: usize) -> usize {
        self.evaluate.weight(row)
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let oprf = rows[0].task.evaluate.server.oprf;
        let claims = rows.iter().map(|row| {
            (
                row.task.evaluate.job(row.index),
                row.task.output.at(row.index),
            )
        });
        let verdicts = lanes.engine.oprf_verify(oprf, &Vec::from_iter(claims));
        lanes.answer(rows, verdicts, |valid| valid);
    }
}

impl Respond<Verify> for OprfVerifyResponse {
    fn respond(task: &Verify, _: usize, valid: bool) -> Self {
        Self {
            valid,
            key_version: task.evaluate.server.key.version(),
        }
    }
}

struct BlindEvaluate {
    server: Server,
    blinded_elements: List,
}

pub fn prepare_blind_evaluate(
    request: OprfBlindEvaluateRequest,
    cx: &mut Context<'_>,
) -> Result<Prepared> {
    let server = Server::new(key_fields!(request.private_key, cx), request.info, cx)?;
    let blinded_elements = cx.list("blinded_elements", request.blinded_elements);
    check_list("blinded_elements", &blinded_elements, cx)?;
    let task = BlindEvaluate {
        server,
        blinded_elements,
    };
    ready::<OprfBlindEvaluateResponse, _>(task)
}

/// The elements, and the proof.
type Evaluated = (Vec<Vec<u8>>, Vec<u8>);

impl Task for BlindEvaluate {
    type Output = Evaluated;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.server.oprf.name(), "blind_evaluate")
    }

    /// A proof takes a second product for each element, and two of its own.
    fn weight(&self, row: usize) -> usize {
        let count = self.blinded_elements.0.len();
        let products = count + usize::from(self.server.oprf.has_proof()) * (count + 2);
        (products - 1) * OPERATION_WEIGHT + optional_len(&self.server.info, row)
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let lists = Vec::from_iter(
            rows.iter()
                .map(|row| row.task.blinded_elements.at(row.index)),
        );
        let jobs = rows
            .iter()
            .zip(&lists)
            .map(|(row, blinded_elements)| BlindEvaluateJob {
                private_key: row.task.server.key.at(row.index).secret(),
                blinded_elements,
                info: optional_at(&row.task.server.info, row.index),
            });
        let evaluations = lanes
            .engine
            .oprf_blind_evaluate(rows[0].task.server.oprf, &Vec::from_iter(jobs));
        lanes.answer(rows, evaluations, |evaluation| {
            let elements = evaluation.evaluated_elements().map(Vec::from).collect();
            (
                elements,
                evaluation.proof().map(Vec::from).unwrap_or_default(),
            )
        });
    }
}

impl Respond<BlindEvaluate> for OprfBlindEvaluateResponse {
    fn respond(task: &BlindEvaluate, _: usize, (evaluated_elements, proof): Evaluated) -> Self {
        Self {
            evaluated_elements,
            proof,
            key_version: task.server.key.version(),
        }
    }
}
