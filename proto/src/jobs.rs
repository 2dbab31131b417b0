//! The kinds of job, so that servers and clients can treat them all alike.

use prost::Message;

use crate::client::{self, Client};
use crate::json;
use crate::schema::{FieldInfo, FieldMut};
use crate::v1::{job::Request, job_result::Response, *};

/// The request message of one kind of job.
pub trait JobRequest: Message + json::Message + Into<Request> + Into<Job> + 'static {
    type Response: Message + json::Message + Into<Response> + 'static;

    const KIND: JobKind;

    /// The answer, if `response` is of this kind.
    fn response(response: Response) -> Option<Self::Response>;
}

macro_rules! jobs {
    ($(
        $kind:ident = $number:literal,
        $request:ident { $($input:ident)* } -> $response:ident { $($output:ident)* },
        $name:literal, $route:literal, $rpc:literal;
    )*) => {
        /// `kind as usize` is its position in [`JobKind::ALL`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum JobKind {
            $($kind,)*
        }

        impl JobKind {
            pub const ALL: &[JobKind] = &[$(Self::$kind,)*];

            /// The name in a batch, a token's scope and the metrics, such as `hpke_seal`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            /// The HTTP path, such as `/v1/hpke/seal`.
            pub const fn route(self) -> &'static str {
                match self { $(Self::$kind => $route,)* }
            }

            /// The gRPC path, such as `/ecc.v1.Ecc/HpkeSeal`.
            pub const fn rpc(self) -> &'static str {
                match self { $(Self::$kind => $rpc,)* }
            }

            /// The number of its field in `Job` and in `JobResult`.
            pub const fn number(self) -> u32 {
                match self { $(Self::$kind => $number,)* }
            }

            pub const fn request_fields(self) -> &'static [FieldInfo] {
                match self { $(Self::$kind => $request::FIELDS,)* }
            }

            /// An answer of this kind with nothing in it.
            pub fn blank_response(self) -> Response {
                match self { $(Self::$kind => Response::$kind($response::default()),)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name))
            }

            /// Reads the body of this kind's HTTP route.
            pub fn request_from_json(self, text: &[u8]) -> Result<Request, json::Error> {
                match self { $(Self::$kind => json::from_slice(text).map(Request::$kind),)* }
            }

            /// Reads the message of this kind's RPC.
            pub fn request_from_protobuf(self, bytes: &[u8]) -> Result<Request, prost::DecodeError> {
                match self { $(Self::$kind => Message::decode(bytes).map(Request::$kind),)* }
            }
        }

        impl Request {
            pub const fn kind(&self) -> JobKind {
                match self { $(Self::$kind(_) => JobKind::$kind,)* }
            }

            /// Visits the fields in the order of their numbers.
            pub fn visit(&mut self, visit: &mut dyn FnMut(&'static FieldInfo, FieldMut<'_>)) {
                match self {$(Self::$kind(request) => {
                    let fields = [$((&mut request.$input).into()),*];
                    $request::FIELDS.iter().zip(fields).for_each(|(info, field)| visit(info, field));
                })*}
            }
        }

        impl Client {
            /// Like [`Client::call`], for a job whose kind is not known until run time.
            pub async fn call_any(&self, request: Request) -> Result<Response, client::Error> {
                match request {
                    $(Request::$kind(request) => self.call(request).await.map(Response::$kind),)*
                }
            }
        }

        impl Response {
            /// Visits the fields in the order of their numbers. An error has none.
            #[inline]
            pub fn visit(&mut self, mut visit: impl FnMut(&'static FieldInfo, FieldMut<'_>)) {
                match self {
                    Self::Error(_) => {}
                    $(Self::$kind(response) => {
                        let mut infos = $response::FIELDS.iter();
                        $(visit(infos.next().expect("one table"), (&mut response.$output).into());)*
                    })*
                }
            }

            /// Appends the message inside, as an HTTP route answers it.
            pub fn write_bare_json(&self, out: &mut Vec<u8>) {
                match self {
                    Self::Error(error) => json::write(error, out),
                    $(Self::$kind(response) => json::write(response, out),)*
                }
            }

            /// Appends the message inside, as a unary RPC answers it.
            pub fn write_bare_protobuf(&self, out: &mut Vec<u8>) {
                match self {
                    Self::Error(error) => error.encode(out),
                    $(Self::$kind(response) => response.encode(out),)*
                }
                .expect("a Vec grows as needed");
            }
        }

        $(
            impl JobRequest for $request {
                type Response = $response;

                const KIND: JobKind = JobKind::$kind;

                fn response(response: Response) -> Option<$response> {
                    match response {
                        Response::$kind(response) => Some(response),
                        _ => None,
                    }
                }
            }

            impl From<$request> for Request {
                fn from(request: $request) -> Self {
                    Self::$kind(request)
                }
            }

            impl From<$request> for Job {
                fn from(request: $request) -> Self {
                    Self { request: Some(request.into()) }
                }
            }

            impl From<$response> for Response {
                fn from(response: $response) -> Self {
                    Self::$kind(response)
                }
            }
        )*
    };
}

include!(concat!(env!("OUT_DIR"), "/jobs.rs"));
