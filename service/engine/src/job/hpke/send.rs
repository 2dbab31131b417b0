//! The sender's side: `hpke_encap` and `hpke_seal`.

use eccd_ffi::{EncapJob, Kem, SealJob};
use eccd_proto::v1::{HpkeEncapRequest, HpkeEncapResponse, HpkeSealRequest, HpkeSealResponse};
use zeroize::Zeroizing;

use super::options::{Options, exported, option_fields};
use super::{kem_of, key_pair};
use crate::algorithm::Algorithm;
use crate::error::{Error, Reason, Result};
use crate::job::Context;
use crate::job::fields::unused;
use crate::job::key::{JobKey, KeyFields, key_fields};
use crate::kernel::Kernel;
use crate::scheduler::{Lanes, Slot, Task, Work};

struct SenderFields {
    key: String,
    key_version: Option<u32>,
    private_key: Option<Vec<u8>>,
}

macro_rules! sender_fields {
    ($request:ident) => {
        SenderFields {
            key: $request.sender_key,
            key_version: $request.sender_key_version,
            private_key: $request.sender_private_key,
        }
    };
}

impl SenderFields {
    fn key(self, kem: Kem, cx: &mut Context<'_>) -> Result<Option<JobKey>> {
        let inline = self.private_key.map(Zeroizing::new);
        kem.check_sender(inline.is_some() || !self.key.is_empty())?;
        if self.key.is_empty() {
            unused(
                "sender_key_version",
                self.key_version.is_some(),
                "a sender's key that is not stored",
            )?;
            return Ok(inline.map(JobKey::Inline));
        }
        unused("sender_private_key", inline.is_some(), "`sender_key`")?;
        let version = cx.stored_key(&self.key)?.version(self.key_version)?.clone();
        match version.key.algorithm() {
            algorithm if algorithm == Algorithm::Hpke(kem) => Ok(Some(JobKey::Stored(version))),
            algorithm => {
                let message =
                    format!("`sender_key` is for {algorithm}, and the recipient's key for {kem}");
                Err(Error::new(Reason::WrongPurpose, message))
            }
        }
    }
}

struct Encap {
    kem: Kem,
    recipient: JobKey,
    sender: Option<JobKey>,
}

impl Encap {
    fn new(recipient: KeyFields, sender: SenderFields, cx: &mut Context<'_>) -> Result<Self> {
        let (algorithm, recipient) = recipient.one(cx)?;
        let kem = kem_of(algorithm)?;
        if kem == Kem::XWing {
            cx.expect_output(kem.enc_len())?;
        }
        Ok(Self {
            kem,
            recipient,
            sender: sender.key(kem, cx)?,
        })
    }

    fn job(&self) -> EncapJob<'_> {
        EncapJob {
            public_key: self.recipient.public(),
            sender: self.sender.as_ref().map(key_pair),
        }
    }

    fn sender_version(&self) -> Option<u32> {
        self.sender.as_ref().and_then(JobKey::version)
    }
}

pub fn prepare_encap(request: HpkeEncapRequest, cx: &mut Context<'_>) -> Result<Work> {
    Ok(Encap::new(key_fields!(request.public_key), sender_fields!(request), cx)?.into())
}

impl Task for Encap {
    fn kernel(&self) -> Kernel {
        Kernel::new(
            self.kem.name(),
            if self.sender.is_some() {
                "auth_encap"
            } else {
                "encap"
            },
        )
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let jobs: Vec<_> = slots.iter().map(|slot| slot.task.job()).collect();
        let outputs = lanes.engine.hpke_encap(slots[0].task.kem, &jobs);
        lanes.answer(slots, outputs, |task, output| HpkeEncapResponse {
            enc: output.enc.to_vec(),
            shared_secret: output.shared_secret.to_vec(),
            key_version: task.recipient.version(),
            sender_key_version: task.sender_version(),
        });
    }
}

struct Seal {
    keys: Encap,
    plaintext: Vec<u8>,
    options: Options,
}

pub fn prepare_seal(request: HpkeSealRequest, cx: &mut Context<'_>) -> Result<Work> {
    let keys = Encap::new(key_fields!(request.public_key), sender_fields!(request), cx)?;
    let options = option_fields!(request).check(cx)?;
    let plaintext = options.text("plaintext", request.plaintext, 0, cx)?;
    Ok(Seal {
        keys,
        plaintext,
        options,
    }
    .into())
}

impl Task for Seal {
    fn kernel(&self) -> Kernel {
        let operation = if self.keys.sender.is_some() {
            "auth_seal"
        } else {
            "seal"
        };
        Kernel::new(self.keys.kem.name(), operation)
    }

    fn weight(&self) -> usize {
        self.plaintext.len() + self.options.weight()
    }

    fn run(lanes: &mut Lanes, slots: &mut [&mut Slot<Self>]) {
        let tasks: Vec<_> = slots
            .iter()
            .map(|slot| (&slot.task, slot.task.options.exports()))
            .collect();
        let jobs = tasks.iter().map(|(task, exports)| SealJob {
            keys: task.keys.job(),
            plaintext: &task.plaintext,
            options: task.options.borrowed(exports),
        });
        let outputs = lanes
            .engine
            .hpke_seal(slots[0].task.keys.kem, &jobs.collect::<Vec<_>>());
        lanes.answer(slots, outputs, |task, sealed| HpkeSealResponse {
            enc: sealed.enc.to_vec(),
            ciphertext: sealed.ciphertext,
            exported: exported(sealed.exported),
            key_version: task.keys.recipient.version(),
            sender_key_version: task.keys.sender_version(),
        });
    }
}
