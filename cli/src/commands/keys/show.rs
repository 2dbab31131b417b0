//! Stored keys as text for people.

use std::time::Duration;

use eccd_proto::v1::{Key, ListKeysRequest, ListKeysResponse};

use crate::args::Globals;
use crate::commands::shared::pages::all_pages;
use crate::failure::Result;
use crate::output::{hex, print, print_json};
use crate::server::Server;
use crate::table;

pub async fn list(globals: &Globals, server: &Server) -> Result<()> {
    let keys = all_pages(async |page_token| {
        let request = ListKeysRequest {
            page_token,
            page_size: None,
        };
        let page = server.admin(async |admin| admin.list_keys(request).await);
        page.await.map(|page| (page.keys, page.next_page_token))
    });
    let keys = keys.await?;
    if globals.json {
        return print_json(&ListKeysResponse {
            keys,
            ..Default::default()
        });
    }
    let rows = keys.into_iter().map(|key| {
        let exportable = if key.exportable { "yes" } else { "no" };
        [
            key.name,
            key.algorithm,
            key.current_version.to_string(),
            key.versions.len().to_string(),
            exportable.into(),
        ]
    });
    print(table::titled(
        ["NAME", "ALGORITHM", "CURRENT", "VERSIONS", "EXPORTABLE"],
        rows,
        &[2, 3],
    ))
}

/// As `--rotation-period` takes it, and with no months, which are not whole days.
fn in_units(period: Duration) -> String {
    let mut left = period.as_secs();
    let parts = [(86_400, 'd'), (3600, 'h'), (60, 'm'), (1, 's')].map(|(length, unit)| {
        let count = left / length;
        left %= length;
        (count > 0).then(|| format!("{count}{unit}"))
    });
    parts.into_iter().flatten().collect()
}

pub fn describe(key: Key) -> String {
    let exportable = if key.exportable {
        "exportable"
    } else {
        "not exportable"
    };
    let period = key
        .rotation_period
        .and_then(|period| Duration::try_from(period).ok());
    let settings = [
        key.published.then(|| ", published".into()),
        key.protected.then(|| ", protected".into()),
        period.map(|period| format!(", rotates every {}", in_units(period))),
    ];
    let settings: String = settings.into_iter().flatten().collect();
    let waiting = key
        .versions
        .iter()
        .filter(|version| version.activates_at.is_some());
    let waiting = waiting.map(|version| {
        let time = table::time(version.activates_at);
        format!("version {}: becomes current at {time}\n", version.version)
    });
    let waiting: String = waiting.collect();
    let doomed = key.versions.iter().filter_map(|version| {
        let time = table::time(Some(version.deletes_at?));
        let number = version.version;
        Some(format!(
            "version {number}: will be deleted at {time}; `keys restore` cancels that\n"
        ))
    });
    let doomed: String = doomed.collect();
    let stateful = key.versions.iter().filter_map(|version| {
        let state = match (version.generated_percent?, version.signatures_left?) {
            _ if version.closed() => "closed; it only verifies".into(),
            (100, 0) => "exhausted".into(),
            (100, left) => format!("signatures left: {left}"),
            (percent, _) => format!("{percent}% generated"),
        };
        Some(format!("version {}: {state}\n", version.version))
    });
    let stateful: String = stateful.collect();
    let rows = key.versions.into_iter().map(|version| {
        [
            version.version.to_string(),
            version.state,
            table::time(version.created_at),
            table::time(version.last_used_at),
            hex(&version.public_key),
        ]
    });
    let versions = table::titled(
        ["VERSION", "STATE", "CREATED", "LAST USED", "PUBLIC KEY"],
        rows,
        &[0],
    );
    format!(
        "{}: {}, {exportable}{settings}\n{versions}{waiting}{doomed}{stateful}",
        key.name, key.algorithm
    )
}

#[cfg(test)]
mod tests {
    use eccd_proto::Timestamp;
    use eccd_proto::v1::KeyVersion;

    use super::*;

    #[test]
    fn a_pending_deletion_is_shown() {
        let version = KeyVersion {
            version: 2,
            deletes_at: Some(Timestamp {
                seconds: 86_400,
                nanos: 0,
            }),
            ..KeyVersion::default()
        };
        let shown = describe(Key {
            versions: vec![version],
            ..Key::default()
        });
        assert!(shown.contains("version 2: will be deleted at 1970-01-02T00:00:00Z"));
    }

    #[test]
    fn a_period_reads_as_it_is_typed() {
        for text in ["90d", "1d12h", "1h30m5s"] {
            assert_eq!(in_units(humantime::parse_duration(text).unwrap()), text);
        }
    }
}
