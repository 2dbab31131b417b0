//! The sender's side: `hpke_encap` and `hpke_seal`.

use eccd_ffi::{EncapJob, Kem, SealJob, Sealed};
use eccd_proto::v1::{HpkeEncapRequest, HpkeEncapResponse, HpkeSealRequest, HpkeSealResponse};

use super::options::{Options, exported, option_fields};
use super::{kem_of, key_pair};
use crate::algorithm::Algorithm;
use crate::error::{Error, Reason, Result};
use crate::job::Context;
use crate::job::expansion::{expanded, tables};
use crate::job::fields::unused;
use crate::job::input::Input;
use crate::job::key::{JobKey, KeyFields, key_fields};
use crate::job::run::{Prepared, Respond, ready};
use crate::kernel::Kernel;
use crate::keys::Half;
use crate::scheduler::{Lanes, Row, Task};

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
        let inline = cx.input("sender_private_key", self.private_key);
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
        let version = cx.stored_version(&self.key, |key| key.version(self.key_version))?;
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
        cx.expect_output(kem.enc_len())?;
        Ok(Self {
            kem,
            recipient,
            sender: sender.key(kem, cx)?,
        })
    }

    fn job(&self, row: usize) -> EncapJob<'_> {
        EncapJob {
            public_key: self.recipient.at(row).public(),
            sender: self
                .sender
                .as_ref()
                .map(|sender| sender.at(row).loaded(key_pair)),
        }
    }

    fn sender_version(&self) -> Option<u32> {
        self.sender.as_ref().and_then(JobKey::version)
    }
}

pub fn prepare_encap(request: HpkeEncapRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    ready::<HpkeEncapResponse, _>(Encap::new(
        key_fields!(request.public_key, cx),
        sender_fields!(request),
        cx,
    )?)
}

impl Task for Encap {
    type Output = (Vec<u8>, Vec<u8>);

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

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let jobs = Vec::from_iter(rows.iter().map(|row| row.task.job(row.index)));
        let keys = rows.iter().map(|row| row.task.recipient.at(row.index));
        let keys = expanded(lanes, Half::Public, keys);
        let outputs = lanes
            .engine
            .hpke_encap_with_tables(rows[0].task.kem, &jobs, &tables(&keys));
        lanes.answer(rows, outputs, |output| {
            (output.enc.to_vec(), output.shared_secret.to_vec())
        });
    }
}

impl Respond<Encap> for HpkeEncapResponse {
    fn respond(task: &Encap, _: usize, (enc, shared_secret): (Vec<u8>, Vec<u8>)) -> Self {
        Self {
            enc,
            shared_secret,
            key_version: task.recipient.version(),
            sender_key_version: task.sender_version(),
        }
    }
}

struct Seal {
    keys: Encap,
    plaintext: Input,
    options: Options,
}

pub fn prepare_seal(request: HpkeSealRequest, cx: &mut Context<'_>) -> Result<Prepared> {
    let keys = Encap::new(
        key_fields!(request.public_key, cx),
        sender_fields!(request),
        cx,
    )?;
    let options = option_fields!(request).check(cx)?;
    let plaintext = options.text("plaintext", request.plaintext, 0, cx)?;
    ready::<HpkeSealResponse, _>(Seal {
        keys,
        plaintext,
        options,
    })
}

impl Task for Seal {
    type Output = Sealed;

    fn kernel(&self) -> Kernel {
        let operation = if self.keys.sender.is_some() {
            "auth_seal"
        } else {
            "seal"
        };
        Kernel::new(self.keys.kem.name(), operation)
    }

    fn weight(&self, row: usize) -> usize {
        self.plaintext.at(row).len() + self.options.weight(row)
    }

    fn run(lanes: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let exports = Vec::from_iter(rows.iter().map(|row| row.task.options.exports()));
        let jobs = rows.iter().zip(&exports).map(|(row, exports)| SealJob {
            keys: row.task.keys.job(row.index),
            plaintext: row.task.plaintext.at(row.index),
            options: row.task.options.at(row.index, exports),
        });
        let keys = rows.iter().map(|row| row.task.keys.recipient.at(row.index));
        let keys = expanded(lanes, Half::Public, keys);
        let (kem, jobs) = (rows[0].task.keys.kem, Vec::from_iter(jobs));
        let outputs = lanes
            .engine
            .hpke_seal_with_tables(kem, &jobs, &tables(&keys));
        lanes.answer(rows, outputs, |sealed| sealed);
    }
}

impl Respond<Seal> for HpkeSealResponse {
    fn respond(task: &Seal, _: usize, sealed: Sealed) -> Self {
        Self {
            enc: sealed.enc.to_vec(),
            ciphertext: sealed.ciphertext,
            exported: exported(sealed.exported),
            key_version: task.keys.recipient.version(),
            sender_key_version: task.keys.sender_version(),
        }
    }
}
