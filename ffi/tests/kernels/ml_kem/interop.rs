//! Both ways with Go's crypto/hpke, OpenSSL and Python's `cryptography`.

use std::io::{Seek, Write};
use std::process::Command;
use std::{env, fs};

use eccd_ffi::{
    Aead, DecapJob, EncapJob, Engine, Export, HpkeOptions, Kdf, Kem, KemKeyPair, Key, OpenJob,
    SealJob,
};

use super::PLAIN;
use crate::harness::{Rng, random, random_up_to};

fn to(public_key: &[u8]) -> EncapJob<'_> {
    EncapJob {
        public_key,
        sender: None,
    }
}

fn from<'a>(key: Key<'a, KemKeyPair>, enc: &'a [u8]) -> DecapJob<'a> {
    DecapJob {
        key,
        enc,
        sender_public_key: None,
    }
}

/// Each line in and out is hexadecimal fields.
fn ask(command: &[&str], lines: &[Vec<&[u8]>]) -> Vec<Vec<Vec<u8>>> {
    let mut input = tempfile::tempfile().unwrap();
    for fields in lines {
        let fields: Vec<_> = fields.iter().map(hex::encode).collect();
        writeln!(input, "{}", fields.join(" ")).unwrap();
    }
    input.rewind().unwrap();
    let output = Command::new(command[0])
        .args(&command[1..])
        .stdin(input)
        .output()
        .expect("the tool is on the path");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let fields = |line: &str| {
        line.split(' ')
            .map(|field| hex::decode(field).unwrap())
            .collect()
    };
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(fields)
        .collect()
}

fn check_with_go(kem: Kem) {
    const N: usize = 9;
    let (engine, mut rng) = (Engine::default(), Rng::with_seed(kem.id().into()));
    let seeds: Vec<_> = (0..N)
        .map(|i| random(&mut rng, kem.private_key_len() + 20 * i))
        .collect();
    let texts: Vec<[_; 3]> = (0..N)
        .map(|_| [(); 3].map(|()| random_up_to(&mut rng, 200)))
        .collect();
    let keys: Vec<_> = engine
        .derive_hpke_key_pairs(kem, &seeds)
        .into_iter()
        .flatten()
        .collect();
    let exports = [Export {
        context: b"label",
        length: 40,
    }];
    let options = |i: usize| HpkeOptions {
        kdf: Some(Kdf::ALL[i / 3]),
        aead: Aead::ALL[i % 3],
        info: &texts[i][0],
        aad: &texts[i][1],
        exports: &exports,
        ..HpkeOptions::default()
    };
    let seal = |i: usize| SealJob {
        keys: to(keys[i].public_key()),
        plaintext: &texts[i][2],
        options: options(i),
    };
    let sealed = engine.hpke_seal(kem, &(0..N).map(seal).collect::<Vec<_>>());
    let sealed: Vec<_> = sealed.into_iter().map(Result::unwrap).collect();
    let id = kem.id().to_be_bytes();
    let ids: Vec<_> = (0..N)
        .map(|i| {
            [
                Kdf::ALL[i / 3].id() as u8,
                options(i).aead.id() as u8,
                id[0],
                id[1],
            ]
        })
        .collect();
    let line = |i: usize| -> Vec<&[u8]> {
        let [info, aad, _] = &texts[i];
        vec![
            &seeds[i],
            &ids[i],
            info,
            aad,
            &sealed[i].enc,
            &sealed[i].ciphertext,
        ]
    };
    let answers = ask(
        &["go", "run", "tests/kernels/ml_kem/hpke.go"],
        &(0..N).map(line).collect::<Vec<_>>(),
    );

    let open = |i: usize| OpenJob {
        keys: from(Key::Raw(&answers[i][0]), &answers[i][4]),
        ciphertext: &answers[i][5],
        options: options(i),
    };
    let opened = engine.hpke_open(kem, &(0..N).map(open).collect::<Vec<_>>());
    for (i, opened) in opened.into_iter().enumerate() {
        let (key, plaintext) = (&keys[i], &texts[i][2][..]);
        let ours = [
            key.private_key(),
            key.public_key(),
            plaintext,
            &sealed[i].exported[0],
        ];
        assert_eq!(answers[i][..4], ours, "{kem}, job {i}");
        assert_eq!(*opened.unwrap().plaintext, *plaintext, "{kem}, job {i}");
    }
}

