use futures_util::FutureExt;

use super::*;
use crate::custody::tokens::Token;
use crate::custody::turns::Length;

fn names(keys: Vec<Arc<StoredKey>>) -> Vec<Arc<str>> {
    keys.iter().map(|key| key.name.clone()).collect()
}

#[tokio::test]
async fn a_listing_gives_what_a_scan_would_and_looks_only_at_its_scope() {
    let store = Store::sqlite();
    make_with_keys(&store, 300).await;
    let custody = store.open().await;
    custody.delete_key("k12", None).await.unwrap();
    let snapshot = custody.snapshot.load();
    let mut all = Vec::from_iter((1..=300).map(|number| Arc::<str>::from(format!("k{number}"))));
    all.retain(|name| **name != *"k12");
    all.sort();
    for (patterns, only_prefixes) in [
        ("", true),
        ("*", true),
        ("k7 k299 k7 absent k1 k12", true),
        ("k29* k2 k1 k12* k29 k291 k1", true),
        ("k1 k1* k11* k3", true),
        ("*7 k20*", false),
        ("k1*1 k1*2 k15", false),
    ] {
        let holder =
            ADMIN.made(Token::new("t", rights(patterns), [0; 32], Vec::new().into()).into());
        let scope = &holder.token.rights.keys;
        for after in ["", "k1", "k120", "k29", "k295x", "z"] {
            for limit in [1, 7, usize::MAX] {
                let wanted = all
                    .iter()
                    .filter(|name| ***name > *after && scope.contains(name));
                let wanted = Vec::from_iter(wanted.take(limit).cloned());
                // One step for a name, and one for its version.
                let steps = if only_prefixes { 2 * wanted.len() } else { 600 };
                let found = snapshot.list_keys(Some(&holder), after, limit, steps);
                assert_eq!(found.map(names), Some(wanted), "{patterns} after {after}");
            }
        }
    }
    assert!(snapshot.list_keys(None, "", 7, 13).is_none());
}

#[tokio::test]
async fn long_listings_take_turns_and_delay_no_short_one() {
    let store = Store::sqlite();
    make_with_keys(&store, KEYS).await;
    let custody = store.open().await;
    let bearer = async |name, keys| {
        custody
            .bearer(&new_token_for(&custody, name, keys).await)
            .unwrap()
    };
    let (first, second) = (bearer("first", "*").await, bearer("second", "*").await);
    let narrow = bearer("narrow", "k7").await;
    let count = async |bearer, limit| {
        let listing = custody.list_keys(bearer, String::new(), limit, |keys| keys.len());
        listing.await
    };
    // A listing whose caller has hung up, and that goes on until the sender is dropped.
    let stall = |bearer| {
        let (sender, receiver) = std::sync::mpsc::channel::<()>();
        let listing = custody.in_turn(bearer, Length::Long, move |_| receiver.recv());
        assert!(listing.now_or_never().is_none());
        sender
    };
    let flood = [stall(&first), stall(&first), stall(&first)];
    assert_eq!(count(&second, usize::MAX).await, KEYS as usize);

    let _other = stall(&second);
    assert_eq!(count(&narrow, usize::MAX).await, 1);
    assert_eq!(count(&first, 1001).await, 1001);
    let third = count(&ADMIN, usize::MAX);
    let third = tokio::time::timeout(Duration::from_millis(200), third);
    assert!(third.await.is_err(), "three long listings ran at once");
    drop(flood);
    assert_eq!(count(&ADMIN, usize::MAX).await, KEYS as usize);
}
