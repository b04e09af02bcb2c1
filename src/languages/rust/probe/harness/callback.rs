//! What the closures passed as arguments do. They capture nothing, so that they fit function pointers too.

use crate::plain::scalar;
use crate::{make, Json, Make, Plain, Slots};
use std::cell::RefCell;

/// Unwinds a step whose closure or fake has no value of the right type to give.
pub struct Refused;

thread_local! {
    static CALLBACKS: RefCell<Vec<Json>> = RefCell::new(Vec::new());
    /// Holds the texts that closures return by reference.
    static RETURNED: RefCell<Slots> = RefCell::new(Slots::default());
}

/// Makes a step's arguments known to its closures.
pub fn register(args: &[Json]) {
    if args.iter().any(|arg| arg.tag() == "callback") {
        CALLBACKS.with(|callbacks| *callbacks.borrow_mut() = args.to_vec());
    }
}

pub fn call_back<R: Make>(index: usize, args: Vec<Json>) -> R {
    let answer = CALLBACKS.with(|callbacks| answer(callbacks.borrow().get(index)?, &args));
    answer.and_then(|value| made(&value)).unwrap_or_else(|| refuse())
}

pub fn made<R: Make>(value: &Json) -> Option<R> {
    RETURNED.with(|slots| make(value, &mut slots.borrow_mut()))
}

pub fn refuse() -> ! {
    std::panic::resume_unwind(Box::new(Refused))
}

fn answer(callback: &Json, args: &[Json]) -> Option<Json> {
    let number = |value: &Json| value.get("v").text().parse::<f64>().ok();
    let first = || number(args.first()?);
    Some(match callback.get("does").text() {
        "returns" => callback.get("value").clone(),
        "returns-first" => args.first()?.clone(),
        "adds" => scalar("float", Json::Text((first()? + number(args.get(1)?)?).to_string())),
        "subtracts" => first()?.partial_cmp(&number(args.get(1)?)?)?.encode(),
        "exceeds" => (first()? > number(callback.get("value"))?.abs().floor()).encode(),
        _ => ().encode(),
    })
}
