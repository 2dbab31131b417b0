//! Libraries that verify many Ed25519 signatures in one call.

use eccd_bench::Runner;
use eccd_bench::inputs::{each, message, private_key};
use ed25519_dalek::{Signer, SigningKey};

use crate::library::{array, to_vecs};

struct Signed {
    signer: SigningKey,
    message: Vec<u8>,
    signature: [u8; 64],
}

/// The jobs of a kernel, and whether they all have one key.
fn jobs(kernel: &str, n: usize) -> Option<(Vec<Signed>, bool)> {
    let stored = match kernel {
        "ed25519_verify" => false,
        "ed25519_verify_stored" => true,
        _ => return None,
    };
    let signed = |i| {
        let signer = SigningKey::from_bytes(&array(private_key, if stored { 0 } else { i }));
        Signed {
            signature: signer.sign(&message(i)).to_bytes(),
            message: message(i),
            signer,
        }
    };
    Some((each(n, signed), stored))
}

/// `all_valid` is timed, and gets the jobs.
fn runner(jobs: Vec<Signed>, mut all_valid: impl FnMut(&[Signed]) -> bool + 'static) -> Runner {
    let signatures = to_vecs(jobs.iter().map(|job| job.signature).collect());
    let show = move |valid: bool| {
        assert!(valid, "a good signature was refused");
        signatures.clone()
    };
    Runner::new(move || all_valid(&jobs), show)
}

/// With its default policy, ZIP 215, and for a stored key its cache of decoded keys.
#[cfg(target_feature = "avx512ifma")]
pub fn simd(kernel: &str, n: usize) -> Option<Runner> {
    use ed25519_simd::{HotKeyCache, KeyCache, VerifyInput, Zip215Verifier};

    fn with(jobs: Vec<Signed>, mut verifier: Zip215Verifier<impl KeyCache + 'static>) -> Runner {
        runner(jobs, move |jobs| {
            let inputs = each(jobs.len(), |i| VerifyInput {
                public_key: jobs[i].signer.verifying_key().to_bytes(),
                signature: jobs[i].signature,
                message: &jobs[i].message,
            });
            let mut verdicts = vec![false; jobs.len()];
            verifier.verify_batch(&inputs, &mut verdicts);
            !verdicts.contains(&false)
        })
    }
    Some(match jobs(kernel, n)? {
        (jobs, false) => with(jobs, Zip215Verifier::new()),
        (jobs, true) => with(
            jobs,
            Zip215Verifier::with_cache(HotKeyCache::with_capacity(8)),
        ),
    })
}

/// One verdict for the whole batch. It puts the length of a namespace before each message, so it
/// verifies signatures of its own, over one byte more, and its outputs stand for the usual ones.
#[cfg(feature = "commonware")]
pub fn commonware(kernel: &str, n: usize) -> Option<Runner> {
    use commonware_codec::ReadExt;
    use commonware_cryptography::{BatchEntry, BatchVerifier};
    use commonware_cryptography_curve25519::signing::{SigningKey, VerifyingKey};
    use commonware_parallel::Sequential;

    let (jobs, stored) = jobs(kernel, n)?;
    let own = each(n, |i| {
        let mut seed = bytes::Bytes::copy_from_slice(jobs[i].signer.as_bytes());
        let signer = SigningKey::read(&mut seed).expect("a seed of 32 bytes");
        // A signer's key comes decoded, and one that is read does not.
        let mut key = signer.verifying_key();
        if !stored {
            key = VerifyingKey::read(&mut bytes::Bytes::copy_from_slice(&key)).expect("32 bytes");
        }
        (
            key,
            signer.sign(&[], &jobs[i].message),
            jobs[i].message.clone(),
        )
    });
    Some(runner(jobs, move |_| {
        VerifyingKey::verify_batch(
            &mut rand::rng(),
            &own,
            |_, (public_key, signature, message)| BatchEntry {
                namespace: &[],
                message,
                public_key,
                signature,
            },
            &Sequential,
        )
    }))
}
