//! The Rust client with a login or a rate, against a real server.

use std::path::PathBuf;
use std::time::Duration;

use eccd_proto::client::{Batcher, Client, Error, Login, Options, answer};
use eccd_proto::json;
use eccd_proto::v1::*;
use eccd_testing::{TestServer, metric};
use sha2::{Digest, Sha256};

struct Site {
    server: TestServer,
    admin: Client,
    jwt_file: PathBuf,
}

impl Site {
    /// The stored key `issuer` signs the JWTs that the role `r` admits.
    async fn start() -> Self {
        let server = TestServer::start(&[]).await;
        let options = Options::default().token(server.admin_token());
        let admin = Client::new(&server.url(), &options).unwrap();
        let key = CreateKeyRequest {
            name: "issuer".into(),
            algorithm: "ed25519".into(),
            ..Default::default()
        };
        admin.admin().create_key(key).await.unwrap();
        let jwt_file = server.directory().join("jwt");
        Self {
            server,
            admin,
            jwt_file,
        }
    }

    async fn put_role(&self, subject: &str, ttl: Duration, rate: Option<u32>) {
        let name = "issuer".into();
        let jwks = self
            .admin
            .admin()
            .get_key_jwks(GetKeyRequest { name })
            .await;
        let role = CreateRoleRequest {
            name: "r".into(),
            jobs: vec!["*".into()],
            ttl: ttl.try_into().ok(),
            rate,
            issuer: "i".into(),
            audience: "eccd".into(),
            subject: subject.into(),
            jwks: json::to_string(jwks.unwrap().get_ref()),
            ..Default::default()
        };
        self.admin.admin().create_role(role).await.unwrap();
    }

    async fn write_jwt(&self, subject: &str) -> String {
        let claims =
            serde_json::json!({"iss": "i", "aud": "eccd", "sub": subject, "exp": u32::MAX});
        let request = serde_json::json!({"key": "issuer", "claims": claims.to_string()});
        let request: JwtSignRequest = json::from_slice(request.to_string().as_bytes()).unwrap();
        let jwt = self.admin.call(request).await.unwrap().token + "\n";
        std::fs::write(&self.jwt_file, &jwt).unwrap();
        jwt
    }

    fn client(&self) -> Client {
        let login = Login::by_jwt_file("r", &self.jwt_file);
        Client::new(&self.server.url(), &Options::default().login(login)).unwrap()
    }

    fn count(&self, series: &str) -> usize {
        metric(&self.server.metrics_text(), series) as usize
    }

    fn hashed(&self) -> usize {
        self.count(r#"eccd_jobs_total{job="hash",code="OK"}"#)
    }
}

const HOUR: Duration = Duration::from_hours(1);

/// One call of `count` jobs, whose answers are checked.
async fn hash(batcher: &Batcher, label: usize, count: usize) -> Result<(), Error> {
    let messages = (0..count).map(|job| format!("{label} {job}"));
    let job = |message: String| HashRequest {
        algorithm: "sha256".into(),
        message: Some(message.into()),
    };
    let jobs = messages.clone().map(job).map(Job::from).collect();
    for (message, result) in messages.zip(batcher.batch(jobs).await?) {
        assert_eq!(
            answer::<HashRequest>(result)?.digest,
            Sha256::digest(message)[..]
        );
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn busy_callers_outlive_their_tokens_and_each_job_runs_once() {
    let site = Site::start().await;
    site.put_role("a", Duration::from_millis(800), None).await;
    site.write_jwt("a").await;
    let (batcher, mut jobs) = (site.client().batcher(), 0);
    while site.count("eccd_logins_total") < 4 {
        let call = |count| hash(&batcher, jobs, count);
        tokio::try_join!(call(1), call(2), call(300)).unwrap();
        jobs += 303;
    }
    assert_eq!(site.hashed(), jobs);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replaced_role_gets_a_fresh_login_with_the_file_as_it_is_now() {
    let site = Site::start().await;
    let client = site.client();
    let batcher = client.batcher();
    // An open stream, a bulk call and a stub's call are each the first to meet a dead token.
    for (round, subject) in ["a", "b", "c", "d"].into_iter().enumerate() {
        site.put_role(subject, HOUR, None).await;
        site.write_jwt(subject).await;
        match round {
            0 | 1 => hash(&batcher, round, 1).await.unwrap(),
            2 => hash(&batcher, round, 100).await.unwrap(),
            _ => drop(
                client
                    .admin()
                    .list_keys(ListKeysRequest::default())
                    .await
                    .unwrap(),
            ),
        }
        assert_eq!(site.count("eccd_logins_total"), round + 1);
    }
    assert_eq!(site.hashed(), 102);

    let name = "r".into();
    site.admin
        .admin()
        .delete_role(DeleteRoleRequest { name })
        .await
        .unwrap();
    assert_eq!(
        hash(&batcher, 0, 1).await.unwrap_err().reason,
        "LOGIN_REFUSED"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_jwt_file_is_read_as_it_was_saved_or_refused_by_name() {
    let site = Site::start().await;
    site.put_role("a", HOUR, None).await;
    let refusal = async || site.client().info().await.unwrap_err();
    assert!(refusal().await.message.contains("cannot read"));
    let jwt = site.write_jwt("a").await;
    for file in crate::desk::as_saved(&format!("\n{jwt} \n")) {
        std::fs::write(&site.jwt_file, file).unwrap();
        site.client().info().await.unwrap();
    }
    for file in [
        "",
        site.server.admin_token(),
        &jwt.repeat(2),
        &jwt.repeat(1000),
    ] {
        std::fs::write(&site.jwt_file, file).unwrap();
        let error = refusal().await;
        assert_eq!(error.reason, Error::INVALID_OPTIONS);
        assert!(
            error
                .message
                .ends_with("the JWT file must hold one JSON Web Token and nothing else")
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_wait_for_a_rate_and_a_long_one_is_cut_to_it() {
    let site = Site::start().await;
    site.put_role("a", HOUR, Some(200)).await;
    site.write_jwt("a").await;
    let (batcher, mut callers) = (site.client().batcher(), tokio::task::JoinSet::new());
    for (label, count) in [1; 250].into_iter().chain([250]).enumerate() {
        let batcher = batcher.clone();
        callers.spawn(async move { hash(&batcher, label, count).await.unwrap() });
    }
    callers.join_all().await;
    assert_eq!(site.hashed(), 500);
    assert!(site.count(r#"eccd_rejected_total{reason="RATE_EXCEEDED"}"#) > 0);
}
