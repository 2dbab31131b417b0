//! Tables for a public key that is used again.

use std::ffi::c_void;
use std::{fmt, ptr};

use crate::call::{Call, Kernel, PENDING, RawJob, raw_jobs, slots, with_false_verdicts};
use crate::{Backend, Ecdsa, Eddsa, Engine, Error, Kem, Result, Schnorr, sys};

/// What a [`KeyTable`] speeds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TableKind {
    /// [`Engine::verify_with_tables`].
    Eddsa(Eddsa),
    /// [`Engine::ecdsa_verify_with_tables`].
    Ecdsa(Ecdsa),
    /// [`Engine::schnorr_verify_with_tables`].
    Schnorr(Schnorr),
    /// [`Engine::hpke_encap_with_tables`] and [`Engine::hpke_seal_with_tables`].
    Hpke(Kem),
}

impl From<Eddsa> for TableKind {
    fn from(curve: Eddsa) -> Self {
        Self::Eddsa(curve)
    }
}

impl From<Ecdsa> for TableKind {
    fn from(curve: Ecdsa) -> Self {
        Self::Ecdsa(curve)
    }
}

impl From<Schnorr> for TableKind {
    fn from(scheme: Schnorr) -> Self {
        Self::Schnorr(scheme)
    }
}

impl From<Kem> for TableKind {
    fn from(kem: Kem) -> Self {
        Self::Hpke(kem)
    }
}

type TableLen = unsafe extern "C" fn(*const sys::ecc_engine, u32) -> usize;

impl TableKind {
    /// The core's functions for its tables, and the algorithm's id there.
    fn core(self) -> Option<(TableLen, Kernel<u32, sys::ecc_key_table_job>, u32)> {
        match self {
            Self::Eddsa(curve) => Some((
                sys::ecc_eddsa_table_bytes,
                sys::ecc_eddsa_table,
                curve.raw(),
            )),
            Self::Ecdsa(curve) => Some((
                sys::ecc_ecdsa_table_bytes,
                sys::ecc_ecdsa_table,
                curve.raw(),
            )),
            Self::Schnorr(scheme) => Some((
                sys::ecc_schnorr_table_bytes,
                sys::ecc_schnorr_table,
                scheme.raw(),
            )),
            Self::Hpke(kem) if kem.is_post_quantum() => None,
            Self::Hpke(kem) => Some((
                sys::ecc_dhkem_table_bytes,
                sys::ecc_dhkem_table,
                kem.curve()?.raw(),
            )),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; sys::ECC_TABLE_ALIGNMENT as usize]);

const _: () = assert!(align_of::<Line>() == size_of::<Line>());

/// Multiples of one public key, which make verifying or sealing with it several times faster and
/// change no result. It holds nothing secret, and suits any engine of the back end that built it.
///
/// ```
/// use eccd_ffi::{Eddsa, EddsaInput, Engine, SignJob, VerifyJob};
///
/// let (engine, curve) = (Engine::default(), Eddsa::Ed25519);
/// let key = engine.generate_signing_keys(curve, 1).into_single()?;
/// let input = EddsaInput::new(b"again");
/// let signature = engine.sign(curve, &[SignJob { key: (&key).into(), input }]).into_single()?;
///
/// let table = engine.key_table(curve, key.public_key());
/// let job = VerifyJob { public_key: key.public_key(), input, signature: &signature };
/// assert!(engine.verify_with_tables(curve, &[job], &[table.as_ref()]).into_single()?);
/// # Ok::<(), eccd_ffi::Error>(())
/// ```
pub struct KeyTable {
    kind: TableKind,
    backend: Backend,
    public_key: Box<[u8]>,
    lines: Box<[Line]>,
}

impl KeyTable {
    /// After about this many jobs, a table has saved the time that it took to build. That holds for
    /// full lanes; jobs that run alone save more.
    pub const PAYS_AFTER: usize = 24;

    /// What it speeds up.
    pub fn kind(&self) -> TableKind {
        self.kind
    }

    /// That of the engines which can use it.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The key as it was given. A job that uses the table must have these very bytes.
    pub fn public_key(&self) -> &[u8] {
        &self.public_key
    }

    /// Its size in memory, as [`Engine::key_table_bytes`] foretold.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lines)
    }
}

impl fmt::Debug for KeyTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyTable")
            .field("kind", &self.kind)
            .field("backend", &self.backend)
            .finish_non_exhaustive()
    }
}

raw_jobs!(sys::ecc_key_table_job);

impl Engine {
    /// The size of a table, or `None` for an algorithm that has no tables.
    pub fn key_table_bytes(&self, kind: impl Into<TableKind>) -> Option<usize> {
        let (table_len, _, id) = kind.into().core()?;
        // SAFETY: the engine is initialised.
        Some(unsafe { table_len(&self.raw(), id) }).filter(|&bytes| bytes > 0)
    }

