//! Custody without a server. Two `Custody` values on one store stand for two replicas.

mod copies;
mod failover;
mod following;
mod listing;
mod master_key;
mod notes;
mod schedule;
mod settings;
mod tampering;
mod trap;
mod xmss;

use std::path::Path;

use eccd_engine::algorithm::{Algorithm, PrivateKey};
use eccd_engine::keys::{KeySettings, State, Version};
use eccd_testing::Postgres;
use tempfile::TempDir;

use self::trap::Trap;
use super::*;
use crate::custody::store::{Contents, Db, KeyRecord, Paths, VersionRecord};
use crate::custody::tokens::{Rights, Scope};

#[derive(Default)]
pub(super) struct Traps {
    pub link: Trap,
    pub admin_token: Trap,
    pub tree: Trap,
}

const PLAIN: KeySettings = KeySettings {
    published: false,
    protected: false,
    rotation_period: 0,
    deletion_allowed: false,
};

const DAY: u32 = 24 * 60 * 60;

const ALL_ON: KeySettings = KeySettings {
    published: true,
    protected: true,
    rotation_period: DAY,
    deletion_allowed: false,
};

struct Store {
    directory: TempDir,
    config: StoreConfig,
}

impl Store {
    /// Its path has every character that means something in a URL.
    fn sqlite() -> Self {
        let directory = TempDir::with_prefix("é ?#%2f&").unwrap();
        let config = StoreConfig::in_dir(directory.path());
        Self { directory, config }
    }

    fn on(postgres: &Postgres) -> Self {
        let mut store = Self::sqlite();
        store.config.database_url = Some(postgres.url().into());
        store
    }

    fn file(&self, name: &str) -> std::path::PathBuf {
        self.directory.path().join(name)
    }

    async fn try_open(&self) -> Result<Arc<Custody>, StoreError> {
        Custody::open(&self.config, Engine::default()).await
    }

    async fn open(&self) -> Arc<Custody> {
        self.try_open().await.unwrap()
    }

    async fn db(&self) -> Db {
        Db::connect(&Paths::of(&self.config).unwrap().database)
            .await
            .unwrap()
    }
}

fn new_key(algorithm: &str) -> PrivateKey {
    let algorithm: Algorithm = algorithm.parse().unwrap();
    algorithm
        .generate(&Engine::default(), 1)
        .into_single()
        .unwrap()
}

/// Seeds, which are still to be generated.
fn new_xmss_key(custody: &Custody) -> PrivateKey {
    custody
        .new_xmss_key("xmssmt-sha2-20-4-256".parse().unwrap())
        .unwrap()
}

/// Opens `store` for XMSS, and makes the key `k` in it.
async fn open_with_xmss_key(store: &mut Store) -> Arc<Custody> {
    store.config.allow_xmss_signing = true;
    let custody = store.open().await;
    let key = custody
        .create_key("k", &new_xmss_key(&custody), false, PLAIN)
        .await;
    custody.generate(key.unwrap()).await;
    custody
}

fn is_closed(custody: &Custody) -> bool {
    custody.key("k").unwrap().versions[0].closed
}

/// For changes, which do not look at its digest.
const ADMIN: Bearer = Bearer::Admin([0; 32]);

/// Those of a signer.
fn rights(keys: &str) -> Rights {
    let patterns = Vec::from_iter(keys.split_whitespace().map(String::from));
    Rights {
        keys: Scope::of_keys("keys", &patterns).unwrap(),
        jobs: Scope::of_jobs(&["sign".into()]).unwrap(),
        ..Rights::default()
    }
}

async fn new_token_for(custody: &Custody, name: &str, keys: &str) -> String {
    let draft = Draft {
        name,
        rights: rights(keys),
        ttl_ms: None,
    };
    custody
        .create_token(&ADMIN, draft, false)
        .await
        .unwrap()
        .1
        .to_string()
}

async fn new_token(custody: &Custody, name: &str) -> String {
    new_token_for(custody, name, "a*").await
}

fn reason<T>(outcome: Result<T>) -> Reason {
    outcome.err().expect("a refusal").reason
}

/// Waits far longer than any change needs.
async fn eventually(condition: impl AsyncFn() -> bool) {
    let wait = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    let outcome = tokio::time::timeout(Duration::from_secs(60), wait).await;
    outcome.expect("it never came true");
}

