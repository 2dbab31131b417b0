//! `hash`, `hash-to-curve`, `exchange` and `batch`.

use std::fs::File;

use eccd_engine::algorithm::Purpose;
use serde_json::Value;
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::desk::{Desk, Ran, algorithms, as_saved, hex, parts};

#[test]
fn hash_takes_text_a_file_or_standard_input() {
    for desk in Desk::both() {
        desk.write("abc", "abc");
        assert_eq!(desk.ok("hash --message abc"), hex(Sha256::digest("abc")));
        assert_eq!(desk.ok("hash -a SHA384 abc"), hex(Sha384::digest("abc")));
        assert_eq!(desk.ok("hash"), hex(Sha256::digest("")));
        let piped = Ran::of(
            desk.command("hash -a sha512")
                .stdin(File::open(desk.path("abc")).unwrap()),
        );
        assert_eq!(piped.ok(), hex(Sha512::digest("abc")));
        assert_eq!(
            desk.ok("hash abc --json"),
            r#"{"digest":"ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="}"#
        );
        assert_eq!(desk.ok("hash abc --out digest"), "");
        assert_eq!(desk.read("digest"), Sha256::digest("abc")[..]);
        desk.run("hash hello")
            .fails(2, &["cannot read hello", "--message"]);
        desk.run("hash abc --out ./abc")
            .fails(2, &["both an input and the output"]);
        desk.run("hash -a md5 abc")
            .fails(2, &["sha256, sha384, sha512"]);
    }
}

#[test]
fn a_file_past_the_servers_limit_is_hashed_here() {
    let desk = Desk::served(&["--max-message-bytes", "100"]);
    desk.write("large", [7; 5000]);
    assert_eq!(desk.ok("hash large"), hex(Sha256::digest([7; 5000])));

    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, &[8; 1000]).unwrap();
    drop(writer);
    assert_eq!(
        Ran::of(desk.command("hash").stdin(reader)).ok(),
        hex(Sha256::digest([8; 1000]))
    );
    assert_eq!(desk.served_jobs("hash"), 0);
}

#[test]
fn hash_to_curve_gives_the_answer_of_rfc_9380() {
    let suite = "edwards25519_XMD:SHA-512_ELL2_RO_";
    let command = format!(
        "hash-to-curve --suite {} --dst QUUX-V01-CS02-with-{suite}",
        suite.to_lowercase()
    );
    let point = "31558a26887f23fb8218f143e69d5f0af2e7831130bd5b432ef23883b895839a";
    for desk in Desk::both() {
        desk.write("abc", "abc");
        assert_eq!(desk.ok(&format!("{command} abc")), point);
        assert_eq!(desk.ok(&format!("{command} --file abc")), point);
        assert_eq!(desk.ok(&format!("{command} --lines abc")), point);
        assert_eq!(desk.ok(&format!("{command} --uncompressed abc")).len(), 128);
        desk.run("hash-to-curve --suite edwards25519 --dst d abc")
            .fails(2, &[suite]);
        desk.run(&format!("hash-to-curve --suite {suite} --dst= abc"))
            .fails(2, &["--dst"]);
    }
}

#[test]
fn both_sides_of_an_exchange_agree() {
    let desk = Desk::served(&[]);
    for algorithm in algorithms(Purpose::Exchange) {
        let (alice, _) = (
            desk.keygen("alice", algorithm),
            desk.keygen("bob", algorithm),
        );
        assert_eq!(
            desk.ok("exchange --key-file alice.key --peer-public-key-file bob.pub"),
            desk.ok(&format!(
                "exchange --key-file bob.key --peer-public-key {alice}"
            ))
        );
        let once = desk.ok(&format!(
            "exchange --peer-public-key-file bob.pub --server {}",
            desk.server().url()
        ));
        let public_key = parts(&once, "public_key")[0];
        desk.ok(&format!(
            "exchange --key-file bob.key --peer-public-key {public_key} --out secret"
        ));
        assert_eq!(parts(&once, "shared_secret"), [hex(desk.read("secret"))]);
        assert_eq!(desk.mode("secret"), 0o600);
    }
    let one_time_keys = algorithms(Purpose::Exchange).count() as u64;
    assert_eq!(
        desk.served_jobs("exchange"),
        one_time_keys,
        "key files stay here"
    );
}

#[test]
fn a_bad_peer_is_refused() {
    let desk = Desk::local();
    desk.keygen("own", "x25519");
    desk.keygen("signer", "ed25519");
    let exchange = |peer: &str| {
        desk.run(&format!(
            "exchange --key-file own.key --peer-public-key{peer}"
        ))
    };
    exchange(&format!("={}", hex([0; 32]))).fails(1, &["order"]);
    exchange("=0102").fails(2, &["32"]);
    exchange("-file signer.pub").fails(2, &["signer.pub", "Ed25519"]);
    exchange("-file own.key").fails(2, &["private key", "eccctl pubkey"]);
}

const JOBS: &str = r#"{"hash": {"algorithm": "sha256", "message": "YWJj"}}
{"hash": {"algorithm": "md5", "message": ""}}

{"hash": {"algorithm": "sha256", "message": "YWJj"
{"hash": {"algorithm": "sha256", "mesage": ""}}
{"key_pair": {"algorithm": "x25519"}}
"#;

#[test]
fn a_batch_answers_each_job_in_its_place() {
    for desk in Desk::both() {
        for file in as_saved(JOBS) {
            desk.write("jobs", file);
            let output = desk
                .run("batch jobs")
                .fails(1, &["line 2:", "line 4:", "line 5:", "3 of 5"]);
            let results: Vec<Value> = output
                .lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect();
            let reasons: Vec<_> = results
                .iter()
                .map(|result| result["error"]["reason"].as_str().unwrap_or(""))
                .collect();
            assert_eq!(
                reasons,
                ["", "UNKNOWN_NAME", "INVALID_JSON", "UNKNOWN_FIELD", ""]
            );
            assert_eq!(
                results[0]["hash"]["digest"],
                "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="
            );
            assert!(results[4]["key_pair"]["public_key"].is_string());
        }
    }
}
