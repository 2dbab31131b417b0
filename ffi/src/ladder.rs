//! The three-point ladder P + kQ, and tripling, on Curve25519 and Curve448.

use crate::call::{Kernel, PENDING, raw_jobs, slots};
use crate::named::named_enum;
use crate::{Batch, Engine, Error, Field, Result, Secret, sys};

/// The u-coordinate of a result, which is as secret as its inputs.
pub type Coordinate = Secret<{ sys::ECC_MAX_MONTGOMERY_BYTES as usize }>;

named_enum! {
    /// A curve of RFC 7748. A point is its u-coordinate, and may lie on the twist.
    pub enum Montgomery("Montgomery curve") -> sys::ecc_montgomery_id {
        Curve25519 = "curve25519" => sys::ECC_MONTGOMERY_25519,
        Curve448 = "curve448" => sys::ECC_MONTGOMERY_448,
    }
}

impl Montgomery {
    /// The length of a point or a scalar.
    pub fn point_len(self) -> usize {
        self.sizes().point
    }

    fn sizes(self) -> sys::ecc_montgomery_sizes {
        // SAFETY: it only reads a table.
        unsafe { sys::ecc_montgomery_sizes_of(self.spec()) }
    }

    fn input(self, field: Field, bytes: &[u8]) -> Result<sys::ecc_bytes> {
        Ok(field.exactly(self.point_len(), bytes)?.into())
    }

    fn blanks(self, n: usize) -> Vec<Result<Coordinate>> {
        slots(n, || Coordinate::zeroed(self.point_len()))
    }
}

/// What the ladder needs of each power of two times a fixed Q. It suits any engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LadderTable(Vec<u8>);

impl AsRef<[u8]> for LadderTable {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// A job of [`Engine::three_point`], or with a table for Q of [`Engine::three_point_fixed`].
#[derive(Clone, Copy)]
pub struct ThreePointJob<'a, Q = &'a [u8]> {
    /// The secret k: little-endian, as long as a point, and not clamped.
    pub scalar: &'a [u8],
    /// The point that is added.
    pub p: &'a [u8],
    /// The point that is multiplied.
    pub q: Q,
    /// Q - P.
    pub difference: &'a [u8],
    /// Multiplies the sum by 8 or by 4, which removes a P of low order.
    pub times_cofactor: bool,
}

/// A job of [`Engine::triple`].
#[derive(Clone, Copy)]
pub struct TripleJob<'a> {
    /// It may be secret.
    pub point: &'a [u8],
    /// How often to triple it, which shows in the running time.
    pub times: u16,
}

raw_jobs!(
    sys::ecc_three_point_job,
    sys::ecc_ladder_table_job,
    sys::ecc_triple_job
);

impl Engine {
    /// Computes each P + kQ. No failure depends on k.
    ///
    /// A given 0 is the point (0, 0). A sum that is the identity is written as 0 too, as in RFC 7748.
    pub fn three_point(&self, curve: Montgomery, jobs: &[ThreePointJob<'_>]) -> Batch<Coordinate> {
        self.sums(curve, false, jobs)
    }

    /// As [`Self::three_point`], with fewer products.
    pub fn three_point_fixed(
        &self,
        curve: Montgomery,
        jobs: &[ThreePointJob<'_, &LadderTable>],
    ) -> Batch<Coordinate> {
        self.sums(curve, true, jobs)
    }

    fn sums(
        &self,
        curve: Montgomery,
        from_tables: bool,
        jobs: &[ThreePointJob<'_, &(impl AsRef<[u8]> + ?Sized)>],
    ) -> Batch<Coordinate> {
        let (kernel, q_len): (Kernel<_, _>, _) = match from_tables {
            true => (sys::ecc_three_point_fixed, curve.sizes().table),
            false => (sys::ecc_three_point, curve.point_len()),
        };
        self.batch(|call| {
            let mut sums = curve.blanks(jobs.len());
            let describe = |i: usize, sum: &mut Coordinate| {
                let job = &jobs[i];
                Ok(Some(sys::ecc_three_point_job {
                    scalar: curve.input(Field::Scalar, job.scalar)?,
                    p: curve.input(Field::P, job.p)?,
                    q: Field::Q.exactly(q_len, job.q.as_ref())?.into(),
                    difference: curve.input(Field::Difference, job.difference)?,
                    times_cofactor: job.times_cofactor,
                    sum: sum.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the inputs are borrowed, and a slot has room for any point.
            unsafe { call.run(kernel, curve.spec(), &mut sums, describe) };
            for sum in &mut sums {
                if let Err(error @ Error::InvalidPoint) = sum {
                    *error = Error::UnrelatedPoints;
                }
            }
            sums
        })
    }

    /// Precomputes each Q for [`Self::three_point_fixed`].
    pub fn ladder_tables(
        &self,
        curve: Montgomery,
        points: &[impl AsRef<[u8]>],
    ) -> Batch<LadderTable> {
        self.batch(|call| {
            let mut tables = slots(points.len(), || LadderTable(vec![0; curve.sizes().table]));
            let describe = |i: usize, table: &mut LadderTable| {
                Ok(Some(sys::ecc_ladder_table_job {
                    q: curve.input(Field::Q, points[i].as_ref())?,
                    table: table.0.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the points are borrowed, and a slot has a table's length.
            unsafe { call.run(sys::ecc_ladder_table, curve.spec(), &mut tables, describe) };
            for table in &mut tables {
                if let Err(error @ Error::LowOrderPoint) = table {
                    *error = Error::LowOrderBase;
                }
            }
            tables
        })
    }

    /// Multiplies each point by a power of three.
    pub fn triple(&self, curve: Montgomery, jobs: &[TripleJob<'_>]) -> Batch<Coordinate> {
        self.batch(|call| {
            let mut products = curve.blanks(jobs.len());
            let describe = |i: usize, product: &mut Coordinate| {
                Ok(Some(sys::ecc_triple_job {
                    point: curve.input(Field::Point, jobs[i].point)?,
                    times: jobs[i].times,
                    product: product.as_mut_ptr(),
                    status: PENDING,
                }))
            };
            // SAFETY: the points are borrowed, and a slot has room for any point.
            unsafe { call.run(sys::ecc_triple, curve.spec(), &mut products, describe) };
            products
        })
    }
}
