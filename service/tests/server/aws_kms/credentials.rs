//! Signature Version 4, and the life of a credential.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::support::{Headers, Kms, headers, send, signing, verdict};
use crate::http::{Http, until};
use crate::program::Home;

const REFUSED: &str = "UnrecognizedClientException";

#[tokio::test]
async fn a_signature_covers_the_body_the_operation_the_host_and_the_time() {
    let home = Home::new(&["--require-token"]);
    let mut server = home.start();
    server.admin.create_key("k", "ed25519").await;
    let kms = Kms::manager(&server.admin, "app", "*").await;
    let (body, now) = (signing("alias/k").to_string(), SystemTime::now());
    let mut http = Http::connect(kms.address).await;
    let mut judge =
        async |headers: Headers, body: &str| verdict(&send(&mut http, &headers, body).await);
    let signed = |kms: &Kms, edit: &dyn Fn(&mut Headers)| {
        let mut headers = headers("Sign", now);
        edit(&mut headers);
        kms.sign(headers, body.as_bytes())
    };
    let good = signed(&kms, &|_| ());
    assert_eq!(judge(good.clone(), &body).await, "OK");
    assert_eq!(
        judge(good.clone(), &body.replace("aGk=", "aGo=")).await,
        REFUSED
    );
    let cause = server.record("action", "refusal")["cause"].take();
    assert_eq!(cause, "the signature is not that of token:app");

    let earlier = headers("Sign", now - Duration::from_secs(1))["x-amz-date"].clone();
    let cut = &good["authorization"][..good["authorization"].len() - 2];
    for (name, value, expected) in [
        ("x-amz-target", "TrentService.Verify", REFUSED),
        ("host", "127.0.0.1", REFUSED),
        ("x-amz-security-token", "session", REFUSED),
        (
            "x-amz-content-sha256",
            "UNSIGNED-PAYLOAD",
            "InvalidSignatureException",
        ),
        ("x-amz-date", "yesterday", "IncompleteSignatureException"),
        ("authorization", cut, "IncompleteSignatureException"),
        (
            "authorization",
            &format!("Bearer {}", home.admin_token()),
            "IncompleteSignatureException",
        ),
        ("origin", "https://example.com", "AccessDeniedException"),
        ("user-agent", "unsigned", "OK"),
    ] {
        let mut changed = good.clone();
        changed.insert(name, value.into());
        assert_eq!(judge(changed, &body).await, expected, "{name}: {value}");
    }
    let mut changed = good.clone();
    changed.insert("x-amz-date", earlier);
    assert_ne!(judge(changed, &body).await, "OK");
    let unsigned = judge(headers("Sign", now), &body).await;
    assert_eq!(unsigned, "MissingAuthenticationTokenException");

    for name in ["host", "x-amz-target"] {
        let mut added_later = signed(&kms, &|headers| drop(headers.remove(name)));
        added_later.insert(name, good[name].clone());
        assert_eq!(
            judge(added_later, &body).await,
            "IncompleteSignatureException"
        );
    }
    let mut spaced = signed(&kms, &|headers| {
        drop(headers.insert("x-note", "a b".into()))
    });
    spaced.insert("x-note", " a   b ".into());
    assert_eq!(judge(spaced, &body).await, "OK");
    let hour = Duration::from_secs(3600);
    for time in [now - hour, now + hour] {
        let off = kms.sign(headers("Sign", time), body.as_bytes());
        assert_eq!(judge(off, &body).await, "InvalidSignatureException");
    }

    let other = Kms::manager(&server.admin, "other", "*").await;
    for (kms, expected) in [
        (
            Kms {
                service: "s3",
                ..kms.clone()
            },
            "InvalidSignatureException",
        ),
        (
            Kms {
                region: "\"",
                ..kms.clone()
            },
            "InvalidSignatureException",
        ),
        (
            Kms {
                region: "us-east-2",
                ..kms.clone()
            },
            "OK",
        ),
        (
            Kms {
                secret: other.secret,
                ..kms.clone()
            },
            REFUSED,
        ),
        (
            Kms {
                access_key_id: "AKIAEXAMPLE".into(),
                ..kms.clone()
            },
            REFUSED,
        ),
        (kms.clone(), "OK"),
    ] {
        assert_eq!(judge(signed(&kms, &|_| ()), &body).await, expected);
    }
    assert!(!server.kill().concat().contains(&kms.secret));
}

#[tokio::test]
async fn credentials_end_with_their_token_and_outlast_a_restart() {
    let home = Home::new(&[]);
    let server = home.start();
    let admin = &server.admin;
    admin.create_key("k", "ed25519").await;
    let token = |name| json!({"name": name, "keys": ["k"], "jobs": ["sign"]});
    let (kept, revoked) = (
        Kms::new(admin, token("kept")).await,
        Kms::new(admin, token("revoked")).await,
    );
    let body = signing("alias/k").to_string();
    let captured = revoked.sign(headers("Sign", SystemTime::now()), body.as_bytes());
    let mut http = Http::connect(revoked.address).await;
    assert_eq!(verdict(&send(&mut http, &captured, &body).await), "OK");
    admin.ok("DELETE /v1/tokens/revoked", Value::Null).await;
    Kms::new(admin, token("revoked")).await;
    let replayed = send(&mut http, &captured, &body).await;
    assert_eq!(verdict(&replayed), REFUSED);
    let guessed = Kms {
        secret: "guess".into(),
        ..kept.clone()
    };
    assert_eq!(
        guessed.send("Sign", signing("alias/k")).await.body,
        replayed.body
    );

    let mut brief = token("brief");
    brief["ttl"] = "1s".into();
    let brief = Kms::new(admin, brief).await;
    until(async || brief.verdict("Sign", signing("alias/k")).await == REFUSED).await;

    let id = kept.id_of("alias/k").await;
    drop(server);
    let server = home.start();
    let kept = Kms {
        address: server.address(),
        ..kept
    };
    kept.ok("Sign", signing(&id)).await;
}
