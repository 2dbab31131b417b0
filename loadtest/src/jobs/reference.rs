//! The source of right answers: the engine in this process, on the portable back end, one job at a
//! time. It shares no lanes, transport or store with the server under test.

use anyhow::{Result, bail};
use eccd_engine::settings::Compute;
use eccd_engine::{Anonymous, Service};
use eccd_ffi::Backend;
use eccd_proto::JobRequest;
use eccd_proto::v1::{job::Request, job_result::Response, *};

use super::Case;

#[derive(Clone)]
pub struct Reference(Service);

impl Reference {
    pub fn new() -> Result<Self> {
        let compute = Compute {
            backend: Backend::Portable,
            max_lanes: 1,
            workers: Some(1),
            ..Compute::default()
        };
        Ok(Self(Service::new(&compute, &Default::default())?))
    }

    pub async fn run(&self, request: Request) -> Result<Response, eccd_engine::Error> {
        self.0.run_any(&Anonymous, request).await
    }

    pub async fn call<R: JobRequest>(&self, request: R) -> Result<R::Response, eccd_engine::Error> {
        self.0.run(&Anonymous, request).await
    }

    pub async fn key_pair(&self, algorithm: &str) -> Result<KeyPairResponse, eccd_engine::Error> {
        self.call(KeyPairRequest {
            algorithm: algorithm.into(),
            ..Default::default()
        })
        .await
    }

    /// A case whose answer is the error that `request` must get.
    pub(super) async fn bad_case(&self, request: Request) -> Result<Case> {
        let Err(error) = self.run(request.clone()).await else {
            bail!(
                "a {} job that was meant to fail did not",
                request.kind().name()
            );
        };
        Ok(Case {
            request,
            expected: Response::Error(error.into()),
            random: None,
        })
    }

    /// Checks a random answer by undoing it. None for a job from a file, which cannot be undone.
    pub async fn confirms(&self, case: &Case, answer: Response) -> Option<bool> {
        let undo = case
            .random
            .clone()
            .filter(|undo| !undo.algorithm.is_empty())?;
        let (algorithm, private_key) = (undo.algorithm, undo.private_key);
        Some(match (&case.request, answer) {
            (Request::KeyPair(_), Response::KeyPair(pair)) => {
                let private_key = Some(pair.private_key);
                let derive = KeyPairRequest {
                    algorithm,
                    private_key,
                    ..Default::default()
                };
                (self.call(derive).await).is_ok_and(|derived| derived.public_key == pair.public_key)
            }
            (Request::Sign(sign), Response::Sign(signed)) => {
                let derive = KeyPairRequest {
                    algorithm: algorithm.clone(),
                    private_key,
                    ..Default::default()
                };
                let verify = VerifyRequest {
                    algorithm,
                    public_key: self.call(derive).await.ok().map(|pair| pair.public_key),
                    message: sign.message.clone(),
                    signature: Some(signed.signature),
                    ..Default::default()
                };
                (self.call(verify).await).is_ok_and(|verdict| verdict.valid)
            }
            (Request::HpkeEncap(_), Response::HpkeEncap(sent)) => {
                let enc = Some(sent.enc);
                let decap = HpkeDecapRequest {
                    algorithm,
                    private_key,
                    enc,
                    ..Default::default()
                };
                (self.call(decap).await).is_ok_and(|got| got.shared_secret == sent.shared_secret)
            }
            (Request::HpkeSeal(seal), Response::HpkeSeal(sent)) => {
                let (enc, ciphertext) = (Some(sent.enc), Some(sent.ciphertext));
                let open = HpkeOpenRequest {
                    algorithm,
                    private_key,
                    enc,
                    ciphertext,
                    ..Default::default()
                };
                (self.call(open).await).is_ok_and(|got| Some(got.plaintext) == seal.plaintext)
            }
            _ => false,
        })
    }
}
