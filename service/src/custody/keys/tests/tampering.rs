//! What someone who reads or writes the database, and lacks the master key, can get.

use super::*;

#[tokio::test]
async fn the_files_hold_no_secret_and_forget_a_deleted_key() {
    let store = Store::sqlite();
    let custody = store.open().await;
    let key = new_key("ed25519");
    custody.create_key("a", &key, true, PLAIN).await.unwrap();
    let token = new_token(&custody, "t").await;
    let sealed = store
        .db()
        .await
        .key("a")
        .await
        .unwrap()
        .versions
        .remove(0)
        .sealed;
    // Another process reads them: closing a file here would drop SQLite's locks on it.
    let on_disk = |bytes: &[u8]| {
        let files = std::process::Command::new("cat")
            .args([store.file("keys.db"), store.file("keys.db-wal")])
            .output();
        files
            .unwrap()
            .stdout
            .windows(bytes.len())
            .any(|window| window == bytes)
    };
    assert!(on_disk(&sealed));
    assert!(
        !on_disk(key.secret())
            && !on_disk(token.as_bytes())
            && !on_disk(&crate::primitives::digest(token.as_bytes()))
    );
    custody.delete_key("a", None).await.unwrap();
    assert!(!on_disk(&sealed));
}

#[tokio::test]
async fn a_key_opens_only_under_its_own_name_version_algorithm_and_flag() {
    for statement in [
        "UPDATE key_versions SET sealed = (SELECT sealed FROM key_versions WHERE name = 'b') WHERE name = 'a'",
        "UPDATE key_versions SET version = 2 WHERE name = 'a'; UPDATE keys SET current_version = 2 WHERE name = 'a'",
        "UPDATE keys SET algorithm = 'x25519' WHERE name = 'a'",
        "UPDATE keys SET exportable = 1 WHERE name = 'a'",
        "UPDATE key_versions SET sealed = x'00' WHERE name = 'a'",
    ] {
        let store = Store::sqlite();
        let custody = store.open().await;
        for name in ["a", "b"] {
            custody
                .create_key(name, &new_key("hpke-x25519"), false, PLAIN)
                .await
                .unwrap();
        }
        store.db().await.run(statement).await.unwrap();
        let custody = store.open().await;
        let key = custody.key("a").unwrap();
        assert_eq!(
            reason(key.version(None)),
            Reason::KeyUnreadable,
            "{statement}"
        );
        let rotated = custody
            .rotate_key("a", &new_key(key.algorithm.name()), true)
            .await;
        assert_eq!(reason(rotated), Reason::KeyUnreadable);
        assert!(custody.key("b").unwrap().version(None).is_ok());
        custody.delete_key("a", None).await.unwrap();
    }
}

#[tokio::test]
async fn a_running_replica_does_not_take_up_an_altered_flag() {
    let store = Store::sqlite();
    let custody = store.open().await;
    custody
        .create_key("a", &new_key("ed25519"), false, PLAIN)
        .await
        .unwrap();
    let flip = "UPDATE keys SET exportable = 1, revision = 2; UPDATE store SET revision = 2";
    store.db().await.run(flip).await.unwrap();
    custody.refresh().await.unwrap();
    assert_eq!(
        reason(custody.key("a").unwrap().version(None)),
        Reason::KeyUnreadable
    );
}

#[tokio::test]
async fn an_altered_token_is_void() {
    for statement in [
        "UPDATE tokens SET key_scope = '*'",
        "UPDATE tokens SET job_scope = '*'",
        "UPDATE tokens SET expires_ms = 99999999999999",
        "UPDATE tokens SET name = 'other'",
    ] {
        let store = Store::sqlite();
        let token = new_token(&*store.open().await, "t").await;
        assert!(store.open().await.bearer(&token).is_ok());
        store.db().await.run(statement).await.unwrap();
        assert_eq!(
            reason(store.open().await.bearer(&token)),
            Reason::InvalidToken,
            "{statement}"
        );
    }
}
