//! `login`, and the commands that log in by themselves.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::desk::{Desk, Ran, as_saved};

pub const LOGIN: &str = "--role r --jwt-file jwt";

impl Desk {
    /// A server whose key `issuer` has signed `jwt`, for the subject `a`, and is in `jwks.json`.
    pub fn with_issuer() -> Self {
        let desk = Self::served(&["--require-token"]);
        desk.ok("keys create issuer -a ed25519");
        desk.write("jwks.json", desk.ok("keys jwks issuer") + "\n");
        desk.issue("a");
        desk
    }

    /// Replaces `jwt` in one step, as Kubernetes does.
    fn issue(&self, subject: &str) {
        let claims =
            format!(r#"{{"iss":"i","aud":"eccd","sub":"{subject}","ref":"x=y","exp":4102444800}}"#);
        self.write(
            "next",
            self.ok(&format!("jwt sign --key issuer --claims {claims}")) + "\n",
        );
        std::fs::rename(self.path("next"), self.path("jwt")).unwrap();
    }

    pub fn put_role(&self, options: &str) -> Ran {
        self.run(&format!(
            "roles create r --jobs hash --issuer i --audience eccd {options}"
        ))
    }

    fn admit(&self, subject: &str, ttl: &str) {
        self.put_role(&format!(
            "--keys= --jwks jwks.json --subject {subject} --ttl {ttl}"
        ))
        .ok();
    }
}

fn eventually(holds: impl Fn() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(50));
    assert!(std::iter::repeat_with(pause).take(1200).any(|()| holds()));
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn login_prints_or_writes_a_token_and_replaces_only_its_own() {
    let desk = Desk::with_issuer();
    desk.admit("a", "1h");
    let token = desk.ok(&format!("login {LOGIN}"));
    Ran::of(desk.command("hash -m hi").env("ECCCTL_TOKEN", token)).ok();
    assert!(
        desk.ok(&format!("login {LOGIN} --json"))
            .contains("eccd_login_")
    );

    for _ in 0..2 {
        let mut login = desk.command(&format!("login {LOGIN} --out token --json"));
        let answer = Ran::of(login.env("ECCCTL_TOKEN_FILE", "token")).ok();
        assert!(answer.contains("expires_at") && !answer.contains("eccd_login_"));
        assert_eq!(desk.mode("token"), 0o600);
        desk.ok("hash -m hi --token-file token");
    }
    desk.ok("tokens create other --keys= --jobs= --out other");
    desk.run(&format!("login {LOGIN} --out other"))
        .fails(2, &["--force"]);
    desk.run(&format!("login {LOGIN} --out jwt --force"))
        .fails(2, &["both an input"]);

    let kept = desk.read("token");
    desk.issue("b");
    for mode in ["", "--keep-running"] {
        desk.run(&format!("login {LOGIN} --out token {mode}"))
            .fails(3, &["audit log", "--role"]);
    }
    assert_eq!(desk.read("token"), kept);
    for (options, word) in [
        ("", "--role"),
        ("--role r", "--jwt-file"),
        (
            "--role r --jwt-file absent",
            "cannot read the file of --jwt-file",
        ),
        ("--role r --jwt-file other", "one JSON Web Token"),
        ("--role r --jwt-file jwt --keep-running", "--out"),
    ] {
        desk.run(&format!("login {options}")).fails(2, &[word]);
    }
}

#[test]
fn any_command_logs_in_and_an_option_beats_a_variable() {
    let desk = Desk::with_issuer();
    desk.admit("a", "1h");
    let jwt = String::from_utf8(desk.read("jwt")).unwrap();
    desk.pipe("hash -m hi --role r --jwt-file -", &jwt).ok();
    let in_a_pod = |arguments: &str| {
        let variables = [
            ("ECCCTL_ROLE", "r"),
            ("ECCCTL_JWT_FILE", "jwt"),
            ("ECCCTL_TOKEN", "stale"),
        ];
        Ran::of(desk.command(arguments).envs(variables))
    };
    for file in as_saved(&format!("\n{jwt}\n")) {
        desk.write("jwt", file);
        in_a_pod("hash -m hi").ok();
    }
    in_a_pod("roles list").fails(3, &["admin.token"]);
    desk.write("admin", desk.server().admin_token());
    in_a_pod("roles list --token-file admin").ok();
    in_a_pod("--token-file admin roles list").ok();
    desk.run(&format!("roles list {LOGIN} --token-file admin"))
        .fails(2, &["cannot go with"]);
    desk.run("roles list --jwt-file jwt")
        .fails(2, &["needs a role"]);
}

#[test]
fn a_secret_in_place_of_its_path_is_not_shown() {
    let desk = Desk::with_issuer();
    let jwt = String::from_utf8(desk.read("jwt")).unwrap();
    let token = desk.ok("tokens create t --keys= --jobs=");
    for (variable, secret, command) in [
        ("ECCCTL_JWT_FILE", jwt.trim(), "status --role r"),
        ("ECCCTL_JWT_FILE", jwt.trim(), "login --role r"),
        ("ECCCTL_TOKEN_FILE", token.as_str(), "status"),
    ] {
        for (help, code) in [("", 2), ("--help", 0)] {
            let ran = Ran::of(
                desk.command(&format!("{command} {help}"))
                    .env(variable, secret),
            );
            assert_eq!(ran.code, code);
            let shown = ran.stdout + &ran.stderr;
            assert!(
                shown.contains(variable) && !shown.contains(secret),
                "{shown}"
            );
        }
    }
}

#[test]
fn an_empty_jwt_file_variable_is_unset() {
    let desk = Desk::served(&[]);
    let run = |arguments| Ran::of(desk.command(arguments).env("ECCCTL_JWT_FILE", ""));
    run("keys list").ok();
    run("keys list --role r").fails(2, &["nothing to log in"]);
}

#[test]
fn a_long_command_outlives_its_token_and_its_jwt() {
    let desk = Desk::with_issuer();
    desk.admit("a", "1h");
    let mut command = desk.command(&format!("batch {LOGIN}"));
    let mut batch = Running(
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut input = batch.0.stdin.take().unwrap();
    let mut answers = BufReader::new(batch.0.stdout.take().unwrap()).lines();
    for subject in ["b", "c", "d"] {
        writeln!(
            input,
            r#"{{"hash": {{"algorithm": "sha256", "message": "YWJj"}}}}"#
        )
        .unwrap();
        assert!(answers.next().unwrap().unwrap().contains("ungWv48Bz"));
        desk.admit(subject, "1h");
        desk.issue(subject);
    }
    drop(input);
    assert!(batch.0.wait().unwrap().success());
    assert_eq!(desk.served_jobs("hash"), 3);
}

#[test]
#[ignore = "needs kill"]
fn a_sidecar_renews_rides_out_refusals_and_follows_its_role() {
    let desk = Desk::with_issuer();
    desk.admit("a", "1s");
    let mut command = desk.command(&format!("login {LOGIN} --out token --keep-running"));
    let mut sidecar = Running(command.stderr(Stdio::piped()).spawn().unwrap());
    let mut notes = BufReader::new(sidecar.0.stderr.take().unwrap()).lines();
    eventually(|| desk.path("token").exists());
    let first = desk.read("token");
    eventually(|| desk.read("token") != first);

    desk.admit("b", "1h");
    assert!(notes.next().unwrap().unwrap().contains("will try again"));
    desk.issue("b");
    assert!(notes.any(|line| line.unwrap() == "logged in again"));
    let serves = || desk.run("hash -m hi --token-file token").code == 0;
    assert!(serves());
    // This token has an hour left.
    let early = desk.read("token");
    desk.admit("*", "1h");
    eventually(|| desk.read("token") != early);
    assert!(serves());

    Ran::of(Command::new("kill").arg(sidecar.0.id().to_string())).ok();
    assert!(sidecar.0.wait().unwrap().success());
}
