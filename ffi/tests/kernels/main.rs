//! Every kernel, on every back end, against independent libraries and published vectors.

mod api;
mod conformance;
mod crrl_field;
mod curve448;
mod dh;
mod dhkem_random;
mod ed25519_edges;
mod eddsa;
mod fuzz;
mod gls254;
mod group;
mod group_oracle;
mod harness;
mod hash;
mod hash_to_curve;
mod hpke;
mod hpke_crate;
mod hpke_message;
mod hpke_random;
mod key_table;
mod ladder;
mod ml_dsa;
mod ml_kem;
mod montgomery_model;
mod nist;
mod oprf;
mod qdsa;
#[cfg(target_os = "linux")]
mod residue;
mod secp256k1;
mod uniform;
mod vectors;
mod xmss;
