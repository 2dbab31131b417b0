//! The commands of each family of algorithms.

mod encodings;
mod gls254;
mod hpke;
mod hpke_large;
mod lattices;
mod multiply;
mod openssl;
mod post_quantum;
mod qdsa;
mod secp256k1;
mod signatures;
