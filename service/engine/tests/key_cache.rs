//! Keys in use get faster forms, within a bound, and no answer changes.

use std::sync::Arc;

use eccd_engine::algorithm::Algorithm;
use eccd_engine::budget::Payer;
use eccd_engine::error::Result;
use eccd_engine::keys::xmss::Leaves;
use eccd_engine::keys::{State, StoredKey, Version};
use eccd_engine::rows::Column;
use eccd_engine::settings::Compute;
use eccd_engine::{Access, Anonymous, Outcome, Service};
use eccd_ffi::{Eddsa, Engine, KeyTable};
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{HpkeOpenRequest, HpkeSealRequest, SignRequest, VerifyRequest};
use eccd_proto::{JobKind, schema};

/// Enough to pay for a table, even if a period ends among them.
const JOBS: usize = 3 * KeyTable::PAYS_AFTER;

/// Has one key, under every name. Its last version is the current one.
struct Owner(Arc<StoredKey>);

impl Owner {
    fn new(algorithm: &str, versions: u32) -> Self {
        let algorithm: Algorithm = algorithm.parse().unwrap();
        let version = |number| Version {
            number,
            state: [State::Previous, State::Current][usize::from(number == versions)],
            created_at: 0,
            next_leaf: 0,
            generated_percent: 0,
            closed: false,
            key: Arc::new(
                algorithm
                    .generate(&Engine::default(), 1)
                    .into_single()
                    .unwrap(),
            ),
            slot: Arc::default(),
            last_use: Arc::default(),
            id: Default::default(),
            notes: None,
        };
        Self(Arc::new(StoredKey {
            name: "k".into(),
            algorithm,
            exportable: false,
            settings: Default::default(),
            activations: Vec::new(),
            jwks_json: Default::default(),
            current_version: versions,
            versions: (1..=versions).map(version).collect(),
            unreadable: Vec::new(),
        }))
    }

    async fn sign(&self, service: &Service, version: u32, message: usize) -> Vec<u8> {
        let request = SignRequest {
            key: "k".into(),
            key_version: Some(version),
            message: Some(message.to_le_bytes().into()),
            ..Default::default()
        };
        service.run(self, request).await.unwrap().signature
    }
}

impl Access for Owner {
    fn payer(&self) -> Payer<'_> {
        Payer::Admin
    }

    fn confirm(&self) -> Result<()> {
        Ok(())
    }

    fn check_job(&self, _: JobKind) -> Result<()> {
        Ok(())
    }

    fn key(&self, _: &str) -> Result<Arc<StoredKey>> {
        Ok(self.0.clone())
    }

    fn leaves(&self, key: &StoredKey, version: &Version) -> Result<Leaves> {
        Anonymous.leaves(key, version)
    }
}

fn service(key_cache_bytes: usize) -> Service {
    let compute = Compute {
        key_cache_bytes,
        workers: Some(1),
        ..Compute::default()
    };
    Service::new(&compute, &Default::default()).unwrap()
}

fn cached_bytes(service: &Service) -> usize {
    let mut families = service.metrics().into_iter();
    let gauge = families.find(|family| family.name() == "eccd_key_cache_bytes");
    gauge.unwrap().get_metric()[0].get_gauge().get_value() as usize
}

fn column(message: &str, name: &str, cells: impl IntoIterator<Item: AsRef<[u8]>>) -> Column {
    let mut fields = schema::fields(message).unwrap().iter();
    Column::of(fields.find(|field| field.name == name).unwrap(), cells)
}

/// The outcomes, and the most that the cache held meanwhile.
async fn bulk(service: &Service, request: Request, columns: Vec<Column>) -> (Vec<Outcome>, usize) {
    let (share, mut tally) = (service.share(&Anonymous), Default::default());
    let checked = service.check_bulk(&Anonymous, &share, request, columns, &mut tally);
    let mut bulk = service.bulk(&Anonymous, &share, checked.unwrap(), &mut tally);
    let (mut outcomes, mut most) = (Vec::new(), 0);
    while let Some(window) = bulk.next().await {
        outcomes.extend(window);
        most = most.max(cached_bytes(service));
    }
    (outcomes, most)
}

