//! `roles`, managers, rates and AWS credentials.

use serde_json::{Value, json};

use super::login::LOGIN;
use crate::desk::{Desk, Ran, as_saved, parts};

fn parse(text: String) -> Value {
    serde_json::from_str(&text).unwrap()
}

#[test]
fn a_role_has_every_field_and_is_listed_and_deleted() {
    let desk = Desk::with_issuer();
    let options =
        "--keys k-*,j --manage k-* --rate 7 --ttl 2m --subject a --claim ref=x=* --jwks jwks.json";
    let role = parse(desk.put_role(&format!("{options} --json")).ok());
    let expected = json!({"keys": ["k-*", "j"], "jobs": ["hash"], "manage": ["k-*"], "rate": 7,
        "ttl": "120s", "issuer": "i", "audience": "eccd", "subject": "a", "claims": {"ref": "x=*"}});
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&role[field], value, "{field}");
    }
    assert_eq!(parse(desk.ok("roles list --json"))["roles"], json!([role]));
    desk.ok("roles create c --keys= --jobs= --certificate-san \u{1b}[2J");
    let list = desk.ok("roles list");
    assert!(
        list.contains("iss=i,aud=eccd,sub=a,ref=x=*") && list.contains(" 2m "),
        "{list}"
    );
    assert!(list.contains("san=") && !list.contains("\u{1b}[2J"));

    desk.ok(&format!("login {LOGIN} --out token"));
    desk.ok("roles delete r");
    desk.run("status --token-file token").fails(3, &["revoked"]);
    desk.run("roles delete r").fails(2, &["roles list"]);
    for (options, word) in [
        ("", "--subject"),
        ("--subject a --claim ref", "NAME=PATTERN"),
        ("--subject a --claim a=1 --claim a=2", "twice"),
        ("--subject a --jwks-url=", "--jwks-url"),
        ("--subject a --certificate-san a", "--certificate-san"),
    ] {
        desk.put_role(&format!("--keys= {options}"))
            .fails(2, &[word]);
    }
}

#[test]
fn a_key_set_is_the_same_however_it_was_saved() {
    let desk = Desk::with_issuer();
    let put = || desk.put_role("--keys= --subject a --jwks jwks.json");
    put().ok();
    desk.ok(&format!("login {LOGIN} --out token"));
    let mut set = parse(String::from_utf8(desk.read("jwks.json")).unwrap());
    for file in as_saved(&format!("\n{set:#}\n\n")) {
        desk.write("jwks.json", file);
        put().ok();
    }
    desk.ok("status --token-file token");

    let lone = set["keys"][0].to_string();
    set["keys"][0]["d"] = "AA".into();
    for (file, word) in [
        ("", "not a JWK Set"),
        (&lone, "`keys`"),
        (&set.to_string(), "not sent"),
    ] {
        desk.write("jwks.json", file);
        put().fails(2, &["jwks.json", word]);
    }
}

/// Nobody logs in, so nothing is fetched.
#[test]
#[ignore = "needs openssl"]
fn an_issuers_authority_is_the_same_however_it_was_saved() {
    let desk = Desk::served(&[]);
    desk.openssl("req -x509 -newkey ed25519 -noenc -subj /CN=ca -keyout ca.key -out ca.pem");
    let (pem, url) = (
        String::from_utf8(desk.read("ca.pem")).unwrap(),
        "https://127.0.0.1:1/keys",
    );
    let put = || {
        desk.put_role(&format!(
            "--keys= --subject a --jwks-url {url} --issuer-ca ca.pem --json"
        ))
    };
    for file in as_saved(&format!("# ours\n{pem}")) {
        desk.write("ca.pem", file);
        let role = parse(put().ok());
        assert_eq!([&role["issuer_ca"], &role["jwks_url"]], [&*pem, url]);
    }
    desk.write("ca.pem", [pem.into(), desk.read("ca.key")].concat());
    put().fails(2, &["not sent"]);
}

