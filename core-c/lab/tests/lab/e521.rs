//! The lab checks its arithmetic on E-521 by itself. This checks that the curve is the right one.

use crate::vectors::{self, Fields};

const CONSTANTS: &str = include_str!("../../src/generated/e521.h");

/// The hexadecimal digits of the constant whose words, least first, follow `name`.
fn digits_of(name: &str) -> String {
    let (_, rest) = CONSTANTS.split_once(&format!("{name} = {{{{")).unwrap();
    let (words, _) = rest.split_once('}').unwrap();
    words.rsplit(", ").map(|word| &word[2..]).collect()
}

#[test]
#[ignore = "needs the published vectors in ECC_VECTORS"]
fn the_lab_has_the_published_curve() {
    let curve = vectors::load("e521/params.json");
    for (ours, published) in [
        ("STANDARD_D", "d"),
        ("STANDARD_BASE_X", "gx"),
        ("STANDARD_BASE_Y", "gy"),
        (".value", "order"),
    ] {
        assert_eq!(
            digits_of(ours).trim_start_matches('0'),
            curve.text(published).trim_start_matches('0'),
            "{published}"
        );
    }
}
