//! The published vectors of FIPS 204.

use eccd_ffi::MlDsa;
use serde_json::Value;

use super::{Input, Signing, Verifying, generate, sign, verify};
use crate::harness::{Case, ENGINES, array, check_cases};
use crate::vectors::{Fields, select};

fn cases<J>(file: &str, set: MlDsa, case: impl Fn(&Value) -> Case<J>) -> Vec<Case<J>> {
    let of_set = |v: &Value| v.text("params").eq_ignore_ascii_case(set.name());
    select(&format!("fips204/{file}.json"), of_set)
        .iter()
        .map(case)
        .collect()
}

fn message(v: &Value) -> Input {
    Input {
        message: v.bytes("msg"),
        context: v.bytes("ctx"),
        mu: None,
    }
}

fn check_verdicts(file: &str, set: MlDsa, input: impl Fn(&Value) -> Input) {
    for expanded in [false, true] {
        let case = |v: &Value| {
            let (public_key, signature) = (v.bytes("pk"), v.bytes("sig"));
            let job = Verifying {
                public_key,
                expanded: None,
                input: input(v),
                signature,
            };
            let job = if expanded {
                job.expanded_by(&ENGINES[0], set)
            } else {
                job
            };
            Case::ok(job, [u8::from(v["valid"] != false)])
        };
        check_cases(&cases(file, set, case), verify(set));
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn keys() {
    for &set in MlDsa::ALL {
        for file in ["keygen", "sign"] {
            let case = |v: &Value| Case::ok(v.bytes("seed"), v.bytes("pk"));
            check_cases(&cases(file, set, case), generate(set));
        }
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn hedged_signatures() {
    for &set in MlDsa::ALL {
        let case = |v: &Value| {
            let (seed, random) = (v.bytes("seed"), array(&v.bytes("rnd")));
            Case::ok(
                Signing {
                    seed,
                    expanded: None,
                    input: message(v),
                    random,
                },
                v.bytes("sig"),
            )
        };
        check_cases(&cases("sign", set, case), sign(set));
        check_verdicts("sign", set, message);
    }
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn verdicts_on_an_external_mu() {
    for &set in MlDsa::ALL {
        check_verdicts("verify_mu", set, |v| Input::of_mu(v.bytes("mu")));
    }
}
