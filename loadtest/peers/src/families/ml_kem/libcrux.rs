//! ML-KEM-768 in libcrux, whose unpacked keys do not choose their instructions at run time.

use eccd_bench::Runner;
use eccd_ffi::Backend;
use libcrux_ml_kem::mlkem768;
#[cfg(target_arch = "x86_64")]
use libcrux_ml_kem::mlkem768::avx2::unpacked;
#[cfg(not(target_arch = "x86_64"))]
use libcrux_ml_kem::mlkem768::portable::unpacked;

use super::{Ciphertext, Library, PublicKey, Secret, Seed};

#[derive(Default)]
struct Libcrux;

impl Library for Libcrux {
    type PrivateKey = unpacked::MlKem768KeyPairUnpacked;

    fn public_key(&self, seed: &Seed) -> PublicKey {
        *mlkem768::generate_key_pair(*seed).pk()
    }

    fn private_key(&self, seed: &Seed) -> Self::PrivateKey {
        unpacked::generate_key_pair(*seed)
    }

    fn encap(&self, key: &PublicKey) -> (Ciphertext, Secret) {
        let (key, mut message) = (key.into(), [0; 32]);
        assert!(mlkem768::validate_public_key(&key));
        fastrand::fill(&mut message);
        let (ciphertext, secret) = mlkem768::encapsulate(&key, message);
        (ciphertext.into(), secret)
    }

    fn decap(&self, key: &Self::PrivateKey, ciphertext: &Ciphertext) -> Secret {
        unpacked::decapsulate(key, &ciphertext.into())
    }
}

pub fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    let can_run = !cfg!(target_arch = "x86_64") || Backend::Avx2.is_available();
    can_run.then(|| super::prepare::<Libcrux>(kernel, n))?
}

/// On any CPU.
pub fn decap(seed: &Seed, ciphertext: &Ciphertext) -> Secret {
    let pair = mlkem768::generate_key_pair(*seed);
    mlkem768::decapsulate(pair.private_key(), &ciphertext.into())
}
