//! The fields that `hpke_seal` and `hpke_open` share.

use eccd_ffi::{Aead, Export, HpkeOptions, Kdf, SecretVec};
use eccd_proto::v1::HpkeExport;

use crate::error::{Error, Reason, Result};
use crate::job::Context;
use crate::job::fields::{optional_name, required, unused};
use crate::job::input::{Input, optional_at, optional_len};

/// What an export costs beyond its length: its HMAC's fixed blocks, and its place in lists.
const EXPORT_OVERHEAD: usize = 256;

pub struct OptionFields {
    pub kdf: String,
    pub aead: String,
    pub info: Option<Vec<u8>>,
    pub aad: Option<Vec<u8>>,
    pub psk: Option<Vec<u8>>,
    pub psk_id: Option<Vec<u8>>,
    pub exports: Vec<HpkeExport>,
}

macro_rules! option_fields {
    ($request:ident) => {
        $crate::job::hpke::options::OptionFields {
            kdf: $request.kdf,
            aead: $request.aead,
            info: $request.info,
            aad: $request.aad,
            psk: $request.psk,
            psk_id: $request.psk_id,
            exports: $request.exports,
        }
    };
}

pub(super) use option_fields;

pub struct Options {
    kdf: Option<Kdf>,
    pub aead: Aead,
    info: Input,
    aad: Input,
    psk: Option<Input>,
    psk_id: Option<Input>,
    /// The context and the length of each.
    exports: Vec<(Vec<u8>, usize)>,
}

impl OptionFields {
    pub fn check(self, cx: &mut Context<'_>) -> Result<Options> {
        let aead = optional_name("aead", &self.aead)?.unwrap_or_default();
        let aad = cx.input("aad", self.aad);
        unused("aad", aead == Aead::ExportOnly && aad.is_some(), aead)?;
        let (kdf, info) = (
            optional_name("kdf", &self.kdf)?,
            cx.optional("info", self.info)?,
        );
        let aad = aad.unwrap_or_default();
        cx.check_input("aad", &aad, 0)?;
        Ok(Options {
            kdf,
            aead,
            info: info.unwrap_or_default(),
            aad,
            psk: cx.optional("psk", self.psk)?,
            psk_id: cx.optional("psk_id", self.psk_id)?,
            exports: check_exports(self.exports, cx)?,
        })
    }
}

fn check_exports(exports: Vec<HpkeExport>, cx: &mut Context<'_>) -> Result<Vec<(Vec<u8>, usize)>> {
    if exports.is_empty() {
        return Ok(Vec::new());
    }
    cx.check_elements("exports", exports.len())?;
    let checked = exports.into_iter().map(|export| {
        cx.check_length("exports.context", export.context.len())?;
        Ok((
            export.context,
            required("exports.length", export.length)? as usize,
        ))
    });
    let exports = checked.collect::<Result<Vec<_>>>()?;
    let (total, limit) = (
        exports.iter().map(|(_, length)| length).sum::<usize>(),
        cx.limits.max_export_bytes,
    );
    if total > limit {
        let message = format!("`exports` asks for {total} bytes, and the limit is {limit}");
        return Err(Error::new(Reason::ExportTooLarge, message));
    }
    // HKDF hashes the context again for each block of output, and a block is 32 bytes or more.
    let hashed = exports
        .iter()
        .map(|(context, length)| context.len() * length.div_ceil(32))
        .sum::<usize>();
    if hashed > cx.limits.max_message_bytes {
        let message = "`exports` has too long a context for so much output; hash the context first";
        return Err(Error::new(Reason::ExportTooLarge, message));
    }
    cx.expect_output(total + exports.len() * size_of::<SecretVec>())?;
    Ok(exports)
}

impl Options {
    /// The plaintext or the ciphertext, which only export-only goes without. `tag_len` of its
    /// bytes do not count against the limit, so that whatever was sealed can be opened.
    pub fn text(
        &self,
        field: &str,
        text: Option<Vec<u8>>,
        tag_len: usize,
        cx: &mut Context<'_>,
    ) -> Result<Input> {
        let text = cx.input(field, text);
        if self.aead == Aead::ExportOnly {
            // An empty one passes, because that is what a seal's answer carries.
            let text = text.unwrap_or_default();
            cx.check_lengths(&text, |length| unused(field, length > 0, self.aead))?;
            return Ok(text);
        }
        let text = required(field, text)?;
        cx.check_input(field, &text, tag_len)?;
        Ok(text)
    }

    pub fn weight(&self, row: usize) -> usize {
        let export = |(context, length): &(Vec<u8>, usize)| {
            (EXPORT_OVERHEAD + context.len()) * (1 + length / 32)
        };
        let psk = optional_len(&self.psk, row) + optional_len(&self.psk_id, row);
        let bound = self.info.at(row).len() + self.aad.at(row).len();
        bound + psk + self.exports.iter().map(export).sum::<usize>()
    }

    pub fn exports(&self) -> Vec<Export<'_>> {
        self.exports
            .iter()
            .map(|(context, length)| Export {
                context,
                length: *length,
            })
            .collect()
    }

    /// `exports` is what [`Self::exports`] gave.
    pub fn at<'a>(&'a self, row: usize, exports: &'a [Export<'a>]) -> HpkeOptions<'a> {
        HpkeOptions {
            kdf: self.kdf,
            aead: self.aead,
            info: self.info.at(row),
            aad: self.aad.at(row),
            psk: optional_at(&self.psk, row),
            psk_id: optional_at(&self.psk_id, row),
            exports,
        }
    }
}

pub fn exported(secrets: Vec<SecretVec>) -> Vec<Vec<u8>> {
    secrets.into_iter().map(SecretVec::into_vec).collect()
}
