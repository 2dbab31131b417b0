//! Roles that have their issuer's keys, and the life of their logins.

use eccd_proto::v1::LoginRequest;
use eccd_testing::Postgres;
use serde_json::{Value, json};

use super::support::*;

#[tokio::test]
async fn a_login_gives_the_role_s_rights_and_writes_nothing() {
    let ((mut process, home), admin) = fresh();
    admin.create_key("k", "ed25519").await;
    admin.create_key("other", "ed25519").await;
    let made = admin.put_role(json!({"claims": {"env": "prod"}})).await;
    assert_eq!(
        (&made["ttl"], &made["claims"]["env"]),
        (&json!("900s"), &json!("prod"))
    );
    assert_eq!(admin.get("/v1/roles").await["roles"], json!([made]));
    assert_eq!(admin.get("/v1/tokens").await["tokens"], json!([]));

    let store = std::fs::read(home.file("keys.db")).unwrap();
    let jwt = IssuerKey(1).jwt(json!({"env": "prod"})) + "\n";
    // A token that has ended is no obstacle.
    let (grpc, request) = (
        admin.with(Some("ended")).grpc(),
        LoginRequest {
            role: "r".into(),
            jwt,
        },
    );
    let login = grpc.admin().login(request).await.unwrap().into_inner();
    assert!(
        login
            .expires_at
            .unwrap()
            .seconds
            .abs_diff(now() as i64 + 900)
            < 600
    );
    assert!(std::fs::read(home.file("keys.db")).unwrap() == store);
    assert_eq!(process.record("action", "login")["subject"], "team:api");

    let pod = admin.with(Some(&login.token));
    assert_eq!(pod.sign_verdict("k").await, "200");
    assert_eq!(pod.sign_verdict("other").await, "403 KEY_FORBIDDEN");
    assert_eq!(
        pod.verdict("GET /v1/roles", Value::Null).await,
        "403 ADMIN_REQUIRED"
    );
    let refusal = process.record("action", "refusal");
    assert_eq!(
        json!([refusal["caller"], refusal["subject"]]),
        json!(["role:r", "team:api"])
    );
    drop(process);
    let restarted = home.start();
    assert_eq!(
        restarted
            .admin
            .with(Some(&login.token))
            .sign_verdict("k")
            .await,
        "200"
    );
}

#[tokio::test]
async fn every_bad_login_gets_one_answer_and_its_cause_is_recorded() {
    let ((mut process, _home), admin) = fresh();
    admin
        .put_role(json!({"claims": {"/k8s/groups": "dev*", "ok": "true"}}))
        .await;
    let good = json!({"k8s": {"groups": ["ops", "devs"]}, "ok": true, "aud": ["other", "eccd"]});
    let jwt = |changes| IssuerKey(1).jwt(with(good.clone(), changes));
    let without = |claim: &str| {
        let mut changes = good.clone();
        changes[claim] = Value::Null;
        IssuerKey(1).jwt(changes)
    };
    let headed = |header| IssuerKey(1).jwt_with(header, good.clone());
    let unsigned = headed(json!({"alg": "none"}))
        .rsplit_once('.')
        .unwrap()
        .0
        .to_owned()
        + ".";
    let mut answers = Vec::new();
    for (role, jwt, cause) in [
        ("absent", jwt(json!({})), "no such role"),
        ("r", String::new(), "takes a `jwt`"),
        ("r", "x".repeat(20_000), "longer"),
        ("r", unsigned, "algorithm"),
        ("r", headed(json!({"alg": "HS256"})), "no key"),
        ("r", headed(json!({"alg": "ES256"})), "no key"),
        ("r", headed(json!({"crit": ["x"], "x": 1})), "crit"),
        ("r", IssuerKey(2).jwt(good.clone()), "no key"),
        (
            "r",
            IssuerKey(2).jwt_with(json!({"kid": "1", "jwk": IssuerKey(2).jwk()}), good.clone()),
            "signature",
        ),
        ("r", jwt(json!({"exp": now()})), "expired"),
        ("r", jwt(json!({"exp": "never"})), "`exp`"),
        ("r", jwt(json!({"nbf": now() + 3000})), "not valid yet"),
        (
            "r",
            jwt(json!({"iss": "https://issuer.invalid/"})),
            "issuer",
        ),
        ("r", jwt(json!({"aud": "eccd2"})), "audience"),
        ("r", jwt(json!({"aud": []})), "audience"),
        ("r", jwt(json!({"sub": "steam:api"})), "`sub`"),
        (
            "r",
            jwt(json!({"k8s": {"groups": ["ops"]}})),
            "`/k8s/groups`",
        ),
        ("r", without("ok"), "`ok`"),
        ("r", without("exp"), "`exp`"),
        ("r", without("aud"), "`aud`"),
        ("r", without("iss"), "`iss`"),
        ("r", without("sub"), "`sub`"),
    ] {
        answers.push(
            admin
                .send("POST /v1/login", json!({"role": role, "jwt": jwt}))
                .await,
        );
        let record = process.record("action", "login");
        assert!(text(&record["cause"]).contains(cause), "{cause}: {record}");
        assert!(jwt.is_empty() || !process.log_so_far.contains(&jwt));
    }
    assert!(
        !process.log_so_far.contains("refusal"),
        "a login has one record"
    );
    answers.dedup();
    assert_eq!((answers.len(), answers[0].0), (1, 401));
    assert_eq!(admin.login_verdict("r", &jwt(json!({}))).await, "200");
    assert_eq!(
        admin
            .login_verdict("r", &headed(json!({"kid": null})))
            .await,
        "200"
    );
    assert_eq!(
        admin.login_verdict("r", &"x".repeat(40_000)).await,
        "413 BODY_TOO_LARGE"
    );
}

