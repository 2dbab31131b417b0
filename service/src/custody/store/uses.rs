//! When versions were last used. Replicas exchange this in rounds, apart from the revisions.

use super::sql::query;
use super::{Db, StoreError};
use crate::clock::now_seconds;

pub(crate) struct Use {
    pub name: String,
    pub version: u32,
    pub time: i64,
}

impl Db {
    /// The first and the last round above `after` that a row still has.
    async fn use_rounds(&mut self, after: i64) -> Result<Option<(i64, i64)>, StoreError> {
        let select = query(
            "SELECT (SELECT MIN(use_round) FROM key_versions WHERE use_round > $1),
                    (SELECT MAX(use_round) FROM key_versions)",
        );
        let row = self.fetch(select.number(after)).await?.pop();
        let row = row.filter(|row| !row.is_null(0));
        row.map(|row| Ok((row.number(0)?, row.number(1)?)))
            .transpose()
    }

    /// Reads up to `rounds` rounds above `*seen` and moves that on; `None` if there are none.
    pub async fn next_uses(
        &mut self,
        seen: &mut i64,
        rounds: i64,
    ) -> Result<Option<Vec<Use>>, StoreError> {
        let Some((first, last)) = self.use_rounds(*seen).await? else {
            return Ok(None);
        };
        let last = last.min(first.saturating_add(rounds - 1));
        let select = query(
            "SELECT name, version, last_used FROM key_versions
             WHERE use_round > $1 AND use_round <= $2",
        );
        let rows = self.fetch(select.number(*seen).number(last)).await?;
        let read = rows.iter().map(|row| {
            Ok(Use {
                name: row.text(0)?,
                version: row.number(1)?,
                time: row.number(2)?,
            })
        });
        *seen = last;
        read.collect::<Result<_, _>>().map(Some)
    }

    /// Under the write lock. The clock keeps a round's number from coming again once its rows have
    /// been deleted or lost.
    pub async fn put_uses(&mut self, uses: &[Use]) -> Result<(), StoreError> {
        let last = self.use_rounds(0).await?.map_or(0, |(_, last)| last);
        let round = last.saturating_add(1).max(now_seconds());
        let (mut update, mut tuples) = (query("").number(round), Vec::new());
        for used in uses {
            let [name, version, time] = [1, 2, 3].map(|place| update.values.len() + place);
            tuples.push(format!("(${name}, ${version}, ${time})"));
            update = update
                .text(&used.name)
                .number(used.version)
                .number(used.time);
        }
        update.text = format!(
            "UPDATE key_versions SET use_round = $1, last_used = column3 FROM (VALUES {}) AS fresh
             WHERE name = column1 AND version = column2 AND last_used < column3",
            tuples.join(", ")
        )
        .into();
        self.execute(update).await
    }
}
