//! Tokens and roles with a `rate`.

use std::time::Instant;

use serde_json::{Value, json};

use super::support::*;

const OVER: &str = "429 RATE_EXCEEDED";

#[tokio::test]
async fn a_request_above_the_rate_is_refused_whole_on_every_route() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ed25519").await;
    let requests = |jobs: usize| {
        let (sign, rows) = (json!({"sign": {"key": "k", "message": ""}}), vec![""; jobs]);
        [
            ("POST /v1/batch", json!({"jobs": vec![sign; jobs]})),
            (
                "POST /v1/bulk",
                json!({"job": {"sign": {"key": "k"}}, "columns": [{"field": "message", "values": rows}]}),
            ),
            (
                "POST /v1/transit/sign/k",
                json!({"batch_input": vec![json!({"input": ""}); jobs]}),
            ),
        ]
    };
    for (name, ((route, over), (_, within))) in requests(6).into_iter().zip(requests(5)).enumerate()
    {
        let app = admin
            .make_token(json!({"name": name.to_string(), "keys": ["k"], "jobs": ["*"], "rate": 5}))
            .await;
        assert_eq!(app.send(route, over).await.0, 429, "{route}");
        app.ok(route, within).await;
        assert_eq!(app.get("/v1/info").await["limits"]["max_batch_jobs"], 5);
    }
}

#[tokio::test]
async fn all_that_a_manager_made_share_its_allowance_and_nobody_else_does() {
    let (_server, admin) = fresh();
    admin.create_key("k", "ed25519").await;
    let lead = admin
        .make_token(
            json!({"name": "lead", "keys": ["k"], "jobs": ["sign"], "manage": ["k"], "rate": 2}),
        )
        .await;
    lead.put_role(json!({})).await;
    let team = [
        lead.create_token("t", &["k"], &["sign"]).await,
        lead.log_in("r").await,
        lead.log_in("r").await,
    ];
    let other = admin.create_token("other", &["k"], &["sign"]).await;
    let (started, mut served) = (Instant::now(), 0);
    for member in team.iter().cycle().take(60) {
        let verdict = member.sign_verdict("k").await;
        assert!(["200", OVER].contains(&&*verdict), "{verdict}");
        served += u64::from(verdict == "200");
        other.sign("k").await;
    }
    // True on a machine of any speed.
    assert!(
        (2..=2 + 2 * started.elapsed().as_millis() as u64 / 1000 + 1).contains(&served),
        "{served}"
    );
    lead.ok("DELETE /v1/tokens/t", Value::Null).await;
    eventually(async || team[1].sign_verdict("k").await == "200").await;
}
