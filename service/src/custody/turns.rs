//! Places in which listings run.

use std::sync::Arc;

use tokio::sync::Semaphore;

/// Places for short listings, and for long ones.
#[derive(Debug)]
pub(crate) struct Turns([Arc<Semaphore>; 2]);

#[derive(Clone, Copy)]
pub enum Length {
    Short,
    Long,
}

impl Turns {
    fn new(places: usize) -> Self {
        Self(std::array::from_fn(|_| Arc::new(Semaphore::new(places))))
    }

    pub fn of_one_caller() -> Self {
        Self::new(1)
    }

    pub fn of_all_callers() -> Self {
        Self::new(2)
    }

    pub async fn take(&self, length: Length) -> impl Send + use<> {
        self.0[length as usize].clone().acquire_owned().await
    }
}