#[tokio::test]
async fn a_role_that_could_not_work_is_refused_by_its_field() {
    let (_server, admin) = fresh();
    let private = json!({"keys": [with(IssuerKey(1).jwk(), json!({"d": "AA"}))]}).to_string();
    let for_sealing =
        json!({"keys": [with(IssuerKey(1).jwk(), json!({"use": "enc"}))]}).to_string();
    for (changes, words) in [
        (json!({"audience": null}), "`audience`"),
        (json!({"subject": null}), "`subject`"),
        (json!({"issuer": null}), "`issuer`"),
        (json!({"certificate_san": "a"}), "`certificate_san`"),
        (json!({"ttl": "90000s"}), "`ttl`"),
        (json!({"rate": 0}), "`rate`"),
        (
            json!({"jwks": IssuerKey(1).jwk().to_string()}),
            "not a JWK Set",
        ),
        (json!({"jwks": private}), "private"),
        (json!({"jwks": for_sealing}), "for signatures"),
        (
            json!({"jwks_url": "https://issuer.invalid/keys"}),
            "`jwks_url`",
        ),
        (
            json!({"jwks": null, "issuer": "http://issuer.invalid"}),
            "https",
        ),
        (
            json!({"jwks": null, "jwks_url": "https://u:p@issuer.invalid/"}),
            "`jwks_url`",
        ),
        (json!({"jwks": null, "issuer_ca": "ca.pem"}), "`issuer_ca`"),
    ] {
        let (status, answer) = admin.send("POST /v1/roles", role(changes)).await;
        assert!(
            status == 400 && text(&answer["error"]["message"]).contains(words),
            "{words}: {answer}"
        );
    }
    admin
        .put_role(json!({"jwks": format!("\u{feff}{}\r\n", IssuerKey(1).jwks())}))
        .await;
    admin.log_in("r").await;
}

