use std::fs;

use base64ct::{Base64, Encoding};

use super::*;
use crate::custody::store::{KeyPlace, rotate_master_key};

fn file_of(place: KeyPlace) -> std::path::PathBuf {
    match place {
        KeyPlace::File(path) => path,
        KeyPlace::Command(_) => panic!("it is not a file"),
    }
}

#[tokio::test]
async fn a_missing_or_wrong_master_key_stops_the_start_and_changes_nothing() {
    let store = Store::sqlite();
    let custody = store.open().await;
    fill(&custody).await;
    let path = store.file("master.key");
    let right = fs::read(&path).unwrap();

    fs::remove_file(&path).unwrap();
    assert!(matches!(
        store.try_open().await,
        Err(StoreError::MissingMasterKey(_))
    ));
    assert!(!path.exists());
    fs::write(&path, "ab".repeat(32)).unwrap();
    assert!(matches!(
        store.try_open().await,
        Err(StoreError::WrongMasterKey(_))
    ));
    assert!(matches!(
        rotate_master_key(&store.config, None).await,
        Err(StoreError::WrongMasterKey(_))
    ));
    for malformed in [
        String::new(),
        "ab".repeat(16),
        "correct horse battery staple....".into(),
    ] {
        fs::write(&path, malformed).unwrap();
        assert!(matches!(
            store.try_open().await,
            Err(StoreError::MalformedMasterKey(_))
        ));
    }
    fs::write(&path, right).unwrap();
    assert_eq!(contents(&*store.open().await), contents(&custody));
}

#[tokio::test]
async fn the_master_key_and_admin_token_are_read_as_people_save_them() {
    let store = Store::sqlite();
    let key = [0xfb; 32];
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    for (master, admin) in [
        (key.to_vec(), b"sixteen-letters!".to_vec()),
        (
            format!("\u{feff}{}\r\n", "FB".repeat(32)).into(),
            "\u{feff}sixteen-letters!\r\n".into(),
        ),
        (
            utf16(&format!("\u{feff}{}\r\n", Base64::encode_string(&key))),
            utf16("\u{feff}sixteen-letters!\r\n"),
        ),
    ] {
        fs::write(store.file("master.key"), master).unwrap();
        fs::write(store.file("admin.token"), admin).unwrap();
        assert!(matches!(
            store.open().await.bearer("sixteen-letters!"),
            Ok(Bearer::Admin(_))
        ));
    }
    for weak in ["", "\n", "short", "two words, and long enough"] {
        fs::write(store.file("admin.token"), weak).unwrap();
        assert!(matches!(
            store.try_open().await,
            Err(StoreError::MalformedAdminToken(_))
        ));
    }
}

#[tokio::test]
async fn rotation_reseals_everything_under_a_running_server() {
    let store = Store::sqlite();
    let custody = store.open().await;
    fill(&custody).await;
    let (before, old_head) = (contents(&custody), store.db().await.head().await.unwrap());
    let old_data_key = custody.paths.master_key.unlock(&old_head).await.unwrap();

    let rotation = rotate_master_key(&store.config, None).await.unwrap();
    assert_eq!((rotation.resealed, rotation.damaged), (6, 0));
    assert_eq!(contents(&*store.open().await), before);
    let record = store.db().await.key("b").await.unwrap();
    assert!(
        old_data_key
            .open(&record.binding(1), &record.versions[0].sealed)
            .is_none()
    );

    custody
        .create_key("later", &new_key("ed25519"), false, PLAIN)
        .await
        .unwrap();
    assert_eq!(contents(&*store.open().await), contents(&custody));

    let kept = store::MasterKeyFile(file_of(rotation.old_key));
    assert!(kept.unlock(&old_head).is_ok());
    assert!(
        kept.unlock(&store.db().await.head().await.unwrap())
            .is_err()
    );
    let same = rotate_master_key(&store.config, Some(&file_of(rotation.new_key))).await;
    assert!(matches!(same, Err(StoreError::SameMasterKey(_))));
}

#[tokio::test]
async fn a_rotation_that_was_cut_off_leaves_a_store_that_opens() {
    for committed in [false, true] {
        let store = Store::sqlite();
        let custody = store.open().await;
        fill(&custody).await;
        let (before, pending) = (contents(&custody), store.file("master.key.new"));
        fs::write(&pending, "ab".repeat(32)).unwrap();
        if committed {
            rotate_master_key(&store.config, Some(&pending))
                .await
                .unwrap();
        }
        assert_eq!(contents(&*store.open().await), before);
        rotate_master_key(&store.config, None).await.unwrap();
        assert!(!pending.exists());
        assert_eq!(contents(&*store.open().await), before);
    }
}

#[tokio::test]
async fn a_rotation_that_fails_after_its_commit_names_the_new_key() {
    let mut store = Store::sqlite();
    // A name may have 255 bytes, which leaves room for `.new` and none for `.until-TIME`.
    let path = store.file(&"k".repeat(250));
    store.config.master_key_file = Some(path.clone());
    let custody = store.open().await;
    fill(&custody).await;
    let before = contents(&custody);
    let outcome = rotate_master_key(&store.config, None).await;
    let Err(StoreError::UnfinishedRotation(new_key_file, _)) = outcome else {
        panic!("the old key cannot have been kept");
    };
    fs::rename(file_of(new_key_file), path).unwrap();
    assert_eq!(contents(&*store.open().await), before);
}

