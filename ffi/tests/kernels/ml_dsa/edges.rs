//! Signatures at the limits of verification, which no honest signer makes.
//!
//! Under a key whose t1 is zero the challenge drops out, so any z and any hints can be given the
//! right hash. Then only the rule under test can make the signature invalid.

use std::iter::repeat_with;

use eccd_ffi::MlDsa;
use shake::{ExtendableOutput, Shake128, Update, XofReader};

use super::oracle::{self, Parameters, Q, shake256};
use super::{Input, Verifying, verify};
use crate::harness::{Case, check_cases};

fn power(base: i64, exponent: i64) -> i64 {
    match exponent {
        0 => 1,
        _ => power(base * base % Q, exponent / 2) * base.pow(exponent as u32 % 2) % Q,
    }
}

/// An entry of A for a rho of zeros, out of the transform: entry i was its value at zeta^(2 rev(i) + 1).
fn matrix_entry(row: usize, column: usize) -> Vec<i64> {
    let stream = Shake128::default().chain([0; 32]);
    let mut stream = stream.chain([column as u8, row as u8]).finalize_xof();
    let candidates = repeat_with(|| {
        let mut bytes = [0; 8];
        stream.read(&mut bytes[..3]);
        i64::from_le_bytes(bytes) & 0x7f_ffff
    });
    let mut sums = vec![0; 256];
    for (i, value) in (0..=255u8).zip(candidates.filter(|&value| value < Q)) {
        let step = power(1753, 511 - 2 * i64::from(i.reverse_bits()));
        let mut term = value * (Q - (Q - 1) / 256) % Q;
        for sum in &mut sums {
            (*sum, term) = ((*sum + term) % Q, term * step % Q);
        }
    }
    sums
}

fn pack(values: impl Iterator<Item = i64>, width: usize) -> Vec<u8> {
    let bits = Vec::from_iter(values.flat_map(|v| (0..width).map(move |bit| (v >> bit & 1) as u8)));
    let byte = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| 2 * byte + bit);
    bits.chunks(8).map(byte).collect()
}

/// Algorithms 36 and 40, as they are written.
fn use_hint(p: &Parameters, r: i64, hint: bool) -> i64 {
    let alpha = 2 * p.gamma2;
    let low = (r + p.gamma2 - 1) % alpha - (p.gamma2 - 1);
    let (high, low) = if r - low == Q - 1 {
        (0, low - 1)
    } else {
        ((r - low) / alpha, low)
    };
    let step = if low > 0 { 1 } else { -1 };
    (high + step * i64::from(hint)).rem_euclid((Q - 1) / alpha)
}

struct Forger {
    set: MlDsa,
    p: Parameters,
    last_column: Vec<i64>,
}

impl Forger {
    fn new(set: MlDsa) -> Self {
        let p = Parameters::of(set);
        let last_column = (0..p.k)
            .flat_map(|row| matrix_entry(row, p.l - 1))
            .collect();
        Self {
            set,
            p,
            last_column,
        }
    }

    /// z is zero, but for `z` as the constant term of its last polynomial. The hash is that for
    /// hints at `meant`, which count through all of w; the signature lists `places` and `ends`.
    fn case(
        &self,
        z: i64,
        meant: &[usize],
        places: &[u8],
        ends: &[u8],
        valid: bool,
    ) -> Case<Verifying> {
        let p = &self.p;
        let w = self.last_column.iter().map(|a| (a * z).rem_euclid(Q));
        let w1 = w
            .enumerate()
            .map(|(at, r)| use_hint(p, r, meant.contains(&at)));
        let w1 = pack(w1, ((Q - 1) / (2 * p.gamma2) - 1).ilog2() as usize + 1);
        let public_key = vec![0; self.set.public_key_len()];
        let mut signature = shake256(&[&oracle::mu(&public_key, b"", b""), &w1], p.challenge_len);
        let fields = (0..256 * p.l).map(|at| p.gamma1 - z * i64::from(at == 256 * (p.l - 1)));
        signature.extend(pack(fields, p.z_bits()));
        signature.extend((0..p.omega).map(|i| places.get(i).unwrap_or(&0)));
        signature.extend((0..p.k).map(|i| ends[i.min(ends.len() - 1)]));
        let job = Verifying {
            public_key,
            expanded: None,
            input: Input::default(),
            signature,
        };
        job.judged_by_libcrux(self.set, valid)
    }
}

#[test]
fn z_must_be_below_its_bound() {
    for &set in MlDsa::ALL {
        let forger = Forger::new(set);
        let (gamma1, bound) = (forger.p.gamma1, forger.p.gamma1 - forger.p.beta);
        let values = [0, bound - 1, 1 - bound, bound, -bound, gamma1, 1 - gamma1];
        let cases = values.map(|z| forger.case(z, &[], &[], &[0], z.abs() < bound));
        check_cases(&cases, verify(set));
    }
}

#[test]
fn hints_move_the_high_bits_both_ways_at_the_edges_of_a_part() {
    for &set in MlDsa::ALL {
        let forger = Forger::new(set);
        let (gamma2, bound) = (forger.p.gamma2, forger.p.gamma1 - forger.p.beta);
        let edges = [1, gamma2, gamma2 + 1, 2 * gamma2, 2 * gamma2 + 1];
        let edges = edges.into_iter().chain([Q - 1 - gamma2, Q - gamma2, Q - 1]);
        let inverses = Vec::from_iter(forger.last_column.iter().map(|&a| power(a, Q - 2)));
        let case_at = |r: i64| {
            // A small z that puts some coefficient of w on the edge.
            let quotients = inverses
                .iter()
                .map(|inverse| (r * inverse + Q / 2) % Q - Q / 2);
            let (at, z) = quotients
                .enumerate()
                .find(|(_, z)| z.abs() < bound)
                .unwrap();
            let ends = Vec::from_iter((0..8).map(|row| u8::from(row >= at / 256)));
            [
                forger.case(z, &[at], &[at as u8], &ends, true),
                forger.case(z, &[], &[], &[0], true),
            ]
        };
        check_cases(&Vec::from_iter(edges.flat_map(case_at)), verify(set));
    }
}

#[test]
fn hints_have_one_encoding() {
    for &set in MlDsa::ALL {
        let forger = Forger::new(set);
        let omega = forger.p.omega as u8;
        let all = Vec::from_iter(0..omega);
        let all_meant = Vec::from_iter(0..forger.p.omega);
        let cases = [
            forger.case(1, &[3, 255, 256], &[3, 255, 0], &[2, 3], true),
            forger.case(1, &all_meant, &all, &[omega], true),
            // Out of order, repeated, and with something in the unused bytes.
            forger.case(1, &[3, 9], &[9, 3], &[2], false),
            forger.case(1, &[3], &[3, 3], &[2], false),
            forger.case(1, &[3], &[3, 1], &[1], false),
            forger.case(
                1,
                &[],
                &[vec![0; all.len() - 1], vec![1]].concat(),
                &[0],
                false,
            ),
            // A count that falls, and one that runs on into the counts.
            forger.case(1, &[3], &[3], &[1, 1, 1, 0], false),
            forger.case(1, &[3, 512 + 3], &[3], &[1, 0, 1], false),
            forger.case(
                1,
                &[&all_meant[..], &[all.len() + 1]].concat(),
                &all,
                &[omega + 1],
                false,
            ),
            forger.case(1, &[], &[], &[255], false),
        ];
        check_cases(&cases, verify(set));
    }
}
