//! PKCS#8 (RFC 5958), SEC1 (RFC 5915) and SPKI (RFC 5480, RFC 8410), which a certificate may hold.

use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef};
use pkcs8::der::{self, Decode, Encode, Tag, Tagged};
use pkcs8::pkcs5::pbes2::Kdf;
use pkcs8::{
    AlgorithmIdentifierRef, EncryptedPrivateKeyInfoRef, ObjectIdentifier, PrivateKeyInfoRef,
    SubjectPublicKeyInfoRef,
};
use sec1::EcPrivateKey;
use zeroize::Zeroizing;

use super::{Found, KeyFileError, KeyType, PrivateKeyFile, PublicKeyFile, pem, seeded};
use crate::algorithm::Shape;

const EC_PUBLIC_KEY: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");

/// An RSA public key is two integers too. That of 1,024 bits is longer than any ECDSA signature.
const MIN_RSA_BYTES: usize = 140;

/// Keys that people often have, so that the refusal can name them.
const FOREIGN_KEYS: [(&str, &str); 6] = [
    ("1.2.840.113549.1.1.1", "RSA"),
    ("1.2.840.113549.1.1.10", "RSA-PSS"),
    ("1.2.840.10040.4.1", "DSA"),
    ("2.16.840.1.101.3.4.3.32", "HashML-DSA-44"),
    ("2.16.840.1.101.3.4.3.33", "HashML-DSA-65"),
    ("2.16.840.1.101.3.4.3.34", "HashML-DSA-87"),
];

const fn explicit_curve(command: &'static str) -> KeyFileError {
    let what = "a key that spells out its curve instead of naming it";
    KeyFileError::NeedsConversion { what, command }
}

const EXPLICIT_CURVE: KeyFileError =
    explicit_curve("openssl pkey -in FILE -ec_param_enc named_curve");

const PKCS12: KeyFileError = KeyFileError::NeedsConversion {
    what: "a PKCS#12 file",
    command: "openssl pkcs12 -in FILE -nocerts -out NEW",
};

impl From<der::Error> for KeyFileError {
    fn from(error: der::Error) -> Self {
        Self::malformed("DER", error)
    }
}

/// A key's or a certificate's DER has an INTEGER or an OID within its first bytes, whose tags no
/// text has.
pub(super) fn is_der(file: &[u8]) -> bool {
    file.first() == Some(&0x30) && file.iter().take(12).any(|byte| matches!(byte, 2 | 6))
}

/// Tells DER from a bare key, of which one in 3,000 starts like it and one in 2^28 goes on so.
pub(super) fn is_whole_der(bytes: &[u8]) -> bool {
    is_der(bytes) && fields_of(bytes).is_ok_and(|(_, fields)| fields.len() > 1)
}

/// The file's one sequence, and its fields.
fn fields_of(file: &[u8]) -> Result<(&[u8], Vec<AnyRef<'_>>), KeyFileError> {
    let (_, after) = AnyRef::from_der_partial(file)?;
    if !after.trim_ascii().is_empty() {
        return Err(KeyFileError::malformed("DER", "bytes follow the key"));
    }
    let der = &file[..file.len() - after.len()];
    Ok((der, Vec::from_der(der)?))
}

/// Tells the structures apart by their fields, since PEM labels are often wrong.
pub(super) fn read(file: &[u8], passphrase: Option<&[u8]>) -> Result<Found, KeyFileError> {
    // Version 3 in a sequence of no stated length, which is BER: Java and macOS write it.
    if file.starts_with(&[0x30, 0x80, 2, 1, 3]) {
        return Err(PKCS12);
    }
    let (der, fields) = fields_of(file)?;
    let tags: Vec<Tag> = fields.iter().map(Tagged::tag).collect();
    match tags[..] {
        [Tag::Integer, Tag::Sequence, Tag::OctetString, ..] => {
            read_pkcs8(&fields).map(Found::Private)
        }
        [Tag::Integer, Tag::OctetString, ..] => read_sec1(der, None).map(Found::Private),
        [Tag::Sequence, Tag::OctetString] => decrypt(der, passphrase),
        [Tag::Sequence, Tag::BitString] => read_spki(der).map(Found::Public),
        [Tag::Sequence, Tag::Sequence, Tag::BitString] => {
            read_certificate(fields[0]).map(Found::Public)
        }
        [Tag::Integer, Tag::Sequence] | [Tag::Integer, Tag::Sequence, Tag::Sequence] => Err(PKCS12),
        [Tag::Integer, Tag::Integer] if der.len() < MIN_RSA_BYTES => {
            Err(KeyFileError::NoKey("an ECDSA signature".into()))
        }
        [Tag::Integer, Tag::Integer, ..] => Err(KeyFileError::unsupported("RSA and DSA")),
        _ => Err(KeyFileError::Unrecognised),
    }
}

