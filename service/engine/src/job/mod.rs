//! The jobs. Each has a `prepare` function, which checks a request and turns it into a
//! [`Task`](crate::scheduler::Task), and a line in [`prepare`] below.

mod context;
mod ecdsa;
mod eddsa;
mod exchange;
mod fields;
mod hash;
mod hash_to_curve;
mod hpke;
mod key;
mod key_pair;
mod multiply;
mod oprf;
mod point;
mod signature;
mod verify;
mod xmss;

use std::pin::Pin;

use eccd_proto::v1::job::Request;

pub(crate) use self::context::Context;
use crate::error::Result;
use crate::scheduler::Work;

pub(crate) enum Prepared {
    Ready(Work),
    /// It needs something from the key store first.
    Waiting(Pin<Box<dyn Future<Output = Result<Work>> + Send>>),
}

/// The one place where a job is checked, whichever way it came.
pub(crate) fn prepare(request: Request, cx: &mut Context<'_>) -> Result<Prepared> {
    cx.check_job(request.kind())?;
    let work = match request {
        Request::Hash(request) => hash::prepare(request, cx),
        Request::HashToCurve(request) => hash_to_curve::prepare(request, cx),
        Request::KeyPair(request) => key_pair::prepare(request, cx),
        Request::Exchange(request) => exchange::prepare(request, cx),
        Request::Sign(request) => return signature::prepare_sign(request, cx),
        Request::Verify(request) => signature::prepare_verify(request, cx),
        Request::HpkeEncap(request) => hpke::prepare_encap(request, cx),
        Request::HpkeDecap(request) => hpke::prepare_decap(request, cx),
        Request::HpkeSeal(request) => hpke::prepare_seal(request, cx),
        Request::HpkeOpen(request) => hpke::prepare_open(request, cx),
        Request::Multiply(request) => multiply::prepare(request, cx),
        Request::OprfEvaluate(request) => oprf::prepare_evaluate(request, cx),
        Request::OprfBlindEvaluate(request) => oprf::prepare_blind_evaluate(request, cx),
        Request::OprfVerify(request) => oprf::prepare_verify(request, cx),
        Request::OprfBlind(request) => oprf::prepare_blind(request, cx),
        Request::OprfFinalize(request) => oprf::prepare_finalize(request, cx),
        Request::PointEncode(request) => point::prepare_encode(request),
        Request::PointDecode(request) => point::prepare_decode(request),
    };
    work.map(Prepared::Ready)
}
