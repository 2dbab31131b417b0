//! Lets `jsonwebtoken` verify with ring, which TLS has built already. Its own choices would each
//! add a second library of cryptography.

use jsonwebtoken::crypto::{CryptoProvider, JwtVerifier, KeyUtils};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::signature::{Error, Verifier};
use jsonwebtoken::{Algorithm, DecodingKey, DecodingKeyKind};
use ring::signature::{
    self as schemes, RsaPublicKeyComponents, UnparsedPublicKey, VerificationAlgorithm,
};

struct Ring(Algorithm, DecodingKey);

static PROVIDER: CryptoProvider = CryptoProvider {
    signer_factory: |_, _| Err(ErrorKind::UnsupportedAlgorithm.into()),
    verifier_factory: |algorithm, key| Ok(Box::new(Ring(*algorithm, key.clone()))),
    key_utils: KeyUtils::new_unimplemented(),
};

/// The process has one provider, so this does nothing the second time.
pub(super) fn install() {
    PROVIDER.install_default().ok();
}

impl Ring {
    fn check(&self, message: &[u8], signature: &[u8]) -> Option<()> {
        match self.1.kind() {
            DecodingKeyKind::RsaModulusExponent { n, e } => {
                let scheme = match self.0 {
                    Algorithm::RS256 => &schemes::RSA_PKCS1_2048_8192_SHA256,
                    Algorithm::RS384 => &schemes::RSA_PKCS1_2048_8192_SHA384,
                    Algorithm::RS512 => &schemes::RSA_PKCS1_2048_8192_SHA512,
                    Algorithm::PS256 => &schemes::RSA_PSS_2048_8192_SHA256,
                    Algorithm::PS384 => &schemes::RSA_PSS_2048_8192_SHA384,
                    Algorithm::PS512 => &schemes::RSA_PSS_2048_8192_SHA512,
                    _ => return None,
                };
                // Some issuers write the modulus with a sign byte.
                let (n, e) = (n.strip_prefix(&[0]).unwrap_or(n), &e[..]);
                RsaPublicKeyComponents { n, e }
                    .verify(scheme, message, signature)
                    .ok()
            }
            DecodingKeyKind::SecretOrDer(point) => {
                let scheme: &dyn VerificationAlgorithm = match self.0 {
                    Algorithm::ES256 => &schemes::ECDSA_P256_SHA256_FIXED,
                    Algorithm::ES384 => &schemes::ECDSA_P384_SHA384_FIXED,
                    Algorithm::EdDSA => &schemes::ED25519,
                    _ => return None,
                };
                UnparsedPublicKey::new(scheme, point)
                    .verify(message, signature)
                    .ok()
            }
        }
    }
}

impl Verifier<Vec<u8>> for Ring {
    fn verify(&self, message: &[u8], signature: &Vec<u8>) -> Result<(), Error> {
        self.check(message, signature).ok_or_else(Error::new)
    }
}

impl JwtVerifier for Ring {
    fn algorithm(&self) -> Algorithm {
        self.0
    }
}
