//! The kinds of key that have a standard file form, and how the formats name them.

use std::fmt;

use pkcs8::ObjectIdentifier;

/// What the keys of a [`KeyType`] look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Two strings of one length: RFC 8410, and `OKP` in a JWK.
    Octets,
    /// A big-endian scalar and a SEC1 point: RFC 5480, and `EC`.
    Weierstrass,
    /// A seed and a long public key: RFC 9881 and RFC 9935, and `AKP`. A file may also hold the
    /// private key that the seed expands to.
    Seeded {
        lattice: Lattice,
        public_len: usize,
        expanded_len: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lattice {
    Dsa,
    Kem,
}

const fn seeded(lattice: Lattice, public_len: usize, expanded_len: usize) -> Shape {
    Shape::Seeded {
        lattice,
        public_len,
        expanded_len,
    }
}

macro_rules! key_types {
    ($($variant:ident = $name:literal, $oid:literal, $width:literal, $shape:expr;)+) => {
        /// A curve or a parameter set, with the form of its keys. Several algorithms may share one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum KeyType {
            $($variant,)+
        }

        impl KeyType {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Also a JWK's `crv`, or its `alg` for an `AKP` key.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            /// The curve's identifier for a Weierstrass key, and otherwise the algorithm's.
            pub(crate) const fn oid(self) -> ObjectIdentifier {
                match self { $(Self::$variant => const { ObjectIdentifier::new_unwrap($oid) },)+ }
            }

            /// Of a private key, and of one coordinate of a point.
            pub(crate) const fn width(self) -> usize {
                match self { $(Self::$variant => $width,)+ }
            }

            pub const fn shape(self) -> Shape {
                match self { $(Self::$variant => $shape,)+ }
            }
        }
    };
}

key_types! {
    Ed25519 = "Ed25519", "1.3.101.112", 32, Shape::Octets;
    X25519 = "X25519", "1.3.101.110", 32, Shape::Octets;
    Ed448 = "Ed448", "1.3.101.113", 57, Shape::Octets;
    X448 = "X448", "1.3.101.111", 56, Shape::Octets;
    P256 = "P-256", "1.2.840.10045.3.1.7", 32, Shape::Weierstrass;
    P384 = "P-384", "1.3.132.0.34", 48, Shape::Weierstrass;
    P521 = "P-521", "1.3.132.0.35", 66, Shape::Weierstrass;
    Secp256k1 = "secp256k1", "1.3.132.0.10", 32, Shape::Weierstrass;
    MlDsa44 = "ML-DSA-44", "2.16.840.1.101.3.4.3.17", 32, seeded(Lattice::Dsa, 1312, 2560);
    MlDsa65 = "ML-DSA-65", "2.16.840.1.101.3.4.3.18", 32, seeded(Lattice::Dsa, 1952, 4032);
    MlDsa87 = "ML-DSA-87", "2.16.840.1.101.3.4.3.19", 32, seeded(Lattice::Dsa, 2592, 4896);
    MlKem512 = "ML-KEM-512", "2.16.840.1.101.3.4.4.1", 64, seeded(Lattice::Kem, 800, 1632);
    MlKem768 = "ML-KEM-768", "2.16.840.1.101.3.4.4.2", 64, seeded(Lattice::Kem, 1184, 2400);
    MlKem1024 = "ML-KEM-1024", "2.16.840.1.101.3.4.4.3", 64, seeded(Lattice::Kem, 1568, 3168);
}

impl KeyType {
    pub fn is_weierstrass(self) -> bool {
        self.shape() == Shape::Weierstrass
    }
}

impl fmt::Display for KeyType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
