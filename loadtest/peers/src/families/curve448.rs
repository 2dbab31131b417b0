//! X448 and Ed448.

use crrl::{ed448, x448};
use eccd_bench::Runner;
use eccd_bench::inputs::{message, other_private_key, private_key};

use super::Family;
use crate::library::{CRRL, array, one_by_one};
use crate::targets::Target;

pub const FAMILY: Family = Family {
    peers: &[(CRRL, crrl)],
    referee: |_| None,
    targets,
};

#[rustfmt::skip]
fn targets() -> Vec<Target> {
    let full = [
        Target::new("x448_keygen", CRRL, 15.0).goal(25.0),
        Target::new("x448_shared", CRRL, 6.5).goal(10.0),
        Target::new("ed448_sign", CRRL, 13.0).goal(20.0),
        Target::new("ed448_verify", CRRL, 6.0).goal(9.0),
    ];
    [full, full.map(Target::alone)].concat()
}

fn crrl(kernel: &str, n: usize) -> Option<Runner> {
    let signer = |i| {
        (
            ed448::PrivateKey::from_seed(&private_key(i, 57)),
            message(i),
        )
    };
    Some(match kernel {
        "x448_keygen" => one_by_one(n, |i| array(private_key, i), x448::x448_base),
        "x448_shared" => {
            let keys = |i| {
                (
                    array(private_key, i),
                    x448::x448_base(&array(other_private_key, i)),
                )
            };
            one_by_one(n, keys, |(key, peer)| x448::x448(peer, key))
        }
        "ed448_sign" => one_by_one(n, signer, |(key, message)| key.sign_raw(message)),
        "ed448_verify" => {
            let signed = |i| {
                let (key, message) = signer(i);
                (key.public_key.encode(), key.sign_raw(&message), message)
            };
            one_by_one(n, signed, |(key, signature, message)| {
                let key = ed448::PublicKey::decode(key).expect("a good key");
                assert!(key.verify_raw(signature, message));
                *signature
            })
        }
        _ => return None,
    })
}
