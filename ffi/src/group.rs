//! Multiplication in prime-order groups.

use crate::call::{Call, PENDING, raw_jobs, slots};
use crate::key::with_random;
use crate::named::named_enum;
use crate::{Batch, Engine, Error, Field, KeyPair, PrivateKey, PublicKey, Result, Secret, sys};

/// An encoded element of any group. A product is as secret as the result of an exchange.
pub type Element = Secret<{ sys::ECC_MAX_ELEMENT_BYTES as usize }>;

named_enum! {
    /// A prime-order group. Keys and elements are those of RFC 9496, or big-endian scalars and
    /// SEC 1 points, which are read compressed or not and written compressed.
    pub enum Group("group algorithm") -> sys::ecc_group_id {
        Ristretto255 = "group-ristretto255" => sys::ECC_GROUP_RISTRETTO255,
        Decaf448 = "group-decaf448" => sys::ECC_GROUP_DECAF448,
        P256 = "group-p256" => sys::ECC_GROUP_P256,
        P384 = "group-p384" => sys::ECC_GROUP_P384,
        P521 = "group-p521" => sys::ECC_GROUP_P521,
    }
}

impl Group {
    /// The length of a private key or a blind.
    pub fn scalar_len(self) -> usize {
        self.sizes().scalar
    }

    /// The length of a public key or a product.
    pub fn element_len(self) -> usize {
        self.sizes().element
    }

    pub(crate) const fn raw(self) -> sys::ecc_group_id {
        self.spec()
    }

    pub(crate) fn sizes(self) -> sys::ecc_group_sizes {
        // SAFETY: it only reads a table.
        unsafe { sys::ecc_group_sizes_of(self.raw()) }
    }

    pub(crate) fn private_key(self, key: &[u8]) -> Result<sys::ecc_bytes> {
        Ok(Field::PrivateKey.exactly(self.scalar_len(), key)?.into())
    }

    pub(crate) fn blank_pair(self) -> KeyPair {
        KeyPair {
            private_key: PrivateKey::zeroed(self.scalar_len()),
            public_key: PublicKey::zeroed(self.element_len()),
        }
    }

    /// Whether `element` has the length of an uncompressed point. Any other must be an element's.
    fn is_uncompressed(self, field: Field, element: &[u8]) -> Result<bool> {
        let sizes = self.sizes();
        let is_sec1 = sizes.element > sizes.scalar;
        if is_sec1 && element.len() == sizes.element + sizes.scalar {
            return Ok(true);
        }
        field.exactly(sizes.element, element).map(|_| false)
    }
}

/// What a key multiplies.
#[derive(Clone, Copy)]
pub enum Multiplicand<'a> {
    /// An encoded element other than the identity. Its value may show in the running time.
    Point(&'a [u8]),
    /// A message, which the group's `_RO_` suite of RFC 9380 hashes to an element.
    Message {
        /// Of any length, which is all that the running time tells about it.
        message: &'a [u8],
        /// The domain separation tag, which must not be empty.
        dst: &'a [u8],
    },
}

/// A job of [`Engine::multiply`].
#[derive(Clone, Copy)]
pub struct MultiplyJob<'a> {
    /// A scalar between 1 and the group's order.
    pub private_key: &'a [u8],
    /// The other factor.
    pub input: Multiplicand<'a>,
}

/// A job of [`Engine::divide_keys`].
#[derive(Clone, Copy)]
pub struct DivideJob<'a> {
    /// The key whose products are wanted.
    pub dividend: &'a [u8],
    /// The key that made the products at hand.
    pub divisor: &'a [u8],
}

raw_jobs!(
    sys::ecc_group_keygen_job,
    sys::ecc_group_multiply_job,
    sys::ecc_group_divide_job
);

/// Says which field held the point that the core refused.
pub(crate) fn blame_invalid_points<T>(field: Field, slots: &mut [Result<T>]) {
    for slot in slots {
        if matches!(slot, Err(Error::InvalidPoint)) {
            *slot = Err(Error::InvalidElement(field));
        }
    }
}

