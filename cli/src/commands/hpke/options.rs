//! The options that `seal` and `open` must agree on.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use clap::Args;
use eccd_ffi::{Aead, Kdf};
use eccd_proto::v1::{HpkeExport, HpkeSealRequest};

use crate::args::one_of;
use crate::failure::Result;
use crate::files::{self, Encoded};
use crate::output::Part;

#[derive(Args)]
pub struct OptionArgs {
    /// The key derivation function [default: the KEM's own]
    #[arg(long, ignore_case = true, value_parser = one_of(Kdf::ALL, Kdf::name))]
    pub kdf: Option<Kdf>,

    /// The cipher
    #[arg(long, default_value = Aead::default().name(), ignore_case = true, value_parser = one_of(Aead::ALL, Aead::name))]
    pub aead: Aead,

    /// Text that the keys are bound to
    #[arg(long, value_name = "TEXT")]
    info: Option<OsString>,

    /// The same, in hex
    #[arg(long, value_name = "HEX", conflicts_with = "info", value_parser = hex)]
    info_hex: Option<Encoded>,

    /// Text that is authenticated and not encrypted
    #[arg(long, value_name = "TEXT")]
    aad: Option<OsString>,

    /// The same, in hex
    #[arg(long, value_name = "HEX", conflicts_with = "aad", value_parser = hex)]
    aad_hex: Option<Encoded>,

    /// A file that holds a pre-shared key in hex: at least 32 random bytes
    #[arg(long, value_name = "FILE", requires = "psk_id")]
    psk_file: Option<PathBuf>,

    /// The pre-shared key's name
    #[arg(long, value_name = "TEXT", requires = "psk_file")]
    psk_id: Option<OsString>,

    /// Also derive a secret of LENGTH bytes; may be repeated
    #[arg(long, value_name = "LENGTH[:CONTEXT]", value_parser = export, required_if_eq("aead", Aead::ExportOnly.name()))]
    export: Vec<HpkeExport>,
}

fn hex(text: &str) -> Result<Encoded, &'static str> {
    base16ct::mixed::decode_vec(text)
        .map(Encoded)
        .map_err(|_| "it is not hex")
}

fn export(text: &str) -> Result<HpkeExport, &'static str> {
    let (length, context) = text.split_once(':').unwrap_or((text, ""));
    let length = length
        .parse()
        .map_err(|_| "give a number of bytes, as in 32 or 32:my-context")?;
    Ok(HpkeExport {
        context: context.into(),
        length: Some(length),
    })
}

impl OptionArgs {
    pub fn is_export_only(&self) -> bool {
        self.aead == Aead::ExportOnly
    }

    /// A request with these fields set and no others.
    pub fn fields(self) -> Result<HpkeSealRequest> {
        let either = |text: Option<OsString>, hex: Option<Encoded>| {
            text.map(OsString::into_vec).or(hex.map(|hex| hex.0))
        };
        let psk = self.psk_file.as_deref().map(files::read_hex).transpose()?;
        Ok(HpkeSealRequest {
            kdf: self.kdf.map(Kdf::name).unwrap_or_default().into(),
            aead: self.aead.name().into(),
            info: either(self.info, self.info_hex),
            aad: either(self.aad, self.aad_hex),
            psk: psk.map(|psk| psk.to_vec()),
            psk_id: self.psk_id.map(OsString::into_vec),
            exports: self.export,
            ..Default::default()
        })
    }
}

pub fn exported(secrets: &[Vec<u8>]) -> impl Iterator<Item = Part<'_>> {
    secrets.iter().map(|secret| ("exported", &secret[..]))
}
