//! From a file's key to a key of one algorithm.

use eccd_ffi::Engine;

use super::{KeyFileError, KeyType, PrivateKeyFile, PublicKeyFile, seeded};
use crate::algorithm::{Algorithm, PrivateKey, Purpose};
use crate::error::{Error, Reason, Result};

impl From<KeyFileError> for Error {
    fn from(error: KeyFileError) -> Self {
        Self::new(Reason::InvalidKeyFile, error.to_string())
    }
}

/// The algorithm for a file's key: the one `asked` for if it fits, or else the only one that has
/// such keys and serves `purpose`.
pub fn choose_algorithm(
    key_type: Option<KeyType>,
    asked: Option<Algorithm>,
    purpose: Option<Purpose>,
) -> Result<Algorithm> {
    if let (Some(asked), Some(purpose)) = (asked, purpose)
        && asked.purpose() != purpose
    {
        return Err(asked.wrong_purpose(purpose));
    }
    let Some(key_type) = key_type else {
        let message = "a bare key does not say what it is; name its `algorithm`";
        return asked.ok_or(Error::new(Reason::MissingField, message));
    };
    let of_type: Vec<_> = Algorithm::all()
        .filter(|algorithm| algorithm.key_type() == Some(key_type))
        .collect();
    let mut fitting = of_type.clone();
    fitting.retain(|&algorithm| {
        asked.is_none_or(|asked| asked == algorithm)
            && purpose.is_none_or(|purpose| purpose == algorithm.purpose())
    });
    let names = |algorithms: &[Algorithm]| {
        let names: Vec<_> = algorithms
            .iter()
            .map(|algorithm| algorithm.name())
            .collect();
        names.join(" or ")
    };
    let (reason, problem) = match fitting[..] {
        [only] => return Ok(only),
        [] if of_type.is_empty() => (Reason::InvalidKeyFile, "no algorithm here uses it".into()),
        [] => (
            Reason::WrongPurpose,
            format!("it serves only for {}", names(&of_type)),
        ),
        _ => (
            Reason::MissingField,
            format!("name its `algorithm`: {}", names(&fitting)),
        ),
    };
    Err(Error::new(
        reason,
        format!("the file's key is of type {key_type}; {problem}"),
    ))
}

impl PublicKeyFile {
    /// As [`choose_algorithm`], but an algorithm that the file names is binding.
    pub fn choose_algorithm(
        &self,
        asked: Option<Algorithm>,
        purpose: Option<Purpose>,
    ) -> Result<Algorithm> {
        if let (Some(named), Some(asked)) = (self.algorithm, asked)
            && named != asked
        {
            let message = format!("the file's key is for {named}, not {asked}");
            return Err(Error::new(Reason::WrongPurpose, message));
        }
        choose_algorithm(self.key_type, asked.or(self.algorithm), purpose)
    }
}

impl PrivateKeyFile {
    /// Derives the public key, and refuses a file that claims another.
    pub fn load(&self, engine: &Engine, algorithm: Algorithm) -> Result<PrivateKey> {
        choose_algorithm(self.key_type, Some(algorithm), None)?;
        let Some(key_type) = algorithm.key_type() else {
            let key = algorithm.load(engine, &[&self.secret]).into_single()?;
            // A claim of another length is the key in a uniform encoding.
            let differs = |claim: &Vec<u8>| {
                claim.len() == key.public_key().len() && claim != key.public_key()
            };
            return match self.claimed_public_keys.iter().any(differs) {
                true => Err(KeyFileError::HalvesDisagree.into()),
                false => Ok(key),
            };
        };
        key_type.check_has_seed(&self.secret)?;
        // libsodium and Go keep an EdDSA key as the seed followed by the public key.
        let joined =
            matches!(algorithm, Algorithm::Eddsa(_)) && self.secret.len() == 2 * key_type.width();
        let (secret, appended) = match joined {
            true => self.secret.split_at(key_type.width()),
            false => (&self.secret[..], &[][..]),
        };
        let key = algorithm.load(engine, &[secret]).into_single()?;
        let claims = self.claimed_public_keys.iter().map(Vec::as_slice);
        let mut claims = claims.chain(joined.then_some(appended));
        if !claims.all(|claim| key_type.same_public(claim, key.public_key())) {
            return Err(KeyFileError::HalvesDisagree.into());
        }
        if (self.claimed_hash.as_ref())
            .is_some_and(|hash| *hash != seeded::public_key_hash(key.public_key()))
        {
            return Err(KeyFileError::HalvesDisagree.into());
        }
        Ok(key)
    }
}
