//! What the fakes of a crate's traits do. All those of one case write their changing calls to one log.

use crate::callback::{made, refuse};
use crate::{make, Json, Make, Slots};
use std::any::Any;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) struct History {
    /// Some fake of the case has a method that is logged.
    pub is_kept: bool,
    pub calls: Vec<String>,
    /// How many of them came before the current step.
    pub earlier: usize,
    /// What the current step was given.
    pub answers: Vec<Json>,
    /// Each method that has answered, after the name of its fake.
    pub asked: BTreeSet<String>,
}

pub(crate) const NO_HISTORY: History =
    History { is_kept: false, calls: Vec::new(), earlier: 0, answers: Vec::new(), asked: BTreeSet::new() };
static HISTORY: Mutex<History> = Mutex::new(NO_HISTORY);

pub(crate) fn history() -> MutexGuard<'static, History> {
    HISTORY.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

#[derive(Clone)]
pub struct Fake {
    given: Json,
    /// The answers that hold objects. Each can be given once.
    prepared: Arc<Mutex<Vec<(&'static str, Box<dyn Any>)>>>,
}

// SAFETY: the printed fake holds the same values, so the compiler rejects any test that would misuse them.
unsafe impl Send for Fake {}
unsafe impl Sync for Fake {}

impl Fake {
    pub fn new(given: &Json, is_logged: bool) -> Fake {
        history().is_kept |= is_logged;
        Fake { given: given.clone(), prepared: Arc::default() }
    }

    pub fn prepare<T: Make>(&self, method: &'static str, slots: &mut Slots) -> Option<()> {
        if let Some(value) = self.given_for(method) {
            self.prepared.lock().ok()?.push((method, Box::new(make::<T>(value, slots)?)));
        }
        Some(())
    }

    pub fn log(&self, call: String) {
        history().calls.push(call);
    }

    pub fn answer<T: Make>(&self, method: &str) -> T {
        made(self.note(method)).unwrap_or_else(|| refuse())
    }

    pub fn answer_once<T: Make>(&self, method: &str) -> T {
        self.note(method);
        let taken = self.prepared.lock().ok().and_then(|mut prepared| {
            let at = prepared.iter().position(|(name, _)| *name == method)?;
            prepared.remove(at).1.downcast().ok()
        });
        *taken.unwrap_or_else(|| refuse())
    }

    fn note(&self, method: &str) -> &Json {
        let value = self.given_for(method).unwrap_or_else(|| refuse());
        let mut history = history();
        history.answers.push(value.clone());
        history.asked.insert(format!("{}.{method}", self.given.get("type").text()));
        value
    }

    fn given_for(&self, method: &str) -> Option<&Json> {
        let mut fields = self.given.get("fields").list().iter().map(Json::list);
        fields.find(|pair| pair[0].text() == method).map(|pair| pair[1].get("value"))
    }
}

/// The printed fake shows other text, so none that holds this one may be asserted.
impl fmt::Debug for Fake {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        refuse()
    }
}

/// Whether a result, or the record of an error, is only what a fake answered.
pub(crate) fn echoes(seen: &Json, answer: &Json) -> bool {
    match answer.name() {
        _ if seen == answer => true,
        "Ok" | "Some" => echoes(seen, answer.part(0)),
        "Err" => seen.get("type").text() == "error" && seen.part(2) == answer.part(0),
        _ => false,
    }
}
