//! HTTP/1.1 with requests built in advance. A full client library would cost as much CPU as the
//! server does, and so could not saturate it.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_BODY_BYTES: usize = 1 << 30;

trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Socket for S {}

#[derive(Clone)]
pub struct Endpoint {
    host: String,
    port: u16,
    tls: Option<Arc<ClientConfig>>,
    authority: String,
    headers: String,
}

impl Endpoint {
    pub fn new(host: &str, port: u16, tls: Option<Arc<ClientConfig>>, token: Option<&str>) -> Self {
        let bearer = token.map(|token| format!("authorization: Bearer {token}\r\n"));
        let authority = format!("{host}:{port}");
        Self {
            headers: format!("host: {authority}\r\n{}", bearer.unwrap_or_default()),
            authority,
            host: host.trim_matches(['[', ']']).into(),
            port,
            tls,
        }
    }

    /// As in its `host` header.
    pub fn authority(&self) -> String {
        self.authority.clone()
    }

    pub fn with_headers<'a>(mut self, further: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        self.headers
            .extend(further.map(|(name, value)| format!("{name}: {value}\r\n")));
        self
    }

    pub fn get(&self, path: &str) -> Vec<u8> {
        format!("GET {path} HTTP/1.1\r\n{}\r\n", self.headers).into()
    }

    pub fn post(&self, path: &str, body: &[u8]) -> Vec<u8> {
        let (headers, length) = (&self.headers, body.len());
        let head = format!("POST {path} HTTP/1.1\r\n{headers}content-length: {length}\r\n\r\n");
        [head.as_bytes(), body].concat()
    }

    /// Connects at the first request, and again after the server closes.
    pub fn connection(&self) -> Connection {
        Connection {
            endpoint: self.clone(),
            socket: None,
            buffer: Vec::new(),
        }
    }

    async fn connect(&self) -> io::Result<Box<dyn Socket>> {
        let socket = TcpStream::connect((self.host.as_str(), self.port)).await?;
        socket.set_nodelay(true)?;
        let Some(tls) = &self.tls else {
            return Ok(Box::new(socket));
        };
        let name = ServerName::try_from(self.host.clone()).map_err(io::Error::other)?;
        Ok(Box::new(
            TlsConnector::from(tls.clone())
                .connect(name, socket)
                .await?,
        ))
    }

    /// Sends these bytes on a new connection, and closes it without waiting for an answer.
    pub async fn send_and_hang_up(&self, bytes: &[u8]) -> io::Result<()> {
        send(&mut self.connect().await?, bytes).await
    }
}

pub struct Connection {
    endpoint: Endpoint,
    socket: Option<Box<dyn Socket>>,
    buffer: Vec<u8>,
}

struct Head {
    status: u16,
    length: usize,
    /// None if it comes in chunks.
    body_length: Option<usize>,
    closes: bool,
}

impl Connection {
    /// The status and the body of the answer. Nothing is ever sent twice.
    pub async fn exchange(&mut self, request: &[u8]) -> io::Result<(u16, &[u8])> {
        let mut socket = match self.socket.take() {
            Some(socket) => socket,
            None => self.endpoint.connect().await?,
        };
        // A server that refuses a long body may answer and close before it has all been sent.
        let sent = send(&mut socket, request).await;
        self.buffer.clear();
        let head = loop {
            self.read(&mut socket, 4096).await?;
            if let Some(head) = parse_head(&self.buffer)? {
                break head;
            }
        };
        match head.body_length {
            Some(length) => self.read_to(&mut socket, head.length + length).await?,
            None => self.read_chunks(&mut socket, head.length).await?,
        }
        if sent.is_ok() && !head.closes {
            self.socket = Some(socket);
        }
        Ok((head.status, &self.buffer[head.length..]))
    }

    async fn read_to(&mut self, socket: &mut Box<dyn Socket>, end: usize) -> io::Result<()> {
        while self.buffer.len() < end {
            self.read(socket, end - self.buffer.len()).await?;
        }
        Ok(())
    }

    /// Leaves their data, without its framing, in the buffer from `end` on.
    async fn read_chunks(
        &mut self,
        socket: &mut Box<dyn Socket>,
        mut end: usize,
    ) -> io::Result<()> {
        loop {
            let (line, length) = match httparse::parse_chunk_size(&self.buffer[end..]) {
                Ok(httparse::Status::Complete((line, length)))
                    if length <= MAX_BODY_BYTES.saturating_sub(end) as u64 =>
                {
                    (line, length as usize)
                }
                Ok(httparse::Status::Partial) if self.buffer.len() - end < MAX_HEAD_BYTES => {
                    self.read(socket, 4096).await?;
                    continue;
                }
                _ => return Err(invalid("the answer has a bad chunk")),
            };
            self.read_to(socket, end + line + length + 2).await?;
            self.buffer.drain(end..end + line);
            end += length;
            self.buffer.drain(end..end + 2);
            if length == 0 {
                return Ok(());
            }
        }
    }

    async fn read(&mut self, socket: &mut Box<dyn Socket>, room: usize) -> io::Result<()> {
        self.buffer.reserve(room);
        match socket.read_buf(&mut self.buffer).await? {
            0 => Err(io::Error::new(
                ErrorKind::UnexpectedEof,
                "the server closed the connection",
            )),
            _ => Ok(()),
        }
    }
}

async fn send(socket: &mut Box<dyn Socket>, bytes: &[u8]) -> io::Result<()> {
    socket.write_all(bytes).await?;
    socket.flush().await
}

fn invalid(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}

fn parse_head(bytes: &[u8]) -> io::Result<Option<Head>> {
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut response = httparse::Response::new(&mut headers);
    let length = match response.parse(bytes) {
        Ok(httparse::Status::Complete(length)) => length,
        Ok(httparse::Status::Partial) if bytes.len() < MAX_HEAD_BYTES => return Ok(None),
        _ => return Err(invalid("the answer is not HTTP/1.1")),
    };
    let header = |name: &str| {
        let found = response
            .headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name));
        found.and_then(|header| str::from_utf8(header.value).ok())
    };
    let body_length = match header("content-length").and_then(|value| value.parse().ok()) {
        Some(length @ ..=MAX_BODY_BYTES) => Some(length),
        None if response.code == Some(204) => Some(0),
        None if header("transfer-encoding") == Some("chunked") => None,
        _ => return Err(invalid("the answer has no usable Content-Length")),
    };
    Ok(Some(Head {
        status: response.code.unwrap_or_default(),
        length,
        body_length,
        closes: header("connection").is_some_and(|value| value.eq_ignore_ascii_case("close")),
    }))
}
