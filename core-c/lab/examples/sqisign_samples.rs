//! Writes the signatures that the lab checks and times, as it cannot sign:
//!
//!     cargo run --release -p eccd-lab --features samples --example sqisign_samples \
//!         > samples.h && mv samples.h core-c/lab/src/sqisign

#[path = "../tests/lab/sqisign/signer.rs"]
mod signer;

use signer::{Key, signed};
use sqisign_rs::sqisign::{Params, level1, level3, level5};
use sqisign_verify::{Level, Level1, Level3, Level5};

const MESSAGE: &str = "A message of sixty-four bytes, signed with SQIsign version 3.0. ";

fn print_level<L: Level, const N: usize>(level: u8, params: &Params<N>, ordinary: usize) {
    let [search, search_square] = [false, true].map(|square| Key::Searched { square });
    let kinds = [
        vec![Key::Ordinary; ordinary],
        vec![search, search_square, Key::Zero],
    ];
    for (seed, kind) in (0..).zip(kinds.concat()) {
        let texts = signed::<L, N>(params, kind, MESSAGE.as_bytes(), seed).map(|bytes| {
            let escaped: String = bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect();
            format!("TEXT(\"{escaped}\")")
        });
        let ordinary = matches!(kind, Key::Ordinary);
        println!(
            "    {{{level}, {ordinary}, TEXT(MESSAGE),\n     {}}},",
            texts.join(",\n     ")
        );
    }
}

fn main() {
    println!("/* Written by examples/sqisign_samples.rs, with the crate sqisign-rs. */");
    println!("// clang-format off");
    println!("#define MESSAGE {MESSAGE:?}");
    println!("static const ecc_lab_sqisign_sample SAMPLES[] = {{");
    print_level::<Level1, _>(1, &level1(), 8);
    print_level::<Level3, _>(3, &level3(), 1);
    print_level::<Level5, _>(5, &level5(), 1);
    println!("}};\n// clang-format on");
}
