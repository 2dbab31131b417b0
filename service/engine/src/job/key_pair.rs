//! The `key_pair` job.

use eccd_ffi::{Codec, EncodedKeyPair, Kem, Oprf, Report};
use eccd_proto::v1::{KeyPairRequest, KeyPairResponse};
use zeroize::Zeroizing;

use super::Context;
use super::fields::{optional_codec, unused};
use crate::algorithm::{Algorithm, Loaded, PrivateKey};
use crate::encoding::check_fits_any_key;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Results, Slot, Task, Work};

pub fn prepare(request: KeyPairRequest, cx: &mut Context<'_>) -> Result<Work> {
    let algorithm: Algorithm = request.algorithm.parse()?;
    let private_key = request.private_key.map(Zeroizing::new);
    let seed = cx.optional("seed", request.seed)?.map(Zeroizing::new);
    let info = cx.optional("info", request.info)?;
    match algorithm {
        Algorithm::Oprf(_) => unused(
            "info",
            info.is_some() && seed.is_none(),
            "a key that has no `seed`",
        )?,
        _ => unused("info", info.is_some(), algorithm)?,
    }
    if let Some(codec) = optional_codec(algorithm, &request.encoding)? {
        unused("seed", seed.is_some(), algorithm)?;
        let Some(private_key) = private_key else {
            return Ok(GenerateEncoded(codec).into());
        };
        check_fits_any_key(codec.encoding())?;
        return Ok(LoadEncoded(codec, private_key).into());
    }
    if let Algorithm::Hpke(kem @ Kem::XWing) = algorithm {
        cx.expect_output(kem.public_key_len())?;
    }
    match (algorithm, private_key, seed) {
        (_, None, None) => Ok(Generate(algorithm).into()),
        (_, Some(private_key), None) => Ok(Load(algorithm, private_key).into()),
        (_, Some(_), Some(_)) => Err(Error::unused("seed", "`private_key`")),
        (Algorithm::Hpke(kem), None, Some(seed)) => Ok(DeriveHpke(kem, seed).into()),
        (Algorithm::Oprf(oprf), None, Some(seed)) => Ok(DeriveOprf {
            oprf,
            seed,
            info: info.unwrap_or_default(),
        }
        .into()),
        (_, None, Some(_)) => Err(Error::unused("seed", algorithm)),
    }
}

impl Results for Loaded {
    type Output = PrivateKey;

    fn into_parts(self) -> (Report, impl ExactSizeIterator<Item = Result<PrivateKey>>) {
        (self.report, self.keys.into_iter())
    }
}

fn respond<T>(_: &T, key: PrivateKey) -> KeyPairResponse {
    KeyPairResponse {
        public_key: key.public_key().to_vec(),
        private_key: key.secret().to_vec(),
    }
}

struct Generate(Algorithm);

impl Task for Generate {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "keygen")
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let keys = slots[0].task.0.generate(&lanes.engine, slots.len());
        lanes.answer(slots, keys, respond);
    }
}

struct Load(Algorithm, Zeroizing<Vec<u8>>);

impl Task for Load {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "keygen")
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let private_keys: Vec<_> = slots.iter().map(|slot| &slot.task.1).collect();
        let keys = slots[0].task.0.load(&lanes.engine, &private_keys);
        lanes.answer(slots, keys, respond);
    }
}

fn respond_encoded<T>(_: &T, pair: EncodedKeyPair) -> KeyPairResponse {
    KeyPairResponse {
        public_key: pair.representative.to_vec(),
        private_key: pair.private_key.to_vec(),
    }
}

struct GenerateEncoded(Codec);

impl Task for GenerateEncoded {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "keygen")
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let codec = slots[0].task.0;
        let pairs = lanes.engine.generate_encoded_key_pairs(codec, slots.len());
        lanes.answer(slots, pairs, respond_encoded);
    }
}

struct LoadEncoded(Codec, Zeroizing<Vec<u8>>);

impl Task for LoadEncoded {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "keygen")
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let private_keys: Vec<_> = slots.iter().map(|slot| &slot.task.1).collect();
        let pairs = lanes
            .engine
            .encoded_key_pairs(slots[0].task.0, &private_keys);
        lanes.answer(slots, pairs, respond_encoded);
    }
}

struct DeriveHpke(Kem, Zeroizing<Vec<u8>>);

impl Task for DeriveHpke {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.0.name(), "derive")
    }

    fn weight(&self) -> usize {
        self.1.len()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let seeds: Vec<_> = slots.iter().map(|slot| &slot.task.1).collect();
        let keys = lanes.engine.derive_hpke_key_pairs(slots[0].task.0, &seeds);
        lanes.answer(slots, Loaded::new(keys, PrivateKey::Hpke), respond);
    }
}

struct DeriveOprf {
    oprf: Oprf,
    seed: Zeroizing<Vec<u8>>,
    info: Vec<u8>,
}

impl Task for DeriveOprf {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.oprf.name(), "derive")
    }

    fn weight(&self) -> usize {
        self.seed.len() + self.info.len()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let oprf = slots[0].task.oprf;
        let jobs: Vec<_> = (slots.iter())
            .map(|slot| (&slot.task.seed[..], &slot.task.info[..]))
            .collect();
        let pairs = lanes.engine.derive_oprf_key_pairs(oprf, &jobs);
        let keys = Loaded::new(pairs, |pair| PrivateKey::Oprf(oprf, pair));
        lanes.answer(slots, keys, respond);
    }
}
