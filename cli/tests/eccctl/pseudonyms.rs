//! `pseudonymize`.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use base64ct::{Base64UrlUnpadded, Encoding};
use curve25519_dalek::{RistrettoPoint, Scalar};
use sha2::{Digest, Sha256};

use crate::desk::{Desk, Ran, as_saved, hex, unhex, unmarked};
use crate::manual::page_blocks;

const WITH_FILE: &str = "pseudonymize - --key-file k.key -a group-ristretto255 --columns";

/// Under the key of 32 bytes 01.
const ANN: &str = "v1.TW8a.ijwIqfmx9T8b2KoqcgiWz69d_lBlUTupsUmsRlOYoBk";
const TEL: &str = "v1.TW8a.RpVjV5sUJaHdWlGgEVy9ZcNjtIdsZx2Gcuwk279Pq2I";

fn with_key_file(desk: Desk) -> Desk {
    desk.write("k.key", hex([1; 32]));
    std::fs::set_permissions(desk.path("k.key"), PermissionsExt::from_mode(0o600)).unwrap();
    desk
}

/// A server with the keys `k` and `other`, and the table `ids`.
fn served() -> Desk {
    let desk = Desk::served(&[]);
    desk.ok("keys create k --algorithm group-ristretto255");
    desk.ok("keys create other --algorithm group-ristretto255");
    desk.write("ids", "a,n,b\nann,1,\"bea\"\n,2,cy\n");
    desk
}

/// The construction that the manual gives, with dalek's arithmetic.
#[test]
fn pseudonyms_never_change() {
    let desk = with_key_file(Desk::served(&[]));
    let key = Scalar::from_canonical_bytes([1; 32]).unwrap();
    let public_key = RistrettoPoint::mul_base(&key).compress();
    let check = Sha256::digest([b"group-ristretto255", &public_key.0[..]].concat());
    for (identifier, pseudonym) in [("ann@example.com", ANN), ("+15550100001", TEL)] {
        let suite = "ristretto255_XMD:SHA-512_R255MAP_RO_";
        let point = unhex(&desk.ok(&format!(
            "hash-to-curve -s {suite} -d eccd-pseudonym-v1 {identifier}"
        )));
        let point = curve25519_dalek::ristretto::CompressedRistretto::from_slice(&point).unwrap();
        let product = (point.decompress().unwrap() * key).compress();
        let [check, value] = [&check[..3], &product.0].map(Base64UrlUnpadded::encode_string);
        assert_eq!(format!("v1.{check}.{value}"), pseudonym);
    }
    desk.ok("keys import k k.key -a group-ristretto255");
    for command in [WITH_FILE, "pseudonymize - --key k --columns"] {
        let table = "tel,mail\n+1 (555) 010-0001, Ann@Example.com\n";
        let ran = desk.pipe(&format!("{command} mail,tel:phone"), table);
        assert_eq!(ran.ok(), format!("tel,mail\n{TEL},{ANN}"));
    }
}

/// Python spells every character that it knows, and `exact` hashes the result.
#[test]
#[ignore = "needs python3"]
fn the_manuals_python_spells_as_eccctl_does() {
    let program = page_blocks("private-matching.md", "python")
        + r#"
import csv
known = [chr(c) for c in range(0x110000) if c != 0xFFFD]
known = [c for c in known if unicodedata.category(c) not in ("Cc", "Cn", "Cs", "Co")]
texts = ["".join(known[i : i + 300]) for i in range(0, len(known), 300)]
texts += ['="0770"', "'+44 7", "'07", "'t", "12.0", "v1.0", "\u200b X\u3000", "\u0391\u0345\u0301"]
phones = ["+44 (0)20 7946.0958", "(0)20/7946\u20110958", "447700900123.0", "'+1 555\u22120100"]
rows = [(text, phones[i % 4]) for i, text in enumerate(texts)]
for name, table in ("typed", rows), ("spelled", [(as_text(a), as_phone(b)) for a, b in rows]):
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([("a1", "b1"), *table])
"#;
    let desk = with_key_file(Desk::local());
    Ran::of(desk.script("python3").args(["-c", &program])).ok();
    let run = |file, columns| desk.ok(&format!("{} {columns}", WITH_FILE.replacen('-', file, 1)));
    assert!(run("typed", "a1,b1:phone") == run("spelled", "a1,b1 --as exact"));
}

