use std::sync::Mutex;

static ACTIVE: Mutex<i64> = Mutex::new(0);

pub fn visitors() -> i64 {
    *ACTIVE.lock().unwrap()
}

pub fn enter() {
    let mut active = ACTIVE.lock().unwrap();
    *active = *active + 1;
}

pub fn leave() {
    let mut active = ACTIVE.lock().unwrap();
    *active = *active - 1;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_a_visit() {
        enter();
        assert!(visitors() > 0);
        leave();
    }

    #[test]
    fn starts_with_nobody() {
        assert_eq!(visitors(), 0);
    }
}
