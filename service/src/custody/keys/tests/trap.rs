/// Makes the next few passes through some place panic.
#[derive(Default)]
pub struct Trap(pub std::sync::atomic::AtomicU32);

impl Trap {
    pub fn pass(&self) {
        use std::sync::atomic::Ordering::SeqCst;
        let sprung = self.0.fetch_update(SeqCst, SeqCst, |n| n.checked_sub(1));
        assert!(sprung.is_err(), "a test asked for this panic");
    }
}
