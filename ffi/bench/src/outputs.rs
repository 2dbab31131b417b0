//! From a batch's results to the bytes that another library can check.

use eccd_ffi::Batch;

use crate::Runner;

pub(crate) fn values<T>(batch: Batch<T>) -> Vec<T> {
    batch
        .into_iter()
        .map(|result| result.expect("a benchmark job failed"))
        .collect()
}

/// Times `run`; `show` gives the output of job `i`.
pub(crate) fn runner<T>(
    run: impl FnMut() -> Batch<T> + 'static,
    show: impl Fn(usize, &T) -> Vec<u8> + 'static,
) -> Runner {
    Runner::new(run, move |batch| {
        values(batch)
            .iter()
            .enumerate()
            .map(|(i, value)| show(i, value))
            .collect()
    })
}

pub(crate) fn as_is(_: usize, value: &impl AsRef<[u8]>) -> Vec<u8> {
    value.as_ref().to_vec()
}

pub(crate) fn if_valid(signatures: Vec<impl AsRef<[u8]>>) -> impl Fn(usize, &bool) -> Vec<u8> {
    move |i, &valid| {
        assert!(valid, "a good signature was refused");
        signatures[i].as_ref().to_vec()
    }
}
