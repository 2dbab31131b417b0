use eccd_proto::json::{self, BatchSplitter, Fault};
use eccd_proto::{JobKind, v1::*};

fn sign(text: &str) -> Result<SignRequest, json::Error> {
    json::from_slice(text.as_bytes())
}

fn split(text: &str) -> Result<Vec<&str>, json::Error> {
    BatchSplitter::new(text.as_bytes())
        .map(|range| Ok(&text[range?]))
        .collect()
}

#[test]
fn base64_is_read_in_either_alphabet_padded_or_not() {
    for text in ["+/8=", "+/8", "-_8=", "-_8"] {
        let request = sign(&format!(r#"{{"message":"{text}","private_key":"{text}"}}"#)).unwrap();
        assert_eq!(request.message.as_deref(), Some(&[0xfb, 0xff][..]));
        assert_eq!(
            json::to_string(&request),
            r#"{"private_key":"+/8=","message":"+/8="}"#
        );
    }
}

#[test]
fn base64_may_be_wrapped() {
    let request = sign(r#"{"message":"aGVs\nbG8=\n","private_key":"aGVs\r\nbG8=\r\n"}"#).unwrap();
    assert_eq!(request.message.as_deref(), Some(&b"hello"[..]));
    assert_eq!(request.private_key, request.message);
}

#[test]
fn fields_and_jobs_are_read_in_lower_camel_case_and_written_as_ever() {
    let text = r#"{"hpkeSeal":{"senderKeyVersion":2,"psk_id":"AA=="}}"#;
    let job: Job = json::from_slice(text.as_bytes()).unwrap();
    let written = r#"{"hpke_seal":{"sender_key_version":2,"psk_id":"AA=="}}"#;
    assert_eq!(json::to_string(&job), written);
    let twice = sign(r#"{"keyVersion":1,"key_version":1}"#).unwrap_err();
    assert!(twice.message.ends_with("`key_version`: it is given twice"));
    for name in ["keyversion", "KeyVersion", "key_Version", "keyVersion_"] {
        let error = sign(&format!(r#"{{"{name}":1}}"#)).unwrap_err();
        assert_eq!(error.fault, Fault::UnknownField, "{name}");
    }
}

#[test]
fn utf_16_is_named_by_its_mark() {
    let error = json::from_slice::<SignRequest>(b"\xff\xfe{\0}\0").unwrap_err();
    assert!(error.message.contains("UTF-16"), "{error}");
}

#[test]
fn bad_base64_names_its_field() {
    for field in ["message", "private_key"] {
        for text in ["a", "aGk==", "aG=", "a Gk", "aGk=aGk=", "====", "é"] {
            let error = sign(&format!(r#"{{"{field}":"{text}"}}"#)).unwrap_err();
            assert_eq!(error.fault, Fault::Base64, "{text}");
            assert_eq!(error.message, format!("invalid base64 in `{field}`"));
        }
    }
}

#[test]
fn absent_differs_from_empty() {
    assert_eq!(sign(r#"{"message":""}"#).unwrap().message, Some(vec![]));
    assert_eq!(sign(r#"{"message":null}"#).unwrap().message, None);
    let token = |text: &str| json::from_slice::<CreateTokenRequest>(text.as_bytes());
    assert_eq!(
        token(r#"{"keys":[]}"#).unwrap_err().message,
        "missing field `jobs`"
    );
    let text = r#"{"keys":[],"jobs":[],"ttl":"60s"}"#;
    assert_eq!(json::to_string(&token(text).unwrap()), text);
}

#[test]
fn responses_carry_false_and_empty_values() {
    assert_eq!(
        json::to_string(&VerifyResponse::default()),
        r#"{"valid":false}"#
    );
    assert_eq!(
        serde_json::to_value(HpkeOpenResponse::default()).unwrap(),
        serde_json::json!({"plaintext": "", "exported": []})
    );
}

#[test]
fn errors_name_the_field_and_hide_the_value() {
    for (text, fault, field) in [
        (
            r#"{"secretKey":"SECRET"}"#,
            Fault::UnknownField,
            "`secretKey`",
        ),
        (
            r#"{"key_version":"SECRET"}"#,
            Fault::InvalidField,
            "`key_version`",
        ),
        (
            r#"{"key_version":4294967296}"#,
            Fault::InvalidField,
            "`key_version`",
        ),
        (r#"{"prehash":"SECRET"}"#, Fault::InvalidField, "`prehash`"),
        (
            r#"{"key":"SECRET","key":"SECRET"}"#,
            Fault::InvalidField,
            "`key`",
        ),
        (r#""SECRET""#, Fault::InvalidField, "an object"),
        (r#"{"key":"SECRET"#, Fault::Syntax, "line 1"),
    ] {
        let error = sign(text).unwrap_err();
        assert_eq!(error.fault, fault, "{text}");
        assert!(
            error.message.contains(field) && !error.message.contains("SECRET"),
            "{error}"
        );
    }
}

#[test]
fn debug_hides_bytes_and_tokens() {
    let job = Job::from(SignRequest {
        private_key: Some(vec![7; 32]),
        ..Default::default()
    });
    assert_eq!(
        format!("{job:?}"),
        "Job(Some(SignRequest { private_key: <32 bytes> }))"
    );
    let token = Token {
        token: Some("SECRET".into()),
        ..Default::default()
    };
    assert!(!format!("{token:?}").contains("SECRET"));
}

#[test]
fn a_job_object_holds_exactly_one_job() {
    let job = |text: &str| json::from_slice::<Job>(text.as_bytes());
    let text = r#"{"hpke_seal":{"exports":[{"context":"","length":3}]}}"#;
    let seal = job(text).unwrap();
    assert_eq!(json::to_string(&seal), text);
    assert_eq!(seal.request.unwrap().kind(), JobKind::HpkeSeal);
    assert_eq!(job("{}").unwrap_err().fault, Fault::MissingField);
    // Readers differ on which of two members with one name counts, even if one is null.
    for text in [
        r#"{"sign":{},"hash":{}}"#,
        r#"{"sign":{},"sign":null}"#,
        r#"{"sign":null,"sign":{}}"#,
    ] {
        assert_eq!(job(text).unwrap_err().fault, Fault::InvalidField, "{text}");
    }
    assert!(job(r#"{"hash":null,"sign":{}}"#).is_ok());
    assert_eq!(
        job(r#"{"frobnicate":{}}"#).unwrap_err().fault,
        Fault::UnknownField
    );
}

#[test]
fn the_splitter_checks_only_the_syntax_of_jobs() {
    let text = "\u{feff} {\"jobs\" : [ {\"a\":\"]\\\"\"},\r\n7,null , [] ] }\n";
    assert_eq!(split(text).unwrap(), [r#"{"a":"]\""}"#, "7", "null", "[]"]);
    assert!(split(r#"{"jobs":[]}"#).unwrap().is_empty());
    for (text, fault) in [
        ("", Fault::Syntax),
        ("[]", Fault::Syntax),
        ("{}", Fault::MissingField),
        (r#"{"job":[]}"#, Fault::UnknownField),
        (r#"{"jobs":[],"x":1}"#, Fault::UnknownField),
        (r#"{"jobs":[],"jobs":[]}"#, Fault::InvalidField),
        (r#"{"jobs":{}}"#, Fault::InvalidField),
        (r#"{"jobs":[{},]}"#, Fault::Syntax),
        (r#"{"jobs":[{} {}]}"#, Fault::Syntax),
        (r#"{"jobs":[{}]} x"#, Fault::Syntax),
        (r#"{"jobs":[{"#, Fault::Syntax),
    ] {
        assert_eq!(split(text).unwrap_err().fault, fault, "{text}");
    }
}

#[test]
fn routes_come_from_the_schema() {
    let kind = JobKind::from_name("hash_to_curve").unwrap();
    assert_eq!(
        (kind.route(), kind.rpc()),
        ("/v1/hash-to-curve", "/ecc.v1.Ecc/HashToCurve")
    );
}
