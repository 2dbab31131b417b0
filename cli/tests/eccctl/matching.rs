//! `match`.

use sha2::{Digest, Sha256};

use crate::desk::{Desk, as_saved};

const FINISH: &str = "match finish answer mine --state state";

/// Offers `mine` and answers with `theirs`, each with these options.
fn exchange(desk: &Desk, offering: &str, answering: &str) {
    desk.ok(&format!(
        "match offer mine --state state --out offer {offering}"
    ));
    desk.ok(&format!(
        "match answer offer theirs --out answer {answering}"
    ));
}

fn lists(mine: impl AsRef<[u8]>, theirs: impl AsRef<[u8]>) -> Desk {
    let desk = Desk::local();
    desk.write("mine", mine);
    desk.write("theirs", theirs);
    desk
}

fn users(numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|n| format!("user{n}@example.com\n")).collect()
}

/// A file's two lines of text, and its body.
fn split(file: &[u8]) -> (&[u8], &[u8]) {
    let head = file.split_inclusive(|&byte| byte == b'\n').take(2);
    file[..file.len() - 32].split_at(head.map(<[u8]>::len).sum())
}

#[test]
fn long_lists_give_their_intersection_in_compact_files() {
    let desk = lists(
        users((0..3000).step_by(3)),
        users((0..4000).step_by(2).rev()),
    );
    exchange(&desk, "", "");
    assert!(desk.ok(FINISH) + "\n" == users((0..3000).step_by(6)));
    let (offer, answer) = (desk.read("offer"), desk.read("answer"));
    assert_eq!(split(&offer).1.len(), 1000 * 32);
    assert_eq!(split(&answer).1.len(), 1000 * 32 + 2000 * (40 + 21) / 8);
    assert_eq!(desk.mode("state"), 0o600);

    // Keys are fresh, so no point is seen twice.
    desk.ok("match answer offer theirs --out again");
    desk.ok("match offer mine --state state --out offer");
    for (old, new) in [(offer, "offer"), (answer, "again")] {
        let first = &split(&old).1[..32];
        assert!(
            !split(&desk.read(new))
                .1
                .chunks(32)
                .any(|point| point == first)
        );
    }
}

#[test]
fn whole_rows_come_back_however_the_lists_were_typed() {
    let mine = "Members\n\nn;Mail;note\n1; ZOE\u{308}@x.org;\"a;\nb\"\n2;;c\n3;NULL;d\n\n4;cy@x.org;e\n5;zoë@x.org;f\n";
    let desk = lists(
        "",
        "mail\n\nNULL\n\u{200b}zoë@X.org\nzoë@x.org\nmail@x.org\n",
    );
    for file in as_saved(mine) {
        desk.write("mine", file);
        exchange(&desk, "--csv-column mail", "--csv-column mail");
        assert_eq!(split(&desk.read("offer")).1.len(), 2 * 32);
        let rows = desk.ok(FINISH).replace("\r\n", "\n").replace('\r', "\n");
        let expected = "n;Mail;note\n1; ZOE\u{308}@x.org;\"a;\nb\"\n5;zoë@x.org;f";
        assert_eq!(rows.trim_start_matches('\u{feff}').trim_end(), expected);
    }
}

#[test]
fn the_offer_decides_the_spelling_and_the_state_the_reading() {
    let desk = lists(
        b"N\xe9e,tel\nZo\xeb,+1 (555) 010-0001\nAl,5550100002\n",
        "+1.555.010.0001\n",
    );
    exchange(
        &desk,
        "--csv-column tel --as phone --input-encoding windows-1252",
        "",
    );
    desk.ok(&format!("{FINISH} --out rows"));
    assert_eq!(
        desk.read("rows"),
        "\u{feff}Née,tel\nZoë,+1 (555) 010-0001\n".as_bytes()
    );
    desk.run("match answer offer theirs --out answer --as text")
        .fails(2, &["--as phone"]);

    let desk = lists("Ann\nbea\n", "ann\nbea\n");
    exchange(&desk, "--as exact", "");
    assert_eq!(
        desk.pipe("match finish answer - --state state", "Ann\nbea\n")
            .ok(),
        "bea"
    );
}

