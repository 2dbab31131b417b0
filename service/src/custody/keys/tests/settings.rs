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
