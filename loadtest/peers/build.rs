//! Links the `peers` benchmark with Intel's libraries if `IPP_CRYPTO_DIR` says where they are.

use std::env;
use std::path::Path;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(ipp)");
    println!("cargo::rerun-if-env-changed=IPP_CRYPTO_DIR");
    let Some(prefix) = env::var_os("IPP_CRYPTO_DIR") else {
        return;
    };
    for library in ["lib/libcrypto_mb.a", "lib/libippcp.a"] {
        let path = Path::new(&prefix).join(library);
        assert!(
            path.is_absolute() && path.is_file(),
            "IPP_CRYPTO_DIR must be an absolute path that holds {library}; get it with \
             `pip install --prefix DIR ipp-crypto-static==2026.2.0`"
        );
        println!("cargo::rustc-link-arg-bin=peers={}", path.display());
    }
    // crypto_mb refers to OpenSSL from functions that we never call.
    println!("cargo::rustc-link-arg-bin=peers=-l:libcrypto.so.3");
    println!("cargo::rustc-cfg=ipp");
}
