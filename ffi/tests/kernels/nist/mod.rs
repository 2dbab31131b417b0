//! P-256, P-384 and P-521, against RustCrypto and the published vectors.

pub mod aws_lc;
mod conformance;
pub mod ecdh;
pub mod ecdsa;
mod hpke;
pub mod oracle;
mod squared;

use self::oracle::CURVES;
use crate::hash_to_curve;

#[test]
fn hash_to_curve() {
    for curve in CURVES {
        for (suite, random_oracle) in curve.suites.into_iter().zip([true, false]) {
            hash_to_curve::check(suite, |job| {
                let point = (curve.hash_to_curve)(&job.message, &job.dst, random_oracle);
                oracle::in_form(point, job.uncompressed)
            });
        }
    }
}
