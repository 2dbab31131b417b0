//! SHA-256 and SHA-512.

use eccd_bench::Runner;
use eccd_bench::inputs::message;
use sha2::{Digest, Sha256, Sha512};

use super::Family;
use crate::aws_lc;
use crate::library::{AWS_LC, one_by_one};
use crate::targets::Target;

pub const FAMILY: Family = Family {
    peers: &[(AWS_LC, aws_lc::sha2), ("sha2", sha2)],
    referee: |_| None,
    targets,
};

#[rustfmt::skip]
fn targets() -> Vec<Target> {
    let full = [
        Target::new("sha256", AWS_LC, 1.5).goal(3.0),
        Target::new("sha512", AWS_LC, 3.0).goal(5.0),
    ];
    full.to_vec()
}

fn sha2(kernel: &str, n: usize) -> Option<Runner> {
    Some(match kernel {
        "sha256" => one_by_one(n, message, |message| Sha256::digest(message)),
        "sha512" => one_by_one(n, message, |message| Sha512::digest(message)),
        _ => return None,
    })
}
