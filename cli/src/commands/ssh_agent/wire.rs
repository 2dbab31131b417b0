//! The messages of the agent protocol (RFC 9987).

use std::io;

use ssh_encoding::{Decode, Decoder, Encode, MpintRef};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use zeroize::Zeroizing;

/// OpenSSH's limit, in both directions.
const MAX_MESSAGE_BYTES: usize = 256 << 10;
/// An identity takes under 350 bytes, so this many fit in a message.
const MAX_IDENTITIES: usize = 512;

const FAILURE: u8 = 5;
const REQUEST_IDENTITIES: u8 = 11;
const IDENTITIES_ANSWER: u8 = 12;
const SIGN_REQUEST: u8 = 13;
const SIGN_RESPONSE: u8 = 14;

pub enum Request {
    Identities,
    Sign {
        key: Vec<u8>,
        data: Vec<u8>,
    },
    /// Adding, removing, locking, an extension, or a malformed message: all get the plain failure.
    Other,
}

impl Request {
    pub async fn read(stream: &mut UnixStream) -> io::Result<Self> {
        let length = stream.read_u32().await? as usize;
        if length > MAX_MESSAGE_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        // `ssh-add` sends a private key before it learns that none is taken.
        let mut message = Zeroizing::new(vec![0; length]);
        stream.read_exact(&mut message).await?;
        Ok(Self::parse(&message).unwrap_or(Self::Other))
    }

    fn parse(message: &[u8]) -> ssh_encoding::Result<Self> {
        let mut fields = Decoder::from_bytes(message)?;
        let request = match u8::decode(&mut fields)? {
            REQUEST_IDENTITIES => Self::Identities,
            SIGN_REQUEST => {
                let (key, data) = (Vec::decode(&mut fields)?, Vec::decode(&mut fields)?);
                // The only flags that are defined choose RSA's hash.
                match u32::decode(&mut fields)? {
                    0 => Self::Sign { key, data },
                    _ => Self::Other,
                }
            }
            _ => Self::Other,
        };
        fields.finish(request)
    }
}

pub struct Identity {
    /// The public key, in SSH's form.
    pub key: Vec<u8>,
    pub comment: String,
}

pub struct Signature {
    /// The key's type, as SSH names it.
    pub format: String,
    /// Of ECDSA, r and s at full width.
    pub raw: Vec<u8>,
}

impl Signature {
    /// RFC 8709, 6, and RFC 5656, 3.1.2.
    fn encode(&self) -> ssh_encoding::Result<Vec<u8>> {
        let mut blob = self.format.encode_vec()?;
        if self.format == "ssh-ed25519" {
            self.raw.encode(&mut blob)?;
        } else {
            let (r, s) = self.raw.split_at(self.raw.len() / 2);
            let mut numbers = MpintRef::from_bytes(r)?.encode_vec()?;
            MpintRef::from_bytes(s)?.encode(&mut numbers)?;
            numbers.encode(&mut blob)?;
        }
        Ok(blob)
    }
}

pub enum Answer {
    Failure,
    Identities(Vec<Identity>),
    Signature(Signature),
}

impl Answer {
    pub async fn write(&self, stream: &mut UnixStream) -> io::Result<()> {
        let framed = self.encode().and_then(|message| message.encode_vec());
        let framed = framed.map_err(|_| io::ErrorKind::InvalidData)?;
        stream.write_all(&framed).await
    }

    fn encode(&self) -> ssh_encoding::Result<Vec<u8>> {
        let mut message = Vec::new();
        match self {
            Self::Failure => message.push(FAILURE),
            Self::Identities(all) => {
                let listed = &all[..all.len().min(MAX_IDENTITIES)];
                message.push(IDENTITIES_ANSWER);
                listed.len().encode(&mut message)?;
                for Identity { key, comment } in listed {
                    key.encode(&mut message)?;
                    comment.encode(&mut message)?;
                }
            }
            Self::Signature(signature) => {
                message.push(SIGN_RESPONSE);
                signature.encode()?.encode(&mut message)?;
            }
        }
        Ok(message)
    }
}

#[test]
fn ecdsa_numbers_lose_their_zeros_and_stay_positive() {
    let signature = Signature {
        format: "e".into(),
        raw: vec![0, 0, 0x7f, 0x80, 0, 1],
    };
    let expected = b"\0\0\0\x01e\0\0\0\x0d\0\0\0\x01\x7f\0\0\0\x04\0\x80\0\x01";
    assert_eq!(signature.encode().unwrap(), expected);
}
