//! The forms of ML-DSA and ML-KEM keys.

use super::*;

const ML_DSA_44: &str = "300b0609608648016503040311";
const ML_KEM_768: &str = "300b0609608648016503040402";

fn pkcs8_of(algorithm: &str, contents: &[u8]) -> Vec<u8> {
    tlv(0x30, &[&[2, 1, 0], &hex(algorithm), &tlv(4, &[contents])])
}

fn akp(members: &[(&str, &[u8])]) -> String {
    let members = members
        .iter()
        .map(|(name, bytes)| format!(r#","{name}":"{}""#, b64url(bytes)));
    format!(
        r#"{{"alg":"ML-DSA-44","kty":"AKP"{}}}"#,
        members.collect::<String>()
    )
}

#[test]
fn the_seed_is_read_from_every_form_that_has_one() {
    for (key_type, algorithm, expanded_len) in [
        (KeyType::MlDsa44, ML_DSA_44, 2560),
        (KeyType::MlKem768, ML_KEM_768, 2400),
    ] {
        // An expanded ML-KEM key ends as its seed does.
        let (seed, expanded) = (vec![7; key_type.width()], vec![7; expanded_len]);
        let (seed_only, octets) = (tlv(0x80, &[&seed]), tlv(4, &[&seed]));
        let both = tlv(0x30, &[&octets, &tlv(4, &[&expanded])]);
        for contents in [&seed_only, &both, &octets, &seed] {
            let key = read_private(&pkcs8_of(algorithm, contents), None).unwrap();
            assert_eq!((key.key_type, &*key.secret), (Some(key_type), &seed));
        }
        let written = private_key_pem(key_type, &seed, &[]).unwrap();
        let written = text::decode_base64(written.split("-----").nth(2).unwrap()).unwrap();
        assert_eq!(*written, pkcs8_of(algorithm, &seed_only));

        for contents in [&tlv(4, &[&expanded]), &expanded] {
            assert_eq!(
                refusal(pkcs8_of(algorithm, contents)),
                KeyFileError::NoSeed(key_type)
            );
        }
        for contents in [tlv(0x80, &[&seed[1..]]), tlv(0x30, &[&octets, &octets])] {
            assert!(matches!(
                refusal(pkcs8_of(algorithm, &contents)),
                KeyFileError::Length { .. }
            ));
        }
    }
}

#[test]
fn an_akp_key_has_its_own_members() {
    let (seed, public) = ([7; 32], [9; 1312]);
    let file = akp(&[("pub", &public)]);
    assert_eq!(public_key_jwk(KeyType::MlDsa44, &public).unwrap(), file);
    assert_eq!(read_public(file.as_bytes()).unwrap().bytes, public);
    for file in as_editors_save(&akp(&[("pub", &public), ("priv", &seed)])) {
        let key = read_private(&file, None).unwrap();
        assert_eq!(
            (&key.secret[..], &key.claimed_public_keys[0][..]),
            (&seed[..], &public[..])
        );
        assert_eq!(read_public(&file), Err(KeyFileError::NotPublic));
    }
    for (file, words) in [
        (akp(&[("priv", &[7; 2560])]), "ML-DSA-44 key has no seed"),
        (akp(&[("pub", &public[1..])]), "1311 bytes instead of 1312"),
        (akp(&[]), "`pub` is missing"),
        (file.replace("alg", "crv"), "`alg` is missing"),
        (file.replace("ML-DSA-44", "Ed25519"), "must be OKP"),
        (file.replace("ML-DSA-44", "SLH-DSA"), "not supported"),
    ] {
        let message = refusal(&file).to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn no_other_curve_passes_for_a_nist_curve_in_openssh() {
    let refused = public_key_ssh(KeyType::Secp256k1, &[4; 65]);
    assert!(matches!(refused, Err(KeyFileError::NoSuchForm { .. })));
}