fn key_type_of_oid(oid: ObjectIdentifier, weierstrass: bool) -> Result<KeyType, KeyFileError> {
    KeyType::of_oid(oid, weierstrass).ok_or_else(|| {
        let dotted = oid.to_string();
        match FOREIGN_KEYS.iter().find(|(known, _)| *known == dotted) {
            Some((_, name)) => KeyFileError::unsupported(name),
            None => KeyFileError::unsupported(&format!("OID {dotted}")),
        }
    })
}

fn key_type_of(algorithm: &AlgorithmIdentifierRef) -> Result<KeyType, KeyFileError> {
    if algorithm.oid == EC_PUBLIC_KEY {
        key_type_of_oid(
            algorithm.parameters_oid().map_err(|_| EXPLICIT_CURVE)?,
            true,
        )
    } else {
        key_type_of_oid(algorithm.oid, false)
    }
}

/// Reads field by field: `PrivateKeyInfo` refuses the explicitly tagged public key that ring wrote
/// before its version 0.17.
fn read_pkcs8(fields: &[AnyRef]) -> Result<PrivateKeyFile, KeyFileError> {
    if fields[0].decode_as::<u8>()? > 1 {
        return Err(KeyFileError::malformed("PKCS#8", "unknown version"));
    }
    let key_type = key_type_of(&fields[1].decode_as()?)?;
    let contents = fields[2].value();
    let mut key = match key_type.shape() {
        Shape::Weierstrass => read_sec1(contents, Some(key_type))?,
        Shape::Octets => {
            let secret = <&OctetStringRef>::from_der(contents)?;
            PrivateKeyFile::new(key_type, secret.as_bytes(), None)?
        }
        Shape::Seeded {
            lattice,
            public_len,
            expanded_len,
        } => seeded::read(key_type, (lattice, public_len, expanded_len), contents)?,
    };
    for field in &fields[3..] {
        let Tag::ContextSpecific {
            constructed,
            number: der::TagNumber(1),
        } = field.tag()
        else {
            continue;
        };
        let bits: BitStringRef = if constructed {
            BitStringRef::from_der(field.value())?
        } else {
            AnyRef::new(Tag::BitString, field.value())?.decode_as()?
        };
        key.claimed_public_keys.push(bits.raw_bytes().to_vec());
    }
    Ok(key)
}

fn read_sec1(der: &[u8], outer: Option<KeyType>) -> Result<PrivateKeyFile, KeyFileError> {
    let key = EcPrivateKey::from_der(der).map_err(|error| match error.kind() {
        der::ErrorKind::TagUnexpected {
            actual: Tag::Sequence,
            ..
        } => EXPLICIT_CURVE,
        _ => error.into(),
    })?;
    let curve = key.parameters.and_then(|named| named.named_curve());
    let inner = curve.map(|oid| key_type_of_oid(oid, true)).transpose()?;
    let key_type = match (outer, inner) {
        (Some(outer), Some(inner)) if outer != inner => Err("it names two curves"),
        _ => outer.or(inner).ok_or("it names no curve"),
    }
    .map_err(|cause| KeyFileError::malformed("SEC1 key", cause))?;
    PrivateKeyFile::new(key_type, key.private_key, key.public_key)
}

/// Takes SPKI in DER, and no other form.
pub fn read_spki(der: &[u8]) -> Result<PublicKeyFile, KeyFileError> {
    let info = SubjectPublicKeyInfoRef::from_der(der)?;
    let key_type = key_type_of(&info.algorithm).map_err(|error| match error == EXPLICIT_CURVE {
        true => explicit_curve("openssl pkey -pubin -in FILE -ec_param_enc named_curve"),
        false => error,
    })?;
    PublicKeyFile::new(key_type, info.subject_public_key.raw_bytes())
}

/// Only takes the key out: the certificate's signature, dates and names are not checked.
fn read_certificate(signed_part: AnyRef<'_>) -> Result<PublicKeyFile, KeyFileError> {
    // RFC 5280, 4.1: after any version come the serial number, an algorithm, the issuer, the
    // validity and the subject.
    let fields: Vec<AnyRef> = signed_part.decode_as()?;
    let mut fields = fields
        .iter()
        .skip_while(|field| field.tag().is_context_specific());
    read_spki(&fields.nth(5).ok_or(KeyFileError::Unrecognised)?.to_der()?)
}

