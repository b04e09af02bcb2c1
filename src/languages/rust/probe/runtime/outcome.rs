/// What `?` can be applied to.
pub trait Outcome {
    fn goes_on(&self) -> bool;
}

impl<T> Outcome for Option<T> {
    fn goes_on(&self) -> bool {
        self.is_some()
    }
}

impl<T, E> Outcome for Result<T, E> {
    fn goes_on(&self) -> bool {
        self.is_ok()
    }
}

impl<B, C> Outcome for std::ops::ControlFlow<B, C> {
    fn goes_on(&self) -> bool {
        self.is_continue()
    }
}

impl<T> Outcome for std::task::Poll<T> {
    fn goes_on(&self) -> bool {
        true
    }
}