#[test]
fn every_other_byte_is_kept() {
    let desk = with_key_file(Desk::local());
    let table =
        "sep=;\nTitle\n\nn; \"Mail\";z\n\"=1;\n\"\"x\"\"\"; \"ID\" ;007\n\n;;\n é;;\n3;ID;\"\"\n";
    let [plain, expected] = ["ann@example.com", ANN].map(|id| as_saved(&table.replace("ID", id)));
    let command = format!("{WITH_FILE} mail");
    for (file, form) in plain.iter().zip([0, 1, 2, 5, 5, 5]) {
        assert_eq!(
            desk.pipe(&command, file).fails(0, &[]).as_bytes(),
            expected[form]
        );
    }
    desk.pipe(&format!("{command} --out out"), b"n,mail\nZo\xeb,NULL\n")
        .ok();
    assert_eq!(desk.read("out"), b"n,mail\nZo\xeb,\n");
    let table = "\"a,b:c\",d:e\n+1 555 010 0001,ann@example.com\n";
    let output = desk
        .pipe(&format!("{WITH_FILE} \"a,b:c\":phone,d:e"), table)
        .ok();
    assert_eq!(output, format!("\"a,b:c\",d:e\n{TEL},{ANN}"));
    for table in ["", "n,mail\n"] {
        assert_eq!(desk.pipe(&command, table).fails(0, &[]), table);
    }
}

#[test]
fn a_second_header_stops_the_run_however_it_differs() {
    let desk = with_key_file(Desk::local());
    for (first, second, columns) in [
        ("mail,n,tel", "mail,phone,n", "mail,tel"),
        ("mail,n,tel", "n,tel,e-mail", "mail"),
        ("mail,n,tel", "n;tel;mail", "mail"),
        ("mail,n,2026", "n,mail,2027", "mail"),
        ("mail,n,tel", "x,mail\u{a0},y", "mail"),
    ] {
        let table = format!("{first}\na@x.org,A,1\n{second}\nsecret,secret,secret\n");
        let ran = desk.pipe(&format!("{WITH_FILE} {columns}"), table);
        assert!(!ran.fails(2, &["header", "line 3"]).contains("secret"));
    }
    for heading in ["E  Mail", "e\u{a0}mail", "\"e\nmail\""] {
        desk.write(
            "t",
            format!("e mail,n\na@x.org,A\nx,{heading}\nB,b@x.org\n"),
        );
        let mut command = desk.command("pseudonymize t --key-file k.key -a group-ristretto255");
        Ran::of(command.args(["--columns", "e mail"])).fails(2, &["header", "line 3"]);
    }
}

#[test]
fn a_row_may_hold_the_headings_as_values() {
    let desk = with_key_file(Desk::local());
    let table = "email,phone,first,second\nID,TEL,email,phone\n,TEL,phone,email";
    let with = |id, tel| table.replace("ID", id).replace("TEL", tel);
    let ran = desk.pipe(
        &format!("{WITH_FILE} email,phone"),
        with("ann@example.com", "+15550100001"),
    );
    assert_eq!(ran.ok(), with(ANN, TEL));
}

#[test]
fn errors_show_headings_and_no_identifiers() {
    let desk = with_key_file(Desk::local());
    let pseudonymize = format!("{WITH_FILE} mail");
    let offer = "match offer - --state s --out o";
    for (command, table, words) in [
        (
            &*pseudonymize,
            "Roy,roy@x.org\nLi,li@x.org\n",
            "line 1 looks like data",
        ),
        (
            &pseudonymize,
            "Roy;555 010 0001\n",
            "line 1 looks like data",
        ),
        (&pseudonymize, "n,C-55501,555\n", "`n`, (data), (data)"),
        (
            &pseudonymize,
            "Roy,roy@x.org\nn,mail\nLi,li@x.org\n",
            "`n`, `mail`",
        ),
        (&pseudonymize, "n,by\nRoy,mail\nLi,post\n", "`n`, `by`"),
        (
            &pseudonymize,
            "n,mail,by\nRoy,none,mail\n",
            "line 1 and line 2",
        ),
        (offer, "\"Roy\",\"roy@x.org\"\n", "--csv-column"),
    ] {
        let ran = desk.pipe(command, table);
        let message = ran.stderr.to_lowercase();
        assert!(
            !message.contains("roy") && !message.contains("555"),
            "{message}"
        );
        ran.fails(2, &[words]);
    }
}

#[test]
fn a_failed_row_lets_no_identifier_through() {
    let desk = with_key_file(Desk::local());
    let table =
        "n,mail,z\nDoe, J,secret@x.org,1\nsecret@x.org,2\nA,secret,3\nB,ann@example.com,4\n";
    let ran = desk.pipe(&format!("{WITH_FILE} mail:email"), table);
    assert!(!ran.stderr.contains("secret"));
    let output = ran.fails(
        1,
        &[
            "line 2",
            "line 3",
            "line 4: `mail`: it is not an email",
            "3 of 4",
        ],
    );
    let expected =
        format!("n,mail,z\n,failed:line-2,\n,failed:line-3,\nA,failed:line-4,3\nB,{ANN},4\n");
    assert_eq!(unmarked(&output), expected);

    let stops = format!("{WITH_FILE} mail --out out");
    desk.pipe(&stops, "n,mail\n1,a\n\"2,secret\n")
        .fails(2, &["line 3 never closes"]);
    desk.pipe(&format!("{WITH_FILE} n,tel"), "n,mail\n")
        .fails(2, &["no heading `tel`", "`mail`"]);
    desk.pipe(&format!("{WITH_FILE} n,N"), "n,mail\n")
        .fails(2, &["once"]);
    desk.pipe(&stops, format!("mail\n{ANN}\n"))
        .fails(2, &["already a pseudonym", "--rekey"]);
    assert!(!desk.path("out").exists());
}

