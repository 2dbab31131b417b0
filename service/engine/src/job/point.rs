//! The `point_encode` and `point_decode` jobs.

use eccd_ffi::Codec;
use eccd_proto::v1::{
    PointDecodeRequest, PointDecodeResponse, PointEncodeRequest, PointEncodeResponse,
};

use super::fields::{name, required};
use crate::encoding::curve_codec;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work};

pub fn prepare_encode(request: PointEncodeRequest) -> Result<Work> {
    let codec = curve_codec(&request.curve, name("encoding", &request.encoding)?)?;
    Ok(Encode(codec, required("point", request.point)?).into())
}

pub fn prepare_decode(request: PointDecodeRequest) -> Result<Work> {
    let codec = curve_codec(&request.curve, name("encoding", &request.encoding)?)?;
    Ok(Decode(codec, required("representative", request.representative)?).into())
}

struct Encode(Codec, Vec<u8>);

impl Task for Encode {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "encode")
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let points: Vec<_> = slots.iter().map(|slot| &slot.task.1).collect();
        let encoded = lanes.engine.encode_points(slots[0].task.0, &points);
        lanes.answer(slots, encoded, |_, representative| PointEncodeResponse {
            representative: representative.to_vec(),
        });
    }
}

struct Decode(Codec, Vec<u8>);

impl Task for Decode {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "decode")
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let representatives: Vec<_> = slots.iter().map(|slot| &slot.task.1).collect();
        let points = lanes
            .engine
            .decode_points(slots[0].task.0, &representatives);
        lanes.answer(slots, points, |_, point| PointDecodeResponse {
            point: point.to_vec(),
        });
    }
}
