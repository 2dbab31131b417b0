//! What KMS has and eccd does not, refused by name.

use eccd_engine::error::{Error, Reason, Result};
use eccd_engine::keys::name;
use serde_json::Value;

use super::answers::Exception;

const GRANTS: &str = "grants; a token's scope says what it may do";
const POLICIES: &str = "key policies; a token's scope says what it may do";
const TAGS: &str = "tags";
const STORES: &str = "custom key stores";
const REGIONS: &str = "multi-Region keys";
pub(super) const IMPORTS: &str = "KMS's import of key material; use `eccctl keys import`";

/// What eccd lacks, and the operations that need it.
const OPERATIONS: &[(&str, &str)] = &[
    ("symmetric or RSA encryption", "Encrypt Decrypt ReEncrypt"),
    (
        "data keys, which need symmetric encryption",
        "GenerateDataKey GenerateDataKeyWithoutPlaintext GenerateDataKeyPair GenerateDataKeyPairWithoutPlaintext",
    ),
    ("HMAC keys", "GenerateMac VerifyMac"),
    ("random bytes", "GenerateRandom"),
    (
        GRANTS,
        "CreateGrant ListGrants ListRetirableGrants RetireGrant RevokeGrant",
    ),
    (POLICIES, "GetKeyPolicy ListKeyPolicies PutKeyPolicy"),
    (TAGS, "ListResourceTags TagResource UntagResource"),
    (
        STORES,
        "ConnectCustomKeyStore CreateCustomKeyStore DeleteCustomKeyStore DescribeCustomKeyStores \
         DisconnectCustomKeyStore UpdateCustomKeyStore",
    ),
    (REGIONS, "ReplicateKey UpdatePrimaryRegion"),
    (
        IMPORTS,
        "DeleteImportedKeyMaterial GetParametersForImport ImportKeyMaterial",
    ),
    (
        "rotation under one key id, which KMS has only for symmetric keys",
        "DisableKeyRotation EnableKeyRotation GetKeyRotationStatus ListKeyRotations RotateKeyOnDemand",
    ),
    (
        "a key's last operation; its own API gives `last_used_at`",
        "GetKeyLastUsage",
    ),
];

const FIELDS: &[(&str, &str)] = &[
    (GRANTS, "GrantTokens"),
    (POLICIES, "Policy BypassPolicyLockoutSafetyCheck"),
    (TAGS, "Tags"),
    (STORES, "CustomKeyStoreId XksKeyId"),
    (REGIONS, "MultiRegion"),
    ("attestation", "Recipient"),
];

fn lack(table: &[(&'static str, &str)], name: &str) -> Option<&'static str> {
    let row = table
        .iter()
        .find(|(_, names)| names.split(' ').any(|known| known == name));
    row.map(|(lack, _)| *lack)
}

pub(super) fn unsupported(what: &str, lack: &str) -> Error {
    let message = format!("{what} is not supported: eccd does not serve {lack}");
    Error::new(Reason::UnusedField, message)
}

pub(super) fn operation(name: &str) -> Error {
    match lack(OPERATIONS, name) {
        Some(lack) => unsupported(name, lack),
        None => Error::new(
            Reason::UnknownRoute,
            "X-Amz-Target names no operation of KMS",
        ),
    }
}

/// For a field that its operation did not take. A known one passes if it asks for nothing.
pub(super) fn check_field(field: &str, json: &str) -> Result<()> {
    let Some(lack) = lack(FIELDS, field) else {
        let field = Some(field)
            .filter(|field| name::is_valid(field))
            .unwrap_or("?");
        return Err(Error::new(
            Reason::UnknownField,
            format!("unknown field `{field}`"),
        ));
    };
    let error = unsupported(&format!("`{field}`"), lack);
    match serde_json::from_str(json) {
        Ok(Value::Bool(false)) => Ok(()),
        Ok(Value::Array(list)) if list.is_empty() => Ok(()),
        _ if lack == GRANTS => Err(Exception::InvalidGrantToken.with(error.message)),
        _ => Err(error),
    }
}
