//! When a session logs in, on a paused clock.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::sleep;

use crate::client::Error;
use crate::client::session::Session;
use crate::v1::LoginResponse;

const SECOND: Duration = Duration::from_secs(1);

/// A login takes a second, and gives its own number as a token for 100.
#[derive(Default)]
struct Issuer {
    logins: AtomicUsize,
    is_down: AtomicBool,
}

fn start() -> (Arc<Issuer>, Arc<Session>) {
    let issuer = Arc::new(Issuer::default());
    let shared = issuer.clone();
    let session = Session::new(move || {
        let (number, is_down) = (
            shared.logins.fetch_add(1, SeqCst) + 1,
            shared.is_down.load(SeqCst),
        );
        Box::pin(async move {
            sleep(SECOND).await;
            let answer = LoginResponse {
                token: number.to_string(),
                // A server whose clock is decades behind.
                expires_at: Some(Default::default()),
                ttl: (100 * SECOND).try_into().ok(),
            };
            (!is_down)
                .then_some(answer)
                .ok_or(Error::disconnected("down"))
        })
    });
    (issuer, session)
}

#[tokio::test(start_paused = true)]
async fn callers_share_one_login_and_do_not_wait_for_the_next() {
    let (issuer, session) = start();
    // The caller that starts a login may leave.
    assert!(
        tokio::time::timeout(SECOND / 2, session.token())
            .await
            .is_err()
    );
    for (pause, expected) in [(0, "1"), (40, "1"), (20, "1"), (2, "2"), (200, "3")] {
        sleep(pause * SECOND).await;
        for token in join_all((0..10).map(|_| session.token())).await {
            assert_eq!(token.unwrap(), format!("Bearer {expected}"));
        }
    }
    assert_eq!(issuer.logins.load(SeqCst), 3);
}

#[tokio::test(start_paused = true)]
async fn a_failed_login_fails_calls_only_once_the_old_token_has_ended() {
    let (issuer, session) = start();
    session.token().await.unwrap();
    issuer.is_down.store(true, SeqCst);
    for _ in 0..980 {
        sleep(SECOND / 10).await;
        assert_eq!(session.token().await.unwrap(), "Bearer 1");
    }
    assert!((3..30).contains(&issuer.logins.load(SeqCst)));
    sleep(2 * SECOND).await;
    assert_eq!(session.token().await.unwrap_err().message, "down");
    issuer.is_down.store(false, SeqCst);
    sleep(2 * SECOND).await;
    assert_ne!(session.token().await.unwrap(), "Bearer 1");
}

#[tokio::test(start_paused = true)]
async fn a_refused_token_is_replaced_once() {
    let (_, session) = start();
    let first = session.token().await.unwrap();
    for _ in 0..2 {
        session.forget(&first);
        assert_eq!(session.token().await.unwrap(), "Bearer 2");
    }
}