#[test]
fn a_bad_row_matches_nothing_and_harms_no_other() {
    let desk = lists(
        b"a@x.org\nn/a\nZo\xeb@x.org\nb@x.org\n",
        b"n/a\nZo\xeb@x.org\nb@x.org\n",
    );
    desk.run("match offer mine --as email --state state --out offer")
        .fails(
            1,
            &["line 2: it is not an email address", "line 3", "2 of 4"],
        );
    desk.run("match answer offer theirs --out answer")
        .fails(1, &["2 of 3"]);
    assert_eq!(desk.ok(FINISH), "b@x.org");
}

#[test]
fn an_empty_list_matches_nothing() {
    for (mine, theirs) in [("", "a\n"), ("a\n", "\n"), ("", "")] {
        let desk = lists(mine, theirs);
        exchange(&desk, "", "");
        assert_eq!(desk.run(FINISH).fails(0, &["match: 0"]), "");
    }
}

#[test]
fn a_file_that_does_not_belong_is_refused() {
    let desk = lists("a\nb\n", "a\nb\n");
    exchange(&desk, "", "");
    desk.ok("match offer mine --state other --out other-offer");
    desk.write("swapped", "b\na\n");
    desk.write("longer", "a\nb\nc\n");
    desk.write("rows", "kept");
    for (arguments, words) in [
        ("answer mine --state other", "another offer"),
        ("answer swapped --state state", "has changed"),
        ("answer longer --state state", "has changed"),
        (
            "offer mine --state state",
            "the offer of a match, not its answer",
        ),
        ("mine answer --state state", "order of the arguments"),
    ] {
        let command = format!("match finish {arguments}");
        assert_eq!(desk.run(&command).fails(2, &[words]), "");
        desk.run(&format!("{command} --out rows"))
            .fails(2, &[words]);
        assert_eq!(desk.read("rows"), b"kept");
    }
    desk.run("match offer mine --state theirs --out o")
        .fails(2, &["theirs exists"]);
    desk.run("match offer mine --state o --out ./o")
        .fails(2, &["the same file"]);
    assert!(!desk.path("o").exists());
}

#[test]
fn a_cut_or_damaged_file_is_refused() {
    let desk = lists("a\nb\n", "b\nc\n");
    exchange(&desk, "", "");
    for (name, command) in [
        ("offer", "match answer offer theirs --out new"),
        ("answer", FINISH),
        ("state", FINISH),
    ] {
        let whole = desk.read(name);
        let mut files = vec![[&whole[..], b"\n"].concat()];
        for at in (0..whole.len()).step_by(23).chain([whole.len() - 33]) {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            files.extend([changed, whole[..at].to_vec()]);
        }
        for file in files {
            desk.write(name, file);
            assert_eq!(desk.run(command).fails(2, &[name, "damaged"]), "");
        }
        desk.write(name, whole);
    }
    assert!(!desk.path("new").exists());
}

#[test]
fn the_answering_party_refuses_a_large_or_crafted_offer() {
    let desk = lists("a\nb\n", "b\n");
    exchange(&desk, "", "--max-offer 2");
    let answer = "match answer offer theirs --out new";
    desk.run(&format!("{answer} --max-offer 1"))
        .fails(2, &["holds 2 identifiers"]);
    let offer = desk.read("offer");
    let (head, points) = split(&offer);
    for (first, words) in [(&points[32..], "repeated"), (&[0; 32], "identity")] {
        let crafted = [head, first, &points[32..]].concat();
        desk.write("offer", [&crafted[..], &Sha256::digest(&crafted)].concat());
        desk.run(answer).fails(2, &[words]);
    }
    assert!(!desk.path("new").exists());
}
