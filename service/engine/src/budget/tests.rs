use std::sync::Mutex;
use std::time::Duration;

use super::*;
use crate::settings::Limits;

const MIB: usize = 1 << 20;

fn accounts(change: fn(&mut Limits)) -> Accounts {
    let mut limits = Limits::default();
    change(&mut limits);
    Accounts::new(Budget::new(&limits), 1)
}

fn token(accounts: &Accounts, name: &str) -> Arc<Account> {
    accounts.of(Payer::Token(&name.into()))
}

/// Makes requests until one is refused.
fn flood(account: &Arc<Account>, request: impl Fn(&Share) -> Result<()>) -> Vec<Arc<Share>> {
    let shares = std::iter::repeat_with(|| account.clone().share());
    shares.take_while(|share| request(share).is_ok()).collect()
}

#[test]
fn a_flood_leaves_room_for_another_callers_largest_request() {
    let accounts = accounts(|_| {});
    let large = |share: &Share| share.add_body(MIB).and(share.add_jobs(4096));
    let flood = flood(&token(&accounts, "greedy"), large);
    let used = accounts.budget().used(Resource::Bytes);
    assert!((120 * MIB..136 * MIB).contains(&used), "{used}");

    let other = token(&accounts, "other").share();
    other.add_body(24 * MIB).unwrap();
    other.add_jobs(65_536).unwrap();
    drop((flood, other));
    for resource in [Resource::Bytes, Resource::Jobs] {
        assert_eq!(accounts.budget().used(resource), 0);
    }
}

#[test]
fn callers_who_all_flood_settle_at_equal_shares() {
    let accounts = accounts(|_| {});
    let callers = ["a", "b", "c"].map(|name| token(&accounts, name));
    let request = |share: &Share| share.add_body(MIB);
    let mut held = callers.each_ref().map(|caller| flood(caller, request));
    assert!(held[0].len() > 2 * held[2].len());
    // Each finishes one request at a time, and asks for all that it can get.
    for _ in 0..100 {
        for (caller, held) in callers.iter().zip(&mut held) {
            held.pop();
            held.extend(flood(caller, request));
        }
    }
    let counts = held.each_ref().map(Vec::len);
    assert!(
        counts.iter().all(|count| count.abs_diff(21) <= 2),
        "{counts:?}"
    );
}

#[test]
fn batches_leave_room_for_their_own_callers_single_jobs() {
    let accounts = accounts(|limits| limits.max_queued_jobs = 800);
    let caller = token(&accounts, "a");
    let batch = caller.clone().share();
    batch.add_jobs(690).unwrap();
    let refused = caller.clone().share().add_jobs(17).unwrap_err();
    assert_eq!(refused.reason, Reason::QueueFull);
    assert_eq!(flood(&caller, |share| share.add_jobs(1)).len(), 97);
}

#[test]
fn a_declared_body_is_refused_early_and_holds_nothing() {
    let accounts = accounts(|limits| limits.max_queued_jobs = 800);
    let (first, second) = (token(&accounts, "a").share(), token(&accounts, "b").share());
    first.expect_body(32 * MIB).unwrap();
    assert_eq!(accounts.budget().used(Resource::Bytes), 0);
    first.add_jobs(660).unwrap();
    assert_eq!(
        second.expect_body(MIB).unwrap_err().reason,
        Reason::QueueFull
    );
    second.expect_body(100).unwrap();
}

#[test]
fn only_what_could_never_fit_is_refused_for_good() {
    let accounts = accounts(|limits| limits.max_queued_jobs = 800);
    let share = || token(&accounts, "a").share();
    share().add_jobs(800).unwrap();
    assert_eq!(
        share().add_jobs(801).unwrap_err().reason,
        Reason::TooManyJobs
    );
}

#[test]
fn strangers_get_an_eighth() {
    let accounts = accounts(|_| {});
    let _flood = flood(&accounts.of(Payer::Stranger), |share| share.add_request(0));
    let used = accounts.budget().used(Resource::Bytes);
    assert!((31 * MIB..=32 * MIB).contains(&used), "{used}");
}

#[test]
fn management_and_probes_get_through_a_full_pool() {
    let accounts = accounts(|_| {});
    let everything = token(&accounts, "a").share();
    everything.add_incurred(256 * MIB).unwrap();
    let refused = token(&accounts, "b").share().add_request(0).unwrap_err();
    assert_eq!(refused.reason, Reason::MemoryFull);
    for payer in [Payer::Management, Payer::Probe] {
        let share = accounts.of(payer).share();
        share.add_request(0).and(share.add_body(100)).unwrap();
        share.fit_response(REPORT_BYTES).unwrap();
        let long_listing = share.fit_response(REPORT_BYTES + 1).unwrap_err();
        assert_eq!(long_listing.reason, Reason::MemoryFull);
    }
}

#[test]
fn one_caller_cannot_take_every_stream() {
    let accounts = accounts(|limits| limits.max_streams = 80);
    let open = |share: &Share| share.keep_open(Resource::Streams);
    let first = flood(&token(&accounts, "a"), open);
    assert_eq!(
        (first.len(), flood(&token(&accounts, "b"), open).len()),
        (71, 8)
    );
}

#[test]
fn an_answered_request_keeps_only_its_response() {
    let accounts = accounts(|_| {});
    let share = token(&accounts, "a").share();
    share.add_body(MIB).and(share.add_jobs(100)).unwrap();
    share.keep_response(10);
    let used = [Resource::Jobs, Resource::Bytes].map(|resource| accounts.budget().used(resource));
    assert_eq!(used, [0, REQUEST_BYTES + 10]);
}

#[test]
fn an_account_in_use_outlives_the_clearing_of_idle_ones() {
    let accounts = accounts(|_| {});
    let (kept, idle) = (
        token(&accounts, "kept"),
        Arc::downgrade(&token(&accounts, "idle")),
    );
    for number in 0..1000 {
        token(&accounts, &number.to_string());
    }
    assert!(Arc::ptr_eq(&kept, &token(&accounts, "kept")));
    assert!(idle.upgrade().is_none());
}

#[tokio::test]
async fn a_caller_with_many_ready_tasks_does_not_run_them_all_first() {
    let (accounts, order) = (accounts(|_| {}), Arc::new(Mutex::new(Vec::new())));
    let names = std::iter::repeat_n("greedy", 50).chain(["other"]);
    let tasks = names.map(|name| {
        let (account, order) = (token(&accounts, name), order.clone());
        paced(move || account.clone(), async move {
            // Longer than a slice, on any machine.
            std::thread::sleep(Duration::from_millis(1));
            order.lock().unwrap().push(name);
        })
    });
    tokio::task::JoinSet::from_iter(tasks).join_all().await;
    let order = order.lock().unwrap();
    assert_eq!((order.len(), order[1]), (51, "other"));
}