impl Call {
    /// `field` names the points in errors.
    fn multiply(
        &mut self,
        group: Group,
        field: Field,
        jobs: &[MultiplyJob<'_>],
    ) -> Vec<Result<Element>> {
        let mut products = slots(jobs.len(), || Element::zeroed(group.element_len()));
        let describe = |i: usize, product: &mut Element| {
            let private_key = group.private_key(jobs[i].private_key)?;
            let (input, dst) = match jobs[i].input {
                Multiplicand::Point(point) => {
                    group.is_uncompressed(field, point)?;
                    (point, None)
                }
                Multiplicand::Message { dst: [], .. } => return Err(Error::Empty(Field::Dst)),
                Multiplicand::Message { message, dst } => (message, Some(dst)),
            };
            Ok(Some(sys::ecc_group_multiply_job {
                private_key,
                input: input.into(),
                is_message: dst.is_some(),
                dst: dst.unwrap_or_default().into(),
                product: product.as_mut_ptr(),
                status: PENDING,
            }))
        };
        let kernel = sys::ecc_group_multiply;
        // SAFETY: the inputs are borrowed, and a slot has room for any element.
        unsafe { self.run(kernel, group.raw(), &mut products, describe) };
        blame_invalid_points(field, &mut products);
        products
    }

    /// Lays elements end to end. An uncompressed one is checked and compressed as its product
    /// with 1.
    pub(crate) fn pack_elements(
        &self,
        group: Group,
        field: Field,
        elements: &[&[u8]],
    ) -> Result<Vec<u8>> {
        let mut one = vec![0; group.scalar_len()];
        one[group.scalar_len() - 1] = 1;
        let mut long = Vec::new();
        for element in elements {
            if group.is_uncompressed(field, element)? {
                long.push(MultiplyJob {
                    private_key: &one,
                    input: Multiplicand::Point(element),
                });
            }
        }
        let mut compressed = self.uncounted().multiply(group, field, &long).into_iter();
        let mut packed = Vec::with_capacity(elements.len() * group.element_len());
        for element in elements {
            match element.len() == group.element_len() {
                true => packed.extend_from_slice(element),
                false => packed.extend_from_slice(&compressed.next().expect("it is long")?),
            }
        }
        Ok(packed)
    }
}

impl Engine {
    /// Derives the public key of each private key, for [`Self::multiply`] or for an OPRF.
    pub fn group_key_pairs(
        &self,
        group: Group,
        private_keys: &[impl AsRef<[u8]>],
    ) -> Batch<KeyPair> {
        self.batch(|call| {
            let mut pairs = slots(private_keys.len(), || group.blank_pair());
            let describe = |i: usize, pair: &mut KeyPair| {
                let private_key = group.private_key(private_keys[i].as_ref())?;
                pair.private_key.set(private_keys[i].as_ref());
                Ok(Some(sys::ecc_group_keygen_job {
                    private_key,
                    public_key: pair.public_key.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the private keys are borrowed, and a slot has room for any public key.
            unsafe { call.run(sys::ecc_group_keygen, group.raw(), &mut pairs, describe) };
            pairs
        })
    }

    /// Makes `n` key pairs from the operating system's randomness.
    pub fn generate_group_key_pairs(&self, group: Group, n: usize) -> Batch<KeyPair> {
        self.batch(|call| {
            with_random(n, group.scalar_len(), |seeds| {
                let jobs: Vec<_> = seeds.iter().map(|&seed| (seed, &[][..])).collect();
                call.derive_oprf_key_pairs(sys::ECC_OPRF, group, &jobs)
            })
        })
    }

    /// Multiplies each point, or each message's hash, by its key.
    pub fn multiply(&self, group: Group, jobs: &[MultiplyJob<'_>]) -> Batch<Element> {
        self.batch(|call| call.multiply(group, Field::Point, jobs))
    }

    /// Gives the key that turns a product of the divisor into the same input's product of the
    /// dividend. With either of the two, it gives the other away.
    pub fn divide_keys(&self, group: Group, jobs: &[DivideJob<'_>]) -> Batch<PrivateKey> {
        self.batch(|call| {
            let mut quotients = slots(jobs.len(), || PrivateKey::zeroed(group.scalar_len()));
            let describe = |i: usize, quotient: &mut PrivateKey| {
                Ok(Some(sys::ecc_group_divide_job {
                    dividend: group.private_key(jobs[i].dividend)?,
                    divisor: group.private_key(jobs[i].divisor)?,
                    quotient: quotient.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the keys are borrowed, and a slot has room for any scalar.
            unsafe { call.run(sys::ecc_group_divide, group.raw(), &mut quotients, describe) };
            quotients
        })
    }
}
