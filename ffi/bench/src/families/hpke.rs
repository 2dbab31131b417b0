//! HPKE, and ML-KEM as its KEM. Recipients' keys are expanded.

use eccd_ffi::{
    Batch, DecapJob, EncapJob, Engine, HpkeOptions, Kem, KemKeyPair, KeyTable, OpenJob, SealJob,
    Sealed,
};

use crate::inputs::{INFO, each, message, other_private_key, private_key};
use crate::outputs::{runner, values};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("hpke_encap", |e, n| Hpke::base(e, n, Kem::X25519).encap()),
    Workload::new("hpke_seal", |e, n| Hpke::base(e, n, Kem::X25519).seal()),
    Workload::new("hpke_seal_stored", |e, n| Hpke::stored(e, n, Kem::X25519).seal()),
    Workload::new("hpke_open", |e, n| Hpke::base(e, n, Kem::X25519).open()),
    Workload::new("hpke_auth_seal", |e, n| Hpke::auth(e, n, Kem::X25519).seal()),
    Workload::new("hpke_auth_open", |e, n| Hpke::auth(e, n, Kem::X25519).open()),
    Workload::new("hpke_x_wing_seal", |e, n| Hpke::base(e, n, Kem::XWing).seal()),
    Workload::new("hpke_x_wing_open", |e, n| Hpke::base(e, n, Kem::XWing).open()),
    Workload::new("mlkem512_keygen", |e, n| keygen(e, n, Kem::MlKem512)),
    Workload::new("mlkem512_encap", |e, n| Hpke::base(e, n, Kem::MlKem512).encap()),
    Workload::new("mlkem512_decap", |e, n| Hpke::base(e, n, Kem::MlKem512).decap()),
    Workload::new("mlkem768_keygen", |e, n| keygen(e, n, Kem::MlKem768)),
    Workload::new("mlkem768_encap", |e, n| Hpke::base(e, n, Kem::MlKem768).encap()),
    Workload::new("mlkem768_decap", |e, n| Hpke::base(e, n, Kem::MlKem768).decap()),
    Workload::new("mlkem768_decap_stored", |e, n| Hpke::base(e, n, Kem::MlKem768).with_one_recipient().decap()),
    Workload::new("mlkem1024_keygen", |e, n| keygen(e, n, Kem::MlKem1024)),
    Workload::new("mlkem1024_encap", |e, n| Hpke::base(e, n, Kem::MlKem1024).encap()),
    Workload::new("mlkem1024_decap", |e, n| Hpke::base(e, n, Kem::MlKem1024).decap()),
    Workload::new("mlkem768_p256_seal", |e, n| Hpke::base(e, n, Kem::MlKem768P256).seal()),
    Workload::new("mlkem768_p256_open", |e, n| Hpke::base(e, n, Kem::MlKem768P256).open()),
];

/// From a seed to its public key.
fn keygen(engine: Engine, n: usize, kem: Kem) -> Runner {
    let seeds = each(n, |i| private_key(i, kem.private_key_len()));
    runner(
        move || engine.hpke_key_pairs(kem, &seeds),
        |_, pair| pair.public_key().to_vec(),
    )
}

struct Hpke {
    engine: Engine,
    kem: Kem,
    recipients: Vec<KemKeyPair>,
    /// Empty in the base mode.
    senders: Vec<KemKeyPair>,
    messages: Vec<Vec<u8>>,
    /// Where all jobs have one recipient.
    table: Option<KeyTable>,
}

impl Hpke {
    fn base(engine: Engine, n: usize, kem: Kem) -> Self {
        let keys = each(n, |i| private_key(i, kem.private_key_len()));
        let pairs = values(engine.hpke_key_pairs(kem, &keys));
        let recipients = values(engine.expand_hpke_keys(kem, &Vec::from_iter(&pairs)));
        Self {
            engine,
            kem,
            recipients,
            senders: Vec::new(),
            messages: each(n, message),
            table: None,
        }
    }

    /// Every job has the recipient of job 0.
    fn stored(engine: Engine, n: usize, kem: Kem) -> Self {
        let keys = vec![private_key(0, kem.private_key_len()); n];
        let recipients = values(engine.hpke_key_pairs(kem, &keys));
        Self {
            table: engine.key_table(kem, recipients[0].public_key()),
            recipients,
            ..Self::base(engine, n, kem)
        }
    }

    fn auth(engine: Engine, n: usize, kem: Kem) -> Self {
        let keys = each(n, |i| other_private_key(i, kem.private_key_len()));
        Self {
            senders: values(engine.hpke_key_pairs(kem, &keys)),
            ..Self::base(engine, n, kem)
        }
    }

    fn with_one_recipient(self) -> Self {
        Self {
            recipients: vec![self.recipients[0].clone(); self.recipients.len()],
            ..self
        }
    }

    fn options() -> HpkeOptions<'static> {
        HpkeOptions {
            info: INFO,
            ..HpkeOptions::default()
        }
    }

    fn encap_job(&self, i: usize) -> EncapJob<'_> {
        EncapJob {
            public_key: self.recipients[i].public_key(),
            sender: self.senders.get(i).map(Into::into),
        }
    }

    fn decap_job<'a>(&'a self, i: usize, enc: &'a [u8]) -> DecapJob<'a> {
        DecapJob {
            key: (&self.recipients[i]).into(),
            enc,
            sender_public_key: self.senders.get(i).map(KemKeyPair::public_key),
        }
    }

    fn seal_all(&self) -> Batch<Sealed> {
        let job = |i| SealJob {
            keys: self.encap_job(i),
            plaintext: &self.messages[i],
            options: Self::options(),
        };
        let n = self.messages.len();
        self.engine
            .hpke_seal_with_tables(self.kem, &each(n, job), &vec![self.table.as_ref(); n])
    }

    fn on_the_wire(_: usize, sealed: &Sealed) -> Vec<u8> {
        [&sealed.enc[..], &sealed.ciphertext].concat()
    }

    fn encap(self) -> Runner {
        let n = self.messages.len();
        runner(
            move || {
                self.engine
                    .hpke_encap(self.kem, &each(n, |i| self.encap_job(i)))
            },
            |_, output| [&output.enc[..], &output.shared_secret].concat(),
        )
    }

    /// Shows what `encap` shows: `enc`, then the secret.
    fn decap(self) -> Runner {
        let jobs = each(self.messages.len(), |i| self.encap_job(i));
        let sent = values(self.engine.hpke_encap(self.kem, &jobs));
        let shown = sent.clone();
        let run = move || {
            let job = |i: usize| self.decap_job(i, &sent[i].enc);
            self.engine.hpke_decap(self.kem, &each(sent.len(), job))
        };
        runner(run, move |i, secret| {
            assert_eq!(*secret, shown[i].shared_secret);
            [&shown[i].enc[..], secret].concat()
        })
    }

    fn seal(self) -> Runner {
        runner(move || self.seal_all(), Self::on_the_wire)
    }

    fn open(self) -> Runner {
        let sealed = values(self.seal_all());
        let shown = sealed.clone();
        let run = move || {
            let job = |i: usize| OpenJob {
                keys: self.decap_job(i, &sealed[i].enc),
                ciphertext: &sealed[i].ciphertext,
                options: Self::options(),
            };
            self.engine.hpke_open(self.kem, &each(sealed.len(), job))
        };
        runner(run, move |i, opened| {
            assert_eq!(*opened.plaintext, message(i));
            Self::on_the_wire(i, &shown[i])
        })
    }
}
