//! Single-shot HPKE with DHKEM(X25519), HKDF-SHA256 and AES-128-GCM.

use std::mem::MaybeUninit;
use std::ptr::null;

use aws_lc_sys as c;
use eccd_bench::Runner;
use eccd_bench::inputs::{INFO, message, other_private_key, private_key};

use super::curve25519::{x25519, x25519_public_key};
use super::{Owned, ok};
use crate::library::{Referee, array, one_by_one};

const KEY_LEN: usize = 32;
const TAG_LEN: usize = 16;

struct Party {
    key: Owned<c::EVP_HPKE_KEY>,
    public_key: [u8; KEY_LEN],
}

impl Party {
    fn new(private_key: [u8; KEY_LEN]) -> Self {
        unsafe {
            let key = Owned::new(c::EVP_HPKE_KEY_new(), c::EVP_HPKE_KEY_free);
            ok(c::EVP_HPKE_KEY_init(
                key.0,
                c::EVP_hpke_x25519_hkdf_sha256(),
                private_key.as_ptr(),
                KEY_LEN,
            ));
            Self {
                key,
                public_key: x25519_public_key(&private_key),
            }
        }
    }
}

/// Gives `body` a context on the stack.
fn with_context<T>(body: impl FnOnce(*mut c::EVP_HPKE_CTX) -> T) -> T {
    let mut context = MaybeUninit::uninit();
    unsafe { c::EVP_HPKE_CTX_zero(context.as_mut_ptr()) };
    let result = body(context.as_mut_ptr());
    unsafe { c::EVP_HPKE_CTX_cleanup(context.as_mut_ptr()) };
    result
}

struct Job {
    recipient: Party,
    sender: Option<Party>,
    message: Vec<u8>,
}

impl Job {
    fn new(i: usize, authenticated: bool) -> Self {
        Self {
            recipient: Party::new(array(private_key, i)),
            sender: authenticated.then(|| Party::new(array(other_private_key, i))),
            message: message(i),
        }
    }

    /// `enc`, then the ciphertext.
    #[rustfmt::skip]
    fn seal(&self) -> Vec<u8> {
        let (mut sealed, mut len) = (vec![0; KEY_LEN + self.message.len() + TAG_LEN], 0);
        let (enc, ciphertext) = sealed.split_at_mut(KEY_LEN);
        let (enc, recipient) = (enc.as_mut_ptr(), self.recipient.public_key.as_ptr());
        with_context(|context| unsafe {
            let (kdf, aead) = (c::EVP_hpke_hkdf_sha256(), c::EVP_hpke_aes_128_gcm());
            ok(match &self.sender {
                None => c::EVP_HPKE_CTX_setup_sender(
                    context, enc, &mut len, KEY_LEN, c::EVP_hpke_x25519_hkdf_sha256(), kdf, aead,
                    recipient, KEY_LEN, INFO.as_ptr(), INFO.len()),
                Some(sender) => c::EVP_HPKE_CTX_setup_auth_sender(
                    context, enc, &mut len, KEY_LEN, sender.key.0, kdf, aead,
                    recipient, KEY_LEN, INFO.as_ptr(), INFO.len()),
            });
            ok(c::EVP_HPKE_CTX_seal(
                context, ciphertext.as_mut_ptr(), &mut len, ciphertext.len(),
                self.message.as_ptr(), self.message.len(), null(), 0));
        });
        sealed
    }

    /// Whether `sealed` opens to this job's message.
    #[rustfmt::skip]
    fn opens(&self, sealed: &[u8]) -> bool {
        let Some((enc, ciphertext)) = sealed.split_at_checked(KEY_LEN) else {
            return false;
        };
        let (mut plaintext, mut len) = (vec![0; ciphertext.len()], 0);
        let opened = with_context(|context| unsafe {
            let (kdf, aead) = (c::EVP_hpke_hkdf_sha256(), c::EVP_hpke_aes_128_gcm());
            let key = self.recipient.key.0;
            let status = match &self.sender {
                None => c::EVP_HPKE_CTX_setup_recipient(
                    context, key, kdf, aead, enc.as_ptr(), KEY_LEN, INFO.as_ptr(), INFO.len()),
                Some(sender) => c::EVP_HPKE_CTX_setup_auth_recipient(
                    context, key, kdf, aead, enc.as_ptr(), KEY_LEN, INFO.as_ptr(), INFO.len(),
                    sender.public_key.as_ptr(), KEY_LEN),
            };
            status == 1 && 1 == c::EVP_HPKE_CTX_open(
                context, plaintext.as_mut_ptr(), &mut len, plaintext.len(),
                ciphertext.as_ptr(), ciphertext.len(), null(), 0)
        });
        opened && plaintext[..len] == self.message
    }
}

/// RFC 9180's Decap for job `i`, which aws-lc does not expose.
#[rustfmt::skip]
fn decap(i: usize, enc: &[u8; KEY_LEN]) -> [u8; 32] {
    const SUITE: &[u8] = b"HPKE-v1KEM\x00\x20";
    let key = array(private_key, i);
    let ikm = [SUITE, b"eae_prk", &x25519(&key, enc)].concat();
    let info = [&[0, 32], SUITE, b"shared_secret", enc, &x25519_public_key(&key)].concat();
    let mut secret = [0; 32];
    ok(unsafe {
        c::HKDF(secret.as_mut_ptr(), secret.len(), c::EVP_sha256(), ikm.as_ptr(), ikm.len(),
                null(), 0, info.as_ptr(), info.len())
    });
    secret
}

pub fn prepare(kernel: &str, n: usize) -> Option<Runner> {
    let job = |i| Job::new(i, kernel.contains("auth"));
    Some(match kernel {
        "hpke_seal" | "hpke_auth_seal" => one_by_one(n, job, Job::seal),
        "hpke_open" | "hpke_auth_open" => one_by_one(
            n,
            |i| (job(i), job(i).seal()),
            |(job, sealed)| {
                assert!(job.opens(sealed));
                sealed.clone()
            },
        ),
        _ => return None,
    })
}

pub fn referee(kernel: &str) -> Option<Referee> {
    let authenticated = kernel.contains("auth");
    Some(match kernel {
        "hpke_encap" => Box::new(|i, output| {
            output
                .split_first_chunk()
                .is_some_and(|(enc, secret)| decap(i, enc) == secret)
        }),
        "hpke_seal" | "hpke_open" | "hpke_auth_seal" | "hpke_auth_open" => {
            Box::new(move |i, output| Job::new(i, authenticated).opens(output))
        }
        "hpke_seal_stored" => Box::new(|i, output| {
            let message = message(i);
            Job {
                message,
                ..Job::new(0, false)
            }
            .opens(output)
        }),
        _ => return None,
    })
}
