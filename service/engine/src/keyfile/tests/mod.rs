mod lattices;
mod tools;

use base64ct::{Base64, Base64UrlUnpadded, Encoding};

use super::*;

// RFC 8037, appendix A.
const SEED: &str = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
const PUBLIC: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
const THUMBPRINT: &str = "kPrK_qmxVWaYVA9wwBF6Iuo3vVzz7TxHCTwXBygrS4k";

fn hex(text: &str) -> Vec<u8> {
    base16ct::mixed::decode_vec(text).unwrap()
}

fn b64url(bytes: &[u8]) -> String {
    Base64UrlUnpadded::encode_string(bytes)
}

fn tlv(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let value = parts.concat();
    let length = match value.len() {
        short @ ..128 => vec![short as u8],
        medium @ ..256 => vec![0x81, medium as u8],
        long => vec![0x82, (long >> 8) as u8, long as u8],
    };
    [&[tag][..], &length, &value].concat()
}

fn pkcs8(version: u8, trailer: &[&[u8]]) -> Vec<u8> {
    let key = tlv(4, &[&tlv(4, &[&hex(SEED)])]);
    tlv(
        0x30,
        &[
            &[2, 1, version],
            &hex("300506032b6570"),
            &key,
            &trailer.concat(),
        ],
    )
}

fn pem_file() -> String {
    private_key_pem(KeyType::Ed25519, &hex(SEED), &hex(PUBLIC))
        .unwrap()
        .to_string()
}

fn jwk_file() -> String {
    let (d, x) = (b64url(&hex(SEED)), b64url(&hex(PUBLIC)));
    format!(
        "{{\n\"kty\":\"OKP\",\"crv\":\"Ed25519\",\n\"d\":\"{d}\",\n\"x\":\"{x}\",\"key_ops\":[\"sign\"]}}\n"
    )
}

fn refusal(file: impl AsRef<[u8]>) -> KeyFileError {
    read_private(file.as_ref(), None)
        .err()
        .expect("the file is refused")
}

