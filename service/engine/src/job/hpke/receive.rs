//! The recipient's side: `hpke_decap` and `hpke_open`.

use eccd_ffi::{Aead, DecapJob, Kem, OpenJob, Opened};
use eccd_proto::v1::{HpkeDecapRequest, HpkeDecapResponse, HpkeOpenRequest, HpkeOpenResponse};

use super::options::{Options, exported, option_fields};
use super::{kem_of, key_pair};
use crate::error::{Reason, Result};
use crate::job::Context;
use crate::job::fields::required;
use crate::job::key::{Candidates, KeyFields, key_fields};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work, unanswered};

struct Decap {
    kem: Kem,
    recipient: Candidates,
    enc: Vec<u8>,
    sender_public_key: Option<Vec<u8>>,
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
                .map(|(algorithm, key)| (algorithm, key.into()))?,
        };
        Ok(Self {
            kem: kem_of(algorithm)?,
            recipient,
            enc: required("enc", enc)?,
            sender_public_key,
        })
    }

    fn job(&self) -> DecapJob<'_> {
        DecapJob {
            key: key_pair(&self.recipient.key),
            enc: &self.enc,
            sender_public_key: self.sender_public_key.as_deref(),
        }
    }
}

pub fn prepare_decap(request: HpkeDecapRequest, cx: &mut Context<'_>) -> Result<Work> {
    let recipient = key_fields!(request.private_key);
    Ok(Decap::new(recipient, false, request.enc, request.sender_public_key, cx)?.into())
}

impl Task for Decap {
    fn kernel(&self) -> Kernel {
        let operation = if self.sender_public_key.is_some() {
            "auth_decap"
        } else {
            "decap"
        };
        Kernel::new(self.kem.name(), operation)
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let jobs: Vec<_> = slots.iter().map(|slot| slot.task.job()).collect();
        let secrets = lanes.engine.hpke_decap(slots[0].task.kem, &jobs);
        lanes.answer(slots, secrets, |task, secret| HpkeDecapResponse {
            shared_secret: secret.to_vec(),
            key_version: task.recipient.key.version(),
        });
    }
}

struct Open {
    keys: Decap,
    ciphertext: Vec<u8>,
    options: Options,
}

pub fn prepare_open(request: HpkeOpenRequest, cx: &mut Context<'_>) -> Result<Work> {
    let options = option_fields!(request).check(cx)?;
    let (recipient, has_ciphertext) = (
        key_fields!(request.private_key),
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
    Ok(Open {
        keys,
        ciphertext,
        options,
    }
    .into())
}

impl Open {
    /// Answers the slot, unless the message did not open and another key is left to try.
    fn receive(slot: &mut Slot<Self>, opened: Result<Opened>) {
        let recipient = &mut slot.task.keys.recipient;
        if opened
            .as_ref()
            .is_err_and(|error| error.reason == Reason::OpenFailed)
            && recipient.advance()
        {
            return;
        }
        let key_version = recipient.key.version();
        slot.answer(opened.map(|opened| HpkeOpenResponse {
            plaintext: opened.plaintext.into_vec(),
            exported: exported(opened.exported),
            key_version,
        }));
    }
}

impl Task for Open {
    fn kernel(&self) -> Kernel {
        let operation = if self.keys.sender_public_key.is_some() {
            "auth_open"
        } else {
            "open"
        };
        Kernel::new(self.keys.kem.name(), operation)
    }

    fn weight(&self) -> usize {
        self.keys
            .recipient
            .weight(self.ciphertext.len() + self.options.weight())
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let (kem, kernel) = (slots[0].task.keys.kem, slots[0].task.kernel());
        loop {
            let mut slots = unanswered(slots, |_| true);
            if slots.is_empty() {
                return;
            }
            let tasks: Vec<_> = slots
                .iter()
                .map(|slot| (&slot.task, slot.task.options.exports()))
                .collect();
            let jobs = tasks.iter().map(|(task, exports)| OpenJob {
                keys: task.keys.job(),
                ciphertext: &task.ciphertext,
                options: task.options.borrowed(exports),
            });
            let outputs = lanes.engine.hpke_open(kem, &jobs.collect::<Vec<_>>());
            lanes.deliver(kernel, &mut slots, outputs, Self::receive);
        }
    }
}