#[tokio::test]
async fn rotation_follows_a_link_to_the_master_key() {
    let (store, elsewhere) = (Store::sqlite(), TempDir::new().unwrap());
    let (link, target) = (store.file("master.key"), elsewhere.path().join("key"));
    fs::write(&target, "ab".repeat(32)).unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    fill(&store.open().await).await;
    let rotation = rotate_master_key(&store.config, None).await.unwrap();
    assert!(link.is_symlink());
    assert_ne!(fs::read_to_string(target).unwrap(), "ab".repeat(32));
    assert!(!file_of(rotation.old_key).starts_with(store.directory.path()));
    assert_eq!(contents(&*store.open().await).len(), 6);
}

#[tokio::test]
async fn a_replica_without_the_new_master_key_serves_on_and_honours_revocations() {
    let mut store = Store::sqlite();
    let stale = store.open().await;
    stale
        .create_key("a", &new_key("ed25519"), false, PLAIN)
        .await
        .unwrap();
    let token = new_token(&stale, "t").await;
    new_token(&stale, "u").await;

    let next = store.file("next.key");
    rotate_master_key(&store.config, Some(&next)).await.unwrap();
    store.config.master_key_file = Some(next.clone());
    let current = store.open().await;
    current
        .rotate_key("a", &new_key("ed25519"), false)
        .await
        .unwrap();
    current.revoke(&ADMIN, Kind::Token, "t").await.unwrap();
    stale.revoke(&ADMIN, Kind::Token, "u").await.unwrap();

    assert!(matches!(
        stale.refresh().await,
        Err(StoreError::WrongMasterKey(_))
    ));
    assert_eq!(reason(stale.bearer(&token)), Reason::InvalidToken);
    assert!(stale.key("a").unwrap().version(None).is_ok());
    assert_eq!(
        reason(stale.key("a").unwrap().version(Some(2))),
        Reason::KeyUnreadable
    );
    assert_eq!(
        reason(
            stale
                .create_key("b", &new_key("ed25519"), false, PLAIN)
                .await
        ),
        Reason::StoreUnavailable
    );
    // The metric shows it, though reads succeed.
    eventually(async || stale.age() > stale.store_read.age() + Duration::from_secs(1)).await;

    fs::copy(next, store.file("master.key")).unwrap();
    stale.refresh().await.unwrap();
    current.refresh().await.unwrap();
    assert_eq!(contents(&stale), contents(&current));
}

/// The rotation is stopped as soon as it has committed its first step.
async fn changes_pass_a_rotation_that_then_resumes(store: &Store) {
    make_with_keys(store, KEYS).await;
    let custody = store.open().await;
    let (token, loaded) = (new_token(&custody, "t").await, custody.key("k1").unwrap());
    new_token(&custody, "kept").await;
    let old_keys = custody.link.lock().await.data_keys.clone();
    let is_rotating = async || {
        custody.refresh().await.unwrap();
        custody.link.lock().await.data_keys.is_rotating()
    };
    let meanwhile = async {
        eventually(is_rotating).await;
        custody.revoke(&ADMIN, Kind::Token, "t").await.unwrap();
    };
    tokio::select! {
        _ = rotate_master_key(&store.config, None) => panic!("the revocation waited for it"),
        () = meanwhile => {}
    }
    assert_eq!(reason(custody.bearer(&token)), Reason::InvalidToken);
    custody
        .rotate_key("k999", &new_key(algorithm(999)), true)
        .await
        .unwrap();
    assert!(is_rotating().await);
    assert_eq!(contents(&*store.open().await), contents(&custody));

    let rotation = rotate_master_key(&store.config, None).await.unwrap();
    assert_eq!((rotation.resealed, rotation.damaged), (KEYS as u64 + 2, 0));
    assert!(!is_rotating().await);
    assert!(
        Arc::ptr_eq(&custody.key("k1").unwrap(), &loaded),
        "it was loaded again"
    );
    assert_eq!(contents(&*store.open().await), contents(&custody));
    let last = store.db().await.key("k999").await.unwrap();
    assert!(
        old_keys
            .open(&last.binding(1), &last.versions[0].sealed)
            .is_none()
    );
}

#[tokio::test]
async fn a_rotation_on_sqlite_holds_up_no_revocation() {
    changes_pass_a_rotation_that_then_resumes(&Store::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_rotation_on_postgres_holds_up_no_revocation() {
    changes_pass_a_rotation_that_then_resumes(&Store::on(&Postgres::start())).await;
}

#[tokio::test]
async fn a_slow_master_key_command_holds_up_no_revocation_and_runs_once() {
    let mut store = Store::sqlite();
    let [key, runs, gate, next] = ["key", "runs", "gate", "next"].map(|name| store.file(name));
    fs::write(&key, "ab".repeat(32)).unwrap();
    let line = format!(
        "cd '{}' && echo >> runs && while [ -e gate ]; do sleep 0.05; done; cat key",
        store.directory.path().display()
    );
    store.config.master_key_command = Some(line.into());
    let custody = store.open().await;
    let token = new_token(&custody, "t").await;
    // The server sees the rotation only when it is over.
    let link = custody.link.lock().await;
    rotate_master_key(&store.config, Some(&next)).await.unwrap();
    fs::write(&runs, "").unwrap();
    fs::write(&gate, "").unwrap();
    drop(link);

    custody.revoke(&ADMIN, Kind::Token, "t").await.unwrap();
    assert_eq!(reason(custody.bearer(&token)), Reason::InvalidToken);
    assert!(matches!(
        custody.refresh().await,
        Err(StoreError::AwaitingMasterKey(_))
    ));
    fs::rename(next, key).unwrap();
    fs::remove_file(gate).unwrap();
    eventually(async || custody.refresh().await.is_ok()).await;
    new_token(&custody, "later").await;
    assert_eq!(fs::read(runs).unwrap(), b"\n");
}
