//! Every key type, both ways with `openssl` and `ssh-keygen`.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use super::*;

fn openssl(arguments: &str, input: &[u8]) -> Vec<u8> {
    let mut child = Command::new("openssl")
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success(),
        "openssl {arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn check_encrypted(file: &[u8], secret: &[u8]) {
    assert_eq!(refusal(file), KeyFileError::PassphraseNeeded);
    assert_eq!(
        read_private(file, Some(b"wrong")).err(),
        Some(KeyFileError::WrongPassphrase)
    );
    assert_eq!(*read_private(file, Some(b"right")).unwrap().secret, secret);
}

#[test]
#[ignore = "needs openssl"]
fn files_go_both_ways_with_openssl() {
    use KeyType::*;
    for key_type in [Ed25519, X25519, Ed448, X448, P256, P384, P521, Secp256k1] {
        let ec = if key_type.is_weierstrass() {
            "EC -pkeyopt ec_paramgen_curve:"
        } else {
            ""
        };
        let pem = openssl(&format!("genpkey -algorithm {ec}{key_type}"), b"");
        let public_pem = openssl("pkey -pubout", &pem);
        let key = read_private(&pem, None).unwrap();
        let public = read_public(&public_pem).unwrap();
        assert_eq!(
            (key.key_type, public.key_type),
            (Some(key_type), Some(key_type))
        );
        assert_eq!(
            private_key_pem(key_type, &key.secret, &public.bytes)
                .unwrap()
                .as_bytes(),
            pem
        );
        assert_eq!(
            public_key_pem(key_type, &public.bytes).unwrap().as_bytes(),
            public_pem
        );
        assert_eq!(
            read_public(&openssl("pkey -pubout -outform DER", &pem)).unwrap(),
            public
        );
        let jwk = public_key_jwk(key_type, &public.bytes).unwrap();
        assert_eq!(read_public(jwk.as_bytes()).unwrap(), public);

        let mut forms = vec![
            "pkey -outform DER",
            "pkey -text",
            "pkcs8 -topk8 -nocrypt -outform DER",
        ];
        if key_type.is_weierstrass() {
            forms.extend(["ec", "ec -no_public", "ec -conv_form compressed"]);
        }
        for form in forms {
            let other = read_private(&openssl(form, &pem), None).unwrap();
            assert_eq!(
                (other.key_type, &other.secret),
                (key.key_type, &key.secret),
                "{form}"
            );
            assert!(
                other
                    .claimed_public_keys
                    .iter()
                    .all(|claim| key_type.same_public(claim, &public.bytes))
            );
        }
    }
}

#[test]
#[ignore = "needs openssl"]
fn reads_what_openssl_encrypts() {
    for how in [
        "-v2 aes-256-cbc",
        "-v2 aes-128-cbc -v2prf hmacWithSHA1 -outform DER",
        "-v2 des3",
        "-scrypt -scrypt_N 64",
    ] {
        let file = openssl(
            &format!("pkcs8 -topk8 -passout pass:right {how}"),
            pem_file().as_bytes(),
        );
        check_encrypted(&file, &hex(SEED));
    }
}

