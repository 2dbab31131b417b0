//! The recipient's side: `hpke_decap` and `hpke_open`.

use eccd_ffi::{Aead, DecapJob, Engine, Kem, OpenJob, Opened};
use eccd_proto::v1::{HpkeDecapRequest, HpkeDecapResponse, HpkeOpenRequest, HpkeOpenResponse};

use super::options::{Options, exported, option_fields};
use super::{kem_of, key_pair};
use crate::error::{Reason, Result};
use crate::job::Context;
use crate::job::candidates::{Attempt, Candidates, try_keys};
use crate::job::expansion::{UsedKey, expanded};
use crate::job::input::{Input, optional_at};
use crate::job::key::{KeyFields, key_fields};
use crate::job::run::{Prepared, Respond, ready};
use crate::kernel::Kernel;
use crate::keys::Half;
use crate::scheduler::{Lanes, Row, Task};

struct Decap {
    kem: Kem,
    recipient: Candidates,
    enc: Input,
    sender_public_key: Option<Input>,
}

impl Decap {
    /// Only a job with a ciphertext notices a wrong key, so only it may try several.
    fn new(
        recipient: KeyFields,
        has_ciphertext: bool,
        enc: Option<Vec<u8>>,
        sender_public_key: Option<Vec<u8>>,
        cx: &mut Context<'_>,
    ) -> Result<Self> {
        let (algorithm, recipient) = match has_ciphertext {
            true => recipient.candidates(cx)?,
            false => recipient
                .unambiguous(cx)
                .map(|(algorithm, key)| (algorithm, Candidates::new(key, None)))?,
        };
        Ok(Self {
            kem: kem_of(algorithm)?,
            recipient,
            enc: cx.fixed("enc", enc)?,
            sender_public_key: cx.input("sender_public_key", sender_public_key),
        })
    }

    fn job<'a>(&'a self, row: usize, key: &'a UsedKey<'_>) -> DecapJob<'a> {
        DecapJob {
            key: key.loaded(key_pair),
            enc: self.enc.at(row),
            sender_public_key: optional_at(&self.sender_public_key, row),
        }
    }
}

pub fn prepare_decap(request: HpkeDecapRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let recipient = key_fields!(request.private_key, cx);
    ready::<HpkeDecapResponse, _>(Decap::new(
        recipient,
        false,
        request.enc,
        request.sender_public_key,
        cx,
    )?)
}

impl Task for Decap {
    type Output = Vec<u8>;

    fn kernel(&self) -> Kernel {
        let operation = if self.sender_public_key.is_some() {
            "auth_decap"
        } else {
            "decap"
        };
        Kernel::new(self.kem.name(), operation)
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let keys = rows
            .iter()
            .map(|row| row.task.recipient.first.at(row.index));
        let keys = expanded(lanes, Half::Private, keys);
        let jobs = rows
            .iter()
            .zip(&keys)
            .map(|(row, key)| row.task.job(row.index, key));
        let secrets = lanes
            .engine
            .hpke_decap(rows[0].task.kem, &Vec::from_iter(jobs));
        lanes.answer(rows, secrets, |secret| secret.to_vec());
    }
}

impl Respond<Decap> for HpkeDecapResponse {
    fn respond(task: &Decap, _: usize, shared_secret: Vec<u8>) -> Self {
        Self {
            shared_secret,
            key_version: task.recipient.first.version(),
        }
    }
}

struct Open {
    keys: Decap,
    ciphertext: Input,
    options: Options,
}

pub fn prepare_open(request: HpkeOpenRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let options = option_fields!(request).check(cx)?;
    let (recipient, has_ciphertext) = (
        key_fields!(request.private_key, cx),
        options.aead != Aead::ExportOnly,
    );
    let keys = Decap::new(
        recipient,
        has_ciphertext,
        request.enc,
        request.sender_public_key,
        cx,
    )?;
    let ciphertext = options.text("ciphertext", request.ciphertext, options.aead.tag_len(), cx)?;
    ready::<HpkeOpenResponse, _>(Open {
        keys,
        ciphertext,
        options,
    })
}

impl Task for Open {
    type Output = (Opened, Option<u32>);

    fn kernel(&self) -> Kernel {
        let operation = if self.keys.sender_public_key.is_some() {
            "auth_open"
        } else {
            "open"
        };
        Kernel::new(self.keys.kem.name(), operation)
    }

    fn weight(&self, row: usize) -> usize {
        self.keys
            .recipient
            .weight(self.ciphertext.at(row).len() + self.options.weight(row))
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let kem = rows[0].task.keys.kem;
        let open = |engine: &Engine, attempts: &[Attempt<'_, '_, Self>]| {
            let exports = Vec::from_iter(
                attempts
                    .iter()
                    .map(|attempt| attempt.row.task.options.exports()),
            );
            let jobs = attempts.iter().zip(&exports).map(|(attempt, exports)| {
                let (task, row) = (attempt.row.task, attempt.row.index);
                OpenJob {
                    keys: task.keys.job(row, &attempt.key),
                    ciphertext: task.ciphertext.at(row),
                    options: task.options.at(row, exports),
                }
            });
            engine.hpke_open(kem, &Vec::from_iter(jobs))
        };
        let is_miss = |opened: &Result<Opened>| {
            opened
                .as_ref()
                .is_err_and(|error| error.reason == Reason::OpenFailed)
        };
        try_keys(
            lanes,
            rows,
            Half::Private,
            |task| &task.keys.recipient,
            open,
            is_miss,
        );
    }
}

impl Respond<Open> for HpkeOpenResponse {
    fn respond(_: &Open, _: usize, (opened, key_version): (Opened, Option<u32>)) -> Self {
        Self {
            plaintext: opened.plaintext.into_vec(),
            exported: exported(opened.exported),
            key_version,
        }
    }
}
