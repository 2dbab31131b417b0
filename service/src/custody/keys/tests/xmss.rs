use super::*;

#[tokio::test]
async fn a_rotation_takes_effect_once_the_new_version_can_sign() {
    use State::*;
    let mut store = Store::sqlite();
    let custody = open_with_xmss_key(&mut store).await;
    let states = |key: &StoredKey| Vec::from_iter(key.versions.iter().map(|version| version.state));
    let rotate = async || {
        custody
            .rotate_key("k", &new_xmss_key(&custody), true)
            .await
            .unwrap()
    };

    let key = rotate().await;
    assert_eq!(states(&key), [Current, Staged]);
    assert_eq!(states(&*custody.generate(key).await), [Previous, Current]);

    let key = rotate().await;
    custody.activate_key("k", 1).await.unwrap();
    let key = custody.generate(key).await;
    assert!(key.versions[2].is_generated());
    assert_eq!(states(&key), [Current, Previous, Staged]);
}

#[tokio::test]
async fn a_signer_with_leaves_in_hand_stops_when_the_store_goes_back() {
    let mut store = Store::sqlite();
    let custody = open_with_xmss_key(&mut store).await;
    let key = custody.key("k").unwrap();
    let signer = custody.xmss_signer(&key.name, &key.versions[0]).unwrap();
    let PrivateKey::Xmss(state) = &*key.versions[0].key else {
        panic!("an XMSS key")
    };
    while state.leaves_in_hand() == 0 {
        signer.clone().next_leaf().await.unwrap();
    }
    custody.note_rollback();
    assert!(signer.next_leaf().await.is_err());
}
