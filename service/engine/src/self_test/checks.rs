//! How a known answer is checked, for each purpose.
//!
//! The even lanes get the known key and input, and the odd lanes others, so that lanes which are
//! mixed up show.

use eccd_ffi::{Codec, Oprf, Suite};
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{self, KeyPairRequest};

use super::answers::Answer;
use crate::algorithm::{Algorithm, Purpose};
use crate::job::Outcome;
use crate::kernel::Subject;

const PLAINTEXT: &[u8] = b"abc";

/// The name of the job that gave a wrong answer.
pub type Checked<T = ()> = Result<T, &'static str>;

pub struct Check<'a> {
    pub answer: &'a Answer,
    pub jobs: usize,
    /// Runs jobs side by side.
    pub run: &'a mut dyn FnMut(Vec<Request>) -> Vec<Outcome>,
}

/// Runs `$request` in each `$lane`, and gives what `$pick` takes from each answer; `None` for an error.
macro_rules! ask {
    ($check:ident, $job:ident, |$lane:ident| $request:expr, |$response:ident| $pick:expr) => {{
        let requests = (0..$check.jobs)
            .map(|$lane| Request::$job($request))
            .collect();
        let picked = ($check.run)(requests)
            .into_iter()
            .map(|outcome| match outcome {
                Ok(Response::$job($response)) => Some($pick),
                _ => None,
            });
        picked.collect::<Vec<_>>()
    }};
}

fn is_known(lane: usize) -> bool {
    lane.is_multiple_of(2)
}

/// `bytes` in an even lane. A change in the middle leaves any scalar in range, and survives clamping.
/// It is in the first half, since the second half of an ML-KEM seed serves only to reject.
fn in_lane(bytes: &[u8], lane: usize) -> Option<Vec<u8>> {
    let mut own = bytes.to_vec();
    own[(bytes.len() - 1) / 2] ^= u8::from(!is_known(lane)) << 4;
    Some(own)
}

fn require<T>(job: &'static str, results: &[T], is_right: impl Fn(usize, &T) -> bool) -> Checked {
    let mut lanes = results.iter().enumerate();
    lanes
        .all(|(lane, result)| is_right(lane, result))
        .then_some(())
        .ok_or(job)
}

