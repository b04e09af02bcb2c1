use crate::Json;
use std::fmt::{Debug, Display};
use std::panic::{catch_unwind, AssertUnwindSafe};

/// A larger value makes an assertion that nobody reads.
const LARGEST_VALUE: usize = 3000;
const ROOT: &str = r#""path":[]"#;

/// What the lenses of one object showed: the members that place each fact, its value, and whether it is weak.
pub struct Seen {
    pub(crate) facts: Vec<(&'static str, Json, bool)>,
    /// A test always asserts a result's whole value, so the code that shows it counts as reached.
    pub(crate) is_result: bool,
    pub(crate) is_brief: bool,
}

impl Seen {
    /// A `fallback` is weak wherever another lens has shown something.
    pub fn see(&mut self, place: &'static str, fallback: bool, look: &dyn Fn() -> Option<Json>) {
        let value = if self.is_result && place.starts_with(ROOT) {
            look()
        } else if self.is_brief {
            None
        } else {
            testloop_rt::looking(|| catch_unwind(AssertUnwindSafe(look)).unwrap_or(None))
        };
        if let Some(value) = value.filter(|_| !self.is_brief).filter(is_readable) {
            let is_weak = fallback && self.facts.iter().any(|fact| !fact.2);
            self.facts.push((place, value, is_weak));
        }
    }
}

pub fn is_readable(value: &Json) -> bool {
    value.to_string().len() <= LARGEST_VALUE
}

/// `(&Text(&x)).displayed()` picks the first impl that fits, so it tells whether a concrete type has the trait.
pub struct Text<'a, T: ?Sized>(pub &'a T);

pub trait AsDisplay {
    fn displayed(&self) -> Option<String>;
}

pub trait AsDebug {
    fn debugged(&self) -> Option<String>;
}

pub trait NoText {
    fn displayed(&self) -> Option<String> {
        None
    }

    fn debugged(&self) -> Option<String> {
        None
    }
}

impl<T: Display + ?Sized> AsDisplay for Text<'_, T> {
    fn displayed(&self) -> Option<String> {
        Some(self.0.to_string())
    }
}

impl<T: Debug + ?Sized> AsDebug for Text<'_, T> {
    fn debugged(&self) -> Option<String> {
        Some(format!("{:?}", self.0))
    }
}

impl<T: ?Sized> NoText for &Text<'_, T> {}
