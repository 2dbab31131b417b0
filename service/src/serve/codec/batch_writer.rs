//! Writes the answers to batches.

use std::iter::Peekable;
use std::vec;

use eccd_engine::Answered;
use eccd_proto::json;
use eccd_proto::v1::{JobResult, job_result::Response};

use super::Answers;
use super::write::{room, set_length};
use crate::serve::inbound::GRPC_PREFIX_BYTES;
use crate::serve::route::Protocol;

/// `BatchResponse.results`.
const RESULTS_FIELD: u32 = 1;

/// Writes the responses of one or more batches as their outcomes come in, a chunk for each window.
/// Growing one buffer would copy megabytes while other requests wait.
pub struct BatchWriter {
    pub protocol: Protocol,
    /// The number of jobs in each batch that has not been begun.
    batches: Peekable<vec::IntoIter<usize>>,
    chunks: Vec<Vec<u8>>,
    open: Option<OpenBatch>,
    /// The memory of all chunks.
    bytes: usize,
}

struct OpenBatch {
    missing_results: usize,
    /// Where it starts: a chunk, and a place in that.
    start: (usize, usize),
}

impl Answers for BatchWriter {
    fn add(&mut self, outcomes: Answered, bytes: usize) {
        self.chunks.push(Vec::with_capacity(room(
            self.protocol,
            bytes,
            outcomes.len(),
        )));
        for outcome in outcomes {
            while self.open.is_none() {
                self.begin();
            }
            let response = outcome.unwrap_or_else(|error| Response::Error(error.into()));
            self.write(&JobResult {
                response: Some(response),
            });
        }
        self.bytes += self.chunk().capacity();
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

impl BatchWriter {
    pub fn new(protocol: Protocol, batches: Vec<usize>) -> Self {
        Self {
            protocol,
            batches: batches.into_iter().peekable(),
            chunks: Vec::new(),
            open: None,
            bytes: 0,
        }
    }

    pub fn finish(mut self) -> Vec<Vec<u8>> {
        if self.chunks.is_empty() {
            self.chunks.push(Vec::new());
        }
        // Only batches without jobs are left.
        while self.batches.peek().is_some() {
            self.begin();
        }
        assert!(self.open.is_none(), "every job has an outcome");
        self.chunks
    }

    fn chunk(&mut self) -> &mut Vec<u8> {
        self.chunks
            .last_mut()
            .expect("a chunk is added before anything is written")
    }

    fn begin(&mut self) {
        let missing_results = self.batches.next().expect("every outcome has a batch");
        let start = (self.chunks.len() - 1, self.chunk().len());
        match self.protocol {
            Protocol::Http => self.chunk().extend_from_slice(b"{\"results\":["),
            Protocol::Grpc => self.chunk().extend_from_slice(&[0; GRPC_PREFIX_BYTES]),
        }
        self.continue_or_end(OpenBatch {
            missing_results,
            start,
        });
    }

    fn write(&mut self, result: &JobResult) {
        let mut batch = self.open.take().expect("a batch has been begun");
        batch.missing_results -= 1;
        match self.protocol {
            Protocol::Http => {
                json::write(result, self.chunk());
                self.chunk()
                    .extend((batch.missing_results > 0).then_some(b','));
            }
            Protocol::Grpc => prost::encoding::message::encode(RESULTS_FIELD, result, self.chunk()),
        }
        self.continue_or_end(batch);
    }

    fn continue_or_end(&mut self, batch: OpenBatch) {
        match (batch.missing_results, self.protocol) {
            (1.., _) => self.open = Some(batch),
            (0, Protocol::Http) => self.chunk().extend_from_slice(b"]}\n"),
            (0, Protocol::Grpc) => {
                let (chunk, place) = batch.start;
                let written: usize = self.chunks[chunk..].iter().map(Vec::len).sum();
                set_length(
                    &mut self.chunks[chunk][place..],
                    written - place - GRPC_PREFIX_BYTES,
                );
            }
        }
    }
}
