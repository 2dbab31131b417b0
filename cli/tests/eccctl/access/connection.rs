//! Reaching a server, and failing to.

use std::net::TcpListener;

use tokio::net::TcpSocket;

use crate::desk::{Desk, Ran};

#[test]
fn an_absent_or_silent_server_gives_exit_code_3() {
    let desk = Desk::served(&[]);
    // Bound but not listening, so the port is ours and refuses.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed = closed.local_addr().unwrap();
    desk.run(&format!("status --server {closed}"))
        .fails(3, &[&closed.to_string(), "`eccd`", "--local"]);
    desk.run(&format!("top --metrics {closed}"))
        .fails(3, &["--metrics"]);
    desk.ok(&format!("keygen --out key --server {closed}"));
    desk.ok(&format!("sign --key-file key --server {closed}"));

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = silent.local_addr().unwrap();
    desk.run(&format!("status --server {silent} --timeout 100ms"))
        .fails(3, &["--timeout"]);
    desk.run(&format!(
        "status --server {}",
        desk.server().metrics_address()
    ))
    .fails(3, &["--listen"]);
    desk.run("status --server ftp://127.0.0.1")
        .fails(2, &["http://HOST:PORT"]);
    desk.run("status --max-lanes 2").fails(2, &["--local"]);
}

#[test]
#[ignore = "needs openssl"]
fn mutual_tls_works_and_names_what_is_missing() {
    let desk = Desk::local();
    let issue = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1";
    desk.openssl(&format!("{issue} -subj /CN=ca -keyout ca.key -out ca.pem"));
    for name in ["server", "client"] {
        let leaf = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1,DNS:a.example";
        desk.openssl(&format!(
            "{issue} -subj /CN={name} -keyout {name}.key -out {name}.pem {leaf}"
        ));
    }
    let [certificate, key, ca] =
        ["server.pem", "server.key", "ca.pem"].map(|name| desk.path(name).display().to_string());
    let desk = desk.serve(&[
        "--tls-cert",
        &certificate,
        "--tls-key",
        &key,
        "--tls-client-ca",
        &ca,
    ]);

    let identity = "--tls-cert client.pem --tls-key client.key";
    for file in crate::desk::as_saved(str::from_utf8(&desk.read("ca.pem")).unwrap()) {
        desk.write("saved.pem", file);
        desk.ok(&format!(
            "hash --lines saved.pem --tls-ca saved.pem {identity}"
        ));
    }
    let both = format!("--tls-ca ca.pem {identity}");
    desk.ok(&format!(
        "roles create r --keys= --jobs hash --certificate-san *.example {both}"
    ));
    desk.ok(&format!("login --role r --out token {both}"));
    for credential in ["--token-file token", "--role r"] {
        desk.ok(&format!("hash -m hi {credential} {both}"));
        desk.run(&format!("roles list {credential} {both}"))
            .fails(3, &["admin.token"]);
    }
    desk.run("status --tls-ca ca.pem").fails(3, &["--tls-cert"]);
    desk.run(&format!("status --tls-ca client.pem {identity}"))
        .fails(3, &["--tls-ca"]);
    desk.run("status --tls-ca ca.key")
        .fails(2, &["no CERTIFICATE"]);
    desk.run(&format!("status --server {}", desk.server().address()))
        .fails(3, &["https://"]);
}

#[test]
#[ignore = "needs openssl"]
fn a_certificate_that_cannot_serve_is_refused_for_its_true_reason() {
    let serve = |authority: &str| {
        let desk = Desk::local();
        let issue =
            "req -x509 -newkey ec -noenc -days 1 -subj /CN=a -addext subjectAltName=IP:127.0.0.1";
        for curve in ["P-256", "P-521"] {
            desk.openssl(&format!(
                "{issue} -pkeyopt ec_paramgen_curve:{curve} -addext basicConstraints=CA:{authority} -keyout {curve}.key -out {curve}.pem"
            ));
        }
        let [certificate, key] =
            ["P-256.pem", "P-256.key"].map(|name| desk.path(name).display().to_string());
        desk.serve(&["--tls-cert", &certificate, "--tls-key", &key])
    };
    let status = "status --tls-ca P-256.pem";
    serve("TRUE")
        .run(status)
        .fails(3, &["marked as an authority", "basicConstraints=CA:FALSE"]);
    let desk = serve("FALSE");
    desk.ok(status);
    let authority = std::fs::File::open(desk.path("P-256.pem")).unwrap();
    Ran::of(desk.command("hash -m hi --tls-ca -").stdin(authority)).ok();
    desk.run(&format!(
        "{status} --tls-cert P-521.pem --tls-key P-521.key"
    ))
    .fails(2, &["not P-521"]);
}
