use std::sync::{Arc, Mutex};
use std::time::Duration;

use eccd_ffi::Engine;
use futures_util::FutureExt;
use tokio::time::Instant;

use super::queue::{Call, LONG_CALL, Next, Queue, SLICE};
use super::*;
use crate::budget::Budget;
use crate::error::Reason;
use crate::kernel::Kernel;
use crate::settings::Limits;

const MILLISECOND: Duration = Duration::from_millis(1);

/// The thread and the ids of each call.
type Log = Arc<Mutex<Vec<(String, Vec<u32>)>>>;

/// Answers each row with its own id.
struct Echo {
    ids: Vec<u32>,
    kernel: &'static str,
    weight: usize,
    log: Log,
}

impl Task for Echo {
    type Output = u32;

    fn kernel(&self) -> Kernel {
        Kernel::new(self.kernel, "echo")
    }

    fn weight(&self, _: usize) -> usize {
        self.weight
    }

    fn run(_: &mut Lanes, rows: &mut [Row<'_, Self>]) {
        let thread = std::thread::current().name().unwrap_or_default().to_owned();
        let ids = rows.iter().map(|row| row.task.ids[row.index]).collect();
        rows[0].task.log.lock().unwrap().push((thread, ids));
        let kernel = rows[0].task.kernel;
        for row in rows {
            assert_eq!(row.task.kernel, kernel);
            row.answer(Ok(row.task.ids[row.index]));
        }
        if kernel == "sleepy" {
            std::thread::sleep(2 * LONG_CALL);
        }
        assert_ne!(kernel, "broken");
    }
}

fn echoes(
    log: &Log,
    kernel: &'static str,
    ids: impl IntoIterator<Item = u32>,
    weight: usize,
) -> Vec<Work> {
    let ids = Vec::from_iter(ids);
    let (rows, log, mut works) = (0..ids.len(), log.clone(), Vec::new());
    let task: Arc<dyn AnyTask> = Arc::new(Echo {
        ids,
        kernel,
        weight,
        log,
    });
    Work::cut(&task, rows, 0, &mut works);
    works
}

/// Each is of a new caller.
fn share() -> Arc<Share> {
    static LIMITS: std::sync::LazyLock<Limits> = std::sync::LazyLock::new(Limits::default);
    Budget::new(&LIMITS).share()
}

fn ids_of(mut work: Work) -> Vec<Result<u32, Reason>> {
    let places = work.place..work.place + work.jobs();
    let take = |place| {
        let (task, row, id) = work.take_result::<Echo>();
        assert!(row == place && id.iter().all(|id| *id == task.ids[row]));
        id.map_err(|error| error.reason)
    };
    places.map(take).collect()
}

/// A queue of 8 lanes, with a clock that moves a microsecond at each arrival.
struct Bench {
    queue: Queue,
    now: Instant,
    log: Log,
    tickets: Vec<Ticket>,
    /// Of the caller who pushes next.
    share: Arc<Share>,
}

impl Bench {
    fn new(max_wait: Duration) -> Self {
        Self {
            queue: Queue::new(8, max_wait, WINDOW_JOBS, Some(LONG_CALL)),
            now: Instant::now(),
            log: Log::default(),
            tickets: Vec::new(),
            share: share(),
        }
    }

    fn push(&mut self, class: Class, kernel: &'static str, ids: impl IntoIterator<Item = u32>) {
        self.push_heavy(class, kernel, ids, 0);
    }

    fn push_heavy(
        &mut self,
        class: Class,
        kernel: &'static str,
        ids: impl IntoIterator<Item = u32>,
        weight: usize,
    ) {
        self.now += Duration::from_micros(1);
        let works = echoes(&self.log, kernel, ids, weight);
        self.queue
            .push(works, class, &self.share, self.now, &mut self.tickets);
    }

    fn take(&mut self) -> Option<Call> {
        self.queue.take(self.now).map(|next| match next {
            Next::Run(call) => call,
            Next::PassOn(..) => panic!("it counts as long work"),
        })
    }

    /// Runs the next call as if it took `elapsed`, and gives its ids.
    fn run_for(&mut self, elapsed: Duration) -> Option<Vec<u32>> {
        let mut call = self.take()?;
        let mut works: Vec<_> = call
            .parcels
            .iter_mut()
            .flat_map(|parcel| parcel.works())
            .collect();
        Work::run_together(&mut Lanes::new(Engine::default(), None), &mut works);
        self.queue.settle(call.bill, elapsed);
        Some(self.log.lock().unwrap().pop().unwrap().1)
    }

