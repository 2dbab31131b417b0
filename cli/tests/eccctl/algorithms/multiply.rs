//! `multiply` and `oprf`.

use std::fs;

use crate::desk::{Desk, Ran, parts, unmarked};

const PSEUDONYMS: &str = "multiply --key-file a.key --algorithm group-ristretto255 --dst test";

fn desk_with_key() -> Desk {
    let desk = Desk::local();
    desk.keygen("a", "group-ristretto255");
    desk
}

#[test]
fn two_keys_commute_on_every_group() {
    for group in ["ristretto255", "decaf448", "p256", "p384", "p521"] {
        let desk = Desk::served(&[]);
        desk.keygen("a", format!("group-{group}"));
        desk.ok(&format!("keys create b --algorithm group-{group}"));
        desk.write("ids", "ann\nbob\ncy\nann\n");
        let a = format!("multiply --key-file a.key --algorithm group-{group}");
        desk.ok(&format!("{a} --dst test --lines ids --out by-a"));
        desk.ok("multiply --key b --dst test --lines ids --out by-b");
        let both = desk.ok("multiply --key b --points by-a");
        assert_eq!(both, desk.ok(&format!("{a} --lines by-b --points")));

        let lines: Vec<_> = both.lines().collect();
        assert!(lines.len() == 4 && lines[0] == lines[3] && lines[0] != lines[1]);
        let point = desk.ok(&format!("{a} --dst test bob"));
        assert_eq!(
            desk.ok(&format!("multiply --key b --point {point}")),
            lines[1]
        );
    }
}

#[test]
fn points_move_to_the_current_version() {
    let desk = Desk::served(&[]);
    desk.ok("keys create k --algorithm group-p256");
    desk.write("ids", "ann\nbob\n");
    desk.ok("multiply --key k --dst test --lines ids --out old");
    desk.ok("keys rotate k");
    let command = "multiply --key k --points old --from-key-version";
    assert_eq!(
        desk.ok(&format!("{command} 1")),
        desk.ok("multiply --key k --dst test --lines ids")
    );
    let output = desk.run(&format!("{command} 2")).fails(2, &["older"]);
    assert_eq!(output, "");
}

#[test]
fn a_bad_point_fails_its_own_line() {
    let desk = desk_with_key();
    let command = "multiply --key-file a.key --algorithm group-ristretto255";
    let point = desk.ok(&format!("{PSEUDONYMS} ann"));
    let product = desk.ok(&format!("{command} --point {point}"));
    let identity = "00".repeat(32);
    desk.write(
        "points",
        format!("{identity}\n\n?\n {}\r\n", point.to_uppercase()),
    );
    let words = [
        "line 1",
        "identity",
        "line 2: it is blank",
        "line 3",
        "3 of 4",
    ];
    let output = desk
        .run(&format!("{command} --points points"))
        .fails(1, &words);
    assert_eq!(
        unmarked(&output),
        format!("failed:line-1\nfailed:line-2\nfailed:line-3\n{product}\n")
    );
    desk.run(&format!("{command} --points"))
        .fails(2, &["--points FILE"]);
}

#[test]
fn a_dash_is_standard_input_and_a_lists_name_is_refused() {
    let desk = desk_with_key();
    desk.write("users.txt", "ann\n");
    desk.write("users", "ann\n");
    for command in [
        PSEUDONYMS,
        "oprf evaluate --key-file a.key --algorithm oprf-ristretto255",
        "hash-to-curve --suite P256_XMD:SHA-256_SSWU_RO_ --dst test",
    ] {
        let piped = desk.pipe(&format!("{command} -"), "ann");
        assert_eq!(piped.ok(), desk.ok(&format!("{command} ann")));
        desk.pipe(&format!("{command} -"), "ann\n")
            .fails(0, &["line end"]);
        let list = desk.run(&format!("{command} users.txt"));
        assert_eq!(list.fails(2, &["users.txt is a file", "--lines"]), "");
        desk.ok(&format!("{command} absent.txt"));
        desk.run(&format!("{command} users")).fails(0, &["--lines"]);
    }
    let both = "multiply --key-file - --algorithm group-ristretto255 --dst test -";
    desk.pipe(both, desk.read("a.key"))
        .fails(2, &["two inputs"]);
}

#[test]
fn an_output_never_replaces_a_key_in_hex() {
    let desk = Desk::local();
    desk.write("hex.key", format!("{}\n", "01".repeat(32)));
    let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o600);
    fs::set_permissions(desk.path("hex.key"), owner_only).unwrap();
    desk.write("ids", "ann\n");
    desk.run("hash --lines ids --out hex.key")
        .fails(2, &["private key", "--force"]);
}

#[test]
fn a_client_gets_the_output_that_the_key_gives() {
    let desk = Desk::served(&[]);
    let (client, info) = ("--algorithm poprf-p256 --blind-file blind", "--info week-1");
    desk.ok("keys create k --algorithm poprf-p256");
    let blinded = desk.ok(&format!("oprf blind {client} ann"));
    assert_eq!(desk.mode("blind"), 0o600);
    let answer = desk.ok(&format!("oprf blind-evaluate --key k {info} {blinded}"));
    let finalize = format!(
        "oprf finalize {client} --evaluated-element {} --proof {} --blinded-element {blinded} --public-key {} ann",
        parts(&answer, "evaluated_element")[0],
        parts(&answer, "proof")[0],
        desk.ok("pubkey --key k"),
    );
    let output = desk.ok(&format!("{finalize} {info}"));
    desk.run(&format!("{finalize} --info week-2"))
        .fails(1, &["proof"]);
    assert_eq!(
        desk.served_jobs("oprf_blind") + desk.served_jobs("oprf_finalize"),
        0
    );

    desk.write("ids", "bob\nann\n");
    let outputs = desk.ok(&format!("oprf evaluate --key k {info} --lines ids"));
    assert_eq!(outputs.lines().nth(1), Some(&*output));
    desk.write("output", output);
    let verify = format!("oprf verify --key k {info} --output-file output");
    assert_eq!(desk.ok(&format!("{verify} ann")), "valid");
    desk.run(&format!("{verify} bob")).fails(1, &["invalid"]);
}

#[test]
#[ignore = "needs node, with @noble/curves installed under NODE_PATH"]
fn noble_curves_agrees_as_client_and_as_server() {
    let check = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/eccctl/algorithms/noble_oprf.mjs"
    );
    let ran = Ran::of(Desk::local().script("node").arg(check));
    assert_eq!(ran.ok(), "15 suites agree");
}
