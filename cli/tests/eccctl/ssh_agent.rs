//! `ssh-agent`, with OpenSSH and git, and by its bytes.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use base64ct::{Base64, Encoding};
use rustix::process::{Pid, Signal, kill_process};

use crate::desk::{Desk, Ran};

const FAILURE: [u8; 1] = [5];

struct Agent(Child);

impl Agent {
    /// Returns once it listens on `agent.sock`.
    fn start(desk: &Desk, options: &str) -> Self {
        let mut command = desk.command(&format!("ssh-agent --socket agent.sock {options}"));
        let mut agent = Self(command.stderr(Stdio::piped()).spawn().unwrap());
        assert_eq!(agent.next_note(), "listening on agent.sock\n");
        agent
    }

    fn next_note(&mut self) -> String {
        let mut line = String::new();
        let mut notes = BufReader::with_capacity(1, self.0.stderr.as_mut().unwrap());
        notes.read_line(&mut line).unwrap();
        line
    }

    fn stop(mut self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
        assert!(self.0.wait().unwrap().success());
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn served_key() -> Desk {
    let desk = Desk::served(&[]);
    desk.ok("keys create a -a ed25519");
    desk
}

fn shell(desk: &Desk, script: &str) -> Ran {
    let mut command = desk.script("sh");
    command.args(["-ec", script]).env("HOME", desk.path(""));
    Ran::of(command.env("SSH_AUTH_SOCK", desk.path("agent.sock")))
}

fn string(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn connect(desk: &Desk) -> UnixStream {
    let stream = UnixStream::connect(desk.path("agent.sock")).unwrap();
    stream
        .set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();
    stream
}

fn ask(stream: &mut UnixStream, message: &[u8]) -> Vec<u8> {
    stream.write_all(&string(message)).unwrap();
    let mut length = [0; 4];
    stream.read_exact(&mut length).unwrap();
    let mut answer = vec![0; u32::from_be_bytes(length) as usize];
    stream.read_exact(&mut answer).unwrap();
    answer
}

/// `key` is a name, and perhaps `--key-version`.
fn sign_request(desk: &Desk, key: &str, data: &[u8], flags: u8) -> Vec<u8> {
    let line = desk.ok(&format!("pubkey --format ssh --key {key}"));
    let blob = Base64::decode_vec(line.split(' ').nth(1).unwrap()).unwrap();
    [vec![13], string(&blob), string(data), vec![0, 0, 0, flags]].concat()
}

/// Ed25519 gives one signature for a key and a message.
fn sign_answer(desk: &Desk, key: &str, data: &str) -> Vec<u8> {
    desk.ok(&format!("sign --key {key} -m {data} --out signature"));
    let signature = [string(b"ssh-ed25519"), string(&desk.read("signature"))].concat();
    [vec![14], string(&signature)].concat()
}

#[test]
#[ignore = "needs OpenSSH and git"]
fn each_type_issues_a_certificate_and_signs_a_commit() {
    let desk = Desk::served(&[]);
    let names = ["ed25519", "ecdsa-p256", "ecdsa-p384", "ecdsa-p521"];
    for name in names {
        desk.ok(&format!("keys create {name} -a {name}"));
    }
    desk.ok("tokens create ssh --keys * --jobs sign --out token");
    let _agent = Agent::start(
        &desk,
        &format!("--token-file token --key {}", names.join(",")),
    );
    let listed = shell(
        &desk,
        "ssh-keygen -q -t ed25519 -N '' -f user; git init -q; ssh-add -L",
    )
    .ok();
    assert_eq!(listed.lines().count(), names.len());
    for (name, line) in names.iter().zip(listed.lines()) {
        let key = desk.ok(&format!("pubkey --key {name} --format ssh"));
        assert_eq!(line, format!("{key} eccd:{name}:v1"));
        desk.write("key.pub", &key);
        desk.write(
            "signers",
            format!("alice cert-authority {key}\nbob {key}\n"),
        );
        let certified = "ssh-keygen -q -s key.pub -U -I id -n alice user.pub
            echo text | SSH_AUTH_SOCK= ssh-keygen -Y sign -n test -f user-cert.pub > text.sig
            echo text | ssh-keygen -Y verify -n test -f signers -I alice -s text.sig";
        let verdict = shell(&desk, certified).ok();
        assert!(
            verdict.starts_with("Good \"test\" signature for alice with ED25519-CERT"),
            "{verdict}"
        );
        let committed = "git config gpg.format ssh; git config user.signingKey key.pub
            git config gpg.ssh.allowedSignersFile signers
            git -c user.name=Bob -c user.email=bob@example.org commit -q -S --allow-empty -m text
            git verify-commit HEAD; git log -1 --format='%G? %GS'";
        assert_eq!(shell(&desk, committed).ok(), "G bob");
    }
    for refused in ["user", "-d key.pub", "-D"] {
        assert_eq!(shell(&desk, &format!("ssh-add {refused}")).code, 1);
    }
    assert_eq!(shell(&desk, "ssh-add -L").ok(), listed);
}

#[test]
fn the_version_that_is_named_signs_through_rotation() {
    let desk = served_key();
    desk.ok("keys create b -a ed25519");
    desk.ok("keys create unoffered -a ed25519");
    let mut agent = Agent::start(&desk, "--key a --key b --key a");
    let stream = &mut connect(&desk);
    let offered = |stream: &mut UnixStream| {
        let answer = String::from_utf8_lossy(&ask(stream, &[11])).into_owned();
        Vec::from_iter(
            answer
                .split("eccd:")
                .skip(1)
                .map(|rest| rest[..4].to_owned()),
        )
    };
    assert_eq!(offered(stream), ["a:v1", "b:v1"]);
    desk.ok("keys rotate a");
    desk.ok("keys rotate a --stage");
    assert_eq!(offered(stream), ["a:v2", "b:v1", "a:v3", "a:v1"]);
    for version in 1..=3 {
        let key = format!("a --key-version {version}");
        let answer = ask(stream, &sign_request(&desk, &key, b"hi", 0));
        assert_eq!(answer, sign_answer(&desk, &key, "hi"));
    }

    let first = sign_request(&desk, "a --key-version 1", b"hi", 0);
    desk.ok("keys retire a --version 1");
    assert_eq!(ask(stream, &first), FAILURE);
    assert!(agent.next_note().contains("retired"));
    assert_eq!(
        ask(stream, &sign_request(&desk, "unoffered", b"hi", 0)),
        FAILURE
    );
    desk.ok("keys delete a --yes");
    assert_eq!(offered(stream), ["b:v1"]);
    desk.ok("keys delete b --yes");
    assert_eq!(ask(stream, &[11]), FAILURE);
}

#[test]
fn a_refused_or_stalled_client_holds_up_no_other() {
    let desk = served_key();
    let _agent = Agent::start(&desk, "--key a");
    let mut stalled = connect(&desk);
    stalled.write_all(&[0, 0, 0, 9, 13]).unwrap();
    let mut oversized = connect(&desk);
    oversized
        .write_all(&(256 * 1024 + 1u32).to_be_bytes())
        .unwrap();
    assert_eq!(oversized.read(&mut [0]).unwrap(), 0);

    let good = sign_request(&desk, "a", b"hi", 0);
    let refused = [
        vec![],
        vec![11, 0],
        vec![13, 0xff, 0xff, 0xff, 0xff],
        good[..good.len() - 1].to_vec(),
        [&good[..], &[0]].concat(),
        sign_request(&desk, "a", b"hi", 2),
        [vec![27], string(b"session-bind@openssh.com")].concat(),
    ];
    // Adding, removing and locking, for smart cards too; and a number that means nothing.
    let changes =
        [17, 18, 19, 20, 21, 22, 23, 25, 26, 200].map(|kind| [vec![kind], string(b"x")].concat());
    let stream = &mut connect(&desk);
    for message in refused.iter().chain(&changes) {
        assert_eq!(ask(stream, message), FAILURE, "{message:?}");
    }
    let expected = sign_answer(&desk, "a", "hi");
    std::thread::scope(|scope| {
        for mut stream in (0..8).map(|_| connect(&desk)) {
            let (good, expected) = (&good, &expected);
            scope.spawn(move || assert_eq!(&ask(&mut stream, good), expected));
        }
    });
    assert_eq!(ask(stream, &good), expected);
}

#[test]
#[ignore = "needs nohup"]
fn under_nohup_a_hangup_leaves_it_running() {
    let desk = served_key();
    let mut command = desk.script("nohup");
    command.args("eccctl ssh-agent --key a --socket agent.sock".split(' '));
    command.stdin(Stdio::null()).stdout(Stdio::null());
    let mut agent = Agent(command.stderr(Stdio::piped()).spawn().unwrap());
    assert_eq!(agent.next_note(), "listening on agent.sock\n");
    kill_process(Pid::from_child(&agent.0), Signal::HUP).unwrap();
    for _ in 0..10 {
        assert_eq!(ask(&mut connect(&desk), &[11])[0], 12);
    }
    agent.stop(Signal::TERM);
}

#[test]
fn the_socket_is_the_owners_and_replaces_only_a_stale_one() {
    let desk = served_key();
    let path = desk.path("agent.sock");
    let start = || desk.run("ssh-agent --key a --socket agent.sock");
    for signal in [Signal::TERM, Signal::INT] {
        let agent = Agent::start(&desk, "--key a");
        assert_eq!(desk.mode("agent.sock"), 0o600);
        start().fails(2, &["another program listens there"]);
        assert_eq!(ask(&mut connect(&desk), &[11])[0], 12);
        agent.stop(signal);
        assert!(!path.exists());
    }
    drop(Agent::start(&desk, "--key a"));
    assert!(path.exists(), "a killed agent leaves its socket");
    let agent = Agent::start(&desk, "--key a");

    std::fs::remove_file(&path).unwrap();
    let successor = UnixListener::bind(&path).unwrap();
    agent.stop(Signal::TERM);
    drop(successor);
    std::fs::rename(&path, desk.path("stale")).expect("another's socket is spared");

    std::os::unix::fs::symlink("stale", &path).unwrap();
    start().fails(2, &["not a socket"]);
    std::fs::remove_file(&path).unwrap();
    desk.write("agent.sock", "notes");
    start().fails(2, &["not a socket"]);
    assert_eq!(desk.read("agent.sock"), b"notes");
}

#[test]
fn keys_that_ssh_cannot_use_stop_the_start() {
    let desk = Desk::served(&[]);
    let start = |name| desk.run(&format!("ssh-agent --socket agent.sock --key {name}"));
    for algorithm in ["ed448", "ecdsa-secp256k1", "hpke-p256"] {
        desk.ok(&format!("keys create {algorithm} -a {algorithm}"));
        start(algorithm).fails(2, &["SSH does not sign with"]);
    }
    start("missing").fails(2, &["keys list"]);
    assert!(!desk.path("agent.sock").exists());
}
