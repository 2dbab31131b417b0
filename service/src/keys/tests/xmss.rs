use super::*;

#[tokio::test]
async fn a_rotation_takes_effect_once_the_new_version_can_sign() {
    use State::*;
    let mut store = Store::sqlite();
    store.config.allow_xmss_signing = true;
    let custody = store.open().await;
    let states = |key: &StoredKey| Vec::from_iter(key.versions.iter().map(|version| version.state));
    let rotate = async || {
        custody
            .rotate_key("k", &new_xmss_key(&custody), true)
            .await
            .unwrap()
    };
    let key = custody
        .create_key("k", &new_xmss_key(&custody), false)
        .await;
    custody.generate(key.unwrap()).await;

    let key = rotate().await;
    assert_eq!(states(&key), [Current, Staged]);
    assert_eq!(states(&*custody.generate(key).await), [Previous, Current]);

    let key = rotate().await;
    custody.activate_key("k", 1).await.unwrap();
    let key = custody.generate(key).await;
    assert!(key.versions[2].is_generated());
    assert_eq!(states(&key), [Current, Previous, Staged]);
}
