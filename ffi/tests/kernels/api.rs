//! What the Rust layer adds: names, messages and secrecy.

use eccd_ffi::{Aead, Backend, DhCurve, Eddsa, Engine, EngineError, Hash, Kem, Suite};

use crate::harness::ENGINES;

#[test]
fn names_are_read_in_any_case_and_only_in_full() {
    for &suite in Suite::ALL {
        assert_eq!(suite.to_string().to_uppercase().parse(), Ok(suite));
        assert!(suite.name().trim_end_matches('_').parse::<Suite>().is_err());
    }
    assert_eq!("AES-256-gcm".parse(), Ok(Aead::Aes256Gcm));
    assert_eq!(
        "md5".parse::<Hash>().unwrap_err().to_string(),
        "unknown hash; the valid names are sha256, sha384, sha512, sha3-256, sha3-384, \
         sha3-512, keccak-256"
    );
}

#[test]
fn neon_runs_on_aarch64_and_only_on_request() {
    assert_eq!(Backend::Neon.is_available(), cfg!(target_arch = "aarch64"));
    assert_ne!(Backend::best(), Backend::Neon);
}

#[test]
fn an_engine_is_refused_with_the_reason() {
    for lanes in [0, 3, 16] {
        assert_eq!(
            Engine::new(Backend::Portable, lanes).unwrap_err(),
            EngineError::MaxLanes(lanes)
        );
    }
    for &backend in Backend::ALL {
        let refusal = (!backend.is_available()).then_some(EngineError::Unavailable(backend));
        assert_eq!(Engine::new(backend, 8).err(), refusal);
    }
    assert!(
        ENGINES
            .iter()
            .all(|engine| engine.lanes() <= engine.max_lanes())
    );
}

#[test]
fn a_length_error_names_the_field_and_both_lengths() {
    let error = Engine::default()
        .key_pairs(DhCurve::X25519, &[[0; 31]])
        .into_single()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "private_key must be 32 bytes long, not 31"
    );
    assert!(error.is_bad_input());
}

#[test]
fn debug_output_hides_private_keys() {
    let (engine, keys) = (Engine::default(), [[0xab; 32]]);
    for text in [
        format!("{:?}", engine.key_pairs(DhCurve::X25519, &keys)[0]),
        format!("{:?}", engine.signing_keys(Eddsa::Ed25519, &keys)[0]),
        format!("{:?}", engine.hpke_key_pairs(Kem::X25519, &keys)[0]),
    ] {
        assert!(
            text.starts_with("Ok(") && !text.contains("abab") && !text.contains("171, "),
            "{text}"
        );
    }
}

#[test]
fn secrets_compare_by_value() {
    let pairs = Engine::default().key_pairs(DhCurve::X25519, &[[1; 32], [1; 32], [2; 32]]);
    let keys: Vec<_> = pairs
        .into_iter()
        .map(|pair| pair.unwrap().private_key)
        .collect();
    assert!(keys[0] == keys[1] && keys[1] != keys[2]);
}
