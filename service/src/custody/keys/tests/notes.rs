//! Ids, aliases, descriptions and scheduled deletion. The tests say what time it is.

use super::*;
use crate::clock::now_seconds;
use crate::custody::keys::directory::version_id;
use crate::custody::keys::schedule::REPRIEVE;

fn place(name: &str, number: u32) -> Place {
    (name.into(), number)
}

async fn alias(custody: &Custody, name: &str, change: AliasChange) -> Result<()> {
    custody.change_alias(name, &change, |_| Ok(())).await
}

async fn create(custody: &Custody, name: &str) {
    let key = new_key("ed25519");
    custody.create_key(name, &key, false, PLAIN).await.unwrap();
}

async fn doom(custody: &Custody, name: &str, number: u32, time: i64) {
    let change = VersionChange::ScheduleDeletion(time);
    custody.change_version(name, number, change).await.unwrap();
}

fn next_week() -> i64 {
    now_seconds() + i64::from(7 * DAY)
}

#[test]
fn the_formula_for_ids_never_changes() {
    let id = version_id("k", 1, &[7; 32]);
    assert_eq!(
        base16ct::lower::encode_string(&id),
        "903397726dde465fbc4b895ee0a381d6"
    );
}

async fn replicas_agree(store: &Store) {
    let (first, second) = (store.open().await, store.open().await);
    for name in ["a", "b"] {
        create(&first, name).await;
    }
    let both = tokio::join!(
        alias(&first, "x", AliasChange::Create(place("a", 1))),
        alias(&second, "x", AliasChange::Create(place("b", 1))),
    );
    assert_ne!(both.0.is_ok(), both.1.is_ok());
    // The key that it joins is written before the one that it leaves, or after.
    for name in ["a", "b", "a"] {
        alias(&second, "x", AliasChange::Update(place(name, 1)))
            .await
            .unwrap();
        first.refresh().await.unwrap();
        assert_eq!(first.place_of_alias("x"), Ok(place(name, 1)));
    }
    let due = next_week();
    doom(&first, "b", 1, due + 9).await;
    assert!(
        alias(&first, "x", AliasChange::Update(place("b", 1)))
            .await
            .is_err()
    );
    assert_eq!(store.open().await.place_of_alias("x"), Ok(place("a", 1)));

    first
        .rotate_key("a", &new_key("ed25519"), true)
        .await
        .unwrap();
    let id = first.key("a").unwrap().versions[0].id;
    doom(&first, "a", 1, due + 1).await;
    doom(&first, "a", 2, due).await;
    second.refresh().await.unwrap();
    for (now, left) in [(due, 2), (due + 1, 1), (due + 1, 0)] {
        let before = store.db().await.head().await.unwrap().mark.revision;
        assert!(first.take_due_steps(now).await);
        let after = store.db().await.head().await.unwrap().mark.revision;
        assert_eq!(after - before, i64::from(left < 2));
        assert_eq!(first.key("a").map_or(0, |key| key.versions.len()), left);
    }
    // This one finds the steps taken.
    assert!(second.take_due_steps(due + 1).await);
    assert!(second.place_of(&id).is_err() && second.place_of_alias("x").is_err());
    assert!(second.key("a").is_err() && second.key("b").is_ok());
}

