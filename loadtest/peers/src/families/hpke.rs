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
        Target::new("hpke_encap", AWS_LC, 5.5).goal(8.0).beside("hpke_seal"), // faster than any library's bare KEM
        Target::new("hpke_seal", AWS_LC, 5.0).goal(7.0),
        Target::new("hpke_open", AWS_LC, 4.5).goal(6.5),
        Target::new("hpke_auth_seal", AWS_LC, 5.0).goal(7.0),
        Target::new("hpke_auth_open", AWS_LC, 5.0).goal(7.0),
    ];
    [&full[..], &Target::other_cases("hpke_seal", AWS_LC)].concat()
}