fn as_editors_save(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let marked = format!("\u{feff}{text}");
    vec![
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', " \t\n\n    ").into(),
        text.trim_end().into(),
        format!("\n# clé de {{test}}\n{text}\n\n").into(),
        [b"# cl\xe9\n", text.as_bytes()].concat(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        utf16(&format!("# clé\n{text}"), u16::to_le_bytes),
        marked.into(),
    ]
}

#[test]
fn reads_files_as_editors_save_them() {
    for text in [
        pem_file(),
        jwk_file(),
        format!("{SEED}\n"),
        Base64::encode_string(&pkcs8(0, &[])) + "\n",
        Base64::encode_string(&hex(SEED)) + "\n",
        b64url(&hex(SEED)) + "\n",
        Base64::encode_string(pem_file().as_bytes()) + "\n",
        Base64::encode_string(jwk_file().as_bytes()) + "\n",
        format!(
            r#"{{"data": {{"keys": {{"1": "{}"}}}}}}"#,
            b64url(&hex(SEED))
        ),
        format!(
            r#"{{"algorithm": "ed25519", "private_key": "{}"}}"#,
            b64url(&hex(SEED))
        ),
    ] {
        for file in as_editors_save(&text) {
            assert_eq!(*read_private(&file, None).unwrap().secret, hex(SEED));
        }
    }
    let public = hex(PUBLIC);
    for write in [public_key_pem, public_key_jwk, public_key_ssh] {
        for file in as_editors_save(&(write(KeyType::Ed25519, &public).unwrap() + "\n")) {
            assert_eq!(read_public(&file).unwrap().bytes, public);
        }
    }
}

#[test]
fn reads_keys_as_they_are_pasted() {
    let pem = pem_file();
    let with_colons: Vec<_> = hex(SEED).iter().map(|byte| format!("{byte:02X}")).collect();
    for file in [
        pem.replace('\n', " "),
        format!("KEY=\"{}\"", pem.replace('\n', "\\n")),
        format!(
            "Bag Attributes\n    localKeyID: 01\n{pem}-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"
        ),
        Base64::encode_string(&pkcs8(0, &[])),
        format!("{{\"keys\": [{}]}}", jwk_file()),
        format!("```json\n{}```\n", jwk_file()),
        format!("0x{SEED}"),
        with_colons.join(":"),
    ] {
        assert_eq!(
            *read_private(file.as_bytes(), None).unwrap().secret,
            hex(SEED),
            "{file}"
        );
    }
    let line = public_key_ssh(KeyType::Ed25519, &hex(PUBLIC)).unwrap();
    let line = format!("command=\"ssh-add {{}}\",no-pty {line} me@host");
    assert_eq!(read_public(line.as_bytes()).unwrap().bytes, hex(PUBLIC));
}

#[test]
fn a_bare_key_that_starts_like_der_is_still_bare() {
    let mut secret = hex(SEED);
    secret[..3].copy_from_slice(&[0x30, 30, 2]);
    let key = read_private(Base64::encode_string(&secret).as_bytes(), None).unwrap();
    assert!(key.is_bare() && *key.secret == secret);
}

#[test]
fn reads_pkcs8_v2_and_writes_v1() {
    let attributes = tlv(0xa0, &[&tlv(0x30, &[&hex("06032a0304"), &hex("31020500")])]);
    let implicit = tlv(0x81, &[&[0], &hex(PUBLIC)]);
    let explicit = tlv(0xa1, &[&tlv(3, &[&[0], &hex(PUBLIC)])]);
    for trailer in [
        &[&implicit[..]][..],
        &[&attributes, &implicit],
        &[&explicit],
    ] {
        let key = read_private(&pkcs8(1, trailer), None).unwrap();
        assert_eq!(*key.secret, hex(SEED));
        assert_eq!(key.claimed_public_keys, [hex(PUBLIC)]);
    }
    assert!(pem_file().contains(&Base64::encode_string(&pkcs8(0, &[]))));
}

#[test]
fn brings_numbers_to_their_fixed_width() {
    let sec1 = tlv(
        0x30,
        &[
            &[2, 1, 1],
            &tlv(4, &[&[7; 30]]),
            &hex("a00a06082a8648ce3d030107"),
        ],
    );
    assert_eq!(
        *read_private(&sec1, None).unwrap().secret,
        [&[0; 2][..], &[7; 30]].concat()
    );

    let jwk = |x: &[u8], y: &[u8]| {
        let file = format!(
            r#"{{"kty":"EC","crv":"P-256","x":"{}","y":"{}"}}"#,
            b64url(x),
            b64url(y)
        );
        read_public(file.as_bytes())
    };
    let point = jwk(&[5; 31], &[&[0][..], &[0x85; 32]].concat())
        .unwrap()
        .bytes;
    assert_eq!(point, [&[4, 0][..], &[5; 31], &[0x85; 32]].concat());
    assert_eq!(
        Jwk::new(KeyType::P256, &point).unwrap().x,
        Some(b64url(&point[1..33]))
    );
    assert!(matches!(
        jwk(&[5; 33], &[5; 32]),
        Err(KeyFileError::Length { found: 33, .. })
    ));
}

#[test]
fn thumbprint_is_the_rfcs() {
    assert_eq!(
        Jwk::new(KeyType::Ed25519, &hex(PUBLIC))
            .unwrap()
            .thumbprint(),
        THUMBPRINT
    );
}

#[test]
fn refusals_name_the_cause() {
    let pem = pem_file();
    assert_eq!(refusal(" \r\n"), KeyFileError::Empty);
    for (file, words) in [
        ("not a key", "text that is neither"),
        (
            &"forty-eight letters and spaces are base64 too ".repeat(4),
            "text that is neither",
        ),
        (&"a0".repeat(32)[1..], "text that is neither"),
        (&format!("AGE-SECRET-KEY-1{}", "Q".repeat(58)), "an age key"),
        ("PuTTY-User-Key-File-3: ssh-ed25519", "puttygen"),
        (
            "-----BEGIN ENCRYPTED SIGSTORE PRIVATE KEY-----",
            "a cosign key",
        ),
        (
            "-----BEGIN PGP PUBLIC KEY BLOCK-----",
            "labelled PGP PUBLIC KEY BLOCK",
        ),
        (r#"{"errors": ["permission denied"]}"#, "the JSON has no"),
    ] {
        let message = refusal(file).to_string();
        assert!(message.contains(words), "{file}: {message}");
    }
    assert_eq!(refusal(pem.repeat(2)), KeyFileError::SeveralKeys);
    assert_eq!(refusal(jwk_file().repeat(2)), KeyFileError::SeveralKeys);
    assert_eq!(
        refusal(vec![b'a'; MAX_FILE_BYTES + 1]),
        KeyFileError::TooLarge
    );
    assert_eq!(
        refusal(public_key_pem(KeyType::Ed25519, &hex(PUBLIC)).unwrap()),
        KeyFileError::NotPrivate
    );
    assert_eq!(read_public(pem.as_bytes()), Err(KeyFileError::NotPublic));
    assert!(refusal(&pem[..70]).to_string().contains("END line"));
    assert!(
        refusal(r#"{"kty":"RSA"}"#)
            .to_string()
            .starts_with("RSA keys")
    );
    assert!(
        refusal([pkcs8(0, &[]), vec![1]].concat())
            .to_string()
            .contains("bytes follow")
    );
    assert!(
        !refusal(format!(r#"{{"keys":"{SEED}"}}"#))
            .to_string()
            .contains(SEED)
    );
}

#[test]
fn a_cut_or_altered_file_never_panics_or_gives_a_short_key() {
    let der = pkcs8(1, &[&tlv(0x81, &[&[0], &hex(PUBLIC)])]);
    for file in [der, pem_file().into(), jwk_file().into()] {
        for at in 0..file.len() {
            let altered = [0, 0x30, 0xff, b'-', b'\\']
                .map(|byte| [&file[..at], &[byte], &file[at + 1..]].concat());
            for file in altered.iter().map(Vec::as_slice).chain([&file[..at]]) {
                if let Ok(
                    key @ PrivateKeyFile {
                        key_type: Some(_), ..
                    },
                ) = read_private(file, None)
                {
                    assert_eq!(key.secret.len(), 32);
                }
            }
        }
    }
}

#[test]
fn costly_passphrase_hashing_is_refused_before_it_starts() {
    let pbkdf2 = tlv(
        0x30,
        &[
            &hex("06092a864886f70d01050c"),
            &tlv(0x30, &[&tlv(4, &[&[1; 8]]), &hex("02047fffffff")]),
        ],
    );
    let scrypt = tlv(
        0x30,
        &[
            &hex("06092b06010401da47040b"),
            &tlv(
                0x30,
                &[&tlv(4, &[&[1; 8]]), &hex("020440000000020108020101")],
            ),
        ],
    );
    let aes = tlv(
        0x30,
        &[&hex("060960864801650304012a"), &tlv(4, &[&[2; 16]])],
    );
    for kdf in [pbkdf2, scrypt] {
        let scheme = tlv(
            0x30,
            &[&hex("06092a864886f70d01050d"), &tlv(0x30, &[&kdf, &aes])],
        );
        let file = tlv(0x30, &[&scheme, &tlv(4, &[&[3; 16]])]);
        assert!(matches!(
            read_private(&file, Some(b"pw")),
            Err(KeyFileError::CostlyKdf(_))
        ));
    }
}