#[test]
#[ignore = "needs Go 1.26"]
fn go_opens_ours_and_we_open_gos() {
    // Go has no ML-KEM-512.
    let shared = |kem: &&Kem| kem.is_post_quantum() && **kem != Kem::MlKem512;
    Kem::ALL
        .iter()
        .filter(shared)
        .copied()
        .for_each(check_with_go);
}

/// `peer` gets lines of a KEM's id, a seed and a ciphertext. For each it gives the public key, the
/// secret, and a new ciphertext with its secret.
fn check_plain(kem: Kem, peer: impl Fn(&[Vec<&[u8]>]) -> Vec<Vec<Vec<u8>>>) {
    let (engine, id) = (Engine::default(), kem.id().to_be_bytes());
    let keys: Vec<_> = engine
        .generate_hpke_key_pairs(kem, 6)
        .into_iter()
        .map(Result::unwrap)
        .collect();
    let sent = engine.hpke_encap(
        kem,
        &Vec::from_iter(keys.iter().map(|key| to(key.public_key()))),
    );
    // Every other ciphertext is spoiled, and both sides must reject it to the same secret.
    let mut ciphertexts: Vec<_> = sent
        .iter()
        .flatten()
        .map(|sent| sent.enc.to_vec())
        .collect();
    ciphertexts
        .iter_mut()
        .step_by(2)
        .for_each(|ciphertext| ciphertext[9] ^= 1);
    let line = |i: usize| vec![&id[..], keys[i].private_key(), &ciphertexts[i]];
    let answers = peer(&Vec::from_iter((0..keys.len()).map(line)));
    for (i, key) in keys.iter().enumerate() {
        let theirs = &answers[i];
        let jobs = [&ciphertexts[i], &theirs[2]].map(|enc| from(key.into(), enc));
        let secrets: Vec<_> = engine
            .hpke_decap(kem, &jobs)
            .into_iter()
            .map(Result::unwrap)
            .collect();
        let ours = [key.public_key(), &secrets[0], &theirs[2], &secrets[1]];
        assert_eq!(*theirs, ours, "{kem}, job {i}");
        assert_eq!(
            secrets[0] == sent[i].as_ref().unwrap().shared_secret,
            i % 2 == 1
        );
    }
}

#[test]
#[ignore = "needs Python's cryptography 51"]
fn python_has_our_keys_and_secrets() {
    // It has no ML-KEM-512.
    for kem in [Kem::MlKem768, Kem::MlKem1024] {
        check_plain(kem, |lines| {
            ask(&["python3", "tests/kernels/ml_kem/peer.py"], lines)
        });
    }
}

#[test]
#[ignore = "needs OpenSSL 3.6, on the path or in ECC_OPENSSL"]
fn openssl_has_our_keys_and_secrets() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    let openssl = |arguments: &str| {
        let program = env::var_os("ECC_OPENSSL").unwrap_or("openssl".into());
        let mut command = Command::new(program);
        let output = command
            .args(arguments.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    };
    for kem in PLAIN {
        let answer = |line: &Vec<&[u8]>| {
            let (name, seed) = (&kem.name()["hpke-".len()..], hex::encode(line[1]));
            fs::write(folder.path().join("ours"), line[2]).unwrap();
            openssl(&format!(
                "genpkey -algorithm {name} -pkeyopt hexseed:{seed} -out key"
            ));
            openssl("pkey -in key -pubout -outform DER -out public");
            openssl("pkeyutl -decap -inkey key -in ours -secret opened");
            openssl("pkeyutl -encap -pubin -inkey public -out theirs -secret sent");
            let mut spki = read("public");
            let public_key = spki.split_off(spki.len() - kem.public_key_len());
            vec![public_key, read("opened"), read("theirs"), read("sent")]
        };
        check_plain(kem, |lines| lines.iter().map(answer).collect());
    }
}
