//! Keys and signatures both ways with OpenSSL and with Python's `cryptography`.

use std::process::Command;
use std::{env, fs};

use eccd_ffi::{Engine, Key, MlDsa, MlDsaInput, MlDsaKey, MlDsaMu, MlDsaSignJob};
use eccd_ffi::{MlDsaPublicKey, MlDsaVerifyJob};

const MESSAGE: &[u8] = b"a message, both ways";
const CONTEXTS: [&[u8]; 3] = [b"", b"one", &[7; 255]];

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("the tool is installed");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {said}");
    output.stdout
}

fn mu(key: &MlDsaKey, context: &[u8]) -> [u8; 64] {
    let mut mu = MlDsaMu::new(key.algorithm(), key.public_key(), context).unwrap();
    mu.update(MESSAGE);
    mu.finish()
}

/// Made from mu, so that the other tool, which gets the message, checks that too.
fn our_signature(key: &MlDsaKey, context: &[u8]) -> Vec<u8> {
    let job = MlDsaSignJob {
        key: Key::Raw(key.private_key()),
        input: MlDsaInput::Mu(&mu(key, context)),
    };
    let signatures = Engine::default().ml_dsa_sign(key.algorithm(), &[job]);
    signatures.into_single().unwrap()
}

fn we_accept(key: &MlDsaKey, context: &[u8], signature: &[u8]) -> bool {
    let job = MlDsaVerifyJob {
        public_key: MlDsaPublicKey::Encoded(key.public_key()),
        input: MlDsaInput::Message {
            message: MESSAGE,
            context,
        },
        signature,
    };
    let verdicts = Engine::default().ml_dsa_verify(key.algorithm(), &[job]);
    verdicts.into_single().unwrap()
}

fn new_key(set: MlDsa) -> MlDsaKey {
    Engine::default()
        .generate_ml_dsa_keys(set, 1)
        .into_single()
        .unwrap()
}

#[test]
#[ignore = "needs OpenSSL 3.6, on the path or in ECC_OPENSSL"]
fn openssl_has_our_keys_and_we_verify_each_other() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let openssl = |words: &str| {
        let program = env::var_os("ECC_OPENSSL").unwrap_or("openssl".into());
        run(Command::new(program)
            .args(words.split_whitespace())
            .current_dir(&folder))
    };
    write("message", MESSAGE);
    for &set in MlDsa::ALL {
        let key = new_key(set);
        let seed = hex::encode(key.private_key());
        openssl(&format!(
            "genpkey -algorithm {set} -pkeyopt hexseed:{seed} -out key"
        ));
        assert!(openssl("pkey -in key -pubout -outform DER").ends_with(key.public_key()));
        for context in CONTEXTS {
            let option = match context {
                [] => String::new(),
                _ => format!("-pkeyopt hexcontext-string:{}", hex::encode(context)),
            };
            write("ours", &our_signature(&key, context));
            openssl(&format!(
                "pkeyutl -verify -inkey key -in message -sigfile ours {option}"
            ));
            let theirs = openssl(&format!("pkeyutl -sign -inkey key -in message {option}"));
            assert!(we_accept(&key, context, &theirs));
            assert!(!we_accept(&key, b"another", &theirs));

            write("mu", &mu(&key, context));
            let theirs = openssl("pkeyutl -sign -inkey key -in mu -pkeyopt mu:1");
            assert!(we_accept(&key, context, &theirs));
        }
    }
}

/// Verifies our signature, then prints its public key and a signature of its own.
const PYTHON: &str = "
import sys
from cryptography.hazmat.primitives.asymmetric import mldsa
seed, message, context, ours = map(bytes.fromhex, sys.argv[2:])
key = getattr(mldsa, f'MLDSA{sys.argv[1]}PrivateKey').from_seed_bytes(seed)
key.public_key().verify(ours, message, context)
sys.stdout.buffer.write(key.public_key().public_bytes_raw() + key.sign(message, context))
";

#[test]
#[ignore = "needs Python's cryptography 51"]
fn python_has_our_keys_and_we_verify_each_other() {
    for (&set, context) in MlDsa::ALL.iter().zip(CONTEXTS) {
        let key = new_key(set);
        let fields = [
            key.private_key(),
            MESSAGE,
            context,
            &our_signature(&key, context),
        ];
        let number = set.name().trim_start_matches("ml-dsa-");
        let mut python = Command::new("python3");
        let output = run(python
            .args(["-c", PYTHON, number])
            .args(fields.map(hex::encode)));
        let (public_key, theirs) = output.split_at(set.public_key_len());
        assert_eq!(public_key, key.public_key());
        assert!(we_accept(&key, context, theirs));
        assert!(!we_accept(&key, b"another", theirs));
    }
}