#[test]
fn a_manager_runs_its_own_keys_tokens_and_roles() {
    let desk = Desk::with_issuer();
    let lead = desk.ok("tokens create lead --manage a-* --keys a-* --jobs * --rate 500");
    let run = |arguments: &str| Ran::of(desk.command(arguments).env("ECCCTL_TOKEN", &lead));
    for arguments in [
        "keys create a-1 -a ed25519",
        "keys rotate a-1",
        "keys config a-1 --published",
        "keys retire a-1 --version 1",
        "keys show a-1",
        "tokens create app --keys a-1 --jobs sign --rate 9",
        "roles create r --keys a-1 --jobs sign --issuer i --audience eccd --subject a --jwks jwks.json",
    ] {
        run(arguments).ok();
    }
    desk.ok(&format!("sign --key a-1 -m hi {LOGIN}"));
    run("tokens create wide --keys * --jobs sign").fails(3, &["a manager can give only"]);
    assert!(!run("keys list").ok().contains("issuer") && !run("tokens list").ok().contains("500"));

    let list = desk.ok("tokens list");
    let tails = list
        .lines()
        .skip(1)
        .map(|row| Vec::from_iter(row.split_whitespace().skip(5)));
    assert_eq!(
        Vec::from_iter(tails),
        [["-", "9", "token:lead", "-"], ["a-*", "500", "-", "-"]]
    );
    assert!(desk.ok("roles list").contains("token:lead"));
    for arguments in [
        "roles delete r",
        "tokens revoke app",
        "keys delete a-1 --yes",
    ] {
        run(arguments).ok();
    }
}

#[test]
fn an_aws_secret_goes_to_one_place() {
    let desk = Desk::served(&[]);
    let create = |options: &str| desk.run(&format!("tokens create --keys= --jobs= {options}"));
    let shown = create("a --aws").ok();
    let [token, id, secret] =
        ["token", "aws_access_key_id", "aws_secret_access_key"].map(|name| parts(&shown, name)[0]);
    Ran::of(desk.command("status").env("ECCCTL_TOKEN", token)).ok();
    let list = desk.ok("tokens list");
    assert!(list.contains(id) && !list.contains(secret));
    assert!(parse(create("b --aws --json").ok())["aws_secret_access_key"].is_string());

    create("c --aws --out token").fails(2, &["--aws-out"]);
    create("c --aws-out ./token --out token").fails(2, &["one place"]);
    std::fs::create_dir(desk.path("dir")).unwrap();
    std::os::unix::fs::symlink(".", desk.path("here")).unwrap();
    for other in ["dir/../token", "here/token"] {
        create(&format!("c --out token --aws-out {other} --force")).fails(2, &["one place"]);
    }
    create("c --aws-out -").fails(2, &["one place"]);
    desk.write("admin", desk.server().admin_token());
    create("c --token-file admin --aws-out admin --force")
        .fails(2, &["both an input", "--aws-out"]);
    let answer = parse(create("c --aws-out aws --out token --json").ok());
    assert!(answer["token"].is_null() && answer["aws_secret_access_key"].is_null());
    let (file, id) = (
        String::from_utf8(desk.read("aws")).unwrap(),
        answer["aws_access_key_id"].as_str().unwrap(),
    );
    let own = file.strip_prefix(&format!(
        "[default]\naws_access_key_id = {id}\naws_secret_access_key = "
    ));
    assert_eq!(
        (own.unwrap().trim().len(), desk.mode("aws")),
        (secret.len(), 0o600)
    );
    create("d --aws-out aws").fails(2, &["--force"]);
    assert_eq!(
        parse(desk.ok("tokens list --json"))["tokens"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn line_commands_keep_to_a_rate_and_run_each_job_once() {
    let desk = Desk::served(&[]);
    let token = desk.ok("tokens create slow --keys= --jobs hash --rate 500");
    desk.write(
        "ids",
        String::from_iter((0..1100).map(|id| format!("{id}\n"))),
    );
    let rated = Ran::of(desk.command("hash --lines ids").env("ECCCTL_TOKEN", token)).ok();
    assert_eq!(desk.served_jobs("hash"), 1100);
    assert_eq!(rated, desk.ok("hash --lines ids --local"));
}
