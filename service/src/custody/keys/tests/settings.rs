//! A key's settings, and what editing the database does to them.

use super::*;

async fn with_key(store: &Store, settings: KeySettings) -> Arc<Custody> {
    let custody = store.open().await;
    let key = new_key("ed25519");
    custody
        .create_key("a", &key, false, settings)
        .await
        .unwrap();
    custody
        .rotate_key("a", &new_key("ed25519"), true)
        .await
        .unwrap();
    custody
}

#[tokio::test]
async fn an_edited_setting_is_never_taken_up() {
    for (settings, edit) in [
        (PLAIN, "UPDATE key_versions SET published = 1"),
        (PLAIN, "UPDATE key_versions SET deletion_allowed = 1"),
        (PLAIN, "UPDATE key_versions SET rotation_period = 1"),
        (ALL_ON, "UPDATE key_versions SET protected = 0"),
        (ALL_ON, "UPDATE key_versions SET rotation_period = 1"),
        (
            ALL_ON,
            "UPDATE key_versions SET published = 0, protected = 0, rotation_period = 0",
        ),
    ] {
        let store = Store::sqlite();
        let running = with_key(&store, settings).await;
        let mut db = store.db().await;
        db.run(edit).await.unwrap();
        let announce = "UPDATE keys SET revision = 3; UPDATE store SET revision = 3";
        db.run(announce).await.unwrap();
        running.refresh().await.unwrap();
        assert_eq!(running.key("a").unwrap().settings, settings, "{edit}");
        if settings.protected {
            assert_eq!(
                reason(running.delete_key("a", None).await),
                Reason::KeyProtected
            );
        }

        let started = store.open().await;
        assert_eq!(started.key("a").unwrap().unreadable, [1, 2], "{edit}");
        assert!(started.published_key("a").unwrap().is_none());
        let sealed_anew = started.configure_key("a", SettingsChange::default()).await;
        assert_eq!(reason(sealed_anew), Reason::KeyUnreadable);
        if settings.protected && !edit.contains("protected") {
            assert_eq!(
                reason(started.delete_key("a", None).await),
                Reason::KeyProtected
            );
        }
    }
}

#[tokio::test]
async fn each_version_carries_the_settings() {
    let store = Store::sqlite();
    let protect = SettingsChange {
        protected: Some(true),
        ..SettingsChange::default()
    };
    with_key(&store, PLAIN)
        .await
        .configure_key("a", protect)
        .await
        .unwrap();
    let edit = "UPDATE key_versions SET protected = 0 WHERE version = 2";
    store.db().await.run(edit).await.unwrap();
    let custody = store.open().await;
    assert_eq!(custody.key("a").unwrap().unreadable, [2]);
    assert_eq!(
        reason(custody.delete_key("a", None).await),
        Reason::KeyProtected
    );
}

#[tokio::test]
async fn an_older_copy_of_one_row_loosens_nothing() {
    let store = Store::sqlite();
    let custody = with_key(
        &store,
        KeySettings {
            published: true,
            ..PLAIN
        },
    )
    .await;
    let mut db = store.db().await;
    db.run("CREATE TABLE old AS SELECT * FROM key_versions WHERE version = 2")
        .await
        .unwrap();
    let tighten = SettingsChange {
        published: Some(false),
        protected: Some(true),
        rotation_period: Some(DAY),
        ..SettingsChange::default()
    };
    let tight = custody.configure_key("a", tighten).await.unwrap().settings;
    db.run("REPLACE INTO key_versions SELECT * FROM old")
        .await
        .unwrap();
    let key = store.open().await.key("a").unwrap();
    assert_eq!((key.settings, key.versions.len()), (tight, 2));
}

#[tokio::test]
async fn a_replica_that_lacks_the_master_key_stops_publishing() {
    let mut store = Store::sqlite();
    store.config.max_staleness = Duration::from_secs(1);
    let custody = with_key(&store, ALL_ON).await;
    store::rotate_master_key(&store.config, Some(&store.file("next.key")))
        .await
        .unwrap();
    let is_refused = |name| custody.published_key(name).is_err();
    eventually(async || is_refused("a") && is_refused("missing") && custody.key("a").is_ok()).await;
}
