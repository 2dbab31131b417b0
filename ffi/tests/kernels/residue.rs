//! What an HPKE call leaves on the stack. The vectors name the secrets to look for.

use std::fs::File;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

use eccd_ffi::{DecapJob, EncapJob, Engine, Kem, Key, STACK_BYTES};
use shake::{ExtendableOutput, Shake256};

use crate::conformance::hpke_message;
use crate::harness::{ENGINES, array};
use crate::hpke_message::Method;
use crate::vectors::{Fields, select};

/// Runs `body` far enough down that reading the stack does not overwrite what it left.
#[inline(never)]
fn further_down(body: &dyn Fn()) {
    let gap = black_box([0u8; 16 << 10]);
    body();
    black_box(&gap);
}

/// The stack that `body` used, as it left it.
fn stack_after(body: &dyn Fn()) -> Vec<u8> {
    let memory = File::open("/proc/self/mem").unwrap();
    let mut stack = vec![0; STACK_BYTES + (128 << 10)];
    let bottom = (&raw const memory).addr() - stack.len();
    further_down(body);
    memory.read_exact_at(&mut stack, bottom as u64).unwrap();
    stack
}

fn holds(stack: &[u8], secret: &[u8]) -> bool {
    secret
        .chunks_exact(16)
        .any(|part| memchr::memmem::find(stack, part).is_some())
}

#[test]
fn a_secret_left_on_the_stack_is_found() {
    // On the heap, so that only the copy is on the stack.
    let secret: Vec<u8> = (100..132).collect();
    assert!(!holds(&stack_after(&|| ()), &secret));
    assert!(holds(
        &stack_after(&|| _ = black_box(&[array::<32>(&secret); 4])),
        &secret
    ));
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn hpke_leaves_no_secret_on_the_stack() {
    let kem = Kem::X25519;
    let wanted = |v: &serde_json::Value| v["kem_id"] == kem.id() && v["mode"] == 3;
    for v in select("rfc9180/test-vectors.json", wanted) {
        let message = hpke_message(&v);
        for engine in ENGINES.iter().filter(|engine| engine.max_lanes() == 8) {
            for (method, n) in [(Method::Seal, 1), (Method::Open, 9)] {
                let stack = stack_after(&|| drop(method.run(kem, engine, &vec![&message; n])));
                for name in [
                    "skRm",
                    "skSm",
                    "skEm",
                    "psk",
                    "shared_secret",
                    "secret",
                    "key",
                    "exporter_secret",
                ] {
                    assert!(
                        !holds(&stack, &v.bytes(name)),
                        "{name} after {n} jobs on {engine:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn x_wing_leaves_no_secret_on_the_stack() {
    let (engine, kem) = (Engine::default(), Kem::XWing);
    let seed: Vec<u8> = (100..132).collect();
    let mut expanded = vec![0; 96];
    Shake256::digest_xof(&seed, &mut expanded);
    let key = engine.hpke_key_pairs(kem, &[&seed]).into_single().unwrap();
    let job = EncapJob {
        public_key: key.public_key(),
        sender: None,
    };
    let sent = Box::new(engine.hpke_encap(kem, &[job]).into_single().unwrap());
    let job = DecapJob {
        key: Key::Raw(&seed),
        enc: &sent.enc,
        sender_public_key: None,
    };
    let stacks = [
        stack_after(&|| drop(engine.hpke_decap(kem, &[job]))),
        stack_after(&|| drop(engine.expand_hpke_keys(kem, &[&key]))),
    ];
    for secret in [&seed[..], &expanded, &sent.shared_secret] {
        assert!(
            !stacks.iter().any(|stack| holds(stack, secret)),
            "{}",
            hex::encode(secret)
        );
    }
}
