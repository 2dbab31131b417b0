//! The `--lines` pipeline.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use sha2::{Digest, Sha256};

use crate::desk::{Desk, Ran, as_saved, hex, unmarked};

fn digest(line: impl AsRef<[u8]>) -> String {
    hex(Sha256::digest(line))
}

fn digests(text: &str) -> String {
    let answer = |line: &str| {
        if line.is_empty() {
            String::new()
        } else {
            digest(line)
        }
    };
    text.lines().map(answer).collect::<Vec<_>>().join("\n")
}

fn numbered(lines: usize) -> String {
    (0..lines)
        .map(|line| format!("user{line}@example.com\n"))
        .collect()
}

#[test]
fn many_chunks_stay_in_order() {
    let text = numbered(12_000);
    for desk in Desk::both() {
        desk.write("ids", &text);
        assert!(desk.ok("hash --lines ids") == digests(&text));
    }
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let (desk, text) = (Desk::local(), "Zoë\n\n padded \nlast\n");
    for file in as_saved(text) {
        desk.write("ids", file);
        let ran = desk.run("hash --lines ids");
        assert!(
            ran.stderr.contains("blank lines (1)") && ran.stderr.contains("differently (2)"),
            "{ran:?}"
        );
        assert_eq!(ran.ok(), digests(text));
    }
    desk.write("ids", "\u{feff}a\r\r\n\u{feff}b\n");
    assert_eq!(desk.ok("hash --lines ids"), digests("a\nb"));
    for file in [
        "a\r\rb\rc\n",
        "a\n \t\r\nb\rc\x1a",
        "a\r\n\r\nb\r\nc\r\n\x1a",
    ] {
        desk.write("ids", file);
        assert_eq!(
            desk.ok("hash --lines ids"),
            digests("a\n\nb\nc"),
            "{file:?}"
        );
    }
    for empty in ["", "\u{feff}"] {
        desk.write("ids", empty);
        assert_eq!(desk.run("hash --lines ids").fails(0, &[]), "");
    }
}

#[test]
fn a_failed_line_keeps_its_place() {
    let desk = Desk::served(&["--max-message-bytes", "10"]);
    desk.write("ids", b"a\nZo\xeb\nlonger than ten\nd\n");
    let output = desk
        .run("hash --lines ids")
        .fails(1, &["line 2: it is not UTF-8", "line 3:", "2 of 4 lines"]);
    let expected = format!(
        "{}\nfailed:line-2\nfailed:line-3\n{}\n",
        digest("a"),
        digest("d")
    );
    assert_eq!(unmarked(&output), expected);
    assert_ne!(
        desk.run("hash --lines ids").stdout,
        output,
        "markers match nothing"
    );

    let output = desk
        .run("hash --lines ids --any-bytes")
        .fails(1, &["1 of 4 lines"]);
    assert_eq!(output.lines().nth(1).unwrap(), digest(b"Zo\xeb"));
    let output = desk.run("hash --lines ids --json").fails(1, &[]);
    assert!(
        output
            .lines()
            .nth(2)
            .unwrap()
            .contains(r#""reason":"MESSAGE_TOO_LARGE""#)
    );
}

#[test]
fn any_bytes_keeps_control_characters() {
    let desk = Desk::local();
    for (file, lines) in [
        ("a\rb\nc\n", &["a\rb", "c"][..]),
        ("a\r\r\n\rb\r", &["a", "\rb"]),
        ("a\nb\x1a", &["a", "b\x1a"]),
        ("a\rb\r\x1a", &["a", "b", "\x1a"]),
    ] {
        let expected: Vec<_> = lines.iter().map(digest).collect();
        let ran = desk.pipe("hash --lines - --any-bytes", file);
        assert_eq!(ran.ok(), expected.join("\n"), "{file:?}");
    }
    let ran = desk.pipe("hash --lines - --any-bytes --csv-column id", "id\nb\x1a");
    assert_eq!(ran.ok(), digest("b\x1a"));
}

#[test]
fn damaged_text_fails_its_line() {
    let desk = Desk::local();
    desk.write("ids", "a\0\nb\x1b\n\u{378}\nren\u{fffd}e\na\tb\nok\n");
    let words = [
        "1: it holds U+0000",
        "U+001B",
        "unassigned",
        "U+FFFD",
        "a tab",
        "5 of 6",
    ];
    let output = desk.run("hash --lines ids").fails(1, &words);
    assert_eq!(output.lines().last().unwrap(), digest("ok"));
    assert!(
        desk.ok("hash --lines ids --any-bytes")
            .starts_with(&digest("a\0"))
    );

    let utf16: Vec<_> = "Иван П\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let output = desk
        .pipe("hash --lines -", &utf16)
        .fails(1, &["--input-encoding"]);
    assert!(output.lines().all(|line| line.starts_with("failed:")));
    let named = desk.pipe("hash --lines - --input-encoding utf-16le", &utf16);
    assert_eq!(named.ok(), digest("Иван П"));
    desk.pipe("hash --lines -", b"\xff\xfea\0\0\xd8")
        .fails(1, &["U+FFFD"]);
}

#[test]
fn other_spellings_keep_their_results_and_are_counted() {
    let text = "Jose\u{301}\n\u{200b}ann\n10452.0\n4.4E+11\nNULL\nplain\n";
    let ran = Desk::local().pipe("hash --lines -", text);
    assert!(ran.stderr.contains("differently (5)"), "{ran:?}");
    assert_eq!(ran.ok(), digests(text));
}

#[test]
fn a_line_past_the_limit_fails_alone() {
    let desk = Desk::local();
    desk.write("ids", format!("{}\r\nb\n", "x".repeat((32 << 20) + 1)));
    let output = desk.run("hash --lines ids").fails(1, &["line 1", "32 MiB"]);
    assert_eq!(
        unmarked(&output),
        format!("failed:line-1\n{}\n", digest("b"))
    );
}

#[test]
fn chunks_shrink_to_the_servers_limits() {
    let desk = Desk::served(&["--max-batch-jobs", "7", "--max-body-bytes", "1000"]);
    let text = numbered(50);
    desk.write("ids", format!("{text}{}\n{text}", "x".repeat(2000)));
    let output = desk
        .run("hash --lines ids")
        .fails(1, &["line 51:", "1 of 101 lines"]);
    assert_eq!(
        unmarked(&output),
        format!("{0}\nfailed:line-51\n{0}\n", digests(&text))
    );
}

#[test]
fn a_full_queue_loses_no_line() {
    let (desk, text) = (Desk::served(&["--max-queued-jobs", "600"]), numbered(3000));
    desk.write("ids", &text);
    assert!(desk.ok("hash --lines ids") == digests(&text));
}

#[test]
fn a_fault_of_the_options_stops_the_run() {
    let desk = Desk::local();
    desk.write("ids", numbered(3));
    let command =
        "hash-to-curve -s ristretto255_XMD:SHA-512_R255MAP_RO_ -d d --uncompressed --lines ids";
    assert_eq!(desk.run(command).fails(2, &["uncompressed"]), "");
}

#[test]
fn each_line_of_a_pipe_is_answered_before_the_next_arrives() {
    for desk in Desk::both() {
        let mut command = desk.command("hash --lines -");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        for line in ["a", "b"] {
            writeln!(input, "{line}").unwrap();
            assert_eq!(answers.next().unwrap().unwrap(), digest(line));
        }
        // As under `| head`: it stops quietly, though its input is still open.
        drop(answers);
        writeln!(input, "c").unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!((ran.code, &*ran.stderr), (141, ""));
    }
}
