//! The jobs of one or more batches, before they are decoded.

use std::ops::Range;

use bytes::{Buf, Bytes};

/// A job is a place in a body: a `Bytes` of its own would cost it two atomic operations.
#[derive(Default)]
pub struct EncodedJobs {
    bodies: Vec<Bytes>,
    /// The number of a body, and a range in it.
    places: Vec<(usize, Range<usize>)>,
}

impl EncodedJobs {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn truncate(&mut self, jobs: usize) {
        self.places.truncate(jobs);
    }

    pub(super) fn begin_body(&mut self, body: Bytes) {
        self.bodies.push(body);
    }

    /// Adds a job of the body that was begun last.
    pub(super) fn push(&mut self, range: Range<usize>) {
        self.places.push((self.bodies.len() - 1, range));
    }

    pub(super) fn bytes_in(&self, jobs: Range<usize>) -> usize {
        self.places[jobs].iter().map(|(_, range)| range.len()).sum()
    }

    pub(super) fn job(&self, index: usize) -> EncodedJob<'_> {
        let (body, range) = self.places[index].clone();
        let body = &self.bodies[body];
        EncodedJob {
            body,
            rest: &body[range],
        }
    }
}

/// prost copies a field twice from a plain slice, and once from this.
pub struct EncodedJob<'a> {
    body: &'a Bytes,
    rest: &'a [u8],
}

impl Buf for EncodedJob<'_> {
    #[inline]
    fn remaining(&self) -> usize {
        self.rest.len()
    }

    #[inline]
    fn chunk(&self) -> &[u8] {
        self.rest
    }

    #[inline]
    fn advance(&mut self, count: usize) {
        self.rest = &self.rest[count..];
    }

    #[inline]
    fn copy_to_bytes(&mut self, count: usize) -> Bytes {
        let field = self.body.slice_ref(&self.rest[..count]);
        self.advance(count);
        field
    }
}