fn decrypt(der: &[u8], passphrase: Option<&[u8]>) -> Result<Found, KeyFileError> {
    const OLD_CIPHER: KeyFileError = KeyFileError::NeedsConversion {
        what: "a key encrypted in this way",
        command: "openssl pkcs8 -topk8 -v2 aes-256-cbc -in FILE",
    };
    let info = EncryptedPrivateKeyInfoRef::from_der(der).map_err(|_| OLD_CIPHER)?;
    let scheme = info.encryption_algorithm.pbes2().ok_or(OLD_CIPHER)?;
    check_cost(&scheme.kdf)?;
    let passphrase = passphrase.ok_or(KeyFileError::PassphraseNeeded)?;
    let mut buffer = Zeroizing::new(info.encrypted_data.as_bytes().to_vec());
    let plain = scheme
        .decrypt_in_place(passphrase, &mut buffer)
        .map_err(|_| KeyFileError::WrongPassphrase)?;
    // One wrong passphrase in 256 gives valid padding.
    AnyRef::from_der(plain).map_err(|_| KeyFileError::WrongPassphrase)?;
    read(plain, None)
}

/// The limits stand for some seconds of work, far above what tools choose.
fn check_cost(kdf: &Kdf) -> Result<(), KeyFileError> {
    if let Some(pbkdf2) = kdf.pbkdf2()
        && pbkdf2.iteration_count > 10_000_000
    {
        return Err(KeyFileError::CostlyKdf("10,000,000 PBKDF2 iterations"));
    }
    if let Some(scrypt) = kdf.scrypt() {
        let blocks = u128::from(scrypt.cost_parameter) * u128::from(scrypt.block_size);
        let passes = u128::from(scrypt.parallelization);
        if blocks > 1 << 21 || blocks * passes > 1 << 24 || scrypt.block_size > 64 || passes > 64 {
            return Err(KeyFileError::CostlyKdf(
                "N·r ≤ 2^21 (256 MiB), N·r·p ≤ 2^24 and r, p ≤ 64 for scrypt",
            ));
        }
    }
    Ok(())
}

fn identifier(key_type: KeyType, oid: &ObjectIdentifier) -> AlgorithmIdentifierRef<'_> {
    if key_type.is_weierstrass() {
        AlgorithmIdentifierRef {
            oid: EC_PUBLIC_KEY,
            parameters: Some(oid.into()),
        }
    } else {
        AlgorithmIdentifierRef {
            oid: *oid,
            parameters: None,
        }
    }
}

/// PKCS#8 v1, byte for byte as OpenSSL writes it, or its `seed-only` form of a lattice key. Only
/// Weierstrass keys carry their public key.
pub fn private_key_pem(
    key_type: KeyType,
    private_key: &[u8],
    public_key: &[u8],
) -> Result<Zeroizing<String>, KeyFileError> {
    let private_key = key_type.fit("private key", private_key)?;
    let inner = Zeroizing::new(match key_type.shape() {
        Shape::Weierstrass => {
            key_type.check_public(public_key)?;
            EcPrivateKey {
                private_key: &private_key,
                parameters: None,
                public_key: Some(public_key),
            }
            .to_der()?
        }
        Shape::Octets => OctetStringRef::new(&private_key)?.to_der()?,
        Shape::Seeded { .. } => seeded::write(&private_key)?,
    });
    let oid = key_type.oid();
    let info = PrivateKeyInfoRef::new(identifier(key_type, &oid), OctetStringRef::new(&inner)?);
    pem::write("PRIVATE KEY", &Zeroizing::new(info.to_der()?))
}

/// SEC1, with the curve's name and the public key.
pub(super) fn sec1_pem(
    key_type: KeyType,
    private_key: &[u8],
    public_key: &[u8],
) -> Result<Zeroizing<String>, KeyFileError> {
    let key = EcPrivateKey {
        private_key: &key_type.fit("private key", private_key)?,
        parameters: Some(key_type.oid().into()),
        public_key: Some(public_key),
    };
    pem::write("EC PRIVATE KEY", &Zeroizing::new(key.to_der()?))
}

/// SPKI.
pub fn public_key_der(key_type: KeyType, public_key: &[u8]) -> Result<Vec<u8>, KeyFileError> {
    key_type.check_public(public_key)?;
    let oid = key_type.oid();
    let info = SubjectPublicKeyInfoRef {
        algorithm: identifier(key_type, &oid),
        subject_public_key: BitStringRef::from_bytes(public_key)?,
    };
    Ok(info.to_der()?)
}

pub fn public_key_pem(key_type: KeyType, public_key: &[u8]) -> Result<String, KeyFileError> {
    Ok(pem::write("PUBLIC KEY", &public_key_der(key_type, public_key)?)?.to_string())
}