impl Check<'_> {
    pub fn of(&mut self, subject: Subject) -> Checked {
        match subject {
            Subject::Hash(_) => self.hash(),
            Subject::Suite(suite) => self.hash_to_curve(suite),
            Subject::Codec(codec) => self.codec(codec),
            Subject::Key(Algorithm::Xmss(set)) => self.stateful_signature(set.signature_len()),
            Subject::Key(Algorithm::Oprf(oprf)) => self.oprf(oprf),
            Subject::Key(algorithm) => match algorithm.purpose() {
                Purpose::Sign => self.signature(algorithm.descriptor().is_deterministic),
                Purpose::Exchange => self.exchange(),
                Purpose::Hpke => self.hpke(),
                Purpose::Multiply | Purpose::Oprf => self.multiply(),
            },
        }
    }

    /// The even lanes have the known output, and the odd lanes one other.
    fn expect(&self, job: &'static str, outputs: &[Option<Vec<u8>>]) -> Checked {
        require(job, outputs, |lane, output| {
            let Some(bytes) = output else { return false };
            (*bytes == self.answer.output) == is_known(lane) && *output == outputs[lane % 2]
        })
    }

    fn public_keys(
        &mut self,
        private_keys: impl Fn(usize) -> Option<Vec<u8>>,
    ) -> Checked<Vec<Option<Vec<u8>>>> {
        let request = |lane| KeyPairRequest {
            algorithm: self.answer.name.into(),
            private_key: private_keys(lane),
            ..Default::default()
        };
        let keys = ask!(self, KeyPair, |lane| request(lane), |pair| pair.public_key);
        require("key_pair", &keys, |_, key| key.is_some())?;
        Ok(keys)
    }

    fn hash(&mut self) -> Checked {
        let request = |lane| v1::HashRequest {
            algorithm: self.answer.name.into(),
            message: in_lane(&self.answer.input, lane),
        };
        let digests = ask!(self, Hash, |lane| request(lane), |answer| answer.digest);
        self.expect("hash", &digests)
    }

    /// Under the tag of RFC 9380's examples.
    fn hash_to_curve(&mut self, suite: Suite) -> Checked {
        let request = |lane| v1::HashToCurveRequest {
            suite: suite.name().into(),
            dst: format!("QUUX-V01-CS02-with-{suite}"),
            message: in_lane(&self.answer.input, lane),
            uncompressed: false,
        };
        let points = ask!(self, HashToCurve, |lane| request(lane), |answer| answer
            .point);
        self.expect("hash_to_curve", &points)
    }

    /// A representative and its point.
    fn codec(&mut self, codec: Codec) -> Checked {
        let request = |lane| v1::PointDecodeRequest {
            curve: codec.curve_name().into(),
            encoding: codec.encoding().name().into(),
            representative: in_lane(&self.answer.input, lane),
        };
        let points = ask!(self, PointDecode, |lane| request(lane), |answer| answer
            .point);
        self.expect("point_decode", &points)
    }

    /// A private key, a message and its signature. The known one also vouches for the public key.
    fn signature(&mut self, is_deterministic: bool) -> Checked {
        let Answer {
            name,
            key,
            input,
            output,
            ..
        } = self.answer;
        let public_keys = self.public_keys(|lane| in_lane(key, lane))?;
        let request = |lane| v1::SignRequest {
            algorithm: (*name).into(),
            private_key: in_lane(key, lane),
            message: Some(input.clone()),
            ..Default::default()
        };
        let signatures = ask!(self, Sign, |lane| request(lane), |answer| answer.signature);
        if is_deterministic {
            self.expect("sign", &signatures)?;
        }
        let mut verify = |signature: &dyn Fn(usize) -> Option<Vec<u8>>| {
            let request = |lane: usize| v1::VerifyRequest {
                algorithm: (*name).into(),
                public_key: public_keys[lane].clone(),
                message: Some(input.clone()),
                signature: signature(lane),
                ..Default::default()
            };
            ask!(self, Verify, |lane| request(lane), |answer| answer.valid)
        };
        let verdicts = verify(&|_| Some(output.clone()));
        require("verify", &verdicts, |lane, valid| {
            *valid == Some(is_known(lane))
        })?;
        if is_deterministic {
            return Ok(());
        }
        require(
            "sign",
            &verify(&|lane| signatures[lane].clone()),
            |_, valid| *valid == Some(true),
        )
    }

    /// A public key, a message and the start of its signature, whose byte i is then i mod 251.
    /// Signing takes a stored key.
    fn stateful_signature(&mut self, signature_len: usize) -> Checked {
        let Answer {
            name,
            key,
            input,
            output,
            ..
        } = self.answer;
        let rest = (output.len()..signature_len).map(|at| (at % 251) as u8);
        let signature: Vec<u8> = output.iter().copied().chain(rest).collect();
        let request = |lane| v1::VerifyRequest {
            algorithm: (*name).into(),
            public_key: Some(key.clone()),
            message: in_lane(input, lane),
            signature: Some(signature.clone()),
            ..Default::default()
        };
        let verdicts = ask!(self, Verify, |lane| request(lane), |answer| answer.valid);
        require("verify", &verdicts, |lane, valid| {
            *valid == Some(is_known(lane))
        })
    }

    /// Two private keys and their shared secret.
    fn exchange(&mut self) -> Checked {
        let Answer {
            name, key, input, ..
        } = self.answer;
        let peers = self.public_keys(|lane| in_lane(input, lane))?;
        let request = |lane: usize| v1::ExchangeRequest {
            algorithm: (*name).into(),
            private_key: in_lane(key, lane),
            peer_public_key: peers[lane].clone(),
            ..Default::default()
        };
        let secrets = ask!(self, Exchange, |lane| request(lane), |answer| answer
            .shared_secret);
        self.expect("exchange", &secrets)
    }

    /// A private key, an `enc`, and "abc" sealed with HKDF-SHA256 and AES-128-GCM.
    fn hpke(&mut self) -> Checked {
        let Answer {
            name,
            key,
            input,
            output,
            ..
        } = self.answer;
        let public_keys = self.public_keys(|lane| in_lane(key, lane))?;
        let request = |lane: usize| v1::HpkeSealRequest {
            algorithm: (*name).into(),
            public_key: public_keys[lane].clone(),
            plaintext: Some(PLAINTEXT.into()),
            kdf: "hkdf-sha256".into(),
            ..Default::default()
        };
        let sealed = ask!(self, HpkeSeal, |lane| request(lane), |answer| (
            answer.enc,
            answer.ciphertext
        ));
        let mut open = |sealed: &dyn Fn(usize) -> Option<(Vec<u8>, Vec<u8>)>| {
            let request = |lane, (enc, ciphertext)| v1::HpkeOpenRequest {
                algorithm: (*name).into(),
                private_key: in_lane(key, lane),
                enc,
                ciphertext,
                kdf: "hkdf-sha256".into(),
                ..Default::default()
            };
            ask!(
                self,
                HpkeOpen,
                |lane| request(lane, sealed(lane).unzip()),
                |answer| answer.plaintext == PLAINTEXT
            )
        };
        let opened = open(&|_| Some((input.clone(), output.clone())));
        require("hpke_open", &opened, |lane, is_right| {
            *is_right == is_known(lane).then_some(true)
        })?;
        require(
            "hpke_seal",
            &open(&|lane| sealed[lane].clone()),
            |_, is_right| *is_right == Some(true),
        )
    }

    /// A scalar, an element and their product.
    fn multiply(&mut self) -> Checked {
        let request = |lane| v1::MultiplyRequest {
            algorithm: self.answer.name.into(),
            private_key: in_lane(&self.answer.key, lane),
            point: Some(self.answer.input.clone()),
            ..Default::default()
        };
        let products = ask!(self, Multiply, |lane| request(lane), |answer| answer.point);
        self.expect("multiply", &products)
    }

    /// A key, an input and its output, under the `info` of RFC 9497's examples.
    fn oprf(&mut self, oprf: Oprf) -> Checked {
        let request = |lane| v1::OprfEvaluateRequest {
            algorithm: oprf.name().into(),
            private_key: in_lane(&self.answer.key, lane),
            input: Some(self.answer.input.clone()),
            info: oprf.has_info().then(|| b"test info".into()),
            ..Default::default()
        };
        let outputs = ask!(self, OprfEvaluate, |lane| request(lane), |answer| answer
            .output);
        self.expect("oprf_evaluate", &outputs)
    }
}
