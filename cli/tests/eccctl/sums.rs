//! `hash` of several files, and `--check`.

use sha2::{Digest, Sha256, Sha512};

use crate::desk::{Desk, Ran, as_saved, hex};

fn desk() -> (Desk, String) {
    let desk = Desk::local();
    desk.write("a", "1");
    desk.write("b", "2");
    let [a, b] = ["1", "2"].map(|text| hex(Sha256::digest(text)));
    (desk, format!("{a}  a\n{b}  b\n"))
}

#[test]
fn several_files_give_a_line_each() {
    let (desk, sums) = desk();
    assert_eq!(desk.run("hash a b").fails(0, &[]), sums);
    assert_eq!(desk.ok("hash --sums a"), sums.lines().next().unwrap());
    assert_eq!(
        desk.run("hash a gone b")
            .fails(2, &["cannot read gone", "1 of 3"]),
        sums
    );
    assert_eq!(
        desk.pipe("hash a -", "2").stdout,
        sums.replace("  b", "  -")
    );
    assert!(desk.ok("hash a b --json").ends_with(r#""file":"b"}"#));
    desk.run("hash a b --out b")
        .fails(2, &["both an input and the output"]);
}

#[test]
fn a_check_passes_only_if_every_line_does() {
    let (desk, sums) = desk();
    for file in as_saved(&sums) {
        assert_eq!(desk.pipe("hash --check -", file).ok(), "a: OK\nb: OK");
    }
    let long = hex(Sha512::digest("1"));
    let forms = format!(
        "# made by hand\n{} *a\n\nSHA512 (a) = {long}\n",
        long.to_uppercase()
    );
    assert_eq!(desk.pipe("hash -c -", &forms).ok(), "a: OK\na: OK");
    desk.pipe("hash -c - -a sha256", &forms)
        .fails(2, &["line 2: it is not a sha256 digest"]);
    desk.pipe("hash -c -", format!("{sums}{}  a\n", &long[2..]))
        .fails(1, &["line 3", "1 of 3"]);
    desk.pipe("hash -c -", "").fails(2, &["lists no file"]);

    desk.write("a", "changed");
    std::fs::remove_file(desk.path("b")).unwrap();
    let output = desk.pipe("hash -c -", sums).fails(1, &["2 of 2"]);
    assert_eq!(output, "a: FAILED\nb: FAILED open or read\n");
}

#[test]
#[ignore = "needs GNU coreutils 9"]
fn sha256sum_agrees_on_awkward_names() {
    let desk = Desk::local();
    let names = [
        "with space",
        " *x",
        "back\\slash",
        "line\nend\r",
        "é (1) = 2",
    ];
    names.iter().for_each(|name| desk.write(name, name));
    let sums = Ran::of(desk.script("sha256sum").args(names)).ok();
    assert_eq!(Ran::of(desk.command("hash").args(names)).ok(), sums);
    let tagged = Ran::of(desk.script("sha256sum").arg("--tag").args(names)).ok();
    for sums in [sums, tagged] {
        assert_eq!(
            desk.pipe("hash --check -", sums)
                .ok()
                .matches(": OK")
                .count(),
            5
        );
    }
}
