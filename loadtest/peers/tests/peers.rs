use std::process::Command;

fn peers(args: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_peers"))
        .args(args)
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn random_jobs_agree_with_other_libraries() {
    let report = peers(&["--compare", "12"]);
    for kernel in ["x25519_shared", "hpke_seal", "ed448_verify", "p521_sign"] {
        let agrees = |line: &str| line.starts_with(kernel) && line.contains("12 jobs agree");
        assert!(report.lines().any(agrees), "{report}");
    }
}

#[test]
fn a_row_sets_our_kernel_beside_its_peer() {
    let arguments = "--json --millis 1 --backend portable --jobs 64 x25519_shared";
    let report = peers(&arguments.split(' ').collect::<Vec<_>>());
    let row: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(row["kernel"], "x25519_shared");
    assert_eq!(row["peer"]["name"], "aws-lc");
}
