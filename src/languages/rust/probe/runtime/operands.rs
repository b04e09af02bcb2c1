//! Operands pass through unchanged, and the code's own operator works on them, so types and borrows stay as they were.

use crate::seen::{overwrite, see, Seen};
use crate::{hints, mutated};
use std::cell::Cell;

/// Other operators run between a left operand and its right one, so each keeps its own slot.
const SLOTS: usize = 64;

#[allow(clippy::declare_interior_mutable_const)]
const EMPTY: Cell<Seen<'static>> = Cell::new(Seen::Unknown);

thread_local! {
    static OPERANDS: [Cell<Seen<'static>>; 2 * SLOTS] = const { [EMPTY; 2 * SLOTS] };
}

fn keep(site: usize, side: usize, value: Seen) {
    let kept = match value {
        Seen::Int(number) => Seen::Int(number),
        Seen::Byte(byte) => Seen::Byte(byte),
        Seen::Char(letter) => Seen::Char(letter),
        Seen::Float(number) => Seen::Float(number),
        Seen::Text(_) | Seen::Unknown => Seen::Unknown,
    };
    OPERANDS.with(|slots| slots[site % SLOTS * 2 + side].set(kept));
}

fn kept(site: usize, side: usize) -> Seen<'static> {
    OPERANDS.with(|slots| slots[site % SLOTS * 2 + side].get())
}

pub fn left<T: ?Sized>(site: usize, value: &T) -> &T {
    note_left(site, see(value));
    value
}

pub fn right<T: ?Sized>(site: usize, value: &T) -> &T {
    note_right(site, see(value));
    value
}

fn note_left(site: usize, value: Seen) {
    keep(site, 0, value);
    hints::hold(value);
}

fn note_right(site: usize, value: Seen) {
    keep(site, 1, value);
    match value {
        Seen::Text(_) => hints::compare_held(value),
        _ => hints::compare(kept(site, 0), value),
    }
}

/// The outcome of `<` and its kin. The mutant moves the boundary, which matters where the two are equal.
pub fn compared(point: usize, site: usize, outcome: bool) -> bool {
    let (a, b) = (kept(site, 0), kept(site, 1));
    outcome != (a != Seen::Unknown && a == b && mutated(point))
}

pub fn operand<T>(site: usize, side: usize, value: T) -> T {
    keep(site, side, see(&value));
    value
}

/// The result of arithmetic, whose mutant uses the opposite operator.
pub fn computed<T>(point: usize, site: usize, operator: char, mut result: T) -> T {
    if let Some(other) = alternative(point, site, operator, see(&result)) {
        overwrite(&mut result, other);
    }
    result
}

fn alternative(point: usize, site: usize, operator: char, result: Seen) -> Option<Seen<'static>> {
    let other = match (kept(site, 0), kept(site, 1), result) {
        (Seen::Float(a), Seen::Float(b), Seen::Float(result)) => {
            Seen::Float(Some(opposite_float(operator, a, b)).filter(|other| *other != result)?)
        }
        (a, b, _) => {
            let result = result.integer()?;
            Seen::Int(opposite(operator, a.integer()?, b.integer()?).filter(|other| *other != result)?)
        }
    };
    mutated(point).then_some(other)
}

fn opposite(operator: char, a: i128, b: i128) -> Option<i128> {
    match operator {
        '+' => a.checked_sub(b),
        '-' => a.checked_add(b),
        '*' | '%' => a.checked_div(b),
        '/' => a.checked_rem(b),
        '&' | '^' => Some(a | b),
        '|' => Some(a & b),
        '<' => a.checked_shr(b.try_into().ok()?),
        _ => a.checked_shl(b.try_into().ok()?),
    }
}

fn opposite_float(operator: char, a: f64, b: f64) -> f64 {
    match operator {
        '+' => a - b,
        '-' => a + b,
        '/' => a * b,
        _ => a / b,
    }
}

/// A number in the source, whose mutant is one more.
pub fn nudged<T>(point: usize, mut value: T) -> T {
    if mutated(point) {
        let next = successor(see(&value));
        overwrite(&mut value, next);
    }
    value
}

fn successor(value: Seen) -> Seen<'static> {
    match value {
        Seen::Float(number) => Seen::Float(number + 1.0),
        _ => value.integer().map_or(Seen::Unknown, |number| Seen::Int(number.wrapping_add(1))),
    }
}
