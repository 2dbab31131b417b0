//! Key files of every format.

use base64ct::{Base64UrlUnpadded, Encoding};
use eccd_engine::algorithm::Algorithm;
use eccd_engine::error::Reason;
use eccd_engine::keyfile::{self, KeyType, PublicKeyFile, text, vault};
use eccd_ffi::Engine;
use eccd_fuzz::{fuzz, tagged, untag};
use pkcs8::der::Decode;
use pkcs8::pkcs5::{pbes2::Parameters, scrypt};
use ssh_key::private::{EcdsaKeypair, Ed25519Keypair, Ed25519PrivateKey, KeypairData};
use ssh_key::public::EcdsaPublicKey;

use super::rig::private_key;
use crate::ways::base64;

const PASSPHRASE: &[u8] = b"seed";

/// The text around an input, which then stands in base64: changes to that would seldom get far.
const WRAPPERS: [Option<[&str; 2]>; 4] = [
    None,
    Some([
        "-----BEGIN PRIVATE KEY-----\n",
        "\n-----END PRIVATE KEY-----\n",
    ]),
    Some([
        "-----BEGIN OPENSSH PRIVATE KEY-----\n",
        "\n-----END OPENSSH PRIVATE KEY-----\n",
    ]),
    Some(["ssh-ed25519 ", " comment\n"]),
];

#[derive(Debug, PartialEq)]
struct Pair {
    key_type: KeyType,
    secret: Vec<u8>,
    public_key: Vec<u8>,
}

impl Pair {
    fn pem(&self) -> String {
        let pem = keyfile::private_key_pem(self.key_type, &self.secret, &self.public_key);
        pem.unwrap().to_string()
    }
}

/// Hex is taken for Ed25519.
fn read_pair(file: &[u8]) -> Option<Pair> {
    let file = keyfile::read_private(file, Some(PASSPHRASE)).ok()?;
    let key_type = file.key_type().unwrap_or(KeyType::Ed25519);
    let fits = |algorithm: &Algorithm| algorithm.key_type() == Some(key_type);
    let key = file.load(&Engine::default(), Algorithm::all().find(fits).unwrap());
    let key = key
        .inspect_err(|error| assert_ne!(error.reason, Reason::Internal))
        .ok()?;
    Some(Pair {
        key_type,
        secret: key.secret().to_vec(),
        public_key: key.public_key().to_vec(),
    })
}

fn read(file: &[u8]) -> (Option<Pair>, Option<PublicKeyFile>) {
    (read_pair(file), keyfile::read_public(file).ok())
}

/// The numbers and public keys of Vault's export.
fn read_export(file: &[u8]) -> Option<Vec<(u32, Vec<u8>)>> {
    let export = vault::read(file).ok()??;
    let versions = export.versions.iter().map(|(number, file)| {
        let key = file.load(&Engine::default(), export.algorithm).ok()?;
        Some((*number, key.public_key().to_vec()))
    });
    versions.collect()
}

/// SPKI, then JWK and OpenSSH if the key has those forms.
fn public_files(key_type: KeyType, key: &[u8]) -> Vec<String> {
    let others = [keyfile::public_key_jwk, keyfile::public_key_ssh];
    let others = others.into_iter().flat_map(|write| write(key_type, key));
    let pem = keyfile::public_key_pem(key_type, key).unwrap();
    [pem].into_iter().chain(others).collect()
}

fn der_of(pem: &str) -> Vec<u8> {
    let lines = pem.lines().filter(|line| !line.starts_with("-----"));
    text::decode_base64(&lines.collect::<String>())
        .unwrap()
        .to_vec()
}

/// With the least work that each KDF allows.
fn encrypted(der: &[u8]) -> [Vec<u8>; 2] {
    let (salt, iv, cheap) = (&[5; 8], [6; 16], scrypt::Params::new(1, 1, 1).unwrap());
    let schemes = [
        Parameters::generate_pbkdf2_sha256_aes256cbc(1, salt, iv),
        Parameters::generate_scrypt_aes256cbc(cheap, salt, iv),
    ];
    let info = pkcs8::PrivateKeyInfoRef::from_der(der).unwrap();
    let encrypt = |scheme| info.encrypt_with_params(scheme, PASSPHRASE).unwrap();
    schemes.map(|scheme| encrypt(scheme.unwrap()).as_bytes().to_vec())
}

