//! Service-account tokens from a real kube-apiserver, on loopback.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::support::*;
use crate::tls::Authority;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn command(home: &Home, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command
        .args(words)
        .current_dir(home.path())
        .stderr(Stdio::null());
    command
}

#[tokio::test]
#[ignore = "needs kube-apiserver, etcd, openssl and curl"]
async fn a_service_account_logs_in() {
    let (((mut process, home), admin), authority) = (fresh(), Authority::new());
    let (certificate, key) = authority.issue();
    let users = "operator,operator,1,system:masters".into();
    for (name, text) in [
        ("ca.pem", authority.pem()),
        ("tls.pem", certificate),
        ("tls.key", key),
        ("users", users),
    ] {
        std::fs::write(home.file(name), text).unwrap();
    }
    assert!(
        command(&home, "openssl genrsa -out accounts.key 2048")
            .status()
            .unwrap()
            .success()
    );
    let free = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [etcd, peer, api] = free.map(|socket| socket.local_addr().unwrap());
    let (url, port) = (format!("https://{api}"), api.port());
    let _servers = [
        format!("etcd --unsafe-no-fsync --listen-client-urls http://{etcd} --advertise-client-urls http://{etcd} \
            --listen-peer-urls http://{peer}"),
        format!("kube-apiserver --etcd-servers http://{etcd} --bind-address 127.0.0.1 --secure-port {port} \
            --advertise-address 127.0.0.1 --endpoint-reconciler-type none --service-cluster-ip-range 10.0.0.0/24 \
            --tls-cert-file tls.pem --tls-private-key-file tls.key --cert-dir . --token-auth-file users \
            --authorization-mode RBAC --service-account-issuer {url} --service-account-key-file accounts.key \
            --service-account-signing-key-file accounts.key"),
    ]
    .map(|line| Running(command(&home, &line).spawn().unwrap()));
    let post = |path: &str, body: Value| {
        let mut curl = command(
            &home,
            "curl --silent --fail --noproxy * --cacert ca.pem --oauth2-bearer operator",
        );
        let output = curl
            .args(["--json", &body.to_string(), &format!("{url}{path}")])
            .output()
            .unwrap();
        serde_json::from_slice::<Value>(&output.stdout).ok()
    };
    let accounts = "/api/v1/namespaces/default/serviceaccounts";
    for name in ["api", "other"] {
        eventually(async || post(accounts, json!({"metadata": {"name": name}})).is_some()).await;
    }
    let token = |account: &str, audience: &str| {
        let answer = post(
            &format!("{accounts}/{account}/token"),
            json!({"spec": {"audiences": [audience]}}),
        );
        text(&answer.unwrap()["status"]["token"]).to_owned()
    };
    admin.create_key("k", "ed25519").await;
    let subject = "system:serviceaccount:default:a*";
    admin
        .put_role(
            json!({"jwks": null, "issuer": url, "issuer_ca": authority.pem(), "subject": subject,
        "claims": {"/kubernetes.io/namespace": "default"}}),
        )
        .await;

    // A cluster shows its keys to strangers only once it is told to.
    let jwt = token("api", "eccd");
    assert_eq!(admin.login_verdict("r", &jwt).await, REFUSED);
    assert!(text(&process.record("action", "login")["cause"]).contains("403"));
    let binding = json!({
        "metadata": {"name": "discovery"},
        "roleRef": {"kind": "ClusterRole", "name": "system:service-account-issuer-discovery"},
        "subjects": [{"kind": "Group", "name": "system:unauthenticated"}],
    });
    post(
        "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
        binding,
    )
    .unwrap();
    eventually(async || admin.login_verdict("r", &jwt).await == "200").await;
    let login = admin
        .with(None)
        .ok("POST /v1/login", json!({"role": "r", "jwt": jwt}))
        .await;
    admin.with(login["token"].as_str()).sign("k").await;
    for jwt in [token("other", "eccd"), token("api", "vault")] {
        assert_eq!(admin.login_verdict("r", &jwt).await, REFUSED);
    }
}
