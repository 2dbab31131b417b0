//! The OPRF jobs that need no key.

use eccd_ffi::{FinalizeJob, Oprf, ProofCheck};
use eccd_proto::v1::{
    OprfBlindRequest, OprfBlindResponse, OprfFinalizeRequest, OprfFinalizeResponse,
};
use zeroize::Zeroizing;

use super::{borrowed, check_list, info_len, oprf_of};
use crate::error::Result;
use crate::job::Context;
use crate::job::fields::{required, unused};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, OPERATION_WEIGHT, Slot, Task, Work};

struct Blind {
    oprf: Oprf,
    input: Zeroizing<Vec<u8>>,
}

pub fn prepare_blind(request: OprfBlindRequest, cx: &mut Context<'_>) -> Result<Work> {
    let task = Blind {
        oprf: oprf_of(request.algorithm.parse()?)?,
        input: Zeroizing::new(cx.message("input", request.input)?),
    };
    Ok(task.into())
}

impl Task for Blind {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.oprf.name(), "blind")
    }

    fn weight(&self) -> usize {
        self.input.len()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let inputs: Vec<_> = slots.iter().map(|slot| &slot.task.input).collect();
        let blinded = lanes.engine.oprf_blind(slots[0].task.oprf, &inputs);
        lanes.answer(slots, blinded, |_, blinded| OprfBlindResponse {
            blind: blinded.blind.to_vec(),
            blinded_element: blinded.blinded_element.to_vec(),
        });
    }
}

struct Finalize {
    oprf: Oprf,
    inputs: Zeroizing<Vec<Vec<u8>>>,
    blinds: Zeroizing<Vec<Vec<u8>>>,
    evaluated_elements: Vec<Vec<u8>>,
    blinded_elements: Vec<Vec<u8>>,
    /// With the public key.
    proof: Option<(Vec<u8>, Vec<u8>)>,
    info: Option<Vec<u8>>,
}

pub fn prepare_finalize(request: OprfFinalizeRequest, cx: &mut Context<'_>) -> Result<Work> {
    let (inputs, blinds) = (
        Zeroizing::new(request.inputs),
        Zeroizing::new(request.blinds),
    );
    let oprf = oprf_of(request.algorithm.parse()?)?;
    check_list("inputs", &inputs, cx)?;
    check_list("blinds", &blinds, cx)?;
    check_list("evaluated_elements", &request.evaluated_elements, cx)?;
    for input in inputs.iter() {
        cx.check_length("inputs", input.len())?;
    }
    // The server's answer in the base mode has an empty proof, which may be passed on.
    let proof = request.proof.filter(|proof| !proof.is_empty());
    let proof = if oprf.has_proof() {
        let proof = required("proof", proof)?;
        check_list("blinded_elements", &request.blinded_elements, cx)?;
        Some((proof, required("public_key", request.public_key)?))
    } else {
        let has_blinded_elements = !request.blinded_elements.is_empty();
        unused("proof", proof.is_some(), oprf)?;
        unused("blinded_elements", has_blinded_elements, oprf)?;
        unused("public_key", request.public_key.is_some(), oprf)?;
        None
    };
    let task = Finalize {
        oprf,
        inputs,
        blinds,
        evaluated_elements: request.evaluated_elements,
        blinded_elements: request.blinded_elements,
        proof,
        info: cx.optional("info", request.info)?,
    };
    Ok(task.into())
}

type Lists<'a> = [Vec<&'a [u8]>; 4];

impl Finalize {
    fn lists(&self) -> Lists<'_> {
        [
            borrowed(&self.inputs),
            borrowed(&self.blinds),
            borrowed(&self.evaluated_elements),
            borrowed(&self.blinded_elements),
        ]
    }

    fn job<'a>(&'a self, lists: &'a Lists<'a>) -> FinalizeJob<'a> {
        let [inputs, blinds, evaluated_elements, blinded_elements] = lists;
        FinalizeJob {
            inputs,
            blinds,
            evaluated_elements,
            check: self.proof.as_ref().map(|(proof, public_key)| ProofCheck {
                proof,
                blinded_elements,
                public_key,
            }),
            info: self.info.as_deref(),
        }
    }
}

impl Task for Finalize {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.oprf.name(), "finalize")
    }

    /// A proof takes two more products for each element, and three of its own.
    fn weight(&self) -> usize {
        let count = self.inputs.len();
        let products = count + usize::from(self.proof.is_some()) * (2 * count + 3);
        let hashed: usize = self.inputs.iter().map(Vec::len).sum();
        (products - 1) * OPERATION_WEIGHT + hashed + count * info_len(self.info.as_deref())
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let lists: Vec<_> = slots.iter().map(|slot| slot.task.lists()).collect();
        let jobs: Vec<_> = (slots.iter().zip(&lists))
            .map(|(slot, lists)| slot.task.job(lists))
            .collect();
        let outputs = lanes.engine.oprf_finalize(slots[0].task.oprf, &jobs);
        lanes.answer(slots, outputs, |_, outputs| OprfFinalizeResponse {
            outputs: outputs.outputs().map(Vec::from).collect(),
        });
    }
}
