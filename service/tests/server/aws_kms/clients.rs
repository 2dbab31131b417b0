//! The real clients, unmodified.

use std::path::Path;
use std::process::Command;

use eccd_testing::TestServer;

use super::support::Kms;
use crate::client::Client;

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/server/aws_kms");

/// Runs `program` as a manager of `team-*`, where it finds no settings but these.
async fn run(program: &Path, arguments: &[&str]) {
    let server = TestServer::start(&["--require-token"]).await;
    let admin = Client {
        url: server.url(),
        token: Some(server.admin_token().into()),
    };
    let (kms, home) = (
        Kms::manager(&admin, "team", "team-*").await,
        tempfile::tempdir().unwrap(),
    );
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(&home)
        .env_clear()
        .envs([
            ("PATH", &*std::env::var("PATH").unwrap()),
            ("HOME", home.path().to_str().unwrap()),
            ("AWS_ENDPOINT_URL_KMS", &admin.url),
            ("AWS_ACCESS_KEY_ID", &kms.access_key_id),
            ("AWS_SECRET_ACCESS_KEY", &kms.secret),
            ("AWS_REGION", kms.region),
            ("AWS_DEFAULT_REGION", kms.region),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            // Anything meant for another host would end here.
            ("HTTPS_PROXY", &admin.url),
        ]);
    let output = tokio::task::spawn_blocking(move || command.output().unwrap())
        .await
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[tokio::test]
#[ignore = "needs Python with boto3 and cryptography"]
async fn boto3_works_unmodified() {
    run("python3".as_ref(), &[&format!("{HERE}/boto3_client.py")]).await;
}

#[tokio::test]
#[ignore = "needs cosign, and Python with cryptography"]
async fn cosign_works_unmodified() {
    run("python3".as_ref(), &[&format!("{HERE}/cosign_client.py")]).await;
}

#[tokio::test]
#[ignore = "needs Go and its module proxy"]
async fn the_go_sdk_works_unmodified() {
    let directory = tempfile::tempdir().unwrap();
    let program = directory.path().join("client");
    let mut build = Command::new("go");
    build.args(["build", "-buildvcs=false", "-o"]).arg(&program);
    assert!(
        build
            .current_dir(format!("{HERE}/go"))
            .status()
            .unwrap()
            .success()
    );
    run(&program, &[]).await;
}