#[tokio::test]
async fn replicas_on_sqlite_agree_on_aliases_and_delete_once() {
    replicas_agree(&Store::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_on_postgres_agree_on_aliases_and_delete_once() {
    replicas_agree(&Store::on(&Postgres::start())).await;
}

#[tokio::test]
async fn notes_survive_a_new_master_key_and_a_restore_which_deletes_nothing_at_once() {
    let store = Store::sqlite();
    let custody = store.open().await;
    create(&custody, "k").await;
    let describe = VersionChange::Describe("for \0 releases".into());
    custody.change_version("k", 1, describe).await.unwrap();
    alias(&custody, "x", AliasChange::Create(place("k", 1)))
        .await
        .unwrap();
    doom(&custody, "k", 1, 1).await;
    let before = custody.key("k").unwrap().versions[0].clone();
    custody.close().await;
    let rotation = store::rotate_master_key(&store.config, None).await.unwrap();
    assert_eq!((rotation.resealed, rotation.damaged), (1, 0));
    store::backup(&store.config, &store.file("backup.db"))
        .await
        .unwrap();

    let copy = Store::sqlite();
    std::fs::copy(store.file("master.key"), copy.file("master.key")).unwrap();
    store::restore(&copy.config, &store.file("backup.db"))
        .await
        .unwrap();
    let restored = copy.open().await;
    assert!(
        restored
            .take_due_steps(restored.started_at + REPRIEVE - 1)
            .await
    );
    assert_eq!(restored.key("k").unwrap().versions[0].notes, before.notes);
    assert_eq!(restored.place_of(&before.id), restored.place_of_alias("x"));
    assert!(
        restored
            .take_due_steps(restored.started_at + REPRIEVE)
            .await
    );
    assert!(restored.key("k").is_err());
}

#[tokio::test]
async fn notes_that_were_written_in_the_database_count_for_nothing() {
    let store = Store::sqlite();
    let custody = store.open().await;
    for name in ["ours", "theirs"] {
        create(&custody, name).await;
    }
    alias(&custody, "x", AliasChange::Create(place("theirs", 1)))
        .await
        .unwrap();
    doom(&custody, "theirs", 1, next_week()).await;
    let swap = "UPDATE key_versions SET notes = CASE name WHEN 'theirs' THEN ''
                ELSE (SELECT MAX(notes) FROM key_versions) END";
    store.db().await.run(swap).await.unwrap();
    for name in ["ours", "theirs"] {
        // Any write has the rows read again.
        custody.set_retired(name, 1, true).await.unwrap();
    }
    assert_eq!(custody.place_of_alias("x"), Ok(place("theirs", 1)));
    assert!(!custody.take_due_steps(next_week()).await);
    let restarted = store.open().await;
    assert!(restarted.take_due_steps(next_week()).await && restarted.place_of_alias("x").is_err());
    for name in ["ours", "theirs"] {
        assert_eq!(restarted.key(name).unwrap().unreadable, [1]);
    }
}

#[tokio::test]
async fn an_older_row_neither_deletes_a_protected_key_nor_takes_an_alias_back() {
    let store = Store::sqlite();
    let custody = store.open().await;
    create(&custody, "k").await;
    custody
        .rotate_key("k", &new_key("ed25519"), true)
        .await
        .unwrap();
    alias(&custody, "x", AliasChange::Create(place("k", 1)))
        .await
        .unwrap();
    doom(&custody, "k", 1, next_week()).await;
    let keep = "CREATE TABLE old AS SELECT * FROM key_versions WHERE version = 1";
    store.db().await.run(keep).await.unwrap();
    let protect = SettingsChange {
        protected: Some(true),
        ..SettingsChange::default()
    };
    custody.configure_key("k", protect).await.unwrap();
    alias(&custody, "x", AliasChange::Update(place("k", 2)))
        .await
        .unwrap();
    let put_back =
        "DELETE FROM key_versions WHERE version = 1; INSERT INTO key_versions SELECT * FROM old";
    store.db().await.run(put_back).await.unwrap();

    let restarted = store.open().await;
    assert!(restarted.take_due_steps(next_week()).await);
    assert_eq!(restarted.key("k").unwrap().versions.len(), 2);
    assert_eq!(
        restarted.place_of_alias("x").unwrap_err().reason,
        Reason::KeyUnreadable
    );
    alias(&restarted, "x", AliasChange::Update(place("k", 2)))
        .await
        .unwrap();
    assert_eq!(restarted.place_of_alias("x"), Ok(place("k", 2)));
}

#[tokio::test]
async fn a_server_that_starts_finds_the_deletions_that_are_overdue() {
    let store = Store::sqlite();
    let custody = store.open().await;
    for (name, time) in [("late", 1), ("coming", next_week())] {
        create(&custody, name).await;
        doom(&custody, name, 1, time).await;
    }
    let started = store.open().await;
    assert_eq!(started.overdue_deletions(now_seconds()), [place("late", 1)]);
}
