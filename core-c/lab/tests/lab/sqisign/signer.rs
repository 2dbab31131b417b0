//! Signatures by the crate `sqisign-rs`, also under keys that its key generation never gives.

use sqisign_rs::id2iso::{arbitrary_isogeny_evaluation, change_of_basis_matrix_tate};
use sqisign_rs::mp::{Ibz, ShakeRng};
use sqisign_rs::quat::QuatIdeal;
use sqisign_rs::sqisign::{Params, SecretKey, keygen, sign};
use sqisign_verify::ec::basis::ec_curve_to_basis_2f_from_hint as basis_from_hint;
use sqisign_verify::ec::{EcBasis, EcCurve, EcPoint};
use sqisign_verify::sqisign::PublicKey;
use sqisign_verify::{Fp2, Level, Signature};

#[derive(Clone, Copy)]
pub enum Key {
    Ordinary,
    /// Its hint asks for a search, on a curve whose A is a square or is not.
    Searched {
        square: bool,
    },
    /// The curve with A = 0, whose secret is the empty isogeny.
    Zero,
}

fn key_pair<L: Level, const N: usize>(
    params: &Params<N>,
    kind: Key,
    rng: &mut ShakeRng,
) -> (PublicKey<L>, SecretKey<L, N>) {
    let (mut public, mut secret) = keygen::<L, N>(params, rng).unwrap();
    // The images of the fixed basis under the secret isogeny.
    let images = match kind {
        Key::Ordinary => return (public, secret),
        Key::Searched { square } if square != (public.hint_pk & 1 == 1) => {
            return key_pair(params, kind, rng);
        }
        Key::Searched { .. } => {
            public.hint_pk &= 1;
            let ideal = &secret.secret_ideal;
            let isogeny = arbitrary_isogeny_evaluation(ideal, &params.alg, &params.act, rng);
            isogeny.unwrap().1
        }
        Key::Zero => {
            (public.curve, secret.curve) = (EcCurve::init(), EcCurve::init());
            public.hint_pk = 0;
            let bound = secret.secret_ideal.norm.get_bound();
            let [x, y, norm] = [Ibz::zero(), Ibz::zero(), Ibz::one()].map(|mut value| {
                value.set_bound(bound);
                value
            });
            secret.secret_ideal = QuatIdeal { x, y, norm };
            let [p, q, pmq] = [L::e0_basis_px(), L::e0_basis_qx(), L::e0_basis_pmqx()]
                .map(|x| EcPoint::from_x(Fp2::decode(x).unwrap()));
            EcBasis { p, q, pmq }
        }
    };
    let bits = params.verify.challenge_bits;
    let hinted = basis_from_hint(&mut secret.curve, bits + 2, public.hint_pk).unwrap();
    let mut matrix = change_of_basis_matrix_tate(&hinted, &images, &mut secret.curve, bits + 2);
    for entry in matrix.as_mut().unwrap().0.as_flattened_mut() {
        *entry = entry.mod2exp(bits);
    }
    secret.mat_bacan_to_ba0_two = matrix.unwrap();
    (public, secret)
}

/// A new public key, and its signature of the message. The same seed gives the same.
pub fn signed<L: Level, const N: usize>(
    params: &Params<N>,
    kind: Key,
    message: &[u8],
    seed: u64,
) -> [Vec<u8>; 2] {
    let rng = &mut ShakeRng::new(&seed.to_le_bytes(), b"lab");
    let (public, secret) = key_pair::<L, N>(params, kind, rng);
    let signature = sign(params, &public, &secret, message, rng).unwrap();
    let public = sqisign_verify::PublicKey::from_inner(public);
    let signature = Signature::from_inner(signature);
    [public.to_bytes().to_vec(), signature.to_bytes().to_vec()]
}
