// What code calls once it is instrumented for repair. Each of the user's crates gets it as a module, so it suits every
// edition, needs no prelude, and holds nothing unsafe.
#![allow(warnings)]
extern crate std;
use self::std::io::Write;
use self::std::option::Option::Some;
use self::std::result::Result::Ok;
use self::std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use self::std::{env, format, fs, process};

const OUT_OF_FUEL: i32 = 97;
const POINTS: usize = 0;
const UNREAD: usize = !0;
const UNREACHED: AtomicBool = AtomicBool::new(false);

static REACHED: [AtomicBool; POINTS] = [UNREACHED; POINTS];
static SWITCH: AtomicUsize = AtomicUsize::new(UNREAD);
static USED: AtomicUsize = AtomicUsize::new(0);
static CHECKPOINT: AtomicUsize = AtomicUsize::new(1024);

fn number(name: &str) -> usize {
    env::var(name).ok().and_then(|text| text.parse().ok()).unwrap_or(0)
}

/// The number of the alternative that runs, if it is one of these, or 0.
pub fn among(first: usize, last: usize) -> usize {
    let mut on = SWITCH.load(Relaxed);
    if on == UNREAD {
        on = number("TESTLOOP_SWITCH");
        SWITCH.store(on, Relaxed);
    }
    if first <= on && on <= last {
        on
    } else {
        0
    }
}

/// Reports a point at once, since the process may end in any way. It gives true, to stand in a condition.
pub fn hit(point: usize) -> bool {
    if !REACHED[point].load(Relaxed) {
        REACHED[point].store(true, Relaxed);
        report(point as i64);
    }
    true
}

/// Counts a loop's turn or a call.
pub fn burn() {
    let used = USED.fetch_add(1, Relaxed);
    if used < CHECKPOINT.load(Relaxed) {
        return;
    }
    CHECKPOINT.store(used * 2, Relaxed);
    let fuel = number("TESTLOOP_FUEL");
    if fuel > 0 && used >= fuel {
        process::exit(OUT_OF_FUEL);
    }
    if fuel > 0 && used * 2 > fuel {
        CHECKPOINT.store(fuel, Relaxed);
    }
    report(-(used as i64));
}

fn report(value: i64) {
    if let Some(path) = env::var_os("TESTLOOP_HITS") {
        if let Ok(mut file) = fs::OpenOptions::new().append(true).create(true).open(path) {
            let _ = file.write_all(format!("{}\n", value).as_bytes());
        }
    }
}
