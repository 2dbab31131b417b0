//! One data directory, and the copies of its store that a move or a restore makes.

use std::fs;

use super::*;
use crate::custody::store::{Destination, HISTORY};

/// Starts on the `keys.db` of `other`, in the directory of `store`. Gives whether `k` is closed.
async fn start_on(other: &Store, store: &Store) -> Result<bool, StoreError> {
    let link = store.file("keys.db");
    fs::remove_file(&link).ok();
    std::os::unix::fs::symlink(other.file("keys.db"), link).unwrap();
    let custody = store.try_open().await?;
    custody.close().await;
    Ok(is_closed(&custody))
}

/// A store whose revision is ahead of the clock, and a directory that remembers it.
async fn store_and_directory() -> (Store, Store) {
    let (mut store, directory) = (Store::sqlite(), Store::sqlite());
    open_with_xmss_key(&mut store).await.close().await;
    let leap = "UPDATE store SET revision = 1 << 60";
    store.db().await.run(leap).await.unwrap();
    store::backup(&store.config, &store.file("backup.db"))
        .await
        .unwrap();
    fs::copy(store.file("master.key"), directory.file("master.key")).unwrap();
    assert!(!start_on(&store, &directory).await.unwrap());
    (store, directory)
}

#[tokio::test]
async fn a_stray_start_on_the_store_that_was_moved_is_refused_and_closes_nothing() {
    let ((old, directory), new) = (store_and_directory().await, Store::sqlite());
    let to = Destination {
        to_data_dir: new.config.data_dir.clone(),
        to_database_url: None,
    };
    store::move_store(&directory.config, &to).await.unwrap();
    assert!(!start_on(&new, &directory).await.unwrap());
    let stray = start_on(&old, &directory).await;
    assert!(matches!(stray, Err(StoreError::Superseded(..))));
    assert!(!start_on(&new, &directory).await.unwrap());

    fs::remove_file(directory.file("keys.db")).unwrap();
    store::restore(&directory.config, &old.file("backup.db"))
        .await
        .unwrap();
    assert!(is_closed(&*directory.open().await));
}

#[tokio::test]
async fn a_restore_drill_closes_nothing_in_the_real_store() {
    let ((real, directory), scratch) = (store_and_directory().await, Store::sqlite());
    store::restore(&scratch.config, &real.file("backup.db"))
        .await
        .unwrap();
    assert!(start_on(&scratch, &directory).await.unwrap());
    let back = start_on(&real, &directory).await;
    assert!(matches!(back, Err(StoreError::Superseded(..))));
    fs::remove_file(directory.file("store.id")).unwrap();
    assert!(!start_on(&real, &directory).await.unwrap());
}

#[tokio::test]
async fn a_recovery_ahead_of_the_clock_leaves_the_lost_history_behind() {
    let (store, _) = store_and_directory().await;
    let mut db = store.db().await;
    let mut head = db.begin_write().await.unwrap();
    let mut lost = head.mark;
    (lost.revision, lost.stamp) = (lost.revision + HISTORY, 1);
    db.recover(&mut head).await.unwrap();
    assert!(db.lineage(lost, &head).await.unwrap() == store::Lineage::Unknown);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_move_out_of_postgres_waits_for_a_slow_target() {
    let (near, far) = (Postgres::start(), Postgres::start());
    let mut store = Store::on(&near);
    let custody = open_with_xmss_key(&mut store).await;
    for name in ["a", "b", "c", "d"] {
        new_token(&custody, name).await;
    }
    custody.close().await;
    store::init(&Store::on(&far).config).await.unwrap();
    // One page then takes longer than a server's write may stand idle.
    far.sql(
        "TRUNCATE store;
         CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN PERFORM pg_sleep(2.7); RETURN NEW; END';
         CREATE TRIGGER slow BEFORE INSERT ON tokens FOR EACH ROW EXECUTE FUNCTION slow()",
    );
    let to = Destination {
        to_data_dir: None,
        to_database_url: Some(far.url().into()),
    };
    store::move_store(&store.config, &to).await.unwrap();
    store.config.database_url = to.to_database_url;
    assert!(!is_closed(&*store.open().await));
}
