//! Proves that a backup opens, with no restore.

use std::path::Path;

use super::{Contents, Db, Paths, StoreConfig, StoreError};

/// Checks that the file is whole and that the master key decrypts every record. Writes nothing.
pub async fn verify_backup(config: &StoreConfig, file: &Path) -> Result<Contents, StoreError> {
    let (mut db, head) = Db::open_backup(file).await?;
    let data_keys = Paths::of(config)?.master_key.unlock(&head).await?;
    let (mut revision, mut contents) = (0, Contents::default());
    let (mut faults, mut first) = (0, None);
    let mut damaged = |record: String| {
        faults += 1;
        first.get_or_insert(record);
    };
    while let Some(page) = db.next_page(&mut revision, head.mark.revision).await? {
        for key in page.keys.iter().filter(|key| !key.versions.is_empty()) {
            contents.keys += 1;
            contents.xmss_keys += usize::from(key.xmss_set().is_some());
            let sealed = key
                .versions
                .iter()
                .filter(|version| key.open(version, &data_keys).is_none());
            let missing = key
                .position(key.current_version)
                .is_none()
                .then_some(key.current_version);
            for number in sealed.map(|version| version.version).chain(missing) {
                damaged(format!("version {number} of the key {:?}", key.name));
            }
        }
        for token in page.tokens.iter().filter(|token| !token.sealed.is_empty()) {
            contents.count_token(token);
            if data_keys.open(&token.binding(), &token.sealed).is_none() {
                damaged(format!("the token {:?}", token.name));
            }
        }
    }
    db.close().await?;
    match first {
        Some(first) => Err(StoreError::DamagedBackup(file.to_owned(), faults, first)),
        None => Ok(contents),
    }
}
