//! What the code compared, from which the search learns what an input might have been.

use crate::record::quoted;
use crate::seen::{see, Seen};
use crate::{locked, LOOKING};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::Mutex;

const MOST_HINTS: usize = 80;
/// A long loop mostly compares what it has compared before.
const MOST_ATTEMPTS: usize = 2000;
const LONGEST_TEXT: usize = 120;

static WANTED: AtomicBool = AtomicBool::new(false);
static ATTEMPTS: AtomicUsize = AtomicUsize::new(0);
static HINTS: Mutex<Vec<String>> = Mutex::new(Vec::new());
/// A copy of the last text that stood on the left of a comparison or a search.
static HELD: Mutex<Option<String>> = Mutex::new(None);
static SCRUTINEE: Mutex<Seen> = Mutex::new(Seen::Unknown);

pub(crate) fn reset(wanted: bool) {
    WANTED.store(wanted, Relaxed);
    ATTEMPTS.store(0, Relaxed);
    take();
}

pub(crate) fn take() -> Vec<String> {
    std::mem::take(&mut locked(&HINTS))
}

fn is_wanted() -> bool {
    WANTED.load(Relaxed) && !LOOKING.load(Relaxed)
}

fn add(hint: String) {
    let mut hints = locked(&HINTS);
    if !hints.contains(&hint) {
        hints.push(hint);
    }
    if hints.len() >= MOST_HINTS || ATTEMPTS.fetch_add(1, Relaxed) >= MOST_ATTEMPTS {
        WANTED.store(false, Relaxed);
    }
}

fn add_pair(tag: &str, a: &str, b: &str) {
    add(format!(r#"{{"compared":[{{"t":"{tag}","v":{}}},{{"t":"{tag}","v":{}}}]}}"#, quoted(a), quoted(b)));
}

fn text_of(value: Seen) -> Option<String> {
    match value {
        Seen::Char(letter) => Some(letter.into()),
        Seen::Byte(byte) if byte.is_ascii() => Some(char::from(byte).into()),
        Seen::Text(bytes) if bytes.len() <= LONGEST_TEXT => std::str::from_utf8(bytes).ok().map(String::from),
        _ => None,
    }
}

pub(crate) fn compare(a: Seen, b: Seen) {
    if !is_wanted() || a == b {
        return;
    }
    // A byte may have come from a text or from a number, so it is given as both.
    if let (Some(a), Some(b)) = (text_of(a), text_of(b)) {
        add_pair("str", &a, &b);
    }
    if let (Some(a), Some(b)) = (a.integer(), b.integer()) {
        add_pair("int", &a.to_string(), &b.to_string());
    }
    match (a, b) {
        (Seen::Float(a), Seen::Float(b)) if a.is_finite() && b.is_finite() => {
            add_pair("float", &a.to_string(), &b.to_string())
        }
        _ => {}
    }
}

pub(crate) fn hold(value: Seen) {
    if is_wanted() {
        *locked(&HELD) = text_of(value);
    }
}

pub(crate) fn compare_held(other: Seen) {
    if is_wanted() {
        if let Some(held) = locked(&HELD).as_ref() {
            compare(Seen::Text(held.as_bytes()), other);
        }
    }
}

/// The value of a `match`. `labels` calls `label` with each literal of its patterns.
pub fn among<T: ?Sized>(value: &T, labels: fn()) -> &T {
    offer(see(value), labels);
    value
}

fn offer(value: Seen, labels: fn()) {
    if is_wanted() {
        hold(value);
        *locked(&SCRUTINEE) = match value {
            Seen::Int(number) => Seen::Int(number),
            _ => Seen::Unknown,
        };
        labels();
    }
}

/// A text or a character that a pattern holds, or a number.
pub fn label<T: ?Sized>(value: &T) {
    compare_held(see(value));
    let scrutinee = *locked(&SCRUTINEE);
    compare(scrutinee, see(value));
}

/// The receiver of `starts_with` and its kin.
pub fn within<T: ?Sized>(text: &T) -> &T {
    hold(see(text));
    text
}

/// Their argument.
pub fn sought<T>(pattern: T) -> T {
    seek(see(&pattern));
    pattern
}

fn seek(pattern: Seen) {
    if is_wanted() {
        if let (Some(within), Some(sought)) = (locked(&HELD).as_ref(), text_of(pattern)) {
            add(format!(r#"{{"sought":{},"within":{}}}"#, quoted(&sought), quoted(within)));
        }
    }
}
