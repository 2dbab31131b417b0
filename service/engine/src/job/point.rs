//! The `point_encode` and `point_decode` jobs.

use eccd_ffi::Codec;
use eccd_proto::v1::{
    PointDecodeRequest, PointDecodeResponse, PointEncodeRequest, PointEncodeResponse,
};

use super::Context;
use super::fields::name;
use super::input::Input;
use super::run::{Prepared, Respond, ready};
use crate::encoding::curve_codec;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Row, Task};

pub fn prepare_encode(request: PointEncodeRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let codec = curve_codec(&request.curve, name("encoding", &request.encoding)?)?;
    ready::<PointEncodeResponse, _>(Encode(codec, cx.fixed("point", request.point)?))
}

pub fn prepare_decode(request: PointDecodeRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let codec = curve_codec(&request.curve, name("encoding", &request.encoding)?)?;
    ready::<PointDecodeResponse, _>(Decode(
        codec,
        cx.fixed("representative", request.representative)?,
    ))
}

struct Encode(Codec, Input);

impl Task for Encode {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "encode")
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let inputs = Vec::from_iter(rows.iter().map(|row| row.task.1.at(row.index)));
        let outputs = lanes.engine.encode_points(rows[0].task.0, &inputs);
        lanes.answer(rows, outputs, |output| output.to_vec());
    }
}

impl Respond<Encode> for PointEncodeResponse {
    fn respond(_: &Encode, _: usize, representative: Vec<u8>) -> Self {
        Self { representative }
    }
}

struct Decode(Codec, Input);

impl Task for Decode {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "decode")
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let inputs = Vec::from_iter(rows.iter().map(|row| row.task.1.at(row.index)));
        let outputs = lanes.engine.decode_points(rows[0].task.0, &inputs);
        lanes.answer(rows, outputs, |output| output.to_vec());
    }
}

impl Respond<Decode> for PointDecodeResponse {
    fn respond(_: &Decode, _: usize, point: Vec<u8>) -> Self {
        Self { point }
    }
}