async fn logins_follow_their_role(home: Home) {
    let (first, second) = (home.start(), home.start());
    let (here, there) = (&first.admin, &second.admin);
    here.create_key("k", "ed25519").await;
    let log_in = async || {
        let pod = there.with(here.log_in("r").await.token.as_deref());
        eventually(async || pod.sign_verdict("k").await == "200").await;
        pod
    };
    let becomes = async |pod: &Client, verdict: &str| {
        eventually(async || pod.sign_verdict("k").await == verdict).await
    };
    here.put_role(json!({})).await;
    let pod = log_in().await;
    here.put_role(json!({"keys": ["other"]})).await;
    becomes(&pod, "403 KEY_FORBIDDEN").await;
    here.put_role(json!({})).await;
    becomes(&pod, "200").await;
    here.put_role(json!({"subject": "team:a*"})).await;
    becomes(&pod, ENDED).await;

    here.put_role(json!({})).await;
    let later = log_in().await;
    assert_eq!(pod.sign_verdict("k").await, ENDED);
    here.ok("DELETE /v1/roles/r", Value::Null).await;
    becomes(&later, ENDED).await;
    assert_eq!(
        here.login_verdict("r", &IssuerKey(1).jwt(json!({}))).await,
        REFUSED
    );
    assert_eq!(
        here.verdict("DELETE /v1/roles/r", Value::Null).await,
        "404 ROLE_NOT_FOUND"
    );

    here.put_role(json!({})).await;
    let last = log_in().await;
    assert_eq!(later.sign_verdict("k").await, ENDED);
    home.succeeds(&["rotate-master-key"]);
    here.create_key("after", "ed25519").await;
    assert_eq!(
        here.with(last.token.as_deref()).sign_verdict("k").await,
        "200"
    );
    here.put_role(json!({"ttl": "0.001s"})).await;
    becomes(&last, ENDED).await;
    here.put_role(json!({})).await;
    assert_eq!(
        here.with(last.token.as_deref()).sign_verdict("k").await,
        ENDED
    );
}

#[tokio::test]
async fn logins_follow_their_role_on_sqlite() {
    logins_follow_their_role(Home::new(&[])).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn logins_follow_their_role_on_postgresql() {
    let postgres = Postgres::start();
    logins_follow_their_role(Home::new(&["--database-url", &postgres.url()])).await;
}

const PYJWT: &str = r#"
import json, os, sys, time, urllib.request, jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

def post(path, body):
    headers = {"Authorization": "Bearer " + os.environ["VAULT_TOKEN"]}
    try:
        return urllib.request.urlopen(urllib.request.Request(sys.argv[1] + path, json.dumps(body).encode(), headers)).status
    except urllib.error.HTTPError as error:
        return error.code

big = rsa.generate_private_key(65537, 2048)
cases = [(family + bits, big, 200) for family in ("RS", "PS") for bits in ("256", "384", "512")]
cases += [("ES256", ec.generate_private_key(ec.SECP256R1()), 200), ("ES384", ec.generate_private_key(ec.SECP384R1()), 200)]
cases += [("EdDSA", ed25519.Ed25519PrivateKey.generate(), 200), ("RS256", rsa.generate_private_key(65537, 1024), 401)]
for alg, key, status in cases:
    jwk = jwt.get_algorithm_by_name(alg).to_jwk(key.public_key(), as_dict=True)
    role = dict(name="r", keys=[], jobs=[], issuer="i", audience="a", subject="s", jwks=json.dumps({"keys": [jwk]}))
    assert post("/v1/roles", role) == 200, alg
    token = jwt.encode(dict(iss="i", aud="a", sub="s", exp=time.time() + 3600), key, alg)
    assert post("/v1/login", dict(role="r", jwt=token)) == status, alg
    forged = token[:-9] + ("B" if token[-9] == "A" else "A") + token[-8:]
    assert post("/v1/login", dict(role="r", jwt=forged)) == 401, alg
"#;

#[test]
#[ignore = "needs PyJWT"]
fn every_algorithm_admits_pyjwt_s_tokens_and_a_short_rsa_key_none() {
    let (_server, admin) = fresh();
    admin.run_python(PYJWT, []);
}

#[tokio::test]
async fn a_backup_counts_roles_apart_from_tokens() {
    let home = Home::new(&[]);
    let process = home.start();
    process.admin.create_token("t", &["k"], &["*"]).await;
    process.admin.ok("POST /v1/roles", role(json!({}))).await;
    let said = home.succeeds(&["backup", "copy.db", "--verify"]);
    assert_eq!(
        said.matches("0 keys, 1 token and 1 role").count(),
        2,
        "{said}"
    );
}
