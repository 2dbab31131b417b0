//! The operations that are one of our jobs each.

use eccd_engine::Access;
use eccd_engine::algorithm::Algorithm;
use eccd_engine::error::{Error, Result};
use eccd_engine::keyfile;
use eccd_proto::JobKind;
use eccd_proto::v1::job::Request;
use eccd_proto::v1::job_result::Response;
use eccd_proto::v1::{
    ExchangeRequest, HpkeDecapRequest, HpkeEncapRequest, SignRequest, VerifyRequest,
};
use http::StatusCode;

use super::Call;
use super::answers::{self, Exception, Members};
use super::fields::Fields;
use super::names::{Found, Reference};
use super::specs::{ED25519_PH, Usage};
use crate::serve::{Answer, Exchange};

// KMS's limits, in bytes.
const MAX_MESSAGE: usize = 4096;
const MAX_SIGNATURE: usize = 6144;
const MAX_CIPHERTEXT: usize = 6144;
const MAX_PUBLIC_KEY: usize = 8192;

#[derive(Clone, Copy)]
pub(super) struct Operation {
    kind: JobKind,
    usage: Usage,
    /// Makes the job from the fields, the key and the algorithm that was chosen.
    read: fn(&mut Fields, &Found, &str) -> Result<Request>,
}

impl Operation {
    pub fn named(name: &str) -> Option<Self> {
        let of = |kind, usage, read| Some(Self { kind, usage, read });
        match name {
            "Sign" => of(JobKind::Sign, Usage::Sign, sign),
            "Verify" => of(JobKind::Verify, Usage::Sign, verify),
            "DeriveSharedSecret" => of(JobKind::Exchange, Usage::Agree, derive),
            "Encapsulate" => of(JobKind::HpkeEncap, Usage::Encapsulate, encapsulate),
            "Decapsulate" => of(JobKind::HpkeDecap, Usage::Encapsulate, decapsulate),
            _ => None,
        }
    }
}

fn key_fields(found: &Found) -> (String, Option<u32>) {
    ((*found.key.name).into(), Some(found.version().number))
}

/// ECDSA's algorithms are each curve's own hash and DER, which are our defaults.
fn signed(fields: &mut Fields, found: &Found, algorithm: &str) -> Result<SignRequest> {
    let (message, kind) = (
        fields.bytes("Message", MAX_MESSAGE)?,
        fields.text("MessageType")?,
    );
    let (key, key_version) = key_fields(found);
    let mut job = SignRequest {
        key,
        key_version,
        prehash: algorithm == ED25519_PH,
        ..SignRequest::default()
    };
    let kind = kind.as_deref().unwrap_or("RAW");
    let (field, length) = match (kind, found.key.algorithm, job.prehash) {
        ("RAW", ..) => (&mut job.message, message.len()),
        ("DIGEST", Algorithm::Ecdsa(curve), _) => (&mut job.digest, curve.hash().digest_len()),
        ("EXTERNAL_MU", Algorithm::MlDsa(_), _) => (&mut job.mu, 64),
        ("PRE_HASH", _, true) => (&mut job.digest, 64),
        // KMS hashes this digest again.
        ("DIGEST", _, true) => (&mut job.message, 64),
        (_, family, prehash) => {
            let others = match family {
                Algorithm::Ecdsa(_) => " or DIGEST",
                Algorithm::MlDsa(_) => " or EXTERNAL_MU",
                _ if prehash => ", PRE_HASH or DIGEST",
                _ => "",
            };
            return Err(Error::must_be(
                "MessageType",
                format_args!("RAW{others} with {algorithm}"),
            ));
        }
    };
    if message.len() != length {
        return Err(Error::must_be(
            "Message",
            format_args!("{length} bytes long as a {kind} for {algorithm}"),
        ));
    }
    *field = Some(message);
    Ok(job)
}

fn sign(fields: &mut Fields, found: &Found, algorithm: &str) -> Result<Request> {
    signed(fields, found, algorithm).map(Request::Sign)
}