    /// Builds the table of a public key, in variable time.
    ///
    /// Gives `None` if the algorithm has no tables, or this key has none: it is invalid, an Ed25519
    /// key with a part of small order, or an X25519 or X448 key on the twist. Its jobs then go
    /// without a table, and report any fault of the key.
    pub fn key_table(&self, kind: impl Into<TableKind>, public_key: &[u8]) -> Option<KeyTable> {
        let kind = kind.into();
        let lines = self.key_table_bytes(kind)?.div_ceil(size_of::<Line>());
        let (_, kernel, id) = kind.core()?;
        let built = self.batch(|call| {
            let mut tables = slots(1, || vec![Line([0; _]); lines].into_boxed_slice());
            let describe = |_, table: &mut Box<[Line]>| {
                Ok(Some(sys::ecc_key_table_job {
                    public_key: public_key.into(),
                    table: table.as_mut_ptr().cast(),
                    status: PENDING,
                }))
            };
            // SAFETY: the key is borrowed, and the table has the core's length and alignment.
            unsafe { call.run(kernel, id, &mut tables, describe) };
            tables
        });
        Some(KeyTable {
            kind,
            backend: self.backend(),
            lines: built.into_single().ok()?,
            public_key: public_key.into(),
        })
    }
}

/// The tables of a call's jobs.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    kind: TableKind,
    backend: Backend,
    /// One for each job, or empty.
    given: &'a [Option<&'a KeyTable>],
    used: bool,
}

/// A job's table as the core takes it: null for a job of the plain kernel.
pub(crate) type RawTable = *const c_void;

impl<'a> Tables<'a> {
    pub(crate) fn new(
        engine: &Engine,
        kind: impl Into<TableKind>,
        jobs: usize,
        given: &'a [Option<&'a KeyTable>],
    ) -> Self {
        let one_each = given.is_empty() || given.len() == jobs;
        assert!(one_each, "give a table or None for each job, or no list");
        // A group of the plain kernel takes little longer when it is full, so jobs leave for the
        // other kernel only if that spares a group.
        let groups = |jobs: usize| jobs.div_ceil(engine.lanes() as usize);
        let tabled = given.iter().flatten().count();
        Self {
            kind: kind.into(),
            backend: engine.backend(),
            given,
            used: tabled > 0 && groups(jobs - tabled) < groups(jobs),
        }
    }

    /// The table that job `i` is to use, once it is known to be that of the job's key.
    pub(crate) fn get(&self, i: usize, public_key: &[u8]) -> Result<RawTable> {
        let Some(Some(table)) = self.given.get(i) else {
            return Ok(ptr::null());
        };
        if (table.kind, table.backend, table.public_key()) != (self.kind, self.backend, public_key)
        {
            return Err(Error::WrongTable);
        }
        Ok(match self.used {
            true => table.lines.as_ptr().cast(),
            false => ptr::null(),
        })
    }
}

impl Call {
    /// As [`Call::run`], with the first kernel for jobs without a table and the second for the
    /// others. `describe` also gets the job's table.
    ///
    /// # Safety
    ///
    /// As for [`Call::run`]. The kernels and the algorithm must be those of the tables' kind, and
    /// the engine the one that they were given.
    pub(crate) unsafe fn run_with_tables<'k, Id: Copy, J: RawJob, T>(
        &mut self,
        [plain, fixed]: [Kernel<Id, J>; 2],
        algorithm: Id,
        slots: &mut [Result<T>],
        (tables, public_key): (Tables<'_>, impl Fn(usize) -> Result<&'k [u8]>),
        mut describe: impl FnMut(usize, &mut T, RawTable) -> Result<Option<J>>,
    ) {
        for (kernel, tabled) in [(plain, false), (fixed, true)] {
            let describe = |i: usize, slot: &mut T| {
                let table = tables.get(i, public_key(i)?)?;
                match table.is_null() == tabled {
                    true => Ok(None),
                    false => describe(i, slot, table),
                }
            };
            if tables.used || !tabled {
                // SAFETY: the caller vouches for the jobs, and each table is that of its key.
                unsafe { self.run(kernel, algorithm, slots, describe) };
            }
        }
    }

    /// As [`Call::verify`], with the kernels and the tables of [`Call::run_with_tables`].
    ///
    /// # Safety
    ///
    /// As for both.
    pub(crate) unsafe fn verify_with_tables<'k, Id: Copy, J: RawJob>(
        &mut self,
        kernels: [Kernel<Id, J>; 2],
        algorithm: Id,
        n: usize,
        (tables, public_key): (Tables<'_>, impl Fn(usize) -> &'k [u8]),
        describe: impl Fn(usize, RawTable) -> Result<J>,
    ) -> Vec<Result<bool>> {
        let mut verdicts = slots(n, || true);
        let keys = (tables, |i| Ok(public_key(i)));
        let describe = |i, _: &mut bool, table| describe(i, table).map(Some);
        // SAFETY: the caller vouches for the jobs and the tables, and each slot gets one job.
        unsafe { self.run_with_tables(kernels, algorithm, &mut verdicts, keys, describe) };
        with_false_verdicts(verdicts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_are_used_where_they_spare_a_group() {
        let (engine, curve) = (Engine::default(), Eddsa::Ed25519);
        let key = engine
            .signing_keys(curve, &[[1; 32]])
            .into_single()
            .unwrap();
        let table = engine.key_table(curve, key.public_key()).unwrap();
        let lanes = engine.lanes() as usize;
        let is_used = |plain: usize, tabled: usize| {
            let given = [vec![Some(&table); tabled], vec![None; plain]].concat();
            let tables = Tables::new(&engine, curve, given.len(), &given);
            !tables.get(0, key.public_key()).unwrap().is_null()
        };
        assert!(is_used(0, 1) && is_used(lanes, 1) && is_used(1, lanes));
        assert_eq!(is_used(1, 1), lanes == 1);
    }
}
