//! Montgomery curves and Elligator 2 on big integers, straight from their definitions.

use num_bigint::BigUint;

use crate::crrl_field::{Field, P448, P25519};

/// `None` is the identity.
pub type Point = Option<(BigUint, BigUint)>;

pub struct Curve {
    pub p: BigUint,
    pub order: BigUint,
    pub cofactor: usize,
    pub len: usize,
    a: BigUint,
    non_square: BigUint,
    field: Field,
}

fn power_of_two(exponent: u32) -> BigUint {
    BigUint::from(1u8) << exponent
}

fn decimal(digits: &str) -> BigUint {
    digits.parse().unwrap()
}

impl Curve {
    pub fn curve25519() -> Self {
        Self {
            p: power_of_two(255) - 19u8,
            order: power_of_two(252) + decimal("27742317777372353535851937790883648493"),
            cofactor: 8,
            len: 32,
            a: 486_662u32.into(),
            non_square: 2u8.into(),
            field: P25519,
        }
    }

    pub fn curve448() -> Self {
        let p = power_of_two(448) - power_of_two(224) - 1u8;
        let below = "13818066809895115352007386748515426880336692474882178609894547503885";
        Self {
            order: power_of_two(446) - decimal(below),
            cofactor: 4,
            len: 56,
            a: 156_326u32.into(),
            non_square: &p - 1u8,
            field: P448,
            p,
        }
    }

    pub fn bytes(&self, value: &BigUint) -> Vec<u8> {
        let mut bytes = value.to_bytes_le();
        bytes.resize(self.len, 0);
        bytes
    }

    fn sub(&self, a: &BigUint, b: &BigUint) -> BigUint {
        (a + &self.p - b % &self.p) % &self.p
    }

    pub fn divide(&self, a: &BigUint, b: &BigUint) -> BigUint {
        (self.field.divide)(a, b)
    }

    pub fn v_of(&self, u: &BigUint) -> Option<BigUint> {
        (self.field.sqrt)(&(u * u * u + &self.a * u * u + u))
    }

    /// The map of RFC 9380, 6.7.1, of a representative without its spare bits.
    pub fn map(&self, representative: &[u8]) -> (BigUint, BigUint) {
        let r =
            BigUint::from_bytes_le(representative) % (BigUint::from(1u8) << (self.p.bits() - 1));
        let minus_a = &self.p - &self.a;
        let mut u = self.divide(&minus_a, &((&self.non_square * &r * &r + 1u8) % &self.p));
        if u == BigUint::ZERO {
            u = minus_a.clone();
        }
        let first = self.v_of(&u);
        let odd = first.is_some();
        if !odd {
            u = self.sub(&minus_a, &u);
        }
        let v = first.or_else(|| self.v_of(&u)).unwrap();
        let v = if v.bit(0) == odd {
            v
        } else {
            self.sub(&BigUint::ZERO, &v)
        };
        (u, v)
    }

    /// The sum of two points with different u.
    pub fn add(&self, (u1, v1): &(BigUint, BigUint), (u2, v2): &(BigUint, BigUint)) -> Point {
        if u1 == u2 {
            return None;
        }
        let slope = self.divide(&self.sub(v2, v1), &self.sub(u2, u1));
        let u = self.sub(&(&slope * &slope), &(&self.a + u1 + u2));
        let v = self.sub(&(slope * self.sub(u1, &u)), v1);
        Some((u, v))
    }

    pub fn has_prime_order(&self, u: &BigUint) -> bool {
        self.multiply(&self.order, u).is_none()
    }

    /// The u of k times the point at `u`, by the ladder of RFC 7748.
    pub fn multiply(&self, k: &BigUint, u: &BigUint) -> Option<BigUint> {
        let p = &self.p;
        let a24 = (&self.a - 2u8) / 4u8;
        let mut points = [(BigUint::from(1u8), BigUint::ZERO), (u.clone(), 1u8.into())];
        for bit in (0..k.bits()).rev() {
            let doubled = usize::from(k.bit(bit));
            let [(a, b), (c, d)] = [doubled, 1 - doubled].map(|i| {
                (
                    &points[i].0 + &points[i].1,
                    self.sub(&points[i].0, &points[i].1),
                )
            });
            let (aa, bb, da, cb) = (&a * &a % p, &b * &b % p, d * a % p, c * b % p);
            let e = self.sub(&aa, &bb);
            points[doubled] = (&aa * bb % p, (aa + &a24 * &e) * e % p);
            points[1 - doubled] = ((&da + &cb).pow(2) % p, self.sub(&da, &cb).pow(2) * u % p);
        }
        let (x, z) = &points[0];
        (*z != BigUint::ZERO).then(|| self.divide(x, z))
    }
}
