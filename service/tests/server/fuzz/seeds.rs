//! Good jobs of every kind and algorithm, made by running the jobs that they depend on.

use eccd_engine::algorithm::Algorithm;
use eccd_ffi::{Codec, Hash, Suite};
use eccd_proto::JobKind::{self, *};
use eccd_proto::v1::{job::Request, job_result::Response};
use serde_json::{Value, json};

use super::rig::{Rig, STORED_KEYS, private_key};
use crate::ways::{base64, bytes};

const TEXT: &str = "c2VlZD8+Pw==";

struct Seeds<'a> {
    rig: &'a Rig,
    jobs: Vec<Request>,
}

impl Seeds<'_> {
    /// Runs the job with the fields of all `parts`.
    fn run(&self, kind: JobKind, parts: &[&Value]) -> Option<(Request, Value)> {
        let members = parts.iter().flat_map(|part| part.as_object().unwrap());
        let fields: Value = members.map(|(name, value)| (name, value.clone())).collect();
        let request = kind.request_from_json(fields.to_string().as_bytes());
        let (request, mut text) = (request.unwrap(), Vec::new());
        match self.rig.run_alone(&request) {
            Response::Error(_) => return None,
            response => response.write_bare_json(&mut text),
        }
        Some((request, serde_json::from_slice(&text).unwrap()))
    }

    /// Keeps the job if it succeeds. So each recipe can be tried with every algorithm.
    fn add(&mut self, kind: JobKind, parts: &[&Value]) -> Option<Value> {
        let (request, answer) = self.run(kind, parts)?;
        self.jobs.push(request);
        Some(answer)
    }

    fn signatures(&mut self, private: &Value, public: &Value) {
        for input in [
            json!({"message": TEXT}),
            json!({"digest": base64([7; 64]), "prehash": true, "context": TEXT}),
            json!({"digest": base64([7; 48]), "hash": "sha384", "format": "raw"}),
            json!({"message": TEXT, "hash": "keccak-256", "format": "recoverable"}),
            json!({"mu": base64([7; 64])}),
        ] {
            if let Some(signed) = self.add(Sign, &[private, &input]) {
                let signature = json!({"signature": signed["signature"]});
                self.add(Verify, &[public, &input, &signature]);
            }
        }
    }

    fn hpke(&mut self, private: &Value, public: &Value, pair: &Value) -> Option<()> {
        let enc = json!({"enc": self.add(HpkeEncap, &[public])?["enc"]});
        self.add(HpkeDecap, &[private, &enc]);
        let full = json!({
            "kdf": "hkdf-sha384", "aead": "chacha20-poly1305", "info": TEXT, "aad": TEXT,
            "psk": base64([7; 32]), "psk_id": TEXT, "exports": [{"context": TEXT, "length": 33}],
        });
        let sender =
            ["private_key", "public_key"].map(|half| json!({format!("sender_{half}"): pair[half]}));
        for (options, [sender, checked]) in [(json!({}), [json!({}), json!({})]), (full, sender)] {
            let plaintext = json!({"plaintext": TEXT});
            let sealed = self.add(HpkeSeal, &[public, &sender, &options, &plaintext])?;
            let sealed = json!({"enc": sealed["enc"], "ciphertext": sealed["ciphertext"]});
            self.add(HpkeOpen, &[private, &checked, &options, &sealed]);
        }
        Some(())
    }

    fn oprf(&mut self, named: &Value, private: &Value, pair: &Value) -> Option<()> {
        let input = json!({"input": TEXT});
        let output = self.add(OprfEvaluate, &[private, &input])?;
        self.add(OprfEvaluate, &[private, &input, &json!({"info": TEXT})]);
        self.add(OprfVerify, &[private, &input, &output]);
        let blinded = self.add(OprfBlind, &[named, &input])?;
        let elements = json!({"blinded_elements": [blinded["blinded_element"]]});
        let evaluated = self.add(OprfBlindEvaluate, &[private, &elements])?;
        let lists = json!({
            "inputs": [TEXT],
            "blinds": [blinded["blind"]],
            "evaluated_elements": evaluated["evaluated_elements"],
        });
        let proof = json!({"proof": evaluated["proof"], "public_key": pair["public_key"]});
        self.add(OprfFinalize, &[named, &lists]);
        self.add(OprfFinalize, &[named, &lists, &elements, &proof]);
        Some(())
    }

    fn encodings(&mut self, codec: Codec) {
        let encoding = json!({"encoding": codec.encoding().name()});
        let curve = json!({"curve": codec.curve_name()});
        let named = json!({"algorithm": codec.curve().name()});
        let representative = base64(private_key(1, codec.representative_len()));
        let encoded = json!({"representative": representative});
        let point = self.add(PointDecode, &[&curve, &encoding, &encoded]);
        self.add(PointEncode, &[&curve, &encoding, &point.unwrap()]);
        self.add(KeyPair, &[&named, &encoding]);
        let peer = json!({"peer_public_key": representative});
        self.add(Exchange, &[&named, &encoding, &peer]);
    }

    fn keyed(&mut self, algorithm: &str) -> Option<()> {
        let named = json!({"algorithm": algorithm});
        let (_, random) = self.run(KeyPair, &[&named])?;
        let key = base64(private_key(1, bytes(&random["private_key"]).len()));
        let private = json!({"algorithm": algorithm, "private_key": key});
        let pair = self.add(KeyPair, &[&private])?;
        let point = &pair["public_key"];
        let public = json!({"algorithm": algorithm, "public_key": point});
        self.add(KeyPair, &[&named, &json!({"seed": base64([9; 66])})]);
        self.add(Exchange, &[&private, &json!({"peer_public_key": point})]);
        self.add(Exchange, &[&named, &json!({"peer_public_key": point})]);
        self.add(Multiply, &[&private, &json!({"point": point})]);
        self.add(Multiply, &[&private, &json!({"message": TEXT, "dst": "d"})]);
        self.signatures(&private, &public);
        self.hpke(&private, &public, &pair);
        self.oprf(&named, &private, &pair);
        if STORED_KEYS.contains(&algorithm) {
            let any_version = json!({"key": algorithm});
            let first = json!({"key": algorithm, "key_version": 1});
            self.signatures(&first, &any_version);
            self.hpke(&any_version, &first, &pair);
            self.add(
                JwtSign,
                &[
                    &first,
                    &json!({"claims": r#"{"a":1}"#, "header": r#"{"typ":"x"}"#}),
                ],
            );
        }
        Some(())
    }
}

pub fn jobs(rig: &Rig) -> Vec<Request> {
    let jobs = Vec::new();
    let mut seeds = Seeds { rig, jobs };
    let message = json!({"message": TEXT});
    for hash in Hash::ALL {
        seeds.add(
            JobKind::Hash,
            &[&message, &json!({"algorithm": hash.name()})],
        );
    }
    for (i, suite) in Suite::ALL.iter().enumerate() {
        let uncompressed = i % 2 == 0 && suite.point_len(true).is_some();
        let fields = json!({"suite": suite.name(), "dst": "d", "uncompressed": uncompressed});
        seeds.add(HashToCurve, &[&message, &fields]);
    }
    for algorithm in Algorithm::all() {
        seeds.keyed(algorithm.name());
    }
    for codec in Codec::ALL {
        seeds.encodings(*codec);
    }
    for kind in JobKind::ALL {
        let has_one = seeds.jobs.iter().any(|job| job.kind() == *kind);
        assert!(has_one, "add a recipe for {kind:?}");
    }
    seeds.jobs
}
