//! Rotation by the clock. The tests say what time it is.

use super::*;
use crate::custody::keys::schedule::{MAX_VERSIONS, STAGING, next_step};

fn states(custody: &Custody, name: &str) -> String {
    let key = custody.key(name).unwrap();
    Vec::from_iter(key.versions.iter().map(|version| version.state.name())).join(" ")
}

/// Gives the time at which it is first due.
async fn create(custody: &Custody, name: &str, published: bool) -> i64 {
    let settings = KeySettings {
        published,
        protected: false,
        ..ALL_ON
    };
    let key = custody
        .create_key(name, &new_key("ecdsa-p256"), false, settings)
        .await;
    key.unwrap().versions[0].created_at + i64::from(DAY)
}

async fn replicas_rotate_once(store: &Store) {
    let (first, second) = (store.open().await, store.open().await);
    let both_at = async |name, now| {
        second.refresh().await.unwrap();
        let taken = tokio::join!(first.take_due_steps(now), second.take_due_steps(now));
        assert_eq!(taken, (true, true));
        first.refresh().await.unwrap();
        second.refresh().await.unwrap();
        assert_eq!(contents(&first), contents(&second));
        states(&first, name)
    };

    let due = create(&first, "private", false).await;
    assert_eq!(both_at("private", due - 1).await, "current");
    assert_eq!(both_at("private", due).await, "current staged");
    // Periods in which no server ran are not made up for.
    let much_later = due + i64::from(100 * DAY);
    assert!(first.take_due_steps(much_later).await);
    assert_eq!(states(&first, "private"), "previous current");
    for _ in 0..2 {
        assert_eq!(
            both_at("private", much_later).await,
            "previous current staged"
        );
    }
    first.delete_key("private", None).await.unwrap();
    assert!(first.snapshot.load().agenda.is_empty());

    let due = create(&first, "public", true).await;
    let cached_until = due + i64::from(STAGING);
    assert_eq!(both_at("public", due).await, "current staged");
    assert_eq!(both_at("public", cached_until - 1).await, "current staged");
    assert_eq!(both_at("public", cached_until).await, "previous current");
    let due = due + i64::from(DAY);
    assert_eq!(both_at("public", due - 1).await, "previous current");
    assert_eq!(both_at("public", due).await, "previous current staged");

    let restarted = store.open().await;
    assert!(restarted.take_due_steps(due + i64::from(STAGING)).await);
    assert_eq!(states(&restarted, "public"), "previous previous current");
}

#[tokio::test]
async fn replicas_on_sqlite_rotate_once() {
    replicas_rotate_once(&Store::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_on_postgres_rotate_once() {
    replicas_rotate_once(&Store::on(&Postgres::start())).await;
}

#[tokio::test]
async fn the_schedule_undoes_nothing_that_the_admin_did() {
    let store = Store::sqlite();
    let custody = store.open().await;
    let due = create(&custody, "k", true).await;
    let rotate = async |activate: Option<bool>| {
        custody
            .rotate_key("k", &new_key("ecdsa-p256"), activate)
            .await
            .unwrap()
    };
    let at = async |now| {
        assert!(custody.take_due_steps(now).await);
        states(&custody, "k")
    };

    assert_eq!(rotate(None).await.activations.len(), 1);
    custody.set_retired("k", 2, true).await.unwrap();
    custody.set_retired("k", 2, false).await.unwrap();
    assert_eq!(at(due - 1).await, "current staged");

    rotate(None).await;
    rotate(Some(true)).await;
    assert_eq!(at(due - 1).await, "previous staged staged current");

    rotate(None).await;
    custody.set_retired("k", 4, true).await.unwrap();
    assert_eq!(
        at(i64::MAX / 2).await,
        "previous staged staged retired staged"
    );
    // A disabled key has no version that could sign meanwhile.
    let key = rotate(None).await;
    assert_eq!((key.current_version, key.activations.len()), (6, 0));
}

#[tokio::test]
async fn a_key_with_too_many_versions_stops_rotating() {
    let store = Store::sqlite();
    let custody = store.open().await;
    create(&custody, "k", false).await;
    let key = custody.key("k").unwrap();
    let rotates_with = |count| {
        let key = StoredKey {
            name: key.name.clone(),
            versions: key.versions.clone(),
            unreadable: vec![0; count - 1],
            activations: Vec::new(),
            jwks_json: Default::default(),
            ..*key
        };
        next_step(&key).is_some()
    };
    assert!(rotates_with(MAX_VERSIONS - 1) && !rotates_with(MAX_VERSIONS));
}
