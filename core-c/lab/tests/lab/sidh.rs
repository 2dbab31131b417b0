//! The lab's SIDH-751, which has been broken since 2022, against published answers.

use eccd_lab::sidh::{self, Ladder, Party, Secret, Start};
use serde_json::Value;

use crate::vectors::{Fields, select};

/// Each party, with the names of its secret, its key and its peer's key.
const PARTIES: [(Party, &str, &str, &str); 2] = [
    (Party::Alice, "sk_a", "pk_a", "pk_b"),
    (Party::Bob, "sk_b", "pk_b", "pk_a"),
];

fn secret(vector: &Value, name: &str) -> Secret {
    let mut bytes = vector.bytes(name);
    bytes.resize(size_of::<Secret>(), 0);
    bytes.try_into().unwrap()
}

#[test]
#[ignore = "needs ECC_VECTORS"]
fn every_ladder_gives_the_published_keys_and_secrets() {
    for (name, start) in [("a0", Start::A0), ("a6", Start::A6)] {
        let vectors = ["sidh/sidhp751_from_kat.json", "sidh/sidhp751_keypairs.json"]
            .map(|file| select(file, |vector| vector["params"] == name));
        for vector in vectors.iter().flatten() {
            for (party, own, public, peer) in PARTIES {
                let secret = secret(vector, own);
                for ladder in [Ladder::Old, Ladder::New, Ladder::Precomputed] {
                    let key = sidh::public_key(start, party, ladder, &secret);
                    assert!(
                        key[..] == vector.bytes(public),
                        "{name} {party:?} {ladder:?}"
                    );
                }
                let Some(j) = vector.optional_bytes("j") else {
                    continue;
                };
                for ladder in [Ladder::Old, Ladder::New] {
                    let peer = vector.bytes(peer).try_into().unwrap();
                    let shared = sidh::shared(party, ladder, &secret, &peer);
                    assert!(shared[..] == j, "{name} {party:?} {ladder:?}");
                }
            }
        }
    }
}
