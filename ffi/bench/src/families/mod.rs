//! The workloads, in a file for each family.

mod dh;
mod ecdsa;
mod eddsa;
mod encoded;
mod groups;
mod hash;
mod hash_to_curve;
mod hpke;
mod ml_dsa;
mod schnorr;
mod xmss;

use crate::Workload;

pub(crate) const FAMILIES: &[&[Workload]] = &[
    dh::WORKLOADS,
    eddsa::WORKLOADS,
    ecdsa::WORKLOADS,
    schnorr::WORKLOADS,
    hpke::WORKLOADS,
    groups::WORKLOADS,
    hash_to_curve::WORKLOADS,
    encoded::WORKLOADS,
    ml_dsa::WORKLOADS,
    xmss::WORKLOADS,
    hash::WORKLOADS,
];