#[test]
fn many_rows_keep_their_cells_within_the_servers_limits() {
    let desk = with_key_file(Desk::served(&["--max-batch-jobs", "333"]));
    desk.ok("keys import k k.key -a group-ristretto255");
    let table = |ann: &str, tel: &str| -> String {
        let row = |n: usize| format!("{},{n},{}\n", [ann, "", tel][n % 3], [tel, ann][n % 2]);
        ["a,n,b\n".into()]
            .into_iter()
            .chain((0..1500).map(row))
            .collect()
    };
    desk.write("ids", table("ann@example.com", "+15550100001"));
    assert!(desk.ok("pseudonymize ids --key k --columns b,a") + "\n" == table(ANN, TEL));
}

#[test]
fn rekey_gives_what_the_identifiers_would() {
    let desk = served();
    let fresh = || desk.ok("pseudonymize ids --key k --columns a,b");
    let rows = |table: String| table.split_once('\n').unwrap().1.to_owned() + "\n";
    let mut mixed = String::from("a,n,b\nfailed:line-9:00ff,3,\n");
    let mut expected = mixed.clone();
    for _ in 0..2 {
        mixed += &rows(fresh());
        desk.ok("keys rotate k");
    }
    mixed += &rows(fresh());
    expected += &rows(fresh()).repeat(3);
    assert!(mixed.contains("v1.") && expected.contains("v3.") && !expected.contains("v1."));
    let rekey = "pseudonymize - --key k --columns a,b --rekey";
    assert_eq!(desk.pipe(rekey, &mixed).fails(0, &[]), expected);
    let output = desk
        .pipe(rekey, "a,b\nsecret,\n")
        .fails(1, &["not a pseudonym"]);
    assert_eq!(unmarked(&output), "a,b\nfailed:line-2,\n");
}

#[test]
fn rekey_refuses_what_it_cannot_move() {
    let desk = served();
    desk.ok("pseudonymize ids --key k --columns a --out first");
    desk.ok("keys rotate k");
    desk.ok("pseudonymize ids --key k --columns a --out second");
    let refused = |arguments: &str, words: &str| {
        let command = format!("pseudonymize {arguments} --columns a --rekey");
        assert_eq!(desk.run(&command).fails(2, &["line 2", words]), "");
    };
    refused("first --key other", "another key");
    refused("second --key other", "no version 2");
    desk.ok("keys retire k --version 1");
    refused("first --key k", "retired");
    desk.ok("keys restore k --version 1");
    desk.ok("keys activate k --version 1");
    refused("second --key k", "newer");
}

#[test]
fn a_table_streams_and_a_rotation_stops_its_rekeying() {
    let desk = served();
    let old = desk.ok("pseudonymize ids --key k --columns a");
    let row = old.lines().nth(1).unwrap().to_owned() + "\n";
    desk.ok("keys rotate k");
    let mut command = desk.command("pseudonymize - --key k --columns a --rekey");
    let command = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input
        .write_all(format!("a,n,b\n{}", row.repeat(200)).as_bytes())
        .unwrap();
    let mut rows = BufReader::new(child.stdout.take().unwrap()).lines().skip(1);
    assert!(
        rows.by_ref()
            .take(200)
            .all(|row| row.unwrap().starts_with("v2."))
    );

    desk.ok("keys rotate k");
    input.write_all(row.as_bytes()).unwrap();
    drop(input);
    assert_eq!(rows.count(), 0);
    Ran::from(child.wait_with_output().unwrap()).fails(2, &["after 200 lines", "current version"]);
}

#[test]
fn other_groups_and_oprfs_make_pseudonyms_and_signing_keys_do_not() {
    let desk = Desk::served(&[]);
    desk.write("ids", "id\nann\n");
    let run =
        |key: &str, more: &str| desk.run(&format!("pseudonymize --key {key} --columns id {more}"));
    for key in ["group-p521", "oprf-p256", "ed25519"] {
        desk.ok(&format!("keys create {key} --algorithm {key}"));
    }
    run("group-p521", "ids --out old").ok();
    desk.ok("keys rotate group-p521");
    assert_eq!(
        run("group-p521", "old --rekey").ok(),
        run("group-p521", "ids").ok()
    );

    let output = unhex(&desk.ok("oprf evaluate --key oprf-p256 ann"));
    assert!(
        run("oprf-p256", "ids")
            .ok()
            .ends_with(&Base64UrlUnpadded::encode_string(&output))
    );
    run("oprf-p256", "ids --rekey").fails(2, &["cannot be re-keyed"]);
    run("ed25519", "ids").fails(2, &["group-ristretto255"]);
}
