//! Hashing one file of any size as it is read. A single message has no use for lanes.

use std::io::{self, BufRead, BufReader, Read};

use eccd_ffi::{Eddsa, Hash};
use sha2::digest::{Digest, ExtendableOutput, Update};

use crate::failure::{Failure, Result};
use crate::files::Source;
use crate::output::progress_bar;

#[derive(Clone, Copy)]
pub enum Hasher {
    Fixed(Hash),
    /// The PH of Ed448ph.
    Shake256,
}

impl Hasher {
    /// The digest of `head` followed by what is left of `rest`.
    pub fn digest(self, head: &[u8], rest: Option<&mut Source>) -> Result<Vec<u8>> {
        let Some(source) = rest else {
            return Ok(self.read(head).expect("a slice can be read"));
        };
        let input = head.chain(progress_bar(source.size()).wrap_read(&mut *source));
        self.read(input)
            .map_err(|error| Failure::cannot_read(source, &error))
    }

    fn read(self, input: impl Read) -> io::Result<Vec<u8>> {
        match self {
            Self::Fixed(Hash::Sha256) => fixed::<sha2::Sha256>(input),
            Self::Fixed(Hash::Sha384) => fixed::<sha2::Sha384>(input),
            Self::Fixed(Hash::Sha512) => fixed::<sha2::Sha512>(input),
            Self::Fixed(Hash::Sha3_256) => fixed::<sha3::Sha3_256>(input),
            Self::Fixed(Hash::Sha3_384) => fixed::<sha3::Sha3_384>(input),
            Self::Fixed(Hash::Sha3_512) => fixed::<sha3::Sha3_512>(input),
            Self::Fixed(Hash::Keccak256) => fixed::<sha3::Keccak256>(input),
            Self::Shake256 => absorb(input).map(|state: shake::Shake256| {
                let mut digest = vec![0; Eddsa::PREHASH_LEN];
                state.finalize_xof_into(&mut digest);
                digest
            }),
        }
    }
}

fn fixed<D: Digest + Update + Default>(input: impl Read) -> io::Result<Vec<u8>> {
    Ok(absorb::<D>(input)?.finalize().to_vec())
}

fn absorb<D: Update + Default>(input: impl Read) -> io::Result<D> {
    let (mut input, mut state) = (BufReader::with_capacity(256 << 10, input), D::default());
    loop {
        let block = input.fill_buf()?;
        let length = block.len();
        if length == 0 {
            return Ok(state);
        }
        state.update(block);
        input.consume(length);
    }
}
