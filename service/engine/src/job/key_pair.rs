//! The `key_pair` job.

use eccd_ffi::{Codec, EncodedKeyPair, Kem, Oprf, Report};
use eccd_proto::v1::{KeyPairRequest, KeyPairResponse};

use super::Context;
use super::fields::{optional_codec, unused};
use super::input::Input;
use super::run::{Prepared, Respond, ready};
use crate::algorithm::{Algorithm, Fields, Loaded, PrivateKey};
use crate::encoding::check_fits_any_key;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Results, Row, Task};

pub fn prepare(request: KeyPairRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let algorithm: Algorithm = request.algorithm.parse()?;
    let private_key = cx.input("private_key", request.private_key);
    let seed = cx.optional("seed", request.seed)?;
    let info = cx.optional("info", request.info)?;
    algorithm
        .check_fields(Fields::SEED.when(seed.is_some()) | Fields::INFO.when(info.is_some()))?;
    unused(
        "info",
        info.is_some() && seed.is_none(),
        "a key that has no `seed`",
    )?;
    if let Some(codec) = optional_codec(algorithm, &request.encoding)? {
        unused("seed", seed.is_some(), "`encoding`")?;
        let Some(private_key) = private_key else {
            return ready::<KeyPairResponse, _>(GenerateEncoded(codec));
        };
        check_fits_any_key(codec.encoding())?;
        return ready::<KeyPairResponse, _>(LoadEncoded(codec, private_key));
    }
    cx.expect_output(algorithm.descriptor().public_key_len)?;
    match (algorithm, private_key, seed) {
        (_, None, None) => ready::<KeyPairResponse, _>(Generate(algorithm)),
        (_, Some(private_key), None) => ready::<KeyPairResponse, _>(Load(algorithm, private_key)),
        (_, Some(_), Some(_)) => Err(Error::unused("seed", "`private_key`")),
        (Algorithm::Hpke(kem), None, Some(seed)) => {
            ready::<KeyPairResponse, _>(DeriveHpke(kem, seed))
        }
        (Algorithm::Oprf(oprf), None, Some(seed)) => ready::<KeyPairResponse, _>(DeriveOprf {
            oprf,
            seed,
            info: info.unwrap_or_default(),
        }),
        (_, None, Some(_)) => Err(Error::unused("seed", algorithm)),
    }
}

impl Results for Loaded {
    type Output = PrivateKey;

    fn into_parts(self) -> (Report, impl ExactSizeIterator<Item = Result<PrivateKey>>) {
        (self.report, self.keys.into_iter())
    }
}

/// The public key and the private one.
type Pair = (Vec<u8>, Vec<u8>);

impl<T: Task<Output = Pair>> Respond<T> for KeyPairResponse {
    fn respond(_: &T, _: usize, (public_key, private_key): Pair) -> Self {
        Self {
            public_key,
            private_key,
        }
    }
}

fn pair(key: PrivateKey) -> Pair {
    (key.public_key().to_vec(), key.secret().to_vec())
}

struct Generate(Algorithm);

impl Task for Generate {
    type Output = Pair;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "keygen")
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let keys = rows[0].task.0.generate(&lanes.engine, rows.len());
        lanes.answer(rows, keys, pair);
    }
}

struct Load(Algorithm, Input);

impl Task for Load {
    type Output = Pair;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "keygen")
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let private_keys: Vec<_> = rows.iter().map(|row| row.task.1.at(row.index)).collect();
        let keys = rows[0].task.0.load(&lanes.engine, &private_keys);
        lanes.answer(rows, keys, pair);
    }
}

fn encoded_pair(pair: EncodedKeyPair) -> Pair {
    (pair.representative.to_vec(), pair.private_key.to_vec())
}

struct GenerateEncoded(Codec);

impl Task for GenerateEncoded {
    type Output = Pair;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "keygen")
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let codec = rows[0].task.0;
        let pairs = lanes.engine.generate_encoded_key_pairs(codec, rows.len());
        lanes.answer(rows, pairs, encoded_pair);
    }
}

struct LoadEncoded(Codec, Input);

impl Task for LoadEncoded {
    type Output = Pair;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "keygen")
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let private_keys: Vec<_> = rows.iter().map(|row| row.task.1.at(row.index)).collect();
        let pairs = lanes
            .engine
            .encoded_key_pairs(rows[0].task.0, &private_keys);
        lanes.answer(rows, pairs, encoded_pair);
    }
}

struct DeriveHpke(Kem, Input);

impl Task for DeriveHpke {
    type Output = Pair;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "derive")
    }

    fn weight(&self, row: usize) -> usize {
        self.1.at(row).len()
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let seeds: Vec<_> = rows.iter().map(|row| row.task.1.at(row.index)).collect();
        let keys = lanes.engine.derive_hpke_key_pairs(rows[0].task.0, &seeds);
        lanes.answer(rows, Loaded::new(keys, PrivateKey::Hpke), pair);
    }
}

struct DeriveOprf {
    oprf: Oprf,
    seed: Input,
    info: Input,
}

impl Task for DeriveOprf {
    type Output = Pair;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.oprf.name(), "derive")
    }

    fn weight(&self, row: usize) -> usize {
        self.seed.at(row).len() + self.info.at(row).len()
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let oprf = rows[0].task.oprf;
        let jobs: Vec<_> = (rows.iter())
            .map(|row| (row.task.seed.at(row.index), row.task.info.at(row.index)))
            .collect();
        let pairs = lanes.engine.derive_oprf_key_pairs(oprf, &jobs);
        let keys = Loaded::new(pairs, |pair| PrivateKey::Oprf(oprf, pair));
        lanes.answer(rows, keys, pair);
    }
}
