//! GLS254 from its definitions: bit-by-bit products, Euclid's inversion, Gaussian elimination, and
//! the affine group law in x and y. It shares no method with the core.

use std::iter::successors;
use std::ops::{Add, Div, Mul};
use std::sync::LazyLock;

use num_bigint::BigUint;

use crate::harness::array;

const MODULUS: u128 = 1 << 127 | 1 << 63 | 1;
const SPARE_BIT: u128 = 1 << 127;

fn product(mut a: u128, mut b: u128) -> u128 {
    let mut sum = 0;
    while b != 0 {
        if b & 1 == 1 {
            sum ^= a;
        }
        (a, b) = (a << 1, b >> 1);
        if a >= SPARE_BIT {
            a ^= MODULUS;
        }
    }
    sum
}

fn inverse(mut a: u128) -> u128 {
    let (mut b, mut for_a, mut for_b) = (MODULUS, 1, 0);
    while a != 1 {
        if a < b {
            (a, b, for_a, for_b) = (b, a, for_b, for_a);
        }
        let shift = a.ilog2() - b.ilog2();
        (a, for_a) = (a ^ b << shift, for_a ^ for_b << shift);
    }
    for_a
}

/// x0 + x1 u
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Element(pub u128, pub u128);

pub const ZERO: Element = Element(0, 0);
pub const ONE: Element = Element(1, 0);
pub const A: Element = Element(0, 1);
const B: Element = Element(0x59c8202cb9e6e0ae2e6d944fa54de7e5, 0);
const T: Element = Element(2, 0);

impl Add for Element {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 ^ other.0, self.1 ^ other.1)
    }
}

impl Mul for Element {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let times_u_squared = product(self.1, other.1);
        Self(product(self.0, other.0), product(self.0, other.1))
            + Self(times_u_squared, times_u_squared)
            + Self(0, product(self.1, other.0))
    }
}

impl Div for Element {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let norm = other * other.conjugate();
        self * other.conjugate() * Self(inverse(norm.0), 0)
    }
}

/// Pairs (s^2 + s, s) that span all such, for even s. No two images have the same leading bit.
static ROOTS: LazyLock<Vec<(Element, Element)>> = LazyLock::new(|| {
    let basis = (0..127).flat_map(|i| [Element(1 << i, 0), Element(0, 1 << i)]);
    let mut rows = Vec::new();
    for s in basis.filter(|&s| s != ONE) {
        rows.push(eliminate(&rows, (s * s + s, s)));
    }
    rows
});

fn eliminate(rows: &[(Element, Element)], mut pair: (Element, Element)) -> (Element, Element) {
    for &(image, root) in rows {
        if pair.0 + image < pair.0 {
            pair = (pair.0 + image, pair.1 + root);
        }
    }
    pair
}

impl Element {
    /// Ignores the spare bits.
    pub fn read(bytes: &[u8]) -> Self {
        let half = |bytes| u128::from_le_bytes(array(bytes)) & !SPARE_BIT;
        Self(half(&bytes[..16]), half(&bytes[16..]))
    }

    pub fn bytes(self) -> Vec<u8> {
        [self.0.to_le_bytes(), self.1.to_le_bytes()].concat()
    }

    pub fn conjugate(self) -> Self {
        Self(self.0 ^ self.1, self.1)
    }

    /// The even root of s^2 + s = self.
    pub fn root(self) -> Option<Self> {
        let (rest, root) = eliminate(&ROOTS, (self, ZERO));
        (rest == ZERO).then_some(root)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Identity,
    At(Element, Element),
}

pub const BASE: Point = Point::At(
    Element(
        0x30923d664e35dd3571e2ef2b084a1f42,
        0x3703bc2465316c2a84e0df4a9e499ccd,
    ),
    Element(
        0x0da7cb0e27609338e10971b17a356c97,
        0x35afad938be3f51e8b35b31611582339,
    ),
);

pub static ORDER: LazyLock<BigUint> = LazyLock::new(|| {
    let digits = b"1fffffffffffffffffffffffffffffffdac40d1195270779877daba2a44750a5";
    BigUint::parse_bytes(digits, 16).unwrap()
});

/// The point of order 2.
pub static TORSION: LazyLock<Point> =
    LazyLock::new(|| Point::At(ZERO, (0..126).fold(B, |b, _| b * b)));

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (Self::At(x1, y1), Self::At(x2, y2)) = (self, other) else {
            return if self == Self::Identity { other } else { self };
        };
        let slope = match (x1 == x2, y1 + x1 == y2) {
            (true, true) => return Self::Identity,
            (true, false) => x1 + y1 / x1,
            (false, _) => (y1 + y2) / (x1 + x2),
        };
        let x = slope * slope + slope + x1 + x2 + A;
        Self::At(x, slope * (x1 + x) + x + y1)
    }
}

impl Point {
    /// The point at x whose y / x is even.
    pub fn with_x(x: Element) -> Option<Self> {
        let root = (x + A + B / (x * x)).root()?;
        Some(Self::At(x, root * x))
    }

    pub fn xy(self) -> (Element, Element) {
        match self {
            Self::At(x, y) => (x, y),
            Self::Identity => panic!("the identity has no coordinates"),
        }
    }

    pub fn negative(self) -> Self {
        let (x, y) = self.xy();
        Self::At(x, x + y)
    }

    /// Whether it is twice some point: a double has x = slope^2 + slope + a.
    pub fn in_subgroup(self) -> bool {
        (self.xy().0 + A).root().is_some()
    }

    pub fn public_key(self) -> Vec<u8> {
        let (x, y) = self.xy();
        Element(x.0, x.1 | ((y / x).0 & 1) << 127).bytes()
    }
}

pub fn base_times(k: &BigUint) -> Point {
    /// Row i holds 0 to 256 times 256^i BASE.
    static MULTIPLES: LazyLock<Vec<Vec<Point>>> = LazyLock::new(|| {
        let row = |step| -> Vec<_> {
            let multiples = successors(Some(Point::Identity), |&p| Some(p + step));
            multiples.take(257).collect()
        };
        let rows = successors(Some(row(BASE)), |below| Some(row(below[256])));
        rows.take(32).collect()
    });
    let digits = k.to_bytes_le().into_iter().enumerate();
    let terms = digits.map(|(i, digit)| MULTIPLES[i][usize::from(digit)]);
    terms.fold(Point::Identity, Add::add)
}

/// The three x of Theorem 1 in the paper.
pub fn candidates(c: Element) -> [Element; 3] {
    let x1 = T * c / (ONE + T + T * T);
    let x2 = T * x1 + c;
    [x1, x2, x1 * x2 / (x1 + x2)]
}

/// Algorithm 2 of the paper.
pub fn map(w: Element) -> Point {
    let mut xs = candidates(w * w + w + A).into_iter();
    xs.find_map(Point::with_x).unwrap()
}

/// Solves for w under each candidate, and keeps what the map confirms.
pub fn preimages(point: Point) -> Vec<Element> {
    static RATIOS: LazyLock<[Element; 3]> = LazyLock::new(|| candidates(ONE).map(|t| ONE / t));
    let solve = |&ratio: &Element| (point.xy().0 * ratio + A).root();
    let confirmed = RATIOS.iter().filter_map(solve).filter(|&w| map(w) == point);
    confirmed.flat_map(|w| [w, w + ONE]).collect()
}
