//! The `exchange` job.

use eccd_ffi::{Codec, DhCurve, ExchangeJob};
use eccd_proto::v1::{ExchangeRequest, ExchangeResponse};
use zeroize::Zeroizing;

use super::Context;
use super::fields::{optional_codec, required};
use super::key::{JobKey, key_fields};
use crate::algorithm::{Algorithm, Purpose};
use crate::error::{Error, Reason, Result};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work, unanswered};

struct Exchange {
    curve: DhCurve,
    /// Of both public keys. Exchanges share a call whatever their encodings.
    codec: Option<Codec>,
    /// `None` until a one-time key has been made.
    key: Option<JobKey>,
    one_time_public_key: Option<Vec<u8>>,
    peer_public_key: Vec<u8>,
}

pub fn prepare(request: ExchangeRequest, cx: &mut Context<'_>) -> Result<Work> {
    let fields = key_fields!(request.private_key);
    let (algorithm, key) = match fields.is_algorithm_alone() {
        true => (fields.algorithm.parse()?, None),
        false => fields
            .one(cx)
            .map(|(algorithm, key)| (algorithm, Some(key)))?,
    };
    let Algorithm::Exchange(curve) = algorithm else {
        return Err(algorithm.wrong_purpose(Purpose::Exchange));
    };
    let peer_public_key = required("peer_public_key", request.peer_public_key)?;
    let codec = optional_codec(algorithm, &request.encoding)?;
    match codec {
        Some(codec) => check_encoded_peer(codec, peer_public_key.len())?,
        None => check_plain_peer(curve, peer_public_key.len())?,
    }
    Ok(Exchange {
        curve,
        codec,
        key,
        one_time_public_key: None,
        peer_public_key,
    }
    .into())
}

fn check_encoded_peer(codec: Codec, actual: usize) -> Result<()> {
    let (expected, encoding) = (codec.representative_len(), codec.encoding());
    if actual == expected {
        return Ok(());
    }
    let message = format!(
        "with {encoding}, peer_public_key must be encoded too: {expected} bytes long, not {actual}"
    );
    Err(Error::new(Reason::InvalidLength, message))
}

/// Names the encoding that a length betrays. The kernel refuses other wrong lengths.
fn check_plain_peer(curve: DhCurve, actual: usize) -> Result<()> {
    let expected = curve.public_key_len();
    let fits = |codec: &&Codec| codec.curve() == curve && codec.representative_len() == actual;
    let Some(codec) = Codec::ALL.iter().find(fits).filter(|_| actual != expected) else {
        return Ok(());
    };
    let message = format!(
        "peer_public_key must be {expected} bytes long, not {actual}; if it is encoded, give the `encoding` {}",
        codec.encoding()
    );
    Err(Error::new(Reason::InvalidLength, message))
}

impl Exchange {
    fn job(&self) -> ExchangeJob<'_> {
        let key = self.key.as_ref().expect("one-time keys are made first");
        ExchangeJob {
            private_key: key.secret(),
            peer_public_key: &self.peer_public_key,
        }
    }

    fn take_one_time_key(&mut self, private_key: &[u8], public_key: &[u8]) {
        self.key = Some(JobKey::Inline(Zeroizing::new(private_key.to_vec())));
        self.one_time_public_key = Some(public_key.to_vec());
    }

    fn make_one_time_keys(curve: DhCurve, lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let pairs = lanes.engine.generate_key_pairs(curve, slots.len());
        let kernel = Kernel::new(curve.name(), "keygen");
        lanes.deliver(kernel, slots, pairs, |slot, pair| match pair {
            Ok(pair) => (slot.task).take_one_time_key(&pair.private_key, &pair.public_key),
            Err(error) => slot.fail(error),
        });
    }

    /// Makes plain exchanges of these: decodes the peers' keys, and draws encoded one-time keys.
    fn apply_codec(codec: Codec, lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let peers = slots.iter().map(|slot| &slot.task.peer_public_key);
        let points = (lanes.engine).decode_points(codec, &peers.collect::<Vec<_>>());
        let kernel = Kernel::new(codec.name(), "decode");
        lanes.deliver(kernel, slots, points, |slot, point| match point {
            Ok(point) => slot.task.peer_public_key = point.to_vec(),
            Err(error) => slot.fail(error),
        });

        let mut keyless = unanswered(slots, |task| task.key.is_none());
        if keyless.is_empty() {
            return;
        }
        let pairs = (lanes.engine).generate_encoded_key_pairs(codec, keyless.len());
        let kernel = Kernel::new(codec.name(), "keygen");
        lanes.deliver(kernel, &mut keyless, pairs, |slot, pair| match pair {
            Ok(pair) => (slot.task).take_one_time_key(&pair.private_key, &pair.representative),
            Err(error) => slot.fail(error),
        });
    }
}

impl Task for Exchange {
    fn kernel(&self) -> Kernel {
        Kernel::new(self.curve.name(), "shared")
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let curve = slots[0].task.curve;
        for &codec in Codec::ALL.iter().filter(|codec| codec.curve() == curve) {
            let mut encoded = unanswered(slots, |task| task.codec == Some(codec));
            if !encoded.is_empty() {
                Self::apply_codec(codec, lanes, &mut encoded);
            }
        }
        let mut keyless = unanswered(slots, |task| task.key.is_none());
        if !keyless.is_empty() {
            Self::make_one_time_keys(curve, lanes, &mut keyless);
        }
        let mut slots = unanswered(slots, |_| true);
        let jobs: Vec<_> = slots.iter().map(|slot| slot.task.job()).collect();
        let secrets = lanes.engine.exchange(curve, &jobs);
        lanes.answer(&mut slots, secrets, |task, secret| ExchangeResponse {
            shared_secret: secret.to_vec(),
            public_key: task.one_time_public_key.clone(),
            key_version: task.key.as_ref().and_then(JobKey::version),
        });
    }
}
