//! Hashing one file of any size as it is read. A single message has no use for lanes.

use std::io::{BufRead, BufReader};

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

/// Gives `absorb` the pieces of `head` followed by what is left of `rest`.
pub fn read_through(
    head: &[u8],
    rest: Option<&mut Source>,
    mut absorb: impl FnMut(&[u8]),
) -> Result<()> {
    absorb(head);
    let Some(source) = rest else {
        return Ok(());
    };
    let mut input = BufReader::with_capacity(
        256 << 10,
        progress_bar(source.size()).wrap_read(&mut *source),
    );
    let error = loop {
        let length = match input.fill_buf() {
            Ok([]) => return Ok(()),
            Ok(block) => {
                absorb(block);
                block.len()
            }
            Err(error) => break error,
        };
        input.consume(length);
    };
    drop(input);
    Err(Failure::cannot_read(source, &error))
}

impl Hasher {
    /// The digest of `head` followed by what is left of `rest`.
    pub fn digest(self, head: &[u8], rest: Option<&mut Source>) -> Result<Vec<u8>> {
        match self {
            Self::Fixed(Hash::Sha256) => fixed::<sha2::Sha256>(head, rest),
            Self::Fixed(Hash::Sha384) => fixed::<sha2::Sha384>(head, rest),
            Self::Fixed(Hash::Sha512) => fixed::<sha2::Sha512>(head, rest),
            Self::Fixed(Hash::Sha3_256) => fixed::<sha3::Sha3_256>(head, rest),
            Self::Fixed(Hash::Sha3_384) => fixed::<sha3::Sha3_384>(head, rest),
            Self::Fixed(Hash::Sha3_512) => fixed::<sha3::Sha3_512>(head, rest),
            Self::Fixed(Hash::Keccak256) => fixed::<sha3::Keccak256>(head, rest),
            Self::Shake256 => absorb(head, rest).map(|state: shake::Shake256| {
                let mut digest = vec![0; Eddsa::PREHASH_LEN];
                state.finalize_xof_into(&mut digest);
                digest
            }),
        }
    }
}

fn fixed<D: Digest + Update + Default>(head: &[u8], rest: Option<&mut Source>) -> Result<Vec<u8>> {
    Ok(absorb::<D>(head, rest)?.finalize().to_vec())
}

fn absorb<D: Update + Default>(head: &[u8], rest: Option<&mut Source>) -> Result<D> {
    let mut state = D::default();
    read_through(head, rest, |piece| state.update(piece))?;
    Ok(state)
}