/// Signatures by each version in turn, of which every fifth is of another message.
async fn check_verdicts(service: &Service, owner: &Owner) {
    let versions = owner.0.versions.len();
    for i in 0..versions * JOBS {
        let (version, valid) = (1 + (i % versions) as u32, i % 5 != 0);
        let request = VerifyRequest {
            key: "k".into(),
            message: Some((i + usize::from(!valid)).to_le_bytes().into()),
            signature: Some(owner.sign(service, version, i).await),
            ..Default::default()
        };
        let verdict = service.run(owner, request).await.unwrap();
        assert_eq!(verdict.valid, valid);
        assert!(!valid || verdict.key_version == Some(version));
    }
}

#[tokio::test]
async fn each_version_in_use_gets_its_own_form_until_it_goes() {
    let service = service(1 << 20);
    for algorithm in ["ed25519", "ecdsa-p256", "bip340", "ml-dsa-44"] {
        let (one, two) = (Owner::new(algorithm, 1), Owner::new(algorithm, 2));
        check_verdicts(&service, &one).await;
        let each = cached_bytes(&service);
        assert!(each > 10_000, "{algorithm}");
        check_verdicts(&service, &two).await;
        assert_eq!(cached_bytes(&service), 3 * each);
        drop((one, two));
        assert_eq!(cached_bytes(&service), 0);
    }
}

#[tokio::test]
async fn keys_past_the_bound_go_without() {
    let table = Engine::default().key_table_bytes(Eddsa::Ed25519).unwrap();
    let (service, owner) = (service(table * 3 / 2), Owner::new("ed25519", 3));
    check_verdicts(&service, &owner).await;
    assert_eq!(cached_bytes(&service) / table, 1);
}

#[tokio::test]
async fn stored_keys_seal_and_open_with_their_forms() {
    let service = service(1 << 20);
    for algorithm in ["hpke-x25519", "hpke-p256", "hpke-x-wing"] {
        let owner = Owner::new(algorithm, 1);
        for i in 0..JOBS {
            let request = HpkeSealRequest {
                key: "k".into(),
                plaintext: Some(vec![i as u8]),
                ..Default::default()
            };
            let sealed = service.run(&owner, request).await.unwrap();
            let request = HpkeOpenRequest {
                key: "k".into(),
                enc: Some(sealed.enc),
                ciphertext: Some(sealed.ciphertext),
                ..Default::default()
            };
            let opened = service.run(&owner, request).await.unwrap();
            assert_eq!(opened.plaintext, [i as u8]);
            assert!(i > 0 || cached_bytes(&service) == 0);
        }
        assert!(cached_bytes(&service) > 7000, "{algorithm}");
    }
}

#[tokio::test]
async fn an_inline_key_has_a_form_only_within_one_long_request() {
    let service = service(1 << 20);
    check_bulk(&service, "ed25519", KeyTable::PAYS_AFTER - 1).await;
    check_bulk(&service, "bip340", KeyTable::PAYS_AFTER - 1).await;
    check_bulk(&service, "ml-dsa-44", 3).await;
}

/// A request of `short` rows is too short for a form of the public key.
async fn check_bulk(service: &Service, algorithm: &str, short: usize) {
    let owner = Owner::new(algorithm, 1);
    let key = &owner.0.versions[0].key;
    let messages =
        |rows: usize| column("SignRequest", "message", (0..rows).map(usize::to_le_bytes));
    let sign = SignRequest {
        algorithm: algorithm.into(),
        private_key: Some(key.secret().into()),
        ..Default::default()
    };
    let (signed, held) = bulk(service, sign.into(), vec![messages(JOBS)]).await;
    assert!(held > 0);
    let mut signatures = Vec::new();
    for (i, outcome) in signed.into_iter().enumerate() {
        let Ok(Response::Sign(response)) = outcome else {
            panic!("row {i} was not signed");
        };
        signatures.push(response.signature);
    }
    signatures[2][0] ^= 1;

    for rows in [short, short, JOBS, short] {
        let verify = VerifyRequest {
            algorithm: algorithm.into(),
            public_key: Some(key.public_key().into()),
            ..Default::default()
        };
        let columns = vec![
            column(
                "VerifyRequest",
                "message",
                (0..rows).map(usize::to_le_bytes),
            ),
            column("VerifyRequest", "signature", &signatures[..rows]),
        ];
        let (verdicts, held) = bulk(service, verify.into(), columns).await;
        assert_eq!((held > 0, cached_bytes(service)), (rows == JOBS, 0));
        for (i, verdict) in verdicts.into_iter().enumerate() {
            assert!(matches!(verdict, Ok(Response::Verify(row)) if row.valid == (i != 2)));
        }
    }
}
