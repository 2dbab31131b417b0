//! `age` and `age-plugin-eccd`, with the real age and by the plugin's protocol.

use std::fs::File;

use base64ct::{Base64Unpadded, Encoding};

use crate::desk::{Desk, Ran};

/// Makes the stored key `name` and its identity file, `id`.
fn served_key(name: &str) -> Desk {
    let desk = Desk::served(&[]);
    desk.ok(&format!("keys create {name} -a x25519"));
    desk.ok(&format!("age identity --key {name} --out id"));
    desk
}

fn age(desk: &Desk, arguments: &str) -> Ran {
    Ran::of(desk.script("age").args(arguments.split_whitespace()))
}

#[test]
#[ignore = "needs age"]
fn age_opens_what_a_sender_without_the_plugin_made() {
    let name = "longest-".repeat(16);
    let desk = served_key(&name);
    let plaintext = b"twenty bytes of text".repeat(1_000_000);
    desk.write("plain", &plaintext);
    desk.ok("keys create other -a x25519");
    let [ours, other] = [&name, "other"].map(|key| desk.ok(&format!("age recipient --key {key}")));
    assert!(String::from_utf8(desk.read("id")).unwrap().contains(&ours));
    let mut sender = desk.script("age");
    sender.env("PATH", std::env::var("PATH").unwrap());
    Ran::of(sender.args(["-r", &other, "-r", &ours, "-o", "sealed", "plain"])).ok();

    desk.ok("tokens create reader --keys longest-* --jobs exchange --out token");
    let decrypt = |token| {
        let mut command = desk.script("age");
        command.args(["-d", "-i", "id", "-o", "opened", "sealed"]);
        Ran::of(command.env("ECCCTL_TOKEN_FILE", token))
    };
    decrypt(desk.path("token")).ok();
    assert!(desk.read("opened") == plaintext);
    decrypt("token".into()).fails(1, &["ECCCTL_TOKEN_FILE must be an absolute path"]);
    desk.ok("tokens create signer --keys * --jobs sign --out signer");
    decrypt(desk.path("signer")).fails(1, &["exchange", "scope"]);
}

#[test]
#[ignore = "needs age"]
fn older_versions_open_until_they_are_retired() {
    let desk = served_key("k");
    desk.write("plain", "text");
    age(
        &desk,
        &format!("-r {} -a -o first plain", desk.ok("age recipient --key k")),
    )
    .ok();
    desk.ok("keys rotate k");
    age(&desk, "-e -i id -o second plain").ok();
    let open = |file| age(&desk, &format!("-d -i id {file}"));
    assert_eq!([open("first").ok(), open("second").ok()], ["text"; 2]);
    desk.ok("keys retire k --version 1");
    open("first").fails(1, &["no identity matched"]);
    assert_eq!(open("second").ok(), "text");
    desk.ok("keys retire k --version 2");
    age(&desk, "-e -i id -o third plain").fails(1, &["retired"]);
    age(&desk, "-d -j eccd second").fails(1, &["names no stored key"]);
}

#[test]
#[ignore = "needs age"]
fn an_ordinary_identity_opens_what_the_plugin_wraps() {
    let desk = Desk::served(&[]);
    let secret = [7; 32];
    desk.write_secret("secret", crate::desk::hex(secret));
    desk.ok("keys import k secret -a x25519");
    desk.ok("age identity --key k --out id");
    let prefix = bech32::Hrp::parse("age-secret-key-").unwrap();
    desk.write(
        "native",
        bech32::encode_upper::<bech32::Bech32>(prefix, &secret).unwrap(),
    );
    let recipient = Ran::of(desk.script("age-keygen").args(["-y", "native"])).ok();
    assert_eq!(desk.ok("age recipient --key k"), recipient);
    desk.write("plain", "text");
    age(&desk, "-e -i id -o sealed plain").ok();
    assert_eq!(age(&desk, "-d -i native sealed").ok(), "text");
}

#[test]
#[ignore = "needs age"]
fn many_recipients_are_tried_within_a_rate() {
    let desk = served_key("k");
    desk.ok("keys create other -a x25519");
    let [ours, other] = ["k", "other"].map(|key| desk.ok(&format!("age recipient --key {key}")));
    desk.write("plain", "text");
    let others = format!("-r {other} ").repeat(8);
    age(&desk, &format!("{others} -r {ours} -o sealed plain")).ok();
    let token = desk.ok("tokens create slow --keys k --jobs exchange --rate 5");
    let mut command = desk.script("age");
    command.args(["-d", "-i", "id", "sealed"]);
    assert_eq!(Ran::of(command.env("ECCCTL_TOKEN", token)).ok(), "text");
    assert_eq!(desk.served_jobs("exchange"), 9);
}

#[test]
#[ignore = "needs age"]
fn an_outage_leaves_the_file_to_a_later_identity() {
    let desk = served_key("k");
    Ran::of(desk.script("age-keygen").args(["-o", "native"])).ok();
    desk.write("plain", "text");
    age(&desk, "-e -i id -i native -o sealed plain").ok();
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let in_an_outage = |arguments: &str| {
        let mut command = desk.script("age");
        command.env("ECCCTL_SERVER", silent.local_addr().unwrap().to_string());
        Ran::of(
            command
                .env("ECCCTL_TIMEOUT", "100ms")
                .args(arguments.split(' ')),
        )
    };
    assert_eq!(in_an_outage("-d -i id -i native sealed").ok(), "text");
    in_an_outage("-d -i id sealed").fails(1, &["no identity matched"]);
    in_an_outage("-e -i id -i native -o second plain").fails(1, &["in time"]);
}

