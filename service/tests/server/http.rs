//! A plain HTTP/1.1 client, which sends exactly what a test writes.

use std::net::SocketAddr;
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

pub struct Http<S = TcpStream>(pub BufReader<S>);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    /// In lower case.
    pub headers: String,
    pub body: String,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn assert_error(&self, status: u16, reason: &str) {
        assert_eq!(
            (self.status, self.json()["error"]["reason"].as_str()),
            (status, Some(reason)),
            "{self:?}"
        );
    }
}

pub fn head(method: &str, path: &str, headers: &str, length: usize) -> String {
    format!(
        "{method} {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {length}\r\n\r\n"
    )
}

impl Http {
    pub async fn connect(address: SocketAddr) -> Self {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Http<S> {
    pub async fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.write_all(bytes.as_ref()).await.unwrap();
    }

    /// `None` if the server closed the connection.
    pub async fn try_reply(&mut self) -> Option<Reply> {
        let mut headers = String::new();
        while !headers.ends_with("\r\n\r\n") {
            self.0
                .read_line(&mut headers)
                .await
                .ok()
                .filter(|read| *read > 0)?;
        }
        let headers = headers.to_lowercase();
        let length = headers
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        self.0.read_exact(&mut body).await.ok()?;
        Some(Reply {
            status: headers[9..12].parse().unwrap(),
            headers,
            body: String::from_utf8(body).unwrap(),
        })
    }

    pub async fn reply(&mut self) -> Reply {
        self.try_reply().await.expect("the server answers")
    }

    /// Each of `headers` ends with CRLF.
    pub async fn request(
        &mut self,
        method: &str,
        path: &str,
        headers: &str,
        body: impl AsRef<[u8]>,
    ) -> Reply {
        let body = body.as_ref();
        self.send([head(method, path, headers, body.len()).as_bytes(), body].concat())
            .await;
        self.reply().await
    }

    pub async fn get(&mut self, path: &str) -> Reply {
        self.request("GET", path, "", "").await
    }

    pub async fn post(&mut self, path: &str, body: impl ToString) -> Reply {
        self.request("POST", path, "", body.to_string()).await
    }
}

/// Waits for something that the server does by itself. The limit only ends a broken test.
pub async fn until(mut happened: impl AsyncFnMut() -> bool) {
    let poll = async {
        while !happened().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), poll)
        .await
        .expect("it happens in the end");
}