fn openssh_private(pair: &Pair) -> Option<Vec<u8>> {
    let secret: [u8; 32] = pair.secret[..].try_into().ok()?;
    let data = match EcdsaPublicKey::from_sec1_bytes(&pair.public_key) {
        _ if pair.key_type == KeyType::Ed25519 => KeypairData::Ed25519(Ed25519Keypair {
            public: pair.public_key[..].try_into().unwrap(),
            private: Ed25519PrivateKey::from_bytes(&secret),
        }),
        Ok(EcdsaPublicKey::NistP256(public)) if pair.key_type == KeyType::P256 => {
            KeypairData::Ecdsa(EcdsaKeypair::NistP256 {
                public,
                private: secret.into(),
            })
        }
        _ => return None,
    };
    let key = ssh_key::PrivateKey::new(data, "comment").unwrap();
    Some(key.to_bytes().unwrap().to_vec())
}

fn seeds_of(pair: &Pair) -> Vec<Vec<u8>> {
    let (pem, public) = (pair.pem(), public_files(pair.key_type, &pair.public_key));
    let d = Base64UrlUnpadded::encode_string(&pair.secret);
    let member = if public[1].contains("AKP\"") {
        "priv"
    } else {
        "d"
    };
    let jwk = public[1].replacen('{', &format!(r#"{{"{member}":"{d}","#), 1);
    let texts = [
        format!(r#"{{"keys": [{jwk}]}}"#),
        format!("# both halves\n{pem}{}", public[0]),
        format!("# in hex\n{}", *keyfile::hex_line(&pair.secret)),
        jwk,
    ];
    let (der, spki) = (der_of(&pem), der_of(&public[0]));
    let texts = texts.iter().chain(&public).map(String::as_bytes);
    let mut seeds: Vec<_> = texts.map(|file| tagged(0, file)).collect();
    seeds.extend([tagged(0, &der), tagged(1, &der), tagged(0, &spki)]);
    seeds.extend(encrypted(&der).map(|der| tagged(0, &der)));
    seeds.extend(openssh_private(pair).map(|bytes| tagged(2, &bytes)));
    let fits = |name: &&str| vault::algorithm_of(name).unwrap().key_type() == Some(pair.key_type);
    if let Some(name) = vault::TYPES.map(|(name, _)| name).into_iter().find(fits) {
        let key = vault::private_key_text(pair.key_type, &pair.secret, &pair.public_key).unwrap();
        let export = serde_json::json!({"data": {"type": name, "keys": {"2": *key, "10": *key}}});
        seeds.push(tagged(0, export.to_string().as_bytes()));
    }
    if let Some(line) = public.get(2) {
        seeds.push(tagged(3, &der_of(line.split(' ').nth(1).unwrap())));
    }
    seeds
}

fn seeds() -> Vec<Vec<u8>> {
    let (engine, mut pairs) = (Engine::default(), Vec::<Pair>::new());
    for algorithm in Algorithm::all() {
        let key_type = algorithm.key_type();
        let is_new = |key_type: &KeyType| pairs.iter().all(|pair| pair.key_type != *key_type);
        let Some(key_type) = key_type.filter(is_new) else {
            continue;
        };
        let random = algorithm.generate(&engine, 1).into_single().unwrap();
        let secret = private_key(1, random.secret().len());
        let key = algorithm.load(&engine, &[&secret]).into_single().unwrap();
        pairs.push(Pair {
            key_type,
            secret,
            public_key: key.public_key().to_vec(),
        });
    }
    pairs.iter().flat_map(seeds_of).collect()
}

/// The same text as other systems save it.
fn resaved(text: &str) -> [Vec<u8>; 2] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [marked.into(), utf16]
}

#[test]
fn key_file() {
    fuzz(&seeds(), 600, |input| {
        let file = match untag(&WRAPPERS, input) {
            (None, bytes) => bytes.to_vec(),
            (Some([head, tail]), bytes) => format!("{head}{}{tail}", base64(bytes)).into(),
        };
        let (found, export) = (read(&file), read_export(&file));
        if let Some(pair) = &found.0 {
            assert_eq!(read(pair.pem().as_bytes()).0.as_ref(), Some(pair));
            if pair.key_type == KeyType::Ed25519 {
                let key = ed25519_dalek::SigningKey::try_from(&pair.secret[..]).unwrap();
                assert_eq!(pair.public_key, key.verifying_key().as_bytes());
            }
        }
        if let Some(public) = &found.1
            && let Some(key_type) = public.key_type
        {
            assert_eq!(found.0, None, "a private key passes for a public one");
            for written in public_files(key_type, &public.bytes) {
                assert_eq!(
                    keyfile::read_public(written.as_bytes()).as_ref(),
                    Ok(public)
                );
            }
        }
        if file.iter().all(|byte| matches!(byte, b'\n' | b' '..=b'~')) {
            for other in resaved(str::from_utf8(&file).unwrap()) {
                assert_eq!(read(&other), found);
                assert_eq!(read_export(&other), export);
            }
        }
        found != (None, None) || export.is_some()
    });
}