/// Every key and token, secrets included.
fn contents(custody: &Custody) -> Vec<String> {
    let mut lines = Vec::new();
    let snapshot = custody.snapshot.load();
    for key in snapshot.keys_by_name.values() {
        assert!(key.unreadable.is_empty());
        for Version {
            number,
            state,
            created_at,
            key: private,
            ..
        } in &key.versions
        {
            let secret = private.secret();
            lines.push(format!(
                "{} {} {} {:?} {:?} {number} {state:?} {created_at} {secret:?}",
                key.name, key.algorithm, key.exportable, key.settings, key.activations
            ));
        }
    }
    lines.extend(snapshot.tokens.values().map(|token| {
        let times = (token.created_at, token.expires_ms);
        format!("{token} {:?} {times:?} {:?}", token.rights, token.digest)
    }));
    lines
}

/// Keys in every state, a deleted key, a token and a revoked one.
async fn fill(custody: &Arc<Custody>) {
    custody
        .create_key("a", &new_key("ed25519"), false, ALL_ON)
        .await
        .unwrap();
    for activate in [Some(true), Some(true), None] {
        custody
            .rotate_key("a", &new_key("ed25519"), activate)
            .await
            .unwrap();
    }
    custody.set_retired("a", 1, true).await.unwrap();
    custody
        .create_key("b", &new_key("hpke-x25519"), true, PLAIN)
        .await
        .unwrap();
    custody
        .create_key("gone", &new_key("x25519"), false, PLAIN)
        .await
        .unwrap();
    custody.delete_key("gone", None).await.unwrap();
    new_token(custody, "kept").await;
    new_token(custody, "revoked").await;
    custody
        .revoke(&ADMIN, Kind::Token, "revoked")
        .await
        .unwrap();
}

async fn replicas_agree(store: &Store) {
    store.open().await.close().await;
    // No load could walk this gap page by page.
    let leap = "UPDATE store SET revision = revision + 1000000000000000";
    store.db().await.run(leap).await.unwrap();
    let (first, second) = (store.open().await, store.open().await);
    fill(&first).await;
    second.refresh().await.unwrap();
    assert_eq!(contents(&second).len(), 6);
    assert_eq!(contents(&second), contents(&first));

    let loaded = second.key("a").unwrap();
    let untouched = second.key("b").unwrap();
    let rotations = (0..8).map(|turn| {
        let replica = [&first, &second][turn % 2].clone();
        tokio::spawn(async move {
            replica
                .rotate_key("a", &new_key("ed25519"), true)
                .await
                .unwrap()
                .current_version
        })
    });
    let mut numbers = Vec::new();
    for rotation in rotations.collect::<Vec<_>>() {
        numbers.push(rotation.await.unwrap());
    }
    numbers.sort();
    assert_eq!(numbers, Vec::from_iter(5..=12));

    second.refresh().await.unwrap();
    assert!(Arc::ptr_eq(&second.key("b").unwrap(), &untouched));
    assert!(Arc::ptr_eq(
        &second.key("a").unwrap().versions[1].key,
        &loaded.versions[1].key
    ));
    assert_eq!(contents(&second), contents(&*store.open().await));
    assert_eq!(
        second
            .create_key("gone", &new_key("ed25519"), false, PLAIN)
            .await
            .unwrap()
            .current_version,
        2
    );
}