    fn run(&mut self) -> Option<Vec<u32>> {
        self.run_for(SLICE / 100)
    }

    /// The length of the first call of a long batch, after a call whose jobs each took `cost`.
    fn call_length_after(&mut self, cost: Duration) -> usize {
        self.push(Class::Bulk, "a", 0..8);
        self.run_for(8 * cost);
        self.push(Class::Bulk, "a", 0..300);
        let length = self.take().unwrap().parcels[0].works()[0].jobs();
        self.tickets.clear();
        length
    }
}

#[test]
fn a_lone_job_runs_at_once() {
    let mut bench = Bench::new(Duration::ZERO);
    assert_eq!(bench.queue.due(), None);
    bench.push(Class::Prompt, "a", [1]);
    assert_eq!(bench.run(), Some(vec![1]));
    assert_eq!(bench.queue.due(), None);
}

#[test]
fn callers_share_a_call_by_kernel_and_the_oldest_goes_first() {
    let mut bench = Bench::new(Duration::ZERO);
    for (kernel, id) in [("a", 1), ("b", 2), ("a", 3), ("c", 4), ("b", 5)] {
        bench.push(Class::Prompt, kernel, [id]);
    }
    assert_eq!(bench.run(), Some(vec![1, 3]));
    bench.push(Class::Prompt, "a", [6]);
    let rest: Vec<_> = std::iter::from_fn(|| bench.run()).collect();
    assert_eq!(rest, [vec![2, 5], vec![4], vec![6]]);
}

#[test]
fn a_single_job_overtakes_a_batch() {
    let mut bench = Bench::new(Duration::ZERO);
    bench.push(Class::Bulk, "a", 100..400);
    assert_eq!(bench.run_for(SLICE), Some((100..116).collect()));
    bench.push(Class::Prompt, "a", [1]);
    assert_eq!(bench.run(), Some(vec![1]));
    assert_eq!(bench.run(), Some((116..132).collect()));
}

#[test]
fn a_cheap_job_overtakes_costly_requests_of_any_caller() {
    for is_same_caller in [true, false] {
        let mut bench = Bench::new(Duration::ZERO);
        (0..100).for_each(|_| bench.push(Class::Prompt, "slow", 100..116));
        bench.run_for(10 * SLICE);
        if !is_same_caller {
            bench.share = share();
        }
        for id in 0..5 {
            bench.push(Class::Prompt, "fast", [id]);
            assert_eq!(bench.run(), Some(vec![id]));
        }
    }
}

#[test]
fn callers_share_the_time_whatever_their_jobs_cost_or_how_many_kernels_they_use() {
    let mut bench = Bench::new(Duration::ZERO);
    for kernel in ["a", "b", "c", "d"] {
        bench.push(Class::Bulk, kernel, [0; 800]);
    }
    bench.share = share();
    bench.push(Class::Bulk, "e", [1; 3200]);
    let (costs, mut times) = ([5 * SLICE, SLICE], [Duration::ZERO; 2]);
    for _ in 0..120 {
        let mut call = bench.take().unwrap();
        let mut works: Vec<_> = call.parcels[0].works().iter_mut().collect();
        Work::run_together(&mut Lanes::new(Engine::default(), None), &mut works);
        let caller = bench.log.lock().unwrap().pop().unwrap().1[0] as usize;
        bench.queue.settle(call.bill, costs[caller]);
        times[caller] += costs[caller];
    }
    assert!(times[0].abs_diff(times[1]) <= costs[0], "{times:?}");
}

#[test]
fn different_callers_fill_the_same_lanes_unless_one_would_hold_up_the_other() {
    let mut bench = Bench::new(Duration::ZERO);
    for (id, weight) in [(1, 0), (2, 100 * OPERATION_WEIGHT), (3, 0)] {
        bench.share = share();
        bench.push_heavy(Class::Prompt, "a", [id], weight);
    }
    assert_eq!(
        [bench.run(), bench.run()],
        [Some(vec![1, 3]), Some(vec![2])]
    );
}

#[test]
fn a_list_is_long_work_on_a_slow_curve_even_if_it_was_queued_before_that_was_known() {
    for (cost, is_long) in [(SLICE / 100, false), (SLICE, true)] {
        let mut bench = Bench::new(Duration::ZERO);
        bench.push_heavy(Class::Bulk, "a", 0..16, 7 * OPERATION_WEIGHT);
        bench.run_for(64 * cost);
        let next = bench.queue.take(bench.now);
        assert_eq!(matches!(next, Some(Next::PassOn(..))), is_long);
        bench.push(Class::Bulk, "a", [20]);
        assert_eq!(bench.run(), Some(vec![20]));
    }
}

#[tokio::test]
async fn work_that_turns_out_to_be_long_comes_back_from_the_other_threads() {
    let (scheduler, log) = (scheduler(1, Duration::ZERO), Log::default());
    for (id, thread) in [(1, false), (2, true)] {
        let works = echoes(&log, "sleepy", [id], OPERATION_WEIGHT);
        assert_eq!(run(&scheduler, works).await, [Ok(id)]);
        assert_eq!(log.lock().unwrap().pop().unwrap().0 == "eccd-long", thread);
    }
}

#[tokio::test]
async fn one_callers_windows_do_not_wait_for_anothers() {
    let (scheduler, log, greedy) = (scheduler(1, Duration::ZERO), Log::default(), share());
    let ahead = echoes(&log, "a", 0..2 * WINDOW_JOBS as u32, 0);
    let _tickets = scheduler.submit(ahead, false, &greedy);
    assert!(!scheduler.wants_window(&greedy) && scheduler.wants_window(&share()));
}

#[test]
fn singles_and_a_short_batch_fill_the_same_lanes() {
    let mut bench = Bench::new(Duration::ZERO);
    bench.push(Class::Bulk, "a", 10..16);
    bench.push(Class::Prompt, "a", [1]);
    bench.push(Class::Prompt, "a", [2]);
    assert_eq!(bench.run(), Some(vec![10, 11, 12, 13, 14, 15, 1, 2]));
}

#[test]
fn cancelled_jobs_never_run() {
    let mut bench = Bench::new(Duration::ZERO);
    for (kernel, id) in [("a", 1), ("b", 2), ("b", 3), ("b", 4)] {
        bench.push(Class::Prompt, kernel, [id]);
    }
    drop((bench.tickets.remove(2), bench.tickets.remove(0)));
    assert_eq!(bench.run(), Some(vec![2, 4]));
    assert_eq!(bench.queue.due(), None);
}

#[test]
fn max_wait_holds_a_call_until_it_is_full_or_old() {
    let mut bench = Bench::new(MILLISECOND);
    bench.push(Class::Prompt, "a", [1]);
    let due = bench.now + MILLISECOND;
    bench.push(Class::Prompt, "b", 10..17);
    assert_eq!((bench.run(), bench.queue.due()), (None, Some(due)));
    bench.push(Class::Prompt, "b", [17]);
    assert_eq!(bench.run(), Some((10..18).collect()));
    assert_eq!(bench.run(), None);
    bench.now = due;
    assert_eq!(bench.run(), Some(vec![1]));
}

#[test]
fn a_call_is_the_whole_groups_that_fit_in_a_slice() {
    for (cost, length) in [(SLICE / 1000, 256), (SLICE / 25, 24), (SLICE, 8)] {
        assert_eq!(Bench::new(Duration::ZERO).call_length_after(cost), length);
    }
}

#[test]
fn one_slow_call_does_not_shrink_the_next() {
    let mut bench = Bench::new(Duration::ZERO);
    assert_eq!(bench.call_length_after(SLICE / 1000), 256);
    assert_eq!(bench.call_length_after(100 * SLICE), 256);
}

#[test]
fn heavy_jobs_make_shorter_calls() {
    let mut bench = Bench::new(Duration::ZERO);
    bench.call_length_after(SLICE / 100);
    bench.push_heavy(Class::Bulk, "a", 0..64, 3 * OPERATION_WEIGHT);
    assert_eq!(bench.run().unwrap().len(), 24);
}

fn scheduler(workers: usize, max_wait: Duration) -> Arc<Scheduler> {
    let engine = Engine::default();
    Arc::new(Scheduler::start(
        engine,
        Arc::new(KeyCache::new(0)),
        workers,
        max_wait,
        Arc::new(Metrics::new(&engine)),
    ))
}

/// What comes back, sorted.
async fn run(scheduler: &Scheduler, works: Vec<Work>) -> Vec<Result<u32, Reason>> {
    let mut ids = Vec::new();
    for ticket in scheduler.submit(works, true, &share()) {
        ids.extend(ticket.await.unwrap().into_iter().flat_map(ids_of));
    }
    ids.sort_by_key(|id| id.ok());
    ids
}

/// The multi-thread runtime has a LIFO slot, in which a careless drainer never sees two jobs.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn requests_that_are_ready_together_share_calls_without_a_timer() {
    let (scheduler, log) = (scheduler(1, Duration::ZERO), Log::default());
    let works: Vec<_> = (0..16).map(|id| echoes(&log, "a", [id], 0)).collect();
    let callers = async move {
        let callers = works.into_iter().map(|works| {
            let scheduler = scheduler.clone();
            async move { run(&scheduler, works).await }
        });
        tokio::task::JoinSet::from_iter(callers).join_all().await
    };
    assert_eq!(tokio::spawn(callers).await.unwrap().len(), 16);
    assert!(log.lock().unwrap().len() < 16, "{log:?}");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn every_caller_gets_exactly_its_own_answers() {
    let (scheduler, log) = (scheduler(4, Duration::ZERO), Log::default());
    let callers = (0..32).map(|caller| {
        let (scheduler, log) = (scheduler.clone(), log.clone());
        async move {
            let mut rng = fastrand::Rng::with_seed(caller.into());
            for round in 0..20 {
                let first = caller << 16 | round << 8;
                let ids = first..first + rng.u32(1..100);
                let works = Vec::from_iter(ids.clone());
                let works = works.chunks(rng.usize(1..40)).flat_map(|run| {
                    let weight = if rng.u8(..20) == 0 { LONG_WEIGHT } else { 0 };
                    echoes(&log, ["a", "b", "c"][rng.usize(..3)], run.to_vec(), weight)
                });
                let works = works.collect();
                match rng.u8(..5) {
                    0 => drop(scheduler.submit(works, true, &share())),
                    _ => assert_eq!(run(&scheduler, works).await, Vec::from_iter(ids.map(Ok))),
                }
            }
        }
    });
    tokio::task::JoinSet::from_iter(callers).join_all().await;
}

#[tokio::test]
async fn a_turn_that_is_never_used_holds_up_no_other_batch() {
    let (scheduler, log) = (scheduler(1, Duration::ZERO), Log::default());
    let ahead = echoes(&log, "a", 0..2 * WINDOW_JOBS as u32, 0);
    let share = share();
    let _tickets = scheduler.submit(ahead, false, &share);
    let mut stalled: Vec<_> = (0..9)
        .map(|_| Box::pin(scheduler.turn(&share, WINDOW_JOBS)))
        .collect();
    assert!(stalled.iter_mut().all(|turn| turn.now_or_never().is_none()));
    scheduler.turn(&share, WINDOW_JOBS).await;
    let ran: usize = log.lock().unwrap().iter().map(|call| call.1.len()).sum();
    assert!(ran >= WINDOW_JOBS);
}

#[tokio::test(start_paused = true)]
async fn a_part_filled_call_leaves_when_max_wait_has_passed() {
    let (scheduler, log) = (scheduler(1, 50 * MILLISECOND), Log::default());
    let start = Instant::now();
    assert_eq!(run(&scheduler, echoes(&log, "a", [1], 0)).await, [Ok(1)]);
    // The clock is paused, so this is the timer's setting, not a measurement.
    let waited = start.elapsed() >= 50 * MILLISECOND;
    assert_eq!(waited, Engine::default().lanes() > 1);
}

#[tokio::test]
async fn long_jobs_run_off_the_runtime() {
    let (scheduler, log) = (scheduler(1, Duration::ZERO), Log::default());
    let works = [(1, LONG_WEIGHT), (2, LONG_WEIGHT - 1)]
        .map(|(id, weight)| echoes(&log, "a", [id], weight));
    assert_eq!(
        run(&scheduler, works.into_iter().flatten().collect()).await,
        [Ok(1), Ok(2)]
    );
    for (thread, ids) in log.lock().unwrap().iter() {
        assert_eq!(thread == "eccd-long", ids == &[1]);
    }
}

#[tokio::test]
async fn a_panic_withdraws_its_own_call_and_no_other() {
    let (scheduler, log) = (scheduler(1, Duration::ZERO), Log::default());
    let mut works = echoes(&log, "broken", [1, 2], 0);
    works.extend(echoes(&log, "a", [3], 0));
    let expected = [Err(Reason::Internal), Err(Reason::Internal), Ok(3)];
    assert_eq!(run(&scheduler, works).await, expected);
}
