//! Nothing that was acknowledged is lost.

use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::support::*;
use crate::program::ECCD;

fn new_key(name: &str) -> String {
    json!({"name": name, "algorithm": "ed25519"}).to_string()
}

async fn assert_all_kept(admin: &Client, acknowledged: &[Value]) {
    for key in acknowledged {
        assert_eq!(
            admin.get(&format!("/v1/keys/{}", text(&key["name"]))).await,
            *key
        );
    }
}

#[tokio::test]
async fn kill_9_loses_no_acknowledged_key() {
    let (home, mut acknowledged) = (Home::new(&[]), Vec::new());
    for round in 0..6 {
        let process = home.start();
        let (sender, mut made) = tokio::sync::mpsc::unbounded_channel();
        for writer in 0..3 {
            let (admin, sender) = (process.admin.clone(), sender.clone());
            tokio::spawn(async move {
                for index in 0.. {
                    let name = format!("k{round}-{writer}-{index}");
                    let Some(answer) = admin.try_send("POST /v1/keys", new_key(&name)).await else {
                        return;
                    };
                    sender.send(answer).unwrap();
                }
            });
        }
        drop(sender);
        acknowledged.push(made.recv().await.unwrap());
        tokio::time::sleep(Duration::from_millis(7 * round)).await;
        drop(process);
        while made.recv_many(&mut acknowledged, 100).await > 0 {}
    }
    let (statuses, keys): (Vec<_>, Vec<_>) = acknowledged.into_iter().unzip();
    assert!(statuses.iter().all(|&status| status == 200));
    assert_all_kept(&home.start().admin, &keys).await;
}

#[tokio::test]
async fn kill_9_during_the_first_start_leaves_a_store_that_opens() {
    for first_sign in ["keys.db", "keys.db-wal", "master.key"] {
        let home = Home::new(&[]);
        let mut child = home
            .command()
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        while !home.path().join(first_sign).exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        child.kill().and_then(|()| child.wait()).unwrap();
        home.start().admin.create_key("k", "ed25519").await;
    }
}

/// A limit on the size of files fails writes as a full disk does, and needs no privilege.
#[tokio::test]
async fn a_full_disk_fails_changes_and_loses_nothing() {
    let home = Home::new(&[]);
    let limited = || {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"trap '' XFSZ; ulimit -f 200; exec "$0" "$@""#, ECCD]);
        home.start_with(&mut home.prepare(shell))
    };
    let (process, mut acknowledged) = (limited(), Vec::new());
    let refused = loop {
        let name = format!("k{}", acknowledged.len());
        match process
            .admin
            .try_send("POST /v1/keys", new_key(&name))
            .await
            .unwrap()
        {
            (200, key) if acknowledged.len() < 1000 => acknowledged.push(key),
            (status, answer) => {
                assert_eq!(
                    (status, text(&answer["error"]["reason"])),
                    (503, "STORE_UNAVAILABLE")
                );
                break name;
            }
        }
    };
    process.admin.sign("k0").await;
    assert_eq!(
        process.admin.sign_verdict(&refused).await,
        "404 KEY_NOT_FOUND"
    );
    drop(process);
    assert_all_kept(&limited().admin, &acknowledged).await;
    let process = home.start();
    assert_all_kept(&process.admin, &acknowledged).await;
    process.admin.create_key("later", "ed25519").await;
}
