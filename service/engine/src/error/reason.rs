//! Every reason for a failure, with its gRPC code and HTTP status.

use http::StatusCode;

macro_rules! codes {
    ($($code:ident = $name:literal, $status:ident;)+) => {
        /// The gRPC status codes in use. `code as usize` is its position in [`Code::ALL`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code {
            $($code,)+
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$code),+];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$code => $name,)+ }
            }

            pub const fn grpc(self) -> tonic::Code {
                match self { $(Self::$code => tonic::Code::$code,)+ }
            }

            pub const fn http(self) -> StatusCode {
                match self { $(Self::$code => StatusCode::$status,)+ }
            }
        }
    };
}

codes! {
    Ok = "OK", OK;
    InvalidArgument = "INVALID_ARGUMENT", BAD_REQUEST;
    FailedPrecondition = "FAILED_PRECONDITION", BAD_REQUEST;
    Unauthenticated = "UNAUTHENTICATED", UNAUTHORIZED;
    PermissionDenied = "PERMISSION_DENIED", FORBIDDEN;
    NotFound = "NOT_FOUND", NOT_FOUND;
    Unimplemented = "UNIMPLEMENTED", METHOD_NOT_ALLOWED;
    AlreadyExists = "ALREADY_EXISTS", CONFLICT;
    OutOfRange = "OUT_OF_RANGE", PAYLOAD_TOO_LARGE;
    ResourceExhausted = "RESOURCE_EXHAUSTED", TOO_MANY_REQUESTS;
    Internal = "INTERNAL", INTERNAL_SERVER_ERROR;
    Unavailable = "UNAVAILABLE", SERVICE_UNAVAILABLE;
    DeadlineExceeded = "DEADLINE_EXCEEDED", GATEWAY_TIMEOUT;
}

macro_rules! reasons {
    ($($reason:ident = $name:literal, $code:ident;)+) => {
        /// The stable words that programs branch on. docs/api.md explains each, and a test sees to it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Reason {
            $($reason,)+
        }

        impl Reason {
            pub const ALL: &[Self] = &[$(Self::$reason),+];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$reason => $name,)+ }
            }

            pub const fn code(self) -> Code {
                match self { $(Self::$reason => Code::$code,)+ }
            }
        }
    };
}

reasons! {
    // The form of a request.
    InvalidJson = "INVALID_JSON", InvalidArgument;
    InvalidProtobuf = "INVALID_PROTOBUF", InvalidArgument;
    InvalidBase64 = "INVALID_BASE64", InvalidArgument;
    InvalidHeader = "INVALID_HEADER", InvalidArgument;
    IncompleteBody = "INCOMPLETE_BODY", InvalidArgument;
    SlowSender = "SLOW_SENDER", InvalidArgument;
    SlowReader = "SLOW_READER", InvalidArgument;
    UnknownRoute = "UNKNOWN_ROUTE", NotFound;
    UnknownMethod = "UNKNOWN_METHOD", Unimplemented;

    // Its fields.
    UnknownField = "UNKNOWN_FIELD", InvalidArgument;
    MissingField = "MISSING_FIELD", InvalidArgument;
    UnusedField = "UNUSED_FIELD", InvalidArgument;
    InvalidField = "INVALID_FIELD", InvalidArgument;
    InvalidLength = "INVALID_LENGTH", InvalidArgument;
    UnknownName = "UNKNOWN_NAME", InvalidArgument;
    WrongPurpose = "WRONG_PURPOSE", InvalidArgument;

    // Cryptography.
    InvalidPrivateKey = "INVALID_PRIVATE_KEY", InvalidArgument;
    InvalidPoint = "INVALID_POINT", InvalidArgument;
    LowOrderPoint = "LOW_ORDER_POINT", InvalidArgument;
    NoRepresentative = "NO_REPRESENTATIVE", InvalidArgument;
    OpenFailed = "OPEN_FAILED", InvalidArgument;
    InvalidProof = "INVALID_PROOF", InvalidArgument;

    // Access.
    TokenRequired = "TOKEN_REQUIRED", Unauthenticated;
    InvalidToken = "INVALID_TOKEN", Unauthenticated;
    LoginRefused = "LOGIN_REFUSED", Unauthenticated;
    OriginRefused = "ORIGIN_REFUSED", PermissionDenied;
    HostRefused = "HOST_REFUSED", PermissionDenied;

    // Stored keys and tokens.
    KeyNotFound = "KEY_NOT_FOUND", NotFound;
    VersionNotFound = "VERSION_NOT_FOUND", NotFound;
    TokenNotFound = "TOKEN_NOT_FOUND", NotFound;
    RoleNotFound = "ROLE_NOT_FOUND", NotFound;
    KeyExists = "KEY_EXISTS", AlreadyExists;
    TokenExists = "TOKEN_EXISTS", AlreadyExists;
    RoleExists = "ROLE_EXISTS", AlreadyExists;
    KeyForbidden = "KEY_FORBIDDEN", PermissionDenied;
    JobForbidden = "JOB_FORBIDDEN", PermissionDenied;
    AdminRequired = "ADMIN_REQUIRED", PermissionDenied;
    ScopeExceeded = "SCOPE_EXCEEDED", PermissionDenied;
    NotExportable = "NOT_EXPORTABLE", PermissionDenied;
    KeyProtected = "KEY_PROTECTED", FailedPrecondition;
    KeyDisabled = "KEY_DISABLED", FailedPrecondition;
    VersionRetired = "VERSION_RETIRED", FailedPrecondition;
    VersionIsCurrent = "VERSION_IS_CURRENT", FailedPrecondition;
    InvalidKeyFile = "INVALID_KEY_FILE", InvalidArgument;
    KeyUnreadable = "KEY_UNREADABLE", Unavailable;
    StoredKeyOnly = "STORED_KEY_ONLY", InvalidArgument;
    XmssSigningOff = "XMSS_SIGNING_OFF", FailedPrecondition;
    KeyExhausted = "KEY_EXHAUSTED", FailedPrecondition;
    VersionClosed = "VERSION_CLOSED", FailedPrecondition;
    KeyNotReady = "KEY_NOT_READY", Unavailable;
    StoreUnavailable = "STORE_UNAVAILABLE", Unavailable;

    // Limits and faults.
    BodyTooLarge = "BODY_TOO_LARGE", OutOfRange;
    TooManyJobs = "TOO_MANY_JOBS", OutOfRange;
    MessageTooLarge = "MESSAGE_TOO_LARGE", OutOfRange;
    TooManyElements = "TOO_MANY_ELEMENTS", OutOfRange;
    ExportTooLarge = "EXPORT_TOO_LARGE", OutOfRange;
    ResponseTooLarge = "RESPONSE_TOO_LARGE", OutOfRange;
    RateExceeded = "RATE_EXCEEDED", ResourceExhausted;
    QueueFull = "QUEUE_FULL", ResourceExhausted;
    MemoryFull = "MEMORY_FULL", ResourceExhausted;
    TooManyConnections = "TOO_MANY_CONNECTIONS", ResourceExhausted;
    TooManyStreams = "TOO_MANY_STREAMS", ResourceExhausted;
    DeadlineExceeded = "DEADLINE_EXCEEDED", DeadlineExceeded;
    ShuttingDown = "SHUTTING_DOWN", Unavailable;
    Internal = "INTERNAL", Internal;
}
