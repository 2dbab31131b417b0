//! Listings that come in pages.

use crate::failure::Result;

/// The items of a listing. `page` gives some, and the token of the next page.
pub async fn all_pages<T>(
    page: impl AsyncFn(String) -> Result<(Vec<T>, String)>,
) -> Result<Vec<T>> {
    let (mut all, mut next) = page(String::new()).await?;
    while !next.is_empty() {
        let (items, token) = page(next).await?;
        all.extend(items);
        next = token;
    }
    Ok(all)
}
