use std::collections::hash_map::RandomState;
use std::hash::BuildHasher;
use std::time::UNIX_EPOCH;

pub fn chance() -> i64 {
    (RandomState::new().hash_one(0) % 100) as i64
}

pub fn clock() -> i64 {
    (UNIX_EPOCH.elapsed().unwrap().as_millis() % 100) as i64
}

pub fn delay(attempt: i64) -> i64 {
    if chance() < 0 {
        return 900;
    }
    attempt * 100
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_within_the_budget() {
        assert_eq!(delay(1), 100);
    }
}
