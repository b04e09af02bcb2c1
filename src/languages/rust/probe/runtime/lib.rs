//! What instrumented code calls. It is a crate of its own, so the edition, the lints and the `no_std` of the code under
//! test do not bind it.

mod guards;
mod hints;
mod operands;
mod outcome;
mod record;
mod seen;

pub use hints::{among, label, sought, within};
pub use operands::{compared, computed, left, nudged, operand, right};
pub use outcome::Outcome;
pub use record::{Obstacle, Record};

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

const FUEL_PER_CASE: isize = 60_000;
/// A test's thread has 2 MB.
const DEEPEST_STACK: usize = 1_500_000;
const MOST_POINTS: usize = 1 << 18;
const NOWHERE: usize = usize::MAX;

#[allow(clippy::declare_interior_mutable_const)]
const NEVER: AtomicU32 = AtomicU32::new(0);
static HITS: [AtomicU32; MOST_POINTS] = [NEVER; MOST_POINTS];
static HIGHEST_POINT: AtomicUsize = AtomicUsize::new(0);
static LAST_POINT: AtomicUsize = AtomicUsize::new(NOWHERE);
static MUTANT: AtomicUsize = AtomicUsize::new(NOWHERE);
static FUEL: AtomicIsize = AtomicIsize::new(0);
static RUNNING: AtomicBool = AtomicBool::new(false);
static LOOKING: AtomicBool = AtomicBool::new(false);
static OBSTACLE: Mutex<Option<Obstacle>> = Mutex::new(None);
static VOLATILE: Mutex<Option<&str>> = Mutex::new(None);

thread_local! {
    /// Zero on a thread that runs no case.
    static STACK_BASE: Cell<usize> = const { Cell::new(0) };
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

#[inline(never)]
fn stack_position() -> usize {
    let marker = 0u8;
    &marker as *const u8 as usize
}

/// Opens a case, on the thread that runs it.
pub fn begin(mutant: Option<usize>, wants_hints: bool) {
    take_hits();
    *locked(&OBSTACLE) = None;
    *locked(&VOLATILE) = None;
    guards::reset();
    hints::reset(wants_hints);
    STACK_BASE.with(|base| base.set(stack_position()));
    MUTANT.store(mutant.unwrap_or(NOWHERE), Relaxed);
    LAST_POINT.store(NOWHERE, Relaxed);
    FUEL.store(FUEL_PER_CASE, Relaxed);
    LOOKING.store(false, Relaxed);
    RUNNING.store(true, Relaxed);
}

pub fn end() -> Record {
    guards::await_threads();
    RUNNING.store(false, Relaxed);
    MUTANT.store(NOWHERE, Relaxed);
    note_greed();
    Record {
        hits: take_hits(),
        hints: hints::take(),
        obstacle: locked(&OBSTACLE).take(),
        volatile: locked(&VOLATILE).take(),
    }
}

fn take_hits() -> Vec<(usize, u32)> {
    let mut hits = Vec::new();
    for (point, count) in HITS[..=HIGHEST_POINT.swap(0, Relaxed)].iter().enumerate() {
        if count.load(Relaxed) > 0 {
            hits.push((point, count.swap(0, Relaxed)));
        }
    }
    hits
}

/// Reads a value. A test that does not look must not be credited with the points that looking reaches.
pub fn looking<T>(look: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            LOOKING.store(self.0, Relaxed);
        }
    }
    let _restore = Restore(LOOKING.swap(true, Relaxed));
    look()
}

/// Says why the case can never be a test. The first reason stands, but nothing hides an effect.
pub fn obstruct(kind: &'static str, detail: &str) {
    let point = Some(LAST_POINT.load(Relaxed)).filter(|&point| point != NOWHERE);
    let mut obstacle = locked(&OBSTACLE);
    if obstacle.as_ref().map_or(true, |first| kind == "effect" && first.kind != kind) {
        *obstacle = Some(Obstacle { kind, detail: detail.to_string(), point });
    }
}

pub fn obstructed() -> bool {
    note_greed();
    locked(&OBSTACLE).is_some()
}

fn note_greed() {
    if guards::was_greedy() {
        obstruct("waits", "asks for more memory than a test should");
    }
}

/// Makes the next `burn` end the case, for a caller that must not unwind.
fn drain() {
    FUEL.store(0, Relaxed);
}

fn abandon(kind: &'static str, detail: &str) {
    note_greed();
    obstruct(kind, detail);
    drain();
    // A second panic, from a destructor, would abort the probe.
    if !std::thread::panicking() {
        std::panic::resume_unwind(Box::new("testloop abandoned the case"));
    }
}

/// Stands before a call that would act outside the process.
pub fn effect(what: &str) {
    abandon("effect", what);
}

/// Stands before what differs between runs.
pub fn volatile(what: &'static str) {
    locked(&VOLATILE).get_or_insert(what);
}

/// Ends loops and recursion deterministically.
pub fn burn() {
    if !RUNNING.load(Relaxed) {
        return;
    }
    let fuel = FUEL.load(Relaxed);
    FUEL.store(fuel - 1, Relaxed);
    if fuel <= 0 || STACK_BASE.with(Cell::get).saturating_sub(stack_position()) > DEEPEST_STACK {
        abandon("hang", "does not finish: it loops or recurses without end");
    }
}

/// Records a point, and says whether its mutant is switched on.
pub fn mutated(point: usize) -> bool {
    if let (Some(count), false) = (HITS.get(point), LOOKING.load(Relaxed)) {
        count.store(count.load(Relaxed).saturating_add(1), Relaxed);
        if point > HIGHEST_POINT.load(Relaxed) {
            HIGHEST_POINT.fetch_max(point, Relaxed);
        }
    }
    // A test of an accessor calls it, and is not some other test that happens to look through it.
    point == MUTANT.load(Relaxed) && !LOOKING.load(Relaxed)
}

/// A statement, or a branch that has no mutant.
pub fn hit(point: usize) {
    LAST_POINT.store(point, Relaxed);
    mutated(point);
}

/// Whether a statement runs. Its mutant skips it.
pub fn keeps(point: usize) -> bool {
    point != MUTANT.load(Relaxed) || LOOKING.load(Relaxed)
}

/// A condition: `point` when true and the next when false. Its mutants take the other way.
pub fn test(point: usize, value: bool) -> bool {
    value != mutated(point + usize::from(!value))
}

/// The operand of `?`: `point` when it goes on and the next when it returns.
pub fn tried<T: Outcome>(point: usize, value: T) -> T {
    mutated(point + usize::from(!value.goes_on()));
    value
}
