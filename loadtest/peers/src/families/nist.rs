//! P-256, P-384 and P-521.

use super::Family;
use crate::aws_lc;
use crate::library::{AWS_LC, CRYPTO_MB};
use crate::targets::Target;

pub const FAMILY: Family = Family {
    peers: &[
        (AWS_LC, aws_lc::nist::prepare),
        #[cfg(ipp)]
        (CRYPTO_MB, crate::ipp::crypto_mb::nist),
    ],
    referee: |kernel| Some((AWS_LC, aws_lc::nist::referee(kernel)?)),
    targets,
};

#[rustfmt::skip]
fn targets() -> Vec<Target> {
    let full = [
        Target::new("p256_ecdh", CRYPTO_MB, 1.5).goal(2.2),
        Target::new("p256_sign", CRYPTO_MB, 2.1).goal(3.2),
        Target::new("p256_verify", CRYPTO_MB, 1.9).goal(2.5),
        Target::new("p384_ecdh", CRYPTO_MB, 1.8).goal(2.5),
        Target::new("p384_sign", CRYPTO_MB, 2.8).goal(4.0),
        Target::new("p384_verify", CRYPTO_MB, 2.0).goal(2.7),
        Target::new("p521_ecdh", AWS_LC, 2.5),
        Target::new("p521_sign", AWS_LC, 2.5),
        Target::new("p521_verify", AWS_LC, 2.5),
        Target::new("h2c_p256", AWS_LC, 13.0).goal(20.0),
        Target::new("h2c_p384", AWS_LC, 12.0).goal(18.0),
    ];
    [full, full.map(Target::alone)].concat()
}
