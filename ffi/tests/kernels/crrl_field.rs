//! Division and square roots for the models, from crrl: big integers are too slow for the long runs.

use crrl::field::{GF448, GF25519, GFp256};
use num_bigint::BigUint;

/// Operands need not be reduced.
pub struct Field {
    /// A zero divisor gives zero.
    pub divide: fn(&BigUint, &BigUint) -> BigUint,
    /// The even root.
    pub sqrt: fn(&BigUint) -> Option<BigUint>,
}

macro_rules! field {
    ($element:ident::$encode:ident) => {{
        fn read(value: &BigUint) -> $element {
            $element::decode_reduce(&value.to_bytes_le())
        }

        Field {
            divide: |a, b| BigUint::from_bytes_le(&(read(a) / read(b)).$encode()),
            sqrt: |square| {
                let (root, exists) = read(square).sqrt();
                (exists != 0).then(|| BigUint::from_bytes_le(&root.$encode()))
            },
        }
    }};
}

pub const P25519: Field = field!(GF25519::encode);
pub const P448: Field = field!(GF448::encode);
pub const P256: Field = field!(GFp256::encode32);
