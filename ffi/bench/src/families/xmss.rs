//! XMSS-SHA2_10_256. A job's output is the public key, then a signature of its message.

use eccd_ffi::{Batch, Engine, Xmss, XmssKey, XmssNodes, XmssSignJob, XmssVerifyJob};

use crate::inputs::{each, message, private_key};
use crate::outputs::{runner, values};
use crate::{Runner, Workload};

#[rustfmt::skip]
pub(super) const WORKLOADS: &[Workload] = &[
    Workload::new("xmss_keygen", keygen).at(&[1]).of("xmss_sha2_10_256_keygen"),
    Workload::new("xmss_sign", sign).at(&[1, 16]).of("xmss_sha2_10_256_sign"),
    Workload::new("xmss_verify", verify).at(&[1, 16]).of("xmss_sha2_10_256_verify"),
];

const SET: Xmss = Xmss::H10;

/// A tree takes too long to build one for each job, so the jobs sign at different indices of one.
struct Signer {
    engine: Engine,
    key: XmssKey,
    tree: XmssNodes,
    messages: Vec<Vec<u8>>,
}

impl Signer {
    fn new(engine: Engine, key: usize, messages: Vec<Vec<u8>>) -> Self {
        let key = XmssKey::new(SET, &private_key(key, Xmss::PRIVATE_KEY_LEN));
        let key = key.expect("the length is right");
        let tree = engine.xmss_subtree(&key, SET.top());
        Self {
            engine,
            tree: tree.expect("the top is in the tree"),
            key,
            messages,
        }
    }

    fn public_key(&self) -> Vec<u8> {
        self.key.public_key(self.tree.root())
    }

    fn sign(&self) -> Batch<Vec<u8>> {
        let nodes = [&self.tree];
        let job = |i: usize| XmssSignJob {
            key: &self.key,
            index: i as u64 % SET.capacity(),
            nodes: &nodes,
            message: &self.messages[i],
        };
        self.engine.xmss_sign(SET, &each(self.messages.len(), job))
    }

    fn outputs(&self) -> Vec<Vec<u8>> {
        let signatures = values(self.sign()).into_iter();
        signatures
            .map(|signature| [self.public_key(), signature].concat())
            .collect()
    }
}

fn keygen(engine: Engine, n: usize) -> Runner {
    Runner::new(
        move || each(n, |i| Signer::new(engine, i, vec![message(i)])),
        |signers| signers.iter().flat_map(Signer::outputs).collect(),
    )
}

fn sign(engine: Engine, n: usize) -> Runner {
    let signer = Signer::new(engine, 0, each(n, message));
    let public_key = signer.public_key();
    runner(
        move || signer.sign(),
        move |_, signature| [&public_key[..], signature].concat(),
    )
}

fn verify(engine: Engine, n: usize) -> Runner {
    let signer = Signer::new(engine, 0, each(n, message));
    let outputs = signer.outputs();
    let inputs = outputs.clone();
    let run = move || {
        let job = |i: usize| {
            let (public_key, signature) = inputs[i].split_at(Xmss::PUBLIC_KEY_LEN);
            XmssVerifyJob {
                public_key,
                message: &signer.messages[i],
                signature,
            }
        };
        engine.xmss_verify(SET, &each(n, job))
    };
    runner(run, move |i, &valid| {
        assert!(valid, "a benchmark signature was refused");
        outputs[i].clone()
    })
}
