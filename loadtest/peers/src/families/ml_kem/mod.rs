//! ML-KEM-768. Encapsulation checks its key, and decapsulation has the fastest form of key that the
//! library offers.

mod aws_lc;
#[cfg(ipp)]
mod ippcp;
mod libcrux;

use std::rc::Rc;

use eccd_bench::Runner;
use eccd_bench::inputs::private_key;
use eccd_ffi::Backend::Avx2;
use eccd_ffi::Kem;

use super::Family;
use crate::library::{AWS_LC, LIBCRUX, OURS, Referee, array, one_by_one};
use crate::targets::Target;

type Seed = [u8; Kem::MlKem768.private_key_len()];
type PublicKey = [u8; Kem::MlKem768.public_key_len()];
type Ciphertext = [u8; Kem::MlKem768.enc_len()];
type Secret = [u8; Kem::MlKem768.shared_secret_len()];

pub const FAMILY: Family = Family {
    peers: &[
        (LIBCRUX, libcrux::prepare),
        (AWS_LC, prepare::<aws_lc::AwsLc>),
        #[cfg(ipp)]
        (crate::library::IPPCP, prepare::<ippcp::Ippcp>),
    ],
    referee,
    targets,
};

fn targets() -> Vec<Target> {
    let rows = |(kernel, must, goal)| {
        let row = |must, goal| Target::new(kernel, LIBCRUX, must).goal(goal);
        [
            row(must, goal),
            row(0.8, 1.2).jobs(1),
            row(1.1, 1.8).on(Avx2),
        ]
    };
    let kernels = [
        ("mlkem768_keygen", 2.5, 4.5),
        ("mlkem768_encap", 2.5, 4.5),
        ("mlkem768_decap_stored", 3.0, 5.5),
    ];
    // X-Wing may take 2.2 times as long as our own X25519.
    let x_wing = Target::new("hpke_x_wing_open", OURS, 1.0 / 2.2).goal(1.0 / 1.7);
    [
        &kernels.map(rows).concat()[..],
        &[x_wing.beside("hpke_open")],
    ]
    .concat()
}

trait Library: Default + 'static {
    type PrivateKey;

    fn public_key(&self, seed: &Seed) -> PublicKey;
    fn private_key(&self, seed: &Seed) -> Self::PrivateKey;
    fn encap(&self, key: &PublicKey) -> (Ciphertext, Secret);
    fn decap(&self, key: &Self::PrivateKey, ciphertext: &Ciphertext) -> Secret;
}

/// The seed of job `i`.
fn seed(kernel: &str, i: usize) -> Seed {
    array(private_key, if kernel.ends_with("_stored") { 0 } else { i })
}

fn prepare<L: Library>(kernel: &str, n: usize) -> Option<Runner> {
    let work = kernel.strip_prefix("mlkem768_")?;
    let setup = Rc::new(L::default());
    let library = Rc::clone(&setup);
    let public_key = |i| setup.public_key(&seed(kernel, i));
    Some(match work {
        "keygen" => one_by_one(n, |i| seed(kernel, i), move |seed| library.public_key(seed)),
        "encap" => one_by_one(n, public_key, move |key| {
            let (ciphertext, secret) = library.encap(key);
            [&ciphertext[..], &secret].concat()
        }),
        "decap" | "decap_stored" => {
            let received = |i| {
                (
                    setup.private_key(&seed(kernel, i)),
                    setup.encap(&public_key(i)).0,
                )
            };
            one_by_one(n, received, move |(key, ciphertext)| {
                [&ciphertext[..], &library.decap(key, ciphertext)].concat()
            })
        }
        _ => return None,
    })
}

/// An output is a ciphertext and its secret.
fn referee(kernel: &str) -> Option<(&'static str, Referee)> {
    let kernel = ["mlkem768_encap", "mlkem768_decap", "mlkem768_decap_stored"]
        .into_iter()
        .find(|&name| name == kernel)?;
    let accepts = move |i, output: &[u8]| {
        let parts = output.split_first_chunk();
        parts.is_some_and(|(ciphertext, secret)| {
            libcrux::decap(&seed(kernel, i), ciphertext) == secret
        })
    };
    Some((LIBCRUX, Box::new(accepts)))
}
