//! The jobs. Each has a `prepare` function, which checks a request with its columns and turns it
//! into a [`Task`](crate::scheduler::Task), and a line in [`prepare`] below.

mod answered;
mod candidates;
mod context;
mod exchange;
mod expansion;
mod fields;
mod hash;
mod hash_to_curve;
mod hpke;
mod input;
mod jwt;
mod key;
mod key_pair;
mod multiply;
mod oprf;
mod point;
mod run;
mod signature;
mod window;

use eccd_proto::v1::job::Request;

pub use self::answered::Answered;
pub(crate) use self::context::Context;
pub use self::run::Outcome;
use self::run::Prepared;
pub(crate) use self::run::Run;
pub(crate) use self::window::{Window, run_inline};
use crate::error::{Error, Reason, Result};
use crate::rows::Jobs;

/// The one place where jobs are checked, whichever way they came.
pub(crate) fn check(jobs: Jobs, cx: &mut Context<'_>) -> Run {
    (cx.columns, cx.rows) = (jobs.columns, jobs.rows);
    for column in &mut cx.columns {
        cx.faults.append(std::mem::take(&mut column.faults));
    }
    let prepared = jobs.request.and_then(|request| prepare(request, cx));
    let prepared = prepared.and_then(|prepared| match cx.columns.first() {
        None => Ok(prepared),
        Some(left) => {
            let message = format!("this job does not read `{}` from a column", left.field.name);
            Err(Error::new(Reason::InvalidField, message))
        }
    });
    let faults = std::mem::take(&mut cx.faults);
    Run {
        kind: jobs.kind,
        prepared,
        faults,
    }
}

fn prepare(request: Request, cx: &mut Context<'_>) -> Result<Prepared> {
    cx.check_job(request.kind())?;
    match request {
        Request::Hash(request) => hash::prepare(request, cx),
        Request::HashToCurve(request) => hash_to_curve::prepare(request, cx),
        Request::KeyPair(request) => key_pair::prepare(request, cx),
        Request::Exchange(request) => exchange::prepare(request, cx),
        Request::Sign(request) => signature::prepare_sign(request, cx),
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
        Request::PointEncode(request) => point::prepare_encode(request, cx),
        Request::PointDecode(request) => point::prepare_decode(request, cx),
        Request::JwtSign(request) => jwt::prepare(request, cx),
    }
}