fn identity(desk: &Desk) -> String {
    let file = String::from_utf8(desk.read("id")).unwrap();
    format!("-> add-identity {}\n\n", file.lines().last().unwrap())
}

fn run_plugin(desk: &Desk, machine: &str, input: &str) -> Ran {
    desk.write("input", input);
    let mut command = desk.script(env!("CARGO_BIN_EXE_age-plugin-eccd"));
    command.arg(format!("--age-plugin={machine}"));
    Ran::of(command.stdin(File::open(desk.path("input")).unwrap()))
}

/// The first line and the body of each stanza that the plugin sends before `done`.
fn talk(desk: &Desk, machine: &str, commands: &str) -> Vec<(String, Vec<u8>)> {
    let input = format!("{commands}-> done\n\n{}", "-> ok\n\n".repeat(4));
    let output = run_plugin(desk, machine, &input).ok();
    let stanzas = output
        .strip_suffix("-> done\n")
        .unwrap()
        .split("-> ")
        .skip(1);
    let parse = |stanza: &str| {
        let (words, body) = stanza.split_once('\n').unwrap();
        (
            words.into(),
            Base64Unpadded::decode_vec(&body.replace('\n', "")).unwrap(),
        )
    };
    stanzas.map(parse).collect()
}

fn stanza(words: &str, body: &[u8]) -> String {
    format!("-> {words}\n{}\n", Base64Unpadded::encode_string(body))
}

#[test]
fn several_files_pass_among_unknown_commands_and_stanzas() {
    let desk = served_key("k");
    let grease = format!("-> grease x\n{}\n\n", "A".repeat(64));
    let file_keys = [1, 2]
        .map(|byte| stanza("wrap-file-key", &[byte; 16]))
        .concat();
    let wrapped = talk(
        &desk,
        "recipient-v1",
        &(identity(&desk) + &grease + &file_keys),
    );
    let mut commands = identity(&desk) + &grease + &stanza("recipient-stanza 0 other", b"x");
    commands.extend(wrapped.iter().map(|(words, body)| stanza(words, body)));
    assert_eq!(
        talk(&desk, "identity-v1", &commands),
        [
            ("file-key 0".into(), vec![1; 16]),
            ("file-key 1".into(), vec![2; 16])
        ]
    );
    desk.ok("keys retire k --version 1");
    let said = talk(&desk, "identity-v1", &commands);
    assert_eq!(
        said[0],
        (
            "msg".into(),
            "the retired versions of `k` were not tried".into()
        )
    );

    desk.ok("keys delete k --yes");
    let foreign = identity(&desk) + &stanza("recipient-stanza 0 other", b"x");
    assert_eq!(talk(&desk, "identity-v1", &foreign), []);
}

#[test]
fn errors_name_the_stanza_or_the_identity() {
    let desk = served_key("k");
    let refuses = |commands: &str, culprit: &str, cause: &str| {
        let said = talk(&desk, "identity-v1", &(identity(&desk) + commands));
        let [(words, message)] = &said[..] else {
            panic!("{said:?}")
        };
        let message = str::from_utf8(message).unwrap();
        assert!(
            *words == format!("error {culprit}") && message.contains(cause),
            "{words}: {message}"
        );
    };
    let x25519 = |arguments: &str, length| {
        stanza(
            &format!("recipient-stanza 0 X25519{arguments}"),
            &vec![0; length],
        )
    };
    let share = format!(" {}", Base64Unpadded::encode_string(&[9; 32]));
    let good = x25519(&share, 32);
    for malformed in [
        x25519("", 32),
        x25519(&share.repeat(2), 32),
        x25519(&format!("{share}="), 32),
        x25519(&format!("{}B", &share[..43]), 32),
        x25519(&format!("{share}A"), 32),
        x25519(&share, 33),
    ] {
        refuses(&(good.clone() + &malformed), "stanza 0 1", "malformed");
    }
    refuses(&good.repeat(1025), "internal", "more than 1024");
    refuses(
        &format!("-> add-identity X\n\n{good}"),
        "identity 1",
        "names no stored key",
    );
    assert_eq!(desk.served_jobs("exchange"), 0);
    refuses(
        &x25519(&format!(" {}", "A".repeat(43)), 32),
        "stanza 0 0",
        "low order",
    );

    desk.ok("keys delete k --yes");
    desk.ok("keys create k -a hpke-x25519");
    refuses(&good, "identity 0", "age needs a key for x25519");
    desk.run("age recipient --key k")
        .fails(2, &["age needs a key for x25519"]);

    for (input, cause) in [
        ("-> done\n", "whole stanza"),
        ("done\n\n", "no stanza"),
        ("-> done\nAB\n", "base64"),
    ] {
        assert_eq!(
            run_plugin(&desk, "identity-v1", input).fails(2, &[cause]),
            ""
        );
    }
    run_plugin(&desk, "identity-v2", "").fails(2, &["identity-v1"]);
}
