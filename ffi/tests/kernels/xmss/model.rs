//! RFC 8391 with SP 800-208's key derivation, one hash at a time on the `sha2` crate.

use eccd_ffi::{Xmss, XmssNode as Node};
use sha2::{Digest, Sha256};

const CHAINS: usize = 67;
const W: usize = 16;

/// The hash functions differ only in their first 32 bytes.
#[derive(Clone, Copy)]
enum Function {
    F,
    H,
    Message,
    Prf,
    PrfKeygen,
}

fn widened(value: u64) -> Node {
    let mut bytes = [0; 32];
    bytes[24..].copy_from_slice(&value.to_be_bytes());
    bytes
}

fn keyed(function: Function, key: &[u8]) -> Sha256 {
    Sha256::new_with_prefix(widened(function as u64)).chain_update(key)
}

fn hash(start: Sha256, parts: &[&[u8]]) -> Node {
    let whole = parts.iter().fold(start, Digest::chain_update);
    whole.finalize().into()
}

#[derive(Clone, Copy)]
enum Kind {
    OneTime,
    LTree,
    Tree,
}

/// Section 2.5, without the last word.
#[derive(Clone, Copy)]
struct Address {
    layer: u32,
    tree: u64,
    kind: Kind,
    words: [u32; 3],
}

impl Address {
    fn bytes(self, key_and_mask: u32) -> Node {
        let ([a, b, c], kind) = (self.words, self.kind as u32);
        let (high, low) = ((self.tree >> 32) as u32, self.tree as u32);
        let words = [self.layer, high, low, kind, a, b, c, key_and_mask].map(u32::to_be_bytes);
        words.as_flattened().try_into().unwrap()
    }
}

/// The digest's nibbles, then those of their checksum.
fn digits(digest: &Node) -> Vec<usize> {
    let nibbles = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let mut digits: Vec<_> = nibbles.map(usize::from).collect();
    let checksum: usize = digits.iter().map(|digit| W - 1 - digit).sum();
    digits.extend([8, 4, 0].map(|shift| checksum >> shift & 15));
    digits
}

/// One layer's part in a signature, before it is known what that layer signs.
struct Layer {
    chains: Vec<[Node; W]>,
    leaf: Node,
    path: Vec<Node>,
    root: Node,
}

/// All that signing at one index needs, whatever the message.
pub struct Signer {
    set: Xmss,
    index: u64,
    seeds: Vec<Node>,
    layers: Vec<Layer>,
}

impl Signer {
    /// The leaf in the lowest layer.
    pub fn leaf(&self) -> Node {
        self.layers[0].leaf
    }

    fn root(&self) -> Node {
        self.layers.last().unwrap().root
    }

    pub fn public_key(&self) -> Vec<u8> {
        [
            &self.set.oid().to_be_bytes()[..],
            &self.root(),
            &self.seeds[2],
        ]
        .concat()
    }

    pub fn sign(&self, message: &[u8]) -> Vec<u8> {
        let index_len = match self.set.layers() {
            1 => 4,
            layers => (layers * self.set.tree_height()).div_ceil(8) as usize,
        };
        let index = widened(self.index);
        let r = hash(keyed(Function::Prf, &self.seeds[1]), &[&index]);
        let mut signed = hash(
            keyed(Function::Message, &r),
            &[&self.root(), &index, message],
        );
        let mut bytes = [&index[32 - index_len..], &r].concat();
        for layer in &self.layers {
            let chains = layer.chains.iter().zip(digits(&signed));
            bytes.extend(chains.flat_map(|(chain, digit)| chain[digit]));
            bytes.extend(layer.path.as_flattened());
            signed = layer.root;
        }
        bytes
    }
}

pub struct Model<'a> {
    set: Xmss,
    /// The secret seed, the PRF key and the public seed.
    seeds: &'a [Node],
    masks: Sha256,
}

impl<'a> Model<'a> {
    pub fn new(set: Xmss, private_key: &'a [u8]) -> Self {
        let seeds = private_key.as_chunks().0;
        let masks = keyed(Function::Prf, &seeds[2]);
        Self { set, seeds, masks }
    }

    /// F of one node, or H of two.
    fn masked_hash(&self, function: Function, address: Address, nodes: &[Node]) -> Node {
        let prf = |word| hash(self.masks.clone(), &[&address.bytes(word)]);
        let mut state = keyed(function, &prf(0));
        for (word, node) in (1..).zip(nodes) {
            let mask = prf(word);
            state.update(std::array::from_fn::<_, 32, _>(|i| node[i] ^ mask[i]));
        }
        hash(state, &[])
    }

    fn chain(&self, step_address: impl Fn(u32) -> Address) -> [Node; W] {
        let secret = keyed(Function::PrfKeygen, &self.seeds[0]);
        let mut chain = [hash(secret, &[&self.seeds[2], &step_address(0).bytes(0)]); W];
        for step in 0..W - 1 {
            let address = step_address(step as u32);
            chain[step + 1] = self.masked_hash(Function::F, address, &[chain[step]]);
        }
        chain
    }

    fn l_tree(&self, mut row: Vec<Node>, address: impl Fn(u32, u32) -> Address) -> Node {
        let mut height = 0;
        while row.len() > 1 {
            let parent = |(i, pair): (u32, &[Node])| match pair {
                [odd_one] => *odd_one,
                _ => self.masked_hash(Function::H, address(height, i), pair),
            };
            row = (0..).zip(row.chunks(2)).map(parent).collect();
            height += 1;
        }
        row[0]
    }

    /// The node at this height of a layer, above the leaf that `index` uses.
    pub fn parent(&self, (layer, height): (u32, u32), index: u64, children: &[Node]) -> Node {
        let (tree, own) = self.position(layer, index);
        let address = Address {
            layer,
            tree,
            kind: Kind::Tree,
            words: [0, height - 1, own >> height],
        };
        self.masked_hash(Function::H, address, children)
    }

    /// The tree and the leaf that `index` uses in a layer.
    fn position(&self, layer: u32, index: u64) -> (u64, u32) {
        let height = self.set.tree_height();
        let position = index >> (layer * height);
        (position >> height, (position % (1 << height)) as u32)
    }

    fn layer(&self, layer: u32, index: u64, path: Vec<Node>) -> Layer {
        let (tree, own) = self.position(layer, index);
        let address = |kind, words| Address {
            layer,
            tree,
            kind,
            words,
        };
        let chain = |i| self.chain(|step| address(Kind::OneTime, [own, i, step]));
        let chains: Vec<_> = (0..CHAINS as u32).map(chain).collect();
        let ends = chains.iter().map(|chain| chain[W - 1]).collect();
        let leaf = self.l_tree(ends, |height, i| address(Kind::LTree, [own, height, i]));
        let root = (0..).zip(&path).fold(leaf, |node, (height, &sibling)| {
            let mut pair = [node, sibling];
            pair.rotate_left((own >> height & 1) as usize);
            self.parent((layer, height + 1), index, &pair)
        });
        Layer {
            chains,
            leaf,
            path,
            root,
        }
    }

    /// Signs under the root that the siblings lead to. `sibling` takes a layer and a height.
    pub fn signer(&self, index: u64, sibling: impl Fn(u32, u32) -> Node) -> Signer {
        let height = self.set.tree_height();
        let layer = |i| self.layer(i, index, (0..height).map(|h| sibling(i, h)).collect());
        Signer {
            set: self.set,
            index,
            seeds: self.seeds.to_vec(),
            layers: (0..self.set.layers()).map(layer).collect(),
        }
    }
}
