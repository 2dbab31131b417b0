//! `status`, `top`, `bench`, `completions` and `man`.

use eccd_engine::algorithm::Algorithm;
use serde_json::Value;

use crate::desk::Desk;

#[test]
fn status_lists_the_registry() {
    for desk in Desk::both() {
        let status = desk.ok("status");
        assert!(
            Algorithm::all().all(|algorithm| status.contains(algorithm.name())),
            "{status}"
        );
    }
    let status = Desk::local().ok("status --json --backend PORTABLE --max-lanes 1");
    let status: Value = serde_json::from_str(&status).unwrap();
    assert_eq!(
        (&status["backend"], &status["lanes"]),
        (&"portable".into(), &1.into())
    );
}

#[test]
fn top_shows_the_lanes_that_ran() {
    let desk = Desk::served(&["--max-lanes", "1"]);
    desk.write("ids", "id\n".repeat(1234));
    desk.ok("hash --lines ids");
    let picture = desk.ok(&format!(
        "top --interval 100ms --metrics {}",
        desk.server().metrics_address()
    ));
    assert!(picture.contains("FILL: lanes that held a job"));
    let row: Vec<_> = picture.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(
        (row[0], row[1], row[row.len() - 1]),
        ("sha256", "1", "1,234"),
        "{picture}"
    );
}

#[test]
fn bench_prints_a_line_for_each_measurement() {
    let desk = Desk::local();
    let output = desk.ok("bench --json --backend portable --time 1ms sha256");
    let jobs = output.lines().map(|line| {
        let line: Value = serde_json::from_str(line).unwrap();
        assert!(
            line["kernel"] == "sha256"
                && line["backend"] == "portable"
                && line["ns_per_job"].is_u64()
        );
        line["jobs"].as_u64().unwrap()
    });
    assert_eq!(jobs.collect::<Vec<_>>(), [1, 2, 4, 8, 64]);
    assert!(desk.ok("bench --time 1ms sha").contains("\nsha512 "));
    assert!(
        desk.ok("bench --time 1ms ecdh-gls254")
            .contains("\ngls254_ecdh ")
    );
    desk.run("bench md5").fails(2, &["ed25519_sign"]);
}

#[test]
fn completions_and_man_pages_cover_both_programs() {
    let desk = Desk::local();
    assert!(desk.ok("completions bash").contains("hpke-x25519"));
    assert!(
        desk.ok("completions zsh --program eccd")
            .contains("--metrics-listen")
    );
    desk.ok("man pages");
    for (page, flag) in [
        ("eccctl", "server"),
        ("eccctl-hpke-seal", "aead"),
        ("eccd", "listen"),
    ] {
        let page = String::from_utf8(desk.read(&format!("pages/{page}.1"))).unwrap();
        assert!(page.contains(&format!(r"\-\-{flag}")), "{page}");
    }
}
