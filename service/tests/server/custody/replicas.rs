//! Two servers on one PostgreSQL.

use eccd_testing::Postgres;
use serde_json::{Value, json};

use super::support::*;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn changes_reach_the_other_replica_and_jobs_outlast_the_database() {
    let postgres = Postgres::start();
    let home = Home::new(&["--database-url", &postgres.url()]);
    let (first, second) = (home.start(), home.start());
    let (here, there) = (&first.admin, &second.admin);
    assert!(!home.path().join("keys.db").exists());

    here.create_key("k", "ed25519").await;
    there.change("k", "rotate", Value::Null).await;
    let signer = there.with(
        here.create_token("t", &["k"], &["sign"])
            .await
            .token
            .as_deref(),
    );
    eventually(async || signer.sign_verdict("k").await == "200").await;
    let signed = here.sign("k").await;
    assert_eq!(
        (&signer.sign("k").await, &signed["key_version"]),
        (&signed, &json!(2))
    );

    postgres.stop();
    assert_eq!(
        here.verdict("POST /v1/keys/k/rotate", Value::Null).await,
        "503 STORE_UNAVAILABLE"
    );
    assert_eq!(
        here.verdict("DELETE /v1/tokens/t", Value::Null).await,
        "503 STORE_UNAVAILABLE"
    );
    assert_eq!(signer.sign("k").await, signed);
    there.get("/v1/jwks").await;

    postgres.resume();
    assert!(home.run(&["rotate-master-key"]).status.success());
    here.ok("DELETE /v1/tokens/t", Value::Null).await;
    eventually(async || signer.sign_verdict("k").await == "401 INVALID_TOKEN").await;
    assert_eq!(there.sign("k").await, signed);
    here.ok("DELETE /v1/keys/k", Value::Null).await;
    eventually(async || there.sign_verdict("k").await == "404 KEY_NOT_FOUND").await;
    assert_eq!(postgres.sql("SELECT count(*) FROM key_versions"), "0");
    assert!(second.kill().concat().contains("cannot follow changes"));
}

#[test]
fn a_bad_database_url_stops_the_start_and_is_not_shown() {
    for url in [
        "mysql://u:hunter2@127.0.0.1/db",
        "postgres://u:hunter2@127.0.0.1:port/db",
        "postgres:///db?host=/nonexistent&sslpassword=hunter2",
    ] {
        let output = Home::new(&["--database-url", url]).run(&[]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success()
                && message.contains("database")
                && !message.contains("hunter2"),
            "{message}"
        );
    }
}
