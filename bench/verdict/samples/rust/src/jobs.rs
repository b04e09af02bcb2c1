use std::io::{Error, ErrorKind, Result};
use std::thread::sleep;
use std::time::Duration;

pub fn drain(mut pending: i64) -> Result<i64> {
    for polls in 0..20 {
        if pending == 0 {
            return Ok(polls);
        }
        pending = pending - 1;
        sleep(Duration::from_millis(5));
    }
    Err(Error::new(ErrorKind::TimedOut, "timed out waiting for the queue"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drains_the_queue() {
        assert_eq!(drain(2).unwrap(), 2);
    }
}
