//! One reading of `/metrics`.

use std::error::Error;
use std::time::{Duration, Instant};

use http::{Request, Uri, header};
use http_body_util::{BodyExt, Limited};
use hyper_util::rt::TokioIo;
use prometheus_parse::{Labels, Value};
use tokio::net::TcpStream;

use crate::failure::{Exit, Failure, Result};

const MAX_TEXT_BYTES: usize = 16 << 20;

pub struct Sample {
    name: String,
    labels: Labels,
    pub value: f64,
}

impl Sample {
    /// `None` for a histogram's buckets, and for a label that could steer the terminal.
    fn new(sample: prometheus_parse::Sample) -> Option<Self> {
        let (Value::Counter(value) | Value::Gauge(value) | Value::Untyped(value)) = sample.value
        else {
            return None;
        };
        let is_plain = |text: &String| text.chars().all(|letter| letter.is_ascii_graphic());
        sample.labels.values().all(is_plain).then_some(Self {
            name: sample.metric,
            labels: sample.labels,
            value,
        })
    }

    pub fn label(&self, name: &str) -> &str {
        self.labels.get(name).unwrap_or_default()
    }
}

pub struct Scrape {
    pub at: Instant,
    samples: Vec<Sample>,
}

impl Scrape {
    pub fn parse(text: &str, at: Instant) -> Self {
        let parsed = prometheus_parse::Scrape::parse(text.lines().map(|line| Ok(line.into())));
        let samples = parsed.expect("it fails only if a line does").samples;
        let samples = samples.into_iter().filter_map(Sample::new).collect();
        Self { at, samples }
    }

    pub fn series(&self, name: &str) -> impl Iterator<Item = &Sample> {
        self.samples
            .iter()
            .filter(move |sample| sample.name == name)
    }

    pub fn sum(&self, name: &str, wanted: impl Fn(&Sample) -> bool) -> f64 {
        let samples = self.series(name).filter(|sample| wanted(sample));
        samples.fold(0.0, |sum, sample| sum + sample.value)
    }
}

pub async fn scrape(address: &Uri, timeout: Duration) -> Result<Scrape> {
    let text = tokio::time::timeout(timeout, fetch(address)).await;
    let scrape = text
        .unwrap_or_else(|late| Err(late.into()))
        .and_then(|text| {
            let scrape = Scrape::parse(&text, Instant::now());
            let is_eccd = scrape.series("eccd_build_info").next().is_some();
            is_eccd
                .then_some(scrape)
                .ok_or("they are not eccd's".into())
        });
    scrape.map_err(|error| {
        Failure::new(
            Exit::Server,
            format!("cannot read {address}metrics: {error}"),
        )
        .hint("pass the server's --metrics-listen address with --metrics")
    })
}

async fn fetch(address: &Uri) -> Result<String, Box<dyn Error + Send + Sync>> {
    let authority = address.authority().ok_or("it has no host")?;
    let host = authority.host().trim_matches(['[', ']']);
    let socket = TcpStream::connect((host, authority.port_u16().unwrap_or(80))).await?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(socket)).await?;
    tokio::spawn(connection);
    let request = Request::get("/metrics").header(header::HOST, authority.as_str());
    let response = sender.send_request(request.body(String::new())?).await?;
    if !response.status().is_success() {
        return Err(format!("the answer is {}", response.status()).into());
    }
    let body = Limited::new(response.into_body(), MAX_TEXT_BYTES)
        .collect()
        .await?;
    Ok(String::from_utf8_lossy(&body.to_bytes()).into_owned())
}
