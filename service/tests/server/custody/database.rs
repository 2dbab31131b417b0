//! What eccd asks of PostgreSQL: its certificate, its rights, and a pooler in between.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use eccd_testing::Postgres;
use serde_json::Value;

use super::support::*;

const NEW_KEY: &str = "-noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256";
const NAMED: &str = "-addext subjectAltName=IP:127.0.0.1";

#[test]
#[ignore = "needs PostgreSQL and OpenSSL"]
fn the_server_is_checked_as_the_url_says() {
    let (postgres, home) = (Postgres::start(), Home::new(&[]));
    for arguments in [
        format!("req -x509 {NEW_KEY} -subj /CN=ca -keyout ca.key -out ca.crt"),
        format!("req -x509 {NEW_KEY} -subj /CN=db -keyout own.key -out own.crt {NAMED}"),
        format!(
            "req -x509 {NEW_KEY} -subj /CN=client -keyout issued.key -out issued.crt {NAMED} \
             -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE"
        ),
        format!("req -new {NEW_KEY} -subj /CN=db -keyout v1.key -out v1.csr"),
    ] {
        let mut openssl = Command::new("openssl");
        openssl
            .current_dir(home.path())
            .args(arguments.split_whitespace());
        assert!(openssl.output().unwrap().status.success(), "{arguments}");
    }
    std::fs::write(home.file("v1.crt"), version_1(&home)).unwrap();
    let read = |name: &str| std::fs::read(home.file(name)).unwrap();
    postgres.sql(
        "CREATE ROLE scram LOGIN SUPERUSER PASSWORD 'hunter2'; CREATE ROLE client LOGIN SUPERUSER",
    );
    postgres.install("ca.crt", &read("ca.crt"));
    postgres.install("postgresql.auto.conf", b"ssl = on\nssl_ca_file = 'ca.crt'");
    let rules =
        "host all scram all scram-sha-256\nhostssl all client all cert\nhost all eccd all trust";
    postgres.install("pg_hba.conf", rules.as_bytes());

    let bound = "user=scram&password=hunter2&channel_binding=require";
    let cases: [(_, &[(_, _)]); 3] = [
        (
            "issued",
            &[
                ("sslmode=verify-full", None),
                ("sslmode=verify-full&sslrootcert=ca.crt", None),
                (
                    "sslmode=verify-full&sslrootcert=own.crt",
                    Some("UnknownIssuer"),
                ),
                ("sslmode=require&sslrootcert=own.crt", Some("UnknownIssuer")),
                (
                    "sslmode=verify-full&host=localhost&hostaddr=127.0.0.1",
                    Some("not valid for name"),
                ),
                (
                    "sslmode=verify-ca&sslrootcert=ca.crt&host=localhost&hostaddr=127.0.0.1",
                    None,
                ),
                ("sslrootcert=absent.crt", Some("`sslrootcert`")),
                ("user=client&sslcert=issued.crt&sslkey=issued.key", None),
                ("user=client", Some("client certificate")),
                (bound, None),
                ("channel_binding=require", Some("channel binding")),
            ],
        ),
        (
            "own",
            &[
                ("sslmode=verify-full&sslrootcert=own.crt", None),
                ("sslmode=verify-full", Some("UnknownIssuer")),
            ],
        ),
        (
            "v1",
            &[
                ("", None),
                ("sslmode=require", None),
                ("sslmode=verify-full", Some("X.509 version 1")),
                (bound, Some("X.509 version 1")),
            ],
        ),
    ];
    for (certificate, cases) in cases {
        for part in ["crt", "key"] {
            postgres.install(
                &format!("server.{part}"),
                &read(&format!("{certificate}.{part}")),
            );
        }
        postgres.stop();
        postgres.resume();
        for (query, refusal) in cases {
            let mut init = home.command();
            // That variable holds the system's authorities.
            init.arg("init").env("SSL_CERT_FILE", "ca.crt");
            init.env("ECCD_DATABASE_URL", format!("{}?{query}", postgres.url()));
            let output = init.output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            let expected = refusal.map_or(output.status.success(), |words| errors.contains(words));
            assert!(expected, "{certificate}, {query}: {errors}");
        }
    }
}

