//! The names of the core's entry points.

use std::fmt;

/// One operation of one algorithm. It displays as the `kernel` label of the metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    algorithm: &'static str,
    operation: &'static str,
}

impl Kernel {
    /// `algorithm` is the API's name for the algorithm or the suite. A hash has no `operation`.
    pub const fn new(algorithm: &'static str, operation: &'static str) -> Self {
        Self {
            algorithm,
            operation,
        }
    }
}

/// The names are those of `eccctl bench`.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let algorithm = self.algorithm.to_ascii_lowercase().replace('-', "_");
        match (algorithm.split_once('_'), self.operation) {
            (_, "") => f.write_str(&algorithm),
            (Some((curve, rest)), "h2c") if rest.ends_with("_nu_") => write!(f, "h2c_{curve}_nu"),
            (Some((curve, _)), "h2c") => write!(f, "h2c_{curve}"),
            (Some(("hpke", "x25519")), operation) => write!(f, "hpke_{operation}"),
            (Some(("ecdh", curve)), "shared") => write!(f, "{curve}_ecdh"),
            (Some(("ecdh" | "ecdsa" | "group", curve)), operation) => {
                write!(f, "{curve}_{operation}")
            }
            (_, operation) => write!(f, "{algorithm}_{operation}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Kernel;

    #[test]
    fn labels_match_the_benchmark_names() {
        for (algorithm, operation, label) in [
            ("sha256", "", "sha256"),
            ("ed25519", "sign", "ed25519_sign"),
            ("x25519", "shared", "x25519_shared"),
            ("ecdh-p256", "shared", "p256_ecdh"),
            ("ecdsa-p384", "verify", "p384_verify"),
            ("hpke-x25519", "auth_seal", "hpke_auth_seal"),
            ("hpke-x-wing", "open", "hpke_x_wing_open"),
            ("P256_XMD:SHA-256_SSWU_RO_", "h2c", "h2c_p256"),
            (
                "edwards25519_XMD:SHA-512_ELL2_NU_",
                "h2c",
                "h2c_edwards25519_nu",
            ),
        ] {
            assert_eq!(Kernel::new(algorithm, operation).to_string(), label);
        }
    }
}
