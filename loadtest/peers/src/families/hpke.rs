//! HPKE with DHKEM(X25519).

use super::Family;
use crate::aws_lc;
use crate::library::AWS_LC;
use crate::targets::Target;

pub const FAMILY: Family = Family {
    peers: &[(AWS_LC, aws_lc::hpke::prepare)],
    referee: |kernel| Some((AWS_LC, aws_lc::hpke::referee(kernel)?)),
    targets,
};

#[rustfmt::skip]
fn targets() -> Vec<Target> {
    let full = [
        Target::new("hpke_encap", AWS_LC, 7.0).goal(10.0).beside("hpke_seal"), // faster than any library's bare KEM
        Target::new("hpke_seal", AWS_LC, 6.0).goal(8.5),
        Target::new("hpke_open", AWS_LC, 5.8).goal(8.0),
        Target::new("hpke_auth_seal", AWS_LC, 6.0).goal(8.5),
        Target::new("hpke_auth_open", AWS_LC, 5.8).goal(8.0),
    ];
    [&full[..], &Target::other_cases("hpke_seal", AWS_LC)].concat()
}