#[tokio::test]
async fn replicas_on_sqlite_agree_and_reread_only_what_changed() {
    replicas_agree(&Store::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_on_postgres_start_together_and_agree() {
    let postgres = Postgres::start();
    let store = Store::on(&postgres);
    let (first, second) = tokio::join!(store.try_open(), store.try_open());
    first.unwrap().close().await;
    second.unwrap().close().await;
    replicas_agree(&store).await;
}

fn secret(revision: i64) -> Vec<u8> {
    revision.to_le_bytes().repeat(4)
}

fn algorithm(revision: i64) -> &'static str {
    ["ed25519", "x25519", "hpke-x25519"][revision as usize % 3]
}

/// Makes a store with the keys `k1` to `kCOUNT`, in one transaction.
async fn make_with_keys(store: &Store, count: i64) {
    store.open().await.close().await;
    let mut db = store.db().await;
    let head = db.begin_write().await.unwrap();
    let data_key = Paths::of(&store.config)
        .unwrap()
        .master_key
        .unlock(&head)
        .await
        .unwrap();
    for revision in 1..=count {
        let (name, algorithm) = (format!("k{revision}"), algorithm(revision).into());
        let mut key = KeyRecord {
            name,
            algorithm,
            current_version: 1,
            last_version: 1,
            revision,
            ..KeyRecord::default()
        };
        let sealed = data_key.seal(&key.binding(1), &secret(revision));
        key.versions.push(VersionRecord {
            version: 1,
            activated: true,
            sealed,
            generated_percent: 100,
            ..VersionRecord::default()
        });
        db.put_key(&key, &KeyRecord::default()).await.unwrap();
    }
    db.run("UPDATE store SET revision = (SELECT max(revision) FROM keys)")
        .await
        .unwrap();
    db.commit().await.unwrap();
}

const KEYS: i64 = 2100;

#[tokio::test]
async fn loads_a_store_of_several_pages() {
    let store = Store::sqlite();
    make_with_keys(&store, KEYS).await;
    let custody = store.open().await;
    for revision in 1..=KEYS {
        let key = custody.key(&format!("k{revision}")).unwrap();
        assert_eq!(key.algorithm.name(), algorithm(revision));
        assert_eq!(key.version(None).unwrap().key.secret(), secret(revision));
    }
}

async fn restore_into(target: &Store, source: &Store, file: &Path) {
    assert_eq!(
        store::restore(&target.config, file).await.unwrap().0,
        Contents {
            roles: 0,
            keys: 2,
            tokens: 1,
            xmss_keys: 0
        }
    );
    assert!(matches!(
        store::restore(&target.config, file).await,
        Err(StoreError::NotEmpty(_))
    ));
    assert!(matches!(
        target.try_open().await,
        Err(StoreError::MissingMasterKey(_))
    ));
    std::fs::copy(source.file("master.key"), target.file("master.key")).unwrap();
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_backup_moves_a_store_to_postgres_and_back() {
    let postgres = Postgres::start();
    let stores = [Store::sqlite(), Store::on(&postgres), Store::sqlite()];
    let original = stores[0].open().await;
    fill(&original).await;
    for [source, target] in stores.array_windows() {
        let file = source.file("backup.db");
        store::backup(&source.config, &file).await.unwrap();
        restore_into(target, source, &file).await;
        store::rotate_master_key(&target.config, None)
            .await
            .unwrap();
        assert_eq!(contents(&*target.open().await), contents(&original));
    }
    let key = stores[2]
        .open()
        .await
        .create_key("gone", &new_key("x25519"), false, PLAIN)
        .await;
    assert_eq!(key.unwrap().current_version, 2);
}

#[tokio::test]
async fn a_store_of_a_newer_format_is_refused() {
    let store = Store::sqlite();
    store.open().await.close().await;
    let newer =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                 VALUES (9999, '', true, x'00', 0)";
    store.db().await.run(newer).await.unwrap();
    assert!(matches!(
        store.try_open().await,
        Err(StoreError::NewerFormat(9999))
    ));
}

#[tokio::test]
async fn a_database_that_never_answers_is_given_up() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut store = Store::sqlite();
    let url = format!("postgres://eccd@{}/eccd", silent.local_addr().unwrap());
    store.config.database_url = Some(url.into());
    assert!(matches!(store.try_open().await, Err(StoreError::Timeout)));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_writer_that_keeps_the_lock_fails_changes_but_not_polling() {
    let postgres = Postgres::start();
    let store = Store::on(&postgres);
    let (custody, key) = (store.open().await, new_key("ed25519"));
    let mut holder = store.db().await;
    holder.begin_write().await.unwrap();
    assert_eq!(
        reason(custody.create_key("a", &key, false, PLAIN).await),
        Reason::StoreUnavailable
    );
    custody.refresh().await.unwrap();
    drop(holder);
    assert_eq!(
        custody
            .create_key("a", &key, false, PLAIN)
            .await
            .unwrap()
            .current_version,
        1
    );
}
