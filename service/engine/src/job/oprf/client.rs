//! The OPRF jobs that need no key.

use eccd_ffi::{FinalizeJob, Oprf, ProofCheck};
use eccd_proto::v1::{
    OprfBlindRequest, OprfBlindResponse, OprfFinalizeRequest, OprfFinalizeResponse,
};

use super::{check_list, oprf_of};
use crate::error::Result;
use crate::job::Context;
use crate::job::fields::{required, unused};
use crate::job::input::{Input, List, optional_at, optional_len};
use crate::job::run::{Prepared, Respond, ready};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, OPERATION_WEIGHT, Row, Task};

struct Blind {
    oprf: Oprf,
    input: Input,
}

pub fn prepare_blind(request: OprfBlindRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let task = Blind {
        oprf: oprf_of(request.algorithm.parse()?)?,
        input: cx.message("input", request.input)?,
    };
    ready::<OprfBlindResponse, _>(task)
}

impl Task for Blind {
    type Output = (Vec<u8>, Vec<u8>);

    fn kernel(&self) -> Kernel {
        Kernel::new(self.oprf.name(), "blind")
    }

    fn weight(&self, row: usize) -> usize {
        self.input.at(row).len()
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let inputs = Vec::from_iter(rows.iter().map(|row| row.task.input.at(row.index)));
        let blinded = lanes.engine.oprf_blind(rows[0].task.oprf, &inputs);
        lanes.answer(rows, blinded, |blinded| {
            (blinded.blind.to_vec(), blinded.blinded_element.to_vec())
        });
    }
}

impl Respond<Blind> for OprfBlindResponse {
    fn respond(_: &Blind, _: usize, (blind, blinded_element): (Vec<u8>, Vec<u8>)) -> Self {
        Self {
            blind,
            blinded_element,
        }
    }
}

struct Finalize {
    oprf: Oprf,
    inputs: List,
    blinds: List,
    evaluated_elements: List,
    blinded_elements: List,
    /// With the public key.
    proof: Option<(Input, Input)>,
    info: Option<Input>,
}

pub fn prepare_finalize(request: OprfFinalizeRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let inputs = cx.list("inputs", request.inputs);
    let blinds = cx.list("blinds", request.blinds);
    let evaluated_elements = cx.list("evaluated_elements", request.evaluated_elements);
    let blinded_elements = cx.list("blinded_elements", request.blinded_elements);
    let public_key = cx.input("public_key", request.public_key);
    let oprf = oprf_of(request.algorithm.parse()?)?;
    check_list("inputs", &inputs, cx)?;
    check_list("blinds", &blinds, cx)?;
    check_list("evaluated_elements", &evaluated_elements, cx)?;
    for input in &inputs.0 {
        cx.check_input("inputs", input, 0)?;
    }
    // The server's answer in the base mode has an empty proof, which may be passed on.
    let proof = cx.input("proof", request.proof);
    let proof = if oprf.has_proof() {
        let proof = required("proof", proof)?;
        cx.check_lengths(&proof, |length| {
            required("proof", (length > 0).then_some(()))
        })?;
        check_list("blinded_elements", &blinded_elements, cx)?;
        Some((proof, required("public_key", public_key)?))
    } else {
        cx.check_lengths(&proof.unwrap_or_default(), |length| {
            unused("proof", length > 0, oprf)
        })?;
        unused("blinded_elements", !blinded_elements.0.is_empty(), oprf)?;
        unused("public_key", public_key.is_some(), oprf)?;
        None
    };
    let info = cx.optional("info", request.info)?;
    ready::<OprfFinalizeResponse, _>(Finalize {
        oprf,
        inputs,
        blinds,
        evaluated_elements,
        blinded_elements,
        proof,
        info,
    })
}

type Lists<'a> = [Vec<&'a [u8]>; 4];

impl Finalize {
    fn lists(&self, row: usize) -> Lists<'_> {
        [
            &self.inputs,
            &self.blinds,
            &self.evaluated_elements,
            &self.blinded_elements,
        ]
        .map(|list| list.at(row))
    }

    fn job<'a>(&'a self, row: usize, lists: &'a Lists<'a>) -> FinalizeJob<'a> {
        let [inputs, blinds, evaluated_elements, blinded_elements] = lists;
        FinalizeJob {
            inputs,
            blinds,
            evaluated_elements,
            check: self.proof.as_ref().map(|(proof, public_key)| ProofCheck {
                proof: proof.at(row),
                blinded_elements,
                public_key: public_key.at(row),
            }),
            info: optional_at(&self.info, row),
        }
    }
}

impl Task for Finalize {
    type Output = Vec<Vec<u8>>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.oprf.name(), "finalize")
    }

    /// A proof takes two more products for each element, and three of its own.
    fn weight(&self, row: usize) -> usize {
        let count = self.inputs.0.len();
        let products = count + usize::from(self.proof.is_some()) * (2 * count + 3);
        let hashed: usize = self.inputs.0.iter().map(|input| input.at(row).len()).sum();
        (products - 1) * OPERATION_WEIGHT + hashed + count * optional_len(&self.info, row)
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let lists = Vec::from_iter(rows.iter().map(|row| row.task.lists(row.index)));
        let jobs = rows
            .iter()
            .zip(&lists)
            .map(|(row, lists)| row.task.job(row.index, lists));
        let outputs = lanes
            .engine
            .oprf_finalize(rows[0].task.oprf, &Vec::from_iter(jobs));
        lanes.answer(rows, outputs, |outputs| {
            outputs.outputs().map(Vec::from).collect()
        });
    }
}

impl Respond<Finalize> for OprfFinalizeResponse {
    fn respond(_: &Finalize, _: usize, outputs: Vec<Vec<u8>>) -> Self {
        Self { outputs }
    }
}
