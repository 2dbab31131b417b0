//! A revocation takes effect whatever else goes wrong, or else the token stops with the rest.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use eccd_engine::Access;

use super::*;
use crate::access::Caller;

fn admin_token(store: &Store) -> String {
    std::fs::read_to_string(store.file("admin.token"))
        .unwrap()
        .trim()
        .into()
}

#[tokio::test]
async fn an_unread_store_stops_keys_and_scoped_tokens_until_it_is_back() {
    let mut store = Store::sqlite();
    store.config.max_staleness = Duration::from_secs(2);
    let custody = store.open().await;
    fill(&custody).await;
    let token = new_token(&custody, "t").await;
    eventually(async || !custody.is_stale()).await;
    let open_stream = Caller::authenticate(&custody, &token).unwrap();

    let hide = "ALTER TABLE store RENAME TO hidden";
    store.db().await.run(hide).await.unwrap();
    eventually(async || custody.is_stale()).await;
    assert!(custody.age() > store.config.max_staleness);
    assert_eq!(reason(custody.key("a")), Reason::StoreUnavailable);
    assert_eq!(reason(open_stream.confirm()), Reason::StoreUnavailable);
    // It may still run jobs on keys of its own.
    let admin = admin_token(&store);
    eventually(async || Caller::authenticate(&custody, &admin).is_ok()).await;
    let admin = Caller::authenticate(&custody, &admin).unwrap();
    let jwks = crate::admin::get_jwks(admin, Default::default()).await;
    assert_eq!(reason(jwks), Reason::StoreUnavailable);

    let show = "ALTER TABLE hidden RENAME TO store";
    store.db().await.run(show).await.unwrap();
    eventually(async || custody.key("a").is_ok() && open_stream.confirm().is_ok()).await;
}

#[tokio::test]
async fn an_admin_token_does_not_outlast_its_file() {
    let mut store = Store::sqlite();
    store.config.max_staleness = Duration::from_secs(1);
    let (custody, token) = (store.open().await, admin_token(&store));
    std::fs::remove_file(store.file("admin.token")).unwrap();
    eventually(async || custody.bearer(&token).is_err()).await;
    std::fs::write(store.file("admin.token"), &token).unwrap();
    eventually(async || custody.bearer(&token).is_ok()).await;
}

#[tokio::test]
async fn following_goes_on_after_a_panic() {
    let store = Store::sqlite();
    let (here, there) = (store.open().await, store.open().await);
    let tokens = [new_token(&there, "t").await, admin_token(&store)];
    there.traps.link.0.store(2, SeqCst);
    there.traps.admin_token.0.store(2, SeqCst);
    eventually(async || there.traps.link.0.load(SeqCst) == 0).await;
    here.revoke(&ADMIN, Kind::Token, "t").await.unwrap();
    crate::custody::store::replace_admin_token(&store.config).unwrap();
    for token in tokens {
        eventually(async || there.bearer(&token).is_err()).await;
        assert_eq!(reason(there.bearer(&token)), Reason::InvalidToken);
    }
}

#[tokio::test]
async fn xmss_generation_and_signing_go_on_after_a_panic() {
    let mut store = Store::sqlite();
    store.config.allow_xmss_signing = true;
    let custody = store.open().await;
    let key = custody
        .create_key("k", &new_xmss_key(&custody), false, PLAIN)
        .await;
    custody.traps.tree.0.store(1, SeqCst);
    custody.generate(key.unwrap()).await;
    eventually(async || custody.key("k").unwrap().versions[0].is_generated()).await;

    let key = custody.key("k").unwrap();
    let signer = custody.xmss_signer(&key.name, &key.versions[0]).unwrap();
    custody.traps.tree.0.store(1, SeqCst);
    assert_eq!(reason(signer.clone().next_leaf().await), Reason::Internal);
    eventually(async || signer.clone().next_leaf().await.is_ok()).await;
}

#[tokio::test]
async fn a_revocation_does_not_queue_behind_other_errands() {
    let store = Store::sqlite();
    let custody = store.open().await;
    new_token(&custody, "t").await;
    let (held, served) = (custody.link.lock().await, Arc::new(AtomicUsize::new(0)));
    for errand in [Errand::Xmss, Errand::LookUp, Errand::Change].repeat(100) {
        let (custody, served) = (custody.clone(), served.clone());
        tokio::spawn(async move {
            custody.read_changes(errand).await.unwrap();
            served.fetch_add(1, SeqCst);
        });
    }
    tokio::time::sleep(Duration::from_millis(50)).await;
    drop(held);
    custody.revoke(&ADMIN, Kind::Token, "t").await.unwrap();
    assert!(served.load(SeqCst) < 10);
}
