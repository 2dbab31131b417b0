//! PostgreSQL under running replicas: emptied, or set back as by a standby that lacks some writes.

use super::*;

const TABLES: [&str; 5] = ["store", "history", "keys", "key_versions", "tokens"];

fn save(postgres: &Postgres) {
    let copy = TABLES.map(|table| format!("CREATE TABLE saved_{table} AS TABLE {table};"));
    postgres.sql(&copy.concat());
}

fn set_back(postgres: &Postgres) {
    let fill = TABLES.map(|table| format!("INSERT INTO {table} TABLE saved_{table};"));
    postgres.sql(&format!(
        "TRUNCATE {} CASCADE; {}",
        TABLES.join(", "),
        fill.concat()
    ));
}

/// With a data directory of its own, which remembers nothing.
fn stateless_beside(store: &Store) -> Store {
    let mut other = Store::sqlite();
    other.config = StoreConfig {
        data_dir: other.config.data_dir,
        master_key_file: Some(store.file("master.key")),
        ..store.config.clone()
    };
    other
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_revision_that_is_used_twice_hides_no_change_and_revives_no_token() {
    let postgres = Postgres::start();
    let mut store = Store::on(&postgres);
    let custody = open_with_xmss_key(&mut store).await;
    let tokens = [
        new_token(&custody, "lost").await,
        new_token(&custody, "twice").await,
    ];
    save(&postgres);
    custody.revoke(&ADMIN, Kind::Token, "lost").await.unwrap();

    // Before this replica looks again, another has written under the lost write's revision.
    let (paused, other) = (custody.link.lock().await, stateless_beside(&store));
    set_back(&postgres);
    let newcomer = other.open().await;
    newcomer.revoke(&ADMIN, Kind::Token, "twice").await.unwrap();
    drop(paused);
    custody.refresh().await.unwrap();
    newcomer.refresh().await.unwrap();
    for replica in [custody, newcomer, store.open().await] {
        for token in &tokens {
            assert_eq!(reason(replica.bearer(token)), Reason::InvalidToken);
        }
        let key = replica.key("k").unwrap();
        assert_eq!(
            reason(replica.xmss_signer(&key.name, &key.versions[0])),
            Reason::VersionClosed
        );
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_server_that_stops_before_it_has_closed_the_versions_does_so_at_its_next_start() {
    let postgres = Postgres::start();
    let mut store = Store::on(&postgres);
    let custody = open_with_xmss_key(&mut store).await;
    save(&postgres);
    new_token(&custody, "lost").await;
    postgres.sql("ALTER TABLE store ADD CONSTRAINT stuck CHECK (revision < 1000)");
    set_back(&postgres);
    assert!(custody.refresh().await.is_err());
    custody.close().await;

    postgres.sql("ALTER TABLE store DROP CONSTRAINT stuck");
    assert!(is_closed(&*store.open().await));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_standby_that_is_behind_counts_as_down_and_costs_no_version() {
    let postgres = Postgres::start();
    let mut store = Store::on(&postgres);
    let custody = open_with_xmss_key(&mut store).await;
    let token = new_token(&custody, "t").await;
    let run = |program, arguments: &[&str]| {
        let status = postgres.command(program).args(arguments).status();
        assert!(status.unwrap().success());
    };
    let url = postgres.url();
    run(
        "pg_basebackup",
        &["-d", &url, "-D", "standby", "-c", "fast", "--no-sync"],
    );
    custody.revoke(&ADMIN, Kind::Token, "t").await.unwrap();

    postgres.stop();
    run("/bin/mv", &["data", "primary"]);
    run("/bin/mv", &["standby", "data"]);
    postgres.install("standby.signal", b"");
    postgres.resume();
    eventually(async || matches!(custody.refresh().await, Err(StoreError::Behind(_)))).await;
    assert!(matches!(store.try_open().await, Err(StoreError::Behind(_))));

    // It gets the rest of the log, and takes over.
    postgres.stop();
    run("/bin/cp", &["-R", "primary/pg_wal", "data"]);
    postgres.resume();
    postgres.sql("SELECT pg_promote()");
    eventually(async || custody.refresh().await.is_ok()).await;
    for replica in [custody, store.open().await] {
        assert!(!is_closed(&replica));
        assert_eq!(reason(replica.bearer(&token)), Reason::InvalidToken);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_emptied_database_is_not_taken_for_a_new_one() {
    let postgres = Postgres::start();
    let store = Store::on(&postgres);
    let custody = store.open().await;
    fill(&custody).await;
    let (before, mut pod) = (contents(&custody), stateless_beside(&store));

    postgres.sql(&format!("TRUNCATE {} CASCADE", TABLES.join(", ")));
    assert!(matches!(pod.try_open().await, Err(StoreError::Emptied(_))));
    postgres.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    assert!(matches!(store.try_open().await, Err(StoreError::Lost(..))));
    pod.config.require_store = true;
    assert!(matches!(pod.try_open().await, Err(StoreError::Required(_))));
    assert_eq!(
        postgres.sql("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"),
        "0"
    );

    // A replica that can know nothing makes a store, which the others do not take.
    pod.config.require_store = false;
    pod.open().await;
    assert!(matches!(
        custody.refresh().await,
        Err(StoreError::Replaced(_))
    ));
    assert_eq!(
        reason(
            custody
                .create_key("c", &new_key("ed25519"), false, PLAIN)
                .await
        ),
        Reason::StoreUnavailable
    );
    assert_eq!(contents(&custody), before);
    assert!(matches!(
        store.try_open().await,
        Err(StoreError::NotRemembered(..))
    ));
}