#[test]
#[ignore = "needs openssl"]
fn explains_what_it_cannot_read() {
    let with_parameters = openssl("ecparam -genkey -name prime256v1", b"");
    assert_eq!(
        read_private(&with_parameters, None).unwrap().key_type,
        Some(KeyType::P256)
    );
    for (form, remedy) in [
        ("ec -aes128 -passout pass:right", "openssl pkcs8 -topk8"),
        (
            "pkcs8 -topk8 -v1 PBE-SHA1-3DES -passout pass:right",
            "-v2 aes-256-cbc",
        ),
        ("ec -param_enc explicit", "named_curve"),
        ("pkey -ec_param_enc explicit", "named_curve"),
        (
            "ecparam -genkey -name secp224r1",
            "OID 1.3.132.0.33 keys are not supported",
        ),
        ("genrsa 512", "RSA keys are not supported"),
    ] {
        let input = if form.contains("gen") {
            &[][..]
        } else {
            &with_parameters
        };
        let message = refusal(openssl(form, input)).to_string();
        assert!(message.contains(remedy), "{form}: {message}");
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn files_go_both_ways_with_ssh_keygen() {
    let directory = tempfile::tempdir().unwrap();
    for (key_type, kind) in [
        (KeyType::Ed25519, "ed25519"),
        (KeyType::P256, "ecdsa -b 256"),
        (KeyType::P384, "ecdsa -b 384"),
        (KeyType::P521, "ecdsa -b 521"),
    ] {
        let path = directory.path().join(key_type.name());
        let ssh_keygen = |arguments: &str, passphrase: &str| {
            let mut command = Command::new("ssh-keygen");
            command
                .args(arguments.split(' '))
                .args(["-N", passphrase, "-f"])
                .arg(&path);
            assert!(command.output().unwrap().status.success());
            fs::read(&path).unwrap()
        };
        let key = read_private(&ssh_keygen(&format!("-C me -t {kind}"), ""), None).unwrap();
        let line = fs::read_to_string(path.with_extension("pub")).unwrap();
        let public = read_public(line.as_bytes()).unwrap();
        assert_eq!(
            (key.key_type, public.key_type),
            (Some(key_type), Some(key_type))
        );
        assert_eq!(
            public_key_ssh(key_type, &public.bytes).unwrap() + " me\n",
            line
        );
        assert_eq!(key.claimed_public_keys, [public.bytes]);

        let encrypted = ssh_keygen("-p -a 1", "right");
        check_encrypted(&encrypted, &key.secret);

        let text = String::from_utf8(encrypted).unwrap();
        let mut bytes = text::decode_base64(text.split("-----").nth(2).unwrap()).unwrap();
        // The magic, two names, the options' length and a salt of 16 bytes precede the rounds.
        bytes[15 + 14 + 10 + 4 + 20 + 2] = 0x7f;
        assert!(matches!(
            openssh::read_private(&bytes, Some(b"right")),
            Err(KeyFileError::CostlyKdf(_))
        ));
    }
}

#[test]
#[ignore = "needs openssl"]
fn takes_the_key_of_a_certificate_and_gives_commands_that_work() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name).display().to_string();
    let (key, file, new) = (path("key"), path("file"), path("new"));
    let private = openssl("ecparam -genkey -name prime256v1", b"");
    fs::write(&key, &private).unwrap();
    let public = read_public(&openssl("pkey -pubout", &private)).unwrap();
    let certificate = openssl(&format!("req -x509 -subj /CN=a -key {key}"), b"");
    let request = openssl(&format!("req -new -subj /CN=a -key {key}"), b"");
    let issuer = openssl(
        &format!("req -x509 -subj /CN=b -newkey ed25519 -noenc -keyout {new}"),
        b"",
    );
    for file in [
        openssl("x509 -outform DER", &certificate),
        openssl(&format!("x509 -req -key {key}"), &request),
        [&certificate[..], &issuer].concat(),
    ] {
        assert_eq!(read_public(&file).unwrap(), public);
        assert_eq!(refusal(file), KeyFileError::NotPrivate);
    }

    let convert = |contents: Vec<u8>, more: &str| {
        let Err(KeyFileError::NeedsConversion { command, .. }) = read_public(&contents) else {
            panic!("no command is given");
        };
        fs::write(&file, contents).unwrap();
        let command = command.replace("FILE", &file).replace("NEW", &new);
        openssl(&(command["openssl ".len()..].to_owned() + more), b"")
    };
    let explicit = openssl("pkey -pubout -ec_param_enc explicit", &private);
    assert_eq!(read_public(&convert(explicit, "")).unwrap(), public);
    let pkcs12 = openssl(
        &format!("pkcs12 -export -inkey {key} -passout pass:right"),
        &certificate,
    );
    convert(pkcs12, " -passin pass:right -passout pass:right");
    check_encrypted(
        &fs::read(&new).unwrap(),
        &read_private(&private, None).unwrap().secret,
    );
}