fn verify(fields: &mut Fields, found: &Found, algorithm: &str) -> Result<Request> {
    let signed = signed(fields, found, algorithm)?;
    Ok(Request::Verify(VerifyRequest {
        signature: Some(fields.bytes("Signature", MAX_SIGNATURE)?),
        key: signed.key,
        key_version: signed.key_version,
        message: signed.message,
        digest: signed.digest,
        mu: signed.mu,
        prehash: signed.prehash,
        ..VerifyRequest::default()
    }))
}

fn derive(fields: &mut Fields, found: &Found, _: &str) -> Result<Request> {
    let peer = keyfile::read_spki(&fields.bytes("PublicKey", MAX_PUBLIC_KEY)?).ok();
    let Some(peer) = peer.filter(|peer| peer.key_type == found.key.algorithm.key_type()) else {
        let wanted = format_args!("a SubjectPublicKeyInfo in DER, for {}", found.spec.name);
        return Err(Error::must_be("PublicKey", wanted));
    };
    let (key, key_version) = key_fields(found);
    Ok(Request::Exchange(ExchangeRequest {
        key,
        key_version,
        peer_public_key: Some(peer.bytes),
        ..ExchangeRequest::default()
    }))
}

/// With an ML-KEM key, our HPKE jobs are plain FIPS 203.
fn encapsulate(_: &mut Fields, found: &Found, _: &str) -> Result<Request> {
    let (key, key_version) = key_fields(found);
    Ok(Request::HpkeEncap(HpkeEncapRequest {
        key,
        key_version,
        ..HpkeEncapRequest::default()
    }))
}

fn decapsulate(fields: &mut Fields, found: &Found, _: &str) -> Result<Request> {
    let enc = fields.bytes("SharedSecretCiphertextBlob", MAX_CIPHERTEXT)?;
    if let Algorithm::Hpke(kem) = found.key.algorithm
        && enc.len() != kem.enc_len()
    {
        let message = format!(
            "a ciphertext for {} has {} bytes",
            found.spec.name,
            kem.enc_len()
        );
        return Err(Exception::InvalidCiphertext.with(message));
    }
    let (key, key_version) = key_fields(found);
    Ok(Request::HpkeDecap(HpkeDecapRequest {
        key,
        key_version,
        enc: Some(enc),
        ..HpkeDecapRequest::default()
    }))
}

pub(super) async fn run(
    operation: Operation,
    call: Call<'_>,
    mut fields: Fields<'_>,
    exchange: &mut Exchange<'_>,
) -> Result<Answer> {
    call.caller.check_job(operation.kind)?;
    let key_id = fields.required("KeyId")?;
    let reference = Reference::read(call, &key_id)?;
    let found = reference.find(call, |name| exchange.key(name))?;
    found.check_enabled()?;
    let algorithm_field = operation.usage.algorithm_field();
    let algorithm = found
        .spec
        .choose(operation.usage, &fields.required(algorithm_field)?)?;
    let job = (operation.read)(&mut fields, &found, algorithm)?;
    let is_dry_run = fields.flag("DryRun")?;
    fields.finish()?;
    let raise = |name, message| Ok(answers::exception(StatusCode::BAD_REQUEST, name, message));
    if is_dry_run {
        return raise(
            "DryRunOperationException",
            "the request was not run, since `DryRun` is set",
        );
    }
    let response = exchange.run_one(Ok::<_, Error>(job).into()).await?;
    let mut answer = Members::new(&reference.home.arn("key/", found.id().as_str()));
    answer.word(algorithm_field, algorithm);
    match &response {
        Response::Sign(signed) => answer.bytes("Signature", &signed.signature),
        Response::Verify(verdict) if verdict.valid => answer.yes("SignatureValid"),
        Response::Verify(_) => {
            return raise("KMSInvalidSignatureException", "the signature is not valid");
        }
        Response::Exchange(agreed) => answer
            .secret("SharedSecret", &agreed.shared_secret)
            .word("KeyOrigin", "AWS_KMS"),
        Response::HpkeEncap(sent) => answer
            .secret("SharedSecret", &sent.shared_secret)
            .bytes("SharedSecretCiphertextBlob", &sent.enc),
        Response::HpkeDecap(received) => answer.secret("SharedSecret", &received.shared_secret),
        _ => unreachable!("a job is answered in its own kind"),
    };
    Ok(answer.finish())
}
