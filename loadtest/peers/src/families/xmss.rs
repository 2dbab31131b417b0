//! XMSS-SHA2_10_256, which fills the lanes from within one job.

use super::Family;
use crate::library::{IPPCP, OURS};
use crate::targets::Target;

pub const FAMILY: Family = Family {
    peers: &[
        #[cfg(ipp)]
        (IPPCP, crate::ipp::xmss::prepare),
    ],
    #[cfg(ipp)]
    referee: |kernel| match kernel.starts_with("xmss_") {
        true => Some((IPPCP, Box::new(crate::ipp::xmss::accepts))),
        false => None,
    },
    #[cfg(not(ipp))]
    referee: |_| None,
    targets,
};

fn targets() -> Vec<Target> {
    vec![
        Target::new("xmss_keygen", IPPCP, 4.0).jobs(1),
        Target::new("xmss_verify", IPPCP, 3.0).jobs(1),
        // A signature may take as long as three of our own verifications.
        Target::new("xmss_sign", OURS, 1.0 / 3.0)
            .jobs(1)
            .beside("xmss_verify"),
    ]
}
