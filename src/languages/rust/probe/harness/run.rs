//! One case as it runs. The dispatch arms take their arguments from here, and report what they got.

use crate::fake::{echoes, history, NO_HISTORY};
use crate::plain::{list, record};
use crate::see::{is_readable, Seen};
use crate::{make, Json, Make, Plain, Slots};

const MOST_ITEMS: usize = 12;
/// As many as the printed test takes of a longer sequence.
const FIRST_ITEMS: usize = 5;

/// `None` when the step is refused.
pub type Done = Option<()>;

pub struct Fact {
    /// The JSON members that say what it is about.
    pub place: String,
    pub value: Json,
    pub is_weak: bool,
}

struct Watch {
    about: String,
    look: Box<dyn Fn(&mut Seen)>,
    before: Seen,
}

pub struct Run {
    pub(crate) slots: Slots,
    pub(crate) facts: Vec<Fact>,
    pub(crate) step: Json,
    pub(crate) is_last: bool,
    pub(crate) raised: bool,
    /// The type of the object that the step made.
    pub(crate) made: Option<&'static str>,
    is_brief: bool,
    watches: Vec<Watch>,
}

impl Run {
    pub(crate) fn new(is_brief: bool) -> Run {
        *history() = NO_HISTORY;
        let (slots, facts, watches) = (Slots::default(), Vec::new(), Vec::new());
        Run { slots, facts, watches, is_brief, step: Json::Null, is_last: false, raised: false, made: None }
    }

    pub fn is_last(&self) -> bool {
        self.is_last
    }

    pub fn receiver<T: Make>(&mut self) -> Option<T> {
        make(&Json::object(vec![("step", self.step.get("on").clone())]), &mut self.slots)
    }

    pub fn arg<T: Make>(&mut self, index: usize) -> Option<T> {
        make(self.step.get("args").list().get(index)?, &mut self.slots)
    }

    pub fn store_loans(&mut self) {
        self.slots.store_loans(self.step.get("on").number().unwrap_or(usize::MAX));
    }

    /// Looks at the receiver, or an argument, before and after the last call.
    pub fn watch<T: ?Sized + 'static>(&mut self, argument: Option<usize>, subject: &T, see: fn(&T, &mut Seen)) {
        if !self.is_last || self.is_brief {
            return;
        }
        let pointer: *const T = subject;
        // SAFETY: the subject outlives the step, and the result that may borrow it is gone before the second look.
        let look = Box::new(move |seen: &mut Seen| see(unsafe { &*pointer }, seen));
        let mut before = self.seen(false);
        look(&mut before);
        let about = argument.map_or(r#""receiver""#.to_string(), |index| format!(r#""argument","index":{index}"#));
        self.watches.push(Watch { about, look, before });
    }

    /// State that the call left as it was is true of almost any code. What it changed comes first.
    pub(crate) fn finish_watches(&mut self) {
        for Watch { about, look, before } in std::mem::take(&mut self.watches) {
            let mut after = self.seen(false);
            look(&mut after);
            let mut has_changed = false;
            for (place, value, is_fallback) in after.facts {
                let is_same = before.facts.iter().any(|old| old.0 == place && old.1 == value);
                self.note(&about, place, value, is_same || (is_fallback && has_changed));
                has_changed |= !is_same;
            }
        }
    }

    /// Notes the calls that the fakes have had. A step that only hands on a fake's answer shows nothing of its own.
    pub(crate) fn finish_fakes(&mut self) {
        let mut history = history();
        let (answers, is_news) = (std::mem::take(&mut history.answers), history.calls.len() > history.earlier);
        history.earlier = history.calls.len();
        if !self.is_last {
            return;
        }
        let calls = history.calls.encode();
        if history.is_kept && is_readable(&calls) {
            self.note(r#""calls","index":0"#, r#""path":[]"#, calls, !is_news);
        }
        let step = format!(r#""step":{},"#, self.step.get("id"));
        let mut telling = self.facts.iter_mut().filter(|fact| !fact.is_weak && fact.place.starts_with(&step));
        if let (Some(only), None, [answer]) = (telling.next(), telling.next(), answers.as_slice()) {
            only.is_weak = echoes(&only.value, answer);
        }
    }

    pub fn value(&mut self, value: &dyn Plain) {
        if !self.is_brief {
            let value = value.encode();
            if is_readable(&value) {
                self.note(r#""result""#, r#""path":[]"#, value, false);
            }
        }
    }

    /// A result that is seen through lenses. Where they show nothing, that it was `Ok` or `Some` still says something.
    pub fn object<T: ?Sized>(&mut self, result: &T, is_wrapped: bool, see: fn(&T, &mut Seen)) {
        if !self.is_last {
            return;
        }
        let mut seen = self.seen(true);
        see(result, &mut seen);
        if seen.facts.is_empty() && is_wrapped {
            let value = Json::object(vec![("t", Json::of("opaque")), ("type", Json::of("value"))]);
            self.note(r#""result""#, r#""path":[]"#, value, false);
        }
        for (place, value, is_weak) in seen.facts {
            self.note(r#""result""#, place, value, is_weak);
        }
    }

    pub fn items(&mut self, items: &mut dyn Iterator<Item = Json>) {
        let mut first: Vec<Json> = items.take(MOST_ITEMS + 1).collect();
        let is_long = first.len() > MOST_ITEMS;
        first.truncate(if is_long { FIRST_ITEMS } else { MOST_ITEMS });
        let place = if is_long { r#""path":[],"view":"first-items""# } else { r#""path":[],"view":"items""# };
        if let Some(value) = Some(list(first)).filter(is_readable) {
            self.note(r#""result""#, place, value, false);
        }
    }

    pub fn makes(&mut self, kind: &'static str) {
        self.made = Some(kind);
    }

    /// The last result is dropped at once, so that what it borrows can be looked at.
    pub fn keep<T: 'static>(&mut self, result: T, borrows: bool) {
        if let Some(id) = self.step.get("id").number().filter(|_| !self.is_last) {
            self.slots.keep(id, result, borrows);
        }
    }

    pub fn none(&mut self) -> Done {
        self.value(&None::<()>);
        Some(())
    }

    /// An `Err`, with the one thing that its test asserts: its `value`, its `text` or its `debug` text.
    pub fn fail(&mut self, name: &str, shown: Option<(&str, Json)>) -> Done {
        let shown = shown.filter(|(_, value)| is_readable(value));
        let (name, message) = match &shown {
            Some((_, value)) if !value.name().is_empty() => (value.name(), ""),
            Some(("text" | "panic", value)) => (name, value.get("v").text()),
            _ => (name, ""),
        };
        let mut fields = vec![("name", name.encode()), ("message", message.encode())];
        fields.extend(shown.clone());
        self.note(r#""error""#, r#""path":[]"#, record("error", fields), false);
        self.raised = true;
        Some(())
    }

    fn seen(&self, is_result: bool) -> Seen {
        Seen { facts: Vec::new(), is_result, is_brief: self.is_brief }
    }

    fn note(&mut self, about: &str, place: &str, value: Json, is_weak: bool) {
        if !self.is_brief {
            let place = format!(r#""step":{},"about":{about},{place}"#, self.step.get("id"));
            self.facts.push(Fact { place, value, is_weak });
        }
    }
}
