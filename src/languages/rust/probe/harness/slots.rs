//! The objects of one case. Every reference is `'static` here, so the rules of moves and borrows are kept at run
//! time: a use that the compiler would reject in the printed test is refused.

use crate::Make;
use std::any::Any;

type Loan = (usize, bool);

struct Slot {
    step: usize,
    value: Option<Box<dyn Any>>,
    /// The slots that it borrows from, and whether mutably.
    loans: Vec<Loan>,
    needs_drop: bool,
}

#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    /// The literals that were passed by reference.
    held: Vec<Box<dyn Any>>,
    /// A step for each use of its result that is still to come.
    pub(crate) uses_ahead: Vec<usize>,
    /// What the current step borrows, directly or through the objects that it consumes.
    loans: Vec<Loan>,
    /// The borrowers that had to be dropped before the current step, which its test must do by name.
    pub(crate) dropped: Vec<usize>,
}

impl Slots {
    pub(crate) fn next_step(&mut self) {
        self.loans.clear();
        self.dropped.clear();
    }

    pub(crate) fn is_alive(&self, step: usize) -> bool {
        self.slots.iter().any(|slot| slot.step == step && slot.value.is_some())
    }

    pub(crate) fn hold<T: 'static>(&mut self, value: T) -> &'static mut T {
        let mut boxed = Box::new(value);
        let pointer: *mut T = &mut *boxed;
        self.held.push(boxed);
        // SAFETY: the box lives until the case ends, and is dropped after all that may borrow from it.
        unsafe { &mut *pointer }
    }

    pub(crate) fn keep<T: 'static>(&mut self, step: usize, value: T, borrows: bool) {
        let loans = if borrows { self.loans.clone() } else { Vec::new() };
        self.slots.push(Slot { step, value: Some(Box::new(value)), loans, needs_drop: std::mem::needs_drop::<T>() });
    }

    /// A receiver with a lifetime may store what the step was lent.
    pub(crate) fn store_loans(&mut self, step: usize) {
        let loans: Vec<Loan> = self.loans.iter().copied().filter(|loan| loan.0 != step).collect();
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.step == step) {
            slot.loans.extend(loans);
        }
    }

    pub(crate) fn lend<T: 'static>(&mut self, step: usize, mutable: bool) -> Option<&'static mut T> {
        let at = self.access(step, mutable)?;
        let pointer: *mut T = self.slots[at].value.as_mut()?.downcast_mut()?;
        self.loans.push((step, mutable));
        // SAFETY: `access` has ended each loan that conflicts with this one.
        Some(unsafe { &mut *pointer })
    }

    /// Moves an object out, or clones it where a later use needs it.
    pub(crate) fn take<T: Make>(&mut self, step: usize) -> Option<T> {
        let stays = T::IS_COPY || self.uses_ahead.iter().filter(|used| **used == step).count() > 1;
        let at = self.access(step, !stays)?;
        let slot = &mut self.slots[at];
        self.loans.extend(slot.loans.iter().copied());
        if stays {
            return slot.value.as_ref()?.downcast_ref::<T>()?.duplicate();
        }
        slot.value.take()?.downcast().ok().map(|boxed| *boxed)
    }

    fn access(&mut self, step: usize, is_exclusive: bool) -> Option<usize> {
        let used = self.uses_ahead.iter().position(|used| *used == step)?;
        self.uses_ahead.remove(used);
        self.end_loans(step, is_exclusive)?;
        self.slots.iter().position(|slot| slot.step == step)
    }

    fn end_loans(&mut self, step: usize, is_exclusive: bool) -> Option<()> {
        let conflicts = |loans: &[Loan]| loans.iter().any(|&(from, mutable)| from == step && (mutable || is_exclusive));
        if conflicts(&self.loans) {
            return None;
        }
        for at in (0..self.slots.len()).rev() {
            if self.slots[at].value.is_some() && conflicts(&self.slots[at].loans) {
                let borrower = self.slots[at].step;
                self.slots[at].loans.clear();
                self.end_loans(borrower, true)?;
                self.slots[at].value = None;
                if self.slots[at].needs_drop {
                    self.dropped.push(borrower);
                }
            }
        }
        Some(())
    }

    /// Drops everything as a scope would: the last made goes first.
    pub(crate) fn clear(&mut self) {
        while self.slots.pop().is_some() {}
        while self.held.pop().is_some() {}
    }
}
