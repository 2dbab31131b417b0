//! The encapsulated key.

use std::ops::Deref;

use crate::PublicKey;

/// An encapsulated key: inline for the DHKEMs, on the heap for ML-KEM. Derefs to `[u8]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Enc(Form);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Form {
    Point(PublicKey),
    Long(Box<[u8]>),
}

impl Enc {
    pub(super) fn blank_point(len: usize) -> Self {
        Self(Form::Point(PublicKey::zeroed(len)))
    }

    pub(super) fn blank_long(len: usize) -> Self {
        Self(Form::Long(vec![0; len].into()))
    }

    pub(super) fn as_mut_ptr(&mut self) -> *mut u8 {
        match &mut self.0 {
            Form::Point(point) => point.as_mut_ptr(),
            Form::Long(bytes) => bytes.as_mut_ptr(),
        }
    }
}

impl Deref for Enc {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Form::Point(point) => point,
            Form::Long(bytes) => bytes,
        }
    }
}

impl AsRef<[u8]> for Enc {
    fn as_ref(&self) -> &[u8] {
        self
    }
}