/// What OpenSSL before 3.2 issues by default. Later ones have to be asked for it.
fn version_1(home: &Home) -> Vec<u8> {
    let issue = |extra: &[&str]| {
        let mut openssl = Command::new("openssl");
        openssl.args("req -in v1.csr -CA ca.crt -CAkey ca.key -config /dev/null".split(' '));
        let output = openssl
            .args(extra)
            .current_dir(home.path())
            .output()
            .unwrap();
        output.status.success().then_some(output.stdout)
    };
    issue(&["-x509v1"]).or_else(|| issue(&[])).unwrap()
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn only_making_or_upgrading_a_store_needs_the_right_to_create() {
    let postgres = Postgres::start();
    let home = Home::new(&[]);
    let url = |user| format!("--database-url={}?user={user}", postgres.url());
    postgres.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE ROLE app LOGIN; CREATE ROLE reader LOGIN");
    home.refuses(&[&url("app")], "as the owner");
    home.succeeds(&["init", &url("eccd")]);
    postgres.sql(
        "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app;
         GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader",
    );
    let process = home.start_with(home.command().arg(url("app")));
    process.admin.create_key("k", "ed25519").await;
    home.succeeds(&["rotate-master-key", &url("app")]);
    assert!(
        home.succeeds(&["backup", "b.db", &url("reader")])
            .contains("1 key")
    );

    // Back to format 2, which a backup reads as it is and a start upgrades.
    drop(process);
    postgres.sql(
        "DROP TABLE history; ALTER TABLE store DROP identity, DROP copied_at;
         ALTER TABLE key_versions DROP closed, DROP published, DROP protected,
                                  DROP rotation_period, DROP deletion_allowed, DROP activates_at,
                                  DROP notes, DROP last_used, DROP use_round;
         ALTER TABLE tokens DROP terms;
         DELETE FROM _sqlx_migrations WHERE version = 3",
    );
    assert!(
        home.succeeds(&["backup", "c.db", &url("reader")])
            .contains("1 key")
    );
    home.sibling(&[&url("eccd")]).start().admin.sign("k").await;
}

struct Pooler(Child);

impl Drop for Pooler {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// All of eccd's connections share one of the database's, for a transaction at a time.
#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn everything_works_through_pgbouncer() {
    let postgres = Postgres::start();
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let settings = format!(
        "[databases]\nkeys = host=127.0.0.1 port={} dbname=postgres user=eccd\n\
         [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {}\nunix_socket_dir =\n\
         auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n",
        postgres.port(),
        address.port()
    );
    let mut pooler = postgres.command("/usr/sbin/pgbouncer");
    pooler.arg(postgres.install("pgbouncer.ini", settings.as_bytes()));
    let _pooler = Pooler(pooler.stderr(Stdio::null()).spawn().unwrap());
    eventually(async || TcpStream::connect(address).is_ok()).await;

    let url = format!("--database-url=postgres://eccd@{address}/keys");
    let home = Home::new(&[&url, "--allow-xmss-signing"]);
    let (here, there) = (home.start(), home.start());
    here.admin.create_key("k", "xmssmt-sha2-20-4-256").await;
    there.admin.change("k", "rotate", Value::Null).await;
    let signer = here.admin.create_token("t", &["k"], &["sign"]).await;
    home.succeeds(&["rotate-master-key"]);
    home.succeeds(&["backup", "backup.db"]);
    signer.sign("k").await;
    there.admin.ok("DELETE /v1/tokens/t", Value::Null).await;
    eventually(async || signer.sign_verdict("k").await == "401 INVALID_TOKEN").await;
}
