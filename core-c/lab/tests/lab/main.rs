//! The lab against published vectors and other libraries. Its experiments check themselves.

mod e521;
mod sidh;
mod sqisign;
#[allow(dead_code)]
#[path = "../../../../ffi/tests/kernels/vectors.rs"]
mod vectors;
