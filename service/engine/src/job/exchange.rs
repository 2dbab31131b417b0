//! The `exchange` job.

use std::borrow::Cow;

use eccd_ffi::{Codec, DhCurve, ExchangeJob};
use eccd_proto::v1::{ExchangeRequest, ExchangeResponse};
use zeroize::Zeroizing;

use super::Context;
use super::fields::optional_codec;
use super::input::Input;
use super::key::{JobKey, key_fields};
use super::run::{Prepared, Respond, ready};
use crate::algorithm::{Algorithm, Purpose};
use crate::error::{Error, Reason, Result};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Row, Task};

struct Exchange {
    curve: DhCurve,
    /// Of both public keys. Exchanges share a call whatever their encodings.
    codec: Option<Codec>,
    /// `None` for a one-time key.
    key: Option<JobKey>,
    peer_public_key: Input,
}

pub fn prepare(request: ExchangeRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let fields = key_fields!(request.private_key, cx);
    let (algorithm, key) = match fields.is_algorithm_alone() {
        true => (fields.algorithm.parse()?, None),
        false => fields
            .one(cx)
            .map(|(algorithm, key)| (algorithm, Some(key)))?,
    };
    let Algorithm::Exchange(curve) = algorithm else {
        return Err(algorithm.wrong_purpose(Purpose::Exchange));
    };
    let peer_public_key = cx.fixed("peer_public_key", request.peer_public_key)?;
    let codec = optional_codec(algorithm, &request.encoding)?;
    let task = Exchange {
        curve,
        codec,
        key,
        peer_public_key,
    };
    if let Some(peer) = task.peer_public_key.shared() {
        task.check_peer(peer)?;
    }
    ready::<ExchangeResponse, _>(task)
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
    fn check_peer(&self, peer: &[u8]) -> Result<()> {
        match self.codec {
            Some(codec) => check_encoded_peer(codec, peer.len()),
            None => check_plain_peer(self.curve, peer.len()),
        }
    }
}

/// A job on its way through the kernels.
struct Party<'r, 'a> {
    row: &'r mut Row<'a, Exchange>,
    peer_public_key: Cow<'a, [u8]>,
    /// The private key, and the public one as the answer gives it.
    one_time: Option<(Zeroizing<Vec<u8>>, Vec<u8>)>,
}

impl<'r, 'a> Party<'r, 'a> {
    /// Those that have not failed and are `wanted`.
    fn among(parties: &mut [Self], wanted: impl Fn(&Self) -> bool) -> Vec<&mut Self> {
        let parties = parties.iter_mut();
        parties
            .filter(|party| !party.row.is_answered() && wanted(party))
            .collect()
    }

    fn lacks_key(&self) -> bool {
        self.row.task.key.is_none() && self.one_time.is_none()
    }

    fn take_one_time_key(&mut self, private_key: &[u8], public_key: &[u8]) {
        self.one_time = Some((private_key.to_vec().into(), public_key.to_vec()));
    }

    fn job(&self) -> ExchangeJob<'_> {
        let own = self
            .row
            .task
            .key
            .as_ref()
            .map(|key| key.at(self.row.index).secret());
        let one_time = self.one_time.as_ref().map(|(key, _)| &key[..]);
        ExchangeJob {
            private_key: own.or(one_time).expect("one-time keys are made first"),
            peer_public_key: &self.peer_public_key,
        }
    }

    /// Makes plain exchanges of those with `codec`: decodes the peers' keys, and draws encoded
    /// one-time keys.
    fn apply_codec(codec: Codec, lanes: &mut Lanes, parties: &mut [Self]) {
        let has_codec = |party: &Self| party.row.task.codec == Some(codec);
        let mut encoded = Self::among(parties, has_codec);
        if encoded.is_empty() {
            return;
        }
        let peers = Vec::from_iter(encoded.iter().map(|party| &party.peer_public_key));
        let points = lanes.engine.decode_points(codec, &peers);
        let kernel = Kernel::new(codec.name(), "decode");
        lanes.deliver(kernel, &mut encoded, points, |party, point| match point {
            Ok(point) => party.peer_public_key = point.to_vec().into(),
            Err(error) => party.row.answer(Err(error)),
        });

        let mut keyless = Self::among(parties, |party| has_codec(party) && party.lacks_key());
        if keyless.is_empty() {
            return;
        }
        let pairs = lanes
            .engine
            .generate_encoded_key_pairs(codec, keyless.len());
        let kernel = Kernel::new(codec.name(), "keygen");
        lanes.deliver(kernel, &mut keyless, pairs, |party, pair| match pair {
            Ok(pair) => party.take_one_time_key(&pair.private_key, &pair.representative),
            Err(error) => party.row.answer(Err(error)),
        });
    }

    fn make_one_time_keys(curve: DhCurve, lanes: &mut Lanes, parties: &mut [Self]) {
        let mut keyless = Self::among(parties, Self::lacks_key);
        if keyless.is_empty() {
            return;
        }
        let pairs = lanes.engine.generate_key_pairs(curve, keyless.len());
        let kernel = Kernel::new(curve.name(), "keygen");
        lanes.deliver(kernel, &mut keyless, pairs, |party, pair| match pair {
            Ok(pair) => party.take_one_time_key(&pair.private_key, &pair.public_key),
            Err(error) => party.row.answer(Err(error)),
        });
    }
}

/// The shared secret, and the public half of a one-time key.
type Agreed = (Vec<u8>, Option<Vec<u8>>);

impl Task for Exchange {
    type Output = Agreed;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.curve.name(), "shared")
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let (curve, kernel) = (rows[0].task.curve, rows[0].task.kernel());
        let mut parties = Vec::from_iter(rows.iter_mut().map(|row| {
            let peer = row.task.peer_public_key.at(row.index);
            if let Err(error) = row.task.check_peer(peer) {
                row.answer(Err(error));
            }
            Party {
                row,
                peer_public_key: peer.into(),
                one_time: None,
            }
        }));
        for &codec in Codec::ALL.iter().filter(|codec| codec.curve() == curve) {
            Party::apply_codec(codec, lanes, &mut parties);
        }
        Party::make_one_time_keys(curve, lanes, &mut parties);
        parties.retain(|party| !party.row.is_answered());
        let secrets = lanes
            .engine
            .exchange(curve, &Vec::from_iter(parties.iter().map(Party::job)));
        lanes.deliver(kernel, &mut parties, secrets, |party, secret| {
            let public_key = party.one_time.take().map(|(_, public_key)| public_key);
            party
                .row
                .answer(secret.map(|secret| (secret.to_vec(), public_key)));
        });
    }
}

impl Respond<Exchange> for ExchangeResponse {
    fn respond(task: &Exchange, _: usize, (shared_secret, public_key): Agreed) -> Self {
        Self {
            shared_secret,
            public_key,
            key_version: task.key.as_ref().and_then(JobKey::version),
        }
    }
}
